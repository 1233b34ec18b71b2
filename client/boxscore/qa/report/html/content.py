"""The data that a page holds. The page's script lays it out, whichever command made it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

from boxscore.core.columns import Coordinates
from boxscore.core.findings import FindingKeys
from boxscore.core.types import Indices
from boxscore.qa.alignment import Alignment
from boxscore.qa.model.geometry import StoredFormat

Size = tuple[float, float]
"""A width and a height, in pixels."""
Window = tuple[float, float, float, float]
"""A part of a card's canvas: its left, top, width and height, in the canvas's pixels."""


class Banner(Struct):
    """A coloured message at the top of the page: a hint, or the verdict on the rules."""

    style: Literal["hint", "passed", "failed"]
    title: str
    lines: list[str]


class Total(Struct):
    """One headline number of the page, such as F1, as text with a few words on what it means."""

    name: str
    value: str
    meaning: str
    interval: str | None = None
    """The number's 95% interval as text, such as "0.81 to 0.87", if it has one."""


class Table(Struct):
    """A sortable table in the page's summary, with its cells already written as text."""

    title: str
    count: int
    """How many rows there are in all. The page may hold fewer."""
    header: list[str]
    rows: list[list[str]]
    order: str
    """How the rows are sorted, in words."""
    text_columns: Sequence[int] = (0,)
    """The indices of the columns that hold text. The others are sorted and aligned as numbers."""
    filter: Literal["label", "annotator"] | None = None
    """The filter that a click on a row's first cell sets to that cell's text, if any."""


class Summary(Struct, kw_only=True):
    """Everything that stands above the images on the page."""

    title: str
    subject: str
    """The sentence under the title, which says what was compared or checked."""
    sources: list[str]
    """The names in `subject` that may be paths, which are shortened before the page is written."""
    banners: list[Banner]
    totals: list[Total]
    tables: list[Table]
    notes: list[str]
    terms: dict[str, str]
    """The page's glossary: an explanation of each term that it uses."""
    histogram: dict[str, list[int]] | None = None
    """The counts of "matches" and of "others" among the pairs, in equal bins of IoU from 0 to 1."""


class Shape(Struct):
    """One box that is drawn for a finding or a dispute."""

    side: Literal["reference", "candidate"]
    """The side whose line style the box is drawn in."""
    name: str
    """The box's caption, such as "reference #12"."""
    box: Coordinates
    """The box's coordinates, in its card's box format."""


class CloseUp(Struct):
    """A sharp crop of an image file around one item, for boxes that the thumbnail blurs."""

    url: str
    """The crop, as the data URL of a JPEG."""
    window: Window
    """The part of the card's canvas that the crop covers."""
    pixels: int
    """The crop's width in its own pixels."""


class Item(Struct, kw_only=True, omit_defaults=True):
    """One finding or dispute, as the page shows it."""

    kind: str
    labels: list[str]
    """The classes that the item involves, for the page's class filter."""
    annotators: list[str]
    """The annotators whom the item concerns, for the page's annotator filter."""
    title: str
    """The classes in words, such as "cat labelled as dog"."""
    advice: str
    """Sentences on what to change, or on who drew what."""
    details: str
    """The small print, such as the IoU and the ids of the boxes."""
    shapes: list[Shape]
    window: Window | None = None
    """The part of the canvas that the close view shows, or None if no box can be drawn."""
    close_up: CloseUp | None = None
    is_blurred: bool = False
    """Whether the item needs a close-up for which the page had no room."""


class Card(Struct, kw_only=True):
    """The page's panel for one image, or for one annotator's work on it."""

    image: int
    """The image's number among the distinct images, which all annotators' cards of it share."""
    names: list[str]
    """The image's name in the candidate, and then its name in the reference if that differs."""
    about: list[str]
    """Short facts for the card's header: the annotator and the task's id, where known."""
    canvas: Size | None
    """The width and height in pixels of the area that the boxes are drawn on, if known. The
    thumbnail is stretched to fill it."""
    is_size_declared: bool
    """Whether the annotations gave the image's size, and not only its file or the user."""
    normalized: bool
    """Whether the coordinates are fractions of the canvas, and not pixels."""
    box_format: StoredFormat
    count: int
    """How many items the image has in all. The card may hold fewer."""
    items: list[Item]
    context: dict[str, list[list[float]]]
    """All boxes of the image, which are drawn thinly behind the items. The keys are line styles:
    "reference" or "candidate", each also with " crowd" after it."""
    remarks: list[str]
    """Warnings to show under the image, such as that its file has another size."""
    thumbnail: int | None = None
    """The index of the card's thumbnail among those of the page, if it has one."""
    why_no_thumbnail: str | None = None
    """The sentence that is shown in place of a missing thumbnail."""


class ReviewItems(NamedTuple):
    """All findings or disputes of a result, from which the page chooses those that fit on it."""

    alignment: Alignment
    ranked: Indices
    """The rows of `alignment.images` that have items, worst first."""
    keys: FindingKeys
    """The image, kind and classes of every item, in the order in which a card lists them."""
    describe: Callable[[Indices], list[Item]]
    """The function that words the items at some indices of `keys`."""
    noun: str
    """What the page calls an item: "finding" or "dispute"."""
    meanings: Mapping[str, str]
    """An explanation of each kind of item, by the kind's name."""
    counts: Mapping[str, int]
    """The number of items of each kind."""
    sides: Mapping[str, str]
    """The legend: what the "reference" and "candidate" line styles stand for."""
    context: Sequence[str]
    """The sides whose remaining boxes are drawn thinly behind the items."""
    complete_in: str
    """A sentence that tells the user where to find the items that the page lacks."""
    left_out: Sequence[str] = ()
    """Sentences on what the numbers count, but no item shows."""
