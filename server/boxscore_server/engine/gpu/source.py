"""The CUDA source of the kernels: their loops from `kernels/`, around the formulas' traces."""

import ctypes
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from boxscore.core.layouts import width_of
from boxscore.core.vocabulary import LOSSES, METRICS, supported
from boxscore_server.geometry import steps
from boxscore_server.geometry.pair import Pair
from boxscore_server.geometry.printing import listing
from boxscore_server.geometry.steps import Scoring, Sides
from boxscore_server.geometry.symbols import Real, Symbol, unknown

FOLDER = Path(__file__).with_name("kernels")
THREADS_PER_BLOCK = 128
ROWS_PER_THREAD = 8

_FIELDS: dict[tuple[str, Any], str] = {
    ("void*", ctypes.c_void_p): "pred target weights values grades gradients found",
    ("Int", ctypes.c_int64): (
        "is_single batches rows columns metrics losses side weight_step slices room"
    ),
    ("double", ctypes.c_double): "nwd_scale good_from excellent_from lowest largest",
}
_NWD_SCALE, _LARGEST = unknown("a.nwd_scale"), unknown("a.largest")


class Arguments(ctypes.Structure):
    """The one parameter of every kernel. All fields have 8 bytes, so no compiler pads it."""

    _fields_ = tuple((name, kind) for (_, kind), names in _FIELDS.items() for name in names.split())


def listed(names: Sequence[str]) -> int:
    """Metrics as `Arguments` takes them."""
    return sum(LOSSES[name] << 4 * place for place, name in enumerate(names))


def service_source(format: str) -> str:
    """The kernels `pairs`, `pairs_with_gradients`, `matrix` and `best`, for any metrics."""
    sides, pair = _sides(format), Pair(*_array("pair", len(Pair._fields)))
    metrics, losses = supported(METRICS, format), supported(LOSSES, format)
    measured, grade = sides.graded(unknown("a.good_from"), unknown("a.excellent_from"))
    gradient = sides.gradient(Pair(*_array("of_pair", len(pair))), _LARGEST)
    functions = [
        _function("measure", "pred target", [*measured, grade]),
        _choice("score_of", "pair", {LOSSES[one]: [steps.score(one, pair)] for one in metrics}),
        _choice("loss_of", "pair", {LOSSES[one]: [steps.loss(one, pair)] for one in losses}),
        _choice(
            "pair_gradient", "pair", {LOSSES[one]: steps.loss_gradient(one, pair) for one in losses}
        ),
        _function("box_gradient", "pred target of_pair", gradient),
        _choice("cell", "pred target", {LOSSES[one]: [sides.score(one)] for one in metrics}),
    ]
    return _source(format, functions, "service.cu")


def training_source(scoring: Scoring) -> str:
    """The kernels `scores`, `gradients` and `matrix`, for one metric."""
    sides, (weight,) = _sides(scoring.format, scoring.reorders), _array("weight", 1)
    gradients = {side: sides.value_gradient(scoring, side, weight, _LARGEST) for side in (0, 1)}
    functions = [
        _choice("cell", "pred target", {0: [sides.value(scoring)]}),
        _choice("cell_gradient", "pred target weight", gradients),
    ]
    return _source(scoring.format, functions, "training.cu")


def _array(name: str, length: int) -> list[Symbol]:
    return [unknown(f"{name}[{index}]") for index in range(length)]


def _sides(format: str, reorders: bool = False) -> Sides:
    pred, target = (_array(name, width_of(format)) for name in ("pred", "target"))
    return Sides(format, pred, target, _NWD_SCALE, reorders)


def _statements(outputs: Sequence[Real]) -> str:
    statements, results = listing(outputs)
    lines = [f"const auto {statement}" for statement in statements]
    lines += [f"out[{index}] = {result}" for index, result in enumerate(results)]
    return "".join(f"    {line};\n" for line in lines)


def _head(name: str, arrays: str, *leading: str) -> str:
    parameters = [*leading, *(f"const double* {array}" for array in arrays.split())]
    kind = "ON_DEMAND" if arrays == "pair" else "DEVICE"
    return f"{kind} void {name}(const Arguments& a, {', '.join(parameters)}, double* out)"


def _function(name: str, arrays: str, outputs: Sequence[Real]) -> str:
    return f"{_head(name, arrays)} {{\n{_statements(outputs)}}}\n"


def _choice(name: str, arrays: str, cases: Mapping[int, Sequence[Real]]) -> str:
    """All threads of a launch take the same case, so the others cost nothing."""
    labels = ["default", *(f"case {number}" for number in list(cases)[1:])]
    body = "".join(
        f"  {label}: {{\n{_statements(outputs)}    return;\n  }}\n"
        for label, outputs in zip(labels, cases.values(), strict=True)
    )
    return f"{_head(name, arrays, 'Int choice')} {{\n  switch (choice) {{\n{body}  }}\n}}\n"


def _source(format: str, functions: list[str], loops: str) -> str:
    sizes = {"WIDTH": width_of(format), "PAIR_FIELDS": len(Pair._fields)}
    sizes["ROWS_PER_THREAD"] = ROWS_PER_THREAD
    fields = (
        f"    {kind} {name};\n" for (kind, _), names in _FIELDS.items() for name in names.split()
    )
    return "\n".join(
        [
            (FOLDER / "prelude.cu").read_text(),
            *(f"#define {name} {size}" for name, size in sizes.items()),
            f"struct Arguments {{\n{''.join(fields)}}};\n",
            *functions,
            *((FOLDER / name).read_text() for name in ("common.cu", loops)),
        ]
    )
