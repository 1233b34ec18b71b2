"""Prints a trace as source code, in expressions that are valid in both Python and C."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from boxscore_server.geometry.symbols import OPERATORS, Real, Symbol, trace

LONGEST_INLINED = 36
"""An expression of more characters than this gets a variable, even if it is used only once."""


class Statements(NamedTuple):
    """The source code that computes the outputs of a trace."""

    assignments: list[str]
    """The lines to run first, in order, such as "v3 = minimum(v1, v2)"."""
    outputs: list[str]
    """An expression for each output, which may use the assigned variables."""


def to_statements(outputs: Sequence[Real]) -> Statements:
    """Prints the code that computes `outputs`. Each input symbol is printed as its `source`."""
    symbols = trace(outputs)
    used = [*outputs, *(operand for symbol in symbols for operand in symbol.operands)]
    uses = Counter(one for one in used if isinstance(one, Symbol))
    texts: dict[Symbol, str] = {}
    assignments: list[str] = []
    needs_brackets: set[Symbol] = set()

    def text(value: Real, as_operand: bool = False) -> str:
        """Returns the code for a value, in brackets if it is an operand that needs them."""
        if not isinstance(value, Symbol):
            return repr(float(value)) if math.isfinite(value) else str(value).upper()
        return f"({texts[value]})" if as_operand and value in needs_brackets else texts[value]

    for symbol in symbols:
        operation, operands = symbol.operation, symbol.operands
        if operation == "input":
            texts[symbol] = str(symbol.source)
            continue
        if operation in OPERATORS:
            expression = f" {operation} ".join(text(one, as_operand=True) for one in operands)
        elif operation == "neg":
            expression = f"-{text(operands[0], as_operand=True)}"
        else:
            expression = f"{operation}({', '.join(map(text, operands))})"
        if uses[symbol] == 1 and len(expression) <= LONGEST_INLINED:
            texts[symbol] = expression
            if operation in OPERATORS:
                needs_brackets.add(symbol)
        else:
            texts[symbol] = f"v{len(assignments) + 1}"
            assignments.append(f"{texts[symbol]} = {expression}")
    return Statements(assignments, list(map(text, outputs)))
