"""The JSON API: each operation turns a body into a job, and a result into a reply."""

import re
from collections.abc import Sequence
from functools import partial
from itertools import chain
from types import GenericAlias
from typing import Any, NamedTuple, TypeVar

import msgspec
import numpy as np

from boxscore.core.criteria import CompareOptions, Criteria
from boxscore.core.jobs import MatrixJob, ScoreJob
from boxscore.core.layouts import width_of
from boxscore.core.nms import nms_job, nms_options
from boxscore.core.options import matrix_options, score_options
from boxscore.core.results import Matching, ScoreResult, SparseScores
from boxscore.core.types import Floats, Indices
from boxscore.core.vocabulary import BOX_FORMATS, require_2d
from boxscore.errors import InvalidRequestError
from boxscore.wire.codec import ReadRequest, Request
from boxscore.wire.framing import Data, Parts
from boxscore.wire.unpacked_compare import UnpackedComparison
from boxscore_server.fronts.http import bodies, slices

Body = TypeVar("Body", bound=msgspec.Struct)

_BOXES: dict[int, msgspec.json.Decoder[Sequence[Sequence[float]]]] = {
    width: msgspec.json.Decoder(GenericAlias(list, GenericAlias(tuple, (float,) * width)))
    for width in map(width_of, BOX_FORMATS)
}
"""The decoder of a list of boxes, by how many numbers each box has."""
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


def read_score(data: Data) -> Request[ScoreResult]:
    """Decodes the body of /v1/score into its job and the writer of its reply."""
    body = _decode(data, bodies.ScoreRequest)
    fields = body.metrics, body.losses, body.gradients, body.on_invalid, body.nwd_scale
    options = score_options(body.format, *fields, body.good_from, body.excellent_from)
    job = ScoreJob(options, *_sides(body))
    return Request(job, _write_score)


def read_matrix(data: Data) -> Request[Floats | SparseScores]:
    """Decodes the body of /v1/score-matrix into its job and the writer of its reply."""
    body = _decode(data, bodies.MatrixRequest)
    fields = body.metric, body.on_invalid, body.nwd_scale, body.threshold, body.top_k
    options = matrix_options(body.format, *fields)
    return Request(MatrixJob(options, *_sides(body)), _write_matrix)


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


def _write_score(result: ScoreResult) -> Parts:
    """Encodes the scores, losses, grades and any gradients as JSON."""
    return slices.encode(
        result.as_dict(lists=result.values.size + len(result) <= slices.SLICE_NUMBERS)
    )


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


def _sides(body: bodies.ScoreRequest | bodies.MatrixRequest) -> tuple[Floats, Floats]:
    """Decodes the body's predictions and targets into float64 arrays, with a row for each box."""
    width = width_of(body.format)
    return _boxes(body.pred, "pred", width), _boxes(body.target, "target", width)


def _boxes(raw: msgspec.Raw, side: str, width: int) -> Floats:
    """Decodes the JSON of one box or a list of boxes into N×width. Errors call it by `side`."""
    if _ONE_BOX.match(raw):
        raw = msgspec.Raw(b"[" + memoryview(raw) + b"]")
    decode = _BOXES[width].decode
    if len(raw) <= slices.SLICE_BYTES:
        return _as_table(slices.decode_short(raw, decode, side), width)
    return np.concatenate([_as_table(rows, width) for rows in slices.decode(raw, decode, side)])


def _as_table(rows: Sequence[Sequence[float]], width: int) -> Floats:
    """Copies N rows of `width` numbers into a float64 array."""
    return np.fromiter(chain.from_iterable(rows), np.float64, len(rows) * width).reshape(-1, width)
