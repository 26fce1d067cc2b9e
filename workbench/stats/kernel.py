"""The one way to compile a numba kernel: cached on disk, free of the GIL, and announced."""

import hashlib
import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys

from workbench import progress

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile `function`. Run it on all cores with `parallel.map_tasks`, not with numba's own threads.

    Copy arrays by loops: assigning one to a slice compiles numba's error messages, which takes a second.
    """
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    # numba raises this where no folder for a cache is writable. The kernel is then compiled in each process.
    with suppress(RuntimeError):
        compiled._cache = _Cache(function)
    return cast(Function, compiled)


class _CheckedFiles(IndexDataCacheFile):  # type: ignore[misc]
    """Takes a damaged file for a missing one. Machine code gets a checksum, since damage there would crash us."""

    def _load_index(self) -> Any:
        try:
            return super()._load_index()
        except Exception:
            return {}

    def _load_data(self, name: str) -> Any:
        content = Path(self._data_path(name)).read_bytes()
        return pickle.loads(content[32:]) if hashlib.sha256(content[32:]).digest() == content[:32] else None

    def _save_data(self, name: str, data: Any) -> None:
        content = self._dump(data)
        with self._open_for_write(self._data_path(name)) as file:
            file.write(hashlib.sha256(content).digest() + content)


class _Cache(FunctionCache):  # type: ignore[misc]
    """What `cache=True` installs, but for the differences below."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # A kernel's code includes the kernels that it calls, and numba looks for changes in its own file only.
        stamp = _sources_digest(Path(function.__code__.co_filename).parent)
        self._cache_file = _CheckedFiles(self._cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba would first import its whole compiler and scipy.linalg. Compiled code needs only the runtime.
        rtsys.initialize(context)
        return self._load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        # A full disk costs only the next run's time.
        with suppress(OSError):
            super().save_overload(signature, compiled)


@cache
def _sources_digest(folder: Path) -> bytes:
    """Kernels call others, and take constants, only from their own folder."""
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(folder.glob("*.py")))).digest()


class _FirstCompile(event.Listener):  # type: ignore[misc]
    has_spoken = False

    def on_start(self, _: object) -> None:
        if not self.has_spoken:
            self.has_spoken = True
            progress.note("Compiling for this machine. This takes some seconds, the first time only.", is_passing=True)

    def on_end(self, _: object) -> None:
        pass


event.register("numba:compile", _FirstCompile())
