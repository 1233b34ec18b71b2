"""Every interface counts alike."""

import json

import grpc
import pytest

from boxscore.v1 import boxscore_pb2 as pb
from boxscore.v1.boxscore_pb2_grpc import BoxScoreServiceStub
from tests.qa.scenes import run, set_of

REFERENCE = [
    {"label": "car", "box": [0, 0, 10, 10]},
    {"label": "car", "box": [0, 0, 10, 10]},
    {"label": "bus", "box": [20, 0, 30, 10]},
    {"label": "car", "box": [5, 5, 5, 9]},
]
CANDIDATE = [
    {"label": "car", "box": [0, 0, 10, 10]},
    {"label": "car", "box": [20, 0, 30, 10]},
    {"label": "car", "box": [5, 5, 5, 9]},
    {"label": "car", "box": [9, 0, 1, 9]},
    {"label": "car", "box": [50, 50, 60, 60], "crowd": True},
]
COUNTS = [1, 3, 1]
FINDINGS = [
    ("extra", None, None),
    ("wrong_label", None, None),
    ("invalid", None, "a negative width"),
    ("invalid", None, "no area"),
    ("invalid", None, "no area"),
    ("reference_duplicate", None, None),
]


def test_the_sdk(client):
    sets = (
        set_of(
            [("a", row["label"], row["box"]) for row in rows],
            crowd=["crowd" in row for row in rows],
        )
        for rows in (REFERENCE, CANDIDATE)
    )
    report = client.compare(*sets)
    assert [report.tp, report.fp, report.fn] == COUNTS
    assert [(one.kind, one.grade, one.cause) for one in report.findings] == FINDINGS
    assert report.classes["car"].fp == 3


def test_json(server):
    body = {"format": "xyxy", "reference": REFERENCE, "candidate": CANDIDATE}
    reply = json.loads(server.http("/v1/compare", json.dumps(body).encode())[1])
    assert [reply[name] for name in ("tp", "fp", "fn")] == COUNTS
    assert [(one["kind"], one["grade"], one["cause"]) for one in reply["findings"]] == FINDINGS


def test_unpacked_grpc(server):
    request = pb.CompareRequest(format=pb.FORMAT_XYXY, reference=REFERENCE, candidate=CANDIDATE)
    with grpc.insecure_channel(server.address) as channel:
        reply = BoxScoreServiceStub(channel).Compare(request)
    assert [reply.tp, reply.fp, reply.fn] == COUNTS
    assert [one.cause or None for one in reply.findings] == [cause for *_, cause in FINDINGS]
    assert reply.findings[-1].kind == pb.FINDING_KIND_REFERENCE_DUPLICATE


@pytest.mark.parametrize("padding", ["9,9,1,1,0", "5,5,5,5,0", "nan,0,1,1,0", "50,50,60,60,1"])
def test_a_padded_delivery_fails_the_gate(save, padding):
    gold = "image,label,x1,y1,x2,y2,iscrowd\na.jpg,car,0,0,10,10,0\n"
    paths = save("gold.csv", gold), save("padded.csv", f"{gold}a.jpg,car,{padding}\n")
    assert run("compare", *paths, "--min-f1=0.99").exit_code == 1
