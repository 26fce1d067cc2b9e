"""Sources whose columns have types already: Parquet, and a query on the file itself."""

import hashlib
import re
from pathlib import Path
from shutil import copyfile

import duckdb

from workbench.errors import UsageError
from workbench.ingest.formats.delimited import check_width
from workbench.ingest.formats.text import is_literal
from workbench.ingest.job import Job
from workbench.ingest.table import Table, cell
from workbench.store.quoting import literal

QUERIED = "_import_query"
# In the metadata of what `workbench reduce` writes.
REDUCED_KEY = "workbench_reduced"


def read_parquet(job: Job, path: Path) -> Table:
    """The file's columns, in their own types."""
    with path.open("rb") as file:
        content_hash = hashlib.file_digest(file, "sha256").hexdigest()
    if not is_literal(path):
        path = copyfile(path, job.scratch / "rows.parquet")
    file_name = literal(str(path.absolute()))
    try:
        is_reduced = bool(job.session.rows(f"FROM parquet_kv_metadata({file_name}) WHERE key = '{REDUCED_KEY}'"))
        table = _table(job, f"read_parquet({file_name}, hive_partitioning = false)")
    except (duckdb.InvalidInputException, duckdb.IOException):
        raise job.error("the Parquet file is damaged or cut short. Fetch it again.") from None
    return table.stating(content_hash=content_hash, is_reduced=is_reduced)


def read_query(job: Job, sql: str) -> Table:
    """The rows of one SELECT, or of a view."""
    if re.fullmatch(r"[\w.]+", sql):
        sql = f"FROM {sql}"
    statements = job.session.connection.extract_statements(sql)
    if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
        raise UsageError("--query takes one SELECT, or the name of a view.")
    # Kept, because the import may change the very tables that the query reads.
    job.session.execute(f"CREATE OR REPLACE TEMP TABLE {QUERIED} AS {statements[0].query}")
    content_hash = job.session.value(f"SELECT concat(sum(md5_number_lower(q::VARCHAR))) FROM {QUERIED} AS q")
    return _table(job, QUERIED).stating(content_hash=content_hash)


def _table(job: Job, source: str) -> Table:
    relation = job.session.connection.sql(f"FROM {source}")
    check_width(job, len(relation.columns))
    cells = ", ".join(map(cell, range(len(relation.columns))))
    types = {index: str(type_) for index, type_ in enumerate(relation.types) if str(type_) != "VARCHAR"}
    names = ["" if name.startswith("__index_level_") else name.strip() for name in relation.columns]
    return Table(tuple(names), f"FROM {source} AS source({cells})", types, unit="row")
