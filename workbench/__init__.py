"""A terminal analytics workbench for how products and behaviours spread."""

from __future__ import annotations

from typing import TYPE_CHECKING

from workbench.errors import DataError, LockedError, UsageError, WorkbenchError
from workbench.version import VERSION as __version__

if TYPE_CHECKING:
    from pathlib import Path

    from workbench.api.python import Workbench

__all__ = ["DataError", "LockedError", "UsageError", "WorkbenchError", "__version__", "open"]


def open(
    path: str | Path | None = None, *, wait: float = 30, threads: int | None = None, memory_limit: str | None = None
) -> Workbench:
    """The file at `path`, else WORKBENCH_DB, else ./workbench.duckdb. The first import makes it."""
    from workbench.api.database import open_database
    from workbench.api.python import Workbench
    from workbench.store.connection import Limits

    if wait < 0 or (threads is not None and not (isinstance(threads, int) and 1 <= threads <= 1024)):
        raise UsageError("wait must be 0 or more, and threads a whole number from 1 to 1,024.")
    return Workbench(open_database(path, Limits(wait, threads, memory_limit)))
