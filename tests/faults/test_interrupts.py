"""Ctrl-C or a cancellation, at any moment of a call, leaves the client usable."""

import asyncio
import itertools

import pytest

from boxscore import AsyncClient
from tests.faults import interrupted_caller
from tests.faults.traffic import UNIT, check, marked
from tests.servers import eventually

REMOTE = [name for name in interrupted_caller.SCENARIOS if name != "on several cores"]
EMBEDDED = ["small", "on several cores", "stream", "search"]


@pytest.mark.parametrize("scenario", REMOTE)
def test_a_remote_call_is_interrupted_at_each_bytecode(server, scenario):
    with interrupted_caller.started("steps", scenario, server.address) as caller:
        assert interrupted_caller.interrupts_survived(caller) > 500


@pytest.mark.slow
@pytest.mark.parametrize("scenario", EMBEDDED)
def test_an_embedded_call_is_interrupted_at_each_bytecode(scenario):
    with interrupted_caller.started("steps", scenario) as caller:
        assert interrupted_caller.interrupts_survived(caller) > 500


def test_a_loop_of_calls_goes_on_after_real_signals(server):
    assert interrupted_caller.press_ctrl_c(4, [server.address] * 2, mean_pause=0.003) > 0


async def score(client, count):
    pred, ious = marked(count)
    check(await client.score(pred, UNIT, format="xyxy"), ious)


async def stream(client, count):
    pred, ious = marked(count)
    async for result in client.score_stream([(pred, UNIT)] * 3, format="xyxy"):
        check(result, ious)


@pytest.mark.parametrize("count", [8, 70_000])
@pytest.mark.parametrize("work", [score, stream])
@pytest.mark.parametrize("is_remote", [True, False])
def test_an_async_call_is_cancelled_ever_later(server, is_remote, work, count):
    async def cancel_until_one_ends():
        async with AsyncClient(server.address) if is_remote else AsyncClient.local() as client:
            await work(client, count)
            for turns in itertools.chain(range(8), (2**power for power in itertools.count(3))):
                task, neighbour = (asyncio.create_task(work(client, count)) for _ in range(2))
                for _ in range(turns):
                    await asyncio.sleep(0)
                was_running = task.cancel()
                await neighbour
                await work(client, count)
                if not was_running:
                    await task
                    break
                assert task.cancelled()

    asyncio.run(cancel_until_one_ends())


def test_an_async_client_outlives_a_loop_that_closed_during_its_call(faulty):
    server = faulty()
    server.misbehave("hang")
    client, loop = AsyncClient(server.address), asyncio.new_event_loop()
    task = loop.create_task(score(client, 8))
    loop.run_until_complete(asyncio.sleep(0.05))
    task.cancel()
    loop.run_until_complete(asyncio.wait([task]))
    loop.close()
    server.misbehave("")
    asyncio.run(score(client, 8))
    eventually(lambda: not client._session.coalescer._queues)
    asyncio.run(client.close())
