"""Once one server has started, another process finds every kernel in the cache."""

import os
import subprocess
import sys
from itertools import product

import numpy as np
import pytest
from numba.core import event

from boxscore.core.jobs import MatrixJob, ScoreJob
from boxscore.core.options import matrix_options, score_options
from boxscore.core.vocabulary import LOSSES, METRICS, supported
from boxscore_server.engine.cpu import compiler
from boxscore_server.engine.startup import build_engine
from tests import boxes
from tests.servers import ROOT


def every_kind_of_job():
    for format in boxes.FORMATS_2D:
        for dtype in (np.float32, np.float64):
            sides = boxes.pairs(3, format, dtype=dtype)
            yield ScoreJob(score_options(format, [], supported(LOSSES, format), True), *sides)
            for metric in supported(METRICS, format):
                yield MatrixJob(matrix_options(format, metric), *sides)
                yield MatrixJob(matrix_options(format, metric, top_k=1), *sides)
    yield MatrixJob(matrix_options("xyxy", top_k=1), *boxes.pairs(5000))


def start_and_score():
    compiler._build = None  # Stages do not pass through numba's compiler.
    with event.install_recorder("numba:run_pass") as compiler_passes:
        outcomes, _ = build_engine("cpu", None).run(list(every_kind_of_job()))
    assert [each for each in outcomes if isinstance(each, Exception)] == []
    assert not compiler_passes.buffer
    assert "torch" not in sys.modules


def test_a_warm_start_and_its_requests_need_no_compiler_and_no_torch(server):
    script = "from tests.engine.test_kernel_cache import start_and_score; start_and_score()"
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)


def start_and_score_in_3d():
    engine = build_engine("cpu", None)
    assert not [name for name in compiler._libraries if "cxcycz" in name or name.endswith("_3")]
    upright, in_3d = (
        ScoreJob(score_options(format), *boxes.pairs(1, format))
        for format in ("xyxy", "cxcyczlwhr")
    )
    assert engine.is_instant([upright])
    assert not engine.is_instant([upright, in_3d])
    engine.run_on_cpu(in_3d)
    assert {"measure_cxcyczlwhr", "score_iou_3"} <= set(compiler._libraries)


def test_3d_kernels_wait_for_their_first_request_which_stays_off_the_event_loop(server):
    script = "from tests.engine.test_kernel_cache import start_and_score_in_3d as run; run()"
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)


def score_a_pair(cache, *launcher):
    command = ["-m", "boxscore", "score", "--format=xyxy", "--pred=0,0,8,6", "--target=0,0,16,12"]
    variables = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    done = subprocess.run(
        [*launcher, sys.executable, *command], env=variables, capture_output=True, text=True
    )
    assert (done.returncode, "0.187500" in done.stdout) == (0, True), done.stderr
    return done.stderr


@pytest.mark.slow
def test_a_damaged_cache_heals(tmp_path):
    assert score_a_pair(tmp_path) == ""
    damages = [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[: len(data) // 8] + bytes(64) + data[len(data) // 8 + 64 :],
    ]
    # Each kernel has an index and its code. One of the two is damaged, in each way in turn.
    kernels = zip(sorted(tmp_path.rglob("*.nbi")), sorted(tmp_path.rglob("*.nbc")), strict=True)
    for files, (damage, which) in zip(kernels, product(damages, (0, 1)), strict=True):
        files[which].write_bytes(damage(files[which].read_bytes()))
    assert f"the kernel cache {tmp_path}" in score_a_pair(tmp_path)
    assert score_a_pair(tmp_path) == ""


@pytest.mark.slow
def test_a_cache_that_cannot_grow_only_costs_time(tmp_path):
    # preexec_fn would run gRPC's fork handlers, which now and then abort the child.
    assert "cannot be written" in score_a_pair(tmp_path, "prlimit", "--fsize=2000")
    assert score_a_pair(tmp_path) == ""


def compare_from_the_cache():
    from boxscore import AnnotationSet, Client

    ties = AnnotationSet.from_arrays(["a"] * 2, ["car"] * 2, [[0, 0, 9, 9]] * 2, format="xyxy")
    assert Client.local().compare(ties, ties).as_dict()["tp"] == 2
    assert not {"scipy.linalg", "scipy.sparse", "numba.np.linalg"} & sys.modules.keys()


def test_a_warm_comparison_imports_neither_scipy_nor_all_of_numba(server):
    script = "from tests.engine.test_kernel_cache import compare_from_the_cache as run; run()"
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)
