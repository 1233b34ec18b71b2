"""Compares two sets of annotations. Each step works on all images at once.

In the edges between boxes, a row is a candidate and a column is a reference.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from boxscore.core.columns import take_present
from boxscore.core.jobs import CompareJob, LabelledBoxes, ScoreJob
from boxscore.core.layouts import is_upright
from boxscore.core.options import NEAR_PERFECT, NEARBY, TIE, TIGHT, score_options
from boxscore.core.results import (
    ABSENT,
    FINDING_METRICS,
    Matching,
    ScoreResult,
    SparseScores,
    finding_rows,
)
from boxscore.core.types import Array, Floats, Indices
from boxscore.core.vocabulary import KINDS, ROTATED, supported
from boxscore_server.engine.cpu.worker import CpuWorker
from boxscore_server.engine.matching.assignment import assign
from boxscore_server.engine.matching.identical import find_twins
from boxscore_server.engine.matching.overlaps import OverlapFinder


class _Side:
    def __init__(self, side: LabelledBoxes, format: str, cpu: CpuWorker) -> None:
        self.boxes, _, self.labels, crowds = side
        # Only a valid box with an area scores 1 against itself.
        valid = _score(cpu, format, ["iou"], self.boxes, self.boxes).values[0] > 0
        self.invalid = np.flatnonzero(~valid)
        self.crowds = valid & crowds
        self.unused = valid
        """The boxes that no step has used yet."""

    def order(self, boxes: Indices) -> list[Array]:
        """Keys for lexsort: the label, then the coordinates, then the position."""
        return [boxes, *self.boxes[boxes].T[::-1], self.labels[boxes]]


class _Matcher:
    def __init__(self, job: CompareJob, cpu: CpuWorker) -> None:
        self._job, self._cpu = job, cpu
        self._finder = OverlapFinder(job, cpu.threads)
        self._format, self._threshold = job.options
        self._reference = _Side(job.reference, self._format, cpu)
        self._candidate = _Side(job.candidate, self._format, cpu)
        ours, theirs = self._reference.invalid, self._candidate.invalid
        twins = find_twins(job.reference.take(ours), job.candidate.take(theirs))
        self._invalid_twins = take_present(ours, twins, ABSENT)

    def match(self) -> Matching:
        reference, candidate, threshold = self._reference, self._candidate, self._threshold
        job, near = self._job, self._finder.near
        reference.unused &= ~reference.crowds
        crowds = near("iou", threshold, job.candidate, candidate.crowds, reference.crowds)
        candidate.unused[crowds.rows] = False

        close = self._finder.of_any_label()
        alike = candidate.labels[close.rows] == reference.labels[close.columns]
        agreeing = close.take(alike)

        # A near-perfect pair is never broken up to make two poor ones.
        best = self._pair_up(agreeing.take(agreeing.scores >= NEAR_PERFECT - TIE))
        matches = SparseScores.concatenate([best, self._pair_up(agreeing)])
        matched = np.zeros_like(reference.unused)
        matched[matches.columns] = True

        repeats = near("iou", NEAR_PERFECT, job.reference, reference.unused, matched).rows
        reference.unused[repeats] = False

        in_crowds = near("ioa", threshold, job.candidate, candidate.unused, reference.crowds)
        ignored = np.unique(in_crowds.rows)
        candidate.unused[ignored] = False
        paired = {
            "loose": matches.take(matches.scores < TIGHT - TIE),
            "wrong_label": self._pair_up(close.take(~alike)),
            "duplicate": self._closest(agreeing.take(matched[agreeing.columns])),
            "misplaced": self._pair_up(
                near("iou", NEARBY, job.candidate, candidate.unused, reference.unused)
            ),
        }
        findings = np.concatenate(
            [
                *(finding_rows(kind, edges.columns, edges.rows) for kind, edges in paired.items()),
                finding_rows("missing", np.flatnonzero(reference.unused), ABSENT),
                finding_rows("extra", ABSENT, np.flatnonzero(candidate.unused)),
                finding_rows("invalid", reference.invalid, ABSENT),
                finding_rows("invalid", self._invalid_twins, candidate.invalid),
                finding_rows("reference_duplicate", np.unique(repeats), ABSENT),
            ]
        )
        return Matching(
            np.column_stack([matches.columns, matches.rows]).astype(np.int32, copy=False),
            matches.scores,
            ignored.astype(np.int32),
            findings,
            self._measure(findings),
        )

    def _pair_up(self, edges: SparseScores) -> SparseScores:
        reference, candidate = self._reference, self._candidate
        free = edges.take(candidate.unused[edges.rows] & reference.unused[edges.columns])
        pairs = assign(free, candidate.order, reference.order, self._job.raise_if_stopped)
        candidate.unused[pairs.rows] = reference.unused[pairs.columns] = False
        return pairs

    def _closest(self, edges: SparseScores) -> SparseScores:
        """Uses each leftover candidate with its best reference, which others may share."""
        edges = edges.take(self._candidate.unused[edges.rows])
        edges = edges.take(np.lexsort([*self._reference.order(edges.columns), -edges.scores]))
        closest = edges.take(np.unique(edges.rows, return_index=True)[1])
        self._candidate.unused[closest.rows] = False
        return closest

    def _measure(self, findings: NDArray[np.int32]) -> NDArray[np.float64]:
        """The scores of the findings with two boxes. It also fills in their grades."""
        scores = np.full((len(findings), len(FINDING_METRICS)), np.nan)
        kinds, _, references, candidates = findings.T
        has_both = (references != ABSENT) & (candidates != ABSENT)
        both = np.flatnonzero(has_both & (kinds != KINDS["invalid"]))
        pred, target = (
            self._candidate.boxes[findings[both, 3]],
            self._reference.boxes[findings[both, 2]],
        )
        metrics = supported(FINDING_METRICS, self._format)
        result = _score(self._cpu, self._format, metrics, pred, target)
        for name, values in result.scores.items():
            scores[both, FINDING_METRICS.index(name)] = values
        # A grade judges position alone, so it would flatter a wrong label or a duplicate.
        is_graded = (kinds[both] == KINDS["loose"]) | (kinds[both] == KINDS["misplaced"])
        findings[both, 1] = result.grade_codes * is_graded
        if self._format == ROTATED:
            upright = is_upright(pred) & is_upright(target)
            sides = (np.ascontiguousarray(side[upright, :4]) for side in (pred, target))
            scores[both[upright]] = _score(self._cpu, "cxcywh", FINDING_METRICS, *sides).values.T
        return scores


def compare(job: CompareJob, cpu: CpuWorker) -> Matching:
    return _Matcher(job, cpu).match()


def _score(cpu: CpuWorker, format: str, metrics: Sequence[str], *sides: Floats) -> ScoreResult:
    return cpu.score(ScoreJob(score_options(format, metrics), sides[0], sides[1]))
