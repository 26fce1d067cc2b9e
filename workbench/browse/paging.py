"""Pages through the result of any query, holding no lock between pages.

Asking the file for each page is right only if the query gives its rows in the same order every time. Any
other query is run once and its rows are kept: at first just the head, so that it opens quickly.
"""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

import duckdb

from workbench.browse.arrangement import Arrangement, Field
from workbench.browse.row_order import keeps_order
from workbench.browse.shared_connection import SharedDatabase, cancellable
from workbench.errors import DataError
from workbench.querying.statements import checked_read, explained
from workbench.render.cells import Cell
from workbench.store.session import Session

Row = tuple[Cell, ...]

PAGE_ROWS = 400
HEAD_ROWS = 100_000
# A page cuts longer text, and `Rows.row` has all of it.
CELL_CHARACTERS = 200
_KEPT = "memory.main.kept_rows"
_ONLY_OWN_COLUMNS = "A filter on these rows can use no other table or macro. Put the condition in a query instead."


@dataclass(frozen=True)
class Source:
    """Where rows come from."""

    sql: str
    bindings: Mapping[str, str] = field(default_factory=dict)
    # A table or view, which may be asked again for each page. Other SQL runs once.
    is_stored: bool = False
    # A quicker way to count its rows, if there is one.
    count_sql: str = ""
    # What the columns mean, by name.
    meanings: Mapping[str, str] = field(default_factory=dict, compare=False)


@dataclass(frozen=True)
class Count:
    """A number of rows."""

    rows: int
    # False while only the head of a longer result is kept.
    is_whole: bool = True


class Rows:
    """Any thread may call these methods. Call `close` to free what is kept."""

    def __init__(self, database: SharedDatabase, source: Source) -> None:
        self.source, self._sql = source, source.sql
        self.fields: list[Field] = []
        self.database = database
        self._kept: Session | None = None
        self._is_live, self._is_whole = source.is_stored, False
        self._total: int | None = None
        self._lifetime = ExitStack()
        self._turn = threading.RLock()

    def page(self, arrangement: Arrangement, number: int) -> list[Row]:
        """The rows of one page, as text."""
        return self._fetch(arrangement, number * PAGE_ROWS, PAGE_ROWS, CELL_CHARACTERS)

    def row(self, arrangement: Arrangement, index: int, shown: Row) -> Row:
        """The whole of a row that a page showed."""
        if all(len(cell) < CELL_CHARACTERS for cell in shown if cell):
            return shown
        return next(iter(self._fetch(arrangement, index, 1, None)), shown)

    def count(self, arrangement: Arrangement) -> Count:
        """How many rows pass the filter and the search."""
        if self._total is not None and not arrangement.where(self.fields):
            return Count(self._total)
        with self.visit(arrangement) as (session, rows):
            return Count(session.value(f"SELECT count(*) FROM {rows}"), self._is_live or self._is_whole)

    def arranged(self, arrangement: Arrangement, without: Sequence[Field] = ()) -> Source:
        """One query for these rows as they are filtered and sorted, perhaps without some columns."""
        clauses = arrangement.where(self.fields) + arrangement.order(self.fields)
        select = f"SELECT * EXCLUDE ({', '.join(each.sql for each in without)}) " if without else ""
        sql = f"{select}FROM ({self._sql}\n){clauses}" if select or clauses else self._sql
        return Source(sql, self.source.bindings)

    def read_to_end(self) -> None:
        """Run the query in full if only its head is kept. Its order may change."""
        with self._turn:
            if not self._is_live and not self._is_whole:
                self._keep(None)

    @contextmanager
    def visit(self, arrangement: Arrangement, *, in_order: bool = False) -> Iterator[tuple[Session, str]]:
        """A session, and what follows FROM for the rows that pass the filter and the search."""
        if self._is_live:
            # Threads deliver the rows of a join in any order.
            with (self.database.on_one_thread() if in_order else self.database).read() as session, explained():
                if self.fields or self._open_live(session):
                    yield session, self._checked(session, f"({self._sql})", arrangement)
                    return
        with self._turn:
            if arrangement != Arrangement():
                self.read_to_end()
            if not self._kept:
                self._keep(HEAD_ROWS)
            assert self._kept
            with cancellable(self._kept, self.database.path) as session:
                try:
                    yield session, self._checked(session, _KEPT, arrangement)
                except duckdb.CatalogException as error:
                    raise DataError(f"{str(error).splitlines()[0]} {_ONLY_OWN_COLUMNS}") from error

    def close(self) -> None:
        """Free the rows that are kept."""
        with self._turn:
            self._lifetime.close()

    def _checked(self, session: Session, relation: str, arrangement: Arrangement) -> str:
        rows = relation + arrangement.where(self.fields)
        if arrangement.filter:
            checked_read(session, f"FROM {rows}")
        return rows

    def _fetch(self, arrangement: Arrangement, offset: int, limit: int, characters: int | None) -> list[Row]:
        with self.visit(arrangement, in_order=arrangement.sort is None) as (session, rows):
            is_unordered = bool(arrangement.where(self.fields)) and self._is_unordered(session, rows)
            order = arrangement.order(self.fields, always=is_unordered)
            cells = "COLUMNS(*)::VARCHAR" if characters is None else f"left(COLUMNS(*)::VARCHAR, {characters:d})"
            return session.rows(f"SELECT {cells} FROM (FROM {rows}{order} LIMIT {limit:d} OFFSET {offset:d})")

    def _is_unordered(self, session: Session, rows: str) -> bool:
        return not keeps_order(session, f"FROM {rows}")

    def _open_live(self, session: Session) -> bool:
        self._is_live = keeps_order(session, self._sql)
        if self._is_live:
            self._total = session.value(self.source.count_sql) if self.source.count_sql else None
            self.fields = fields_of(session, f"({self._sql})")
        return self._is_live

    def _keep(self, most: int | None) -> None:
        with ExitStack() as lifetime:
            with self.database.read_and_keep(lifetime) as session, explained():
                self._sql = checked_read(session, self.source.sql)
                result = session.connection.sql(self._sql, params=dict(self.source.bindings) or None)
                (result if most is None else result.limit(most)).to_table(_KEPT)
                is_whole = session.value(f"SELECT count(*) FROM {_KEPT}") != most
                fields = fields_of(session, _KEPT)
                session.execute("USE memory")
            self._lifetime.close()
            self._lifetime, self._kept, self._is_whole, self.fields = lifetime.pop_all(), session, is_whole, fields


def fields_of(session: Session, relation: str) -> list[Field]:
    """The columns of what follows FROM."""
    return [Field(name, type_) for name, type_, *_ in session.rows(f"DESCRIBE FROM {relation}")]
