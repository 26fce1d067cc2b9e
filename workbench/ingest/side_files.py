"""The files that options name: an id map, and a survey's design. They are read first, so their faults are their own."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from workbench.ingest import rejects
from workbench.ingest.formats.opening import open_file
from workbench.ingest.formats.surveys import DESIGN
from workbench.ingest.job import Job, shown
from workbench.ingest.kinds import plain_name
from workbench.ingest.request import ImportRequest
from workbench.ingest.staging import ID_MAP
from workbench.ingest.table import Table, cell
from workbench.ingest.values.meanings import person_id


def read_side_files(job: Job) -> None:
    if job.request.id_map:
        with _opened(job, job.request.id_map) as (own, table):
            _read_id_map(own, table)
    if job.request.design:
        with _opened(job, job.request.design) as (own, table):
            if [plain_name(name) for name in table.columns[:3]] != ["version", "task", "concept"] or len(
                table.columns
            ) < 4:
                raise own.error("a design has the columns Version, Task and Concept, and then one per attribute.")
            texts = ", ".join(f"{table.text(index)} AS {cell(index)}" for index in range(len(table.columns)))
            job.session.execute(f"CREATE OR REPLACE TEMP TABLE {DESIGN} AS SELECT {texts} FROM ({table.sql()})")
            job.design = table.columns[3:]


@contextmanager
def _opened(job: Job, path: Path) -> Iterator[tuple[Job, Table]]:
    request = ImportRequest("table", (path,), encoding=job.request.encoding)
    own = replace(job, label=path.name, request=request, notes=[])
    table = open_file(own, path)
    yield own, table
    rejects.settle(own, table)
    rejects.forget(own)
    job.side_hash += own.content_hash


def _read_id_map(job: Job, table: Table) -> None:
    if len(table.columns) != 2:
        raise job.error("an id map has a header and two columns: the id in the file, and the id to store.")
    job.session.execute(
        f"""CREATE OR REPLACE TEMP TABLE {ID_MAP} AS
        SELECT DISTINCT {person_id("old")} AS old, {person_id("new")} AS new
        FROM (SELECT {table.text(0)} AS old, {table.text(1)} AS new FROM ({table.sql()}))"""
    )
    if twice := job.session.value(f"SELECT old FROM {ID_MAP} GROUP BY old HAVING count(old) > 1 ORDER BY old LIMIT 1"):
        raise job.error(f"{shown(twice)} has two new ids. Keep one.")
