"""Files that one query reads as tables, each read as `workbench import table` would read it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from workbench.api.importing import import_files
from workbench.api.person_places import ITEM_NAMES, PERSON_NAMES
from workbench.errors import DataError, UsageError
from workbench.ingest.kinds import plain_name
from workbench.ingest.request import ImportRequest
from workbench.store.connection import Reach
from workbench.store.database import Database
from workbench.store.quoting import identifier, literal
from workbench.store.session import Session


@contextmanager
def staged(database: Database, tables: Mapping[str, Path]) -> Iterator[dict[str, Path]]:
    """Each table as a private Parquet file, so that the query is given no reach to the user's own files."""
    with TemporaryDirectory(prefix="workbench-") as folder:
        scratch = replace(database, path=Path(folder).resolve() / "side.duckdb")
        files = {name: scratch.path.with_name(f"side{place}.parquet") for place, name in enumerate(tables)}
        for name, file in files.items():
            try:
                import_files(scratch, ImportRequest("table", (tables[name],), name=file.stem))
            except DataError as error:
                raise DataError(
                    f"--with {name}: {error} For the options of an import, use `workbench import table`."
                ) from None
            with scratch.read(Reach([file])) as session:
                rows = f"SELECT {', '.join(_columns(session, file.stem))} FROM {file.stem}"
                session.execute(f"COPY ({rows}) TO {literal(str(file))} (USE_TMP_FILE false)")
        yield files


def _columns(session: Session, table: str) -> Iterator[str]:
    """Ids stay text, as in the file: joined as a number, 7 would match `007`."""
    for name in session.connection.sql(f"FROM {table}").columns:
        if name != "_import_id":
            cast = "::VARCHAR" if plain_name(name) in PERSON_NAMES | ITEM_NAMES else ""
            yield f"{identifier(name)}{cast} AS {identifier(name)}"


def expose(session: Session, files: Mapping[str, Path]) -> None:
    taken = session.column("SELECT lower(name) FROM (SHOW TABLES)")
    for name, file in files.items():
        if name.lower() in taken:
            raise UsageError(f"--with {name} would hide the file's own {name}, inside views too. Choose another name.")
        session.execute(f"CREATE TEMP VIEW {identifier(name)} AS FROM read_parquet({literal(str(file))})")
