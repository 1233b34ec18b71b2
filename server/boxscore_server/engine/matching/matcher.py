"""Matches candidates to references, and sorts the other boxes into findings.

Each step works on all images at once. An edge is a pair of overlapping boxes, whose row is the
candidate and whose column is the reference.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from boxscore.core.columns import take_present
from boxscore.core.criteria import REGION_IOA, CompareOptions
from boxscore.core.jobs import CompareJob, LabelledBoxes, ScoreJob
from boxscore.core.layouts import LAYOUTS
from boxscore.core.options import (
    MISPLACED_IOU,
    PIXEL_TOLERANCE,
    SAME_BOX_IOU,
    TIGHT_IOU,
    TOLERANCE,
    score_options,
)
from boxscore.core.results import (
    ABSENT,
    FINDING_METRICS,
    Matching,
    ScoreResult,
    SparseScores,
    finding_rows,
)
from boxscore.core.types import Array, Floats, Indices, Mask
from boxscore.core.vocabulary import FINDING_KINDS, ROTATED, supported
from boxscore_server.engine.cpu.worker import CpuWorker
from boxscore_server.engine.matching.assignment import assign
from boxscore_server.engine.matching.edges import GROWN_IOU, edge_distances
from boxscore_server.engine.matching.identical import find_identical
from boxscore_server.engine.matching.overlaps import OverlapFinder


class _Side:
    """The boxes of the reference or the candidate, and which of them the matching has used up."""

    def __init__(self, side: LabelledBoxes, options: CompareOptions, cpu: CpuWorker) -> None:
        self.labelled, box_format = side, options.format
        self.boxes, _, self.labels, crowds = side
        # Only a valid box with an area scores 1 against itself.
        valid = _score(cpu, box_format, ["iou"], self.boxes, self.boxes).values[0] > 0
        self.invalid = np.flatnonzero(~valid)
        """The indices of the boxes that are invalid or have no area."""
        self.regions = valid & options.criteria.are_regions(self.labels)
        """Whether each box is valid and of a class that the criteria ignore."""
        self.crowds = valid & crowds & ~self.regions
        """Whether each box is a valid crowd."""
        self.unused = valid & ~self.regions
        """Whether each box is valid and has not yet been matched, ignored or put in a finding."""

    def order(self, boxes: Indices) -> list[Array]:
        """Returns `np.lexsort` keys that sort these box indices by class, coordinates and index."""
        return [boxes, *self.boxes[boxes].T[::-1], self.labels[boxes]]


class _Matcher:
    """The state of one comparison, as it goes through the steps of matching."""

    def __init__(self, job: CompareJob, cpu: CpuWorker) -> None:
        self._job, self._cpu = job, cpu
        self._finder = OverlapFinder(job, cpu.threads)
        self._box_format, self._criteria = job.options
        self._reference = _Side(job.reference, job.options, cpu)
        self._candidate = _Side(job.candidate, job.options, cpu)
        references, candidates = self._reference.invalid, self._candidate.invalid
        identical = find_identical(job.reference.take(references), job.candidate.take(candidates))
        self._identical_references = take_present(references, identical, ABSENT)
        """The invalid reference that is the same box as each invalid candidate, or ABSENT."""

    def match(self) -> Matching:
        """Runs every step, and returns the matches, the ignored candidates and the findings."""
        reference, candidate, threshold = self._reference, self._candidate, self._criteria.iou
        job, near = self._job, self._finder.near
        reference.unused &= ~reference.crowds
        crowds = near("iou", threshold, job.candidate, candidate.crowds, reference.crowds)
        candidate.unused[crowds.rows] = False

        close = self._close_pairs()
        alike = candidate.labels[close.rows] == reference.labels[close.columns]
        agreeing = close.take(alike)

        # A near-perfect pair is never broken up to make two poor ones.
        best = self._pair_up(agreeing.take(agreeing.scores >= SAME_BOX_IOU - TOLERANCE))
        matches = SparseScores.concatenate([best, self._pair_up(agreeing)])
        matched = np.zeros_like(reference.unused)
        matched[matches.columns] = True

        repeats = near("iou", SAME_BOX_IOU, job.reference, reference.unused, matched).rows
        reference.unused[repeats] = False

        in_crowds = near("ioa", threshold, job.candidate, candidate.unused, reference.crowds)
        is_ignored = candidate.regions | self._excuse(candidate)
        is_ignored[in_crowds.rows] = True
        candidate.unused &= ~is_ignored
        reference.unused &= ~self._excuse(reference)
        paired = {
            "loose": matches.take(self._are_loose(matches)),
            "wrong_label": self._pair_up(close.take(~alike)),
            "duplicate": self._pair_with_closest(agreeing.take(matched[agreeing.columns])),
            "misplaced": self._pair_up(
                near("iou", MISPLACED_IOU, job.candidate, candidate.unused, reference.unused)
            ),
        }
        findings = np.concatenate(
            [
                *(finding_rows(kind, edges.columns, edges.rows) for kind, edges in paired.items()),
                finding_rows("missing", np.flatnonzero(reference.unused), ABSENT),
                finding_rows("extra", ABSENT, np.flatnonzero(candidate.unused)),
                finding_rows("invalid", reference.invalid, ABSENT),
                finding_rows("invalid", self._identical_references, candidate.invalid),
                finding_rows("reference_duplicate", np.unique(repeats), ABSENT),
            ]
        )
        return Matching(
            np.column_stack([matches.columns, matches.rows]).astype(np.int32, copy=False),
            matches.scores,
            np.flatnonzero(is_ignored).astype(np.int32),
            findings,
            self._score_findings(findings),
        )

    def _close_pairs(self) -> SparseScores:
        """Returns the pairs of any classes that meet the criteria of the reference's class."""
        criteria, reference, candidate = self._criteria, self._reference, self._candidate
        needed = criteria.for_labels("iou", reference.labels)
        if not criteria.per_class:
            close = self._finder.of_any_label(criteria.iou)
        else:
            close = self._finder.of_any_label(needed.min(initial=1))
            close = close.take(close.scores >= needed[close.columns] - TOLERANCE)
        if not criteria.uses("edge_tolerance"):
            return close
        tolerance = criteria.for_labels("edge_tolerance", reference.labels) + PIXEL_TOLERANCE
        among = reference.unused & ~np.isnan(tolerance)
        most = tolerance[among].max(initial=0)
        near = self._finder.near_any_label(
            "iou", GROWN_IOU, candidate.labelled, candidate.unused, among, grow_by=most
        )
        near = near.take(self._edge_distances(near) <= tolerance[near.columns])
        sides = candidate.boxes[near.rows], reference.boxes[near.columns]
        near = near._replace(scores=_score(self._cpu, self._box_format, ["iou"], *sides).values[0])
        is_new = near.scores < needed[near.columns] - TOLERANCE
        return SparseScores.concatenate([close, near.take(is_new)])

    def _are_loose(self, matches: SparseScores) -> Mask:
        """Tells for each match whether it is loose: by its edges if its class has a tolerance."""
        is_loose = matches.scores < TIGHT_IOU - TOLERANCE
        if not self._criteria.uses("edge_tolerance"):
            return is_loose
        labels = self._reference.labels[matches.columns]
        tolerance = self._criteria.for_labels("edge_tolerance", labels) + PIXEL_TOLERANCE
        return np.where(np.isnan(tolerance), is_loose, self._edge_distances(matches) > tolerance)

    def _edge_distances(self, pairs: SparseScores) -> Floats:
        """Returns for each pair the distance in pixels between its two furthest edges."""
        sides = self._reference.boxes[pairs.columns], self._candidate.boxes[pairs.rows]
        return edge_distances(*sides, self._box_format)

    def _excuse(self, side: _Side) -> Mask:
        """Tells for each box whether it is unused, and either too small or inside a region."""
        is_excused: Mask = side.unused & self._criteria.are_too_small(
            side.labels, side.boxes, self._box_format
        )
        inside = self._finder.near_any_label(
            "ioa", REGION_IOA, side.labelled, side.unused, self._reference.regions
        )
        is_excused[inside.rows] = True
        return is_excused

    def _pair_up(self, edges: SparseScores) -> SparseScores:
        """Returns the best one-to-one pairs among edges of unused boxes, and marks them used."""
        reference, candidate = self._reference, self._candidate
        free = edges.take(candidate.unused[edges.rows] & reference.unused[edges.columns])
        pairs = assign(free, candidate.order, reference.order, self._job.raise_if_stopped)
        candidate.unused[pairs.rows] = reference.unused[pairs.columns] = False
        return pairs

    def _pair_with_closest(self, edges: SparseScores) -> SparseScores:
        """Returns each unused candidate's best edge, and marks it used.

        References may be shared.
        """
        edges = edges.take(self._candidate.unused[edges.rows])
        edges = edges.take(np.lexsort([*self._reference.order(edges.columns), -edges.scores]))
        closest = edges.take(np.unique(edges.rows, return_index=True)[1])
        self._candidate.unused[closest.rows] = False
        return closest

    def _score_findings(self, findings: NDArray[np.int32]) -> NDArray[np.float64]:
        """Returns the F×4 scores of the findings' two boxes, with NaN where there is no pair.

        It also writes the grades of loose and misplaced boxes into `findings`.
        """
        scores = np.full((len(findings), len(FINDING_METRICS)), np.nan)
        kinds, _, references, candidates = findings.T
        has_both = (references != ABSENT) & (candidates != ABSENT)
        both = np.flatnonzero(has_both & (kinds != FINDING_KINDS["invalid"]))
        pred, target = (
            self._candidate.boxes[findings[both, 3]],
            self._reference.boxes[findings[both, 2]],
        )
        metrics = supported(FINDING_METRICS, self._box_format)
        result = _score(self._cpu, self._box_format, metrics, pred, target)
        for name, values in result.scores.items():
            scores[both, FINDING_METRICS.index(name)] = values
        # A grade judges position alone, so it would flatter a wrong label or a duplicate.
        is_graded = (kinds[both] == FINDING_KINDS["loose"]) | (
            kinds[both] == FINDING_KINDS["misplaced"]
        )
        findings[both, 1] = np.where(is_graded, result.grade_codes, 0)
        if self._box_format == ROTATED:
            upright = LAYOUTS[ROTATED].is_upright(pred) & LAYOUTS[ROTATED].is_upright(target)
            sides = (np.ascontiguousarray(side[upright, :4]) for side in (pred, target))
            scores[both[upright]] = _score(self._cpu, "cxcywh", FINDING_METRICS, *sides).values.T
        return scores


def compare(job: CompareJob, cpu: CpuWorker) -> Matching:
    """Matches the job's candidates to its references, image by image, and finds the mistakes."""
    return _Matcher(job, cpu).match()


def _score(cpu: CpuWorker, box_format: str, metrics: Sequence[str], *sides: Floats) -> ScoreResult:
    """Scores two arrays of boxes, predictions and then targets, in pairs with these metrics."""
    return cpu.score(ScoreJob(score_options(box_format, metrics), sides[0], sides[1]))
