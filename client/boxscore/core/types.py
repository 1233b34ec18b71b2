"""The type aliases that the whole project uses."""

import os
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
"""A NumPy array of any dtype."""
Dtype: TypeAlias = np.dtype[Any]
Floats: TypeAlias = NDArray[np.floating[Any]]
"""A NumPy array of float32 or float64."""
Indices: TypeAlias = NDArray[np.signedinteger[Any]]
"""A NumPy array of signed integers, usually positions in another array."""
Mask: TypeAlias = NDArray[np.bool_]
"""A NumPy array of truth values."""
Settings: TypeAlias = NDArray[np.uint64]
"""An array of bit masks, each with one bit for every IoU threshold in every size range."""
Rows: TypeAlias = slice | Indices
"""A choice of rows from an array: a slice, or their indices."""

Boxes: TypeAlias = Any
"""One box or N boxes as a caller holds them: a list, an array, or a tensor on any device."""

Progress: TypeAlias = Callable[[int, int], object]
"""A callback that is given the amount of work done so far, and the total amount."""

Keywords: TypeAlias = dict[str, Any]
"""Keyword arguments that are passed on to a function which validates them."""

StrPath: TypeAlias = str | os.PathLike[str]
"""A path in the file system, as a string or a `Path`."""
