"""Generates geometry/derived.py, the formulas' gradients: `python server/derive.py [FILE]`.

This script runs each formula's trace on tensors, and records the operations of torch autograd's
backward pass. It then prints them with the formulas' own primitives, so no kernel needs torch.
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
from boxscore.core.vocabulary import FAMILIES
from boxscore_server.geometry import primitives
from boxscore_server.geometry.box_formats import GEOMETRIES
from boxscore_server.geometry.crossing import crossed_terms
from boxscore_server.geometry.metrics import FORMULAS
from boxscore_server.geometry.pair import Pair
from boxscore_server.geometry.primitives import where
from boxscore_server.geometry.printing import to_statements
from boxscore_server.geometry.symbols import Real, Symbol, input_symbol, trace

DERIVED = Path(__file__).parent / "boxscore_server/geometry/derived.py"
HEAD = '''"""The formulas' backward passes, as torch autograd computes them.

`make derived` generates this file, so do not edit it. Each function takes a formula's arguments,
and `d`, the gradient with respect to the formula's result. It returns a tuple with the gradient
with respect to each argument.
"""

from collections.abc import Callable, Sequence
from math import inf as INF
from typing import Any

from boxscore_server.geometry.crossing import Collapsed
from boxscore_server.geometry.primitives import (
    atan2, cos, exp, log, maximum, minimum, nearest_integer, sin, sqrt, where
)
from boxscore_server.geometry.symbols import Real
{imports}

_ZEROS = Pair(*[0.0] * len(Pair._fields))
"""A gradient of 0 with respect to every measurement of a pair."""
'''
"""The text with which the generated file starts. It imports the types of the boxes."""

TABLES = {
    "SCORE": ("tuple[Pair]", "the {} score to the measurements of the pair"),
    "PENALTY": ("Sequence[Sequence[Real]]", "`{}` to the signed sides of both boxes"),
    "READ": ("tuple[Sequence[Real]]", "a box to its {} coordinates"),
    "READ_COLLAPSED": ("tuple[Sequence[Real]]", "a collapsed box to its {} coordinates"),
    "MEASURE": ("Any", "the measurements of a pair to its two {} boxes"),
}
"""The generated dictionaries of backward functions, by name.

Each has its functions' return type, and the words that say from where to where they backpropagate.
"""

_ARITHMETIC = {"+": "add", "-": "sub", "*": "mul", "/": "div", "<": "lt", "<=": "le", "==": "eq"}
_TORCH_NAMES = _ARITHMETIC | {"!=": "ne", "&": "logical_and"}
"""The name of torch's function for each infix operator of a trace."""
_ON_TENSORS: dict[str, Callable[..., torch.Tensor]] = {
    "nearest_integer": lambda x: x.detach().round(),
    "with_gradient_of": lambda x, value: value.detach() + (x - x.detach()),
}
"""How to run on tensors those primitives that torch has no function for."""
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
"""How to run on symbols each torch operator that a recorded backward pass uses."""


class Formula(NamedTuple):
    """A function of symbols for which a backward function is generated."""

    table: str
    """The name of the generated dictionary that lists the backward function, such as "SCORE"."""
    key: str
    """The backward function's key in that dictionary, such as "iou"."""
    function: Callable[..., Any]
    arguments: dict[str, Any]
    """An example of each of the function's arguments, by name. Only its structure matters."""


def formulas() -> Iterator[Formula]:
    """Yields every formula that kernels need the gradient of."""
    for name, function in FORMULAS.items():
        yield Formula("SCORE", name, function, {"p": Pair(*[0.0] * len(Pair._fields))})
    uses = ((crossed_terms(name)[1], one.axes) for one in FAMILIES.values() for name in one.losses)
    for penalty, axes in dict.fromkeys(uses):
        sides = dict.fromkeys(("pred", "target"), (0.0,) * axes)
        yield Formula("PENALTY", f"{penalty.__name__}_{axes}d", penalty, sides)
    families = {}
    for box_format, geometry in GEOMETRIES.items():
        arguments = {"coordinates": (0.0,) * width_of(box_format)}
        families[geometry.family] = geometry, geometry.read(arguments["coordinates"])
        yield Formula("READ", box_format, geometry.read, arguments)
        yield Formula("READ_COLLAPSED", box_format, geometry.read_collapsed, arguments)
    for family, (geometry, box) in families.items():
        measure = partial(geometry.measure, nwd_scale=1.0)  # type: ignore[call-arg]
        yield Formula("MEASURE", family, measure, {"pred": box, "target": box})


def differentiate(inputs: list[Symbol], outputs: list[Real], d_outputs: list[Symbol]) -> list[Real]:
    """Builds the symbols for the gradient with respect to each input of a trace.

    `d_outputs` stands for the gradient with respect to each of the trace's outputs.
    """

    def backward(leaves: list[torch.Tensor], seeds: list[torch.Tensor]) -> Any:
        """Runs the trace on the tensors `leaves`, and backpropagates `seeds` from its outputs."""
        values = dict(zip(inputs, leaves, strict=True))

        def tensor(value: Real) -> torch.Tensor:
            """Returns the tensor that was computed for a symbol, or makes one for a constant."""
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
        """Makes a scalar placeholder tensor for each symbol."""
        return [torch.ones((), dtype=torch.float64, requires_grad=True) for _ in symbols]

    recording = make_fx(backward)(samples(inputs), samples(d_outputs))
    return [0.0 if one is None else one for one in _replay(recording.graph, inputs + d_outputs)]


def _replay(graph: torch.fx.Graph, inputs: list[Symbol]) -> Any:
    """Runs a recorded graph of torch operators on symbols, and returns its outputs as symbols."""
    values: dict[torch.fx.Node, Any] = dict(zip(graph.nodes, inputs, strict=False))
    *steps, output = list(graph.nodes)[len(inputs) :]
    for node in steps:
        name = node.target.overloadpacket.__name__.removesuffix("_")
        values[node] = _ON_SYMBOLS[name](*torch.fx.map_arg(node.args, values.__getitem__))
    return torch.fx.map_arg(output.args[0], values.__getitem__)


def write_function(formula: Formula) -> str:
    """Returns the Python source of a formula's backward function."""

    def named(name: str, like: Any) -> Any:
        """Copies the structure of `like`, with input symbols that print as `name.field`."""
        return tree_map_with_path(lambda path, _: input_symbol(name + keystr(path)), like)

    def annotation(like: Any) -> str:
        """Returns the type annotation to print for an example value."""
        plain = {tuple: "Sequence[Real]", Symbol: "Real"}
        return plain.get(type(like), type(like).__name__)

    arguments = {name: named(name, like) for name, like in formula.arguments.items()}
    inputs = tuple(arguments.values())
    result = formula.function(*inputs)
    arguments["d"] = named("d", result)
    gradients = differentiate(*map(tree_leaves, (inputs, result, arguments["d"])))
    statements, outputs = to_statements(gradients)
    texts = iter(outputs)
    returned = repr(tree_map(lambda _: next(texts), inputs)).replace("'", "")
    if formula.table == "SCORE":  # Most fields of a pair play no part in any one score.
        returned = re.sub(r"\w+=0\.0(, |(?=\)))", "", returned).replace("Pair(", "_ZEROS._replace(")
    parameters = ", ".join(f"{name}: {annotation(like)}" for name, like in arguments.items())
    signature = f"({parameters}) -> tuple[{', '.join(map(annotation, inputs))}]"
    docstring = f'"""Backpropagates `d` from {TABLES[formula.table][1].format(formula.key)}."""'
    body = "".join(f"    {line}\n" for line in [docstring, *statements, f"return {returned}"])
    return f"def {formula.table.lower()}_{formula.key}{signature}:\n{body}"


def _imports_of(value: Any) -> Iterator[str]:
    """Yields an import statement for each named tuple that is nested in an example value."""
    if hasattr(value, "_fields"):
        yield f"from {type(value).__module__} import {type(value).__name__}"
        for field in value:
            yield from _imports_of(field)


def generate(path: Path) -> None:
    """Writes the module of all backward functions to `path`, formatted by ruff."""
    examples = (value for formula in formulas() for value in formula.arguments.values())
    imports = sorted({line for value in examples for line in _imports_of(value)})
    parts = [HEAD.format(imports="\n".join(imports)), *map(write_function, formulas())]
    for table, (result, description) in TABLES.items():
        keys = [formula.key for formula in formulas() if formula.table == table]
        entries = ", ".join(f'"{key}": {table.lower()}_{key}' for key in keys)
        parts.append(f"{table}: dict[str, Callable[..., {result}]] = {{{entries}}}")
        parts.append(f'"""The backward functions from {description.format("<key>")}."""')
    text = "\n".join(parts)
    for step in (["check", "--select=F401,I001", "--fix-only", "--quiet"], ["format"]):
        tidy = [sys.executable, "-m", "ruff", *step, f"--stdin-filename={DERIVED}"]
        text = subprocess.check_output(tidy, input=text, text=True)
    path.write_text(text)


if __name__ == "__main__":
    generate(Path(sys.argv[1]) if sys.argv[1:] else DERIVED)
