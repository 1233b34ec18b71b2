"""exp, log, atan2, cos and sin in operations that vector units have. Each is within 1e-14."""

import math
from collections.abc import Callable

from boxscore_server.geometry.primitives import ratio, where
from boxscore_server.geometry.symbols import Real, apply

TAN_EIGHTH_TURN = math.sqrt(2.0) - 1.0
LN2_HIGH, LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10
ROUNDER = 1.5 * 2.0**52
"""Adding this rounds a float to an integer, which then stands in its low bits."""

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


def _polynomial(coefficients: tuple[float, ...], x: Real) -> Real:
    """Takes an even count of coefficients, two at a time, to halve the chain of dependent steps."""
    # Only here may a multiply and an add fuse: in a formula, that would stop a·b − b·a being 0.
    low = apply("multiply_add", coefficients[1], x, coefficients[0])
    if len(coefficients) == 2:
        return low
    return apply("multiply_add", _polynomial(coefficients[2:], x), x * x, low)


def _nearest_integer(x: Real) -> Real:
    return (x + ROUNDER) - ROUNDER


def _exp(x: Real) -> Real:
    rounded = x * (1.0 / math.log(2.0)) + ROUNDER
    twos = rounded - ROUNDER
    value = _polynomial(EXP, x - twos * LN2_HIGH - twos * LN2_LOW) * apply("two_to_the", rounded)
    return where(x > -700.0, value, 0.0)


def _log(x: Real) -> Real:
    # x = mantissa × 2^twos, with the mantissa from √½ to √2. Scaling keeps x a normal number.
    scaled = x * 2.0**64
    twos = apply("exponent", scaled * math.sqrt(2.0)) - ROUNDER
    mantissa = scaled * apply("two_to_the", ROUNDER - twos)
    s = (mantissa - 1.0) / (mantissa + 1.0)
    value = (twos - 64.0) * math.log(2.0) + 2.0 * s * _polynomial(ATANH, s * s)
    return where(x > 0.0, value, -math.inf)


def _atan2(y: Real, x: Real) -> Real:
    # Measured from the nearest of 0°, 45° and 90°, the angle is within ±π/8.
    flat, steep = y <= TAN_EIGHTH_TURN * x, x < TAN_EIGHTH_TURN * y
    t = ratio(where(flat, y, where(steep, -x, y - x)), where(flat, x, where(steep, y, y + x)))
    base = where(flat, 0.0, where(steep, math.pi / 2, math.pi / 4))
    return base + t * _polynomial(ATAN, t * t)


EXPANSIONS: dict[str, Callable[..., Real]] = {
    "atan2": _atan2,
    "cos": lambda x: _polynomial(COS, x * x),
    "exp": _exp,
    "log": _log,
    "maximum": lambda a, b: where(a > b, a, b),
    "minimum": lambda a, b: where(a < b, a, b),
    "nearest_integer": _nearest_integer,
    "sin": lambda x: x * _polynomial(SIN, x * x),
    "with_gradient_of": lambda _, value: value,
}
