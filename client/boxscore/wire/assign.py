"""Encodes and decodes the messages of the Assign method."""

import numpy as np

from boxscore.core.assignment import AssignJob, Members
from boxscore.core.results import SparseScores
from boxscore.core.types import Indices
from boxscore.v1 import boxscore_pb2 as pb
from boxscore.wire import framing
from boxscore.wire.codec import Request, Rpc
from boxscore.wire.framing import Data, Parts

_COLUMNS = {
    "weights": np.float64,
    "pair_candidates": np.int32,
    "pair_references": np.int32,
    "reference_groups": np.int32,
    "reference_tracks": np.int32,
    "candidate_groups": np.int32,
    "candidate_tracks": np.int32,
}
"""The type of each packed field of a request, in the order of their numbers."""


def write_request(job: AssignJob) -> Parts:
    """Encodes the job as an AssignRequest."""
    columns = job.pairs.scores, job.pairs.rows, job.pairs.columns, *job.reference, *job.candidate
    packed = map(np.ascontiguousarray, columns, _COLUMNS.values())
    return [*framing.frame(*packed), pb.AssignRequest(any_best=job.any_best).SerializeToString()]


def read_request(data: Data) -> Request[Indices]:
    """Decodes an AssignRequest into its job and the writer of its reply."""
    packed, request = framing.parse_around(pb.AssignRequest, data, len(_COLUMNS))
    weights, candidates, references, *members = (
        framing.unpack(packed.get(number, b""), np.dtype(dtype), name)
        for number, (name, dtype) in enumerate(_COLUMNS.items(), 1)
    )
    pairs = SparseScores(candidates, references, weights)
    job = AssignJob(Members(*members[:2]), Members(*members[2:]), pairs, request.any_best)
    return Request(job, framing.frame, True)


def read_reply(data: Data, job: AssignJob) -> Indices:
    """Decodes an AssignResponse into the indices of the chosen pairs."""
    (chosen,), _ = framing.split_leading(data, 1)
    return np.frombuffer(chosen, np.int32)


RPC = Rpc("Assign", AssignJob, len(_COLUMNS), write_request, read_request, read_reply)
