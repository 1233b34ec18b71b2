"""A tree of search intervals, in which NMS looks up a box's neighbours and removes boxes.

The tree is an array of [nodes, 2 × axes, LEAF_SIZE]. Node n has up to LEAF_SIZE children, from node
LEAF_SIZE × n + 1 on, and the children of the last nodes, the leaves, are boxes. A node holds the
low ends of its children's intervals, and then their negated high ends. So one minimum merges two
children's bounds, and one SIMD comparison tests an end of all the children.

A slot names one child of a node, as LEAF_SIZE × node + the child's place. A second array,
`remaining`, has for each node a bit for each child that still holds a box.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic
from numba.types import float64, intp

from boxscore_server.engine.cpu.compiler import compile_kernel, subroutine
from boxscore_server.engine.cpu.ordering import AXES, GROUPS_TYPE, LEAF_SIZE
from boxscore_server.engine.cpu.workspace import pointer, prefetch

_PER_CACHE_LINE = 8
"""How many float64 values or indices the CPU loads from memory at a time."""
_ROW = ir.VectorType(ir.DoubleType(), LEAF_SIZE)
"""The LLVM type of one end of all of a node's children. numba alone would not use SIMD on them."""


def _bits_at_most(_context: Any, values: Any, _bound: Any) -> Any:
    """Defines `bits_at_most(values, bound)`, whose bit i says if `values[i]` is at most `bound`."""

    def emit_llvm(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        """Emits one comparison of LEAF_SIZE values, and packs its results into an integer."""
        row = builder.load(builder.bitcast(args[0], _ROW.as_pointer()), align=8)
        first = builder.insert_element(_ROW(ir.Undefined), args[1], ir.IntType(32)(0))
        bounds = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LEAF_SIZE)(0))
        bits = builder.bitcast(builder.fcmp_ordered("<=", row, bounds), ir.IntType(LEAF_SIZE))
        return builder.zext(bits, ir.IntType(64))

    return types.int64(values, types.float64), emit_llvm


def _lowest(_context: Any, values: Any) -> Any:
    """Defines `lowest(values)`, which returns the least of LEAF_SIZE values. None may be NaN."""

    def emit_llvm(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        """Emits a call to LLVM's minimum of a vector."""
        row = builder.load(builder.bitcast(args[0], _ROW.as_pointer()), align=8)
        kind, name = ir.FunctionType(ir.DoubleType(), [_ROW]), "llvm.vector.reduce.fmin"
        minimum = cgutils.get_or_insert_function(builder.module, kind, f"{name}.v{LEAF_SIZE}f64")
        return builder.call(minimum, [row], fastmath=("nnan",))

    return types.float64(values), emit_llvm


bits_at_most: Callable[[Any, float], int] = intrinsic(_bits_at_most)
lowest: Callable[[Any], float] = intrinsic(_lowest)


@subroutine
def leaves_for(boxes: int) -> int:
    """Counts the leaves of a tree of so many boxes. An empty tree has one, which is its root."""
    return max(1, -(-boxes // LEAF_SIZE))


@subroutine
def children_that_meet(tree: Any, remaining: Any, node: int, slot: int) -> int:
    """Returns a bit for each remaining child of a node whose intervals meet those in a slot."""
    axes, bits = tree.shape[1] // 2, np.int64(remaining[node])
    own = pointer(tree, slot // LEAF_SIZE, 0, slot % LEAF_SIZE)
    for axis in range(axes):
        bits &= bits_at_most(pointer(tree, node, axis), -own[(axes + axis) * LEAF_SIZE])
        bits &= bits_at_most(pointer(tree, node, axes + axis), -own[axis * LEAF_SIZE])
    return bits  # type: ignore[return-value]


@subroutine
def holds(remaining: Any, slot: int) -> bool:
    """Says whether the box in a slot is still in the tree. The slot −1 holds no box."""
    return slot >= 0 and remaining[slot // LEAF_SIZE] >> slot % LEAF_SIZE & 1 == 1


@subroutine
def prefetch_leaf(tree: Any, box_in_slot: Any, node: int) -> None:
    """Starts to load a leaf, and the indices of its boxes, into the CPU's cache."""
    for at in range(0, tree.shape[1] * LEAF_SIZE, _PER_CACHE_LINE):
        prefetch(pointer(tree, node), at)
    for at in range(0, LEAF_SIZE + 1, _PER_CACHE_LINE):
        prefetch(box_in_slot, node * LEAF_SIZE + at)


@subroutine
def remove(remaining: Any, slot: int) -> None:
    """Takes the box in a slot out of the tree, and with it each node that is then empty."""
    while slot >= 0:
        node = slot // LEAF_SIZE
        remaining[node] &= ~(1 << slot % LEAF_SIZE)
        slot = -1 if remaining[node] else node - 1


def _build_tree(intervals: Any, groups: Any, order: Any) -> Any:
    """Builds the tree over the boxes in `order`. Their groups, if any, become one more axis.

    Returns:
        The tree, its `remaining` bits, and each box's slot, which is −1 if it is not in `order`.
    """
    has_groups = groups.shape[0] > 0
    axes, leaves, first_leaf = AXES + has_groups, leaves_for(order.shape[0]), 0
    while (LEAF_SIZE - 1) * first_leaf + 1 < leaves:
        first_leaf = LEAF_SIZE * first_leaf + 1
    nodes = first_leaf + leaves
    tree, remaining = np.empty((nodes, 2 * axes, LEAF_SIZE)), np.zeros(nodes, np.uint16)
    slots = np.full(intervals.shape[2], -1, np.intp)
    for leaf in range(leaves):
        node, boxes = first_leaf + leaf, pointer(order, leaf * LEAF_SIZE)
        count = min(LEAF_SIZE, order.shape[0] - leaf * LEAF_SIZE)
        remaining[node] = (1 << count) - 1
        for child in range(count):
            pointer(slots, boxes[child])[0] = node * LEAF_SIZE + child
        for axis in range(AXES):
            lows, highs = pointer(intervals, 0, axis), pointer(intervals, 1, axis)
            to_lows, to_highs = pointer(tree, node, axis), pointer(tree, node, axes + axis)
            for child in range(count):
                box = boxes[child]
                to_lows[child], to_highs[child] = lows[box], -highs[box]
        for child in range(count * has_groups):
            group = np.float64(groups[boxes[child]])
            tree[node, AXES, child], tree[node, axes + AXES, child] = group, -group
    for node in range(nodes - 1, 0, -1):
        if remaining[node]:
            parent, place = divmod(node - 1, LEAF_SIZE)
            remaining[parent] |= 1 << place
            for end in range(2 * axes):
                ends = pointer(tree, node, end)
                for unused in range(trailing_zeros(remaining[node] + 1), LEAF_SIZE):
                    ends[unused] = np.inf
                pointer(tree, parent, end)[place] = lowest(ends)
    return tree, remaining, slots


@cache
def build_tree() -> Any:
    """Returns `_build_tree`, the loop that builds the tree of search intervals, compiled."""
    return compile_kernel(_build_tree, "build_tree", float64[:, :, ::1], GROUPS_TYPE, intp[::1])
