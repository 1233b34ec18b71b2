"""Loops that take a block of boxes one step: from coordinates to pairs, and on to scores.

Kernels chain them by address. So any mix of format and metrics runs in one pass over memory,
and needs no compile of its own.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, wraps
from typing import ParamSpec

from boxscore.core.layouts import width_of
from boxscore_server.engine.cpu import workspace as at
from boxscore_server.engine.cpu.compiler import compile_stage
from boxscore_server.engine.cpu.vectors import Loop, Place
from boxscore_server.geometry import steps
from boxscore_server.geometry.pair import Pair
from boxscore_server.geometry.steps import Scoring, Sides
from boxscore_server.geometry.symbols import TESTS, Real, Symbol, trace, unknown

Arguments = ParamSpec("Arguments")


def _stage(loops: Callable[Arguments, Sequence[Loop]]) -> Callable[Arguments, int]:
    """Makes a function that describes a stage give its address instead."""

    @wraps(loops)
    def address(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> int:
        parts = (one.name if isinstance(one, Scoring) else str(one) for one in arguments)
        name = "_".join([loops.__name__, *parts])
        return compile_stage(name, lambda: loops(*arguments, **keywords))

    return cache(address)  # type: ignore[return-value]


def _rows(offset: int, count: int) -> list[Symbol]:
    return [unknown(Place(offset + row * at.ROW)) for row in range(count)]


def _into(offset: int, values: Iterable[Real]) -> dict[int, Real]:
    return {offset + row * at.ROW: value for row, value in enumerate(values)}


def _setting(offset: int) -> Symbol:
    return unknown(Place(offset, "first"))


def _pair(offset: int) -> Pair:
    return Pair(*_rows(offset, len(Pair._fields)))


def _sides(format: str, reorders: bool = False) -> Sides:
    pred, target = (_rows(offset, width_of(format)) for offset in (at.PRED, at.TARGET))
    return Sides(format, pred, target, _setting(at.NWD_SCALE), reorders)


@_stage
def measure(format: str) -> list[Loop]:
    """Coordinates to pairs and grades."""
    pair, grade = _sides(format).graded(_setting(at.GOOD_FROM), _setting(at.EXCELLENT_FROM))
    return [_into(at.PAIRS, pair) | {at.GRADES: grade}]


@_stage
def score(metric: str) -> list[Loop]:
    return [{at.RESULTS: steps.score(metric, _pair(at.PAIRS))}]


@_stage
def pair_gradient(loss: str) -> list[Loop]:
    return [_into(at.PAIR_GRADIENTS, steps.loss_gradient(loss, _pair(at.PAIRS)))]


@_stage
def box_gradient(format: str) -> list[Loop]:
    gradient = _sides(format).gradient(_pair(at.PAIR_GRADIENTS), _setting(at.LARGEST))
    return [_into(at.RESULTS, gradient)]


@_stage
def value(scoring: Scoring) -> list[Loop]:
    """Coordinates to one score or loss, with nothing else computed."""
    return [{at.RESULTS: _sides(scoring.format, scoring.reorders).value(scoring)}]


@_stage
def value_gradient(scoring: Scoring, side: int) -> list[Loop]:
    """Coordinates and weights to the gradient of that, with respect to one side."""
    sides, (weight,) = _sides(scoring.format, scoring.reorders), _rows(at.WEIGHTS, 1)
    return [_into(at.RESULTS, sides.value_gradient(scoring, side, weight, _setting(at.LARGEST)))]


@_stage
def matrix_row(scoring: Scoring) -> list[Loop]:
    """Scores the prediction at `index` against a block of targets.

    What depends on one box alone is computed beforehand, with the index READ_PREDS or READ_TARGETS.
    """
    cell = _sides(scoring.format, scoring.reorders).score(scoring.metric)
    of_preds, of_targets = _terms_of_one_box(cell)
    assert max(len(of_preds), len(of_targets)) <= at.MOST_FIELDS
    preds, targets = _into(at.PRED_TERMS, of_preds), _into(at.TARGET_TERMS, of_targets)
    stored = {term: unknown(Place(offset, "index")) for offset, term in preds.items()}
    stored |= {term: unknown(Place(offset)) for offset, term in targets.items()}
    for symbol in trace([cell]):
        if symbol not in stored and symbol.operands:
            operands = (stored.get(one, one) for one in symbol.operands)
            stored[symbol] = Symbol(symbol.operation, tuple(operands))
    return [{at.RESULTS: stored[cell]}, preds, targets]


def _terms_of_one_box(cell: Real) -> tuple[list[Symbol], list[Symbol]]:
    """The largest parts of a trace that depend on the prediction alone, and on the target alone."""
    sides: dict[Real, set[int]] = {}
    for symbol in trace([cell]):
        if isinstance(place := symbol.place, Place):
            sides[symbol] = {int(place.offset >= at.TARGET)} if place.takes == "own" else set()
        else:
            sides[symbol] = set().union(*(sides.get(one, ()) for one in symbol.operands))

    def is_term(symbol: Symbol) -> bool:
        return len(sides[symbol]) == 1 and symbol.operation not in TESTS  # Rows hold no truths.

    terms = list(filter(is_term, trace([cell], stops_at=is_term)))
    return [one for one in terms if 0 in sides[one]], [one for one in terms if 1 in sides[one]]
