"""compare, check, agree and merge on sets in memory. An item is a box of any of the sets."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from operator import attrgetter, methodcaller
from typing import Any

from benchmarks.sweep.rows import Row
from benchmarks.sweep.sets import PEOPLE, described_pair, described_team, pair, team, truth, turned
from benchmarks.sweep.videos import video, video_pair, video_team
from benchmarks.timing import Call
from boxscore import AnnotationSet, AsyncClient, Client, Report

_RULES = ["recall>=0.9", "wrong_label<=0", "espèce 0:f1>=0.9"]
_ATTRIBUTES = {
    "attributes": "",
    "attributes with unique text": "text",
    "attributes with unique numbers": "number",
}
"""The titles of the rows with attributes, and the type of the one that differs on every box."""
_SPEC: dict[str, Any] = {
    "edge_tolerance": 3,
    "min_size": 16,
    "ignore_classes": ["espèce 0"],
    "require": ["small.recall>=0.8", "recall>=0.9"],
}
_TOTALS, _SUMMARY = attrgetter("totals"), methodcaller("as_dict")


def rows(
    client: Client | AsyncClient, finish: Callable[[Any], Any] = lambda result: result
) -> Iterator[Row]:
    """Results are lazy, so each row reads one. `finish` waits for that of an async call."""

    def review(
        method: Any,
        inputs: Callable[[int], Sequence[AnnotationSet]],
        view: Callable[[Any], object],
        count: int,
        **options: Any,
    ) -> Call:
        sets = inputs(count)
        return lambda: view(finish(method(*sets, **options)))

    def rotated(count: int) -> list[AnnotationSet]:
        return list(map(turned, pair(count)))

    def gold_and_team(count: int) -> list[AnnotationSet]:
        each = max(1, count // (1 + len(PEOPLE)))
        return [truth(each), team(each * len(PEOPLE))]

    compare, check = partial(review, client.compare), partial(review, client.check)
    yield Row("compare", partial(compare, pair, _TOTALS))
    yield Row("compare, summary", partial(compare, pair, _SUMMARY))
    yield Row("compare, rotated", partial(compare, rotated, _TOTALS))
    yield Row("compare, AP", partial(compare, pair, attrgetter("ap"), ap=True))
    yield Row("compare, rules", partial(compare, pair, attrgetter("verdict"), require=_RULES))
    yield Row(
        "compare, by annotator",
        partial(compare, gold_and_team, attrgetter("annotators"), by="annotator"),
    )
    yield Row("compare, spec", partial(compare, pair, _SUMMARY, **_SPEC))
    for protocol in "voc07", "voc":
        view = attrgetter("ap")
        yield Row(
            f"compare, protocol {protocol}", partial(compare, pair, view, ap_protocol=protocol)
        )
    yield Row("compare, protocol's curves", partial(compare, pair, _curves, max_detections=1000))
    yield Row("compare, tracks", partial(compare, video_pair, attrgetter("tracking")))
    yield Row("compare, tracks, summary", partial(compare, video_pair, _SUMMARY))
    for title, unique in _ATTRIBUTES.items():
        sets = partial(described_pair, unique=unique)
        yield Row(f"compare, {title}", partial(compare, sets, _SUMMARY))
    yield Row("check, tracks", partial(check, lambda count: [video(count, 0)], _SUMMARY))
    yield Row("check, spec", partial(check, lambda count: [truth(count)], _SUMMARY, min_size=16))
    yield Row("check", partial(check, lambda count: [truth(count)], _SUMMARY))
    yield Row("check, with predictions", partial(check, pair, _SUMMARY))
    teams: dict[str, Callable[[int], AnnotationSet]] = {"": team, ", tracks": video_team}
    teams |= {f", {key}": partial(described_team, unique=one) for key, one in _ATTRIBUTES.items()}
    for method in client.agree, client.merge:
        for title, make in teams.items():
            inputs = partial(_alone, make)
            yield Row(method.__name__ + title, partial(review, method, inputs, _SUMMARY))


def _alone(make: Callable[[int], AnnotationSet], count: int) -> list[AnnotationSet]:
    return [make(count)]


def _curves(report: Report) -> object:
    assert report.ap is not None
    return list(report.ap.curves.values())
