"""Measure boxscore against its peers. Tables go to stdout, and progress to stderr."""

import argparse
import logging
import os
import platform
import signal
import sys
import time
from collections.abc import Callable, Iterator
from importlib import metadata
from pathlib import Path

from benchmarks import allocator, review_sets
from benchmarks.peers.triton_server import WHEEL
from benchmarks.results import Result, table
from benchmarks.suites import (
    attributes,
    compare,
    fronts,
    local,
    memory,
    nms,
    plain,
    review,
    startup,
    tables,
    tracking,
    training,
    wire,
)
from benchmarks.timing import Effort

Row = Callable[[Effort], Iterator[Result]]

SUITES = (
    *(wire, plain, fronts, local, nms, training),
    *(compare, attributes, review, tracking, tables, memory, startup),
)
ROWS: dict[str, Row] = {
    f"{suite.__name__.rpartition('.')[2]}/{name}": row
    for suite in SUITES
    for name, row in suite.ROWS.items()
}
PACKAGES = (
    "boxscore cleanlab datumaro ensemble-boxes fastbbox grpcio hotcoco lsnms mosec motrics numba "
    "numpy nvidia-pytriton powerboxes pycocotools shapely torch torchmetrics torchvision trackeval "
    "tritonclient uvloop"
)

log = logging.getLogger("benchmarks")


def main() -> int:
    options = _parse_arguments()
    logging.basicConfig(format="%(message)s")
    log.setLevel(logging.INFO)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Unwind, and so stop the servers.

    print(_machine())
    if not options.stock_allocator and allocator.tune_this_process():
        print("\nglibc's mmap and trim thresholds are raised in the timing process, for all alike.")
    if options.quick:
        print("\nA quick run: the largest jobs are a tenth of the size that the goals are set for.")
    if review_sets.CORPUS is None:
        print("\nBOXSCORE_CORPUS is not set, so the rows on real annotation files are left out.")
    effort = Effort(rounds=2, shrink=10) if options.quick else Effort()

    failed = []
    for suite in SUITES:
        results: list[Result] = []
        for name in (name for name in options.rows if ROWS[name] in suite.ROWS.values()):
            log.info("%s", name)
            start = time.monotonic()
            try:
                results += ROWS[name](effort)
            except Exception:
                log.exception("%s failed", name)
                failed.append(name)
            log.info("  took %.0f s", time.monotonic() - start)
        if results:
            print(f"\n{suite.__doc__}\n\n{table(results)}", flush=True)
    if failed:
        print(f"\nNot measured, because of errors: {', '.join(failed)}.")
    return 1 if failed else 0


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "python -m benchmarks", description=__doc__, epilog=f"rows: {' '.join(ROWS)}"
    )
    parser.add_argument("filters", nargs="*", metavar="NAME", help="part of a row's name")
    parser.add_argument("--quick", action="store_true", help="smaller jobs and fewer rounds")
    parser.add_argument(
        "--stock-allocator", action="store_true", help="leave this process's malloc as it is"
    )
    options = parser.parse_args()
    for part in options.filters:
        if not any(part in name for name in ROWS):
            parser.error(f"no row matches {part!r}; the rows are {' '.join(ROWS)}")
    options.rows = [name for name in ROWS if any(part in name for part in options.filters or [""])]
    return options


def _machine() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    models = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    installed = metadata.distributions(path=[str(WHEEL), *sys.path])
    version_of = {package.name.lower(): package.version for package in installed}
    versions = ", ".join(f"{name} {version_of.get(name, 'missing')}" for name in PACKAGES.split())
    return (
        f"{next(models, platform.machine())}, {os.cpu_count()} cores, {platform.system()}, "
        f"Python {platform.python_version()}.\n\n{versions}."
    )


if __name__ == "__main__":
    sys.exit(main())
