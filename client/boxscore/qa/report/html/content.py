"""What a page holds. Its script lays this out, and knows nothing of the command behind it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

from boxscore.core.columns import Coordinates
from boxscore.core.findings import FindingKeys
from boxscore.core.types import Indices
from boxscore.qa.alignment import Alignment
from boxscore.qa.model.geometry import StoredFormat

Size = tuple[float, float]
Window = tuple[float, float, float, float]
"""Left, top, width and height, in the pixels of a card's frame."""


class Lead(Struct):
    style: Literal["hint", "passed", "failed"]
    title: str
    lines: list[str]


class Total(Struct):
    name: str
    value: str
    meaning: str
    interval: str | None = None


class Table(Struct):
    title: str
    count: int
    """Of the rows that there are, some of which the page may lack."""
    header: list[str]
    rows: list[list[str]]
    order: str
    """How the rows are sorted, in words."""
    text_columns: Sequence[int] = (0,)
    filter: Literal["label", "annotator"] | None = None
    """The filter that the first cell of a row sets."""


class Summary(Struct, kw_only=True):
    title: str
    subject: str
    sources: list[str]
    """The names in `subject` that may be paths."""
    leads: list[Lead]
    totals: list[Total]
    tables: list[Table]
    notes: list[str]
    terms: dict[str, str]
    histogram: dict[str, list[int]] | None = None


class Shape(Struct):
    side: Literal["reference", "candidate"]
    """Which of the two line styles it gets."""
    name: str
    box: Coordinates


class CloseUp(Struct):
    url: str
    window: Window
    pixels: int
    """Across it."""


class Item(Struct, kw_only=True, omit_defaults=True):
    """A finding or a dispute."""

    kind: str
    labels: list[str]
    annotators: list[str]
    """Those whom it concerns."""
    title: str
    advice: str
    details: str
    shapes: list[Shape]
    window: Window | None = None
    """What a close view shows. None if no box can be drawn."""
    close_up: CloseUp | None = None
    is_blurred: bool = False
    """Whether it needs a close-up, for which the page had no room."""


class Card(Struct, kw_only=True):
    """One image, or one annotator's work on it."""

    image: int
    """The same for every annotator's card of it."""
    names: list[str]
    """The candidate's own name first."""
    about: list[str]
    frame: Size | None
    is_frame_declared: bool
    normalized: bool
    box_format: StoredFormat
    count: int
    """Of its items, some of which the page may lack."""
    items: list[Item]
    context: dict[str, list[list[float]]]
    """All the image's boxes by style: a side, and perhaps " crowd"."""
    remarks: list[str]
    picture: int | None = None
    """Its place among the page's pictures."""
    blank: str | None = None
    """Why it has none."""


class Gallery(NamedTuple):
    """Everything that there is to review, for the page to choose from."""

    alignment: Alignment
    ranked: Indices
    """The images with items, worst first."""
    keys: FindingKeys
    """Of the items, in the order that a card lists them."""
    describe: Callable[[Indices], list[Item]]
    noun: str
    meanings: Mapping[str, str]
    counts: Mapping[str, int]
    sides: Mapping[str, str]
    """What each line style stands for."""
    context: Sequence[str]
    """The sides whose other boxes are drawn too."""
    complete_in: str
    """Where to find the items that the page lacks."""
    left_out: Sequence[str] = ()
    """Sentences on what the numbers count, but no item shows."""
