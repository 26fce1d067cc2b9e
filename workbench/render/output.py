"""Files that take their name only once they are whole."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from workbench.errors import DataError


@contextmanager
def replacing(path: Path, source: Path | None = None) -> Iterator[BinaryIO]:
    """Write `path`, no more readable than the database `source`. On any failure, what was there before stays."""
    if path.is_dir():
        raise DataError(f"{path} is a folder. Name a file.")
    if path.exists() and not path.is_file():
        # A device or a pipe, such as /dev/null, must not be replaced.
        with path.open("wb") as device:
            yield device
        return
    target = path.resolve()
    if not target.parent.is_dir():
        raise DataError(f"The folder {path.parent} does not exist. Make it, or name another file.")
    if not all(os.access(place, os.W_OK) for place in (target.parent, target) if place.exists()):
        raise DataError(f"{path} cannot be written, since it or its folder is read-only. Name another file.")
    draft = target.with_name(f".workbench-{os.urandom(6).hex()}.part")
    try:
        # A missing database is for the reader to report.
        origin = source.stat() if source and source.exists() else None
        most = origin.st_mode | stat.S_IRWXU if origin else 0o777
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, most & 0o666)) as stream:
            if origin and origin.st_gid != draft.stat().st_gid and not most & stat.S_IROTH:
                most &= ~stat.S_IRWXG
            draft.chmod(stat.S_IMODE((target if target.exists() else draft).stat().st_mode) & most)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
