"""Which worker gets a job. The clock is the workers' own, so no test depends on real time."""

import threading
from types import SimpleNamespace

import pytest

from boxscore import InvalidBoxError
from boxscore.core.jobs import MatrixJob, ScoreJob
from boxscore.core.options import matrix_options, score_options
from boxscore.core.results import ScoreResult
from boxscore_server.engine import routing
from boxscore_server.engine.accelerator import Accelerator
from boxscore_server.engine.cpu.worker import CpuWorker
from boxscore_server.engine.engine import Engine
from tests import boxes


def pairs(count, **options):
    return ScoreJob(score_options("xyxy", **options), *boxes.pairs(count))


def matrix(count, **options):
    return MatrixJob(matrix_options("xyxy", **options), *boxes.pairs(count))


class Timed(CpuWorker):
    def __init__(self, name, clock, seconds):
        super().__init__()
        self.name, self._clock, self._seconds = name, clock, seconds

    def run(self, batch):
        self._clock.now += sum(map(self._seconds, batch))
        return super().run(batch)


def card_seconds(job):
    """A card that is slow to start, and gains on gradients and matrices alone."""
    is_plain = isinstance(job, ScoreJob) and not job.options.gradients
    return 20_000 + job.size * (2 if is_plain else 0.01)


@pytest.fixture
def engine_with(monkeypatch):
    clock = SimpleNamespace(now=0, sleep=lambda _: None, monotonic=lambda: 0)
    clock.perf_counter = lambda: clock.now
    monkeypatch.setattr(routing, "time", clock)
    cpu, gpu = Timed("cpu", clock, lambda job: job.size), Timed("card", clock, card_seconds)
    return lambda routes: Engine(cpu, Accelerator(lambda: gpu, gpu), routes)


def device_for(engine, job):
    device = engine.run([job]).device
    for thread in threading.enumerate():
        if thread.name == "boxscore-trial":
            thread.join()
    return device


def test_each_kind_and_size_goes_where_it_was_faster(engine_with):
    engine, gradients = engine_with(routes=True), {"losses": ["iou"], "gradients": True}
    jobs = [
        (pairs(8), "cpu"),
        (pairs(60_000), "cpu"),
        (pairs(60_000, **gradients), "card"),
        (pairs(10_000, **gradients), "cpu"),
        (matrix(400), "card"),
        (matrix(400, metric="giou", top_k=3), "card"),
    ]
    assert [device_for(engine, job) for job, _ in jobs] == ["cpu"] * len(jobs)
    assert [device_for(engine, job) for job, _ in jobs] == [device for _, device in jobs]


def test_without_routing_only_an_indexed_search_stays_on_the_cpu(engine_with):
    engine = engine_with(routes=False)
    jobs = pairs(1), matrix(100, threshold=0.5), matrix(2000, threshold=0.9)
    assert [device_for(engine, job) for job in jobs] == ["card", "card", "cpu"]
    assert not engine.is_instant([pairs(1)])


@pytest.mark.parametrize("gpu_fails", [False, True])
def test_one_job_s_error_fails_that_job_alone(engine_with, gpu_fails):
    engine, invalid = engine_with(routes=False), pairs(3)
    invalid.pred[1, 2] = -1e9
    if gpu_fails:
        engine.gpu.worker.run = lambda _: 1 / 0
    outcomes, device = engine.run([pairs(2), invalid, pairs(5)])
    assert list(map(type, outcomes)) == [ScoreResult, InvalidBoxError, ScoreResult]
    assert device == ("cpu" if gpu_fails else "card")


def search(rows, columns, top_k):
    options = matrix_options("xyxy", "siou", top_k=top_k)
    return MatrixJob(options, boxes.everyday(rows), boxes.everyday(columns, seed=1))


@pytest.mark.parametrize("routes", [False, True])
def test_a_search_that_would_leave_the_card_idle_never_reaches_it(engine_with, routes):
    engine = engine_with(routes)
    engine.gpu.worker.run = lambda _: 1 / 0
    for job in (search(1, 100_000, 1000), search(30, 20_000, 50), search(1, 100_000, 1000)):
        assert device_for(engine, job) == "cpu"
    assert engine.gpu.worker


def test_a_search_that_fills_the_card_or_is_short_reaches_it(engine_with):
    engine = engine_with(routes=False)
    jobs = search(4096, 1100, 5), search(1, 100_000, 1), search(3, 900, 100)
    assert [device_for(engine, job) for job in jobs] == ["card"] * 3


def test_a_kind_of_job_that_failed_its_trial_is_not_tried_again(engine_with):
    engine, tried = engine_with(routes=True), []
    card = engine.gpu.worker
    card.run = lambda batch: tried.append(batch) or 1 / 0
    for _ in range(3):
        engine.gpu.worker = card  # It has passed its check again.
        assert device_for(engine, matrix(400)) == "cpu"
    assert len(tried) == 1
