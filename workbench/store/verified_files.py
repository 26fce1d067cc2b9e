"""Remembers what has passed the checks in inspection.py, which take longer than a small query does.

The record is a short list of hashes in the user's cache folder. Losing it costs only time.
"""

import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import duckdb

from workbench.store import built_ins

_MOST_KEPT = 200


def stamp(path: Path) -> object:
    """Changes with every write. The system sets a file's ctime, so a file from elsewhere cannot bring one."""
    found = []
    for each in (path, Path(f"{path}.wal")):
        with suppress(FileNotFoundError):
            status = each.lstat()
            found.append((status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return found


def knows(fact: object) -> bool:
    """Whether this fact about a file was remembered."""
    return _hash(fact) in _known()


def remember(fact: object) -> None:
    """Keep the fact's hash in the user's cache, if that can be written."""
    with suppress(OSError, RuntimeError):
        record = _record()
        record.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        kept = [*_known()[-_MOST_KEPT:], _hash(fact)]
        # Two at once may garble a line, which then matches nothing.
        record.write_bytes(b"\n".join(kept))


def _known() -> list[bytes]:
    try:
        return _record().read_bytes().split()
    except (OSError, RuntimeError):
        return []


def _hash(fact: object) -> bytes:
    return sha256(ascii((fact, built_ins.fingerprint(), duckdb.__version__)).encode()).hexdigest().encode()


def _record() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "workbench" / "checked"
