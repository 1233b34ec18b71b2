"""Type aliases."""

import os
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Dtype: TypeAlias = np.dtype[Any]
Floats: TypeAlias = NDArray[np.floating[Any]]
Indices: TypeAlias = NDArray[np.signedinteger[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Rows: TypeAlias = slice | Indices

Boxes: TypeAlias = Any
"""A caller's boxes, one or N: a list, a NumPy array, a tensor on any device, or the like."""

Progress: TypeAlias = Callable[[int, int], object]
"""Takes the work done and the work in all."""

Keywords: TypeAlias = dict[str, Any]
"""Arguments for a function that validates them."""

StrPath: TypeAlias = str | os.PathLike[str]
