"""The SQL editor's history: a line of JSON per query, in a private file beside the database."""

import json
import os
from contextlib import suppress
from pathlib import Path

from workbench.store.database import Database

MOST_SHOWN = 500


def history_path(database: Database) -> Path:
    return database.path.with_name(database.path.name + ".history")


def remember(database: Database, sql: str) -> None:
    """Queries can name people, so only their author may read the file."""
    descriptor = os.open(history_path(database), os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_NOFOLLOW, 0o600)
    with os.fdopen(descriptor, "w", encoding="ascii") as file:
        os.fchmod(descriptor, 0o600)
        file.write(json.dumps(sql) + "\n")


def recall(database: Database) -> list[str]:
    """Distinct queries, the newest first."""
    queries = []
    with suppress(FileNotFoundError):
        for line in reversed(history_path(database).read_bytes().splitlines()):
            # A full disk can cut a line short.
            with suppress(ValueError):
                queries.append(str(json.loads(line)))
    return list(dict.fromkeys(queries))[:MOST_SHOWN]


def clear_history(database: Database) -> None:
    history_path(database).unlink(missing_ok=True)
