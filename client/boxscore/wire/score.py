"""Score and ScoreStream messages."""

from functools import lru_cache
from typing import Any

import numpy as np

from boxscore.core.jobs import ScoreJob
from boxscore.core.options import ScoreOptions, score_options
from boxscore.core.results import ScoreResult
from boxscore.core.vocabulary import DTYPES, FORMATS, LOSSES, ON_INVALID
from boxscore.v1 import boxscore_pb2 as pb
from boxscore.wire import framing
from boxscore.wire.boxes import given, packed_dtype, read_sides
from boxscore.wire.framing import Data, Parts

METHOD = "Score"

_LONGEST_OPTIONS = 128


def write_request(job: ScoreJob) -> Parts:
    return [*framing.frame(job.pred, job.target), _write_options(job.options, job.pred.dtype)]


def read_request(data: Data) -> tuple[ScoreJob, bool]:
    """The job, and whether it came packed."""
    leading, rest = framing.peel(data, 2)
    # Packed requests differ only in their leading fields, so the rest is parsed once.
    read = _read_rest_once if len(rest) <= _LONGEST_OPTIONS else _read_rest
    options, dtype, request = read(bytes(rest))
    return ScoreJob(
        options, *read_sides(request, leading, dtype, options.format)
    ), dtype is not None


def write_response(_: ScoreJob, result: ScoreResult, packed: bool) -> Parts:
    if packed:
        if result.gradient_values is None:
            return framing.frame(result.values, result.grade_codes)
        return framing.frame(result.values, result.grade_codes, result.gradient_values)
    response = pb.ScoreResponse()
    framing.extend(response, grades=result.grade_codes, invalid=result.invalid)
    for field, rows in ((response.scores, result.scores), (response.losses, result.losses)):
        for name, row in rows.items():
            field[name].MergeFromString(b"".join(framing.frame(row)))
    for name, table in result.gradients.items():
        response.gradients[name].MergeFromString(framing.repeat(1, table.astype(np.float64)))
    return [response.SerializeToString()]


def read_response(data: Data, job: ScoreJob) -> ScoreResult:
    (values, grades, gradients), _ = framing.peel(data, 3)
    result = job.destination()
    framing.copy_into(result.values, values)
    framing.copy_into(result.grade_codes, grades)
    if result.gradient_values is not None:
        framing.copy_into(result.gradient_values, gradients)
    return result


@lru_cache(maxsize=256)
def _write_options(options: ScoreOptions, dtype: np.dtype[Any]) -> bytes:
    return pb.ScoreRequest(
        dtype=DTYPES[dtype.name],
        format=FORMATS[options.format],
        metrics=[LOSSES[name] for name in options.metrics],
        no_default_metrics=True,
        losses=[LOSSES[name] for name in options.losses],
        gradients=options.gradients,
        on_invalid=ON_INVALID[options.on_invalid],
        nwd_scale=options.nwd_scale,
        good_from=options.good_from,
        excellent_from=options.excellent_from,
    ).SerializeToString()


def _read_rest(data: bytes) -> tuple[ScoreOptions, np.dtype[Any] | None, pb.ScoreRequest]:
    request = framing.parse(pb.ScoreRequest, data)
    named = request.metrics or request.no_default_metrics
    options = score_options(
        FORMATS.name(request.format),
        map(LOSSES.name, request.metrics) if named else None,
        map(LOSSES.name, request.losses),
        request.gradients,
        ON_INVALID.name(request.on_invalid or pb.ON_INVALID_RAISE),
        **given(request, "nwd_scale", "good_from", "excellent_from"),
    )
    return options, packed_dtype(request.dtype), request


_read_rest_once = lru_cache(maxsize=256)(_read_rest)
