"""The list of the gRPC methods that carry jobs. The SDK and the server both route by it."""

from typing import Any

from boxscore.core.jobs import AnyJob
from boxscore.wire import assign, compare, greedy, matrix, nms, overlaps, score
from boxscore.wire.codec import Rpc

RPCS: dict[type[AnyJob], Rpc[Any, Any]] = {  # type: ignore[explicit-any]  # Each has its own types.
    rpc.job_type: rpc
    for rpc in (score.RPC, matrix.RPC, compare.RPC, overlaps.RPC, assign.RPC, greedy.RPC, nms.RPC)
}
"""The gRPC method for each class of job."""
