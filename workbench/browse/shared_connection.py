"""Reading the file from several threads of one process, in ways that can be cancelled.

The system drops all of a process's locks on a file when any one connection to it closes. So while
visits overlap, those that end stay attached, and all let go together when the last one ends.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from workbench.errors import DataError, LockedError, WorkbenchError
from workbench.store import verified_files
from workbench.store.connection import CATALOG, Limits, Reach
from workbench.store.database import Database
from workbench.store.failures import plain_errors
from workbench.store.session import Session

Outcome = TypeVar("Outcome")
_NOTHING_ELSE = Reach()
_RETRY_SECONDS = 0.1


class CancelledError(WorkbenchError):
    """The user stopped the work."""

    def __init__(self, message: str = "Cancelled.") -> None:
        super().__init__(message)


class CancellableTask:
    """Work for one thread, which another may cancel. It waits for a busy file until then."""

    def __init__(self) -> None:
        self.is_cancelled = False
        self.is_waiting = False
        self._session: Session | None = None
        self._guard = threading.Lock()

    def run(self, work: Callable[[], Outcome]) -> Outcome:
        """Do the work on this thread, and try again while the file is busy."""
        token = _task.set(self)
        try:
            while not self.is_cancelled:
                try:
                    return work()
                except LockedError:
                    self.is_waiting = True
                    time.sleep(_RETRY_SECONDS)
            raise CancelledError
        finally:
            _task.reset(token)

    def cancel(self) -> None:
        """Interrupt the work, without waiting for it to end."""
        self.is_cancelled = True
        threading.Thread(target=self._interrupt, daemon=True).start()

    def _interrupt(self) -> None:
        # An interrupt that falls between two statements is lost.
        while True:
            with self._guard:
                if self._session is None:
                    return
                self._session.connection.interrupt()
            time.sleep(0.01)


_task: ContextVar[CancellableTask] = ContextVar("task")


@contextmanager
def cancellable(session: Session, path: Path) -> Iterator[Session]:
    """Let this thread's task interrupt what runs on `session`."""
    task = _task.get(CancellableTask())
    task._session, task.is_waiting = session, False
    try:
        if task.is_cancelled:
            raise CancelledError
        with plain_errors(path):
            yield session
    except DataError:
        if task.is_cancelled:
            raise CancelledError from None
        raise
    finally:
        with task._guard:
            task._session = None


@dataclass
class _Overlap:
    gate: threading.Lock = field(default_factory=threading.Lock)
    visitors: int = 0
    idle: dict[Limits, list[Session]] = field(default_factory=dict)
    releases: ExitStack = field(default_factory=ExitStack)


@dataclass(frozen=True)
class SharedDatabase(Database):
    """For reading only. Writing, and reaching other files, are left to a child process."""

    _overlap: _Overlap = field(default_factory=_Overlap, compare=False)

    @classmethod
    def of(cls, database: Database) -> "SharedDatabase":
        """The same file, with a short wait, since tasks retry by themselves."""
        return cls(database.path, database.result_tables, replace(database.limits, wait=_RETRY_SECONDS))

    def on_one_thread(self) -> "SharedDatabase":
        """The same file, for queries that must take a single thread."""
        return replace(self, limits=replace(self.limits, threads=1))

    def stamp(self) -> object:
        """Changes whenever the file does, and takes no lock."""
        try:
            return verified_files.stamp(self.path)
        except OSError:
            return None

    @contextmanager
    def read(self, reach: Reach = _NOTHING_ELSE) -> Iterator[Session]:
        """A visit that this thread's task can interrupt."""
        overlap = self._overlap
        with overlap.gate:
            idle = overlap.idle.setdefault(self.limits, [])
            session = idle.pop() if idle else overlap.releases.enter_context(super().read())
            overlap.visitors += 1
        try:
            with cancellable(session, self.path):
                yield session
        finally:
            self._leave(partial(idle.append, session))

    @contextmanager
    def read_and_keep(self, lifetime: ExitStack) -> Iterator[Session]:
        """A visit whose session, with its tables in the catalog `memory`, lasts without the file or its lock."""
        overlap, own = self._overlap, ExitStack()
        with overlap.gate:
            session = own.enter_context(super().read())
            overlap.visitors += 1
        kept = _Kept(session, own)
        lifetime.callback(kept.close, overlap.gate)
        try:
            with cancellable(session, self.path):
                yield session
        finally:
            self._leave(partial(overlap.releases.callback, kept.detach))

    def _leave(self, park: Callable[[], object]) -> None:
        overlap = self._overlap
        with overlap.gate:
            park()
            overlap.visitors -= 1
            if not overlap.visitors:
                overlap.idle.clear()
                overlap.releases.close()


class _Kept:
    """Closes a kept session once it is both detached and no longer wanted, in whichever order."""

    def __init__(self, session: Session, own: ExitStack) -> None:
        self._cursor, self._session, self._own = session.connection.cursor(), session, own
        self._steps_left = 2

    def detach(self) -> None:
        self._cursor.execute(f"DETACH {CATALOG}")
        self._step()

    def close(self, gate: threading.Lock) -> None:
        with gate:
            self._step()

    def _step(self) -> None:
        self._steps_left -= 1
        if not self._steps_left:
            self._own.close()
