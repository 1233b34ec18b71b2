"""The JSON API: each operation turns a body into a job, and a result into a reply."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import msgspec
import numpy as np

from boxscore.core.comparison import CompareJob, Matching, Tally, compare_options
from boxscore.core.jobs import MatrixJob, ScoreJob
from boxscore.core.options import matrix_options, score_options
from boxscore.core.results import Floats, ScoreResult, SparseScores
from boxscore.core.vocabulary import width_of
from boxscore.errors import InvalidRequestError
from boxscore.wire.unpacked_compare import findings_of, job_from
from boxscore_server.fronts.http import bodies, slices

_BOXES: dict[int, Any] = {
    4: msgspec.json.Decoder(list[tuple[float, float, float, float]]),
    5: msgspec.json.Decoder(list[tuple[float, float, float, float, float]]),
}
_ANNOTATIONS = msgspec.json.Decoder(list[bodies.Annotation])
_ONE_BOX = re.compile(rb"\[\s*[-\d]")


class Operation(NamedTuple):
    summary: str
    request: type[msgspec.Struct]
    responses: tuple[type[msgspec.Struct], ...]
    to_job: Callable[..., Any]
    to_reply: Callable[[Any, Any], msgspec.Struct]

    def read(self, body: bytes) -> Any:
        try:
            request = msgspec.json.decode(body.removeprefix(b"\xef\xbb\xbf"), type=self.request)
            return self.to_job(**msgspec.structs.asdict(request))
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise InvalidRequestError(f"bad JSON body: {error!s:.300}") from None
        except RecursionError:
            raise InvalidRequestError("bad JSON body: it is nested too deeply") from None

    def write(self, job: Any, result: Any) -> bytes:
        return msgspec.json.encode(self.to_reply(job, result))


def _boxes(raw: msgspec.Raw, side: str, format: str) -> Floats:
    width = width_of(format)
    if _ONE_BOX.match(memoryview(raw)):
        raw = msgspec.Raw(b"[" + memoryview(raw) + b"]")
    tables = [slices.as_table(rows, width) for rows in slices.read(raw, _BOXES[width], side)]
    return tables[0] if len(tables) == 1 else np.concatenate(tables)


def _score_job(format: str, pred: msgspec.Raw, target: msgspec.Raw, **rest: Any) -> ScoreJob:
    options = score_options(format, **rest)
    return ScoreJob(options, _boxes(pred, "pred", format), _boxes(target, "target", format))


def _score_reply(job: ScoreJob, result: ScoreResult) -> bodies.ScoreResponse:
    def lists(arrays: dict[str, Floats]) -> dict[str, Any]:
        return {name: slices.write(array) for name, array in arrays.items()}

    return bodies.ScoreResponse(
        lists(result.scores),
        lists(result.losses),
        slices.write(result.grades),
        lists(result.gradients) if job.options.gradients else msgspec.UNSET,
        slices.write(result.invalid) if job.options.on_invalid == "nan" else msgspec.UNSET,
    )


def _matrix_job(format: str, pred: msgspec.Raw, target: msgspec.Raw, **rest: Any) -> MatrixJob:
    options = matrix_options(format, **rest)
    return MatrixJob(options, _boxes(pred, "pred", format), _boxes(target, "target", format))


def _matrix_reply(_: MatrixJob, result: Floats | SparseScores) -> msgspec.Struct:
    if isinstance(result, SparseScores):
        return bodies.SparseResponse(*map(slices.write, result))
    return bodies.DenseResponse(slices.write(result))


def _compare_job(format: str, iou: float, **sides: msgspec.Raw) -> CompareJob:
    options = compare_options(format, iou)
    annotations = {
        name: [row for rows in slices.read(raw, _ANNOTATIONS, name) for row in rows]
        for name, raw in sides.items()
    }
    return job_from(options, **annotations)


def _compare_reply(job: CompareJob, matching: Matching) -> bodies.CompareResponse:
    findings = slices.write_each(findings_of(job, matching))
    return bodies.CompareResponse(**Tally.of(matching).as_dict(), findings=findings)


OPERATIONS = {
    "/v1/score": Operation(
        "Score each prediction against the target at the same index",
        bodies.ScoreRequest,
        (bodies.ScoreResponse,),
        _score_job,
        _score_reply,
    ),
    "/v1/score-matrix": Operation(
        "Score every prediction against every target",
        bodies.MatrixRequest,
        (bodies.DenseResponse, bodies.SparseResponse),
        _matrix_job,
        _matrix_reply,
    ),
    "/v1/compare": Operation(
        "Match two sets of annotations, and list the boxes to fix",
        bodies.CompareRequest,
        (bodies.CompareResponse,),
        _compare_job,
        _compare_reply,
    ),
}
