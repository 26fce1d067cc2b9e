"""The one way to compile a numba kernel: cached on disk, free of the GIL, and announced."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

from workbench import progress

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile `function`. Run it on all cores with `parallel.map_tasks`, not with numba's own threads."""
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    compiled._cache = _Cache(function)
    return cast(Function, compiled)


class _Cache(FunctionCache):  # type: ignore[misc]
    """What `cache=True` installs, but for the two differences below."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # A kernel's code includes the kernels that it calls, and numba looks for changes in its own file only.
        self._cache_file._source_stamp = _sources_digest(Path(function.__code__.co_filename).parent)

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba would first import its whole compiler and scipy.linalg. Compiled code needs only the runtime.
        rtsys.initialize(context)
        return self._load_overload(signature, context)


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
