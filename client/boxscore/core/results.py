"""The results of each kind of job."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise, starmap
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from boxscore.core.layouts import width_of
from boxscore.core.options import ScoreOptions
from boxscore.core.types import Array, Floats, Indices, Mask, Rows, Settings
from boxscore.core.vocabulary import ALL_FINDING_KINDS, FINDING_KINDS, GRADES, INVALID

ABSENT = -1
"""The value that stands in for an index where a finding has no reference or no candidate."""
FINDING_METRICS = ("iou", "giou", "diou", "ciou")
"""The scores that a finding gives for its two boxes, in the order of their columns."""

_GRADE_NAMES = ("", *GRADES)
"""The name of each grade, at the index of its code."""


class ScoreResult:
    """The scores, losses, grades and gradients of N pairs."""

    def __init__(
        self,
        options: ScoreOptions,
        values: Floats,
        grade_codes: NDArray[np.uint8],
        gradient_values: Floats | None,
    ) -> None:
        """Wraps the arrays without copying them. Their shapes are given at the attributes."""
        self.options = options
        self.values = values
        """The scores and losses as a table: a row of N for each metric, then for each loss."""
        self.grade_codes = grade_codes
        """The N grades as numbers: 1 poor, 2 good, 3 excellent, 4 invalid."""
        self.gradient_values = gradient_values
        """The gradients as losses×N×4, ×5 if rotated or ×7 in 3D, if any were asked for."""

    @classmethod
    def allocate(cls, options: ScoreOptions, size: int, dtype: DTypeLike) -> Self:
        """Returns a result for `size` pairs, with arrays that are still to be filled."""
        values = np.empty((len(options.metrics) + len(options.losses), size), dtype)
        gradients = None
        if options.gradients:
            gradients = np.empty((len(options.losses), size, width_of(options.format)), dtype)
        return cls(options, values, np.empty(size, np.uint8), gradients)

    @property
    def scores(self) -> dict[str, Floats]:
        """The N scores of each metric, by the metric's name."""
        return {name: self.values[row] for row, name in enumerate(self.options.metrics)}

    @property
    def losses(self) -> dict[str, Floats]:
        """The N values of each loss, by the loss's name."""
        first = len(self.options.metrics)
        return {name: self.values[row] for row, name in enumerate(self.options.losses, first)}

    @property
    def gradients(self) -> dict[str, Floats]:
        """The gradient of each loss with respect to `pred`, by name: N×4, N×5 or N×7.

        The columns are those of the box format. The mapping is empty if no gradients were asked
        for.
        """
        if self.gradient_values is None:
            return {}
        return dict(zip(self.options.losses, self.gradient_values, strict=True))

    @cached_property
    def grades(self) -> NDArray[np.str_]:
        """The grade of each pair: "poor", "good", "excellent" or "invalid"."""
        return np.take(_GRADE_NAMES, self.grade_codes)

    @property
    def invalid(self) -> Indices:
        """The indices of the pairs that are NaN because of an invalid box."""
        return np.flatnonzero(self.grade_codes == INVALID)

    def as_dict(self, lists: bool = False) -> dict[str, object]:
        """Returns the arrays, laid out as in the reply of `POST /v1/score`.

        With `lists`, the scores, losses and grades are Python lists, which is faster to encode for
        a few pairs.
        """
        rows, options = iter(self.values.tolist() if lists else self.values), self.options
        arrays: dict[str, object] = {
            "scores": {name: next(rows) for name in options.metrics},
            "losses": {name: next(rows) for name in options.losses},
        }
        if lists:
            arrays["grades"] = [_GRADE_NAMES[code] for code in self.grade_codes.tolist()]
        else:
            arrays["grades"] = self.grades
        if self.options.gradients:
            arrays["gradients"] = self.gradients
        if self.options.on_invalid == "nan":
            arrays["invalid"] = self.invalid
        return arrays

    def part(self, start: int, stop: int) -> "ScoreResult":
        """Returns the pairs `start:stop` as a result that shares this one's memory."""
        gradients = self.gradient_values
        return ScoreResult(
            self.options,
            self.values[:, start:stop],
            self.grade_codes[start:stop],
            None if gradients is None else gradients[:, start:stop],
        )

    def split(self, sizes: Iterable[int]) -> "list[ScoreResult]":
        """Cuts the result into consecutive parts of these numbers of pairs, without copying."""
        return list(starmap(self.part, pairwise(accumulate(sizes, initial=0))))

    def __len__(self) -> int:
        """Returns the number of pairs."""
        return len(self.grade_codes)

    def __repr__(self) -> str:
        return f"ScoreResult(scores={self.scores}, losses={self.losses}, grades={self.grades!r})"


class SparseScores(NamedTuple):
    """Entries of a score matrix: `pred[rows[i]]` scores `scores[i]` against `target[columns[i]]`.

    The entries are sorted by row. Within a row they are sorted by column, or best first if `top_k`
    was given.
    """

    rows: Indices
    """The index of each entry's prediction."""
    columns: Indices
    """The index of each entry's target."""
    scores: Floats
    """The score of each entry."""

    def take(self, selection: Rows | Mask) -> "SparseScores":
        """Returns the entries that a slice, an array of indices or a mask selects."""
        if isinstance(selection, np.ndarray) and selection.dtype == bool:
            selection = np.flatnonzero(selection)  # Indices are several times as fast as a mask.
        return SparseScores(self.rows[selection], self.columns[selection], self.scores[selection])

    def shifted(self, rows: int, columns: int) -> "SparseScores":
        """Returns the entries with these offsets added to their rows and their columns."""
        return SparseScores(self.rows + np.intp(rows), self.columns + np.intp(columns), self.scores)

    def in_order(self) -> "SparseScores":
        """Returns the entries sorted by row, and within a row by column."""
        return self.take(np.argsort(self.rows.astype(np.int64) << 32 | self.columns))

    def first_of_rows(self, count: int) -> "SparseScores":
        """Returns the first `count` entries of each row. The entries must be sorted by row."""
        keep = np.ones(len(self.rows), bool)
        keep[count:] = self.rows[count:] != self.rows[:-count]
        return self.take(keep)

    @staticmethod
    def concatenate(parts: "list[SparseScores]") -> "SparseScores":
        """Returns the entries of all the parts, one part after another."""
        if len(parts) == 1:
            return parts[0]
        return SparseScores(*map(np.concatenate, zip(*parts, strict=True)))

    @staticmethod
    def by_row(parts: "list[SparseScores]") -> "SparseScores":
        """Merges parts that are each sorted by row. Within a row, an earlier part comes first."""
        entries = SparseScores.concatenate(parts)
        return entries if len(parts) == 1 else entries.take(np.argsort(entries.rows, kind="stable"))

    @staticmethod
    def best_of(columns: Indices, scores: Floats, top_k: int) -> "SparseScores":
        """Returns the `top_k` best entries of each row, best first, and of equals the lower column.

        `columns` and `scores` are tables of the same shape, with a row of contenders for each row
        of the matrix. A score of −inf marks an unused place.
        """
        ranks = np.lexsort((columns, -scores))[:, :top_k]
        rows = np.arange(len(ranks)).repeat(ranks.shape[1])
        places = rows * scores.shape[1] + ranks.ravel()
        best = SparseScores(rows, columns.take(places), scores.take(places))
        return best.take(best.scores > -np.inf)


class Matching(NamedTuple):
    """The result of a comparison, as arrays. Its indices are rows of the two sides' boxes."""

    matches: NDArray[np.int32]
    """The matched boxes, M×2: the index of the reference, and that of the candidate."""
    match_ious: Floats
    """The IoU of each of the M matches."""
    ignored: NDArray[np.int32]
    """The indices of the candidates that count in nothing, such as those in a reference crowd."""
    findings: NDArray[np.int32]
    """The mistakes, F×4: kind, grade or 0, reference or ABSENT, and candidate or ABSENT."""
    finding_scores: NDArray[np.float64]
    """The FINDING_METRICS of each finding's two boxes, F×4, with NaN where one is not defined."""

    def unmatched(self) -> tuple[Indices, Indices]:
        """Returns the indices of the references in `fn`, and those of the candidates in `fp`."""
        kinds, _, references, candidates = self.findings.T
        paired = (kinds == FINDING_KINDS["wrong_label"]) | (kinds == FINDING_KINDS["misplaced"])
        unpaired = (kinds == FINDING_KINDS["extra"]) | (kinds == FINDING_KINDS["duplicate"])
        unpaired |= (kinds == FINDING_KINDS["invalid"]) & (references == ABSENT)
        return references[paired | (kinds == FINDING_KINDS["missing"])], candidates[
            paired | unpaired
        ]

    def shifted(self, references: int, candidates: int) -> "Matching":
        """Returns a copy with these offsets added to every reference's and candidate's index."""
        matches, findings = self.matches.copy(), self.findings.copy()
        for side, step in enumerate((references, candidates)):  # A column at a time is fastest.
            matches[:, side] += step
            findings[:, 2 + side] += (findings[:, 2 + side] != ABSENT) * np.int32(step)
        return self._replace(matches=matches, ignored=self.ignored + candidates, findings=findings)

    def renumbered(self, references: Indices, candidates: Indices) -> "Matching":
        """Returns a copy in which each box's index `i` is `references[i]` or `candidates[i]`."""
        matches, findings = self.matches.copy(), self.findings.copy()
        for side, rows in enumerate((references, candidates)):
            matches[:, side] = rows[matches[:, side]]
            findings[:, 2 + side] = np.append(rows, ABSENT)[findings[:, 2 + side]]
        ignored = candidates[self.ignored].astype(np.int32)
        return self._replace(matches=matches, ignored=ignored, findings=findings)


def finding_rows(
    kind: str, references: Indices | int, candidates: Indices | int
) -> NDArray[np.int32]:
    """Returns F×4 rows for `Matching.findings`, all of one kind and with no grade.

    Either side is an array of F box indices, or ABSENT.
    """
    columns = np.broadcast_arrays(ALL_FINDING_KINDS[kind], 0, references, candidates)
    return np.column_stack(columns).astype(np.int32)


class GreedyMatches(NamedTuple):
    """How each candidate of a `GreedyJob` fared."""

    hit: Settings
    """The settings in which it took a reference that must be found."""
    matched: Settings
    """The settings in which it took any reference."""
    rank: Indices
    """How many candidates of its image and class chose before it, as int32."""


Result: TypeAlias = ScoreResult | Floats | Indices | SparseScores | Matching | GreedyMatches
"""The result of a job of any kind."""


def arrays_of(result: Result) -> list[Array]:
    """Returns the arrays that make up the result of any kind of job."""
    if isinstance(result, ScoreResult):
        arrays = result.values, result.grade_codes, result.gradient_values
        return [array for array in arrays if array is not None]
    return list(result) if isinstance(result, tuple) else [result]


def bytes_of(result: Result) -> int:
    """Returns the total size in bytes of the arrays in the result of any kind of job."""
    if isinstance(result, ScoreResult):
        gradients = 0 if result.gradient_values is None else result.gradient_values.nbytes
        return result.values.nbytes + result.grade_codes.nbytes + gradients
    return sum(array.nbytes for array in arrays_of(result))


@dataclass(frozen=True)
class ServiceInfo:
    """The version, device and limits of the service or embedded engine that answers a client."""

    version: str
    """The version of boxscore that it runs."""
    device: str
    """The device in use: "cpu", or a CUDA device such as "cuda:0"."""
    limits: dict[str, int]
    """The limits on one request, by name, such as "request_pairs"."""
