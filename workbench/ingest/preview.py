"""Tries an import on an empty database in memory, and tells what it found."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from workbench.errors import UsageError, WorkbenchError
from workbench.ingest.formats.opening import open_file
from workbench.ingest.job import Job
from workbench.ingest.kinds import KINDS
from workbench.ingest.load import names_of, require_known_timezone
from workbench.ingest.lookups import load_lookups
from workbench.ingest.matching import propose_fields
from workbench.ingest.pipeline import arrangements, import_table
from workbench.ingest.request import ImportRequest
from workbench.ingest.sources import readable
from workbench.ingest.standalone import standalone_job
from workbench.ingest.table import Table, cell
from workbench.store import built_ins
from workbench.store.connection import CATALOG, Limits
from workbench.store.migrations import run_scripts


@dataclass
class Preview:
    """As much as could be learnt of an import before its stop, if it has one."""

    # The columns that `map` can name, and their first rows as text.
    columns: list[str] = field(default_factory=list)
    rows: list[tuple[str | None, ...]] = field(default_factory=list)
    # Every field of the kind, with the column, SQL or constant that would fill it.
    fields: dict[str, str | None] = field(default_factory=dict)
    required: list[str] = field(default_factory=list)
    # The rows that would be stored, once they are checked, and the lines of the import's summary.
    row_count: int | None = None
    notes: list[str] = field(default_factory=list)
    stop: WorkbenchError | None = None


def preview(kind: str, path: Path, options: Mapping[str, object], *, rows: int, check: bool) -> Preview:
    """Take the import's own steps as far as they go."""
    found = Preview()
    try:
        request = ImportRequest.of(kind, [path], options)
        found.fields = dict.fromkeys(each.name for each in KINDS[kind].fields)
        found.required = [each.name for each in KINDS[kind].fields if each.is_required]
        if request.like is not None:
            raise UsageError("A preview has no earlier imports. Give the options themselves, without --like.")
        label, name = names_of(request, path)
        with readable([path]) as files, standalone_job(request, label, Limits(), [files[path]]) as job:
            job = replace(job, name=name, import_id=1, first_import_id=1, notes=found.notes)
            _try_import(job, files[path], found, rows=rows, check=check)
    except WorkbenchError as stop:
        found.stop = stop
    return found


def _try_import(job: Job, path: Path, found: Preview, *, rows: int, check: bool) -> None:
    require_known_timezone(job.session, job.request)
    load_lookups(job)
    table = file = open_file(job, path)
    _show(job, file, found, rows)
    try:
        for step, table in enumerate(arrangements(job, file)):
            if step == 0 and job.request.wide:
                _show(job, table, found, rows)
    finally:
        found.fields |= {name: table.name(index) for name, index in propose_fields(job, table)[0].items()}
    if check:
        job.session.execute(f"USE {CATALOG}")
        run_scripts(job.session, 0)
        built_ins.install(job.session, "period_length")
        found.row_count = import_table(job, file, table).rows


def _show(job: Job, table: Table, found: Preview, rows: int) -> None:
    indexes = range(len(table.columns))
    found.columns = [table.name(index) for index in indexes]
    texts = ", ".join(f"{cell(index)}::VARCHAR" for index in indexes)
    found.rows = job.session.rows(f"SELECT {texts} FROM ({table.sql()}) LIMIT {rows:d}")
