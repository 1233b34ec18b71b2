"""Numbers that are not known yet. Running a formula on them gives its trace."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import TypeAlias
from weakref import WeakValueDictionary

OPERATORS = ("+", "-", "*", "/", "<", "<=", "==", "!=", "&")
"""The operations that stand between their operands, in Python and in C."""
TESTS = OPERATORS[4:]
"""Those that give a truth value. Every other symbol is a float64."""


class Symbol:
    """An operation on other symbols and constants, or an input."""

    def __init__(self, operation: str, operands: tuple[Real, ...] = (), place: Hashable = None):
        self.operation, self.operands = operation, operands
        self.place = place
        """Where an input comes from, in the terms of whoever compiles the trace."""

    def __add__(self, other: Real) -> Real:
        return self if _is(other, 0) else apply("+", self, other)

    def __sub__(self, other: Real) -> Real:
        return 0.0 if other is self else self if _is(other, 0) else apply("-", self, other)

    def __rsub__(self, other: float) -> Real:
        return apply("-", other, self) if other else -self

    def __mul__(self, other: Real) -> Real:
        return 0.0 if _is(other, 0) else self if _is(other, 1) else apply("*", self, other)

    def __truediv__(self, other: Real) -> Real:
        return apply("/", self, other)

    def __rtruediv__(self, other: float) -> Real:
        return apply("/", other, self) if other else 0.0

    def __pow__(self, power: int) -> Real:
        return self if power == 1 else self ** (power // 2) * self ** (power - power // 2)

    def __neg__(self) -> Real:
        return self.operands[0] if self.operation == "neg" else apply("neg", self)

    def __abs__(self) -> Real:
        return apply("abs", self)

    def __lt__(self, other: Real) -> Symbol:
        return apply("<", self, other)

    def __le__(self, other: Real) -> Symbol:
        return apply("<=", self, other)

    def __gt__(self, other: Real) -> Symbol:
        return apply("<", other, self)

    def __ge__(self, other: Real) -> Symbol:
        return apply("<=", other, self)

    def __eq__(self, other: Real) -> Symbol:  # type: ignore[override]
        return apply("==", self, other)

    def __ne__(self, other: Real) -> Symbol:  # type: ignore[override]
        return apply("!=", self, other)

    def __and__(self, other: Truth) -> Symbol:
        return apply("&", self, other)

    def __bool__(self) -> bool:
        raise TypeError("a formula cannot branch on a value; use where()")

    __radd__, __rmul__, __rand__ = __add__, __mul__, __and__
    __hash__ = object.__hash__


Real: TypeAlias = Symbol | float
Truth: TypeAlias = Symbol | bool

_made: WeakValueDictionary[Hashable, Symbol] = WeakValueDictionary()


def unknown(place: Hashable) -> Symbol:
    return Symbol("input", place=place)


def apply(operation: str, *operands: Real) -> Symbol:
    """The same operation on the same operands is the same symbol, and so is computed once."""
    key = operation, *(id(one) if isinstance(one, Symbol) else repr(float(one)) for one in operands)
    return _made.setdefault(key, Symbol(operation, operands))


def trace(
    outputs: Iterable[Real], stops_at: Callable[[Symbol], bool] = lambda _: False
) -> list[Symbol]:
    """The symbols that the outputs depend on, each after its operands."""
    ordered: dict[Symbol, None] = {}

    def visit(value: Real) -> None:
        if isinstance(value, Symbol) and value not in ordered:
            for operand in () if stops_at(value) else value.operands:
                visit(operand)
            ordered[value] = None

    for output in outputs:
        visit(output)
    return list(ordered)


def _is(value: Real, number: int) -> bool:
    return not isinstance(value, Symbol) and value == number
