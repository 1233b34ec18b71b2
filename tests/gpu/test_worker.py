"""The GPU worker, on torch's CPU device unless BOXSCORE_TEST_DEVICE names another."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from boxscore_server.engine.gpu.staging import Stage

from boxscore import OverloadedError, TooLargeError
from boxscore.core import limits
from boxscore.core.jobs import MatrixJob, ScoreJob
from boxscore.core.options import matrix_options, score_options
from boxscore_server.engine.cpu.worker import CpuWorker
from boxscore_server.engine.engine import Engine
from boxscore_server.engine.gpu import startup, tensors
from boxscore_server.engine.gpu.worker import GpuWorker
from boxscore_server.engine.worker import DeviceError
from tests import boxes

DEVICE = torch.device(os.environ.get("BOXSCORE_TEST_DEVICE", "cpu"))


@pytest.fixture
def worker():
    return GpuWorker(DEVICE, None)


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
    ]


def assert_like_the_cpu(batch, results):
    for actual, expected in zip(results, CpuWorker().run(batch), strict=True):
        np.testing.assert_allclose(
            getattr(actual, "values", actual), getattr(expected, "values", expected), atol=1e-7
        )


def test_a_mixed_batch_crosses_once_each_way(worker, monkeypatch):
    crossings = []

    def counted(method):
        return lambda *arguments: crossings.append(method.__name__) or method(*arguments)

    for method in (Stage.upload, Stage.download):
        monkeypatch.setattr(Stage, method.__name__, counted(method))
    batch = mixed_batch()
    assert_like_the_cpu(batch, worker.run(batch))
    assert crossings == ["upload", "download"]


def test_results_outlive_the_buffers_that_later_batches_reuse(worker):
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


def test_out_of_memory_fails_one_batch(worker, monkeypatch):
    def exhaust(*_):
        raise torch.OutOfMemoryError

    with monkeypatch.context() as patch:
        patch.setattr(Stage, "download", exhaust)
        assert [type(outcome) for outcome in worker.run([job(2), job(3)])] == [OverloadedError] * 2
    assert_like_the_cpu([job(2)], worker.run([job(2)]))


def test_an_error_is_fatal_only_if_the_device_stays_broken(worker, monkeypatch):
    def fail(*_, **__):
        raise RuntimeError("CUDA error: an illegal memory access was encountered")

    monkeypatch.setattr(Stage, "download", fail)
    with pytest.raises(RuntimeError):
        worker.run([job(2)])
    monkeypatch.setattr(torch, "ones", fail)
    with pytest.raises(DeviceError, match="illegal memory access"):
        worker.run([job(2)])


def test_the_start_up_check_catches_a_device_that_is_slightly_wrong(monkeypatch):
    exact = tensors.box_scores
    monkeypatch.setattr(tensors, "box_scores", lambda *arguments: exact(*arguments).float())
    with pytest.raises(DeviceError, match="disagrees with the CPU kernel"):
        startup.check_against(CpuWorker(), GpuWorker(DEVICE, None))


def test_each_kernel_compiles_whole_and_once_for_any_size():
    worker = GpuWorker(DEVICE, "inductor" if DEVICE.type == "cuda" else "eager")
    startup.check_against(CpuWorker(), worker)
    with torch.compiler.set_stance("fail_on_recompile"):
        batch = [each for each in mixed_batch() if each.size]
        assert_like_the_cpu(batch, worker.run(batch))


def test_small_batches_stay_on_the_cpu(worker):
    engine = Engine(gpu=worker, gpu_from=1000)
    assert engine.worker_for([job(999)]) is engine.cpu
    assert engine.worker_for([job(500), job(500)]) is worker
    assert Engine(gpu=worker).worker_for([job(1)]) is worker


def test_the_break_even_size_is_where_the_gpu_first_wins(monkeypatch):
    seconds = {"cpu": lambda size: size * 1e-8, "gpu": lambda size: 3e-4 + size * 1e-9}
    monkeypatch.setattr(startup, "_best_seconds", lambda worker, job: seconds[worker](job.size))
    assert startup.break_even("cpu", "gpu") == 1 << 16
