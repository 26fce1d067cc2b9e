"""Writes a file's contents anew. DuckDB keeps deleted values in a file's bytes, and only this leaves them behind."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from workbench.errors import DataError
from workbench.store.connection import CATALOG, STORAGE_VERSION, Reach, attached
from workbench.store.database import Database
from workbench.store.locks import Patience
from workbench.store.quoting import literal
from workbench.store.session import Session

# The catalog of the file being written.
ANEW = "anew"


def reach_for(target: Path) -> Reach:
    """What a session must be allowed to touch, to write the database `target`."""
    return Reach([Path(f"{target}{ending}") for ending in ("", ".wal", ".wal.checkpoint", ".wal.recovery")])


@contextmanager
def attached_anew(session: Session, target: Path) -> Iterator[None]:
    """Attach a new, empty file as `ANEW`. The session needs `reach_for(target)`."""
    block_size = session.value("SELECT block_size FROM pragma_database_size() WHERE database_name = ?", [CATALOG])
    session.execute(
        f"ATTACH {literal(str(target))} AS {ANEW} (STORAGE_VERSION '{STORAGE_VERSION}', BLOCK_SIZE {block_size:d})"
    )
    yield
    session.execute(f"USE {CATALOG}; CHECKPOINT {ANEW}; DETACH {ANEW}")


def copy_contents(session: Session, target: Path) -> None:
    """Write all that the file holds to `target`. The session needs `reach_for(target)`."""
    with attached_anew(session, target):
        session.execute(f"COPY FROM DATABASE {CATALOG} TO {ANEW}")


def require_rewritable(database: Database) -> None:
    """Refuse a file whose old bytes would outlive a rewrite, or that would change hands."""
    path, status = database.path, database.path.stat()
    if status.st_nlink > 1:
        raise DataError(
            f"{path} has other names, as hard links, under which the old contents would stay. Nothing was changed. "
            f"Remove them; `find FOLDER -samefile {path.name}` lists them."
        )
    if os.geteuid() != 0 and (status.st_uid != os.geteuid() or status.st_gid not in (os.getegid(), *os.getgroups())):
        raise DataError(
            f"{path} must be written anew, and you cannot give the new file its owner and group. Nothing was changed. "
            "Ask its owner to run this."
        )


def rewrite(database: Database, patience: Patience) -> None:
    """Put a fresh copy in the file's place, with its owner and permissions. It must be the caller's turn."""
    path = database.path
    with (
        database.draft_path() as draft,
        # Held until the copy has its name, so that no other program writes to the old file meanwhile.
        attached(path, "READ_ONLY", database.limits, reach_for(draft), patience) as session,
    ):
        if Path(f"{path}.wal").exists():
            raise DataError(f"{path}.wal could not be merged, as when the disk is full. Free space, and try again.")
        session.execute(f"USE {CATALOG}")
        mask = os.umask(0o077)
        try:
            copy_contents(session, draft)
        finally:
            os.umask(mask)
        os.chown(draft, path.stat().st_uid, path.stat().st_gid)
        # Unlike copymode, this takes access control lists along.
        shutil.copystat(path, draft)
        draft.touch()
        draft.replace(path)
