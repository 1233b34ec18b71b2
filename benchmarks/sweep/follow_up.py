"""What follows a first comparison: `apply`, `since`, and the watcher. An item is a box."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.sweep.exports import Exports
from benchmarks.sweep.files import most_items
from benchmarks.sweep.rows import FEWER, Row
from benchmarks.sweep.sets import Pair, described_pair, pair, truth
from benchmarks.sweep.videos import video_pair
from benchmarks.timing import Call
from boxscore import Client, apply, read
from boxscore.watch.grading import Grader

_EDITED_FORMATS = ("coco", "csv", "cvat", "label-studio", "yolo", "voc")


def findings_file(
    client: Client, exports: Exports, sets: Pair | list[Path], suffix: str = ".csv"
) -> Path:
    """Compares a reference with a candidate, and returns the file of their findings."""
    client.compare(*sets).write_findings(path := exports.new_path(suffix))
    return path


def rows(client: Client, exports: Exports) -> Iterator[Row]:
    def applied(inputs: Callable[[int], Pair], format: str, count: int) -> Call:
        reference, candidate = inputs(count)
        paths = [exports.of(reference, "mot" if format == "mot" else "coco")]
        paths.append(exports.of(candidate, format))
        findings = findings_file(client, exports, paths)
        return lambda: apply(paths[1], findings, exports.path_for(format), all=True)

    def since(inputs: Callable[[int], Pair], suffix: str, count: int) -> Call:
        earlier = findings_file(client, exports, sets := inputs(count), suffix)
        return lambda: client.compare(*sets, since=earlier).as_dict()

    for format in _EDITED_FORMATS:
        yield Row(f"apply to {format}", partial(applied, pair, format), most_items(format))
    yield Row("apply to coco, attributes", partial(applied, described_pair, "coco"))
    yield Row("apply to mot, tracks", partial(applied, video_pair, "mot"))
    for suffix in ".csv", ".json", ".parquet":
        yield Row(f"since, from {suffix}", partial(since, pair, suffix))
    yield Row("since, tracks", partial(since, video_pair, ".csv"))


def watching_rows(client: Client, exports: Exports) -> Iterator[Row]:
    """Times the grading of work that was read already, without any labeling tool."""

    def graded(grader: Grader, work: Path) -> Call:
        candidate = read(work).dataset

        def grade() -> None:
            outcome = grader.grade("Åsa", lambda: (None, candidate), whole_videos=True)
            if outcome.verdict is None:
                raise RuntimeError(f"{work} got no verdict: {outcome.status} {outcome.remark}")

        return grade

    def one_image(count: int) -> Call:
        grader = Grader(client, {}, exports.of(truth(count), "coco"))
        return graded(grader, exports.of(truth(1), "label-studio"))

    def one_video(count: int) -> Call:
        gold, work = (exports.of(one, "cvat") for one in video_pair(count))
        return graded(Grader(client, {"require": ["idf1>=0.9"]}, gold), work)

    yield Row("watch, one image of so much gold", one_image)
    yield Row("watch, one video with tracks", one_video, FEWER)
