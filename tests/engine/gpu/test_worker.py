"""The GPU worker, on torch's CPU device unless BOXSCORE_TEST_DEVICE names another."""

import math
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from boxscore import TooLargeError
from boxscore.core import limits
from boxscore.core.jobs import MatrixJob, ScoreJob
from boxscore.core.options import matrix_options, score_options
from boxscore.core.results import arrays_of
from boxscore_server.engine.cpu.worker import CpuWorker
from boxscore_server.engine.gpu import launches, startup, tasks
from boxscore_server.engine.gpu import worker as worker_module
from boxscore_server.engine.worker import DeviceError
from tests import boxes


@pytest.fixture(scope="module")
def worker(gpu):
    return startup.start_gpu(gpu, CpuWorker())


def job(count, format="xyxy", seed=0, dtype=np.float64, **options):
    return ScoreJob(score_options(format, **options), *boxes.pairs(count, format, seed, dtype))


def mixed_batch(seed=0):
    one_against_many = job(9, seed=seed)
    return [
        job(5, seed=seed),
        job(3, "cxcywhr", seed, np.float32, losses=["iou"], gradients=True),
        MatrixJob(matrix_options("xywh", "siou"), *boxes.pairs(11, "xywh", seed)),
        job(0),
        job(70, seed=seed + 1),
        ScoreJob(one_against_many.options, one_against_many.pred[:1], one_against_many.target),
        job(6, "xywh", seed, metrics=["nwd"], nwd_scale=3),
        MatrixJob(matrix_options("xyxy", top_k=2), *boxes.pairs(7, "xyxy", seed)),
        MatrixJob(matrix_options("cxcywhr", threshold=0.2), *boxes.pairs(40, "cxcywhr", seed)),
    ]


def assert_like_the_cpu(batch, results):
    for actual, expected in zip(results, CpuWorker().run(batch), strict=True):
        for ours, theirs in zip(arrays_of(actual), arrays_of(expected), strict=True):
            assert ours.dtype.kind == theirs.dtype.kind
            np.testing.assert_allclose(ours, theirs, atol=1e-6 if ours.itemsize == 4 else 1e-9)


def test_each_job_takes_one_launch_and_pairs_of_a_kind_share_it(worker, monkeypatch):
    module_for, launched = launches.module_for, []

    def recording(work, device):
        def launch(kernel, *rest):
            launched.append(kernel)
            module_for(work, device).launch(kernel, *rest)

        return SimpleNamespace(launch=launch)

    monkeypatch.setattr(launches, "module_for", recording)
    batch = mixed_batch()
    assert_like_the_cpu(batch, worker.run(batch))
    assert sorted(launched) == ["best", *["matrix"] * 2, *["pairs"] * 2, "pairs_with_gradients"]


@pytest.mark.parametrize(
    ("rows", "columns"), [(1, 1), (1, 129), (129, 1), (7, 128), (8, 127), (9, 5000), (257, 33)]
)
def test_any_size_is_covered_and_nothing_beyond_it(worker, monkeypatch, rows, columns):
    """Each output lies between guards, which a thread past the end would overwrite."""
    guarded, new_empty = [], torch.Tensor.new_empty

    def between_guards(like, *shape, **options):
        whole = new_empty(like, math.prod(shape) + 2048, **options).fill_(77)
        guarded.append(whole)
        return whole[1024:-1024].view(shape)

    monkeypatch.setattr(torch.Tensor, "new_empty", between_guards)
    sides = boxes.everyday(rows), boxes.everyday(columns, seed=1)
    searches = {}, {"threshold": -1}, {"top_k": 2}, {"top_k": 200, "threshold": -0.5}
    batch = [MatrixJob(matrix_options("xyxy", "giou", **one), *sides) for one in searches]
    batch.append(job(rows, losses=["ciou", "log_iou"], gradients=True))
    assert_like_the_cpu(batch, worker.run(batch))
    assert len(guarded) == 7
    assert all((whole[:1024] == 77).all() and (whole[-1024:] == 77).all() for whole in guarded)


def test_batches_overlap(worker):
    batches = [mixed_batch(seed) for seed in range(12)]
    with ThreadPoolExecutor(4) as pool:
        for batch, results in zip(batches, list(pool.map(worker.run, batches)), strict=True):
            assert_like_the_cpu(batch, results)


def test_a_search_past_its_limit_fails_alone(worker, monkeypatch):
    monkeypatch.setattr(limits, "MATRIX_VALUES", 50)
    greedy = MatrixJob(matrix_options("xyxy", threshold=0), *boxes.pairs(20))
    refused, *rest = worker.run([greedy, job(4)])
    assert isinstance(refused, TooLargeError)
    assert_like_the_cpu([job(4)], rest)


def test_a_device_that_hangs_is_a_failure(worker, monkeypatch):
    released = Event()
    monkeypatch.setattr(worker_module, "BATCH_SECONDS", 0.05)
    monkeypatch.setattr(tasks, "launch", lambda *_, **__: released.wait())
    with pytest.raises(DeviceError, match="gave no answer"):
        worker.run([job(2)])
    released.set()


def test_the_check_catches_a_device_that_is_slightly_wrong(worker, monkeypatch):
    startup.check_against(CpuWorker(), worker)
    upload = tasks._upload
    monkeypatch.setattr(tasks, "_upload", lambda *given: (t := upload(*given)).float().to(t.dtype))
    with pytest.raises(DeviceError, match="disagrees with the CPU kernel"):
        startup.check_against(CpuWorker(), worker)


def test_3d_kernels_are_checked_before_their_first_job(gpu, monkeypatch):
    worker, upload = startup.start_gpu(gpu, CpuWorker()), tasks._upload
    with monkeypatch.context() as patch:
        patch.setattr(tasks, "_upload", lambda *given: (t := upload(*given)).float().to(t.dtype))
        with pytest.raises(DeviceError, match=r"disagrees with the CPU kernel on .*cxcyczlwhr"):
            worker.run([job(2, "cxcyczlwhr")])
    (result,) = worker.run([job(2, "cxcyczlwhr")])
    np.testing.assert_allclose(result.values, CpuWorker().score(job(2, "cxcyczlwhr")).values)
