"""What an import looks its rows up in: an id map, and a survey's design. Each becomes a temporary table."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from workbench.errors import DataError
from workbench.ingest.formats.survey_designs import DESIGN, DESIGN_NAMES, design_columns
from workbench.ingest.job import Job, shown
from workbench.ingest.kinds import plain_name
from workbench.ingest.side_files import read_table
from workbench.ingest.staging import ID_MAP
from workbench.ingest.table import cell
from workbench.ingest.values.meanings import person_id

if TYPE_CHECKING:
    import polars as pl


_LENT = "_import_lent"


def load_lookups(job: Job) -> str:
    """Make the tables that the options ask for. Returns a hash of them, which counts towards the import's."""
    id_map, design = job.request.id_map, job.request.design
    return (_load_id_map(job, id_map) if id_map else "") + (_load_design(job, design) if design else "")


def _load_design(job: Job, path: Path) -> str:
    rows = read_table(path)
    keys, attributes, has_codes = design_columns(rows, path.name)
    content_hash = _store(job, DESIGN, rows[[*keys, *attributes.values()]])
    job.session.execute(
        f"CREATE OR REPLACE TEMP TABLE {DESIGN_NAMES} AS SELECT ? AS attributes, ? AS has_codes",
        [list(attributes), has_codes],
    )
    incomplete = f"""SELECT concat_ws(', ', _c0, _c1, _c2) FROM {DESIGN}
        WHERE coalesce(try_cast(_c1 AS INTEGER), 0) NOT BETWEEN 1 AND 1000 OR _c0 IS NULL OR _c2 IS NULL
        ORDER BY ALL LIMIT 1"""
    if (row := job.session.value(incomplete)) is not None:
        raise DataError(f"{path.name}: {shown(row)} is not a version, a task's number and a concept. Correct that row.")
    return content_hash


def _load_id_map(job: Job, path: Path) -> str:
    rows = read_table(path)
    if len(names := _named(rows, "old", "new") or rows.columns) != 2:
        raise DataError(
            f"{path.name}: an id map has a header and two columns: the id in the file, and the id to store. "
            "Among more columns, call them old and new."
        )
    content_hash = _store(job, ID_MAP, rows[names])
    job.session.execute(
        f"CREATE OR REPLACE TEMP TABLE {ID_MAP} AS SELECT DISTINCT _c0 AS old, _c1 AS new FROM {ID_MAP}"
    )
    if twice := job.session.value(f"SELECT old FROM {ID_MAP} GROUP BY old HAVING count(old) > 1 ORDER BY old LIMIT 1"):
        raise DataError(f"{path.name}: {shown(twice)} has two new ids. Keep one.")
    return content_hash


def _named(rows: pl.DataFrame, *names: str) -> list[str]:
    """The columns with these plain names, if all are there."""
    columns = {plain_name(column): column for column in rows.columns}
    return [columns[name] for name in names] if columns.keys() >= set(names) else []


def _store(job: Job, name: str, rows: pl.DataFrame) -> str:
    """Make the table `name`, and return its hash. All its cells are ids or codes."""
    cells = {column: cell(index) for index, column in enumerate(rows.columns)}
    selected = ", ".join(f"{person_id(each)} AS {each}" for each in cells.values())
    with job.session.lending(_LENT, rows.rename(cells)):
        job.session.execute(f"CREATE OR REPLACE TEMP TABLE {name} AS SELECT {selected} FROM {_LENT}")
    return str(job.session.value(f"SELECT concat(sum(md5_number_lower(q::VARCHAR))) FROM {name} AS q"))
