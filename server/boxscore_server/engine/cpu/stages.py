"""The stages: compiled loops that each apply one step of the geometry to a block of boxes.

A stage reads and writes rows of the workspace. The kernels call stages by their addresses, one
after another. So any mix of box format and metrics runs in one pass over memory, and needs no
compilation of its own.

Each public function here describes a stage's loops. Its `_stage` decorator compiles them, so a
caller gets the stage's address.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, wraps
from operator import add
from typing import ParamSpec

from boxscore.core.layouts import width_of
from boxscore.core.vocabulary import FAMILIES
from boxscore_server.engine.cpu import workspace as at
from boxscore_server.engine.cpu.compiler import compile_stage
from boxscore_server.engine.cpu.vectors import Load, Loop, Reading
from boxscore_server.geometry import steps
from boxscore_server.geometry.metrics import FORMULAS
from boxscore_server.geometry.pair import FIELD_COUNTS, Pair
from boxscore_server.geometry.primitives import where
from boxscore_server.geometry.steps import CrossedPairScorer, PairScorer, Scoring
from boxscore_server.geometry.symbols import CONDITIONS, Real, Symbol, input_symbol, trace

Arguments = ParamSpec("Arguments")


def _stage(loops: Callable[Arguments, Sequence[Loop]]) -> Callable[Arguments, int]:
    """Decorates a function that returns loops, so that it compiles them and returns the address.

    The stage is compiled once for each set of arguments.
    """

    @wraps(loops)
    def address(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> int:
        """Compiles the stage for these arguments, and returns its address."""
        parts = (one.name if isinstance(one, Scoring) else str(one) for one in arguments)
        name = "_".join([loops.__name__, *parts])
        return compile_stage(name, lambda: loops(*arguments, **keywords))

    return cache(address)  # type: ignore[return-value]


def _rows(offset: int, count: int, reading: Reading = "per_pair") -> list[Symbol]:
    """Makes input symbols for `count` consecutive rows of the workspace, from `offset` on."""
    return [input_symbol(Load(offset + row * at.ROW, reading)) for row in range(count)]


def _into(offset: int, values: Iterable[Real]) -> dict[int, Real]:
    """Assigns values to consecutive workspace rows from `offset` on, keyed by each row's offset."""
    return {offset + row * at.ROW: value for row, value in enumerate(values)}


def _setting(offset: int) -> Symbol:
    """Makes an input symbol for one number in the workspace that all pairs share."""
    return input_symbol(Load(offset, "setting"))


def _pair(offset: int, axes: int) -> Pair:
    """Makes a `Pair` for boxes of 2 or 3 `axes`, whose fields are the rows from `offset` on."""
    return Pair(*_rows(offset, FIELD_COUNTS[axes]))


def _reading(side: int, walked: int | None) -> Reading:
    """Tells how a stage reads pred (`side` 0) or target (1), if it walks the side `walked`."""
    return "at_index" if side == walked else "per_pair"


def _scorer(
    box_format: str, kind: type[PairScorer] = PairScorer, walked: int | None = None
) -> PairScorer:
    """Makes a scorer whose inputs are the coordinates in the workspace's PRED and TARGET rows.

    Of the side `walked`, 0 for pred or 1 for target, it reads only the box at the stage's index.
    """
    width = width_of(box_format)
    pred = _rows(at.PRED, width, _reading(0, walked))
    target = _rows(at.TARGET, width, _reading(1, walked))
    return kind(box_format, pred, target, _setting(at.NWD_SCALE))


def _results_loop(
    scoring: Scoring, results: Sequence[Real], if_crossed: Sequence[Real], nan_if_invalid: Real
) -> Loop:
    """Describes a loop that stores `results` in the RESULTS rows.

    If `scoring` allows crossed boxes, a second pass stores `if_crossed` for the pairs whose
    `nan_if_invalid` is NaN. A block of valid boxes skips that pass.
    """
    if not scoring.allows_crossed:
        return Loop(_into(at.RESULTS, results))
    is_valid, stored = nan_if_invalid == nan_if_invalid, _rows(at.RESULTS, len(results))
    replaced = (where(is_valid, old, new) for old, new in zip(stored, if_crossed, strict=True))
    return Loop(_into(at.RESULTS, results), nan_if_invalid, _into(at.RESULTS, replaced))


@_stage
def measure(box_format: str) -> list[Loop]:
    """Compiles the stage that computes each pair's measurements and grade from its coordinates."""
    thresholds = _setting(at.GOOD_FROM), _setting(at.EXCELLENT_FROM)
    pair, grade = _scorer(box_format).graded(*thresholds)
    fields = pair[: FIELD_COUNTS[FAMILIES[box_format].axes]]
    return [Loop(_into(at.PAIRS, fields) | {at.GRADES: grade})]


@_stage
def score(metric: str, axes: int) -> list[Loop]:
    """Compiles the stage that computes each pair's score under a metric from its measurements."""
    return [Loop({at.RESULTS: steps.score(metric, _pair(at.PAIRS, axes))})]


@_stage
def pair_gradient(loss: str, axes: int) -> list[Loop]:
    """Compiles the stage that differentiates a loss with respect to each pair's measurements."""
    gradient = steps.loss_gradient(loss, _pair(at.PAIRS, axes))
    return [Loop(_into(at.PAIR_GRADIENTS, gradient[: FIELD_COUNTS[axes]]))]


@_stage
def box_gradient(box_format: str) -> list[Loop]:
    """Compiles the stage that backpropagates from the measurements to pred's coordinates."""
    d_pair = _pair(at.PAIR_GRADIENTS, FAMILIES[box_format].axes)
    gradient = _scorer(box_format).pred_gradient(d_pair, _setting(at.LARGEST))
    return [Loop(_into(at.RESULTS, gradient))]


@_stage
def value(scoring: Scoring) -> list[Loop]:
    """Compiles the stage that computes one score or loss for each pair from its coordinates."""
    usual, crossed = _scorer(scoring.box_format), _scorer(scoring.box_format, CrossedPairScorer)
    result, if_crossed = usual.value(scoring), crossed.value(scoring)
    return [_results_loop(scoring, [result], [if_crossed], usual.nan_if_invalid)]


@_stage
def value_gradient(scoring: Scoring, wrt: int) -> list[Loop]:
    """Compiles the stage that differentiates each pair's score or loss, times the pair's weight.

    The gradient is with respect to the coordinates of pred if `wrt` is 0, or of target if it is 1.
    """
    usual, crossed = _scorer(scoring.box_format), _scorer(scoring.box_format, CrossedPairScorer)
    arguments = scoring, wrt, _rows(at.WEIGHTS, 1)[0], _setting(at.LARGEST)
    results, if_crossed = usual.value_gradient(*arguments), crossed.value_gradient(*arguments)
    return [_results_loop(scoring, results, if_crossed, usual.nan_if_invalid)]


@_stage
def matrix_row(scoring: Scoring) -> list[Loop]:
    """Compiles the stage that scores the prediction at `index` against a block of targets.

    Before that, a kernel must run the stage with the indices PREPARE_PREDS and PREPARE_TARGETS.
    Those runs store the terms that depend on one box alone, so that no cell computes them again.
    """
    usual = _scorer(scoring.box_format)
    if not scoring.allows_crossed:
        (cell,), preparations = _with_stored_terms([usual.score(scoring.metric)], walked=0)
        return [Loop({at.RESULTS: cell}), *preparations]
    # The second pass marks invalid boxes, so the first need not.
    outputs = [FORMULAS[scoring.metric](usual.pair), usual.nan_if_invalid]
    (cell, nan_if_invalid), preparations = _with_stored_terms(outputs, walked=0)
    if_crossed = _scorer(scoring.box_format, CrossedPairScorer, walked=0).score(scoring.metric)
    return [_results_loop(scoring, [cell], [if_crossed], nan_if_invalid), *preparations]


@_stage
def matrix_gradient(scoring: Scoring, wrt: int) -> list[Loop]:
    """Compiles the stage that adds the weighted gradients of a line of cells to the RESULTS rows.

    The cells pair a block of predictions (`wrt` 0) or targets (1), whose gradients these are, with
    the other side's box at `index`. So each SIMD lane sums for a box of its own. The stage must
    first be prepared as `matrix_row` is. It allows crossed boxes.
    """
    usual, walked = _scorer(scoring.box_format), 1 - wrt
    (weight,), largest = _rows(at.WEIGHTS, 1), _setting(at.LARGEST)
    # A weight of 0 gives a gradient of 0, so each of the two passes adds only its own pairs.
    is_valid = usual.nan_if_invalid == usual.nan_if_invalid
    slopes = usual.value_gradient(scoring, wrt, where(is_valid, weight, 0.0), largest)
    outputs, preparations = _with_stored_terms([usual.nan_if_invalid, *slopes], walked)
    nan_if_invalid, *slopes = outputs
    crossed = _scorer(scoring.box_format, CrossedPairScorer, walked)
    weight_if_crossed = where(nan_if_invalid == nan_if_invalid, 0.0, weight)
    if_crossed = crossed.value_gradient(scoring, wrt, weight_if_crossed, largest)
    totals = _rows(at.RESULTS, len(slopes))
    first, second = (_into(at.RESULTS, map(add, totals, one)) for one in (slopes, if_crossed))
    return [Loop(first, nan_if_invalid, second), *preparations]


def _with_stored_terms(outputs: Sequence[Real], walked: int) -> tuple[list[Real], list[Loop]]:
    """Rewrites a cell's outputs, so that they read from the workspace what one box determines.

    Of the side `walked`, 0 for pred or 1 for target, they read the box at the stage's index.
    Returns them with the two loops that store the predictions' and the targets' terms.
    """
    rewritten: dict[Real, Real] = {}
    preparations = []
    for side, terms in enumerate(_terms_of_one_box(outputs)):
        assert len(terms) <= at.MOST_FIELDS
        offset = (at.PRED_TERMS, at.TARGET_TERMS)[side]
        rewritten.update(zip(terms, _rows(offset, len(terms), _reading(side, walked)), strict=True))
        preparations.append(Loop(_into(offset, terms)))
    for symbol in trace(outputs):
        if symbol not in rewritten and symbol.operands:
            operands = (rewritten.get(one, one) for one in symbol.operands)
            rewritten[symbol] = Symbol(symbol.operation, tuple(operands))
    return [rewritten.get(one, one) for one in outputs], preparations


def _terms_of_one_box(outputs: Sequence[Real]) -> tuple[list[Symbol], list[Symbol]]:
    """Finds the largest subexpressions of a cell's outputs that depend on only one of its boxes.

    Returns those of the prediction, and then those of the target.
    """
    boxes_used: dict[Real, set[str]] = {}
    for symbol in trace(outputs):
        if not isinstance(load := symbol.source, Load) or load.reading != "per_pair":
            boxes_used[symbol] = set().union(*(boxes_used.get(one, ()) for one in symbol.operands))
        elif load.offset == at.WEIGHTS:
            boxes_used[symbol] = {"pred", "target"}
        else:
            boxes_used[symbol] = {"target" if load.offset >= at.TARGET else "pred"}

    def is_term(symbol: Symbol) -> bool:
        """Tests that a symbol depends on one box, and is a number, as a workspace row needs."""
        return len(boxes_used[symbol]) == 1 and symbol.operation not in CONDITIONS

    terms = list(filter(is_term, trace(outputs, stops_at=is_term)))
    of_pred = [term for term in terms if "pred" in boxes_used[term]]
    return of_pred, [term for term in terms if "target" in boxes_used[term]]
