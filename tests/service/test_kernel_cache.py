"""Once one server has started, another process finds every kernel in the cache."""

import subprocess
import sys

import numpy as np
from numba.core import event

from boxscore.core.jobs import MatrixJob, ScoreJob
from boxscore.core.options import matrix_options, score_options
from boxscore.core.vocabulary import LOSSES, METRICS, supported
from boxscore_server.engine.startup import build_engine
from tests import boxes
from tests.servers import ROOT


def every_kind_of_job():
    for format in boxes.BOX_FORMATS:
        for dtype in (np.float32, np.float64):
            sides = boxes.pairs(3, format, dtype=dtype)
            yield ScoreJob(score_options(format, [], supported(LOSSES, format), True), *sides)
            for metric in supported(METRICS, format):
                yield MatrixJob(matrix_options(format, metric), *sides)
                yield MatrixJob(matrix_options(format, metric, top_k=1), *sides)


def start_and_score():
    with event.install_recorder("numba:run_pass") as compiler_passes:
        outcomes = build_engine("cpu", None).run(list(every_kind_of_job()))
    assert [each for each in outcomes if isinstance(each, Exception)] == []
    assert not compiler_passes.buffer
    assert "torch" not in sys.modules


def test_a_warm_start_and_its_requests_need_no_compiler_and_no_torch(server):
    script = "from tests.service.test_kernel_cache import start_and_score; start_and_score()"
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)
