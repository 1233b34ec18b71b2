"""Callers without the SDK: gRPC messages of unpacked boxes, and JSON."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeAlias

import grpc
import msgspec

from benchmarks.keepalive import Connection
from benchmarks.sweep.rows import FEWER, Row
from benchmarks.sweep.scoring import CUBOIDS, detections, sides
from benchmarks.timing import Call
from boxscore.v1 import boxscore_pb2 as pb

_Fields: TypeAlias = dict[str, Any]
_SPEC = {"edge_tolerance": 3, "min_size": 16, "require": ["small.recall>=0.8"]}


def rows(channel: grpc.Channel, http_port: int) -> Iterator[Row]:
    """Requests are serialized beforehand, so that the server is what gets timed."""

    def over_grpc(method: str, fields: Callable[[int], _Fields], count: int) -> Call:
        given = fields(count)
        for name in given.keys() & {"pred", "target", "boxes"}:
            given[name] = [pb.Box(coordinates=box) for box in given[name]]
        given["format"] = f"FORMAT_{given['format'].upper()}"
        request = getattr(pb, f"{method}Request")(**given)
        call: Any = channel.unary_unary(f"/boxscore.v1.BoxScoreService/{method}")
        return partial(call, request.SerializeToString())

    def over_json(path: str, fields: Callable[[int], _Fields], count: int) -> Call:
        body = msgspec.json.encode(fields(count))
        # The server would close a connection that had waited through the other rows.
        return partial(Connection(http_port).post, f"/v1/{path}", body)

    requests: list[tuple[str, str, str, Callable[[int], _Fields]]] = [
        ("Score", "score", "", _pairs),
        ("ScoreMatrix", "score-matrix", "", lambda count: _pairs(round(count**0.5))),
        ("Nms", "nms", ", NMS by class", _detections),
        ("Compare", "compare", "", _annotations),
        ("Compare", "compare", ", spec", lambda count: _annotations(count) | _SPEC),
        ("Compare", "compare", ", attributes with unique text", _described),
    ]
    for method, path, detail, fields in requests:
        yield Row(f"gRPC {method}{detail}", partial(over_grpc, method, fields), FEWER)
        yield Row(f"JSON {path}{detail}", partial(over_json, path, fields), FEWER)
    cuboids = partial(_pairs, format=CUBOIDS)
    # The next size would be over gRPC's limit for unpacked boxes.
    yield Row("gRPC Score, 3D", partial(over_grpc, "Score", cuboids), 1000)
    yield Row("JSON score, 3D", partial(over_json, "score", cuboids), FEWER)


def _pairs(count: int, format: str = "xyxy") -> _Fields:
    pred, target = sides(count, "lists", format)
    return {"pred": pred, "target": target, "format": format}


def _detections(count: int) -> _Fields:
    boxes, scores, groups = (one.tolist() for one in detections(count))
    return {"boxes": boxes, "scores": scores, "groups": groups, "format": "xywh"}


def _annotations(count: int) -> _Fields:
    reference, candidate = (
        [{"image": str(n // 7), "label": "a", "box": box} for n, box in enumerate(boxes[::2])]
        for boxes in sides(count, "lists")
    )
    return {"reference": reference, "candidate": candidate, "format": "xyxy"}


def _described(count: int) -> _Fields:
    fields = _annotations(count)
    for side in "reference", "candidate":
        for n, annotation in enumerate(fields[side]):
            annotation["attributes"] = {"roues": str(n % 7), "plaque": f"Zü-{n}"}
    return fields
