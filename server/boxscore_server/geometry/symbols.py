"""Symbols stand for numbers that are not known until a kernel runs.

Arithmetic on symbols computes nothing. It builds a graph of the operations, which is called the
formula's trace, and which the workers compile.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import TypeAlias
from weakref import WeakValueDictionary

OPERATORS = ("+", "-", "*", "/", "<", "<=", "==", "!=", "&")
"""The infix operators, which are written alike in Python and in C."""
CONDITIONS = OPERATORS[4:]
"""The operators whose result is true or false. Every other symbol stands for a float64."""


class Symbol:
    """One node of a trace: an input, or an operation on other symbols and on constants.

    Python's operators return the symbol for their result. Trivial ones, such as x + 0 and x * 1,
    are simplified away.
    """

    def __init__(self, operation: str, operands: tuple[Real, ...] = (), source: Hashable = None):
        self.operation = operation
        """An operator such as "+", the name of a primitive such as "sqrt", or "input"."""
        self.operands = operands
        self.source = source
        """Where compiled code reads an input, such as a C expression. Other symbols have None."""

    def __add__(self, other: Real) -> Real:
        return self if _is_constant(other, 0) else apply("+", self, other)

    def __sub__(self, other: Real) -> Real:
        return 0.0 if other is self else self if _is_constant(other, 0) else apply("-", self, other)

    def __rsub__(self, other: float) -> Real:
        return apply("-", other, self) if other else -self

    def __mul__(self, other: Real) -> Real:
        return (
            0.0
            if _is_constant(other, 0)
            else self
            if _is_constant(other, 1)
            else apply("*", self, other)
        )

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
"""A number in a formula: either a symbol or a constant."""
Truth: TypeAlias = Symbol | bool
"""A condition in a formula: either a symbol or a constant."""

_interned: WeakValueDictionary[Hashable, Symbol] = WeakValueDictionary()
"""The symbols that exist, by their operation and operands, so that none is made twice."""


def input_symbol(source: Hashable) -> Symbol:
    """Makes a symbol for an input of a formula, which compiled code reads from `source`."""
    return Symbol("input", source=source)


def apply(operation: str, *operands: Real) -> Symbol:
    """Returns the symbol for an operation on the given operands.

    A repeated call returns the same symbol, so a kernel computes each subexpression only once.
    """
    key = operation, *(id(one) if isinstance(one, Symbol) else repr(float(one)) for one in operands)
    return _interned.setdefault(key, Symbol(operation, operands))


def trace(
    outputs: Iterable[Real], stops_at: Callable[[Symbol], bool] = lambda _: False
) -> list[Symbol]:
    """Lists the outputs and all symbols that they depend on, each after its operands.

    A symbol for which `stops_at` is true is listed, but its operands are not followed.
    """
    ordered: dict[Symbol, None] = {}

    def visit(value: Real) -> None:
        """Appends a symbol to `ordered` after its operands, unless it is there already."""
        if isinstance(value, Symbol) and value not in ordered:
            for operand in () if stops_at(value) else value.operands:
                visit(operand)
            ordered[value] = None

    for output in outputs:
        visit(output)
    return list(ordered)


def _is_constant(value: Real, number: int) -> bool:
    """Tests whether `value` is a plain constant that equals `number`, and not a symbol."""
    return not isinstance(value, Symbol) and value == number
