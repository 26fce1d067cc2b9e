"""What an import looks its rows up in: an id map, and a survey's design. Each becomes a temporary table."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from workbench.errors import DataError
from workbench.ingest.formats.surveys import DESIGN
from workbench.ingest.job import Job, shown
from workbench.ingest.kinds import plain_name
from workbench.ingest.side_files import read_table
from workbench.ingest.staging import ID_MAP
from workbench.ingest.table import cell
from workbench.ingest.values.meanings import person_id

if TYPE_CHECKING:
    import polars as pl

_LENT = "_import_lent"


def load_lookups(job: Job) -> None:
    if job.request.id_map:
        _load_id_map(job, job.request.id_map)
    if job.request.design:
        _load_design(job, job.request.design)


def _load_design(job: Job, path: Path) -> None:
    rows = read_table(path)
    keys = _named(rows, "version", "task", "concept")
    job.design = tuple(name for name in rows.columns if name not in keys)
    if not keys or not job.design:
        raise DataError(f"{path.name}: a design has the columns Version, Task, Concept and one per attribute.")
    _store(job, DESIGN, rows[[*keys, *job.design]])
    incomplete = f"""SELECT concat_ws(', ', _c0, _c1, _c2) FROM {DESIGN}
        WHERE coalesce(try_cast(_c1 AS UINTEGER), 0) = 0 OR _c0 IS NULL OR _c2 IS NULL ORDER BY ALL LIMIT 1"""
    if (row := job.session.value(incomplete)) is not None:
        raise DataError(f"{path.name}: {shown(row)} is not a version, a task's number and a concept. Correct that row.")


def _load_id_map(job: Job, path: Path) -> None:
    rows = read_table(path)
    if len(names := _named(rows, "old", "new") or rows.columns) != 2:
        raise DataError(
            f"{path.name}: an id map has a header and two columns: the id in the file, and the id to store. "
            "Among more columns, call them old and new."
        )
    _store(job, ID_MAP, rows[names])
    job.session.execute(
        f"CREATE OR REPLACE TEMP TABLE {ID_MAP} AS SELECT DISTINCT _c0 AS old, _c1 AS new FROM {ID_MAP}"
    )
    if twice := job.session.value(f"SELECT old FROM {ID_MAP} GROUP BY old HAVING count(old) > 1 ORDER BY old LIMIT 1"):
        raise DataError(f"{path.name}: {shown(twice)} has two new ids. Keep one.")


def _named(rows: pl.DataFrame, *names: str) -> list[str]:
    """The columns with these plain names, if all are there."""
    columns = {plain_name(column): column for column in rows.columns}
    return [columns[name] for name in names] if columns.keys() >= set(names) else []


def _store(job: Job, name: str, rows: pl.DataFrame) -> None:
    """Make the table `name`, whose content counts towards the import's hash. All its cells are ids or codes."""
    cells = {column: cell(index) for index, column in enumerate(rows.columns)}
    selected = ", ".join(f"{person_id(each)} AS {each}" for each in cells.values())
    with job.session.lending(_LENT, rows.rename(cells)):
        job.session.execute(f"CREATE OR REPLACE TEMP TABLE {name} AS SELECT {selected} FROM {_LENT}")
    job.side_hash += job.session.value(f"SELECT concat(sum(md5_number_lower(q::VARCHAR))) FROM {name} AS q")
