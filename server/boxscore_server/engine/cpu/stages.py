"""Loops that take a block of boxes one step: from coordinates to boxes or pairs, and on to scores.

Kernels chain them by address. So any mix of format and metrics runs in one pass over memory,
and needs no compile of its own.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

from boxscore.core.layouts import width_of
from boxscore_server.engine.cpu import gradients
from boxscore_server.engine.cpu.compiler import compile_stage
from boxscore_server.engine.cpu.workspace import (
    BLOCK,
    GRADIENTS,
    NWD_SCALE,
    PAIR_GRADIENTS,
    PAIRS,
    PRED_BOXES,
    PRED_COORDINATES,
    ROW,
    SCORES,
    TARGET_BOXES,
    TARGET_COORDINATES,
    interleave,
    load,
    store,
)
from boxscore_server.geometry.formats import SHAPES, is_in_range
from boxscore_server.geometry.metrics import FORMULAS
from boxscore_server.geometry.pair import Pair
from boxscore_server.geometry.primitives import where

IOU = PAIRS + Pair._fields.index("iou") * ROW
_ANY_PAIR = Pair(*[0.0] * len(Pair._fields))

_compiled: dict[str, Any] = {}


def _address(loop: Callable[[Any, int, int], None], name: str) -> int:
    if name not in _compiled:
        _compiled.setdefault(name, compile_stage(loop, name))
    return int(_compiled[name].address)


@cache
def coordinates_to_pairs(format: str) -> int:
    """Measures each pair. An invalid pair gets NaN for its IoU."""
    read, is_ordered, measure = SHAPES[format]
    any_box = (0.0,) * width_of(format)

    def loop(work: Any, count: int, _: int) -> None:
        nwd_scale = work[NWD_SCALE]
        for i in range(min(count, BLOCK)):
            first = load(work, PRED_COORDINATES + i, any_box)
            second = load(work, TARGET_COORDINATES + i, any_box)
            pred, target = read(first), read(second)
            valid = is_in_range(first) & is_in_range(second) & is_ordered(pred) & is_ordered(target)
            pair = measure(pred, target, nwd_scale)
            store(work, PAIRS + i, pair)
            work[IOU + i] = where(valid, pair.iou, math.nan)

    return _address(loop, f"pairs_{format}")


@cache
def pairs_to_scores(metric: str) -> int:
    score = FORMULAS[metric]

    def loop(work: Any, count: int, _: int) -> None:
        for i in range(min(count, BLOCK)):
            work[SCORES + i] = score(load(work, PAIRS + i, _ANY_PAIR))

    return _address(loop, f"scores_{metric}")


@cache
def coordinates_to_boxes(format: str) -> int:
    """Reads the block in TARGET_COORDINATES into the boxes at the offset `index`."""
    read = SHAPES[format].read
    any_box = (0.0,) * width_of(format)

    def loop(work: Any, count: int, index: int) -> None:
        for i in range(min(count, BLOCK)):
            store(work, index + i, read(load(work, TARGET_COORDINATES + i, any_box)))

    return _address(loop, f"boxes_{format}")


@cache
def boxes_to_row(format: str, metric: str) -> int:
    """Scores the prediction at `index` against each target."""
    read, _, measure = SHAPES[format]
    any_box = (0.0,) * width_of(format)
    score = FORMULAS[metric]

    def loop(work: Any, count: int, index: int) -> None:
        pred = load(work, PRED_BOXES + index, read(any_box))
        nwd_scale = work[NWD_SCALE]
        for i in range(min(count, BLOCK)):
            work[SCORES + i] = score(measure(pred, load(work, TARGET_BOXES + i, pred), nwd_scale))
        interleave()

    return _address(loop, f"row_{format}_{metric}")


@cache
def loss_to_pair_gradients(loss: str) -> int:
    def loop(work: Any, count: int, _: int) -> None:
        for i in range(min(count, BLOCK)):
            store(
                work, PAIR_GRADIENTS + i, gradients.of_pair(loss, load(work, PAIRS + i, _ANY_PAIR))
            )

    return _address(loop, f"pair_gradients_{loss}")


@cache
def pair_to_coordinate_gradients(format: str) -> int:
    any_box = (0.0,) * width_of(format)

    def loop(work: Any, count: int, _: int) -> None:
        for i in range(min(count, BLOCK)):
            pred = load(work, PRED_COORDINATES + i, any_box)
            target = load(work, TARGET_COORDINATES + i, any_box)
            of_pair = load(work, PAIR_GRADIENTS + i, _ANY_PAIR)
            store(work, GRADIENTS + i, gradients.of_coordinates(format, pred, target, of_pair))

    return _address(loop, f"gradients_{format}")
