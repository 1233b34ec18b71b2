"""The types of the JSON bodies.

They validate requests, and OpenAPI's schemas are made from them.
"""

from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeAlias

from msgspec import UNSET, Meta, Raw, Struct, UnsetType

from boxscore.core import limits, options
from boxscore.core.nms import NMS_THRESHOLD
from boxscore.core.options import MATCH_IOU, MIN_MATCH_IOU
from boxscore.core.vocabulary import (
    BOX_FORMATS,
    FINDING_KINDS,
    FORMATS_2D,
    GRADES,
    LOSSES,
    METRICS,
    ON_INVALID,
)


def _about(description: str, **schema: Any) -> Meta:
    """Returns a field's OpenAPI description, with any further keywords of its JSON schema.

    Limits given here are only described: `boxscore.core.options` checks them, for every front.
    """
    return Meta(description=description, extra_json_schema=schema)


if TYPE_CHECKING:
    Grade: TypeAlias = str
    Kind: TypeAlias = str
else:
    Grade, Kind = Literal[tuple(GRADES)], Literal[tuple(FINDING_KINDS)]

_BOX = {"type": "array", "items": {"type": "number"}, "minItems": 4, "maxItems": 7}
"""The JSON schema of one box."""

Format: TypeAlias = Annotated[str, _about("What a box's coordinates mean.", enum=list(BOX_FORMATS))]
Format2d: TypeAlias = Annotated[str, _about("What a 2D box's numbers mean.", enum=list(FORMATS_2D))]
Metric: TypeAlias = Annotated[str, _about("A score.", enum=list(METRICS))]
Loss: TypeAlias = Annotated[str, _about("1 minus a score, or -ln(IoU).", enum=list(LOSSES))]
OnInvalid: TypeAlias = Annotated[
    str, _about("An invalid box fails the request, or gives null.", enum=list(ON_INVALID))
]
NwdScale: TypeAlias = Annotated[
    float,
    _about(
        "The length that normalizes NWD.",
        minimum=1 / limits.MAX_COORDINATE,
        maximum=limits.MAX_COORDINATE,
    ),
]
MatchIou: TypeAlias = Annotated[
    float, _about("The lowest IoU of a match.", minimum=MIN_MATCH_IOU, maximum=1)
]
EdgeTolerance: TypeAlias = Annotated[
    float,
    _about(
        "Boxes whose edges are all within so many pixels may match, whatever their IoU. A match "
        "with an edge that is further off is loose.",
        minimum=0,
        maximum=limits.MAX_COORDINATE,
    ),
]
MinSize: TypeAlias = Annotated[
    float,
    _about(
        "An unmatched box whose shorter side has fewer pixels counts in nothing.",
        minimum=0,
        maximum=limits.MAX_COORDINATE,
    ),
]
Value: TypeAlias = str | bool | int | float
"""One value of an attribute."""
Iou: TypeAlias = Annotated[float, _about("An IoU.", minimum=0, maximum=1)]
Rule: TypeAlias = Annotated[
    str, _about("A rule for the verdict.", examples=["f1>=0.9", "car:missing<=0"])
]
Numbers: TypeAlias = list[float | None]
"""A list of numbers, with null for NaN and infinity."""

# Long lists stay raw until `slices` reads them a piece at a time.
Boxes: TypeAlias = Annotated[
    Raw, _about("A list of boxes, or one box.", anyOf=[{"type": "array", "items": _BOX}, _BOX])
]
Annotations: TypeAlias = Annotated[
    Raw, _about("Labelled boxes.", type="array", items={"$ref": "#/components/schemas/Annotation"})
]


class ScoreRequest(Struct, forbid_unknown_fields=True):
    """Pairs to score. The sides have equal lengths, or one of them is a single box."""

    format: Format
    pred: Boxes
    target: Boxes
    metrics: Annotated[
        tuple[Metric, ...] | None,
        _about("By default iou, giou, diou and ciou; iou if rotated or 3D."),
    ] = None
    losses: tuple[Loss, ...] = ()
    gradients: bool = False
    on_invalid: OnInvalid = "raise"
    nwd_scale: NwdScale = options.NWD_SCALE
    good_from: Iou = options.GOOD_FROM
    excellent_from: Iou = options.EXCELLENT_FROM


class ScoreResponse(Struct):
    """The scores of N pairs.

    Every value of an invalid pair is null. For a valid pair, a null loss is infinite.
    """

    scores: dict[str, Numbers]
    """The N scores of each metric, by name."""
    losses: dict[str, Numbers]
    """The N values of each loss, by name."""
    grades: list[Grade]
    gradients: dict[str, list[Numbers]] | UnsetType = UNSET
    """The gradient of each loss with respect to each prediction, if that was asked for."""
    invalid: list[int] | UnsetType = UNSET
    """The indices of the pairs with an invalid box, if `on_invalid` is "nan"."""


class MatrixRequest(Struct, forbid_unknown_fields=True):
    """Predictions and targets to score all against all.

    `threshold` or `top_k` asks for the sparse form.
    """

    format: Format
    pred: Boxes
    target: Boxes
    metric: Metric = "iou"
    on_invalid: OnInvalid = "raise"
    nwd_scale: NwdScale = options.NWD_SCALE
    threshold: float | None = None
    top_k: Annotated[int, _about("Entries a row.", minimum=1, maximum=limits.TOP_K)] | None = None


class DenseResponse(Struct):
    """A matrix with a row of scores for each prediction, and null for an invalid box."""

    matrix: list[Numbers]


class SparseResponse(Struct):
    """The entries of a sparse matrix.

    They are sorted by row, and within a row by column, or best first with `top_k`.
    """

    rows: list[int]
    """The index of each entry's prediction."""
    columns: list[int]
    """The index of each entry's target."""
    scores: list[float]


class NmsRequest(Struct, forbid_unknown_fields=True):
    """Detections, of which the best of each cluster of overlapping boxes is to be kept."""

    format: Format
    boxes: Boxes
    scores: Annotated[list[float], _about("The confidence of each box.")]
    threshold: Annotated[
        float,
        _about(
            "A box is dropped if its metric against a kept box is above this.",
            minimum=-1,
            maximum=1,
        ),
    ] = NMS_THRESHOLD
    metric: Metric = "iou"
    groups: Annotated[
        list[int | float | str] | None,
        _about("The group of each box. Boxes of different groups never drop each other."),
    ] = None
    nwd_scale: NwdScale = options.NWD_SCALE


class NmsResponse(Struct):
    """The boxes that non-maximum suppression has kept."""

    kept: list[int]
    """The kept boxes' indices, highest score first. A tie goes to the lower index."""


class Annotation(Struct, forbid_unknown_fields=True, omit_defaults=True, gc=False):
    """A labelled box. Only boxes of one image are compared."""

    label: str | int
    """The name of the box's class."""
    box: Annotated[list[float], _about("In the request's format.", minItems=4, maxItems=5)]
    image: str | int = ""
    """The name of the box's image."""
    crowd: bool = False
    """Whether the box surrounds a group of objects."""
    id: str | int | None = None
    """The caller's own id for the box, which matches and findings repeat."""
    attributes: Annotated[
        dict[str, Value | tuple[Value, ...] | None] | None,
        _about('Further values that describe the box, by name, such as "colour": "red".'),
    ] = None


class ClassCriteria(Struct, forbid_unknown_fields=True, omit_defaults=True):
    """What counts as a match for one class, in place of the request's own values."""

    iou: MatchIou | None = None
    edge_tolerance: EdgeTolerance | None = None
    min_size: MinSize | None = None


class CompareRequest(Struct, forbid_unknown_fields=True):
    """The reference, which is taken to be right, and the candidate, which is checked against it."""

    format: Format2d
    reference: Annotations
    candidate: Annotations
    iou: MatchIou = MATCH_IOU
    require: list[Rule] = []
    """The acceptance rules that decide the verdict."""
    classes: Annotated[
        list[str | int],
        _about("All of your classes. If it is not empty, a rule on any other class is refused."),
    ] = []
    reference_images: Annotated[
        list[str | int],
        _about(
            "The images that the reference covers, including those with no object. If it is not "
            "empty, a candidate is scored only on these images and on those with a reference box."
        ),
    ] = []
    edge_tolerance: EdgeTolerance | None = None
    min_size: MinSize | None = None
    ignore_classes: Annotated[
        list[str | int],
        _about(
            "The classes whose reference boxes are regions, in which unmatched boxes do not count."
        ),
    ] = []
    per_class: Annotated[
        dict[str, ClassCriteria], _about("The criteria of the classes that have their own.")
    ] = {}
    attributes: Annotated[
        list[str] | str,
        _about('The attributes to compare, or "none". By default, those that both sides have.'),
    ] = []
    allowed_classes: Annotated[
        list[str | int], _about("The name that a spec gives to `classes`.")
    ] = []


class Finding(Struct):
    """One mistake. `move` is what to add to the candidate's left, top, right and bottom."""

    image: str | int
    kind: Kind
    reference: Annotation | None
    candidate: Annotation | None
    iou: float | None
    giou: float | None
    diou: float | None
    ciou: float | None
    grade: Grade | None
    """The grade of a loose or misplaced box, and otherwise null."""
    move: list[float] | None
    """What to add to the candidate's left, top, right and bottom to make it the reference."""
    cause: str | None
    """What is wrong with an invalid box, such as "a negative width"."""
    attribute: str | None
    """The name of the attribute that differs. The next two fields hold its values, as text."""
    reference_value: str | None
    candidate_value: str | None


class ValueConfusion(Struct):
    """Two values of an attribute that were mixed up, and how often. Null is no value."""

    reference_value: str | None
    candidate_value: str | None
    boxes: int


class AttributeScore(Struct):
    """How many matches were compared on one attribute, and how many of them agree."""

    compared: int
    agreed: int
    accuracy: float | None
    confusions: list[ValueConfusion]


class Match(Struct):
    """A reference and a candidate that show one object.

    An index is a place in the request's list.
    """

    reference_index: int
    candidate_index: int
    reference_id: str | int | None
    candidate_id: str | int | None
    iou: float


class Ruling(Struct):
    """The outcome of one rule. `value` is what it tested, or null for an undefined rate."""

    rule: str
    value: float | None
    passed: bool


class Verdict(Struct):
    """The outcome of the rules. It has passed if every rule has."""

    passed: bool
    rules: list[Ruling]


class Hint(Struct):
    """A likely cause of many findings, such as two box formats, to check before any of them."""

    kind: str
    message: str


class CompareResponse(Struct):
    """How the candidate differs from the reference.

    A rate whose denominator is 0 is null, and so is the verdict if there are no rules.
    """

    tp: int
    """The number of matches."""
    fp: int
    """The number of candidates without a match."""
    fn: int
    """The number of references without a match."""
    precision: float | None
    recall: float | None
    f1: float | None
    mean_iou: float | None
    unscored_candidates: Annotated[
        int, _about("How many candidates were not scored because of `reference_images`.")
    ]
    attributes: dict[str, AttributeScore]
    verdict: Verdict | None
    hints: list[Hint]
    findings: list[Finding]
    matches: list[Match]


class Error(Struct):
    """Why a request failed. An invalid box is named by `side` and `index`."""

    reason: str
    message: str
    side: str | UnsetType = UNSET
    index: int | UnsetType = UNSET


class ErrorResponse(Struct):
    """The body of every reply that is not a success."""

    error: Error
