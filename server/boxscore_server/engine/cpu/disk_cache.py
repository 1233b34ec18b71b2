"""Adapts numba's disk cache, so that damaged files and a full disk cost only a compilation."""

import logging
import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

from numba.core.caching import (
    Cache,
    CodeLibraryCacheImpl,
    FunctionCache,
    IndexDataCacheFile,
    NullCache,
)
from numba.core.runtime import rtsys

log = logging.getLogger(__name__)


class _ChecksummedFiles(IndexDataCacheFile):  # type: ignore[misc]
    """Stores cache files with a checksum, since damaged machine code can load and then crash."""

    def _save_data(self, name: str, data: Any) -> None:
        """Writes `data` to the cache file `name`, pickled and with its CRC-32."""
        payload = self._dump(data)
        super()._save_data(name, (zlib.crc32(payload), payload))

    def _load_data(self, name: str) -> Any:
        """Reads the cache file `name`, and raises ValueError if its checksum is wrong."""
        checksum, payload = super()._load_data(name)
        if zlib.crc32(payload) != checksum:
            raise ValueError("the checksum is wrong")
        return pickle.loads(payload)


class _TolerantCache(Cache):  # type: ignore[misc]
    """A numba cache that logs a warning, and does not raise, if it cannot be read or written."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file.__class__ = _ChecksummedFiles

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Returns the cached code, or None if there is none. A damaged entry is cleared."""
        # numba's own method first imports all that a compilation could need, SciPy included. That
        # takes a third of a command's time, and compiled code needs only numba's runtime.
        rtsys.initialize(context)
        try:
            return self._load_overload(signature, context)
        except Exception:  # Unpickling a damaged file can raise anything.
            _warn_once("holds damaged files, whose kernels are compiled again", self.cache_path)
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        """Saves compiled code to the cache, or warns once if that fails."""
        try:
            super().save_overload(signature, compiled)
        except Exception as error:
            cause = getattr(error, "strerror", None) or "its index is damaged"
            _warn_once(f"cannot be written ({cause}), so each start compiles", self.cache_path)


class KernelCache(_TolerantCache, FunctionCache):  # type: ignore[misc]
    """The disk cache of one kernel, which is a function that numba compiles."""


class _StageFiles(CodeLibraryCacheImpl):  # type: ignore[misc]
    """Tells numba how to name and store the cache files of a stage."""

    _filename_prefix = "stage"


class StageCache(_TolerantCache):
    """The disk cache of one stage, which is a library of machine code built from LLVM IR."""

    _impl_class = _StageFiles


def disk_cache(kind: type[_TolerantCache], function: Callable[..., Any]) -> Any:
    """Opens a function's disk cache. If no folder is writable, returns one that stores nothing."""
    try:
        return kind(function)
    except RuntimeError:
        return NullCache()


@cache
def _warn_once(problem: str, folder: str) -> None:
    """Logs a problem with the cache folder, only the first time that it occurs."""
    log.warning("the kernel cache %s %s; NUMBA_CACHE_DIR sets its place", folder, problem)
