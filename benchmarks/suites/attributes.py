"""`compare` with five attributes on each box, against the same boxes with none."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.datasets import make_candidate, make_reference
from benchmarks.described import as_set, attributes_of
from benchmarks.results import Result
from benchmarks.timing import Effort, medians
from boxscore import AnnotationSet, Client

IMAGES = 10_000
SUFFIXES = {"COCO": ".json", "CVAT": ".xml"}


def attributes(effort: Effort) -> Iterator[Result]:
    reference = make_reference(IMAGES // effort.shrink)
    sides = reference, make_candidate(reference)
    cases = [[as_set(one, {}) for one in sides]] + [
        [as_set(one, attributes_of(one, has_plates)) for one in sides]
        for has_plates in (False, True)
    ]
    with tempfile.TemporaryDirectory() as folder, Client.local() as client:
        for name, suffix in ({"arrays in memory": ""} | SUFFIXES).items():
            inputs = [
                _written(pair, Path(folder, str(at)), suffix) if suffix else pair
                for at, pair in enumerate(cases)
            ]
            calls = [partial(_compare, client, *pair) for pair in inputs]
            for call in calls:
                call()
            plain, described, with_plates = medians(calls, effort.at_most(5).rounds)
            work = f"`compare` of {len(reference.image):,} boxes, {name}"
            yield Result(f"{work}, with no attributes", plain)
            yield Result("the same with five attributes", described / plain, "× the time", limit=2)
            unique = "the same, if one of the five differs on every box"
            yield Result(unique, with_plates / plain, "× the time")


def _written(pair: list[AnnotationSet], stem: Path, suffix: str) -> list[Path]:
    paths = [stem.with_name(f"{stem.name}-{side}{suffix}") for side in ("reference", "candidate")]
    for annotations, path in zip(pair, paths, strict=True):
        annotations.write(path)
    return paths


def _compare(
    client: Client, reference: AnnotationSet | Path, candidate: AnnotationSet | Path
) -> None:
    if not any(client.compare(reference, candidate).counts.values()):
        raise RuntimeError("the planted errors gave no findings")


ROWS = {"attributes": attributes}
