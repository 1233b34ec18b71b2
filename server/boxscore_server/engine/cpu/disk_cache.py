"""numba's disk cache, made to survive damaged files and a full disk."""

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

log = logging.getLogger(__name__)


class _CheckedFiles(IndexDataCacheFile):  # type: ignore[misc]
    """Damaged machine code can load without an error and then crash, so it carries a checksum."""

    def _save_data(self, name: str, data: Any) -> None:
        payload = self._dump(data)
        super()._save_data(name, (zlib.crc32(payload), payload))

    def _load_data(self, name: str) -> Any:
        checksum, payload = super()._load_data(name)
        if zlib.crc32(payload) != checksum:
            raise ValueError("the checksum is wrong")
        return pickle.loads(payload)


class _HealingCache(Cache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file.__class__ = _CheckedFiles

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # Unpickling a damaged file can raise anything.
            _warn_once("holds damaged files, whose kernels are compiled again", self.cache_path)
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except Exception as error:
            cause = getattr(error, "strerror", None) or "its index is damaged"
            _warn_once(f"cannot be written ({cause}), so each start compiles", self.cache_path)


class KernelCache(_HealingCache, FunctionCache):  # type: ignore[misc]
    pass


class _StageFiles(CodeLibraryCacheImpl):  # type: ignore[misc]
    _filename_prefix = "stage"


class StageCache(_HealingCache):
    _impl_class = _StageFiles


def disk_cache(kind: type[_HealingCache], function: Callable[..., Any]) -> Any:
    try:
        return kind(function)
    except RuntimeError:  # no folder is writable
        return NullCache()


@cache
def _warn_once(problem: str, folder: str) -> None:
    log.warning("the kernel cache %s %s; NUMBA_CACHE_DIR sets its place", folder, problem)
