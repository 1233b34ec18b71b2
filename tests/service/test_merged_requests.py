"""A request that shares a job with others gets the very answer that it would get alone."""

import json
import random
from contextlib import ExitStack, closing
from http.client import HTTPConnection

import numpy as np
import pytest

from boxscore.v1 import boxscore_pb2 as pb
from boxscore.wire import score
from boxscore.wire.codec import Bundle
from boxscore_server.engine.engine import Engine
from boxscore_server.fronts.http.operations import read_score
from tests import boxes

DTYPES = {"float32": pb.DTYPE_FLOAT32, "float64": pb.DTYPE_FLOAT64, "int32": pb.DTYPE_INT32}
FORMS = [*DTYPES, "unpacked", "json"]
OPTIONS = {
    "defaults": ({}, {}),
    "everything": (
        {
            "losses": [pb.METRIC_CIOU, pb.METRIC_IOU],
            "gradients": True,
            "on_invalid": "ON_INVALID_NAN",
        },
        {"losses": ["ciou", "iou"], "gradients": True, "on_invalid": "nan"},
    ),
    "only grades": ({"no_default_metrics": True}, {"metrics": []}),
}


def message(form, options, seed, invalid_share=0.0):
    """A request of 1 to 20 pairs, of which one side is sometimes a single box."""
    draw = random.Random(seed)
    sides = list(boxes.pairs(draw.randint(1, 20), seed=seed))
    if draw.random() < 0.3:
        sides[seed % 2] = sides[seed % 2][:1]
    if draw.random() < invalid_share:
        draw.choice(draw.choice(sides))[2] = -5
    fields, keys = OPTIONS[options]
    if form == "json":
        pred, target = (side.tolist() for side in sides)
        return json.dumps({"format": "xyxy", "pred": pred, "target": target, **keys}).encode()
    request = pb.ScoreRequest(format=pb.FORMAT_XYXY, **fields)
    if form == "unpacked":
        for field, side in zip((request.pred, request.target), sides, strict=True):
            field.extend(pb.Box(coordinates=box) for box in side)
    else:
        request.dtype = DTYPES[form]
        request.packed_pred, request.packed_target = (side.astype(form).tobytes() for side in sides)
    return request.SerializeToString()


@pytest.mark.parametrize("options", OPTIONS)
@pytest.mark.parametrize("form", FORMS)
def test_a_bundle_writes_the_bytes_that_each_request_gets_alone(form, options):
    def replies(requests):
        bundle = Bundle.of(requests)
        return [b"".join(parts) for parts in bundle.write_replies(Engine().run_on_cpu(bundle.job))]

    read = read_score if form == "json" else score.read_request
    invalid_share = 0.3 if options == "everything" else 0
    requests = [read(message(form, options, seed, invalid_share)) for seed in range(40)]
    assert len({request.form for request in requests}) == 1
    assert all(request.merged_size for request in requests)
    assert replies(requests) == [replies([request])[0] for request in requests]


def test_among_invalid_and_broken_calls_each_gets_its_own_answer(server, channel):
    def outcome(call):
        return call.details() if call.exception() else call.result()

    messages = [
        message(form, options, seed, invalid_share=0.1)
        for seed in range(25)
        for form in FORMS[:-1]
        for options in OPTIONS
    ]
    box = np.array([0.0, 0, 1, 1]).tobytes()
    for pred, target in [(box + b"12345678",) * 2, (box * 2, box * 3), (b"", b""), (box, b"")]:
        sides = {"packed_pred": pred, "packed_target": target}
        odd = pb.ScoreRequest(format=pb.FORMAT_XYXY, dtype=pb.DTYPE_FLOAT64, **sides)
        messages.insert(100, odd.SerializeToString())
    method = channel.unary_unary("/boxscore.v1.BoxScoreService/Score")
    alone = [outcome(method.future(each)) for each in messages]
    assert 5 < sum(isinstance(each, str) for each in alone) < 60
    before = server.metric("requests_total"), server.metric("batch_requests_count")
    with server.frozen():
        calls = [method.future(each) for each in messages]
    assert list(map(outcome, calls)) == alone
    assert server.metric("requests_total") - before[0] == len(messages)
    assert server.metric("batch_requests_count") - before[1] < len(messages) / 2


def test_json_callers_get_their_own_answers_though_some_have_left(server):
    bodies = [message("json", "defaults", seed, invalid_share=0.1) for seed in range(60)]
    alone = [server.http("/v1/score", body)[:2] for body in bodies]
    assert {status for status, _ in alone} == {200, 400}
    with ExitStack() as stack:
        callers = [HTTPConnection("127.0.0.1", server.http_port) for _ in bodies]
        for caller in callers:
            stack.enter_context(closing(caller)).request("GET", "/healthz")
            caller.getresponse().read()
        before = server.metric("batch_requests_count")
        with server.frozen():
            for caller, body in zip(callers, bodies, strict=True):
                caller.request("POST", "/v1/score", body)
            for caller in callers[::3]:
                caller.close()
        for index in set(range(60)) - set(range(0, 60, 3)):
            reply = callers[index].getresponse()
            assert (reply.status, reply.read()) == alone[index]
    assert server.metric("batch_requests_count") - before < 30
