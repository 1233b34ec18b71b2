"""Writes traces as LLVM loops over the workspace, on several pairs at a time."""

import struct
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from llvmlite import ir
from numba.core import cgutils

from boxscore_server.engine.cpu.polynomials import EXPANSIONS, ROUNDER
from boxscore_server.geometry.symbols import TESTS, Real, Symbol

DOUBLE, INTEGER = ir.DoubleType(), ir.IntType(64)
STAGE = ir.FunctionType(ir.VoidType(), [DOUBLE.as_pointer(), INTEGER, INTEGER])
"""stage(workspace, count, index)"""

_INSTRUCTIONS = {"+": "fadd", "-": "fsub", "*": "fmul", "/": "fdiv", "&": "and_"}
_INSTRUCTIONS |= {"neg": "fneg", "where": "select"}
_INTRINSICS = {"abs": "fabs", "sqrt": "sqrt", "multiply_add": "fmuladd"}
_BIAS, _MANTISSA_BITS = 1023, 52
(_ROUNDER_BITS,) = struct.unpack("q", struct.pack("d", ROUNDER))


class Place(NamedTuple):
    """An input's offset in the workspace, and which of that row's values a pair takes."""

    offset: int
    takes: str = "own"
    """"own", "first" for a setting, or "index" for the value at the stage's `index`."""


Loop: TypeAlias = Mapping[int, Real]
"""What to store in each row, by the row's offset."""


def write_stage(module: Any, name: str, loops: Sequence[Loop], lanes: int) -> None:
    """A stage runs its first loop, or with the index −n its loop number n."""
    function = ir.Function(module, STAGE, name)
    builder = ir.IRBuilder(function.append_basic_block())
    work, count, index = function.args
    blocks = [function.append_basic_block() for _ in loops]
    choice = builder.switch(builder.neg(index), blocks[0])
    for number, (loop, block) in enumerate(zip(loops, blocks, strict=True)):
        if number:
            choice.add_case(number, block)
        builder.position_at_end(block)
        with cgutils.for_range_slice(builder, INTEGER(0), count, INTEGER(lanes)) as (first, _):
            _Body(builder, work, first, index, lanes).store(loop)
        builder.ret_void()


class _Body:
    def __init__(self, builder: Any, work: Any, first: Any, index: Any, lanes: int) -> None:
        self._builder, self._work, self._lanes = builder, work, lanes
        self._starts = {"own": first, "first": INTEGER(0), "index": index}
        self._floats, self._bits = ir.VectorType(DOUBLE, lanes), ir.VectorType(INTEGER, lanes)
        self._values: dict[Symbol, Any] = {}

    def store(self, loop: Loop) -> None:
        for offset, output in loop.items():
            value = self._value(output)
            self._builder.store(value, self._address(Place(offset), self._floats), align=8)

    def _value(self, value: Real) -> Any:
        if not isinstance(value, Symbol):
            return self._floats(float(value))
        if value not in self._values:
            self._values[value] = self._compute(value)
        return self._values[value]

    def _compute(self, symbol: Symbol) -> Any:
        builder, operation = self._builder, symbol.operation
        if isinstance(symbol.place, Place):
            return self._load(symbol.place)
        if operation in EXPANSIONS:
            return self._value(EXPANSIONS[operation](*symbol.operands))
        operands = list(map(self._value, symbol.operands))
        if operation in _INSTRUCTIONS:
            return getattr(builder, _INSTRUCTIONS[operation])(*operands)
        if operation in TESTS:
            compare = builder.fcmp_unordered if operation == "!=" else builder.fcmp_ordered
            return compare(operation, *operands)
        if operation in _INTRINSICS:
            name = f"llvm.{_INTRINSICS[operation]}.v{self._lanes}f64"
            kind = ir.FunctionType(self._floats, [self._floats] * len(operands))
            return builder.call(
                cgutils.get_or_insert_function(builder.module, kind, name), operands
            )
        # The other two take or give an integer as its sum with ROUNDER.
        bits, shift = builder.bitcast(operands[0], self._bits), self._bits(_MANTISSA_BITS)
        if operation == "two_to_the":
            bits = builder.shl(builder.add(bits, self._bits(_BIAS)), shift)
        else:
            assert operation == "exponent", operation
            bits = builder.add(builder.lshr(bits, shift), self._bits(_ROUNDER_BITS - _BIAS))
        return builder.bitcast(bits, self._floats)

    def _load(self, place: Place) -> Any:
        builder = self._builder
        if place.takes == "own":
            return builder.load(self._address(place, self._floats), align=8)
        blank, number = self._floats(ir.Undefined), builder.load(self._address(place, DOUBLE))
        lane = builder.insert_element(blank, number, INTEGER(0))
        return builder.shuffle_vector(lane, blank, ir.VectorType(ir.IntType(32), self._lanes)(0))

    def _address(self, place: Place, kind: Any) -> Any:
        builder = self._builder
        at = builder.add(self._starts[place.takes], INTEGER(place.offset))
        return builder.bitcast(builder.gep(self._work, [at], inbounds=True), kind.as_pointer())
