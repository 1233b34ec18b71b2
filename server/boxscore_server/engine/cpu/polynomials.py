"""Approximates exp, log, atan2, cos and sin, to within 1e-14, by operations that SIMD units have.

The C library's versions take one number at a time.
"""

import math
from collections.abc import Callable

from boxscore_server.geometry.primitives import ratio, where
from boxscore_server.geometry.symbols import Real, apply

TAN_PI_OVER_8 = math.sqrt(2.0) - 1.0
LN2_HIGH, LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10
"""Two parts whose sum is ln 2. The first has few enough bits to multiply by integers exactly."""
ROUNDER = 1.5 * 2.0**52
"""A number whose addition rounds a float64 to an integer, and leaves that in the sum's low bits."""

ATANH = tuple(1.0 / (2 * n + 1) for n in range(10))
"""The Taylor coefficients of atanh(s)/s, as a polynomial in s²."""
EXP = tuple(1.0 / math.factorial(n) for n in range(12))
"""The Taylor coefficients of exp(x)."""
COS = tuple((-1.0) ** n / math.factorial(2 * n) for n in range(8))
"""The Taylor coefficients of cos(x), as a polynomial in x²."""
SIN = tuple((-1.0) ** n / math.factorial(2 * n + 1) for n in range(8))
"""The Taylor coefficients of sin(x)/x, as a polynomial in x²."""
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
"""The coefficients of atan(t)/t as a polynomial in t², a Chebyshev fit for |t| ≤ tan(π/8)."""


def _polynomial(coefficients: tuple[float, ...], x: Real) -> Real:
    """Evaluates a polynomial at x. It needs an even number of coefficients, lowest power first."""
    # Taking two coefficients at a time halves the chain of dependent steps.
    # Only here may a multiply and an add fuse: in a formula, that would stop a·b − b·a being 0.
    low = apply("multiply_add", coefficients[1], x, coefficients[0])
    if len(coefficients) == 2:
        return low
    return apply("multiply_add", _polynomial(coefficients[2:], x), x * x, low)


def _nearest_integer(x: Real) -> Real:
    """Rounds x to the nearest whole number, with two additions."""
    return (x + ROUNDER) - ROUNDER


def _exp(x: Real) -> Real:
    """Approximates e to the power of an x that is not positive. From −700 down, it gives 0."""
    rounded = x * (1.0 / math.log(2.0)) + ROUNDER
    exponent = rounded - ROUNDER
    value = _polynomial(EXP, x - exponent * LN2_HIGH - exponent * LN2_LOW) * apply(
        "two_to_the", rounded
    )
    return where(x > -700.0, value, 0.0)


def _log(x: Real) -> Real:
    """Approximates the natural logarithm of x, and gives −∞ for 0."""
    # x = mantissa × 2^exponent, with the mantissa from √½ to √2. Scaling keeps x a normal number.
    scaled = x * 2.0**64
    exponent = apply("exponent", scaled * math.sqrt(2.0)) - ROUNDER
    mantissa = scaled * apply("two_to_the", ROUNDER - exponent)
    s = (mantissa - 1.0) / (mantissa + 1.0)
    value = (exponent - 64.0) * math.log(2.0) + 2.0 * s * _polynomial(ATANH, s * s)
    return where(x > 0.0, value, -math.inf)


def _atan2(y: Real, x: Real) -> Real:
    """Approximates the angle of the vector (x, y) in radians. Neither x nor y may be negative."""
    # Measured from the nearest of 0°, 45° and 90°, the angle is within ±π/8.
    flat, steep = y <= TAN_PI_OVER_8 * x, x < TAN_PI_OVER_8 * y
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
"""The functions that build each primitive from operations that have a SIMD instruction."""
