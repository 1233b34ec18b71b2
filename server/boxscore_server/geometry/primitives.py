"""The few operations that formulas need beyond arithmetic."""

import math

from boxscore_server.geometry.symbols import Real, Symbol, Truth, apply

SHORTEST_SIDE = 1e-30


def where(condition: Truth, a: Real, b: Real) -> Real:
    if not isinstance(condition, Symbol):
        return a if condition else b
    is_same = a is b or not (isinstance(a, Symbol) or isinstance(b, Symbol) or a != b)
    return a if is_same else apply("where", condition, a, b)


def minimum(a: Real, b: Real) -> Real:
    """At a tie, each has half of the gradient."""
    return apply("minimum", a, b)


def maximum(a: Real, b: Real) -> Real:
    return apply("maximum", a, b)


def sqrt(x: Real) -> Real:
    return apply("sqrt", x)


def exp(x: Real) -> Real:
    """e to the x, for x that is not positive."""
    return apply("exp", x)


def log(x: Real) -> Real:
    """The natural logarithm, for x that is not negative."""
    return apply("log", x)


def atan2(y: Real, x: Real) -> Real:
    """For y and x that are not negative."""
    return apply("atan2", y, x)


def cos(radians: Real) -> Real:
    """For an angle within ±π/4, as is `sin`."""
    return apply("cos", radians)


def sin(radians: Real) -> Real:
    return apply("sin", radians)


def nearest_integer(x: Real) -> Real:
    """It has no gradient."""
    return apply("nearest_integer", x)


def with_gradient_of(x: Real, value: Real) -> Real:
    """`value`, but its gradient flows to x."""
    return apply("with_gradient_of", x, value) if isinstance(value, Symbol) else value


def constant(x: Real) -> Real:
    """x, with no gradient."""
    return with_gradient_of(0.0, x)


def positive_part(x: Real) -> Real:
    """At 0, the gradient flows."""
    return where(x < 0.0, 0.0, x)


def ratio(numerator: Real, denominator: Real) -> Real:
    """The quotient, or 0 for a zero denominator, which must not be negative."""
    return numerator / where(denominator > 0.0, denominator, math.inf)


def root(x: Real) -> Real:
    """The square root, with value and gradient 0 where x is not positive."""
    return sqrt(where(x > 0.0, x, 0.0))


def collapsed(low: Real, high: Real) -> Real:
    """`high`, or `low` if the side between them is so short that its square would underflow."""
    return with_gradient_of(high, where(high - low < SHORTEST_SIDE, minimum(low, high), high))
