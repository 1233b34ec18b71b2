"""The JSON bodies. They validate requests, and the OpenAPI description is made from them."""

from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeAlias

from msgspec import UNSET, Meta, Raw, Struct, UnsetType

from boxscore.core import limits, options
from boxscore.core.options import LOWEST_IOU, MATCH_IOU
from boxscore.core.vocabulary import BOX_FORMATS, GRADES, KINDS, LOSSES, METRICS, ON_INVALID


def _about(description: str, **schema: Any) -> Meta:
    """Limits here are only described: `boxscore.core.options` checks them, for every front."""
    return Meta(description=description, extra_json_schema=schema)


if TYPE_CHECKING:
    Grade: TypeAlias = str
    Kind: TypeAlias = str
else:
    Grade, Kind = Literal[tuple(GRADES)], Literal[tuple(KINDS)]

_BOX = {"type": "array", "items": {"type": "number"}, "minItems": 4, "maxItems": 5}

Format: TypeAlias = Annotated[str, _about("What a box's coordinates mean.", enum=list(BOX_FORMATS))]
Metric: TypeAlias = Annotated[str, _about("A score.", enum=list(METRICS))]
Loss: TypeAlias = Annotated[str, _about("1 minus a score, or -ln(IoU).", enum=list(LOSSES))]
OnInvalid: TypeAlias = Annotated[
    str, _about("An invalid box fails the request, or gives null.", enum=list(ON_INVALID))
]
NwdScale: TypeAlias = Annotated[
    float,
    _about(
        "The length that normalizes NWD.", minimum=1 / limits.COORDINATE, maximum=limits.COORDINATE
    ),
]
MatchIou: TypeAlias = Annotated[
    float, _about("The lowest IoU of a match.", minimum=LOWEST_IOU, maximum=1)
]
Iou: TypeAlias = Annotated[float, _about("An IoU.", minimum=0, maximum=1)]
Rule: TypeAlias = Annotated[
    str, _about("A rule for the verdict.", examples=["f1>=0.9", "car:missing<=0"])
]
Numbers: TypeAlias = list[float | None]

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
        list[Metric] | None, _about("By default iou, giou, diou and ciou; iou if rotated.")
    ] = None
    losses: list[Loss] = []
    gradients: bool = False
    on_invalid: OnInvalid = "raise"
    nwd_scale: NwdScale = options.NWD_SCALE
    good_from: Iou = options.GOOD_FROM
    excellent_from: Iou = options.EXCELLENT_FROM


class ScoreResponse(Struct):
    """Every value of an invalid pair is null. For a valid pair, a null loss is infinite."""

    scores: dict[str, Numbers]
    losses: dict[str, Numbers]
    grades: list[Grade]
    gradients: dict[str, list[Numbers]] | UnsetType = UNSET
    invalid: list[int] | UnsetType = UNSET


class MatrixRequest(Struct, forbid_unknown_fields=True):
    """Every prediction against every target. `threshold` or `top_k` asks for the sparse form."""

    format: Format
    pred: Boxes
    target: Boxes
    metric: Metric = "iou"
    on_invalid: OnInvalid = "raise"
    nwd_scale: NwdScale = options.NWD_SCALE
    threshold: float | None = None
    top_k: Annotated[int, _about("Entries a row.", minimum=1, maximum=limits.TOP_K)] | None = None


class DenseResponse(Struct):
    """A row for each prediction, with null for an invalid box."""

    matrix: list[Numbers]


class SparseResponse(Struct):
    """Entries by row, and within a row by column, or best first with `top_k`."""

    rows: list[int]
    columns: list[int]
    scores: list[float]


class Annotation(Struct, forbid_unknown_fields=True, omit_defaults=True, gc=False):
    """A labelled box. Only boxes of one image are compared."""

    label: str | int
    box: Annotated[list[float], _about("In the request's format.", minItems=4, maxItems=5)]
    image: str | int = ""
    crowd: bool = False
    id: str | int | None = None


class CompareRequest(Struct, forbid_unknown_fields=True):
    """Annotations that are taken to be right, and annotations to check."""

    format: Format
    reference: Annotations
    candidate: Annotations
    iou: MatchIou = MATCH_IOU
    require: list[Rule] = []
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
    move: list[float] | None
    cause: str | None


class Match(Struct):
    """Two boxes of one object. An index is a place in the request's list."""

    reference_index: int
    candidate_index: int
    reference_id: str | int | None
    candidate_id: str | int | None
    iou: float


class Ruling(Struct):
    rule: str
    value: float | None
    passed: bool


class Verdict(Struct):
    """It is passed if every rule is."""

    passed: bool
    rules: list[Ruling]


class Hint(Struct):
    """A convention in which the two sides seem to differ."""

    kind: str
    message: str


class CompareResponse(Struct):
    """A rate with nothing to count is null, and so is the verdict without rules."""

    tp: int
    fp: int
    fn: int
    precision: float | None
    recall: float | None
    f1: float | None
    mean_iou: float | None
    unscored_candidates: Annotated[
        int, _about("How many candidates were not scored because of `reference_images`.")
    ]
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
    error: Error
