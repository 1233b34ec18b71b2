"""How long both fronts wait for a caller before they hang up."""

IDLE_SECONDS = 600.0
"""The time allowed for the next request on a stream or connection, or to upload a gRPC message."""
HANDSHAKE_SECONDS = 10.0
"""The time allowed for a new connection to finish its TLS handshake and start to speak."""
TRANSFER_SECONDS = 30.0
"""The time allowed to send a JSON body or to read a reply, before the allowance for its size."""
MIN_BYTES_PER_SECOND = 16_000
"""The slowest transfer that is tolerated. Each so many bytes earn a caller one more second."""


def seconds_to_transfer(size: int) -> float:
    """Returns how many seconds a caller may take to read a reply of `size` bytes."""
    return TRANSFER_SECONDS + size / MIN_BYTES_PER_SECOND
