"""Registers a torch operator that works in both modes of autograd, in torch.func and compiled.

`torch.library.register_autograd` is not enough for this. With it, forward mode silently gives
zeros, and `torch.func.grad` raises an error.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.autograd import Function

_library = torch.library.Library("boxscore", "DEF")
_SETTING_TYPES = frozenset({str, bool, int, float})
"""The types of an operator's other arguments. Testing for these is faster than for a tensor."""


def define_operator(
    signature: str,
    kernel: Callable[..., Tensor],
    shape_of: Callable[..., tuple[int, ...]],
    backward: Callable[..., Any],
    jvp: Callable[..., Tensor],
) -> Callable[..., Tensor]:
    """Defines an operator in the namespace `boxscore`, and returns it.

    Its first two arguments must be tensors. All of its tensors must share their leading axes, of
    which there may be any number, since vmap adds one.

    Args:
        signature: The name and the parameters, in torch's schema language.
        kernel: Computes the resulting tensor from the operator's arguments.
        shape_of: Gives the result's shape from the same arguments, without reading any value.
        backward: The reverse-mode rule, as for a `torch.autograd.Function`. It finds the first two
            arguments in `ctx.saved_tensors`, and the others in `ctx.settings`.
        jvp: The forward-mode rule, which gets the same `ctx`.
    """
    name = _library.define(f"{signature} -> Tensor", tags=torch.Tag.pt2_compliant_tag)
    operator: Callable[..., Tensor] = getattr(torch.ops.boxscore, name).default
    rules = {"backward": staticmethod(backward), "jvp": staticmethod(jvp)}

    def run_without_autograd(*arguments: Any) -> Tensor:
        """Calls the operator so that autograd does not record it."""
        with torch._C._AutoDispatchBelowAutograd():
            return operator(*arguments)

    def save_and_run(ctx: Any, *arguments: Any) -> Tensor:
        """Saves the arguments for the derivative rules, and computes the result."""
        _save_arguments(ctx, arguments)
        return run_without_autograd(*arguments)

    def vmap(info: Any, batch_axes: tuple[int | None, ...], *arguments: Any) -> tuple[Tensor, int]:
        """Runs a whole vmap batch as one call, and returns the result and its batch axis."""
        batched = zip(arguments, batch_axes, strict=True)
        return operator(*(_batch_first(*one, info.batch_size) for one in batched)), 0

    # torch.func needs a Function with `setup_context`, but torch inspects the signature of such a
    # Function at every call, which is slow. So plain autograd gets a Function of its own.
    for_autograd: Any = type(name, (Function,), {**rules, "forward": staticmethod(save_and_run)})
    transform_rules = {
        "forward": staticmethod(lambda *arguments: operator(*arguments)),
        "setup_context": staticmethod(lambda ctx, arguments, _: _save_arguments(ctx, arguments)),
        "vmap": staticmethod(vmap),
    }
    for_torch_func: Any = type(name, (Function,), rules | transform_rules)

    def run_with_autograd(*arguments: Any) -> Tensor:
        """Calls the operator, and records it if either mode of autograd may need a derivative."""
        if _needs_derivative(arguments):
            return for_autograd.apply(*arguments)  # type: ignore[no-any-return]
        return run_without_autograd(*arguments)

    def fake(*arguments: Any) -> Any:
        """Returns an unfilled tensor like the result, for torch.compile and for meta tensors."""
        refuse_onnx_export()
        return arguments[0].new_empty(shape_of(*arguments))

    _library.impl(name, kernel, "CompositeExplicitAutograd")
    _library.impl(name, run_with_autograd, "Autograd")
    # torch dispatches to this key first, and only while a torch.func transform is running.
    _library.impl(name, for_torch_func.apply, "FuncTorchDynamicLayerFrontMode")
    torch.library.register_fake(f"boxscore::{name}", fake, lib=_library)
    return operator


def refuse_onnx_export() -> None:
    """Raises NotImplementedError while torch exports a model to ONNX, and otherwise returns."""
    if torch.onnx.is_in_onnx_export():
        raise NotImplementedError(
            "boxscore.torch cannot be exported to ONNX, because it runs kernels of its own; "
            "export the model without these calls, and apply them to its outputs"
        )


def _needs_derivative(arguments: tuple[Any, ...]) -> bool:
    """Tests whether any tensor among the arguments requires a gradient or carries a tangent."""
    for argument in arguments:
        if type(argument) in _SETTING_TYPES or not isinstance(argument, Tensor):
            continue
        if argument.requires_grad and torch.is_grad_enabled():
            return True
        # `forward_ad.unpack_dual` is slower, and by default misses a level opened in compiled code.
        if torch._unpack_dual(argument, 0)[1] is not None:
            return True
    return False


def _save_arguments(ctx: Any, arguments: tuple[Any, ...]) -> None:
    """Keeps an operator's two leading tensors and its other arguments for its derivative rules."""
    ctx.save_for_backward(*arguments[:2])
    ctx.save_for_forward(*arguments[:2])
    ctx.settings = arguments[2:]
    ctx.set_materialize_grads(False)  # A tensor with no tangent then costs nothing.


def _batch_first(argument: Any, batch_axis: int | None, batch_size: int) -> Any:
    """Moves a tensor's vmap axis to the front, or adds one. Other arguments stay as they are."""
    if not isinstance(argument, Tensor):
        return argument
    if batch_axis is None:
        return argument.expand(batch_size, *argument.shape)
    return argument.movedim(batch_axis, 0)
