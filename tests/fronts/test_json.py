import http.client
import json

import numpy as np
import pytest

from boxscore.core import limits
from tests import boxes
from tests.servers import Server

PAIR = {"format": "xyxy", "pred": [[0, 0, 8, 6]], "target": [[0, 0, 16, 12]]}


def post(server, body, path="/v1/score", **headers):
    data = body if isinstance(body, bytes) else json.dumps(body, default=np.ndarray.tolist).encode()
    status, reply, _ = server.http(path, data, headers)
    return status, json.loads(reply, parse_constant=pytest.fail)


def test_score(server):
    assert post(server, PAIR | {"metrics": ["iou"], "losses": ["diou"]}) == (
        200,
        {"scores": {"iou": [0.25]}, "losses": {"diou": [0.8125]}, "grades": ["poor"]},
    )


@pytest.mark.parametrize("count", [0, 8, 6000])
@pytest.mark.parametrize("format", ["xywh", "cxcywhr"])
def test_every_front_gives_the_same_numbers(server, remote, local, format, count):
    pred, target = boxes.pairs(count, format)
    asked = {"format": format, "metrics": ["probiou"], "losses": ["iou"], "gradients": True}
    _, reply = post(server, {"pred": pred, "target": target, **asked})
    for client in (remote, local):
        result = client.score(pred, target, **asked)
        assert reply == {
            "scores": {"probiou": result.scores["probiou"].tolist()},
            "losses": {"iou": result.losses["iou"].tolist()},
            "gradients": {"iou": result.gradients["iou"].tolist()},
            "grades": result.grades.tolist(),
        }


def test_an_infinite_loss_and_an_invalid_pair_are_null(server):
    body = {"pred": [[50, 50, 60, 60], [9, 9, 1, 1]], "target": [0, 0, 4, 4], "on_invalid": "nan"}
    _, reply = post(server, PAIR | body | {"metrics": ["iou"], "losses": ["log_iou"]})
    assert reply == {
        "scores": {"iou": [0, None]},
        "losses": {"log_iou": [None, None]},
        "grades": ["poor", "invalid"],
        "invalid": [1],
    }


@pytest.mark.parametrize("shape", [(3, 5), (300, 40), (2, 5000)])
def test_matrices(server, local, shape):
    sides = {"format": "xyxy", "pred": boxes.everyday(shape[0]), "target": boxes.everyday(shape[1])}
    assert post(server, sides, "/v1/score-matrix")[1] == {
        "matrix": local.score_matrix(**sides).tolist()
    }
    sparse = local.score_sparse(**sides, threshold=0.1)._asdict()
    _, reply = post(server, sides | {"threshold": 0.1}, "/v1/score-matrix")
    assert reply == {name: column.tolist() for name, column in sparse.items()}


def test_compare_with_labels_that_look_like_json(server):
    label = '"},{"], [ 猫'
    reference = [{"image": n, "label": label, "box": [0, 0, 9, 9], "id": n} for n in range(3000)]
    candidate = [*reference[1:], {"image": 0, "label": "dog", "box": [0, 0, 9, 9]}]
    body = {"format": "xyxy", "reference": reference, "candidate": candidate}
    _, reply = post(server, body, "/v1/compare")
    assert (reply["tp"], reply["fp"], reply["fn"], reply["mean_iou"]) == (2999, 1, 1, 1)
    (finding,) = reply["findings"]
    assert (finding["kind"], finding["image"], finding["iou"]) == ("wrong_label", 0, 1)
    assert (finding["reference"], finding["candidate"]) == (reference[0], candidate[-1])


def test_a_body_saved_with_a_byte_order_mark(server):
    assert post(server, json.dumps(PAIR, indent=2).encode("utf-8-sig"))[0] == 200


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "truncated"),
        (b'{"format": "xyxy", "pred": [[0, 0,', "truncated"),
        (b'{"format": "\xff"}', "bad JSON"),
        (b'{"pred": [[NaN, 0, 1, 1]]}', "malformed"),
        (b'{"pred": ' + b"[" * 200_000, "nested too deeply"),
        (b"[]", "Expected `object`"),
        (PAIR | {"metric": "iou"}, "unknown field `metric`"),
        ({"pred": [], "target": []}, "missing required field `format`"),
        (PAIR | {"metrics": ["io"]}, "metric is 'io'; use one of iou"),
        (PAIR | {"pred": "boxes"}, "pred: Expected `array`"),
        (PAIR | {"pred": [[0, 0, 1, 1]] * 9000 + [[0, 0, 1]]}, "pred[9000]: Expected `array` of"),
        (PAIR | {"target": [[0, 0, "1", 1]]}, "target[0][2]: Expected `float`"),
        (PAIR | {"target": [[0, 0, 1, 1], [0, 5, 1, 1]]}, "target[1] has a negative height"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_body_names_its_cause(server, body, cause):
    status, reply = post(server, body)
    assert status == 400
    assert cause in reply["error"]["message"]


def test_a_body_over_the_limit_is_refused_before_it_is_sent(server):
    connection = http.client.HTTPConnection("127.0.0.1", server.http_port, timeout=10)
    connection.request("POST", "/v1/score", headers={"Content-Length": str(10**10)})
    assert connection.getresponse().status == 413


def test_so_is_a_body_of_unknown_length_once_it_passes_the_limit(server):
    chunks = iter([b" " * (1 << 20)] * (limits.JSON_BYTES // (1 << 20) + 1))
    assert server.http("/v1/score", chunks)[0] == 413


def test_other_origins_are_refused_until_they_are_listed(server):
    assert post(server, PAIR, Origin=server.url)[0] == 200
    status, reply = post(server, PAIR, Origin="https://tool.example")
    assert (status, reply["error"]["reason"]) == (403, "forbidden_origin")
    with Server("--cors-origins=https://a.example, https://tool.example/") as listed:
        for method, body in (("OPTIONS", None), ("POST", b"{}")):
            headers = listed.http("/v1/score", body, {"Origin": "https://tool.example"}, method)[2]
            assert headers["Access-Control-Allow-Origin"] == "https://tool.example"
        assert post(listed, PAIR, Origin="https://other.example")[0] == 403


def test_an_id_that_findings_would_repeat_must_be_short(server):
    reference = [{"label": "a", "box": [0, 0, 1, 1], "id": "x" * 257}]
    body = {"format": "xyxy", "reference": reference, "candidate": []}
    assert post(server, body, "/v1/compare")[0] == 413
