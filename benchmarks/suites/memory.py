"""Jobs too large to hold, each in a process of its own with the stock allocator."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.boxes import FOUR_METRICS, box_pairs
from benchmarks.datasets import BOXES_PER_IMAGE, CLASSES, make_candidate, make_reference
from benchmarks.described import TRACK_FRAMES, write_video
from benchmarks.processes import FreshProcess, MemoryWatch
from benchmarks.results import Result
from benchmarks.service import service
from benchmarks.timing import Effort, seconds
from boxscore import Client

CHUNK = 100_000


def stream(effort: Effort) -> Iterator[Result]:
    count = 100_000_000 // effort.shrink
    with service() as server, FreshProcess() as client:
        client.run(_stream, server.address, count=1, chunk=1)
        with MemoryWatch(client.pid) as in_client, MemoryWatch(server.pid) as in_server:
            elapsed = seconds(partial(client.run, _stream, server.address, count, CHUNK))
    work = f"{count:,} pairs through `score_stream`"
    yield Result(work, elapsed).as_rate(count / 1e6, "M pairs")
    for side, watch in {"client": in_client, "server": in_server}.items():
        growth = watch.peak - watch.idle
        yield Result(f"{work}: {side} over its idle {watch.idle:.0f} MB", growth, "MB", limit=200)


def sparse(effort: Effort) -> Iterator[Result]:
    count = 100_000 // effort.shrink
    searches: dict[str, dict[str, Any]] = {
        "iou from 0.5": {"threshold": 0.5},
        "each row's best 5": {"top_k": 5},
    }
    for name, options in searches.items():
        with FreshProcess() as process:
            process.run(_search, 100, options)
            with MemoryWatch(process.pid) as watch:
                elapsed = seconds(partial(process.run, _search, count, options))
        work = f"{count:,}×{count:,} `score_sparse`, {name}"
        yield Result(work, elapsed)
        yield Result(f"{work}: peak, from {watch.idle:.0f} MB idle", watch.peak, "MB")


def video(effort: Effort) -> Iterator[Result]:
    """Two exports of one video, in which 50 tracks at a time last 500 frames each."""
    tracks = 1000 // effort.shrink
    for attributes in (0, 5):
        with tempfile.TemporaryDirectory() as folder:
            small, large = (
                [
                    write_video(Path(folder, f"{n}-{seed}.xml"), n, seed, attributes)
                    for seed in (0, 1)
                ]
                for n in (1, tracks)
            )
            boxes = 2 * tracks * TRACK_FRAMES
            work = f"`compare` of CVAT videos, {boxes:,} boxes with {attributes} attributes"
            yield _bytes_a_box(work, boxes, _compare_files, small, large)


def merge(effort: Effort) -> Iterator[Result]:
    images = int(1_500_000 / 3 / BOXES_PER_IMAGE) // effort.shrink
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small.csv"), Path(folder, "large.csv")
        _write_team(small, 10)
        boxes = _write_team(large, images)
        work = f"`merge` of a CSV file with {boxes:,} boxes by three annotators"
        yield _bytes_a_box(work, boxes, _merge_file, [small], [large])


def _bytes_a_box(
    work: str, boxes: int, job: Callable[..., None], small: list[Path], large: list[Path]
) -> Result:
    """Measures a job's peak on the `large` files, once the `small` ones have loaded its code."""
    with FreshProcess() as process:
        process.run(job, *small)
        with MemoryWatch(process.pid) as watch:
            process.run(job, *large)
    growth = 1e6 * (watch.peak - watch.idle) / boxes
    return Result(f"{work}: over its idle {watch.idle:.0f} MB", growth, "bytes a box", limit=400)


def _write_team(path: Path, images: int) -> int:
    """Writes the work of three noisy annotators on every image, and returns its number of boxes."""
    truth = make_reference(images)
    works = [make_candidate(truth, seed) for seed in (1, 2, 3)]
    with path.open("w") as file:
        file.write("annotator,filename,class,xmin,ymin,xmax,ymax\n")
        for person, work in enumerate(works):
            file.writelines(
                f"{person},{stem}.jpg,{CLASSES[label]},{x1},{y1},{x2},{y2}\n"
                for stem, rows in work.by_image()
                for _, label, (x1, y1, x2, y2), _ in rows
            )
    return sum(len(work.image) for work in works)


def _stream(address: str, count: int, chunk: int) -> None:
    pred, target = box_pairs(chunk)
    # Copies, so that a client which held on to its input would show.
    chunks = ((pred.copy(), target.copy()) for _ in range(count // chunk))
    with Client(address) as client:
        results = client.score_stream(chunks, format="xyxy", metrics=FOUR_METRICS)
        scored = sum(len(result.scores["iou"]) for result in results)
    if scored != count:
        raise RuntimeError(f"sent {count:,} pairs and got {scored:,} scores")


def _search(count: int, options: dict[str, Any]) -> None:
    with Client.local() as client:
        found = client.score_sparse(
            *box_pairs(count, canvas=10_000), format="xyxy", metric="iou", **options
        )
    # Nearly every prediction overlaps its own target by more than half.
    if (found.rows == found.columns).sum() < 0.9 * count:
        raise RuntimeError("the search missed the pairs that were planted")


def _compare_files(reference: Path, candidate: Path) -> None:
    with Client.local() as client:
        report = client.compare(reference, candidate)
        if report.tp < 10 * (report.fp + report.fn) or not report.counts:
            raise RuntimeError("most boxes of the two videos should match")


def _merge_file(path: Path) -> None:
    with Client.local() as client:
        if not len(client.merge(path).annotations):
            raise RuntimeError("merging kept no box")


ROWS = {"stream": stream, "sparse": sparse, "video-memory": video, "merge-memory": merge}
