"""The one way to compile a numba kernel: cached on disk, free of the GIL, and announced."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from workbench import progress

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile `function`. Run it on all cores with `parallel.map_tasks`, not with numba's own threads.

    numba's cache notices changes to the kernel's own file only, so keep kernels that call each other together.
    """
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


class _FirstCompile(event.Listener):  # type: ignore[misc]
    has_spoken = False

    def on_start(self, _: object) -> None:
        if not self.has_spoken:
            self.has_spoken = True
            progress.note("Compiling for this machine. This takes some seconds, the first time only.", is_passing=True)

    def on_end(self, _: object) -> None:
        pass


event.register("numba:compile", _FirstCompile())
