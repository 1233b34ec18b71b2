"""Callers without the SDK: gRPC messages of unpacked boxes, and JSON."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import grpc
import msgspec

from benchmarks.keepalive import Connection
from benchmarks.sweep.rows import FEWER, Row
from benchmarks.sweep.scoring import sides
from benchmarks.timing import Call
from boxscore.v1 import boxscore_pb2 as pb


def rows(channel: grpc.Channel, http_port: int) -> Iterator[Row]:
    """Requests are serialized beforehand, so that the server is what gets timed."""

    def fields(method: str, count: int) -> dict[str, Any]:
        pred, target = sides(round(count**0.5) if method == "ScoreMatrix" else count, "lists")
        if method != "Compare":
            return {"pred": pred, "target": target}
        return {
            name: [{"image": str(n // 7), "label": "a", "box": box} for n, box in enumerate(boxes)]
            for name, boxes in (("reference", pred[::2]), ("candidate", target[::2]))
        }

    def over_grpc(method: str, count: int) -> Call:
        given = fields(method, count)
        if method != "Compare":
            given = {name: [pb.Box(coordinates=box) for box in given[name]] for name in given}
        request = getattr(pb, f"{method}Request")(format=pb.FORMAT_XYXY, **given)
        call: Any = channel.unary_unary(f"/boxscore.v1.BoxScoreService/{method}")
        return partial(call, request.SerializeToString())

    def over_json(method: str, path: str, count: int) -> Call:
        body = msgspec.json.encode(fields(method, count) | {"format": "xyxy"})
        # The server would close a connection that had waited through the other rows.
        return partial(Connection(http_port).post, f"/v1/{path}", body)

    for method, path in {
        "Score": "score",
        "ScoreMatrix": "score-matrix",
        "Compare": "compare",
    }.items():
        yield Row(f"gRPC {method}", partial(over_grpc, method), FEWER)
        yield Row(f"JSON {path}", partial(over_json, method, path), FEWER)
