"""Encodes and decodes the messages of the ScoreMatrix method."""

import numpy as np

from boxscore.core.jobs import MatrixJob
from boxscore.core.options import MatrixOptions, matrix_options
from boxscore.core.results import SparseScores
from boxscore.core.types import Dtype, Floats
from boxscore.core.vocabulary import BOX_FORMATS, DTYPES, LOSSES, ON_INVALID
from boxscore.v1 import boxscore_pb2 as pb
from boxscore.wire import framing
from boxscore.wire.boxes import PACKED_SIDES, PredTargetReader, set_fields
from boxscore.wire.codec import Request, Rpc
from boxscore.wire.framing import Data, Parts


def write_request(job: MatrixJob) -> Parts:
    """Encodes the job as a packed ScoreMatrixRequest."""
    options = job.options
    rest = pb.ScoreMatrixRequest(
        dtype=DTYPES[job.pred.dtype.name],
        format=BOX_FORMATS[options.format],
        metric=LOSSES[options.metric],
        on_invalid=ON_INVALID[options.on_invalid],
        nwd_scale=options.nwd_scale,
        threshold=options.threshold,
        top_k=options.top_k,
    )
    return [*framing.frame(job.pred, job.target), rest.SerializeToString()]


def read_request(data: Data) -> Request[Floats | SparseScores]:
    """Decodes a packed or unpacked ScoreMatrixRequest into its job and the writer of its reply."""
    form, pred, target = _READER.read(data)
    job = MatrixJob(form.options, form.boxes(pred, "pred"), form.boxes(target, "target"))
    return Request(job, write_packed if form.is_packed else _write_unpacked, form.is_packed)


def _read_options(request: pb.ScoreMatrixRequest) -> MatrixOptions:
    """Validates the request's options, with the defaults for those that it leaves unset."""
    return matrix_options(
        BOX_FORMATS.name(request.format),
        LOSSES.name(request.metric or pb.METRIC_IOU),
        ON_INVALID.name(request.on_invalid or pb.ON_INVALID_RAISE),
        **set_fields(request, "nwd_scale", "threshold", "top_k"),
    )


_READER = PredTargetReader(pb.ScoreMatrixRequest, _read_options)


def write_packed(result: Floats | SparseScores) -> Parts:
    """Encodes a dense matrix, or the entries of a sparse one, as a packed ScoreMatrixResponse."""
    if not isinstance(result, SparseScores):
        return framing.frame(result)
    rows, columns, scores = result
    return framing.frame(scores, rows.astype(np.int32), columns.astype(np.int32))


def _write_unpacked(result: Floats | SparseScores) -> Parts:
    """Encodes a dense matrix, or the entries of a sparse one, as repeated fields of numbers."""
    if not isinstance(result, SparseScores):
        return [framing.write_rows(pb.ScoreMatrixResponse.MATRIX_FIELD_NUMBER, result)]
    response = pb.ScoreMatrixResponse()
    framing.extend(response, **result._asdict())
    return [response.SerializeToString()]


def read_reply(data: Data, job: MatrixJob) -> Floats | SparseScores:
    """Decodes a packed ScoreMatrixResponse. A dense matrix is written to the job's destination."""
    if job.options.is_sparse:
        return read_sparse_reply(data, job.pred.dtype)
    (scores,), _ = framing.split_leading(data, 1)
    matrix = job.destination()
    framing.copy_into(matrix, scores)
    return matrix


def read_sparse_reply(data: Data, dtype: Dtype) -> SparseScores:
    """Views the packed scores, rows and columns of a reply as entries, with scores of `dtype`."""
    (scores, rows, columns), _ = framing.split_leading(data, 3)
    return SparseScores(
        np.frombuffer(rows, np.int32),
        np.frombuffer(columns, np.int32),
        np.frombuffer(scores, dtype),
    )


RPC = Rpc("ScoreMatrix", MatrixJob, PACKED_SIDES, write_request, read_request, read_reply)
