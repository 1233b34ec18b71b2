"""Comparisons of unpacked annotations, for gRPC and JSON alike: names in, and findings out."""

from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from typing import Protocol

import numpy as np

from boxscore.core import limits
from boxscore.core.arrays import as_boxes, require_width
from boxscore.core.findings import FindingTable
from boxscore.core.jobs import CompareJob, LabelledBoxes
from boxscore.core.options import CompareOptions
from boxscore.core.results import ABSENT, Matching
from boxscore.core.types import Indices


class AnnotationLike(Protocol):
    """An `Annotation` of either API."""

    @property
    def image(self) -> str | int: ...
    @property
    def label(self) -> str | int: ...
    @property
    def box(self) -> Sequence[float]: ...
    @property
    def crowd(self) -> bool: ...
    @property
    def id(self) -> str | int | None: ...


class UnpackedComparison:
    """A job made from annotations, which it keeps so that findings can repeat them."""

    def __init__(
        self,
        options: CompareOptions,
        reference: Sequence[AnnotationLike],
        candidate: Sequence[AnnotationLike],
    ) -> None:
        for name, side in (("reference", reference), ("candidate", candidate)):
            require_width((each.box for each in side), name, options.format)
        both = [*reference, *candidate]
        longest = max((len(str(each.id)) for each in both), default=0)
        limits.require_within(limits.ID_CHARACTERS, longest, "characters in an id", "shorten it")
        boxes = as_boxes([each.box[:] for each in both], "box", options.format).astype(np.float64)
        image, label, id = (_ranks(map(attrgetter(key), both)) for key in ("image", "label", "id"))
        labelled = LabelledBoxes(boxes, image, label, np.array([one.crowd for one in both], bool))
        order = np.lexsort((id, *boxes.T[::-1], label, image))
        sides = order[order < len(reference)], order[order >= len(reference)]
        self._sides = [[both[index] for index in side.tolist()] for side in sides]
        self.job = CompareJob(options, labelled.take(sides[0]), labelled.take(sides[1]))

    def findings(self, matching: Matching) -> Iterator[dict[str, object]]:
        """The fields of each finding, in order. One that has no meaning is None."""
        job, (references, candidates) = self.job, self._sides
        table = FindingTable(matching, job.reference, job.candidate, job.options.format)
        rows = table.order()
        values = table.values(rows)
        for (ours, theirs), *row in zip(matching.findings[rows, 2:].tolist(), *values, strict=True):
            yield {
                "image": (candidates[theirs] if ours == ABSENT else references[ours]).image,
                "reference": None if ours == ABSENT else references[ours],
                "candidate": None if theirs == ABSENT else candidates[theirs],
            } | dict(zip(values._fields, row, strict=True))


def _ranks(values: Iterable[object]) -> Indices:
    names = list(map(str, values))
    rank_of = {name: rank for rank, name in enumerate(sorted(set(names)))}
    return np.fromiter(map(rank_of.__getitem__, names), np.int32, len(names))
