"""Threads may bring a process its first array of some kind at the same moment."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from numba.core.dispatcher import Dispatcher
from numba.core.types import abstract

from boxscore import Client
from tests.servers import ROOT


def delayed(function):
    return lambda *arguments: time.sleep(0.05) or function(*arguments)


def race():
    client, dtypes = Client.local(), (np.float32, np.float64, np.int32, np.int64)
    for dtype in dtypes:
        client.score(*np.ones((2, 2, 4), dtype), format="xyxy")
    # numba looks for a type, numbers it, stores it, and later looks again. This widens the gaps.
    abstract._autoincr = delayed(abstract._autoincr)
    Dispatcher._search_new_conversions = delayed(Dispatcher._search_new_conversions)
    with ThreadPoolExecutor(4) as pool:
        for dtype in dtypes:
            wide = np.array([[0, 0, 8, 6, 0]] * 2, dtype)
            for boxes in (wide[:, :4].copy(), wide[:, :4].copy("F"), wide[:, :4]):
                boxes.flags.writeable = False
                score = partial(client.score, boxes, format="xyxy")
                assert all(
                    one.scores["iou"].tolist() == [1, 1] for one in pool.map(score, [boxes] * 4)
                )


def test_first_calls_that_meet():
    script = "from tests.engine.test_first_calls import race; race()"
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)
