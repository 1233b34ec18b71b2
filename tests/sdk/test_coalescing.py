"""Concurrent small calls share requests, and each keeps its own fate."""

import asyncio
import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from boxscore import AsyncClient, Client, DeadlineExceededError, InvalidBoxError
from boxscore.sdk import coalescer
from boxscore.sdk.backends import streams
from tests.servers import eventually

UNIT = [0, 0, 1, 1]


def strip(number):
    """Boxes whose IoU with the unit box tells which call they belong to."""
    return np.tile([0, 0, (number + 1) / 1024, 1], (1 + number % 5, 1))


def assert_own(number, result):
    assert list(result.scores["iou"]) == [(number + 1) / 1024] * (1 + number % 5)


def test_async_calls_share_a_request_and_a_bad_one_fails_alone(server):
    async def calls():
        async with AsyncClient(server.address) as client:
            preds = [strip(number) for number in range(200)]
            preds[77][2, 3] = -1
            pending = (client.score(pred, UNIT, format="xyxy") for pred in preds)
            return await asyncio.gather(*pending, return_exceptions=True)

    before = server.metric("requests_total")
    results = asyncio.run(calls())
    assert server.metric("requests_total") - before <= 4
    error = results[77]
    assert (type(error), error.side, error.index) == (InvalidBoxError, "pred", 2)
    for number in set(range(200)) - {77}:
        assert_own(number, results[number])


def test_calls_with_different_options_get_what_each_asked_for(server):
    async def calls():
        async with AsyncClient(server.address) as client:
            return await asyncio.gather(
                client.score(np.float32(UNIT), np.float32(UNIT), format="xyxy"),
                client.score(UNIT, UNIT, format="xyxy"),
                client.score(UNIT, [1, 0, 0, 0], format="xyxy", on_invalid="nan"),
                client.score(UNIT, UNIT, format="xywh", metrics=["nwd"]),
            )

    single, double, lenient, other = asyncio.run(calls())
    assert (single.values.dtype, double.values.dtype) == (np.float32, np.float64)
    assert list(lenient.invalid) == [0]
    assert list(other.scores) == ["nwd"]


def test_each_call_keeps_its_own_deadline_and_cancellation(faulty):
    server = faulty()
    server.misbehave("hang")

    async def calls():
        async with AsyncClient(server.address) as client:
            hasty, cancelled, patient = (
                asyncio.create_task(client.score(strip(n), UNIT, format="xyxy", timeout=timeout))
                for n, timeout in enumerate([0.05, 200, 200])
            )
            with pytest.raises(DeadlineExceededError):
                await hasty
            cancelled.cancel()
            server.misbehave("")
            assert_own(2, await patient)
            assert cancelled.cancelled()

    asyncio.run(calls())


def test_threads_share_requests(faulty, monkeypatch):
    monkeypatch.setattr(coalescer, "ALONE_SECONDS", 60)
    monkeypatch.setattr(streams, "BUSY_SECONDS", 0)
    server = faulty()
    server.misbehave("hang")
    with Client(server.address) as client, ThreadPoolExecutor(32) as pool:
        calls = []
        for number in range(32):
            calls.append(pool.submit(client.score, strip(number), UNIT, format="xyxy"))
            if number < 2:  # A lone call and one merged request are in flight, and the rest queue.
                eventually(lambda: server.metric("open_callers", front="grpc") == len(calls))
        queues = client._session.coalescer._queues
        eventually(lambda: sum(len(queue.waiters) for queue in list(queues.values())) == 30)
        with pytest.raises(DeadlineExceededError):
            client.score(UNIT, UNIT, format="xyxy", timeout=0.05)
        server.misbehave("")
        for number, call in enumerate(calls):
            assert_own(number, call.result())
    assert server.metric("requests_total", code="OK") == 3


def test_a_call_outlives_the_deadline_of_the_stream_that_an_earlier_one_opened(faulty, monkeypatch):
    monkeypatch.setattr(streams, "OPEN_SECONDS", 60)
    monkeypatch.setattr(streams, "BUSY_SECONDS", math.inf)
    monkeypatch.setattr(streams, "DEADLINE_SECONDS", 4)  # Both calls must start before it.
    server = faulty()
    with Client(server.address) as client, ThreadPoolExecutor(1) as pool:
        client.score(UNIT, UNIT, format="xyxy")
        server.misbehave("hang")
        later = pool.submit(client.score, strip(3), UNIT, format="xyxy")
        eventually(lambda: server.metric("requests_total", method="ScoreStream") == 2)
        server.misbehave("")
        assert_own(3, later.result())
    assert server.metric("requests_total", method="Score", code="OK") == 1
