"""Good, bad, cancelled and interrupted traffic, and then rolling stops: `make soak`.

Every answer is checked.
"""

import asyncio
import json
import random
import signal
import statistics
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import numpy as np
import pytest

from boxscore import AnnotationSet, DeadlineExceededError, InvalidBoxError
from tests.faults import traffic
from tests.faults.interrupted_caller import press_ctrl_c
from tests.faults.traffic import UNIT, check, marked
from tests.servers import Server, eventually


def invalid(client, _):
    pred, _ = marked(random.choice([4, 50_000]))
    index = random.randrange(len(pred))
    pred[index, 3] = -1
    with pytest.raises(InvalidBoxError, match=rf"pred\[{index}\]"):
        client.score(pred, UNIT, format="xyxy")


def cancelled(_, async_client):
    async def give_up():
        pred, ious = marked(random.choice([4, 300_000]))
        with suppress(TimeoutError):
            async with asyncio.timeout(random.uniform(0, 0.02)):
                check(await async_client.score(pred, UNIT, format="xyxy"), ious)

    asyncio.run(give_up())


def expired(client, _):
    pred, ious = marked(random.choice([4, 100_000]))
    with suppress(DeadlineExceededError):
        check(client.score(pred, UNIT, format="xyxy", timeout=random.uniform(0, 0.01)), ious)


def abandoned_stream(client, _):
    pred, ious = marked(30_000)
    check(next(client.score_stream([(pred, UNIT)] * 20, format="xyxy")), ious)


def gradients(client, _):
    pred, ious = marked(500)
    result = client.score(pred, UNIT, format="xyxy", losses=["iou"], gradients=True)
    check(result, ious)
    assert np.allclose(result.gradients["iou"][:, 2], -1)


def matrix(client, _):
    pred, ious = marked(600)
    assert np.allclose(client.score_matrix(pred, [UNIT] * 500, format="xyxy"), ious[:, None], 0)


def comparison(client, _):
    count, images = random.randrange(1, 500), np.arange(500)
    whole, part = (
        AnnotationSet.from_arrays(images[:n], ["a"] * n, [UNIT] * n, format="xyxy")
        for n in (500, count)
    )
    report = client.compare(whole, part)
    assert (report.tp, report.fp, report.fn) == (count, 0, 500 - count)


def over_http(server):
    def json_calls(*_):
        pred, ious = marked(random.choice([8, 3000]))
        body = json.dumps({"format": "xyxy", "pred": pred.tolist(), "target": UNIT.tolist()})
        reply = json.loads(server.http("/v1/score", body.encode())[1])
        assert np.allclose(reply["scores"]["iou"], ious, 0, 1e-12)
        assert server.http("/v1/score", body[:-9].encode())[0] == 400

    return json_calls


def neglected_streams(server):
    def unread_and_idle(*_):
        with ExitStack() as stack:
            stub = traffic.stub_of(server, stack)
            request, ious = traffic.raw_request(200_000)
            unread, idle = (traffic.open_stream(stub, request, stack) for _ in range(2))
            traffic.check_raw(next(idle).response, ious)
            time.sleep(random.uniform(0, 2))
            assert unread.is_active()

    return unread_and_idle


def disturb(replica, stack, until):
    """Freezes a replica, and then restarts it, again and again. Gives the number of rounds."""
    rounds = 0
    while not until():
        rounds += 1
        eventually(lambda replica=replica: replica.metric("pairs_total"), 60)
        with replica.frozen():
            time.sleep(4)
        time.sleep(1)
        assert replica.stop(signal.SIGTERM if rounds % 2 else signal.SIGKILL) <= 0
        assert "Traceback" not in replica.log, replica.log
        replica = stack.enter_context(Server(f"--port={replica.port}"))
    return rounds


def soak(seconds):
    """Loads two replicas, of which one is never left in peace. Gives the calls made, and the
    other's median megabytes in each fifth of the time.
    """
    good = (traffic.small, traffic.bulk, traffic.stream, traffic.concurrent, gradients, matrix)
    kinds = (*good, comparison, invalid, cancelled, expired, abandoned_stream)
    with ExitStack() as stack, ThreadPoolExecutor(2) as pool:
        server, troubled = (stack.enter_context(Server()) for _ in range(2))
        kinds = (*kinds, over_http(server), neglected_streams(server))
        addresses = [server.address, troubled.address]
        with traffic.running(addresses, kinds, seconds + 120) as counts:
            interrupts = pool.submit(press_ctrl_c, seconds, addresses, mean_pause=0.02)
            sampling = pool.submit(
                lambda: [time.sleep(seconds / 500) or server.megabytes() for _ in range(500)]
            )
            rounds = disturb(troubled, stack, sampling.done)
            interrupts.result()
        assert server.metric("requests_total", code="INTERNAL") == 0
        eventually(lambda: server.metric("held_bytes") == server.metric("queue_pairs") == 0)
        eventually(lambda: server.metric("open_callers", front="grpc") == 0)
        assert server.stop() == 0
        assert "Traceback" not in server.log, server.log
    counts.update(freeze_and_restart=rounds, interrupt=interrupts.result())
    return counts, [statistics.median(fifth) for fifth in np.split(np.array(sampling.result()), 5)]


def rolling_stops(seconds):
    """Stops and restarts each of two loaded replicas in turn. An error in the SDK is raised.

    Gives the number of stops, and how often the stock grpcio clients got each status.
    """
    outcomes, stops = [Counter(), Counter()], 0
    with ExitStack() as stack:
        replicas = [stack.enter_context(Server()) for _ in range(2)]
        addresses = [replica.address for replica in replicas]
        stock = [
            traffic.stock_calls(addresses, policy, counter, stack)
            for policy, counter in zip(("pick_first", "round_robin"), outcomes, strict=True)
        ]
        kinds = (traffic.small, traffic.bulk, traffic.stream, traffic.concurrent, *stock)
        with traffic.running(addresses, kinds, seconds + 120):
            ends_at = time.monotonic() + seconds
            while stops < 2 or time.monotonic() < ends_at:
                # gRPC backs off before it reconnects, and until then it knows only one replica.
                eventually(
                    lambda: all(r.metric("requests_total", method="GetInfo") for r in replicas), 60
                )
                replica = replicas[stops % 2]
                assert replica.stop() == 0
                assert "Traceback" not in replica.log, replica.log
                replicas[stops % 2] = stack.enter_context(Server(f"--port={replica.port}"))
                stops += 1
    return stops, sum(outcomes, Counter())


def errors_among(outcomes):
    return {outcome: count for outcome, count in outcomes.items() if not outcome.endswith(" OK")}


if __name__ == "__main__":
    random.seed(0)
    seconds = float(sys.argv[1])
    counts, megabytes = soak(0.8 * seconds)
    print(f"{counts.total():,} rounds, none wrong and none lost: {dict(counts)}")
    print("server memory in each fifth, MB:", *(f"{each:.0f}" for each in megabytes))
    stops, outcomes = rolling_stops(0.2 * seconds)
    print(f"{stops} rolling stops, with no error in the SDK. Stock clients got {dict(outcomes)}")
    warm = megabytes[1:]
    assert max(warm) <= 1.1 * min(warm), "memory is not flat"
    assert not errors_among(outcomes), "a stock client saw an error during a rolling stop"
