"""The compiled form of each geometry primitive.

A call into libm stops a loop from vectorising, so exp, log, atan, cos and sin are polynomials.
Each is within 1e-14 of the true value.
"""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numba.extending import overload, register_jitable

from boxscore_server.geometry import primitives
from boxscore_server.geometry.primitives import INLINED, SHORTEST_SIDE, Function

TAN_EIGHTH_TURN = math.sqrt(2.0) - 1.0
LN2_HIGH, LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10
# Adding this rounds a float to an integer, which then stands in its low bits.
ROUNDER = 1.5 * 2.0**52
ONE_BITS, ROOT_HALF_BITS, ROUNDER_BITS = np.array([1, 0.5**0.5, ROUNDER]).view(np.int64).tolist()
EXPONENT_MASK = 0x7FF << 52

ATANH = tuple(1.0 / (2 * n + 1) for n in range(10))
EXP = tuple(1.0 / math.factorial(n) for n in range(12))
COS = tuple((-1.0) ** n / math.factorial(2 * n) for n in range(8))
SIN = tuple((-1.0) ** n / math.factorial(2 * n + 1) for n in range(8))
# atan(t)/t as a polynomial in t², interpolated at Chebyshev points for |t| ≤ tan(π/8)
ATAN = (
    0.999999999999999,
    -0.3333333333322143,
    0.19999999978392663,
    -0.14285712661684793,
    0.11111048853751296,
    -0.09089529956562307,
    0.07673535428183285,
    -0.0650598296717084,
    0.05024762118940128,
    -0.025316479573776477,
)


def _compiled_form(function: Function) -> Function:
    @functools.wraps(function)
    def choose(*_: Any) -> Callable[..., Any]:
        return function

    overload(getattr(primitives, function.__name__), INLINED, strict=False)(choose)
    return function


def _polynomial(coefficients: tuple[float, ...], x: float) -> float:
    """Takes an even count of coefficients, two at a time, to halve the chain of dependent steps."""
    total = coefficients[-1] * x + coefficients[-2]
    for power in range(len(coefficients) - 4, -1, -2):
        total = total * (x * x) + (coefficients[power + 1] * x + coefficients[power])
    return total


# Only here may a multiply and an add fuse: in a formula, that would stop a·b − b·a being 0.
register_jitable(**INLINED, fastmath={"contract"})(_polynomial)


@_compiled_form
def minimum(a: float, b: float) -> float:
    return a if a < b else b


@_compiled_form
def maximum(a: float, b: float) -> float:
    return a if a > b else b


@_compiled_form
def positive_part(x: float) -> float:
    return x if x > 0.0 else 0.0


@_compiled_form
def where(condition: bool, a: float, b: float) -> float:
    return a if condition else b


@_compiled_form
def constant(x: float) -> float:
    return x


@_compiled_form
def constant_where(condition: bool, x: float) -> float:
    return x


@_compiled_form
def collapsed(low: float, high: float) -> Any:
    return primitives.where(high - low < SHORTEST_SIDE, primitives.minimum(low, high), high)


@_compiled_form
def ratio(numerator: float, denominator: float) -> float:
    quotient = numerator / denominator
    return quotient if denominator > 0.0 else 0.0


@_compiled_form
def root(x: float) -> float:
    return math.sqrt(x if x > 0.0 else 0.0)


@_compiled_form
def exp(x: float) -> Any:
    rounded = x * (1.0 / math.log(2.0)) + ROUNDER
    twos = rounded - ROUNDER
    power_of_two = np.int64((np.float64(rounded).view(np.int64) + 1023) << 52).view(np.float64)
    value = _polynomial(EXP, x - twos * LN2_HIGH - twos * LN2_LOW) * power_of_two
    return value if x > -700.0 else 0.0


@_compiled_form
def log(x: float) -> Any:
    # x = mantissa × 2^twos, with the mantissa from √½ to √2. Scaling keeps x a normal number.
    bits = np.float64(x * 2.0**64).view(np.int64)
    biased = (bits + (ONE_BITS - ROOT_HALF_BITS)) & EXPONENT_MASK
    mantissa = np.int64(bits - biased + ONE_BITS).view(np.float64)
    twos = np.int64((biased >> 52) + ROUNDER_BITS).view(np.float64) - (ROUNDER + 1023.0 + 64.0)
    s = (mantissa - 1.0) / (mantissa + 1.0)
    value = twos * math.log(2.0) + 2.0 * s * _polynomial(ATANH, s * s)
    return value if x > 0.0 else -math.inf


@_compiled_form
def angle(y: float, x: float) -> Any:
    # Measured from the nearest of 0°, 45° and 90°, the angle is within ±π/8.
    rise = abs(y)
    flat, steep = rise <= TAN_EIGHTH_TURN * x, x < TAN_EIGHTH_TURN * rise
    where = primitives.where
    t = primitives.ratio(
        where(flat, rise, where(steep, -x, rise - x)), where(flat, x, where(steep, rise, rise + x))
    )
    base = where(flat, 0.0, where(steep, math.pi / 2, math.pi / 4))
    return math.copysign(base + t * _polynomial(ATAN, t * t), y)


@_compiled_form
def nearest_integer(x: float) -> float:
    return (x + ROUNDER) - ROUNDER


@_compiled_form
def cos_sin(radians: float) -> tuple[float, float]:
    return _polynomial(COS, radians * radians), radians * _polynomial(SIN, radians * radians)
