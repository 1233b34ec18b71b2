"""ScoreMatrix messages."""

import numpy as np

from boxscore.core.jobs import MatrixJob
from boxscore.core.options import matrix_options
from boxscore.core.results import Floats, SparseScores
from boxscore.core.vocabulary import DTYPES, FORMATS, LOSSES, ON_INVALID
from boxscore.v1 import boxscore_pb2 as pb
from boxscore.wire import framing
from boxscore.wire.boxes import given, packed_dtype, read_sides
from boxscore.wire.framing import Data, Parts

METHOD = "ScoreMatrix"


def write_request(job: MatrixJob) -> Parts:
    options = job.options
    rest = pb.ScoreMatrixRequest(
        dtype=DTYPES[job.pred.dtype.name],
        format=FORMATS[options.format],
        metric=LOSSES[options.metric],
        on_invalid=ON_INVALID[options.on_invalid],
        nwd_scale=options.nwd_scale,
        threshold=options.threshold,
        top_k=options.top_k,
    )
    return [*framing.frame(job.pred, job.target), rest.SerializeToString()]


def read_request(data: Data) -> tuple[MatrixJob, bool]:
    """The job, and whether it came packed."""
    leading, rest = framing.peel(data, 2)
    request = framing.parse(pb.ScoreMatrixRequest, rest)
    options = matrix_options(
        FORMATS.name(request.format),
        LOSSES.name(request.metric or pb.METRIC_IOU),
        ON_INVALID.name(request.on_invalid or pb.ON_INVALID_RAISE),
        **given(request, "nwd_scale", "threshold", "top_k"),
    )
    dtype = packed_dtype(request.dtype)
    return MatrixJob(
        options, *read_sides(request, leading, dtype, options.format)
    ), dtype is not None


def write_response(_: MatrixJob, result: Floats | SparseScores, packed: bool) -> Parts:
    if not isinstance(result, SparseScores):
        if packed:
            return framing.frame(result)
        return [framing.repeat(pb.ScoreMatrixResponse.MATRIX_FIELD_NUMBER, result)]
    rows, columns, scores = result
    if packed:
        return framing.frame(scores, rows.astype(np.int32), columns.astype(np.int32))
    response = pb.ScoreMatrixResponse()
    framing.extend(response, rows=rows, columns=columns, scores=scores)
    return [response.SerializeToString()]


def read_response(data: Data, job: MatrixJob) -> Floats | SparseScores:
    (scores, rows, columns), _ = framing.peel(data, 3)
    if job.options.is_sparse:
        return SparseScores(
            np.frombuffer(rows, np.int32),
            np.frombuffer(columns, np.int32),
            np.frombuffer(scores, job.pred.dtype),
        )
    matrix = job.destination()
    framing.copy_into(matrix, scores)
    return matrix
