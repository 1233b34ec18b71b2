"""Writes a trace as statements. The expressions are the same in Python and in C."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from boxscore_server.geometry.symbols import OPERATORS, Real, Symbol, trace

LONGEST_INLINED = 36


class Listing(NamedTuple):
    statements: list[str]
    """Assignments, such as "v3 = minimum(v1, v2)"."""
    outputs: list[str]


def listing(outputs: Sequence[Real]) -> Listing:
    """An input is written as its place. A short expression that is used once gets no name."""
    symbols = trace(outputs)
    operands = [*outputs, *(operand for symbol in symbols for operand in symbol.operands)]
    uses = Counter(one for one in operands if isinstance(one, Symbol))
    texts: dict[Symbol, str] = {}
    statements: list[str] = []
    compound: set[Symbol] = set()

    def text(value: Real, enclosed: bool = False) -> str:
        if not isinstance(value, Symbol):
            return repr(float(value)) if math.isfinite(value) else str(value).upper()
        return f"({texts[value]})" if enclosed and value in compound else texts[value]

    for symbol in symbols:
        operation, operands_of = symbol.operation, symbol.operands
        if operation == "input":
            texts[symbol] = str(symbol.place)
            continue
        if operation in OPERATORS:
            expression = f" {operation} ".join(text(one, enclosed=True) for one in operands_of)
        elif operation == "neg":
            expression = f"-{text(operands_of[0], enclosed=True)}"
        else:
            expression = f"{operation}({', '.join(map(text, operands_of))})"
        if uses[symbol] == 1 and len(expression) <= LONGEST_INLINED:
            texts[symbol] = expression
            compound |= {symbol} if operation in OPERATORS else set()
        else:
            texts[symbol] = f"v{len(statements) + 1}"
            statements.append(f"{texts[symbol]} = {expression}")
    return Listing(statements, list(map(text, outputs)))
