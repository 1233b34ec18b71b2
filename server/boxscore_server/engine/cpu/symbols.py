"""Tensors that emit code instead of computing.

Running a formula on them, and then torch's autograd, leaves the forward and backward pass as
straight-line code in the loop that is being compiled. So the derivatives are autograd's own, at
the speed of the CPU kernel.
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from numba import types

from boxscore_server.engine.cpu.operators import SCALAR_FORMS

_COPIES = ("alias", "clone", "detach", "_to_copy")


class Emitter:
    def __init__(self, context: Any, builder: Any) -> None:
        self._context, self._builder = context, builder
        context.refresh()  # the operators may have been imported in the middle of the compile

    def symbols(self, values: Sequence[Any]) -> "list[Symbol]":
        return [Symbol(self, value, types.float64) for value in values]

    def lift(self, operand: Any) -> "Symbol":
        if isinstance(operand, Symbol):
            return operand
        return self.symbols([self._context.get_constant(types.float64, float(operand))])[0]

    def call(self, function: Callable[..., Any], operands: Sequence[Any]) -> "Symbol":
        context, builder, typing = self._context, self._builder, self._context.typing_context
        symbols = list(map(self.lift, operands))
        callee = typing.resolve_value_type(function)
        signature = typing.resolve_function_type(callee, [each.kind for each in symbols], {})
        values = [
            context.cast(builder, symbol.value, symbol.kind, wanted)
            for symbol, wanted in zip(symbols, signature.args, strict=True)
        ]
        result = context.get_function(callee, signature)(builder, values)
        return Symbol(self, result, signature.return_type)


class Symbol(torch.Tensor):
    emitter: Emitter
    value: Any
    """In LLVM."""
    kind: Any
    """Its numba type."""

    def __new__(cls, emitter: Emitter, value: Any, kind: Any) -> "Symbol":
        dtype = torch.bool if kind == types.boolean else torch.float64
        symbol = torch.Tensor._make_wrapper_subclass(cls, (1,), dtype=dtype)
        symbol.emitter, symbol.value, symbol.kind = emitter, value, kind
        return symbol

    @classmethod
    def __torch_dispatch__(cls, op: Any, _: Any, args: Any = (), kwargs: Any = None) -> "Symbol":  # type: ignore[override]
        first = next(operand for operand in args if isinstance(operand, Symbol))
        name, emitter = op.overloadpacket.__name__, first.emitter
        if name in _COPIES:
            return Symbol(emitter, first.value, first.kind)
        if name == "zeros_like":
            return emitter.lift(0.0)
        if name == "pow" and args[1] not in (1, 2, 3, 4):
            raise NotImplementedError(f"no scalar form of the power {args[1]}")
        result = emitter.call(
            SCALAR_FORMS[name.removesuffix("_")], [*args, *(kwargs or {}).values()]
        )
        if not name.endswith("_"):
            return result
        first.value = result.value
        return first
