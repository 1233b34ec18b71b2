"""How long both fronts wait for a caller."""

IDLE_SECONDS = 600.0
"""For the next request on a stream or a connection, and for the upload of a gRPC message."""
GREETING_SECONDS = 10.0
"""For a new connection to say anything, TLS included."""
TRANSFER_SECONDS = 30.0
SLOWEST_BYTES_A_SECOND = 16_000


def seconds_to_move(size: int) -> float:
    return TRANSFER_SECONDS + size / SLOWEST_BYTES_A_SECOND
