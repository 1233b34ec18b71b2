"""The few operations that formulas need beyond arithmetic.

Each body here is the tensor form. It calls tensor methods only, so that the CPU kernel works
without torch installed. `engine.cpu.primitives` holds the compiled form of each.
"""

import math
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

from numba.extending import register_jitable

Real: TypeAlias = Any
"""A float64 in a compiled loop, or a float64 tensor."""

Function = TypeVar("Function", bound=Callable[..., Any])

SHORTEST_SIDE = 1e-30
INLINED = {"forceinline": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def formula(function: Function) -> Function:
    """Lets compiled loops inline a function, which stays plain Python for torch."""
    register_jitable(**INLINED)(function)
    return function


def minimum(a: Real, b: Real) -> Real:
    return a.minimum(b)


def maximum(a: Real, b: Real) -> Real:
    return a.maximum(b)


def positive_part(x: Real) -> Real:
    return x.clamp(min=0.0)


def where(condition: Real, a: Real, b: Real) -> Real:
    return a.where(condition, b)


def constant(x: Real) -> Real:
    """x, with no gradient."""
    return x.detach()


def constant_where(condition: Real, x: Real) -> Real:
    return x.detach().where(condition, x)


def collapsed(low: Real, high: Real) -> Real:
    """`high`, or `low` if the side between them is so short that its square would underflow.

    Either way, the gradient flows to `high`.
    """
    fixed = high.detach()
    is_short = (fixed >= low) & (fixed - low < SHORTEST_SIDE)
    return (high - fixed + (low if isinstance(low, float) else low.detach())).where(is_short, high)


def ratio(numerator: Real, denominator: Real) -> Real:
    """The quotient, or 0 for a zero denominator, which must not be negative."""
    return numerator / denominator.masked_fill(denominator == 0.0, math.inf)


def root(x: Real) -> Real:
    """The square root, with value and gradient 0 where x is not positive."""
    return x.relu().sqrt()


def exp(x: Real) -> Real:
    """e to the x, for x that is not positive."""
    return x.exp()


def log(x: Real) -> Real:
    """The natural logarithm, with gradient 0 at 0."""
    return x.relu().log()


def angle(y: Real, x: Real) -> Real:
    """atan2, for x that is not negative."""
    # Too small to change a product of two sides, this keeps the gradient finite at the origin.
    return y.atan2(x + 1e-150)


def nearest_integer(x: Real) -> Real:
    return x.detach().round()


def cos_sin(radians: Real) -> tuple[Real, Real]:
    """The cosine and sine of an angle within ±π/4."""
    return radians.cos(), radians.sin()
