"""From annotation files to findings, with the embedded engine in a warm process."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import fields, replace
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import allocator
from benchmarks.datasets import (
    WIDTH,
    WRITERS,
    Dataset,
    make_candidate,
    make_reference,
    with_guesses,
    write,
)
from benchmarks.peers.coco_evaluators import (
    hotcoco_numbers,
    hotcoco_precision,
    pycocotools_precision,
)
from benchmarks.processes import FreshProcess, MemoryWatch
from benchmarks.results import Figure, Result, quantity
from benchmarks.timing import Effort, Entrant, contest, disagreement, medians, timed
from boxscore import Client, read

CROWD = 20_000
READER_IMAGES = 10_000


def coco(images: int, effort: Effort) -> Iterator[Result]:
    images //= effort.shrink
    work = f"two COCO files of {images:,} images"
    with tempfile.TemporaryDirectory() as folder:
        files = _write_pair(make_reference(images), Path(folder))
        with FreshProcess() as ours, FreshProcess() as theirs:
            call = partial(ours.run, _precision, *files)
            hotcoco = partial(theirs.run, hotcoco_precision, *files)
            with MemoryWatch(ours.pid) as our_memory, MemoryWatch(theirs.pid) as their_memory:
                expected = call()
                hotcoco()
            theirs.run(allocator.tune_this_process)  # Only now, as it trades memory for speed.
            entrants = [Entrant("hotcoco", "one threshold, errors by kind", hotcoco)]
            rounds = effort.at_most(5)
            result = contest(work, call, entrants, rounds, lead=2)
            call = partial(ours.run, _summary, *files)
            summary = contest("the same, to the whole summary", call, entrants, rounds, lead=1.2)
        yield from (result, summary)

        with FreshProcess() as slowest:
            slowest.run(
                pycocotools_precision, *_write_pair(make_reference(10), Path(folder, "warm"))
            )
            with MemoryWatch(slowest.pid) as slowest_memory:
                precision, elapsed = timed(partial(slowest.run, pycocotools_precision, *files))
    if flaw := disagreement(precision, expected):
        raise RuntimeError(f"pycocotools: {flaw}")
    yield replace(
        result, peers=[Figure("pycocotools", "one threshold, run once", elapsed)], lead=20
    )
    peaks = [
        Figure("hotcoco", "", their_memory.peak),
        Figure("pycocotools", "", slowest_memory.peak),
    ]
    yield Result(f"{work}: peak memory", our_memory.peak, "MB", peaks, limit=2000)


def average_precision(effort: Effort) -> Iterator[Result]:
    for images, guesses in ((5_000, 0), (5_000, 93), (100_000, 0)):
        reference = make_reference(images // effort.shrink)
        found = with_guesses(make_candidate(reference), guesses)
        work = f"COCO's AP of {len(found.image):,} detections on {reference.image_count:,} images"
        with (
            tempfile.TemporaryDirectory() as folder,
            FreshProcess() as ours,
            FreshProcess() as theirs,
        ):
            files = _write_pair(reference, Path(folder), found)
            theirs.run(allocator.tune_this_process)
            hotcoco = Entrant("hotcoco", "", partial(theirs.run, hotcoco_numbers, *files))
            yield contest(
                work, partial(ours.run, _numbers, *files), [hotcoco], effort.at_most(5), lead=1.5
            )


def precision_in_training(effort: Effort) -> Iterator[Result]:
    from benchmarks.peers import map_in_training  # The other rows' processes need no torch.

    images = 5_000 // effort.shrink
    work = f"AveragePrecision over {images:,} images of 100 detections, in batches"
    with ExitStack() as processes:
        entrants = []
        for backend in map_in_training.BACKENDS:
            theirs = processes.enter_context(FreshProcess())
            theirs.run(allocator.tune_this_process)
            call = partial(theirs.run, map_in_training.by_torchmetrics, images, backend)
            entrants.append(Entrant("torchmetrics", backend, call))
        call = partial(
            processes.enter_context(FreshProcess()).run, map_in_training.by_boxscore, images
        )
        yield contest(work, call, entrants, effort.at_most(3), lead=10)


def readers(effort: Effort) -> Iterator[Result]:
    images = READER_IMAGES // effort.shrink
    small, large = _read_times(images // 10, effort), _read_times(images, effort)
    for format, per_box in large.items():
        work = f"reading {images:,} images of {format}, {quantity(per_box, 's')} a box"
        yield Result(
            work, per_box / large["coco"], "× coco", limit=None if format == "coco" else 10
        )
    growth = {format: large[format] / small[format] for format in large}
    worst = max(growth, key=growth.__getitem__)
    work = f"time a box at ten times the images, for the least linear reader ({worst})"
    yield Result(work, growth[worst], "×", limit=2)


def crowded(effort: Effort) -> Iterator[Result]:
    count = CROWD // effort.shrink
    source = make_reference(count)
    label, piled = source.label[:count], source.xyxy[:count]
    tiles = np.column_stack(np.divmod(source.image[:count], 50))
    layouts = {"spread out": piled + np.tile(tiles * WIDTH, 2), "piled up": piled}
    for layout, xyxy in layouts.items():
        with tempfile.TemporaryDirectory() as folder:
            files = _write_pair(Dataset(1, np.zeros(count, np.int64), label, xyxy), Path(folder))
            call = partial(_precision, *files)
            if call() < 0.8:  # About nine candidates in ten are close copies.
                raise RuntimeError("compare missed the matches that were planted")
            [median] = medians([call], effort.at_most(3).rounds)
        yield Result(f"one image of {count:,} boxes a side, {layout}", median, limit=5)


def _write_pair(
    reference: Dataset, folder: Path, candidate: Dataset | None = None
) -> tuple[Path, Path]:
    return (
        write(reference, "coco", folder / "reference"),
        write(candidate or make_candidate(reference), "coco-results", folder / "candidate"),
    )


def _precision(reference: Path, candidate: Path) -> float:
    with Client.local() as client:
        report = client.compare(read(reference), read(candidate))
    if len(report.findings) < report.fp:
        raise RuntimeError("some false positives have no finding")
    return float(report.tp / (report.tp + report.fp))


def _summary(reference: Path, candidate: Path) -> float:
    with Client.local() as client:
        return float(client.compare(reference, candidate).as_dict()["precision"])


def _numbers(reference: Path, candidate: Path) -> list[float]:
    with Client.local() as client:
        ap = client.compare(reference, candidate, ap=True).ap
    assert ap
    numbers = (getattr(ap, field.name) for field in fields(ap)[:12])
    return [-1 if one is None else one for one in numbers]


def _read_times(images: int, effort: Effort) -> dict[str, float]:
    """Seconds a box, by format."""
    dataset = make_reference(images)
    boxes = len(dataset.image)
    with tempfile.TemporaryDirectory() as folder:
        calls = {name: partial(read, write(dataset, name, Path(folder, name))) for name in WRITERS}
        for name, call in calls.items():
            if (found := len(call())) != boxes:
                raise RuntimeError(f"read {found:,} of {boxes:,} boxes of {name}")
        times = medians(list(calls.values()), effort.at_most(3).rounds)
    return {name: median / boxes for name, median in zip(calls, times, strict=True)}


ROWS = {
    "coco-5k": partial(coco, 5_000),
    "coco-100k": partial(coco, 100_000),
    "average-precision": average_precision,
    "precision-in-training": precision_in_training,
    "readers": readers,
    "crowded": crowded,
}
