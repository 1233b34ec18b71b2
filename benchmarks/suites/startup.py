"""From starting a process to its first answer."""

import subprocess
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from statistics import median

from benchmarks.boxes import SMALL_CALL, box_pairs
from benchmarks.results import Result
from benchmarks.service import COMMAND, four_metrics, service
from benchmarks.timing import Effort, seconds
from boxscore import Client


def server(effort: Effort) -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as cache:
        cold, first_call = _start(cache)
        warm = median(_start(cache)[0] for _ in range(effort.at_most(3).rounds))
    yield Result("server ready, cold kernel cache", cold, limit=12)
    yield Result("its first call, connecting included", first_call)
    yield Result("server ready, warm kernel cache", warm, limit=5)


def command(effort: Effort) -> Iterator[Result]:
    arguments = ["score", "--format=xyxy", "--pred=0,0,8,6", "--target=0,0,16,12"]
    score = partial(subprocess.check_output, [*COMMAND, *arguments], text=True, timeout=120)
    if "0.25" not in score():  # Also fills the kernel cache.
        raise RuntimeError("`boxscore score` did not print the pair's IoU, 0.25")
    warm = median(seconds(score) for _ in range(effort.rounds))
    yield Result("`boxscore score`, one pair, warm kernel cache", warm, limit=1.5)


def _start(kernel_cache: str) -> tuple[float, float]:
    """The seconds until a server is ready, and that its first call then takes."""
    start = time.perf_counter()
    with service(NUMBA_CACHE_DIR=kernel_cache) as started:
        ready = time.perf_counter() - start
        with Client(started.address) as client:
            return ready, seconds(partial(four_metrics, client, *box_pairs(SMALL_CALL)))


ROWS = {"server": server, "command": command}
