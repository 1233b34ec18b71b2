"""Encodes and decodes the messages of the MatchGreedily method."""

import numpy as np

from boxscore.core.greedy import COLUMN_TYPES, Candidates, Choices, GreedyJob, References
from boxscore.core.results import GreedyMatches
from boxscore.v1 import boxscore_pb2 as pb
from boxscore.wire import framing
from boxscore.wire.codec import Request, Rpc
from boxscore.wire.framing import Data, Parts


def write_request(job: GreedyJob) -> Parts:
    """Encodes the job as a MatchGreedilyRequest."""
    return framing.frame(*job.columns)


def read_request(data: Data) -> Request[GreedyMatches]:
    """Decodes a MatchGreedilyRequest into its job and the writer of its reply."""
    packed, _ = framing.parse_around(pb.MatchGreedilyRequest, data, len(COLUMN_TYPES))
    columns = [
        framing.unpack(packed.get(number, b""), np.dtype(dtype), name)
        for number, (name, dtype) in enumerate(COLUMN_TYPES.items(), 1)
    ]
    job = GreedyJob(Candidates(*columns[:3]), References(*columns[3:7]), Choices(*columns[7:]))
    return Request(job, write_reply, True)


def write_reply(matches: GreedyMatches) -> Parts:
    """Encodes what each candidate matched as a MatchGreedilyResponse."""
    return framing.frame(*matches)


def read_reply(data: Data, job: GreedyJob) -> GreedyMatches:
    """Decodes a MatchGreedilyResponse."""
    (hit, matched, rank), _ = framing.split_leading(data, 3)
    return GreedyMatches(
        np.frombuffer(hit, np.uint64),
        np.frombuffer(matched, np.uint64),
        np.frombuffer(rank, np.int32),
    )


RPC = Rpc("MatchGreedily", GreedyJob, len(COLUMN_TYPES), write_request, read_request, read_reply)
