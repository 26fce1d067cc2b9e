"""DuckDB's failures, as messages that name a fix."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from workbench.errors import DataError

_NO_SPACE = re.compile("No space left on device|File too large|Disk quota exceeded")
_DAMAGE = re.compile("Corrupt database file|Could not read (enough|all) bytes|Failed to deserialize")


def damaged(path: Path, sign: str) -> DataError:
    """The error for a file that shows this sign of damage."""
    return DataError(f"{path} is damaged: {sign}. Copy it again, or restore it from a backup.")


def is_damage(message: str) -> bool:
    """Whether DuckDB's message means that the file is damaged."""
    return _DAMAGE.search(message) is not None


@contextmanager
def plain_errors(path: Path) -> Iterator[None]:
    """Turn DuckDB's errors in the block into ours, which name the fix."""
    try:
        yield
    except duckdb.Error as error:
        message = str(error).strip()
        first_line = message.partition("\n")[0]
        if isinstance(error, duckdb.OutOfMemoryException):
            message = f"{first_line} Raise --memory-limit, lower --threads, or free space in TMPDIR."
        elif not isinstance(error, duckdb.IOException | duckdb.TransactionException | duckdb.FatalException):
            pass
        elif _NO_SPACE.search(message):
            message = (
                f"The disk is full. Free some space beside {path.name} and in TMPDIR, and try again. ({first_line})"
            )
        elif is_damage(message) and (str(path) in message or "Corrupt database" in message):
            raise damaged(path, "part of it cannot be read") from error
        raise DataError(message) from error
