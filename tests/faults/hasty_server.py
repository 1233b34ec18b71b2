"""`boxscore`, with timeouts of one second for callers, to save tests the wait."""

from boxscore.cli import main
from boxscore_server.fronts import timeouts
from boxscore_server.fronts.grpc import front

timeouts.IDLE_SECONDS = timeouts.HANDSHAKE_SECONDS = timeouts.TRANSFER_SECONDS = 1.0
timeouts.MIN_BYTES_PER_SECOND *= 1000
front.OPTIONS = tuple(
    (name, 1000 if name.endswith("timeout_ms") else value) for name, value in front.OPTIONS
)
main()
