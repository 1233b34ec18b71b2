import asyncio
import functools
import math
import time

import pytest

from boxscore import DeadlineExceededError, OverloadedError
from boxscore_server.service.batcher import Batcher, BatchLimits, Task


def on_a_loop(test):
    return functools.wraps(test)(lambda **fixtures: asyncio.run(test(**fixtures)))


class Ticket(Task):
    def settle(self, outcome):
        self.outcome, self.is_done = outcome, True


class Worker:
    """Holds each batch until told to finish it."""

    def __init__(self, batch_size=10, queue_size=100, max_wait=0.0):
        self.batcher = Batcher(self._start, BatchLimits(batch_size, queue_size, 1, max_wait))
        self.batches = []

    def _start(self, tasks):
        self.batches.append([task.item for task in tasks])
        self._outcomes = asyncio.get_running_loop().create_future()
        return self._outcomes

    def submit(self, item, size, deadline=math.inf):
        ticket = Ticket(deadline)
        ticket.item, ticket.size = item, size
        self.batcher.submit(ticket)
        return ticket

    async def occupy(self):
        self.submit("first", 1)
        self.batcher.dispatch()

    async def finish(self):
        self._outcomes.set_result([ValueError() if i == "bad" else i * 2 for i in self.batches[-1]])
        await asyncio.sleep(0)
        await asyncio.sleep(0)


@on_a_loop
async def test_an_idle_worker_starts_at_once():
    worker = Worker()
    await worker.occupy()
    assert worker.batches == [["first"]]


@on_a_loop
async def test_what_arrives_meanwhile_goes_together_up_to_the_size():
    worker = Worker()
    await worker.occupy()
    sizes = {"a": 4, "bad": 3, "c": 3, "d": 1, "oversized": 50}
    tickets = [worker.submit(*task) for task in sizes.items()]
    for _ in range(4):
        await worker.finish()
    assert worker.batches[1:] == [["a", "bad", "c"], ["d"], ["oversized"]]
    assert (tickets[0].outcome, tickets[2].outcome) == ("aa", "cc")
    assert isinstance(tickets[1].outcome, ValueError)
    assert worker.batcher.queued == worker.batcher.longest_run() == 0


@on_a_loop
async def test_cancelled_and_expired_tasks_are_never_run():
    worker = Worker()
    await worker.occupy()
    worker.submit("cancelled", 1).is_done = True
    expired = worker.submit("expired", 1, time.monotonic())
    worker.submit("wanted", 1)
    await worker.finish()
    assert worker.batches[1] == ["wanted"]
    assert isinstance(expired.outcome, DeadlineExceededError)


@on_a_loop
async def test_a_full_queue_refuses_with_a_hint_until_there_is_room():
    worker = Worker()
    await worker.occupy()
    big = worker.submit("big", 95)
    with pytest.raises(OverloadedError) as refusal:
        worker.submit("more", 6)
    assert refusal.value.retry_after > 0
    big.is_done = True
    await asyncio.sleep(0.01)
    worker.submit("more", 6)
    assert worker.batcher.queued == 6


@on_a_loop
async def test_the_tasks_before_one_dispatch_go_together():
    worker = Worker()
    for item in "abc":
        worker.submit(item, 1)
    worker.batcher.dispatch()
    assert worker.batches == [["a", "b", "c"]]


@on_a_loop
async def test_a_wait_ends_early_when_the_batch_fills():
    worker = Worker(max_wait=60)
    await worker.occupy()
    assert worker.batches == []
    worker.submit("rest", 9)
    worker.batcher.dispatch()
    assert worker.batches == [["first", "rest"]]


@on_a_loop
async def test_a_batch_that_does_not_fill_starts_when_its_wait_ends():
    worker = Worker(max_wait=0.01)
    await worker.occupy()
    assert worker.batches == []
    await asyncio.sleep(0.05)
    assert worker.batches == [["first"]]
