"""The data that a page holds. The page's script lays it out, whichever command made it."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from msgspec import Struct

from boxscore.core.columns import Coordinates
from boxscore.core.findings import FindingKeys
from boxscore.core.types import Indices
from boxscore.qa.alignment import Alignment
from boxscore.qa.model.geometry import Geometry, StoredFormat

ROWS = 5000
"""The most rows that a table on the page holds."""

Document = Mapping[str, Any]
"""A result or a part of one, as its `as_dict` returns it."""
Filters = dict[str, str]
"""The values that a click gives some of the page's filters, such as {"label": "car"}."""
Size = tuple[float, float]
"""A width and a height, in pixels."""
Window = tuple[float, float, float, float]
"""A part of a card's canvas: its left, top, width and height, in the canvas's pixels."""


class Banner(Struct):
    """A coloured message at the top of the page: a hint, the verdict, or what has changed."""

    style: Literal["hint", "passed", "failed", "changes"]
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
    links: Mapping[int, list[Filters | None]] = {}
    """The filters that a click on each row's cell sets, by the index of the column."""


class Span(Struct, array_like=True):
    """The frames of one finding on a track's timeline."""

    kind: str
    first: int
    last: int
    id: str
    """The id by which the page knows the finding."""
    description: str


class Timeline(Struct):
    """One track with findings, along the frames of its video."""

    name: str
    """What the page calls the track. It is also a topic of the track's items."""
    video: tuple[int, int]
    """The first and last frame of the track's video."""
    present: list[tuple[int, int]]
    """The first and last frame of each stretch in which the track has a box."""
    spans: list[Span]


class TimelinePanel(Struct):
    """The panel of the tracks that have findings."""

    title: str
    about: str
    tracks: list[Timeline]


class ClassCurve(Struct):
    """The precision of one class against its recall, or the mean of that over all classes."""

    name: str
    score: str
    """The class's AP, as text."""
    percents: tuple[int, ...]
    """The precision in percent at a recall of 0%, 1% and so on, as far as the recall reaches."""


class CurvePanel(Struct):
    """The panel of the curves behind average precision."""

    title: str
    about: str
    mean: ClassCurve
    classes: list[ClassCurve]
    count: int
    """How many classes have a curve. The page may hold fewer."""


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
    timelines: TimelinePanel | None = None
    curves: CurvePanel | None = None
    why_empty: str | None = None
    """What to say in place of "No findings", if there was no box to find any in."""
    habits: dict[str, str] = {}
    """The habits, such as "too large", of which the page shows examples, by annotator."""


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
    """One finding or dispute as the page shows it, or else an example or a clean image."""

    kind: str
    labels: list[str]
    """The classes that the item involves, for the page's class filter."""
    annotators: list[str]
    """The annotators whom the item concerns, for the page's annotator filter."""
    title: list[str]
    """Names with the words between them, such as ["cat", " labelled as ", "dog"]. They are kept
    apart so that a name in Arabic or Hebrew cannot reverse the phrase."""
    advice: str
    """Sentences on what to change, or on who drew what."""
    details: str
    """The small print, such as the IoU and the ids of the boxes."""
    shapes: list[Shape]
    ids: list[str] = []
    """The ids of the rows in the saved file that a decision on this item covers."""
    topics: list[str] = []
    """The confusions, attributes and tracks that the item is listed under."""
    status: str | None = None
    """Whether it is "new" or still "open", if there were earlier findings."""
    rank: int = 0
    """The item's position in the result's own list."""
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
    noun: str
    """What the card calls an item: "finding", "dispute" or "example"."""
    context: dict[str, list[list[float]]]
    """All boxes of the image, which are drawn thinly behind the items. The keys are line styles:
    "reference" or "candidate", each also with " crowd" after it."""
    remarks: list[str]
    """Warnings to show under the image, such as that its file has another size."""
    thumbnail: int | None = None
    """The index of the card's thumbnail among those of the page, if it has one."""
    why_no_thumbnail: str | None = None
    """The sentence that is shown in place of a missing thumbnail."""


class ImageIndex(Struct):
    """The names of the images that are not on a page, for its search."""

    names: dict[str, list[list[str]]]
    """Each image's names on both sides, under "clean", "left_out", "continued" or the number of
    its page."""
    annotators: list[str]
    """The names of all annotators, of whom some may have no item on the page."""
    is_complete: bool
    """Whether there was room for all such images."""


class DecisionFile(NamedTuple):
    """The CSV file of a result's findings or disputes, which has a column for decisions."""

    name: str
    """The name that the page saves it under."""
    noun: str
    """What each row is, such as "finding"."""
    id_column: str
    rows: int
    """How many rows it has."""
    write: Callable[[Indices, Path], None]
    """The function that writes the rows at some positions to a path."""


class PackedFile(Struct, kw_only=True):
    """Some or all rows of a `DecisionFile`, as a page holds them."""

    name: str
    id_column: str
    holds: str
    """A sentence on which rows these are."""
    columns: str
    """The CSV cells of each column by its title, as JSON that is gzipped and in base64."""
    earlier: dict[str, list[str]]
    """The decision and the comment of each row that has one already, by its id."""


class DrawnBoxes(NamedTuple):
    """N boxes that annotators drew, each with the box that it should be."""

    image: Indices
    """Each box's row in the images of the page's alignment."""
    annotator: Indices
    """The number of each box's annotator."""
    label: Indices
    drawn: Geometry
    right: Geometry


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
    is_ranked: bool = False
    """Whether the reviewer steps through the items in the order of `keys`, not image by image."""
    phrases: Mapping[str, str] = {}
    """Sentences that replace some of those in phrases.py."""
    topics: Callable[[], Indices] | None = None
    """The function that numbers each item's confusion, with ABSENT for an item that is none."""
    drawn_boxes: Callable[[], DrawnBoxes] | None = None
    """The function that gives the boxes from which to take examples of an annotator's habit."""
    file: DecisionFile | None = None
    """The file in which decisions are saved, or None if the items are not for deciding."""
    members: Callable[[Indices], Indices] = np.asarray
    """The function that gives the rows of `file` which the items at some indices stand for."""
    continued: Indices = np.empty(0, np.int64)
    """The rows of the images that have findings which are shown on other frames of a track."""
