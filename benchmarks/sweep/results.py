"""What is done with a result. An item is about one finding, or else a box of any of the sets."""

import pickle
from collections import deque
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import polars as pl

from benchmarks.sweep.exports import Exports
from benchmarks.sweep.rows import Row
from benchmarks.sweep.sets import attempt, described_pair, pair, team, truth
from benchmarks.sweep.videos import video_pair
from benchmarks.timing import Call
from boxscore import AnnotationSet, Client, Report

_SLOPPY = 0.14
"""The error at which there are as many findings as references."""
_PARTS = 10


def rows(client: Client, exports: Exports) -> Iterator[Row]:
    @cache
    def sloppy(count: int) -> Report:
        report = client.compare(truth(count), attempt(count, error=_SLOPPY))
        report.findings.keys()  # Only the first view would have to sort them.
        return report

    @cache
    def careful(count: int) -> Report:
        report = client.compare(truth(count), attempt(count, error=0.01))
        report.as_dict()  # Nor is the matching that was put off to be timed.
        return report

    def use(make: Callable[[int], Any], action: Callable[[Any], object], count: int) -> Call:
        return partial(action, make(count))

    def write(method: str, suffix: str, *format: str) -> Callable[[Any], object]:
        path = exports.new_path(suffix)
        return lambda result: getattr(result, method)(path, *format)

    def illustrated(count: int) -> Call:
        images = exports.of(truth(count), "pictures")
        return partial(sloppy(count).write_html, exports.new_path(".html"), images=images)

    def parts(count: int) -> list[Report]:
        sets = pair(count // _PARTS)
        names = ([f"{part}/{name}" for name in sets[0].images] for part in range(_PARTS))
        reports = [
            client.compare(
                *(AnnotationSet(one.dataset.with_images(name=images)) for one in sets), ap=True
            )
            for images in names
        ]
        return [pickle.loads(pickle.dumps(one)) for one in reports]

    checked = cache(lambda count: client.check(*pair(count)))
    merged = cache(lambda count: client.merge(team(count)))
    agreed = cache(lambda count: client.agree(team(count)))
    tracked = cache(lambda count: client.compare(*video_pair(count)))
    html = write("write_html", ".html")
    actions: dict[str, tuple[Callable[[int], Any], Callable[[Any], object]]] = {
        "findings as CSV": (sloppy, write("write_findings", ".csv")),
        "findings as JSON": (sloppy, write("write_findings", ".json")),
        "findings as Parquet": (sloppy, write("write_findings", ".parquet")),
        "findings for Label Studio": (sloppy, write("write_findings", ".json", "label-studio")),
        "findings for CVAT": (sloppy, write("write_findings", ".xml", "cvat")),
        "findings to Arrow": (sloppy, lambda report: report.findings.to_arrow()),
        "findings to pandas": (sloppy, lambda report: report.findings.to_pandas()),
        "findings to Polars": (sloppy, lambda report: pl.DataFrame(report.findings)),
        "findings in a loop": (sloppy, lambda report: deque(report.findings, 0)),
        "findings of one kind": (sloppy, lambda report: report.findings.where(kind="missing")),
        "findings with ids": (pair, lambda sets: client.compare(*sets).findings.to_arrow()["id"]),
        "findings of tracks as CSV": (tracked, write("write_findings", ".csv")),
        "findings of tracks for CVAT": (tracked, write("write_findings", ".xml", "cvat")),
        "page of compare, tracks": (tracked, html),
        "page of compare, attributes": (
            cache(lambda n: client.compare(*described_pair(n, "text"))),
            html,
        ),
        "every image ranked": (sloppy, lambda report: report.worst_images(None)),
        "matches to Arrow": (careful, lambda report: report.matches.to_arrow()),
        "matches in a loop": (careful, lambda report: deque(report.matches, 0)),
        "report pickled and loaded": (careful, lambda report: pickle.loads(pickle.dumps(report))),
        f"{_PARTS} reports with AP combined": (parts, Report.combine),
        "disputes as CSV": (merged, write("write_csv", ".csv")),
        "page of compare": (sloppy, html),
        "page of check": (checked, html),
        "page of agree": (agreed, html),
        "page of merge": (merged, html),
    }
    for name, (make, action) in actions.items():
        yield Row(name, partial(use, make, action))
    yield Row("page with pictures", illustrated, 1000)
