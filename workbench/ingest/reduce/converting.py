"""Turns one file of a log into typed Parquet, exactly as `import` would read it. On Spark, workers run this."""

from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import unquote

from workbench.errors import WorkbenchError
from workbench.ingest import rejects
from workbench.ingest.expressions import apply_options
from workbench.ingest.formats.opening import open_file
from workbench.ingest.formats.qualifiers import arrange_calls
from workbench.ingest.formats.sales import arrange_sales
from workbench.ingest.job import STAGED, Job
from workbench.ingest.matching import NO_AMOUNT, column_named, describe_fields, find_fields, require_fields
from workbench.ingest.request import ImportRequest
from workbench.ingest.staging import stage
from workbench.ingest.standalone import standalone_job
from workbench.ingest.table import Table
from workbench.ingest.values.periods import join_parts, settle_time_column
from workbench.store.connection import Limits
from workbench.store.quoting import literal

# What Hive and Spark call the partition of nulls.
_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True)
class Part:
    """One input file, and where its converted rows go."""

    request: ImportRequest
    limits: Limits
    file: Path
    # The file's path as the user gave it, whose folders may be named column=value.
    label: str
    rows_file: Path
    rejects_file: Path
    # For the only file of a log: the statement that writes the result from `log_rows`, with no copy in between.
    finish: str | None = None


@dataclass(frozen=True)
class Converted:
    """How converting a part went."""

    rows: int = 0
    rejected: int = 0
    notes: tuple[str, ...] = ()
    # The rows of the result, if the part was finished.
    reduced: int | None = None
    # Handed back, because Spark would retry a raised error and bury it in a stack trace.
    error: WorkbenchError | None = None


def convert(part: Part) -> Converted:
    """Write one file's rows, and its bad rows, as Parquet."""
    paths = [part.file, part.rows_file.parent, part.rejects_file.parent]
    try:
        with standalone_job(part.request, part.label, part.limits, paths) as job:
            return _convert(job, part)
    except WorkbenchError as error:
        return Converted(error=error)


def _convert(job: Job, part: Part) -> Converted:
    session = job.session
    session.execute(
        """CREATE SCHEMA store; CREATE TABLE store.rejected_rows
        (import_id INTEGER, line BIGINT, column_name VARCHAR, value VARCHAR, reason VARCHAR, content VARCHAR)"""
    )
    file = open_file(job, part.file)
    partitioned = _with_partitions(file, part.label)
    table = join_parts(job, apply_options(job, partitioned))
    if job.request.kind == "transactions":
        table = arrange_sales(job, table, keeps_amounts=False)
    elif job.request.kind == "calls":
        table = arrange_calls(job, table)
    table = settle_time_column(job, table)
    # A folder such as date=2024-01-31 serves only for a field that the file itself lacks.
    own = find_fields(job, table)
    found = find_fields(job, replace(table, fields=own, computed=table.computed - partitioned.computed))
    require_fields(job, table, found)
    stage(job, table, found, {})
    # A reduction drops amounts anyway.
    notes = [describe_fields(job, table, found), *(note for note in job.notes if not note.startswith(NO_AMOUNT))]
    bad_rows = rejects.settle(job, file)
    if bad_rows:
        rejected = f"SELECT {literal(part.label)} AS file, * EXCLUDE (import_id) FROM store.rejected_rows"
        session.execute(f"COPY ({rejected}) TO {literal(str(part.rejects_file))}")
    fields = ", ".join(field.name for field in job.kind.fields)
    session.execute(f"CREATE TEMP VIEW log_rows AS SELECT {fields} FROM {STAGED}")
    if part.finish:
        return Converted(
            session.value("SELECT count(*) FROM log_rows"), bad_rows, tuple(notes), session.value(part.finish)
        )
    rows = session.value(f"COPY (FROM log_rows) TO {literal(str(part.rows_file))}")
    return Converted(rows, bad_rows, tuple(notes))


def _with_partitions(table: Table, label: str) -> Table:
    for folder in Path(label).parts[:-1]:
        name, is_pair, value = map(unquote, folder.partition("="))
        if is_pair and column_named(table.columns, name) is None:
            sql = "NULL::VARCHAR" if value == _NO_PARTITION else literal(value)
            table = table.with_column(name, sql)
    return table
