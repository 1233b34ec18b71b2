"""The two halves of a gradient, for stages to call: from a loss to a pair, and on to coordinates.

Split at the pair, they take a stage for each loss and each format, not for each combination.
torch is needed only while they compile.
"""

from collections.abc import Callable
from typing import Any

from numba.core import cgutils
from numba.extending import intrinsic

from boxscore_server.geometry.formats import SHAPES
from boxscore_server.geometry.metrics import FORMULAS, loss_gradient
from boxscore_server.geometry.pair import Pair


def _backward_pass(forward: Callable[..., tuple[Any, Any]]) -> Callable[..., Any]:
    """Emits the gradient of `forward`'s first argument. It gives outputs and their gradients."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        import torch

        from boxscore_server.engine.cpu.symbols import Emitter

        emitter = Emitter(context, builder)
        # Whoever first needs the kernel may be in a no_grad or inference_mode block.
        with torch.inference_mode(False), torch.enable_grad():
            inputs, *rest = (
                emitter.symbols(cgutils.unpack_tuple(builder, arg)) for arg in args[1:]
            )
            outputs, gradients = forward([symbol.requires_grad_() for symbol in inputs], *rest)
            varying = [
                pair
                for pair in zip(outputs, gradients, strict=True)
                if torch.is_tensor(pair[0]) and pair[0].requires_grad
            ]
            outputs, gradients = zip(*varying, strict=True)
            found = torch.autograd.grad(outputs, inputs, gradients, allow_unused=True)
        values = [emitter.lift(0.0 if one is None else one).value for one in found]
        return context.make_tuple(builder, signature.return_type, values)

    return emit


def _of_pair(_context: Any, loss: Any, pair: Any) -> Any:
    """of_pair(loss, pair): d loss / d pair."""

    def forward(fields: list[Any]) -> tuple[Any, Any]:
        score = FORMULAS[loss.literal_value](Pair(*fields))
        return [score], [loss_gradient(loss.literal_value, score)]

    return pair(loss, pair), _backward_pass(forward)


def _of_coordinates(_context: Any, format: Any, pred: Any, target: Any, pair_gradients: Any) -> Any:
    """of_coordinates(format, pred, target, d loss / d pair): d loss / d pred."""

    def forward(pred: list[Any], target: list[Any], gradients: list[Any]) -> tuple[Any, Any]:
        read, _, measure = SHAPES[format.literal_value]
        return measure(read(pred), read(target), None), gradients

    return pred(format, pred, target, pair_gradients), _backward_pass(forward)


of_pair: Callable[[str, Pair], Pair] = intrinsic(prefer_literal=True)(_of_pair)
of_coordinates: Callable[[str, Any, Any, Pair], Any] = intrinsic(prefer_literal=True)(
    _of_coordinates
)
