"""Imports files, all or none, and takes imports back."""

from workbench.ingest import removal
from workbench.ingest.load import load
from workbench.ingest.request import ImportRequest
from workbench.ingest.sources import readable
from workbench.render.formats import Format, write_rows
from workbench.store.connection import Reach
from workbench.store.database import Database


class _DryRunError(Exception):
    """Ends the transaction without storing it."""


def import_files(database: Database, request: ImportRequest) -> list[str]:
    """A summary of each file."""
    # A pipe is drained before the lock is taken, for the command that feeds it may be reading the same file.
    with readable(request.files) as files:
        try:
            with database.write(Reach(list(files.values())), create=not request.query) as session:
                summaries = load(session, request, files)
                if request.dry_run:
                    raise _DryRunError
        except _DryRunError:
            summaries.append("This was a dry run: nothing was stored.")
    return summaries


def undo_import(database: Database, import_id: int) -> str:
    """Take an import back, and say what went."""
    with database.write() as session:
        return removal.undo(session, import_id)


def print_imports(database: Database, format: Format | None = None) -> None:
    with database.read() as session:
        columns = "import_id, kind, name, source, rows, rejected, imported_at::TIMESTAMP_S AS imported_at"
        write_rows(session, f"SELECT {columns} FROM imports ORDER BY import_id", format)
