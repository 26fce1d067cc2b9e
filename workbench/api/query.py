"""Runs SQL against the file and writes the result."""

from workbench.render.formats import Format, write_rows
from workbench.store.database import Database


def print_query(database: Database, sql: str, format: Format | None = None) -> None:
    """Write the result of `sql` to stdout: as a table at a terminal and CSV in a pipe, unless told."""
    with database.read() as session:
        write_rows(session, sql, format)
