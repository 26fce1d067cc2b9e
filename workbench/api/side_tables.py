"""Files that one query reads as tables, each read as `workbench import table` would read it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from workbench.api.importing import import_files
from workbench.api.person_places import ITEM_NAMES, PERSON_NAMES
from workbench.errors import DataError, UsageError
from workbench.ingest.kinds import plain_name
from workbench.ingest.request import ImportRequest
from workbench.store.connection import CATALOG, Reach, attached
from workbench.store.database import Database
from workbench.store.failures import plain_errors
from workbench.store.locks import Patience
from workbench.store.migrations import run_scripts
from workbench.store.quoting import identifier, literal
from workbench.store.session import Session

_TABLE = "side"
_NOTHING_ELSE = Reach()


class _Scratch(Database):
    """A file with the tables that an import needs, and none of the views, which take longer to make."""

    @contextmanager
    def write(self, reach: Reach = _NOTHING_ELSE, **_: object) -> Iterator[Session]:
        rows = self.path.with_suffix(".parquet")
        reach = Reach([*reach.paths, rows])
        with attached(self.path, "READ_WRITE", self.limits, reach, Patience(self.path, 0)) as session:
            session.execute(f"USE {CATALOG}; BEGIN")
            run_scripts(session, 0)
            yield session
            selected = ", ".join(_columns(session, _TABLE))
            session.execute(f"COPY (SELECT {selected} FROM {_TABLE}) TO {literal(str(rows))} (USE_TMP_FILE false)")


@contextmanager
def staged(database: Database, tables: Mapping[str, Path]) -> Iterator[dict[str, Path]]:
    """Each table as a private Parquet file, so that the query is given no reach to the user's own files."""
    with TemporaryDirectory(prefix="workbench-") as folder:
        files = {name: Path(folder).resolve() / f"{place}.parquet" for place, name in enumerate(tables)}
        for name, file in files.items():
            scratch = _Scratch(file.with_suffix(".duckdb"), tuple, database.limits)
            try:
                with plain_errors(scratch.path):
                    import_files(scratch, ImportRequest("table", (tables[name],), name=_TABLE))
            except DataError as error:
                raise DataError(f"--with {name}: {error} Import options need `workbench import table`.") from None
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
