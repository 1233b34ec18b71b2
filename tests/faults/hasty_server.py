"""`boxscore`, with a second's patience for callers, to save tests the wait."""

from boxscore.cli import main
from boxscore_server.fronts import patience
from boxscore_server.fronts.grpc import front

patience.IDLE_SECONDS = patience.GREETING_SECONDS = patience.TRANSFER_SECONDS = 1.0
patience.SLOWEST_BYTES_A_SECOND *= 1000
front.OPTIONS = tuple(
    (name, 1000 if name.endswith("timeout_ms") else value) for name, value in front.OPTIONS
)
main()
