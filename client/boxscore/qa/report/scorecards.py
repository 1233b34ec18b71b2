"""How each annotator did, and what they most need to change."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from boxscore.core.findings import ComparisonTable, edge_moves
from boxscore.core.layouts import EDGES
from boxscore.core.options import TIGHT_IOU
from boxscore.core.tally import Tallies, Tally
from boxscore.core.types import Floats, Indices
from boxscore.core.vocabulary import FINDING_KINDS
from boxscore.qa.alignment import Alignment
from boxscore.qa.model.geometry import Geometry

SLIGHT = 0.05
"""A bias under this share of a box's side is not worth naming."""

# What a finding of each kind says of its annotator, and about how much IoU it costs.
_HABITS = {
    "missing": ("misses objects", 1),
    "extra": ("draws extra boxes", 1),
    "wrong_label": ("confuses classes", 1),
    "misplaced": ("misplaces boxes", 1),
    "duplicate": ("draws objects twice", 1),
    "invalid": ("leaves invalid boxes", 1),
    "loose": ("draws loose boxes", 1 - TIGHT_IOU),
}
_BIASES = (("small", "large"), ("far left", "far right"), ("high", "low"))


class Scorecard(NamedTuple):
    name: str
    images: int
    tally: Tally
    findings: dict[str, int]
    shift: dict[str, float] | None
    """For each edge, the mean pixels by which theirs lies right of or below the reference's."""
    typical: str | None
    """The habit that costs them the most IoU, in words."""

    def as_dict(self) -> dict[str, Any]:
        fields = self._asdict()
        return {"name": self.name, "images": self.images, **fields.pop("tally").as_dict(), **fields}


def scorecards(alignment: Alignment, table: ComparisonTable, images: Tallies) -> list[Scorecard]:
    """The lowest F1 first. Those with no box to score come last."""
    names, done_by = alignment.images.annotator
    if not names:
        return []
    count = len(names) + 1
    person = done_by % count  # The spare last one takes the images that nobody did.
    keys, kinds = table.keys(), len(FINDING_KINDS) + 1
    findings = np.bincount(person[keys.image] * kinds + keys.kind, minlength=count * kinds)

    references, candidates = table.matching.matches.T
    image = table.reference.image[references]
    ours, theirs = (
        alignment.reference.geometry.take(references),
        alignment.candidate.geometry.take(candidates),
    )
    moves = -edge_moves(ours.coordinates, theirs.coordinates, table.box_format)
    is_known = alignment.images.in_pixels[image] & ~np.isnan(moves[:, 0])
    shifts = _means(moves[is_known], person[image][is_known], count).round(3) + 0.0
    biases = _biases(ours, theirs, person[image], count)

    cards = []
    for name, done, tally, counts, shift, bias in zip(
        names,
        np.bincount(person, minlength=count).tolist(),
        images.summed(person, count).each(),
        findings.reshape(count, kinds)[:, 1:].tolist(),
        shifts.tolist(),
        biases.tolist(),
        strict=False,
    ):
        by_kind = dict(zip(FINDING_KINDS, counts, strict=True))
        cost, habit = max(_habits(by_kind, bias, tally.tp), key=lambda habit: habit[0])
        by_edge = None if np.isnan(shift[0]) else dict(zip(EDGES, shift, strict=True))
        cards.append(Scorecard(name, done, tally, by_kind, by_edge, habit if cost else None))
    return sorted(cards, key=_rank)


def _rank(card: Scorecard) -> tuple[object, ...]:
    tally = card.tally
    mean_iou = round(tally.mean_iou or 0, 9)
    return tally.is_empty, tally.f1, mean_iou, -tally.fp - tally.fn, card.name


def _biases(ours: Geometry, theirs: Geometry, person: Indices, count: int) -> Floats:
    """Each person's mean error in log size, x and y, in sides. 0 if it is slight or chance."""
    size = np.log(theirs.areas() / ours.areas()) / 2
    offsets = (theirs.centres() - ours.centres()) / np.column_stack(ours.sides())
    errors = np.column_stack([size, offsets])
    means, matched = _means(errors, person, count), np.bincount(person, minlength=count)[:, None]
    variances = _means(errors**2, person, count) - means**2
    is_clear = (matched > 2) & (means**2 * (matched - 1) > 3**2 * variances)
    return np.where(is_clear & (np.abs(means) > SLIGHT), means, 0).round(9)


def _habits(
    findings: dict[str, int], bias: list[float], matches: int
) -> Iterator[tuple[float, str]]:
    """Each with its cost. An error in size or place costs about twice its share of a side."""
    for at, (error, words) in enumerate(zip(bias, _BIASES, strict=True)):
        share = error if at else np.expm1(error)
        yield 2 * abs(error) * matches, f"draws boxes {abs(share):.0%} too {words[error > 0]}"
    for kind, (habit, cost) in _HABITS.items():
        yield cost * findings[kind], habit


@np.errstate(invalid="ignore")
def _means(values: Floats, groups: Indices, count: int) -> Floats:
    sums = np.column_stack([np.bincount(groups, column, count) for column in values.T])
    return np.asarray(sums / np.bincount(groups, minlength=count)[:, None])
