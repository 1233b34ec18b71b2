"""Encodes and decodes the messages of the Score method, which ScoreStream also carries."""

from functools import lru_cache

import numpy as np

from boxscore.core.jobs import ScoreJob
from boxscore.core.options import ScoreOptions, score_options
from boxscore.core.results import ScoreResult
from boxscore.core.types import Array, Dtype
from boxscore.core.vocabulary import BOX_FORMATS, DTYPES, LOSSES, ON_INVALID
from boxscore.v1 import boxscore_pb2 as pb
from boxscore.wire import framing
from boxscore.wire.boxes import PACKED_SIDES, PredTargetReader, set_fields
from boxscore.wire.codec import Request, Rpc
from boxscore.wire.framing import Data, Parts

_REPLY = pb.ScoreResponse
_INT32 = np.dtype(np.int32)


def write_request(job: ScoreJob) -> Parts:
    """Encodes the job as a packed ScoreRequest."""
    sides = _as_int32(job) or [
        np.ascontiguousarray(side, job.dtype) for side in (job.pred, job.target)
    ]
    return [*framing.frame(*sides), _write_options(job.options, sides[0].dtype)]


def _as_int32(job: ScoreJob) -> list[Array] | None:
    """Returns both sides as int32, which halves the request, or None to send them as floats.

    It converts them only if at least one side holds integers, and no value would change.
    """
    if job.pred.dtype.kind == job.target.dtype.kind == "f":
        return None
    sides = []
    for side in (job.pred, job.target):
        with np.errstate(invalid="ignore"):
            sides.append(np.ascontiguousarray(side, _INT32))
        if not (np.can_cast(side.dtype, _INT32) or np.array_equal(side, sides[-1])):
            return None
    return sides


def read_request(data: Data) -> Request[ScoreResult]:
    """Decodes a packed or unpacked ScoreRequest into its job and the writer of its reply."""
    options, pred, target, is_packed = _READER.read(data)
    job = ScoreJob(options, pred, target)
    return Request(job, _write_packed if is_packed else _write_unpacked, is_packed)


def _write_packed(result: ScoreResult) -> Parts:
    """Encodes the result as a ScoreResponse of raw arrays."""
    # A result that is a slice of a batch's is not contiguous.
    values = np.ascontiguousarray(result.values)
    if result.gradient_values is None:
        return framing.frame(values, result.grade_codes)
    return framing.frame(values, result.grade_codes, np.ascontiguousarray(result.gradient_values))


def _write_unpacked(result: ScoreResult) -> Parts:
    """Encodes the result as a ScoreResponse with a list of numbers for each metric and loss."""
    grades = result.grade_codes
    parts: Parts = []
    for start, row in zip(_row_starts(result.options, len(grades)), result.values, strict=True):
        parts += (start, row)
    parts += (framing.header(_REPLY.GRADES_FIELD_NUMBER, len(grades)), grades)
    for name, table in result.gradients.items():
        rows = framing.write_rows(1, table)
        parts += (framing.entry_header(_REPLY.GRADIENTS_FIELD_NUMBER, name, len(rows)), rows)
    if result.options.on_invalid == "nan":
        invalid = _REPLY()
        framing.extend(invalid, invalid=result.invalid)
        parts.append(invalid.SerializeToString())
    return parts


@lru_cache(maxsize=1024)
def _row_starts(options: ScoreOptions, size: int) -> list[bytes]:
    """Returns the bytes that go before each metric's and each loss's `size` doubles.

    They make those numbers an entry of the map `scores` or `losses`.
    """
    values = framing.header(1, 8 * size)
    maps = {_REPLY.SCORES_FIELD_NUMBER: options.metrics, _REPLY.LOSSES_FIELD_NUMBER: options.losses}
    return [
        framing.entry_header(number, name, len(values) + 8 * size) + values
        for number, names in maps.items()
        for name in names
    ]


def read_reply(data: Data, job: ScoreJob) -> ScoreResult:
    """Decodes a packed ScoreResponse into the job's destination, and returns that."""
    (values, grades, gradients), _ = framing.split_leading(data, 3)
    result = job.destination()
    framing.copy_into(result.values, values)
    framing.copy_into(result.grade_codes, grades)
    if result.gradient_values is not None:
        framing.copy_into(result.gradient_values, gradients)
    return result


@lru_cache(maxsize=256)
def _write_options(options: ScoreOptions, dtype: Dtype) -> bytes:
    """Encodes every field of a packed ScoreRequest except its boxes."""
    return pb.ScoreRequest(
        dtype=DTYPES[dtype.name],
        format=BOX_FORMATS[options.format],
        metrics=[LOSSES[name] for name in options.metrics],
        no_default_metrics=True,
        losses=[LOSSES[name] for name in options.losses],
        gradients=options.gradients,
        on_invalid=ON_INVALID[options.on_invalid],
        nwd_scale=options.nwd_scale,
        good_from=options.good_from,
        excellent_from=options.excellent_from,
    ).SerializeToString()


def _read_options(request: pb.ScoreRequest) -> ScoreOptions:
    """Validates the request's options, with the defaults for those that it leaves unset."""
    named = request.metrics or request.no_default_metrics
    return score_options(
        BOX_FORMATS.name(request.format),
        map(LOSSES.name, request.metrics) if named else None,
        map(LOSSES.name, request.losses),
        request.gradients,
        ON_INVALID.name(request.on_invalid or pb.ON_INVALID_RAISE),
        **set_fields(request, "nwd_scale", "good_from", "excellent_from"),
    )


_READER = PredTargetReader(pb.ScoreRequest, _read_options)

RPC = Rpc("Score", ScoreJob, PACKED_SIDES, write_request, read_request, read_reply)
