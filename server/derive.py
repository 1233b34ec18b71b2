"""Writes geometry/derived.py, the formulas' gradients: `python server/derive.py [FILE]`.

Each formula's trace is run on tensors. What torch autograd then does to differentiate it is
recorded, and written down in the formulas' own primitives. So no kernel needs torch.
"""

import operator
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch.fx.experimental.proxy_tensor import make_fx
from torch.utils._pytree import keystr, tree_leaves, tree_map, tree_map_with_path

from boxscore.core.layouts import width_of
from boxscore_server.geometry import primitives
from boxscore_server.geometry.formats import SHAPES
from boxscore_server.geometry.metrics import FORMULAS
from boxscore_server.geometry.pair import Pair
from boxscore_server.geometry.primitives import where
from boxscore_server.geometry.printing import listing
from boxscore_server.geometry.symbols import Real, Symbol, trace, unknown

DERIVED = Path(__file__).parent / "boxscore_server/geometry/derived.py"
HEAD = '''"""The formulas' gradients, as torch autograd takes them. `make derived` writes this.

Each function takes a formula's arguments and the gradient with respect to its result, `d`.
It returns the gradient with respect to each argument.
"""

from collections.abc import Callable, Sequence
from math import inf as INF
from typing import Any

from boxscore_server.geometry.pair import Pair
from boxscore_server.geometry.primitives import (
    atan2, cos, exp, log, maximum, minimum, nearest_integer, sin, sqrt, where
)
from boxscore_server.geometry.rotated import RotatedBox
from boxscore_server.geometry.symbols import Real
from boxscore_server.geometry.upright import Box, Position, Span

_FLAT = Pair(*[0.0] * len(Pair._fields))
'''

_ARITHMETIC = {"+": "add", "-": "sub", "*": "mul", "/": "div", "<": "lt", "<=": "le", "==": "eq"}
_TORCH_NAMES = _ARITHMETIC | {"!=": "ne", "&": "logical_and"}
_ON_TENSORS: dict[str, Callable[..., torch.Tensor]] = {
    "nearest_integer": lambda x: x.detach().round(),
    "with_gradient_of": lambda x, value: value.detach() + (x - x.detach()),
}
_OPERATORS = ("add", "sub", "mul", "neg", "abs", "pow", "eq", "ne", "lt", "le", "gt")
_PRIMITIVES = ("minimum", "maximum", "where", "atan2", "sqrt", "exp", "log", "cos", "sin")
_ON_SYMBOLS: dict[str, Callable[..., Any]] = {
    **{name: getattr(operator, name) for name in _OPERATORS},
    **{name: getattr(primitives, name) for name in _PRIMITIVES},
    **dict.fromkeys(("alias", "clone", "detach"), lambda x: x),
    "div": operator.truediv,
    "full": lambda _, value: value,
    "logical_and": operator.and_,
    "masked_fill": lambda x, mask, value: where(mask, value, x),
    "reciprocal": lambda x: 1.0 / x,
    "round": primitives.nearest_integer,
    "scalar_tensor": float,
    "sgn": lambda x: where(x > 0.0, 1.0, where(x < 0.0, -1.0, 0.0)),
}


class Formula(NamedTuple):
    table: str
    key: str
    function: Callable[..., Any]
    arguments: dict[str, Any]
    """By name, a value of the right shape."""


def formulas() -> Iterator[Formula]:
    for name, function in FORMULAS.items():
        yield Formula("SCORE", name, function, {"p": Pair(*[0.0] * len(Pair._fields))})
    families = {}
    for format, shape in SHAPES.items():
        coordinates = (0.0,) * width_of(format)
        families[shape.family] = shape, shape.read(coordinates)
        yield Formula("READ", format, shape.read, {"coordinates": coordinates})
    for family, (shape, box) in families.items():
        yield Formula("ORDERED", family, shape.ordered, {"box": box})
        measure = partial(shape.measure, nwd_scale=1.0)  # type: ignore[call-arg]
        yield Formula("MEASURE", family, measure, {"pred": box, "target": box})


def differentiate(
    inputs: list[Symbol], outputs: list[Real], of_outputs: list[Symbol]
) -> list[Real]:
    """The gradient with respect to each input, from the gradient with respect to each output."""

    def backward(leaves: list[torch.Tensor], seeds: list[torch.Tensor]) -> Any:
        values = dict(zip(inputs, leaves, strict=True))

        def tensor(value: Real) -> torch.Tensor:
            if isinstance(value, Symbol):
                return values[value]
            return torch.full((), value, dtype=torch.float64)

        for symbol in trace(outputs):
            if (name := symbol.operation) != "input":
                function = _ON_TENSORS.get(name) or getattr(torch, _TORCH_NAMES.get(name, name))
                values[symbol] = function(*map(tensor, symbol.operands))
        ends = zip(map(tensor, outputs), seeds, strict=True)
        varying = [(end, seed) for end, seed in ends if end.requires_grad]
        results, weights = zip(*varying, strict=True)
        return torch.autograd.grad(results, leaves, weights, allow_unused=True)

    def samples(symbols: list[Symbol]) -> list[torch.Tensor]:
        return [torch.ones((), dtype=torch.float64, requires_grad=True) for _ in symbols]

    recording = make_fx(backward)(samples(inputs), samples(of_outputs))
    return [0.0 if one is None else one for one in _replay(recording.graph, inputs + of_outputs)]


def _replay(graph: torch.fx.Graph, inputs: list[Symbol]) -> Any:
    """Runs torch's recorded operators on symbols."""
    values: dict[torch.fx.Node, Any] = dict(zip(graph.nodes, inputs, strict=False))
    *steps, output = list(graph.nodes)[len(inputs) :]
    for node in steps:
        name = node.target.overloadpacket.__name__.removesuffix("_")
        values[node] = _ON_SYMBOLS[name](*torch.fx.map_arg(node.args, values.__getitem__))
    return torch.fx.map_arg(output.args[0], values.__getitem__)


def write_function(formula: Formula) -> str:
    def named(name: str, like: Any) -> Any:
        return tree_map_with_path(lambda path, _: unknown(name + keystr(path)), like)

    def annotation(like: Any) -> str:
        plain = {tuple: "Sequence[Real]", Symbol: "Real"}
        return plain.get(type(like), type(like).__name__)

    arguments = {name: named(name, like) for name, like in formula.arguments.items()}
    inputs = tuple(arguments.values())
    result = formula.function(*inputs)
    arguments["d"] = named("d", result)
    gradients = differentiate(*map(tree_leaves, (inputs, result, arguments["d"])))
    statements, outputs = listing(gradients)
    texts = iter(outputs)
    returned = repr(tree_map(lambda _: next(texts), inputs)).replace("'", "")
    if formula.table == "SCORE":  # Most fields of a pair play no part in any one score.
        returned = re.sub(r"\w+=0\.0(, |(?=\)))", "", returned).replace("Pair(", "_FLAT._replace(")
    parameters = ", ".join(f"{name}: {annotation(like)}" for name, like in arguments.items())
    signature = f"({parameters}) -> tuple[{', '.join(map(annotation, inputs))}]"
    body = "".join(f"    {line}\n" for line in [*statements, f"return {returned}"])
    return f"def {formula.table.lower()}_{formula.key}{signature}:\n{body}"


def generate(path: Path) -> None:
    parts = [HEAD, *map(write_function, formulas())]
    tables: dict[str, list[str]] = {}
    for table, key, *_ in formulas():
        tables.setdefault(table, []).append(f'"{key}": {table.lower()}_{key}')
    for table, entries in tables.items():
        result = {"SCORE": "tuple[Pair]", "READ": "tuple[Sequence[Real]]"}.get(table, "Any")
        parts.append(f"{table}: dict[str, Callable[..., {result}]] = {{{', '.join(entries)}}}")
    text = "\n".join(parts)
    for step in (["check", "--select=F401", "--fix-only", "--quiet"], ["format"]):
        tidy = [sys.executable, "-m", "ruff", *step, f"--stdin-filename={DERIVED}"]
        text = subprocess.check_output(tidy, input=text, text=True)
    path.write_text(text)


if __name__ == "__main__":
    generate(Path(sys.argv[1]) if sys.argv[1:] else DERIVED)
