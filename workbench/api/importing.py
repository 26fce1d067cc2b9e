"""Imports files, all or none, and takes imports back."""

import shutil
import sys
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from workbench.errors import DataError, UsageError
from workbench.ingest import removal
from workbench.ingest.load import load
from workbench.ingest.request import STDIN, ImportRequest
from workbench.render.formats import Format, write_rows
from workbench.store.connection import Reach
from workbench.store.database import Database


class _DryRunError(Exception):
    """Ends the transaction without storing it."""


def import_files(database: Database, request: ImportRequest) -> list[str]:
    """A summary of each file."""
    side_files = [path for path in (request.id_map, request.design) if path]
    for path in (*request.files, *side_files):
        if path.is_dir():
            raise DataError(f"{path} is a folder. Name the files in it, as in {path / '*.csv'}.")
        if path != STDIN and not path.exists():
            raise DataError(f"There is no file {path}.")
    with TemporaryDirectory(prefix="workbench-") as folder:
        # A pipe is drained before the lock is taken, for the command that feeds it may be reading the same file.
        copies = {
            path: _drained(path, Path(folder) / str(place))
            for place, path in enumerate(dict.fromkeys(request.files))
            if path == STDIN or not path.is_file()
        }
        reach = Reach([*(copies.get(path, path) for path in request.files), *side_files])
        try:
            with database.write(reach, create=not request.query) as session:
                summaries = load(session, request, copies)
                if request.dry_run:
                    raise _DryRunError
        except _DryRunError:
            summaries.append("This was a dry run: nothing was stored.")
    return summaries


def _drained(pipe: Path, copy: Path) -> Path:
    if pipe == STDIN and sys.stdin.isatty():
        raise UsageError("- reads standard input, and nothing is piped in. Pipe a file, or name one.")
    with nullcontext(sys.stdin.buffer) if pipe == STDIN else pipe.open("rb") as source, copy.open("wb") as target:
        shutil.copyfileobj(source, target)
    return copy


def undo_import(database: Database, import_id: int) -> str:
    """Take an import back, and say what went."""
    with database.write() as session:
        return removal.undo(session, import_id)


def print_imports(database: Database, format: Format | None = None) -> None:
    with database.read() as session:
        columns = "import_id, kind, name, source, rows, rejected, imported_at::TIMESTAMP_S AS imported_at"
        write_rows(session, f"SELECT {columns} FROM imports ORDER BY import_id", format)
