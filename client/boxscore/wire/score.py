"""Encodes and decodes the messages of the Score method, which ScoreStream also carries."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, pairwise

import numpy as np

from boxscore.core.jobs import ScoreJob
from boxscore.core.options import ScoreOptions, score_options
from boxscore.core.results import ScoreResult
from boxscore.core.types import Array, Dtype
from boxscore.core.vocabulary import BOX_FORMATS, DTYPES, LOSSES, ON_INVALID
from boxscore.v1 import boxscore_pb2 as pb
from boxscore.wire import framing
from boxscore.wire.boxes import PACKED_SIDES, PredTargetReader, set_fields
from boxscore.wire.codec import Rpc
from boxscore.wire.framing import Data, Parts
from boxscore.wire.pairs import Pairs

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


def read_request(data: Data) -> Pairs:
    """Decodes a packed or unpacked ScoreRequest."""
    form, pred, target = _READER.read(data)
    return Pairs(form, pred, target, _write_packed if form.is_packed else _write_unpacked)


# The two writers work by columns. Each column holds one piece of every reply, such as its grades.


def _write_packed(result: ScoreResult, sizes: Sequence[int]) -> list[Parts]:
    """Encodes each run of `sizes` pairs as a ScoreResponse of raw arrays."""
    fields: list[Array] = [result.values, result.grade_codes[None]]
    if result.gradient_values is not None:
        fields.append(result.gradient_values)
    runs, columns = _Runs(sizes), []
    for number, rows in enumerate(fields, 1):
        columns.append(runs.headers(number, rows[:, :1].nbytes))
        columns += map(runs.cut, rows)
    return list(zip(*columns, strict=True))


def _write_unpacked(result: ScoreResult, sizes: Sequence[int]) -> list[Parts]:
    """Encodes each run of `sizes` pairs as a ScoreResponse with lists of numbers."""
    runs, columns = _Runs(sizes), []
    starts = {size: _row_starts(result.options, size) for size in set(sizes)}
    for row, values in enumerate(result.values):
        columns += [[starts[size][row] for size in sizes], runs.cut(values)]
    columns += [runs.headers(_REPLY.GRADES_FIELD_NUMBER, 1), runs.cut(result.grade_codes)]
    for name, table in result.gradients.items():
        rows = runs.cut(np.frombuffer(framing.write_rows(1, table), np.uint8))
        number = _REPLY.GRADIENTS_FIELD_NUMBER
        columns += [[framing.entry_header(number, name, len(run)) for run in rows], rows]
    if result.options.on_invalid == "nan" and len(result.invalid):
        columns.append([_write_invalid(part) for part in result.split(sizes)])
    return list(zip(*columns, strict=True))


class _Runs:
    """The consecutive runs of a result's pairs, one for each request."""

    def __init__(self, sizes: Sequence[int]) -> None:
        self._sizes = sizes
        self._bounds = list(pairwise(accumulate(sizes, initial=0)))

    def cut(self, array: Array) -> list[Data]:
        """Returns a view of each run's bytes in a contiguous array that covers all the pairs."""
        data = array.reshape(-1).view(np.uint8).data
        step = len(data) // (self._bounds[-1][1] or 1)
        return [data[step * start : step * stop] for start, stop in self._bounds]

    def headers(self, number: int, pair_bytes: int) -> list[Data]:
        """Returns each run's header for the field `number`, in which a pair takes `pair_bytes`."""
        return [framing.header(number, pair_bytes * size) for size in self._sizes]


def _write_invalid(result: ScoreResult) -> bytes:
    """Encodes the field `invalid` of a ScoreResponse."""
    reply = _REPLY()
    framing.extend(reply, invalid=result.invalid)
    return reply.SerializeToString()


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
