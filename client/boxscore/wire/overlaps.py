"""FindOverlaps messages."""

import numpy as np

from boxscore.core.jobs import OverlapJob
from boxscore.core.results import SparseScores
from boxscore.errors import InvalidRequestError
from boxscore.v1 import boxscore_pb2 as pb
from boxscore.wire import compare, framing, matrix
from boxscore.wire.codec import Request, Rpc
from boxscore.wire.framing import Data, Parts


def write_request(job: OverlapJob) -> Parts:
    return framing.nest(compare.write_request(job))


def read_request(data: Data) -> Request[SparseScores]:
    _, options, sides = compare.read_columns(framing.unnest(pb.FindOverlapsRequest, data))
    if sides is None:
        raise InvalidRequestError("FindOverlaps takes packed columns with dtype")
    return Request(OverlapJob(options, *sides), matrix.write_packed, True)


def read_reply(data: Data, job: OverlapJob) -> SparseScores:
    return matrix.read_sparse_reply(data, np.dtype(np.float64))


RPC = Rpc("FindOverlaps", OverlapJob, 0, write_request, read_request, read_reply)
