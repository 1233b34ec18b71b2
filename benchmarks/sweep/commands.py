"""The command, each time in a new process. An item is a pair to score, or a box of any file."""

import subprocess
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.service import COMMAND, Service
from benchmarks.sweep.exports import Exports
from benchmarks.sweep.follow_up import findings_file
from benchmarks.sweep.rows import Row
from benchmarks.sweep.scoring import sides
from benchmarks.sweep.sets import PEOPLE, attempt, described_pair, pair
from benchmarks.sweep.videos import video, video_pair
from benchmarks.timing import Call
from boxscore import Client

_SPEC = """
edge_tolerance = 3
min_size = 16
ignore_classes = ["espèce 0"]
"""


def rows(server: Service, client: Client, exports: Exports) -> Iterator[Row]:
    @cache
    def pairs(count: int) -> list[str]:
        frame = pl.DataFrame(np.hstack(sides(count, "float64")).round(2))
        frame.write_csv(path := exports.new_path(".csv"), include_header=False)
        return [str(path), "--format=xyxy"]

    def one(count: int) -> list[Path]:
        return [exports.of(attempt(count), "coco")]

    def two(count: int) -> list[Path]:
        return [exports.of(each, "coco") for each in pair(count)]

    def with_model(count: int) -> list[object]:
        annotations, predictions = two(count)
        return [annotations, "--predictions", predictions]

    def several(count: int) -> list[Path]:
        each = max(1, count // len(PEOPLE))
        return [exports.of(attempt(each, seed), "coco") for seed in range(len(PEOPLE))]

    def with_attributes(count: int) -> list[Path]:
        return [exports.of(each, "coco") for each in described_pair(count, "text")]

    def tracked(format: str, count: int) -> list[Path]:
        return [exports.of(each, format) for each in video_pair(count)]

    def several_videos(count: int) -> list[Path]:
        each = max(1, count // len(PEOPLE))
        return [exports.of(video(each, seed), "cvat") for seed in range(len(PEOPLE))]

    def with_earlier(count: int) -> list[object]:
        return [*two(count), "--since", findings_file(client, exports, two(count))]

    def with_findings(count: int) -> list[object]:
        findings = findings_file(client, exports, two(count))
        return [two(count)[1], findings, "--all", "--output", exports.new_path(".json")]

    def command(
        name: str, inputs: Callable[[int], Sequence[object]], more: list[object], count: int
    ) -> Call:
        line = [*COMMAND, name, *map(str, [*inputs(count), *more])]
        return partial(
            subprocess.run, line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True
        )

    remote, new = f"--server={server.address}", exports.new_path
    (spec := new(".toml")).write_text(_SPEC, "utf-8")
    lines: dict[str, tuple[Callable[[int], Sequence[object]], list[object]]] = {
        "score": (pairs, []),
        "score --csv": (pairs, ["--csv"]),
        "score --json": (pairs, ["--json"]),
        "score --json --server": (pairs, ["--json", remote]),
        "compare": (two, []),
        "compare --json --server": (two, ["--json", remote]),
        "compare --ap": (two, ["--ap"]),
        "compare --findings": (two, ["--findings", new(".csv")]),
        "compare --html": (two, ["--html", new(".html")]),
        "compare --ap-protocol": (two, ["--ap-protocol=voc"]),
        "compare --spec": (two, ["--spec", spec]),
        "compare --since": (with_earlier, []),
        "compare with attributes": (with_attributes, []),
        "compare with tracks, MOT": (partial(tracked, "mot"), []),
        "compare with tracks, CVAT": (partial(tracked, "cvat"), []),
        "compare with tracks, MOT, --server": (partial(tracked, "mot"), [remote]),
        "apply": (with_findings, []),
        "check": (one, []),
        "check with tracks": (lambda count: [exports.of(video(count, 0), "mot")], []),
        "check --predictions": (with_model, []),
        "agree": (several, []),
        "agree --html": (several, ["--html", new(".html")]),
        "merge": (several, ["--output", new(".json")]),
        "merge --html": (several, ["--output", new(".json"), "--html", new(".html")]),
        "merge with tracks": (several_videos, ["--output", new(".xml")]),
        "convert to Parquet": (one, [new(".parquet")]),
        "inspect": (one, []),
    }
    for name, (inputs, more) in lines.items():
        yield Row(name, partial(command, name.split()[0], inputs, more))
