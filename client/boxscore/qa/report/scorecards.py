"""Scores each annotator, and names the habit that they most need to change."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from boxscore.core.attributes import AttributeScore, ComparedAttribute
from boxscore.core.columns import Categorical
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


class AttributeCounts(NamedTuple):
    """What the scores of one attribute in G groups of matches need. Batches of it add up."""

    compared: Indices
    """How many matches were compared in each group."""
    differing: ComparedAttribute
    """The matches whose values differ."""
    group: Indices
    """The group of each of those."""

    @staticmethod
    def of(attribute: ComparedAttribute, group: Indices, count: int) -> "AttributeCounts":
        """Counts the matches in `count` groups. `group` gives the group of each match."""
        compared = np.bincount(group[attribute.is_compared], minlength=count)
        rows = np.flatnonzero(attribute.differs)
        return AttributeCounts(compared, attribute.take(rows), group[rows])

    @staticmethod
    def total(parts: "Sequence[AttributeCounts]") -> "AttributeCounts":
        """Adds up batches whose columns share their lists of values."""
        compared, differing, groups = zip(*parts, strict=True)
        reference, candidate = (
            Categorical(
                differing[0][at].values, np.concatenate([one[at].codes for one in differing])
            )
            for at in (0, 1)
        )
        every = np.ones(len(reference.codes), bool)
        joined = ComparedAttribute(reference, candidate, every, every)
        return AttributeCounts(np.sum(compared, axis=0), joined, np.concatenate(groups))

    def overall(self) -> AttributeScore:
        """Returns the score of all groups together."""
        return _score(int(self.compared.sum()), self.differing)

    def each(self) -> list[AttributeScore]:
        """Returns the score of each group."""
        ends = np.bincount(self.group, minlength=len(self.compared)).cumsum()
        own_rows = np.split(np.argsort(self.group), ends[:-1])
        return [
            _score(count, self.differing.take(rows)) if len(rows) else AttributeScore(count, count)
            for count, rows in zip(self.compared.tolist(), own_rows, strict=True)
        ]


class AnnotatorSums(NamedTuple):
    """The sums that scorecards are made from, with a row for each annotator. Batches add up."""

    images: Indices
    findings: Indices
    """The count of each kind of finding, in the column that its number gives."""
    moves: Floats
    """The sums of the moves of the four edges, and then the count of the matches that have any."""
    errors: Floats
    """The sums of the three errors of `_errors`, and then those of their squares."""
    tallies: Tallies
    attributes: dict[str, AttributeCounts]

    @staticmethod
    def of(alignment: Alignment, table: ComparisonTable, image_tallies: Tallies) -> "AnnotatorSums":
        """Sums up a comparison. `image_tallies` has the counts on each row of its images."""
        names, done_by = alignment.images.annotator
        count = len(names) + 1
        # Images with no annotator have the code −1, and so go to an extra, last one.
        person = done_by % count
        keys, kinds = table.keys(), len(ALL_FINDING_KINDS) + 1
        findings = np.bincount(person[keys.image] * kinds + keys.kind, minlength=count * kinds)

        references, candidates = table.matching.matches.T
        image = table.reference.image[references]
        reference = alignment.reference.geometry.take(references)
        candidate = alignment.candidate.geometry.take(candidates)
        moves = -edge_moves(reference.coordinates, candidate.coordinates, table.box_format)
        is_known = alignment.images.in_pixels[image] & ~np.isnan(moves[:, 0])
        errors, own = _errors(reference, candidate), person[image]
        return AnnotatorSums(
            np.bincount(person, minlength=count),
            findings.reshape(count, kinds),
            _sums(np.column_stack([moves, is_known])[is_known], own[is_known], count),
            _sums(np.hstack([errors, errors**2]), own, count),
            image_tallies.summed(person, count),
            {name: AttributeCounts.of(one, own, count) for name, one in table.attributes.items()},
        )

    @staticmethod
    def total(parts: "Sequence[AnnotatorSums]") -> "AnnotatorSums":
        """Adds up the sums of several batches of images."""
        *arrays, tallies, attributes = zip(*parts, strict=True)
        images, findings, moves, errors = (np.sum(one, axis=0) for one in arrays)
        return AnnotatorSums(
            images,
            findings,
            moves,
            errors,
            Tallies(*(np.sum(one, axis=0) for one in zip(*tallies, strict=True))),
            {key: AttributeCounts.total([one[key] for one in attributes]) for key in attributes[0]},
        )

    @np.errstate(invalid="ignore")
    def scorecards(self, names: Sequence[str]) -> list[Scorecard]:
        """Returns each annotator's scorecard, the lowest F1 first, and those with no box last."""
        shifts = ((self.moves[:, :4] / self.moves[:, 4:]).round(3) + 0.0).tolist()
        biases = _biases(self.errors, self.tallies.tp[:, None]).tolist()
        scores = {key: one.each() for key, one in self.attributes.items()}
        images, findings, cards = self.images.tolist(), self.findings.tolist(), []
        for at, (name, tally) in enumerate(zip(names, self.tallies.each(), strict=False)):
            by_kind = {kind: findings[at][ALL_FINDING_KINDS[kind]] for kind in MEANINGS}
            cost, habit = max(_habits(by_kind, biases[at], tally.tp), key=lambda habit: habit[0])
            shift = None if np.isnan(shifts[at][0]) else dict(zip(EDGES, shifts[at], strict=True))
            attributes = {key: each[at] for key, each in scores.items()}
            typical = habit if cost else None
            cards.append(Scorecard(name, images[at], tally, by_kind, shift, typical, attributes))
        return sorted(cards, key=_sort_key)


def scorecards(
    alignment: Alignment, table: ComparisonTable, image_tallies: Tallies
) -> list[Scorecard]:
    """Returns a scorecard for each of the candidate's annotators, the lowest F1 first.

    `image_tallies` has the counts on each row of `alignment.images`.
    """
    names = list(alignment.images.annotator.values)
    return AnnotatorSums.of(alignment, table, image_tallies).scorecards(names) if names else []


def _score(compared: int, differing: ComparedAttribute) -> AttributeScore:
    """Returns the score of so many compared matches, given those that differ."""
    return AttributeScore(compared, compared - len(differing.differs), differing.score().confusions)


def _sort_key(card: Scorecard) -> tuple[object, ...]:
    """Returns the key that sorts scorecards by rising F1 and then mean IoU, empty ones last."""
    tally = card.tally
    mean_iou = round(tally.mean_iou or 0, 9)
    return tally.is_empty, tally.f1, mean_iou, -tally.fp - tally.fn, card.name


def _errors(reference: Geometry, candidate: Geometry) -> Floats:
    """Returns the errors of M matched boxes, as M×3.

    The columns are the log of the size ratio, and the shifts in x and y as fractions of the box's
    sides.
    """
    size = np.log(candidate.areas() / reference.areas()) / 2
    offsets = (candidate.centres() - reference.centres()) / np.column_stack(reference.sides())
    return np.column_stack([size, offsets])


def _biases(sums: Floats, matched: Indices) -> Floats:
    """Returns each annotator's three systematic errors, from the sums over their matches.

    An error is 0 if it is slight, or could be chance.
    """
    means, squares = np.hsplit(sums / matched, 2)
    variances = squares - means**2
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


def _sums(values: Floats, groups: Indices, count: int) -> Floats:
    """Adds up the rows of N×K values within each of `count` groups."""
    return np.column_stack([np.bincount(groups, column, count) for column in values.T])
