"""Writes a file's contents anew. DuckDB keeps deleted values in a file's bytes, and only this leaves them behind."""

import os
import shutil
from pathlib import Path

from workbench.errors import DataError
from workbench.store.connection import CATALOG, STORAGE_VERSION, Reach, attached
from workbench.store.database import Database
from workbench.store.locks import Patience
from workbench.store.quoting import literal
from workbench.store.session import Session


def reach_for(target: Path) -> Reach:
    return Reach([Path(f"{target}{ending}") for ending in ("", ".wal", ".wal.checkpoint", ".wal.recovery")])


def copy_contents(session: Session, target: Path) -> None:
    """The session needs `reach_for(target)`."""
    block_size = session.value("SELECT block_size FROM pragma_database_size() WHERE database_name = ?", [CATALOG])
    session.execute(
        f"""ATTACH {literal(str(target))} AS anew (STORAGE_VERSION '{STORAGE_VERSION}', BLOCK_SIZE {block_size:d});
        COPY FROM DATABASE {CATALOG} TO anew; CHECKPOINT anew; DETACH anew"""
    )


def rewrite(database: Database, patience: Patience) -> None:
    """Put a fresh copy in the file's place. It must be the caller's turn."""
    path = database.path
    draft = path.with_name(path.name + ".new")
    reach = reach_for(draft)
    try:
        for leftover in reach.paths:
            leftover.unlink(missing_ok=True)
        # Held until the copy has its name, so that no other program writes to the old file meanwhile.
        with attached(path, "READ_ONLY", database.limits, reach, patience) as session:
            if Path(f"{path}.wal").exists():
                raise DataError(f"{path}.wal could not be merged into the file. Free some space, and try again.")
            session.execute(f"USE {CATALOG}")
            mask = os.umask(0o077)
            try:
                copy_contents(session, draft)
            finally:
                os.umask(mask)
            if draft.stat().st_gid != path.stat().st_gid:
                os.chown(draft, -1, path.stat().st_gid)
            shutil.copymode(path, draft)
            draft.replace(path)
    finally:
        for leftover in reach.paths:
            leftover.unlink(missing_ok=True)
