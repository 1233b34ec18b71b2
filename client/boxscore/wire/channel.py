"""The gRPC settings that both ends of a connection use."""

from boxscore.core import limits

SHARED_OPTIONS = (
    ("grpc.max_receive_message_length", limits.MESSAGE_BYTES),
    # Pings notice a peer that has vanished, and so free what it held.
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 10_000),
    ("grpc.http2.ping_timeout_ms", 10_000),
    # A fixed window that fits a bulk message spares the updates and probes of an adaptive one.
    ("grpc.http2.lookahead_bytes", 4 << 20),
    ("grpc.http2.max_frame_size", (1 << 24) - 1),
    ("grpc.http2.bdp_probe", 0),
    ("grpc.enable_channelz", 0),
)
