"""Encodes and decodes the messages of the FindOverlaps method."""

import numpy as np

from boxscore.core.jobs import OverlapJob
from boxscore.core.results import SparseScores
from boxscore.errors import InvalidRequestError
from boxscore.v1 import boxscore_pb2 as pb
from boxscore.wire import compare, framing, matrix
from boxscore.wire.codec import Request, Rpc
from boxscore.wire.framing import Data, Parts


def write_request(job: OverlapJob) -> Parts:
    """Encodes the job as a FindOverlapsRequest, which wraps a packed CompareRequest."""
    return framing.nest(compare.write_request(job))


def read_request(data: Data) -> Request[SparseScores]:
    """Decodes a FindOverlapsRequest, which must be packed, into its job and its reply's writer."""
    inner = framing.unnest(pb.FindOverlapsRequest, data)
    _, options, sides = compare.read_columns(inner, allows_any_overlap=True)
    if sides is None:
        raise InvalidRequestError("FindOverlaps takes packed columns with dtype")
    if not options.criteria.is_plain:
        raise InvalidRequestError("FindOverlaps takes iou, and none of Compare's other criteria")
    return Request(OverlapJob(options, *sides), matrix.write_packed, True)


def read_reply(data: Data, job: OverlapJob) -> SparseScores:
    """Decodes a FindOverlapsResponse. Rows are candidates, and columns are references."""
    return matrix.read_sparse_reply(data, np.dtype(np.float64))


RPC = Rpc("FindOverlaps", OverlapJob, 0, write_request, read_request, read_reply)
