"""The SQL editor's history and its draft, as lines of JSON in private files beside the database."""

import json
import os
from contextlib import suppress
from pathlib import Path

from workbench.store.database import Database

MOST_SHOWN = 500
_HISTORY, _DRAFT = ".history", ".draft"


def remember(database: Database, sql: str) -> None:
    """Add a query to the history."""
    _write(_beside(database, _HISTORY), sql, os.O_APPEND)


def save_draft(database: Database, text: str) -> None:
    """Keep what the editor holds, for the next start."""
    path = _beside(database, _DRAFT)
    _write(path, text, os.O_TRUNC) if text.strip() else path.unlink(missing_ok=True)


def load_draft(database: Database) -> str:
    """What the editor held last."""
    return "".join(_read(_beside(database, _DRAFT)))


def recall(database: Database) -> list[str]:
    """The draft, and then distinct queries, the newest first."""
    queries = [*_read(_beside(database, _DRAFT)), *reversed(_read(_beside(database, _HISTORY)))]
    return list(dict.fromkeys(queries))[:MOST_SHOWN]


def clear_history(database: Database) -> None:
    """Remove the history and the draft."""
    for ending in (_HISTORY, _DRAFT):
        _beside(database, ending).unlink(missing_ok=True)


def _beside(database: Database, ending: str) -> Path:
    return database.path.with_name(database.path.name + ending)


def _write(path: Path, sql: str, mode: int) -> None:
    """Queries can name people, so only their author may read the file."""
    descriptor = os.open(path, os.O_WRONLY | mode | os.O_CREAT | os.O_NOFOLLOW, 0o600)
    with os.fdopen(descriptor, "w", encoding="ascii") as file:
        os.fchmod(descriptor, 0o600)
        file.write(json.dumps(sql) + "\n")


def _read(path: Path) -> list[str]:
    queries = []
    with suppress(FileNotFoundError):
        for line in path.read_bytes().splitlines():
            # A full disk can cut a line short.
            with suppress(ValueError):
                queries.append(str(json.loads(line)))
    return queries
