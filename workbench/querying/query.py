"""Runs users' SQL against the file, and writes the result."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from threading import Event, Thread
from typing import TYPE_CHECKING, NamedTuple

import duckdb

from workbench.errors import DataError, UsageError, describe_unknown
from workbench.querying.statements import Statement, checked_statements, explained
from workbench.render.copying import direct_paths
from workbench.render.formats import TERMINAL_ROWS, Format, format_of, write_rows
from workbench.store.connection import CATALOG, Reach
from workbench.store.database import Database
from workbench.store.session import Session

if TYPE_CHECKING:
    import polars as pl


_RESULT = '"the result"'


@dataclass(frozen=True)
class Query:
    """SQL, with the options of `workbench query`."""

    # One statement or several. The last one's rows are the result.
    sql: str
    # Bound to `$name`, never spliced in.
    parameters: Mapping[str, object] = field(default_factory=dict)
    # Files to read as tables. `-` is stdin.
    tables: Mapping[str, Path] = field(default_factory=dict)
    # The runs, by id or label, that `latest` shows.
    runs: Sequence[str | int] = ()
    may_write: bool = False
    allow_files: bool = False
    timeout: float | None = None
    require_fresh: bool = False
    # Hides everything dated from this day on.
    as_of: date | None = None

    def __post_init__(self) -> None:
        if self.as_of and self.may_write:
            raise UsageError("--as-of only reads. Drop it, or drop --write.")


class _Rows(NamedTuple):
    session: Session
    select: str
    bindings: Mapping[str, object] | None


def is_name(sql: str) -> bool:
    """Whether this is the name of a query rather than SQL. No statement of one word is of any use here."""
    return re.fullmatch(r"[\w./-]+", sql) is not None


def print_query(
    database: Database, sql: str | Query, format: Format | None = None, most_rows: int = TERMINAL_ROWS
) -> int | None:
    """Write the result to stdout: as a table at a terminal and CSV in a pipe, unless told.

    Returns the rows written, or None where the last statement is not one that gives rows.
    """
    with _running(database, sql, direct_paths(sys.stdout)) as rows:
        return rows and write_rows(rows.session, rows.select, format, rows.bindings, most_rows=most_rows)


def export_query(database: Database, sql: str | Query, path: Path, format: Format | None = None) -> int:
    """Write the result to `path`, whole or not at all, in the format of its name unless told. Returns its rows."""
    from workbench.render.output import replacing

    database.refuse_as_output(path)
    format = format or format_of(path)
    with (
        replacing(path, database.path) as stream,
        _running(database, sql, direct_paths(stream), needs_rows=True) as rows,
    ):
        assert rows is not None
        return write_rows(rows.session, rows.select, format, rows.bindings, to=stream)


def query_frame(database: Database, sql: str | Query) -> pl.DataFrame:
    """A query's rows as a data frame."""
    import polars as pl

    with _running(database, sql) as rows:
        return rows.session.frame(f"FROM ({rows.select}\n)", rows.bindings) if rows else pl.DataFrame()


@contextmanager
def _running(
    database: Database, given: str | Query, outputs: Sequence[Path] = (), *, needs_rows: bool = False
) -> Iterator[_Rows | None]:
    query = given if isinstance(given, Query) else Query(given)
    with ExitStack() as stack:
        files: Mapping[str, Path] = {}
        if query.tables:
            from workbench.querying import side_tables

            # Before the file is locked, since the command that feeds stdin may be using it.
            files = stack.enter_context(side_tables.staged(database, query.tables))
        reach = Reach([*files.values(), *outputs], everything=query.allow_files)
        session = stack.enter_context(database.write(reach) if query.may_write else database.read(reach))
        stack.enter_context(explained())
        stack.enter_context(_time_limit(session, query.timeout))
        statements = checked_statements(session, query.sql, allow_files=query.allow_files)
        if needs_rows and not statements[-1].gives_rows:
            raise UsageError("The last statement gives no rows to write. End the SQL with a query.")
        values = _values(statements, query.parameters)
        if files:
            side_tables.expose(session, files)
        if query.runs or query.require_fresh or any(_may_read_results(session, each) for each in statements):
            from workbench.querying.pinning import check_freshness, pin_runs

            pinned = pin_runs(session, query.runs)
            check_freshness(session, pinned, [each.sql for each in statements], is_required=query.require_fresh)
        if query.as_of:
            from workbench.data.as_of import as_of

            stack.enter_context(as_of(session, query.as_of))
        yield (_write if query.may_write else _read)(session, statements, values)


def _may_read_results(session: Session, statement: Statement) -> bool:
    """A quick look, which spares most queries the search through the catalog."""
    try:
        # On a cursor, since a failure would abort the transaction.
        with session.connection.cursor() as cursor:
            tables = cursor.execute(f"USE {CATALOG}").get_table_names(statement.sql, qualified=True)
    except duckdb.Error:
        # DuckDB cannot tell for parameters, for USING, and for anything but a query.
        return True
    return any("results." in name for name in tables)


def _read(session: Session, statements: Sequence[Statement], values: Mapping[str, object]) -> _Rows | None:
    *earlier, last = statements
    for statement in earlier:
        session.execute(statement.sql, _bindings(statement, values))
    if last.type != "SELECT" or not last.is_subquery:
        return _held(session, last, values)
    bindings = _bindings(last, values)
    # Bound as written first, so that an error points into the user's own text.
    session.connection.sql(last.sql, params=bindings).columns  # noqa: B018
    return _Rows(session, last.sql, bindings)


def _write(session: Session, statements: Sequence[Statement], values: Mapping[str, object]) -> _Rows | None:
    from workbench.store.own import changing_own

    with changing_own(session) as changes:
        for statement in statements:
            changes.allow(statement.sql)
        for statement in statements[:-1]:
            session.execute(statement.sql, _bindings(statement, values))
        rows = _held(session, statements[-1], values)
    # Rows that reach the user acknowledge the change, so it is stored first.
    session.execute("COMMIT; BEGIN")
    return rows


def _held(session: Session, statement: Statement, values: Mapping[str, object]) -> _Rows | None:
    """Run the statement now, and keep any rows in a temporary table."""
    bindings = _bindings(statement, values)
    if not statement.gives_rows:
        session.execute(statement.sql, bindings)
        return None
    if statement.is_subquery:
        session.execute(f"CREATE TEMP TABLE {_RESULT} AS FROM ({statement.sql}\n)", bindings)
    elif (relation := session.connection.sql(statement.sql, params=bindings)) is not None:
        session.connection.register("the rows", relation)
        session.execute(f'CREATE TEMP TABLE {_RESULT} AS FROM "the rows"')
    else:
        return None
    return _Rows(session, f"FROM {_RESULT}", None)


def _values(statements: Sequence[Statement], given: Mapping[str, object]) -> dict[str, object]:
    values = {name.lower(): value for name, value in given.items()}
    wanted = sorted({name for statement in statements for name in statement.parameters})
    if unknown := sorted(values.keys() - wanted):
        raise UsageError(describe_unknown("parameter", unknown[0], wanted))
    for name in wanted:
        if name.isdigit():
            raise UsageError("Parameters go by name. Write $name in the SQL, and give --param name=value.")
        if name not in values:
            raise UsageError(f"The query uses ${name}. Give it with --param {name}=VALUE.")
    return values


def _bindings(statement: Statement, values: Mapping[str, object]) -> dict[str, object] | None:
    return {name: values[name] for name in statement.parameters} or None


@contextmanager
def _time_limit(session: Session, seconds: float | None) -> Iterator[None]:
    if seconds is None:
        yield
        return
    is_over, is_late = Event(), Event()

    def watch() -> None:
        pause = seconds
        # Again and again, since an interrupt between two statements is lost.
        while not is_over.wait(pause):
            is_late.set()
            session.connection.interrupt()
            pause = 0.01

    watcher = Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    except Exception as error:
        if is_late.is_set() and "interrupt" in str(error).lower():
            raise DataError(f"The query was stopped after {seconds:g} s. Narrow it, or raise --timeout.") from None
        raise
    finally:
        is_over.set()
        watcher.join()
