"""Files that one query reads as tables, each read as `workbench import table` would read it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from workbench.errors import UsageError
from workbench.ingest.job import Job
from workbench.ingest.kinds import ITEM_NAMES, PERSON_NAMES, plain_name
from workbench.ingest.matching import distinct_names
from workbench.ingest.pipeline import own_columns
from workbench.ingest.side_files import side_file
from workbench.ingest.table import Table
from workbench.ingest.values.meanings import NO_ID, person_id, unless
from workbench.scratch import private_folder
from workbench.store.database import Database
from workbench.store.quoting import identifier, literal
from workbench.store.session import Session


@contextmanager
def staged(database: Database, tables: Mapping[str, Path]) -> Iterator[dict[str, Path]]:
    """Each table as a private Parquet file, so that the query is given no reach to the user's own files."""
    with private_folder() as folder:
        files = {name: folder.resolve() / f"{place}.parquet" for place, name in enumerate(tables)}
        for name, file in files.items():
            with side_file(tables[name], limits=database.limits, writes=[file]) as (job, table):
                rows = f"SELECT {', '.join(_columns(job, table))} FROM ({table.sql()})"
                job.session.execute(f"COPY ({rows}) TO {literal(str(file))} (USE_TMP_FILE false)")
        yield files


def _columns(job: Job, table: Table) -> Iterator[str]:
    """Ids stay text, as in the file: joined as a number, 7 would match `007`."""
    typed = own_columns(job, table, {})
    for (index, each), name in zip(typed.items(), distinct_names([table.name(index) for index in typed]), strict=True):
        value = each.value
        if plain_name(name) in PERSON_NAMES | ITEM_NAMES:
            text = table.text(index)
            value = unless(text, NO_ID, person_id(text) if plain_name(name) in PERSON_NAMES else None)
        yield f"{value} AS {identifier(name)}"


def expose(session: Session, files: Mapping[str, Path]) -> None:
    """Make each Parquet file a temporary view, which may not hide one of the file's own."""
    taken = session.column("SELECT lower(name) FROM (SHOW TABLES)")
    for name, file in files.items():
        if name.lower() in taken:
            raise UsageError(f"--with {name} would hide the file's own {name}, inside views too. Choose another name.")
        session.execute(f"CREATE TEMP VIEW {identifier(name)} AS FROM read_parquet({literal(str(file))})")
