"""Scores each annotator, and names the habit that they most need to change."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from boxscore.core.attributes import AttributeScore
from boxscore.core.comparison import ComparisonTable
from boxscore.core.findings import edge_moves
from boxscore.core.layouts import EDGES
from boxscore.core.options import TIGHT_IOU
from boxscore.core.tally import Tallies, Tally
from boxscore.core.types import Floats, Indices
from boxscore.core.vocabulary import ALL_FINDING_KINDS
from boxscore.qa.alignment import Alignment
from boxscore.qa.model.geometry import Geometry
from boxscore.qa.report.meanings import MEANINGS

LEAST_BIAS = 0.05
"""The smallest systematic error that is worth naming, as a fraction of a box's side."""

_HABITS = {
    "missing": ("misses objects", 1),
    "extra": ("draws extra boxes", 1),
    "wrong_label": ("confuses classes", 1),
    "misplaced": ("misplaces boxes", 1),
    "duplicate": ("draws objects twice", 1),
    "invalid": ("leaves invalid boxes", 1),
    "loose": ("draws loose boxes", 1 - TIGHT_IOU),
    "wrong_attribute": ("gets attributes wrong", 1 - TIGHT_IOU),
}
"""The habit that each kind of finding shows, and about how much IoU one such finding costs."""
_BIASES = (("small", "large"), ("far left", "far right"), ("high", "low"))
"""The words for a negative and a positive error in size, in x and in y."""


class Scorecard(NamedTuple):
    """How well one annotator did against a reference, or against the other annotators."""

    name: str
    images: int
    """How many of the scored images they annotated."""
    tally: Tally
    """The counts of their matched and unmatched boxes, with precision, recall and F1."""
    findings: dict[str, int]
    """How many findings of each kind their images have."""
    shift: dict[str, float] | None
    """The mean pixels by which each edge of their matched boxes lies right of or below the
    reference's, by the edge's name. None if no match is upright and in pixels."""
    typical: str | None
    """The habit that costs them the most IoU, such as "misses objects", or None."""
    attributes: dict[str, AttributeScore]
    """How far their matched boxes agree in each attribute that was compared, by its name."""

    def as_dict(self) -> dict[str, Any]:
        """Returns the fields, ready for JSON, with the tally's counts and rates among them."""
        fields = self._asdict()
        fields["attributes"] = {name: one.as_dict() for name, one in self.attributes.items()}
        return {"name": self.name, "images": self.images, **fields.pop("tally").as_dict(), **fields}


def scorecards(
    alignment: Alignment, table: ComparisonTable, image_tallies: Tallies
) -> list[Scorecard]:
    """Returns a scorecard for each of the candidate's annotators, the lowest F1 first.

    Annotators with no box to score come last. `image_tallies` has the counts on each row of
    `alignment.images`.
    """
    names, done_by = alignment.images.annotator
    if not names:
        return []
    count = len(names) + 1
    # Images with no annotator have the code −1, and so go to an extra, last one.
    person = done_by % count
    keys, kinds = table.keys(), len(ALL_FINDING_KINDS) + 1
    findings = np.bincount(person[keys.image] * kinds + keys.kind, minlength=count * kinds)

    references, candidates = table.matching.matches.T
    image = table.reference.image[references]
    reference, candidate = (
        alignment.reference.geometry.take(references),
        alignment.candidate.geometry.take(candidates),
    )
    moves = -edge_moves(reference.coordinates, candidate.coordinates, table.box_format)
    is_known = alignment.images.in_pixels[image] & ~np.isnan(moves[:, 0])
    shifts = _means(moves[is_known], person[image][is_known], count).round(3) + 0.0
    biases = _biases(reference, candidate, person[image], count)

    cards = []
    for name, own, done, tally, counts, shift, bias in zip(
        names,
        np.split(np.argsort(person[image]), np.bincount(person[image], None, count).cumsum()),
        np.bincount(person, minlength=count).tolist(),
        image_tallies.summed(person, count).each(),
        findings.reshape(count, kinds).tolist(),
        shifts.tolist(),
        biases.tolist(),
        strict=False,
    ):
        by_kind = {kind: counts[ALL_FINDING_KINDS[kind]] for kind in MEANINGS}
        cost, habit = max(_habits(by_kind, bias, tally.tp), key=lambda habit: habit[0])
        by_edge = None if np.isnan(shift[0]) else dict(zip(EDGES, shift, strict=True))
        attributes = {key: one.take(own).score() for key, one in table.attributes.items()}
        cards.append(
            Scorecard(name, done, tally, by_kind, by_edge, habit if cost else None, attributes)
        )
    return sorted(cards, key=_sort_key)


def _sort_key(card: Scorecard) -> tuple[object, ...]:
    """Returns the key that sorts scorecards by rising F1 and then mean IoU, empty ones last."""
    tally = card.tally
    mean_iou = round(tally.mean_iou or 0, 9)
    return tally.is_empty, tally.f1, mean_iou, -tally.fp - tally.fn, card.name


def _biases(reference: Geometry, candidate: Geometry, annotator: Indices, count: int) -> Floats:
    """Returns the systematic errors of each of `count` annotators in matched boxes, as count×3.

    The columns are the log of the size ratio, and the shifts in x and y as fractions of the box's
    sides. An error is 0 if it is slight, or could be chance.
    """
    size = np.log(candidate.areas() / reference.areas()) / 2
    offsets = (candidate.centres() - reference.centres()) / np.column_stack(reference.sides())
    errors = np.column_stack([size, offsets])
    means, matched = (
        _means(errors, annotator, count),
        np.bincount(annotator, minlength=count)[:, None],
    )
    variances = _means(errors**2, annotator, count) - means**2
    is_clear = (matched > 2) & (means**2 * (matched - 1) > 3**2 * variances)
    return np.where(is_clear & (np.abs(means) > LEAST_BIAS), means, 0).round(9)


def _habits(
    findings: dict[str, int], bias: list[float], matches: int
) -> Iterator[tuple[float, str]]:
    """Yields each possible habit of one annotator, as the IoU that it costs them and its words.

    `bias` is their row of `_biases`. An error in size or position costs about twice its share of a
    side in each of their `matches`.
    """
    for at, (error, words) in enumerate(zip(bias, _BIASES, strict=True)):
        share = error if at else np.expm1(error)
        yield 2 * abs(error) * matches, f"draws boxes {abs(share):.0%} too {words[error > 0]}"
    for kind, (habit, cost) in _HABITS.items():
        yield cost * findings[kind], habit


@np.errstate(invalid="ignore")
def _means(values: Floats, groups: Indices, count: int) -> Floats:
    """Averages the rows of N×K values within each of `count` groups. An empty group gets NaN."""
    sums = np.column_stack([np.bincount(groups, column, count) for column in values.T])
    return np.asarray(sums / np.bincount(groups, minlength=count)[:, None])
