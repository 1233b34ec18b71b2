"""Score and ScoreStream messages."""

from functools import lru_cache

import numpy as np

from boxscore.core.jobs import ScoreJob
from boxscore.core.options import ScoreOptions, score_options
from boxscore.core.results import ScoreResult
from boxscore.core.types import Dtype
from boxscore.core.vocabulary import BOX_FORMATS, DTYPES, LOSSES, ON_INVALID
from boxscore.v1 import boxscore_pb2 as pb
from boxscore.wire import framing
from boxscore.wire.boxes import given, packed_dtype, read_sides
from boxscore.wire.codec import Request
from boxscore.wire.framing import Data, Parts

METHOD = "Score"

_LONGEST_OPTIONS = 128


def write_request(job: ScoreJob) -> Parts:
    sides = np.ascontiguousarray(job.pred, job.dtype), np.ascontiguousarray(job.target, job.dtype)
    return [*framing.frame(*sides), _write_options(job.options, job.dtype)]


def read_request(data: Data) -> Request[ScoreResult]:
    leading, rest = framing.split_leading(data, 2)
    # Packed requests differ only in their leading fields, so the rest is parsed once.
    read = _read_rest_once if len(rest) <= _LONGEST_OPTIONS else _read_rest
    options, dtype, request = read(bytes(rest))
    job = ScoreJob(options, *read_sides(request, leading, dtype, options.format))
    return Request(job, _write_unpacked) if dtype is None else Request(job, _write_packed, True)


def _write_packed(result: ScoreResult) -> Parts:
    if result.gradient_values is None:
        return framing.frame(result.values, result.grade_codes)
    return framing.frame(result.values, result.grade_codes, result.gradient_values)


def _write_unpacked(result: ScoreResult) -> Parts:
    response = pb.ScoreResponse()
    framing.extend(response, grades=result.grade_codes, invalid=result.invalid)
    for field, rows in ((response.scores, result.scores), (response.losses, result.losses)):
        for name, row in rows.items():
            field[name].MergeFromString(framing.join(framing.frame(row)))
    for name, table in result.gradients.items():
        response.gradients[name].MergeFromString(framing.write_rows(1, table.astype(np.float64)))
    return [response.SerializeToString()]


def read_reply(data: Data, job: ScoreJob) -> ScoreResult:
    (values, grades, gradients), _ = framing.split_leading(data, 3)
    result = job.destination()
    framing.copy_into(result.values, values)
    framing.copy_into(result.grade_codes, grades)
    if result.gradient_values is not None:
        framing.copy_into(result.gradient_values, gradients)
    return result


@lru_cache(maxsize=256)
def _write_options(options: ScoreOptions, dtype: Dtype) -> bytes:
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


def _read_rest(data: bytes) -> tuple[ScoreOptions, Dtype | None, pb.ScoreRequest]:
    request = framing.parse(pb.ScoreRequest, data)
    named = request.metrics or request.no_default_metrics
    options = score_options(
        BOX_FORMATS.name(request.format),
        map(LOSSES.name, request.metrics) if named else None,
        map(LOSSES.name, request.losses),
        request.gradients,
        ON_INVALID.name(request.on_invalid or pb.ON_INVALID_RAISE),
        **given(request, "nwd_scale", "good_from", "excellent_from"),
    )
    return options, packed_dtype(request.dtype), request


_read_rest_once = lru_cache(maxsize=256)(_read_rest)
