"""Imports files, all or none, and takes imports back."""

from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import duckdb

from workbench.api.holes import describe_holes
from workbench.errors import UsageError
from workbench.ingest import earlier, undoing
from workbench.ingest.kinds import KINDS
from workbench.ingest.load import load
from workbench.ingest.preview import Preview, preview
from workbench.ingest.request import ImportRequest
from workbench.ingest.sources import readable
from workbench.render.formats import Format, write_rows
from workbench.scratch import private_folder
from workbench.store import replaced
from workbench.store.connection import Reach
from workbench.store.database import Database
from workbench.words import counted


class _DryRunError(Exception):
    """Ends the transaction without storing it."""


def import_files(database: Database, request: ImportRequest, copies: dict[Path, Path] | None = None) -> list[str]:
    """A summary of each file. `copies` gives what to read in place of the request's files."""
    # A pipe is drained before the lock is taken, for the command that feeds it may be reading the same file.
    with nullcontext(copies) if copies else readable(request.files) as files:
        try:
            with database.write(
                Reach(list(files.values())), create=not request.query and request.like is None
            ) as session:
                summaries = load(session, request, files)
                if request.kind == "transactions" and (holes := describe_holes(session)):
                    summaries.append(f"The log has {holes}. If an export is missing, import it.")
                if request.dry_run:
                    raise _DryRunError
        except _DryRunError:
            summaries.append("This was a dry run: nothing was stored.")
    return summaries


def import_frame(database: Database, kind: str, frame: Any, options: Mapping[str, object]) -> str:
    """Import a polars or pandas frame, by way of a private Parquet file."""
    import polars as pl

    request = ImportRequest.of(kind, ["frame"], options)
    subject = KINDS[kind].subject
    if not isinstance(frame, pl.DataFrame) and not hasattr(frame, "reset_index"):
        raise UsageError(f"import_frame takes a polars or pandas DataFrame, not a {type(frame).__name__}.")
    if not request.name and (KINDS[kind].is_own_table or (subject and subject not in frame.columns)):
        raise UsageError(f"A frame has no file name to call its {subject or 'table'} by. Give name=.")
    with private_folder() as folder:
        file = folder.resolve() / "frame.parquet"
        if isinstance(frame, pl.DataFrame):
            frame.write_parquet(file)
        else:
            # polars would need pyarrow for this. A named index is a column, such as the ids or the dates.
            with duckdb.connect() as connection:
                connection.from_df(frame.reset_index(drop=not any(frame.index.names))).to_parquet(str(file))
        return "\n".join(import_files(database, request, {request.files[0]: file}))


def preview_import(
    kind: str, file: str | Path, options: Mapping[str, object] | None = None, *, rows: int = 20, check: bool = True
) -> Preview:
    """What an import into an empty workbench file would do, without writing or needing one.

    `options` are those of `import`, under their Python names. A fault is returned as the preview's `stop`, never
    raised. Without `check`, the rows are not converted, which is quicker but finds only the stops of the layout.
    """
    return preview(kind, Path(file), options or {}, rows=rows, check=check)


def kind_of_import(database: Database, import_id: int) -> str:
    """What an earlier import held."""
    with database.read() as session:
        return earlier.recorded(session, import_id)[0]


def purge_replaced(database: Database) -> str:
    """Drop the rows that are kept for undoing, and say how many there were."""
    with database.write() as session:
        count = replaced.purge(session)
    return f"Dropped {counted(count, 'row')} that imports had replaced or skipped. No undo brings them back."


def undo_import(database: Database, import_id: int) -> str:
    """Take an import back, and say what went."""
    with database.write() as session:
        return undoing.undo(session, import_id)


def print_imports(database: Database, format: Format | None = None) -> None:
    """Write the list of imports to standard output."""
    with database.read() as session:
        columns = "import_id, kind, name, source, rows, rejected, imported_at::TIMESTAMP_S AS imported_at"
        write_rows(session, f"SELECT {columns} FROM imports ORDER BY import_id", format)
