"""The JSON API: each operation turns a body into a job, and a result into a reply."""

import re
import struct
from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import accumulate, pairwise, starmap
from types import GenericAlias
from typing import Any, NamedTuple, TypeVar

import msgspec
import numpy as np

from boxscore.core.criteria import CompareOptions, Criteria
from boxscore.core.jobs import MatrixJob
from boxscore.core.layouts import width_of
from boxscore.core.nms import nms_job, nms_options
from boxscore.core.options import ScoreOptions, matrix_options, score_options
from boxscore.core.results import Matching, ScoreResult, SparseScores
from boxscore.core.types import Floats, Indices
from boxscore.core.vocabulary import BOX_FORMATS, require_2d
from boxscore.errors import InvalidRequestError
from boxscore.wire.boxes import Form
from boxscore.wire.codec import ReadRequest, Request
from boxscore.wire.framing import Data, Parts
from boxscore.wire.pairs import Pairs
from boxscore.wire.unpacked_compare import UnpackedComparison
from boxscore_server.fronts.http import bodies, slices

Body = TypeVar("Body", bound=msgspec.Struct)

_BOXES = {
    width: (
        msgspec.json.Decoder(GenericAlias(list, GenericAlias(tuple, (float,) * width))).decode,
        struct.Struct(f"{width}d").pack,
    )
    for width in map(width_of, BOX_FORMATS)
}
"""The functions that decode a list of boxes and that pack one box, by the numbers in a box."""
_ANNOTATIONS = msgspec.json.Decoder(list[bodies.Annotation])
_ONE_BOX = re.compile(rb"\[\s*[-\d]")
"""The pattern of the start of a list of numbers, which is one box and not a list of boxes."""


class Operation(NamedTuple):
    """One path of the JSON API: how its requests are read, and how OpenAPI describes it."""

    summary: str
    """What the path does, in one line of the OpenAPI description."""
    read_request: ReadRequest[Any]  # type: ignore[explicit-any]  # Each has its own result.
    """Turns a body into a job, and into the function that writes the reply."""
    request: type[msgspec.Struct]
    """The type of the request's body."""
    responses: tuple[type[msgspec.Struct], ...]
    """The types that a successful reply may have."""


def read_score(data: Data) -> Pairs:
    """Decodes the body of /v1/score."""
    body = _decode(data, bodies.ScoreRequest)
    form = _score_form(
        body.format,
        body.metrics,
        body.losses,
        body.gradients,
        body.on_invalid,
        body.nwd_scale,
        body.good_from,
        body.excellent_from,
    )
    width = form.row_type.shape[0]
    pred, target = _doubles(body.pred, "pred", width), _doubles(body.target, "target", width)
    return Pairs(form, pred, target, _write_scores)


def read_matrix(data: Data) -> Request[Floats | SparseScores]:
    """Decodes the body of /v1/score-matrix into its job and the writer of its reply."""
    body = _decode(data, bodies.MatrixRequest)
    fields = body.metric, body.on_invalid, body.nwd_scale, body.threshold, body.top_k
    options = matrix_options(body.format, *fields)
    width = width_of(body.format)
    pred, target = _boxes(body.pred, "pred", width), _boxes(body.target, "target", width)
    return Request(MatrixJob(options, pred, target), _write_matrix)


def read_nms(data: Data) -> Request[Indices]:
    """Decodes the body of /v1/nms into its job and the writer of its reply."""
    body = _decode(data, bodies.NmsRequest)
    options = nms_options(body.format, body.metric, body.threshold, body.nwd_scale)
    boxes = _boxes(body.boxes, "boxes", width_of(body.format))
    job = nms_job(boxes, body.scores, body.groups, options)
    return Request(job, lambda kept: slices.encode({"kept": kept}))


def read_compare(data: Data) -> Request[Matching]:
    """Decodes the body of /v1/compare into its job and the writer of its reply."""
    body = _decode(data, bodies.CompareRequest)
    require_2d(body.format, "format")
    per_class = {name: msgspec.to_builtins(own) for name, own in body.per_class.items()}
    fields = body.iou, body.edge_tolerance, body.min_size, body.ignore_classes, per_class
    options = CompareOptions(body.format, Criteria.of(*fields))
    reference, candidate = (
        [row for rows in slices.decode(raw, _ANNOTATIONS.decode, name) for row in rows]
        for name, raw in (("reference", body.reference), ("candidate", body.candidate))
    )
    comparison = UnpackedComparison(options, reference, candidate, body)
    write = partial(_write_compare, comparison)
    return Request(comparison.job, write, is_slow_to_write=comparison.is_slow_to_describe)


OPERATIONS = {
    "/v1/score": Operation(
        "Score each prediction against the target at the same index",
        read_score,
        bodies.ScoreRequest,
        (bodies.ScoreResponse,),
    ),
    "/v1/score-matrix": Operation(
        "Score every prediction against every target",
        read_matrix,
        bodies.MatrixRequest,
        (bodies.DenseResponse, bodies.SparseResponse),
    ),
    "/v1/nms": Operation(
        "Keep the best box of each cluster of overlapping boxes",
        read_nms,
        bodies.NmsRequest,
        (bodies.NmsResponse,),
    ),
    "/v1/compare": Operation(
        "Match two sets of annotations, and list the boxes to fix",
        read_compare,
        bodies.CompareRequest,
        (bodies.CompareResponse,),
    ),
}
"""The JSON API by path. The HTTP front routes by it, and the OpenAPI description lists it."""


@lru_cache(maxsize=256)
def _score_form(box_format: str, *options: Any) -> Form[ScoreOptions]:  # type: ignore[explicit-any]
    """Validates the arguments of `score_options`, and returns one form for all that are equal."""
    checked = score_options(box_format, *options)
    return Form(checked, np.dtype((np.float64, width_of(box_format))), is_packed=False)


def _write_scores(result: ScoreResult, sizes: Sequence[int]) -> list[Parts]:
    """Encodes the scores, losses, grades and any gradients of each run of `sizes` pairs as JSON."""
    # Python lists are faster to cut and to encode, but a long one would stall the event loop.
    is_short = len(sizes) > 1 or result.values.size + len(result) <= slices.SLICE_NUMBERS
    bounds = list(pairwise(accumulate(sizes, initial=0)))
    whole = result.as_dict(lists=is_short)
    if len(sizes) == 1:
        return [slices.encode(whole)]
    replies = _cut(whole, bounds)
    if "invalid" in whole:  # These are indices, which count from each request's first pair.
        for reply, part in zip(replies, result.split(sizes), strict=True):
            reply["invalid"] = part.invalid
    return list(map(slices.encode, replies))


def _cut(columns: Any, bounds: list[tuple[int, int]]) -> list[Any]:  # type: ignore[explicit-any]
    """Cuts a list, or all the lists in nested dictionaries, at each (start, stop) of `bounds`."""
    if not isinstance(columns, dict):
        return [columns[start:stop] for start, stop in bounds]
    runs: list[dict[str, object]] = [{} for _ in bounds]
    for name, column in columns.items():
        for run, cell in zip(runs, _cut(column, bounds), strict=True):
            run[name] = cell
    return runs


def _write_matrix(result: Floats | SparseScores) -> Parts:
    """Encodes a dense matrix, or the entries of a sparse one, as JSON."""
    return slices.encode(
        result._asdict() if isinstance(result, SparseScores) else {"matrix": result}
    )


def _write_compare(comparison: UnpackedComparison, matching: Matching) -> Parts:
    """Encodes a matching's totals, verdict, hints, findings and matches as JSON."""
    lists = {"findings": comparison.findings(matching), "matches": comparison.matches(matching)}
    return slices.encode(comparison.summary(matching) | lists)


def _decode(data: Data, body_type: type[Body]) -> Body:
    """Decodes a JSON body, with or without a byte order mark, or raises `InvalidRequestError`."""
    try:
        return msgspec.json.decode(bytes(data).removeprefix(b"\xef\xbb\xbf"), type=body_type)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InvalidRequestError(f"bad JSON body: {error!s:.300}") from None
    except RecursionError:
        raise InvalidRequestError("bad JSON body: it is nested too deeply") from None


def _boxes(raw: msgspec.Raw, side: str, width: int) -> Floats:
    """Decodes the JSON of one box or a list of boxes into N×width. Errors call it by `side`."""
    return np.frombuffer(_doubles(raw, side, width)).reshape(-1, width)


def _doubles(raw: msgspec.Raw, side: str, width: int) -> bytes:
    """Does the work of `_boxes`, and returns the bytes of the array."""
    decode, pack = _BOXES[width]
    if len(raw) <= slices.SLICE_BYTES:
        try:
            return b"".join(starmap(pack, decode(raw)))
        except slices.UNREADABLE:
            pass  # It is a single box, or else the general reading below will name the fault.
    if _ONE_BOX.match(raw):
        return _doubles(msgspec.Raw(b"[" + memoryview(raw) + b"]"), side, width)
    return b"".join([b"".join(starmap(pack, rows)) for rows in slices.decode(raw, decode, side)])
