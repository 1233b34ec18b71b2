"""The gRPC settings that both ends of a connection use."""

from boxscore.core import limits
from boxscore.v1 import boxscore_pb2 as pb

SERVICE = pb.DESCRIPTOR.services_by_name["BoxScoreService"]
"""The protobuf descriptor of boxscore's gRPC service."""

SHARED_OPTIONS = (
    ("grpc.max_receive_message_length", limits.MESSAGE_BYTES),
    # Pings detect a peer that has vanished. Their timeout is long, as an upload can delay one.
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 120_000),
    ("grpc.http2.ping_timeout_ms", 120_000),
    ("grpc.http2.max_pings_without_data", 0),
    # A fixed flow-control window that fits a bulk message needs no updates and no probes.
    ("grpc.http2.lookahead_bytes", 4 << 20),
    ("grpc.http2.max_frame_size", (1 << 24) - 1),
    ("grpc.http2.bdp_probe", 0),
    ("grpc.enable_channelz", 0),
)
"""The gRPC channel options of both the SDK and the server."""
