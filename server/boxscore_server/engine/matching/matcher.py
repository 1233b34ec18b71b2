"""Compares two sets of annotations. Each step works on all images at once.

In the edges between boxes, a row is a candidate and a column is a reference.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from boxscore.core import limits
from boxscore.core.jobs import CompareJob, LabelledBoxes, ScoreJob, image_groups
from boxscore.core.layouts import is_upright
from boxscore.core.options import matrix_options, score_options
from boxscore.core.results import ABSENT, FINDING_METRICS, Matching, ScoreResult, SparseScores
from boxscore.core.types import Array, Floats, Indices, Mask
from boxscore.core.vocabulary import KINDS, ROTATED, supported
from boxscore.errors import TooLargeError
from boxscore_server.engine.cpu.search import search
from boxscore_server.engine.cpu.worker import CpuWorker
from boxscore_server.engine.matching.assignment import assign
from boxscore_server.geometry.metrics import meets

NEAR_PERFECT, TIGHT, NEARBY = 0.9, 0.75, 0.1


class _Side:
    def __init__(self, side: LabelledBoxes, format: str, cpu: CpuWorker) -> None:
        self.boxes, self.images, self.labels, crowds = side
        # Only a valid box with an area scores 1 against itself.
        valid = _score(cpu, format, ["iou"], self.boxes, self.boxes).values[0] > 0
        self.invalid = np.flatnonzero(~valid)
        self.crowds = valid & crowds
        self.unused = valid & ~crowds
        """The boxes that no step has used yet."""

    def order(self, boxes: Indices) -> list[Array]:
        """Keys for lexsort: the label, then the coordinates, then the position."""
        return [boxes, *self.boxes[boxes].T[::-1], self.labels[boxes]]


class _Matcher:
    def __init__(self, job: CompareJob, cpu: CpuWorker) -> None:
        self._cpu = cpu
        self._groups = job.groups
        self._format, self._threshold = job.options
        self._reference = _Side(job.reference, self._format, cpu)
        self._candidate = _Side(job.candidate, self._format, cpu)

    def match(self) -> Matching:
        reference, candidate, threshold = self._reference, self._candidate, self._threshold
        close = self._search("iou", threshold, candidate.boxes, reference.boxes, self._groups)
        alike = self._same_label(close)
        agreeing = close.take(alike)

        # A near-perfect pair is never broken up to make two poor ones.
        best = self._pair_up(agreeing.take(meets(agreeing.scores, NEAR_PERFECT)))
        matches = SparseScores.concatenate([best, self._pair_up(agreeing)])
        matched = np.zeros_like(reference.unused)
        matched[matches.columns] = True

        ignored = np.unique(self._leftovers_near("ioa", threshold, reference.crowds).rows)
        candidate.unused[ignored] = False
        paired = {
            "loose": matches.take(~meets(matches.scores, TIGHT)),
            "wrong_label": self._pair_up(close.take(~alike)),
            "duplicate": self._closest(agreeing.take(matched[agreeing.columns])),
            "misplaced": self._pair_up(self._leftovers_near("iou", NEARBY, reference.unused)),
        }
        findings = np.concatenate(
            [
                *(_findings(kind, edges.columns, edges.rows) for kind, edges in paired.items()),
                _findings("missing", np.flatnonzero(reference.unused), ABSENT),
                _findings("extra", ABSENT, np.flatnonzero(candidate.unused)),
                _findings("invalid", reference.invalid, ABSENT),
                _findings("invalid", ABSENT, candidate.invalid),
            ]
        )
        return Matching(
            np.column_stack([matches.columns, matches.rows]).astype(np.int32, copy=False),
            matches.scores,
            ignored.astype(np.int32),
            findings,
            self._measure(findings),
        )

    def _same_label(self, edges: SparseScores) -> Mask:
        same = self._candidate.labels[edges.rows] == self._reference.labels[edges.columns]
        return np.asarray(same)

    def _pair_up(self, edges: SparseScores) -> SparseScores:
        reference, candidate = self._reference, self._candidate
        free = edges.take(candidate.unused[edges.rows] & reference.unused[edges.columns])
        pairs = assign(free, candidate.order, reference.order)
        candidate.unused[pairs.rows] = reference.unused[pairs.columns] = False
        return pairs

    def _closest(self, edges: SparseScores) -> SparseScores:
        """Uses each leftover candidate with its best reference, which others may share."""
        edges = edges.take(self._candidate.unused[edges.rows])
        edges = edges.take(np.lexsort([*self._reference.order(edges.columns), -edges.scores]))
        closest = edges.take(np.unique(edges.rows, return_index=True)[1])
        self._candidate.unused[closest.rows] = False
        return closest

    def _leftovers_near(self, metric: str, threshold: float, among: Mask) -> SparseScores:
        """Edges from leftover candidates to those of the references with the same label."""
        reference, candidate = self._reference, self._candidate
        rows, columns = np.flatnonzero(candidate.unused), np.flatnonzero(among)
        groups = image_groups(candidate.images[rows], reference.images[columns])
        sides = candidate.boxes[rows], reference.boxes[columns]
        found = self._search(metric, threshold, *sides, groups)
        edges = SparseScores(rows[found.rows], columns[found.columns], found.scores)
        return edges.take(self._same_label(edges))

    def _search(
        self, metric: str, threshold: float, pred: Floats, target: Floats, groups: Indices
    ) -> SparseScores:
        options = matrix_options(self._format, metric, threshold=threshold)
        try:
            return search(options, pred, target, groups, self._cpu.threads)
        except TooLargeError:
            raise TooLargeError(
                f"over {limits.MATRIX_VALUES:,} pairs of boxes overlap by {metric} {threshold:g}, "
                "which is the limit; remove piles of near-identical boxes, as NMS does"
            ) from None

    def _measure(self, findings: NDArray[np.int32]) -> NDArray[np.float64]:
        """The scores of the findings with two boxes. It also fills in their grades."""
        scores = np.full((len(findings), len(FINDING_METRICS)), np.nan)
        both = np.flatnonzero((findings[:, 2] != ABSENT) & (findings[:, 3] != ABSENT))
        pred, target = (
            self._candidate.boxes[findings[both, 3]],
            self._reference.boxes[findings[both, 2]],
        )
        metrics = supported(FINDING_METRICS, self._format)
        result = _score(self._cpu, self._format, metrics, pred, target)
        for name, values in result.scores.items():
            scores[both, FINDING_METRICS.index(name)] = values
        findings[both, 1] = result.grade_codes
        if self._format == ROTATED:
            upright = is_upright(pred) & is_upright(target)
            sides = (np.ascontiguousarray(side[upright, :4]) for side in (pred, target))
            scores[both[upright]] = _score(self._cpu, "cxcywh", FINDING_METRICS, *sides).values.T
        return scores


def compare(job: CompareJob, cpu: CpuWorker) -> Matching:
    return _Matcher(job, cpu).match()


def _score(cpu: CpuWorker, format: str, metrics: Sequence[str], *sides: Floats) -> ScoreResult:
    return cpu.score(ScoreJob(score_options(format, metrics), sides[0], sides[1]))


def _findings(kind: str, references: Indices | int, candidates: Indices | int) -> NDArray[np.int32]:
    columns = np.broadcast_arrays(KINDS[kind], 0, references, candidates)
    return np.column_stack(columns).astype(np.int32)
