"""Comparisons in readable form, for gRPC and JSON alike: named annotations in, findings out."""

from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from boxscore.core import limits
from boxscore.core.arrays import as_boxes, require_width
from boxscore.core.comparison import (
    ABSENT,
    FINDING_METRICS,
    Columns,
    CompareJob,
    CompareOptions,
    Matching,
    edge_moves,
)
from boxscore.core.results import Floats
from boxscore.core.vocabulary import GRADES, KINDS


class Annotation(Protocol):
    @property
    def image(self) -> Any: ...
    @property
    def label(self) -> Any: ...
    @property
    def box(self) -> Sequence[float]: ...
    @property
    def crowd(self) -> bool: ...
    @property
    def id(self) -> Any: ...


def job_from(
    options: CompareOptions, reference: Sequence[Annotation], candidate: Sequence[Annotation]
) -> CompareJob:
    for name, side in (("reference", reference), ("candidate", candidate)):
        require_width((each.box for each in side), name, options.format)
    both = [*reference, *candidate]
    longest = max((len(str(each.id)) for each in both), default=0)
    limits.require_within(limits.ID_CHARACTERS, longest, "characters in an id", "shorten it")
    boxes = as_boxes([each.box[:] for each in both], "box", options.format).astype(np.float64)
    images, labels, ids = (_ranks(map(attrgetter(key), both)) for key in ("image", "label", "id"))
    columns = Columns(boxes, images, labels, np.array([each.crowd for each in both], bool))
    order = np.lexsort((ids, *boxes.T[::-1], labels, images))
    sides = order[order < len(reference)], order[order >= len(reference)]
    given = [[both[index] for index in side.tolist()] for side in sides]
    return CompareJob(options, columns.cut(sides[0]), columns.cut(sides[1]), given)


def findings_of(job: CompareJob, matching: Matching) -> Iterator[dict[str, Any]]:
    """The fields of each finding, by image. One that has no meaning is None."""
    kinds, _, references, candidates = matching.findings.T
    images, moves = np.zeros(len(kinds), np.int32), np.full((len(kinds), 4), np.nan)
    for side, indices in ((job.reference, references), (job.candidate, candidates)):
        images[indices != ABSENT] = side.images[indices[indices != ABSENT]]
    both = (references != ABSENT) & (candidates != ABSENT)
    sides = job.reference.boxes[references[both]], job.candidate.boxes[candidates[both]]
    moves[both] = edge_moves(*sides, job.options.format)

    order = np.lexsort((candidates, references, kinds, images))
    tables = (matching.findings, _with_none(matching.finding_scores), _with_none(moves))
    # With None at the end, the index ABSENT finds no annotation.
    ours, theirs = ([*side, None] for side in job.given)
    for (kind, grade, first, second), scores, move in zip(
        *(table[order].tolist() for table in tables), strict=True
    ):
        yield {
            "image": (theirs[second] if first == ABSENT else ours[first]).image,
            "kind": KINDS.name(kind),
            "reference": ours[first],
            "candidate": theirs[second],
            **dict(zip(FINDING_METRICS, scores, strict=True)),
            "grade": GRADES.name(grade) if grade else None,
            "move": None if move[0] is None else move,
        }


def _ranks(values: Iterable[Any]) -> NDArray[np.int32]:
    names = list(map(str, values))
    rank_of = {name: rank for rank, name in enumerate(sorted(set(names)))}
    return np.fromiter(map(rank_of.__getitem__, names), np.int32, len(names))


def _with_none(numbers: Floats) -> NDArray[Any]:
    boxed = numbers.astype(object)
    boxed[np.isnan(numbers)] = None
    return boxed
