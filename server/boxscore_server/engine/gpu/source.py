"""Builds the kernels' CUDA source, from the formulas' traces and the loops in `kernels/`."""

import ctypes
from collections.abc import Mapping, Sequence
from pathlib import Path
from textwrap import indent

from boxscore.core.layouts import width_of
from boxscore.core.vocabulary import FAMILIES, LOSSES, METRICS, supported
from boxscore_server.geometry import steps
from boxscore_server.geometry.pair import FIELD_COUNTS, Pair
from boxscore_server.geometry.printing import to_statements
from boxscore_server.geometry.steps import CrossedPairScorer, PairScorer, Scoring
from boxscore_server.geometry.symbols import Real, Symbol, input_symbol

KERNELS_FOLDER = Path(__file__).with_name("kernels")
THREADS_PER_BLOCK = 128
ROWS_PER_THREAD = 8
"""How many cells of one column a thread of the `matrix` kernel scores."""

_POINTER, _INT, _DOUBLE = ctypes.c_void_p, ctypes.c_int64, ctypes.c_double
_C_TYPES = {_POINTER: "void*", _INT: "Int", _DOUBLE: "double"}
_LARGEST = input_symbol("a.largest")


class Arguments(ctypes.Structure):
    """The struct that is every kernel's only parameter. A kernel ignores fields it does not need.

    Every field has 8 bytes, so no compiler pads the struct.
    """

    _fields_ = (
        ("pred", _POINTER),  # The predictions' coordinates.
        ("target", _POINTER),  # The targets' coordinates.
        ("weights", _POINTER),  # Each pair's upstream gradient, in training.
        ("values", _POINTER),  # The main output: scores, gradients in training, or found cells.
        ("grades", _POINTER),  # An output of one byte for each pair.
        ("gradients", _POINTER),  # An output of [losses, pairs, coordinates].
        ("found", _POINTER),  # A counter of the cells that meet the threshold.
        ("is_float32", _INT),  # Whether the arrays of boxes and results are float32, or float64.
        ("batches", _INT),  # The number of matrices.
        ("rows", _INT),  # The number of pairs, or of a matrix's predictions.
        ("columns", _INT),  # The number of a matrix's targets.
        ("metrics", _INT),  # The metrics to compute, from `pack_metrics`.
        ("losses", _INT),  # The losses to compute, from `pack_metrics`.
        ("wrt", _INT),  # The box to differentiate with respect to: 0 for pred, 1 for target.
        ("weight_stride", _INT),  # The distance between two pairs' weights, which may be 0.
        ("slices", _INT),  # The number of threads that share a row of a top-k search or a gradient.
        ("room", _INT),  # How many cells fit in the output, or in each heap of a top-k search.
        ("nwd_scale", _DOUBLE),  # The length by which NWD divides its distance.
        ("good_from", _DOUBLE),  # The lowest IoU that is graded good.
        ("excellent_from", _DOUBLE),  # The lowest IoU that is graded excellent.
        ("lowest", _DOUBLE),  # The lowest score that a search keeps.
        ("largest", _DOUBLE),  # The magnitude to which gradients are clamped.
    )


def pack_metrics(names: Sequence[str]) -> int:
    """Packs the metrics' enum numbers into one integer, four bits each, with the first lowest."""
    return sum(LOSSES[name] << 4 * position for position, name in enumerate(names))


def service_source(box_format: str) -> str:
    """Builds the source of the service's kernels, which serve every metric of one box format.

    The kernels are `pairs`, `pairs_with_gradients`, `matrix` and `best`.
    """
    fields = FIELD_COUNTS[FAMILIES[box_format].axes]
    scorer, pair = _scorer(box_format), Pair(*_array("pair", fields))
    metrics, losses = (
        {LOSSES[name]: name for name in supported(names, box_format)} for names in (METRICS, LOSSES)
    )
    measured, grade = scorer.graded(input_symbol("a.good_from"), input_symbol("a.excellent_from"))
    gradient = scorer.pred_gradient(Pair(*_array("d_pair", fields)), _LARGEST)
    score_cases = {number: _body([steps.score(name, pair)]) for number, name in metrics.items()}
    loss_cases = {number: _body([steps.loss(name, pair)]) for number, name in losses.items()}
    slope_cases = {
        number: _body(steps.loss_gradient(name, pair)[:fields]) for number, name in losses.items()
    }
    cell_cases = {number: _body([scorer.score(name)]) for number, name in metrics.items()}
    functions = [
        _function("measure", "pred target", _body([*measured[:fields], grade])),
        _switch("score_of", "pair", score_cases),
        _switch("loss_of", "pair", loss_cases),
        _switch("pair_gradient", "pair", slope_cases),
        _function("box_gradient", "pred target d_pair", _body(gradient)),
        _switch("cell", "pred target", cell_cases),
    ]
    return _source(box_format, functions, "service.cu")


def training_source(scoring: Scoring) -> str:
    """Builds the source of the kernels `scores`, `gradients` and `matrix`, for one metric."""
    scorers = [_scorer(scoring.box_format)]
    if scoring.allows_crossed:
        scorers.append(_scorer(scoring.box_format, CrossedPairScorer))
    (weight,) = _array("weight", 1)
    gradients = {
        wrt: _body(*(one.value_gradient(scoring, wrt, weight, _LARGEST) for one in scorers))
        for wrt in (0, 1)
    }
    functions = [
        _switch("cell", "pred target", {0: _body(*([one.value(scoring)] for one in scorers))}),
        _switch("cell_gradient", "pred target weight", gradients),
    ]
    return _source(scoring.box_format, functions, "training.cu")


def _array(name: str, length: int) -> list[Symbol]:
    """Makes an input symbol for each element of the C array `name`."""
    return [input_symbol(f"{name}[{index}]") for index in range(length)]


def _scorer(box_format: str, kind: type[PairScorer] = PairScorer) -> PairScorer:
    """Makes a scorer whose inputs are the C arrays `pred` and `target`."""
    pred, target = (_array(name, width_of(box_format)) for name in ("pred", "target"))
    return kind(box_format, pred, target, input_symbol("a.nwd_scale"))


def _body(outputs: Sequence[Real], if_nan: Sequence[Real] = ()) -> str:
    """Prints the C statements that store `outputs` in the array `out`.

    If the first output turns out to be NaN, the statements store `if_nan` there instead.
    """
    assignments, results = to_statements(outputs)
    lines = [f"const auto {assignment}" for assignment in assignments]
    lines += [f"out[{index}] = {result}" for index, result in enumerate(results)]
    body = "".join(f"    {line};\n" for line in lines)
    if if_nan:
        body += f"    if (out[0] != out[0]) {{\n{indent(_body(if_nan), '    ')}    }}\n"
    return body


def _function(name: str, arrays: str, body: str, *scalars: str) -> str:
    """Prints a device function that writes its results to the array `out`.

    `arrays` has the names of its input arrays, separated by spaces. `scalars` declares any other
    parameters, which come before the arrays.
    """
    parameters = [*scalars, *(f"const double* {array}" for array in arrays.split())]
    kind = "DEVICE_NO_INLINE" if arrays == "pair" else "DEVICE"
    head = f"{kind} void {name}(const Arguments& a, {', '.join(parameters)}, double* out)"
    return f"{head} {{\n{body}}}\n"


def _switch(name: str, arrays: str, cases: Mapping[int, str]) -> str:
    """Prints a device function that runs the body in `cases` which its parameter `choice` picks.

    The first case is the default. All threads of a launch take the same case, so the other cases
    cost nothing.
    """
    labels = ["default", *(f"case {number}" for number in list(cases)[1:])]
    branches = "".join(
        f"  {label}: {{\n{body}    return;\n  }}\n"
        for label, body in zip(labels, cases.values(), strict=True)
    )
    return _function(name, arrays, f"  switch (choice) {{\n{branches}  }}\n", "Int choice")


def _source(box_format: str, functions: list[str], kernels_file: str) -> str:
    """Joins the shared declarations, the generated `functions` and a file of kernels."""
    sizes = {"WIDTH": width_of(box_format), "PAIR_FIELDS": FIELD_COUNTS[FAMILIES[box_format].axes]}
    sizes["ROWS_PER_THREAD"] = ROWS_PER_THREAD
    fields = (f"    {_C_TYPES[kind]} {name};\n" for name, kind in Arguments._fields_)
    return "\n".join(
        [
            (KERNELS_FOLDER / "prelude.cu").read_text(),
            *(f"#define {name} {size}" for name, size in sizes.items()),
            f"struct Arguments {{\n{''.join(fields)}}};\n",
            *functions,
            *((KERNELS_FOLDER / name).read_text() for name in ("common.cu", kernels_file)),
        ]
    )
