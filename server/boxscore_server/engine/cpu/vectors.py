"""Writes traces as LLVM loops over the workspace, with one pair of boxes in each SIMD lane."""

import struct
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

from llvmlite import ir
from numba.core import cgutils

from boxscore_server.engine.cpu.polynomials import EXPANSIONS, ROUNDER
from boxscore_server.geometry.symbols import CONDITIONS, Real, Symbol

DOUBLE, INTEGER = ir.DoubleType(), ir.IntType(64)
STAGE_TYPE = ir.FunctionType(ir.VoidType(), [DOUBLE.as_pointer(), INTEGER, INTEGER])
"""The C signature of every stage: void stage(double* workspace, int64 count, int64 index)."""

_INSTRUCTIONS = {"+": "fadd", "-": "fsub", "*": "fmul", "/": "fdiv", "&": "and_"}
_INSTRUCTIONS |= {"neg": "fneg", "where": "select"}
_INTRINSICS = {"abs": "fabs", "sqrt": "sqrt", "multiply_add": "fmuladd"}
_EXPONENT_BIAS, _MANTISSA_BITS = 1023, 52
(_ROUNDER_BITS,) = struct.unpack("q", struct.pack("d", ROUNDER))

Reading: TypeAlias = Literal["per_pair", "setting", "at_index"]
"""Which of a workspace row's values a pair reads.

With "per_pair", pair i reads value i. With "setting", all pairs read the first value. With
"at_index", all pairs read the value that the stage's `index` argument picks.
"""


class Load(NamedTuple):
    """Where in the workspace a stage reads one input of its formula."""

    offset: int
    """The start of the input's row, counted in float64 values from the start of the workspace."""
    reading: Reading = "per_pair"


class Loop(NamedTuple):
    """What one loop over a block of pairs computes and stores in the workspace."""

    stores: Mapping[int, Real]
    """The value to store in each row, by the row's offset."""
    watched: Real = 0.0
    """A value whose being NaN, for any pair of the block, calls for a second pass."""
    if_nan: Mapping[int, Real] | None = None
    """What that second pass stores, if the loop has one."""


def write_stage(module: Any, name: str, loops: Sequence[Loop], simd_lanes: int) -> None:
    """Adds a stage to an LLVM module, as a function `name` of the type STAGE_TYPE.

    A call with the index −n runs `loops[n]`, and a call with any other index runs `loops[0]`.
    """
    function = ir.Function(module, STAGE_TYPE, name)
    builder = ir.IRBuilder(function.append_basic_block())
    work, count, index = function.args
    floats = ir.VectorType(DOUBLE, simd_lanes)
    total = builder.alloca(floats)

    def write_pass(stores: Mapping[int, Real], summed: Real = 0.0) -> None:
        """Emits one loop over the block, which also adds up the value `summed` in `total`."""
        builder.store(floats(0.0), total)
        with cgutils.for_range_slice(builder, INTEGER(0), count, INTEGER(simd_lanes)) as (first, _):
            body = _LoopBody(builder, work, first, index, simd_lanes)
            # Summing first keeps its inputs from occupying registers through the whole formula.
            builder.store(builder.fadd(builder.load(total), body.value(summed)), total)
            body.store(stores)

    blocks = [function.append_basic_block() for _ in loops]
    choice = builder.switch(builder.neg(index), blocks[0])
    for number, (loop, block) in enumerate(zip(loops, blocks, strict=True)):
        if number:
            choice.add_case(number, block)
        builder.position_at_end(block)
        write_pass(loop.stores, loop.watched)
        # A sum is the cheapest test for a NaN in a block. LLVM drops it where nothing reads it.
        if loop.if_nan:
            is_nan = builder.fcmp_unordered("uno", builder.load(total), floats(0.0))
            nan_bits = builder.bitcast(is_nan, ir.IntType(simd_lanes))
            with builder.if_then(cgutils.is_not_null(builder, nan_bits), likely=False):
                write_pass(loop.if_nan)
        builder.ret_void()


class _LoopBody:
    """Emits the instructions of one iteration, which handles the pairs from `first` on."""

    def __init__(self, builder: Any, work: Any, first: Any, index: Any, simd_lanes: int) -> None:
        self._builder, self._work, self._simd_lanes = builder, work, simd_lanes
        self._columns = {"per_pair": first, "setting": INTEGER(0), "at_index": index}
        self._floats = ir.VectorType(DOUBLE, simd_lanes)
        self._bits = ir.VectorType(INTEGER, simd_lanes)
        self._values: dict[Symbol, Any] = {}

    def store(self, stores: Mapping[int, Real]) -> None:
        """Emits code that computes each value and stores it in the row at its offset."""
        for offset, output in stores.items():
            value = self.value(output)
            self._builder.store(value, self._address(Load(offset), self._floats), align=8)

    def value(self, value: Real) -> Any:
        """Returns the LLVM vector for a constant or a symbol, and emits its code the first time."""
        if not isinstance(value, Symbol):
            return self._floats(float(value))
        if value not in self._values:
            self._values[value] = self._compute(value)
        return self._values[value]

    def _compute(self, symbol: Symbol) -> Any:
        """Emits the instructions for one symbol's operation, and returns the resulting vector."""
        builder, operation = self._builder, symbol.operation
        if isinstance(symbol.source, Load):
            return self._load(symbol.source)
        if operation in EXPANSIONS:
            return self.value(EXPANSIONS[operation](*symbol.operands))
        operands = list(map(self.value, symbol.operands))
        if operation in _INSTRUCTIONS:
            return getattr(builder, _INSTRUCTIONS[operation])(*operands)
        if operation in CONDITIONS:
            compare = builder.fcmp_unordered if operation == "!=" else builder.fcmp_ordered
            return compare(operation, *operands)
        if operation in _INTRINSICS:
            name = f"llvm.{_INTRINSICS[operation]}.v{self._simd_lanes}f64"
            kind = ir.FunctionType(self._floats, [self._floats] * len(operands))
            return builder.call(
                cgutils.get_or_insert_function(builder.module, kind, name), operands
            )
        # "two_to_the" takes an integer, and "exponent" gives one, as its sum with ROUNDER.
        bits, shift = builder.bitcast(operands[0], self._bits), self._bits(_MANTISSA_BITS)
        if operation == "two_to_the":
            bits = builder.shl(builder.add(bits, self._bits(_EXPONENT_BIAS)), shift)
        else:
            assert operation == "exponent", operation
            exponent = builder.lshr(bits, shift)
            bits = builder.add(exponent, self._bits(_ROUNDER_BITS - _EXPONENT_BIAS))
        return builder.bitcast(bits, self._floats)

    def _load(self, load: Load) -> Any:
        """Emits a read of an input: a value for each SIMD lane, or one value copied to them all."""
        builder = self._builder
        if load.reading == "per_pair":
            return builder.load(self._address(load, self._floats), align=8)
        blank, number = self._floats(ir.Undefined), builder.load(self._address(load, DOUBLE))
        in_first_lane = builder.insert_element(blank, number, INTEGER(0))
        all_from_first = ir.VectorType(ir.IntType(32), self._simd_lanes)(0)
        return builder.shuffle_vector(in_first_lane, blank, all_from_first)

    def _address(self, load: Load, kind: Any) -> Any:
        """Emits a pointer, to the LLVM type `kind`, at this iteration's part of a workspace row."""
        builder = self._builder
        at = builder.add(self._columns[load.reading], INTEGER(load.offset))
        return builder.bitcast(builder.gep(self._work, [at], inbounds=True), kind.as_pointer())
