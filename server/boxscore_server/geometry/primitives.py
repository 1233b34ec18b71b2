"""The operations that formulas need beyond arithmetic. Each works on symbols."""

import math

from boxscore_server.geometry.symbols import Real, Symbol, Truth, apply

SHORTEST_SIDE = 1e-30
"""A box's side that is shorter than this counts as 0, since powers of it would underflow."""


def where(condition: Truth, a: Real, b: Real) -> Real:
    """Selects `a` if the condition holds, and otherwise `b`. A kernel computes both."""
    if not isinstance(condition, Symbol):
        return a if condition else b
    is_same = a is b or not (isinstance(a, Symbol) or isinstance(b, Symbol) or a != b)
    return a if is_same else apply("where", condition, a, b)


def minimum(a: Real, b: Real) -> Real:
    """Selects the smaller value. If the two are equal, each gets half of the gradient."""
    return apply("minimum", a, b)


def maximum(a: Real, b: Real) -> Real:
    """Selects the larger value. If the two are equal, each gets half of the gradient."""
    return apply("maximum", a, b)


def sqrt(x: Real) -> Real:
    """Computes the square root of an x that is not negative."""
    return apply("sqrt", x)


def exp(x: Real) -> Real:
    """Computes e to the power of an x that is not positive."""
    return apply("exp", x)


def log(x: Real) -> Real:
    """Computes the natural logarithm of an x that is not negative."""
    return apply("log", x)


def atan2(y: Real, x: Real) -> Real:
    """Computes the angle of the vector (x, y) in radians. Neither x nor y may be negative."""
    return apply("atan2", y, x)


def cos(radians: Real) -> Real:
    """Computes the cosine of an angle that lies within ±π/4."""
    return apply("cos", radians)


def sin(radians: Real) -> Real:
    """Computes the sine of an angle that lies within ±π/4."""
    return apply("sin", radians)


def nearest_integer(x: Real) -> Real:
    """Rounds x to the nearest whole number. No gradient flows through the result."""
    return apply("nearest_integer", x)


def with_gradient_of(x: Real, value: Real) -> Real:
    """Returns `value`, but passes its gradient on to x, as a straight-through estimator does."""
    return apply("with_gradient_of", x, value) if isinstance(value, Symbol) else value


def detach(x: Real) -> Real:
    """Returns x as a constant through which no gradient flows, like torch's `detach`."""
    return with_gradient_of(0.0, x)


def positive_part(x: Real) -> Real:
    """Computes max(x, 0). At exactly 0, all of the gradient flows to x."""
    return where(x < 0.0, 0.0, x)


def ratio(numerator: Real, denominator: Real) -> Real:
    """Divides by a denominator that is not negative, and gives 0 if the denominator is 0."""
    return numerator / where(denominator > 0.0, denominator, math.inf)


def safe_sqrt(x: Real) -> Real:
    """Computes the square root of x. Its value and gradient are 0 where x is not positive."""
    return sqrt(where(x > 0.0, x, 0.0))


def snap_short_side(low: Real, high: Real) -> Real:
    """Returns the edge `high`, moved onto `low` if it is less than SHORTEST_SIDE above it.

    An edge that lies below `low` is left there. The gradient always flows to `high`.
    """
    return with_gradient_of(high, where(high - low < SHORTEST_SIDE, minimum(low, high), high))
