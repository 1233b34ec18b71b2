"""NMS as a caller without the SDK sends it: as gRPC messages, and as JSON."""

import json

import grpc
import numpy as np
import pytest

from boxscore.v1 import boxscore_pb2 as pb

BOXES, SCORES = [[0, 0, 10, 10], [1, 1, 11, 11], [20, 20, 30, 30]], [0.8, 0.9, 0.7]
UNPACKED = {"boxes": [pb.Box(coordinates=box) for box in BOXES], "scores": SCORES}
PACKED = {
    "dtype": pb.DTYPE_INT32,
    "packed_boxes": np.int32(BOXES).tobytes(),
    "packed_scores": np.float64(SCORES).tobytes(),
}


def call(stub, fields):
    return stub.Nms(pb.NmsRequest(format=pb.FORMAT_XYXY, **fields))


def post(server, **fields):
    body = json.dumps({"format": "xyxy", "boxes": BOXES, "scores": SCORES} | fields).encode()
    status, reply, _ = server.http("/v1/nms", body, {"Content-Type": "application/json"})
    return status, json.loads(reply)


def test_unpacked_messages(stub):
    assert call(stub, UNPACKED).kept == [1, 2]
    assert call(stub, UNPACKED | {"groups": [0, 1 << 32, 0]}).kept == [1, 0, 2]
    assert call(stub, UNPACKED | {"threshold": 0.7}).kept == [1, 0, 2]
    assert call(stub, UNPACKED | {"threshold": 0.7, "metric": pb.METRIC_IOS}).kept == [1, 2]
    assert call(stub, {}).kept == []


def test_packed_messages(stub):
    assert call(stub, PACKED).packed_kept == np.int32([1, 2]).tobytes()
    reply = call(stub, PACKED | {"packed_groups": np.int32([0, 1, 0]).tobytes()})
    assert reply.packed_kept == np.int32([1, 0, 2]).tobytes()


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        (PACKED | {"dtype": 0}, "set dtype"),
        (PACKED | {"scores": SCORES}, "send packed fields"),
        (PACKED | {"packed_scores": b"123"}, "packed scores has 3 bytes"),
        (PACKED | {"packed_groups": b"1234"}, "3 boxes and 1 groups"),
        (UNPACKED | {"scores": []}, "3 boxes and 0 scores"),
        (UNPACKED | {"scores": [1, 2, np.nan]}, "scores[2] is NaN"),
        (UNPACKED | {"boxes": [pb.Box(coordinates=[1, 2])]}, "boxes[0] has 2 numbers"),
        (UNPACKED | {"boxes": [pb.Box(coordinates=range(5))]}, "boxes[0] has 5 numbers"),
        (UNPACKED | {"boxes": [*UNPACKED["boxes"], pb.Box()]}, "boxes[3] has 0 numbers"),
        (UNPACKED | {"threshold": np.nan}, "threshold is nan"),
    ],
)
def test_a_bad_message_is_explained(stub, fields, message):
    with pytest.raises(grpc.RpcError) as caught:
        call(stub, fields)
    assert caught.value.code() == grpc.StatusCode.INVALID_ARGUMENT
    assert message in caught.value.details()


def test_json(server):
    assert post(server) == (200, {"kept": [1, 2]})
    assert post(server, groups=["car", "bus", "car"]) == (200, {"kept": [1, 0, 2]})
    assert post(server, groups=[2.0, 5.0, 2.0]) == (200, {"kept": [1, 0, 2]})
    assert post(server, metric="ios", threshold=0.9) == (200, {"kept": [1, 0, 2]})
    assert post(server, boxes=[], scores=[]) == (200, {"kept": []})
    assert "/v1/nms" in json.loads(server.http("/openapi.json")[1])["paths"]


def test_long_json_gives_what_the_sdk_gives(server, local):
    random = np.random.default_rng(0)
    boxes, scores = random.uniform(1, [4000, 4000, 40, 40], (9000, 4)), random.random(9000)
    _, reply = post(server, format="xywh", boxes=boxes.tolist(), scores=scores.tolist())
    assert reply["kept"] == local.nms(boxes, scores, format="xywh").tolist()


def test_bad_json_is_explained(server):
    status, reply = post(server, boxes=[*BOXES[:2], [9, 0, 1, 6]])
    assert (status, reply["error"]["side"], reply["error"]["index"]) == (400, "boxes", 2)
    status, reply = post(server, scores=[1, None, 2])
    assert status == 400
    assert "scores[1]" in reply["error"]["message"]
