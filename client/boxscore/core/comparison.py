"""The findings and matches of a comparison, and the numbers that its rules test."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from boxscore.core.attributes import ComparedAttribute, find_attribute
from boxscore.core.columns import Categorical, concat_categoricals
from boxscore.core.findings import FindingTable, count_kinds
from boxscore.core.jobs import LabelledBoxes
from boxscore.core.results import FINDING_METRICS, Matching, finding_rows
from boxscore.core.rules import ATTRIBUTES, Measure, Rule
from boxscore.core.sizes import SIZES, size_classes
from boxscore.core.tally import TOTALS, Tallies, Tally, by_rising_iou
from boxscore.core.types import Floats, Indices, Mask


class AddedFindings(NamedTuple):
    """Findings of one kind that the engine's matching does not have, and that change no total."""

    kind: str
    references: Indices
    """The row of each finding's reference, or ABSENT."""
    candidates: Indices
    """The row of each finding's candidate, or ABSENT."""
    ious: Floats
    """The IoU of each finding's two boxes, or NaN."""
    details: Mapping[str, Categorical]
    """The findings' part of `FindingTable.details`."""


@dataclass(frozen=True, eq=False)
class ComparisonTable(FindingTable):
    """The findings of a comparison together with its matches, which precision and recall need."""

    matching: Matching
    """The engine's result, which the findings come from."""
    in_pixels: Mask
    """Whether the boxes of each image are in pixels. Only those have a size, such as "small"."""
    attributes: Mapping[str, ComparedAttribute] = field(default_factory=dict)
    """The attributes on which the matches were compared, by name."""

    @classmethod
    def of(
        cls,
        matching: Matching,
        reference: LabelledBoxes,
        candidate: LabelledBoxes,
        box_format: str,
        classes: Sequence[str],
        in_pixels: Mask,
    ) -> Self:
        """Makes the table from a matching and the two sides' boxes that were matched."""
        found = matching.findings, matching.finding_scores
        return cls(*found, reference, candidate, box_format, classes, matching, in_pixels)

    def with_attributes(self, attributes: Mapping[str, ComparedAttribute]) -> Self:
        """Returns the table with these attributes, and a finding for each value that differs."""
        added = []
        for name, one in attributes.items():
            rows = np.flatnonzero(one.differs)
            details = {
                "attribute": Categorical([name], np.zeros(len(rows), np.int32)),
                "reference_value": one.reference.take(rows),
                "candidate_value": one.candidate.take(rows),
            }
            references, candidates = self.matching.matches[rows].T
            ious = self.matching.match_ious[rows]
            added.append(AddedFindings("wrong_attribute", references, candidates, ious, details))
        return replace(self.with_findings(added), attributes=attributes)

    def with_findings(self, added: Sequence[AddedFindings]) -> Self:
        """Returns the table with further findings after its own."""
        if not (added := [one for one in added if len(one.ious)]):
            return self
        rows = [self.findings, *(finding_rows(*one[:3]) for one in added)]
        scores = np.full((sum(map(len, rows[1:])), len(FINDING_METRICS)), np.nan)
        scores[:, 0] = np.concatenate([one.ious for one in added])
        each = [self.details, *(one.details for one in added)]
        details = {
            name: concat_categoricals([one.get(name) for one in each], list(map(len, rows)))
            for name in set[str]().union(*each)
        }
        return replace(
            self, findings=np.vstack(rows), scores=np.vstack([self.scores, scores]), details=details
        )

    def class_tallies(self) -> Tallies:
        """Counts the matches and the unmatched boxes of each class."""
        labels = self.reference.label, self.candidate.label
        return Tallies.of(self._by_iou, *labels, len(self.classes))

    def image_tallies(self) -> Tallies:
        """Counts the matches and the unmatched boxes on each image."""
        images = self.reference.image, self.candidate.image
        return Tallies.of(self._by_iou, *images, len(self.in_pixels))

    def size_tallies(self) -> dict[str, Tally]:
        """Counts the matches and the unmatched boxes of each size, such as "small"."""
        tallies = Tallies.of(self._by_iou, *self._sizes, len(SIZES) + 1)
        return dict(zip(SIZES, tallies.each(), strict=False))

    def boxes_under(self, rule: Rule) -> tuple[Mask, Mask]:
        """Tells for each reference and each candidate whether it has the rule's class and size."""
        label, size = self.label_of(rule.label or ""), rule.name.partition(".")[0]
        reference, candidate = (
            np.full(len(side.label), True) if rule.label is None else side.label == label
            for side in (self.reference, self.candidate)
        )
        if size in SIZES:
            reference &= self._sizes[0] == list(SIZES).index(size)
            candidate &= self._sizes[1] == list(SIZES).index(size)
        return reference, candidate

    def attribute_under(self, rule: Rule) -> ComparedAttribute | None:
        """Returns the attribute whose accuracy the rule tests, or None if it was not compared."""
        return find_attribute(self.attributes, rule.name.removeprefix(ATTRIBUTES))

    def measure(self, rule: Rule) -> Measure:
        """Returns the number that a rule tests: a total, a count of findings or an accuracy."""
        references, candidates = self.boxes_under(rule)
        if rule.name.startswith(ATTRIBUTES):
            attribute = self.attribute_under(rule)
            score = attribute and attribute.take(references[self.matching.matches[:, 0]]).score()
            return Measure(score.accuracy if score else None, bool(score and not score.compared))
        groups = references.astype(np.int8), candidates.astype(np.int8)
        tally, name = Tallies.of(self._by_iou, *groups, 2).at(1), rule.name.rpartition(".")[2]
        if name in TOTALS:
            return Measure(getattr(tally, name), tally.is_empty)
        return Measure(count_kinds(self.kinds_of(rule.label), [name])[name], tally.is_empty)

    @cached_property
    def _by_iou(self) -> Matching:
        """The matching in the order that every tally needs, so that it is sorted only once."""
        return by_rising_iou(self.matching)

    @cached_property
    def _sizes(self) -> tuple[Indices, Indices]:
        """The size class of each reference and each candidate, or 3 if it is not in pixels."""
        reference, candidate = (
            np.where(
                self.in_pixels[side.image],
                size_classes(side.boxes, self.box_format),
                len(SIZES),
            )
            for side in (self.reference, self.candidate)
        )
        return reference, candidate
