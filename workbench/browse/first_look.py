"""Reads what the file holds while the interface is still loading. DuckDB works on another core meanwhile."""

import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Generic, TypeVar

from workbench.browse.shared_connection import SharedDatabase
from workbench.errors import WorkbenchError

Outcome = TypeVar("Outcome")
# After each query the thread needs the GIL back, and Python would make it wait 5 ms every time.
_SWITCH_SECONDS = 0.0001


class FirstLook(Generic[Outcome]):
    """Starts `read` at once, on a thread of its own."""

    def __init__(self, database: SharedDatabase, read: Callable[[SharedDatabase], Outcome]) -> None:
        self.database, self._stamp = database, database.stamp()
        self._outcome: Outcome | None = None
        self._thread = threading.Thread(target=self._look, args=[read])
        self._thread.start()

    def take(self) -> Outcome | None:
        """Wait for the outcome. None the second time, if the reading failed, or if the file has changed since."""
        self._thread.join()
        outcome, self._outcome = self._outcome, None
        return outcome if self.database.stamp() == self._stamp else None

    def _look(self, read: Callable[[SharedDatabase], Outcome]) -> None:
        usual = sys.getswitchinterval()
        sys.setswitchinterval(_SWITCH_SECONDS)
        # Whoever reads again meets the same error, and can show it.
        with suppress(WorkbenchError, OSError):
            self._outcome = read(self.database)
        sys.setswitchinterval(usual)
