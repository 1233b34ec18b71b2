"""What each torch operator that a formula or its derivative reaches does to one number.

Loading a cached kernel imports this module, so it must not import torch.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

from boxscore_server.geometry import primitives
from boxscore_server.geometry.primitives import cos_sin, formula, where

_COMPOSED: dict[str, Callable[..., Any]] = {
    "cos": lambda x: cos_sin(x)[0],
    "masked_fill": lambda x, mask, value: where(mask, value, x),
    "pow": lambda x, n: x * where(n > 1, x, 1.0) * where(n > 2, x, 1.0) * where(n > 3, x, 1.0),
    "reciprocal": lambda x: 1.0 / x,
    "rsub": lambda a, b: b - a,
    "sign": lambda x: where(x > 0.0, 1.0, where(x < 0.0, -1.0, 0.0)),
    "sin": lambda x: cos_sin(x)[1],
    "threshold_backward": lambda gradient, x, bound: where(x <= bound, 0.0, gradient),
}
SCALAR_FORMS: dict[str, Callable[..., Any]] = {
    **{name: formula(function) for name, function in _COMPOSED.items()},
    **{name: getattr(operator, name) for name in ("add", "sub", "mul", "neg")},
    **{name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")},
    **{name: getattr(primitives, name) for name in ("exp", "log", "maximum", "minimum", "where")},
    "abs": abs,
    "atan2": primitives.angle,
    "bitwise_and": operator.and_,
    "clamp": primitives.maximum,
    "div": operator.truediv,
    "logical_and": operator.and_,
    "relu": primitives.positive_part,
    "round": primitives.nearest_integer,
    "sgn": _COMPOSED["sign"],
    "sqrt": math.sqrt,
}
