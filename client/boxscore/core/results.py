"""What each kind of job returns."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise, starmap
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from boxscore.core.layouts import width_of
from boxscore.core.options import ScoreOptions
from boxscore.core.types import Array, Floats, Indices, Mask, Rows
from boxscore.core.vocabulary import ALL_KINDS, GRADES, INVALID, KINDS

ABSENT = -1
"""The index of the box that a finding lacks."""
FINDING_METRICS = ("iou", "giou", "diou", "ciou")

_GRADE_NAMES = ("", *GRADES)


class ScoreResult:
    """The scores, losses, grades and gradients of N pairs."""

    def __init__(
        self,
        options: ScoreOptions,
        values: Floats,
        grade_codes: NDArray[np.uint8],
        gradient_values: Floats | None,
    ) -> None:
        self.options = options
        self.values = values
        """A row of N for each metric, then for each loss."""
        self.grade_codes = grade_codes
        """The grades as numbers: 1 poor, 2 good, 3 excellent, 4 invalid."""
        self.gradient_values = gradient_values
        """The gradients of all losses, stacked."""

    @classmethod
    def allocate(cls, options: ScoreOptions, size: int, dtype: DTypeLike) -> Self:
        values = np.empty((len(options.metrics) + len(options.losses), size), dtype)
        gradients = None
        if options.gradients:
            gradients = np.empty((len(options.losses), size, width_of(options.format)), dtype)
        return cls(options, values, np.empty(size, np.uint8), gradients)

    @property
    def scores(self) -> dict[str, Floats]:
        """N scores for each metric."""
        return {name: self.values[row] for row, name in enumerate(self.options.metrics)}

    @property
    def losses(self) -> dict[str, Floats]:
        """N values for each loss."""
        first = len(self.options.metrics)
        return {name: self.values[row] for row, name in enumerate(self.options.losses, first)}

    @property
    def gradients(self) -> dict[str, Floats]:
        """For each loss, d loss / d pred in the format of the boxes: N×4, or N×5 if rotated."""
        if self.gradient_values is None:
            return {}
        return dict(zip(self.options.losses, self.gradient_values, strict=True))

    @cached_property
    def grades(self) -> NDArray[np.str_]:
        """For each pair, "poor", "good", "excellent" or "invalid"."""
        return np.take(_GRADE_NAMES, self.grade_codes)

    @property
    def invalid(self) -> Indices:
        """The indices of the pairs that are NaN because of an invalid box."""
        return np.flatnonzero(self.grade_codes == INVALID)

    def as_dict(self, lists: bool = False) -> dict[str, object]:
        """The arrays, laid out as in the reply of `POST /v1/score`.

        With `lists`, the scores, losses and grades are lists, which a few pairs encode faster as.
        """
        rows, options = iter(self.values.tolist() if lists else self.values), self.options
        arrays: dict[str, object] = {
            "scores": {name: next(rows) for name in options.metrics},
            "losses": {name: next(rows) for name in options.losses},
            "grades": [_GRADE_NAMES[n] for n in self.grade_codes.tolist()]
            if lists
            else self.grades,
        }
        if self.options.gradients:
            arrays["gradients"] = self.gradients
        if self.options.on_invalid == "nan":
            arrays["invalid"] = self.invalid
        return arrays

    def part(self, start: int, stop: int) -> "ScoreResult":
        """A view of some of the pairs."""
        gradients = self.gradient_values
        return ScoreResult(
            self.options,
            self.values[:, start:stop],
            self.grade_codes[start:stop],
            None if gradients is None else gradients[:, start:stop],
        )

    def split(self, sizes: Iterable[int]) -> "list[ScoreResult]":
        return list(starmap(self.part, pairwise(accumulate(sizes, initial=0))))

    def __len__(self) -> int:
        return len(self.grade_codes)

    def __repr__(self) -> str:
        return f"ScoreResult(scores={self.scores}, losses={self.losses}, grades={self.grades!r})"


class SparseScores(NamedTuple):
    """Entries of a score matrix: `pred[rows[i]]` scores `scores[i]` against `target[columns[i]]`.

    They come by row, and within a row by column, or best first if `top_k` was given.
    """

    rows: Indices
    columns: Indices
    scores: Floats

    def take(self, selection: Rows | Mask) -> "SparseScores":
        return SparseScores(self.rows[selection], self.columns[selection], self.scores[selection])

    def shifted(self, rows: int, columns: int) -> "SparseScores":
        return SparseScores(self.rows + np.intp(rows), self.columns + np.intp(columns), self.scores)

    def in_order(self) -> "SparseScores":
        """By row, and within a row by column."""
        return self.take(np.argsort(self.rows.astype(np.int64) << 32 | self.columns))

    def first_of_rows(self, count: int) -> "SparseScores":
        """At most so many entries of each row."""
        keep = np.ones(len(self.rows), bool)
        keep[count:] = self.rows[count:] != self.rows[:-count]
        return self.take(keep)

    @staticmethod
    def concatenate(parts: "list[SparseScores]") -> "SparseScores":
        if len(parts) == 1:
            return parts[0]
        return SparseScores(*map(np.concatenate, zip(*parts, strict=True)))

    @staticmethod
    def by_row(parts: "list[SparseScores]") -> "SparseScores":
        """Merges parts that are each in order. Within a row, an earlier part comes first."""
        entries = SparseScores.concatenate(parts)
        return entries if len(parts) == 1 else entries.take(np.argsort(entries.rows, kind="stable"))

    @staticmethod
    def best_of(columns: Indices, scores: Floats, top_k: int) -> "SparseScores":
        """Ranks tables that hold each row's candidates. A score of −inf marks an empty place."""
        ranks = np.lexsort((columns, -scores))[:, :top_k]
        rows = np.arange(len(ranks)).repeat(ranks.shape[1])
        places = rows * scores.shape[1] + ranks.ravel()
        best = SparseScores(rows, columns.take(places), scores.take(places))
        return best.take(best.scores > -np.inf)


class Matching(NamedTuple):
    """The result of a comparison. Indices point into the two sides' boxes."""

    matches: NDArray[np.int32]
    """Rows of (reference, candidate)."""
    match_ious: Floats
    ignored: NDArray[np.int32]
    """The candidates that lie in a crowd."""
    findings: NDArray[np.int32]
    """Rows of (kind, grade or 0, reference or ABSENT, candidate or ABSENT)."""
    finding_scores: NDArray[np.float64]
    """Rows of FINDING_METRICS, with NaN where one has no meaning."""

    def unmatched(self) -> tuple[Indices, Indices]:
        """The references that count in `fn`, and the candidates that count in `fp`."""
        kinds, _, references, candidates = self.findings.T
        paired = (kinds == KINDS["wrong_label"]) | (kinds == KINDS["misplaced"])
        spare = (kinds == KINDS["extra"]) | (kinds == KINDS["duplicate"])
        spare |= (kinds == KINDS["invalid"]) & (references == ABSENT)
        return references[paired | (kinds == KINDS["missing"])], candidates[paired | spare]

    def shifted(self, references: int, candidates: int) -> "Matching":
        """With these amounts added to the indices."""
        steps, findings = np.array([references, candidates], np.int32), self.findings.copy()
        findings[:, 2:] += steps * (findings[:, 2:] != ABSENT)
        return self._replace(
            matches=self.matches + steps, ignored=self.ignored + steps[1], findings=findings
        )

    def renumbered(self, references: Indices, candidates: Indices) -> "Matching":
        """With each box's index replaced by its entry in these."""
        matches, findings = self.matches.copy(), self.findings.copy()
        for side, rows in enumerate((references, candidates)):
            matches[:, side] = rows[matches[:, side]]
            findings[:, 2 + side] = np.append(rows, ABSENT)[findings[:, 2 + side]]
        ignored = candidates[self.ignored].astype(np.int32)
        return self._replace(matches=matches, ignored=ignored, findings=findings)


def finding_rows(
    kind: str, references: Indices | int, candidates: Indices | int
) -> NDArray[np.int32]:
    """Rows for `Matching.findings`, with no grade."""
    columns = np.broadcast_arrays(ALL_KINDS[kind], 0, references, candidates)
    return np.column_stack(columns).astype(np.int32)


Result: TypeAlias = ScoreResult | Floats | SparseScores | Matching


def arrays_of(result: Result) -> list[Array]:
    """The arrays that hold the result of any kind of job."""
    if isinstance(result, ScoreResult):
        arrays = result.values, result.grade_codes, result.gradient_values
        return [array for array in arrays if array is not None]
    return list(result) if isinstance(result, tuple) else [result]


def bytes_of(result: Result) -> int:
    if isinstance(result, ScoreResult):
        gradients = 0 if result.gradient_values is None else result.gradient_values.nbytes
        return result.values.nbytes + result.grade_codes.nbytes + gradients
    return sum(array.nbytes for array in arrays_of(result))


@dataclass(frozen=True)
class ServiceInfo:
    """The version, device and limits of what answers the calls."""

    version: str
    device: str
    limits: dict[str, int]
