"""Private temporary folders. They hold users' rows, so those that a killed process left are cleared away."""

import fcntl
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

# Machines can share a TMPDIR without seeing each other's locks.
_PREFIX = f"workbench-scratch-{os.uname().nodename}-"
# A folder is made a moment before it is locked.
_GRACE_SECONDS = 10


@contextmanager
def private_folder() -> Iterator[Path]:
    """A folder in TMPDIR that is removed afterwards. A lock shows that it is in use."""
    with (
        tempfile.TemporaryDirectory(prefix=_PREFIX, ignore_cleanup_errors=True) as folder,
        _locked(Path(folder), fcntl.LOCK_SH),
    ):
        yield Path(folder)


def remove_abandoned() -> None:
    """Delete this user's scratch folders that no living process holds, as a kill leaves them."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}{'?' * 8}"):
        with suppress(OSError):
            status = folder.lstat()
            if status.st_uid == os.getuid() and time.time() - status.st_mtime > _GRACE_SECONDS:
                with _locked(folder, fcntl.LOCK_EX):
                    shutil.rmtree(folder)


@contextmanager
def _locked(folder: Path, mode: int) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)
