"""Reads what the analyst names: traits, a view of the population, and a macro of their own features."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date

import duckdb
import polars as pl

from workbench import words
from workbench.analyses.target.declaration import Options
from workbench.errors import DataError, describe_unknown
from workbench.store.connection import CATALOG
from workbench.store.quoting import identifier
from workbench.store.session import Session
from workbench.store.traits import trait_types

_DATED_VIEWS = {"transactions": "occurred_at", "adoptions": "adopted_at", "calls": "occurred_at"}
_NUMBER_TYPES = ("BOOLEAN", "DECIMAL", "DOUBLE", "FLOAT", "INT", "INTEGER")


def read_traits(session: Session, options: Options) -> tuple[pl.DataFrame, dict[str, str], list[str]]:
    """Everyone with the chosen traits; those traits' plain names by column; and the traits left unused."""
    types = trait_types(session, "people")
    by_lower_case = {trait.lower(): trait for trait in types}
    for asked in options.traits:
        if asked.lower() not in by_lower_case:
            raise DataError(f"{describe_unknown('trait', asked, types)} Traits come from `workbench import people`.")
    chosen = [by_lower_case[asked.lower()] for asked in options.traits]
    columns = {_as_feature("people", trait, types[trait]): trait for trait in chosen}
    people = session.frame(
        f"""SELECT known.person_key, known.person_id,
            target_lottery(known.person_id, random_seed := {options.random_seed:d}) AS lottery {_selected(columns)}
        FROM store.people AS known LEFT JOIN store.people_traits AS people ON people._key = known.person_key
        ORDER BY 3, 2"""
    )
    return _cleaned(people, columns), columns, [trait for trait in types if trait not in chosen]


def read_population(session: Session, view: str) -> pl.Series:
    session.depend_on_view(view)
    with _explained(f"--population {view}", "It must be a view or table with a person_id column."):
        keys = session.frame(
            f"""SELECT known.person_key FROM (SELECT DISTINCT person_id::VARCHAR AS id FROM {_name(view)}) AS chosen
            LEFT JOIN store.people AS known ON known.person_id = chosen.id WHERE chosen.id IS NOT NULL"""
        ).to_series()
    if keys.null_count():
        raise DataError(
            f"--population {view} names {words.people(keys.null_count())} whom the file does not know. "
            "Add them with `workbench import people`, or join the view to `people`."
        )
    return keys


def read_own_features(session: Session, macro: str, start: date, end: date) -> tuple[pl.DataFrame, dict[str, str]]:
    """The macro's columns for one period, and their plain names."""
    session.depend_on_view(macro)
    call = f"{_name(macro)}(DATE '{start}', DATE '{end}')"
    fix = "It must be a table macro of (from, until) that gives person_id and at least one more column."
    with _hiding_from(session, end), _explained(f"--features {macro}", fix):
        described = session.rows(f"DESCRIBE FROM {call}")
        columns = {
            _as_feature("own", name, type_): name for name, type_, *_ in described if name.lower() != "person_id"
        }
        rows = session.frame(
            f"""SELECT known.person_key {_selected(columns)}
            FROM {call} AS own JOIN store.people AS known ON known.person_id = own.person_id::VARCHAR"""
        )
    if not columns:
        raise DataError(f"--features {macro} gives no feature. {fix}")
    if rows["person_key"].n_unique() < rows.height:
        raise DataError(f"--features {macro} gives several rows for one person. Group them by person_id.")
    return _cleaned(rows, columns), columns


@contextmanager
def _hiding_from(session: Session, day: date) -> Iterator[None]:
    """Temporary views stand in for the dated ones, so that a macro that forgets its dates still sees no outcome."""
    for view, time in _DATED_VIEWS.items():
        session.execute(f"CREATE TEMP VIEW {view} AS FROM {CATALOG}.main.{view} WHERE {time} < DATE '{day}'")
    yield
    for view in _DATED_VIEWS:
        session.execute(f"DROP VIEW temp.{view}")


@contextmanager
def _explained(option: str, fix: str) -> Iterator[None]:
    try:
        yield
    except (duckdb.CatalogException, duckdb.BinderException) as error:
        raise DataError(f"{option} cannot be read. {fix} DuckDB says: {str(error).splitlines()[0]}") from None


def _name(given: str) -> str:
    return ".".join(map(identifier, given.split(".", 1)))


def _as_feature(table: str, column: str, type_: str) -> str:
    """SQL for a column as a number, with dates in days, or else as text."""
    reference = f"{table}.{identifier(column)}"
    if type_ == "DATE" or type_.startswith("TIMESTAMP") or type_ == "INTERVAL":
        return f"(epoch({reference}) / 86400)"
    return f"{reference}::{'DOUBLE' if type_.partition('(')[0].endswith(_NUMBER_TYPES) else 'VARCHAR'}"


def _selected(columns: dict[str, str]) -> str:
    return "".join(f", {sql} AS {identifier(sql)}" for sql in columns)


def _cleaned(rows: pl.DataFrame, columns: dict[str, str]) -> pl.DataFrame:
    """NaN and infinity are missing values."""
    numbers = [pl.col(name) for name in columns if rows[name].dtype.is_float()]
    return rows.with_columns(pl.when(column.is_finite()).then(column) for column in numbers)
