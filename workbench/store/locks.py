"""Turn-taking between processes.

DuckDB's own lock keeps the file safe, but fails at once, and lets a stream of readers starve a writer.
So a writer first takes a lock on a small file beside the database, and new readers queue behind that.
"""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from workbench import progress
from workbench.errors import LockedError

_POLL_SECONDS = 0.01
_SILENT_SECONDS = 1.0


class Patience:
    """How long one visit may still wait for its turn."""

    def __init__(self, path: Path, seconds: float) -> None:
        self._path = path
        self._seconds = seconds
        self._started = time.monotonic()
        self._has_spoken = False

    def wait_for(self, holder: str) -> None:
        """Pause before another try, or raise LockedError once the time is up."""
        waited = time.monotonic() - self._started
        if waited >= self._seconds:
            raise LockedError(
                f"{self._path.name} is in use by {holder}, and was not free within {self._seconds:g} s. "
                "Close that program, or wait longer with --wait SECONDS."
            )
        if waited >= _SILENT_SECONDS and not self._has_spoken:
            self._has_spoken = True
            progress.note(f"Waiting for {self._path.name}, which is in use by {holder}.", is_passing=True)
        time.sleep(_POLL_SECONDS)


def queue_behind_writer(path: Path, patience: Patience) -> None:
    """Wait until no writer has its turn, so that a stream of readers cannot starve one."""
    try:
        descriptor = os.open(_sidecar(path), os.O_RDONLY)
    except (FileNotFoundError, PermissionError):
        return
    try:
        _lock(descriptor, fcntl.LOCK_SH, patience)
    finally:
        os.close(descriptor)


@contextmanager
def writers_turn(path: Path, patience: Patience) -> Iterator[None]:
    """Hold the lock beside the file, which keeps other writers and new readers waiting."""
    sidecar = _sidecar(path)
    while True:
        descriptor = os.open(sidecar, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)
        try:
            _lock(descriptor, fcntl.LOCK_EX, patience)
            # The writer before us removes the file as it leaves, and a lock on a removed file stops nobody.
            if os.fstat(descriptor).st_nlink == 0:
                continue
            try:
                os.ftruncate(descriptor, 0)
                os.write(descriptor, f"workbench (process {os.getpid()})".encode())
                yield
            finally:
                sidecar.unlink(missing_ok=True)
            return
        finally:
            os.close(descriptor)


def _sidecar(path: Path) -> Path:
    return path.with_name(path.name + ".lock")


def _lock(descriptor: int, mode: int, patience: Patience) -> None:
    while True:
        try:
            fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
        except BlockingIOError:
            patience.wait_for(os.pread(descriptor, 200, 0).decode(errors="replace") or "workbench")
        else:
            return
