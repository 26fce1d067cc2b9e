"""People as rows of arrays: who they are, their folds, and the analyst's own lists and features of them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from datetime import date
from typing import Any

import duckdb
import numpy as np
import polars as pl
from numpy.typing import NDArray

from workbench.data.as_of import as_of
from workbench.data.runs import own_source
from workbench.data.traits import as_feature, finite
from workbench.errors import DataError
from workbench.stats.arrays import Integers
from workbench.store.quoting import identifier
from workbench.store.session import Session

FOLDS = 5


class RowIndex:
    """Finds the row of each integer key, among rows that are in the order of `keys`."""

    def __init__(self, keys: pl.Series | Integers) -> None:
        known = np.asarray(keys)
        self.size = len(known)
        # One more place, which all higher keys share.
        self._rows = np.full(int(known.max(initial=0)) + 2, -1, np.int32)
        self._rows[known] = np.arange(self.size, dtype=np.int32)

    def rows(self, keys: pl.Series | Integers) -> Integers:
        """Each key's row, or −1."""
        return self._rows.take(np.asarray(keys), mode="clip")

    def spread(self, keys: pl.Series, values: Any, missing: Any) -> NDArray[Any]:
        """A value for every row: that beside its key, or `missing`. Other keys are passed over."""
        # Those land in the spare last place.
        dense = np.full(self.size + 1, missing, np.asarray(values).dtype)
        dense[self.rows(keys)] = values
        return dense[:-1]


def read_people(session: Session) -> pl.DataFrame:
    """Everyone's person_id and person_key, in the order of the ids."""
    session.depend_on("people")
    return session.frame("SELECT person_id, person_key FROM store.people ORDER BY person_id").rechunk()


def read_customers(session: Session, network_key: int) -> pl.DataFrame:
    """As `read_people`, for one network's members and the customers who are in no network."""
    session.depend_on("edges", "people", "transactions")
    if not session.value("SELECT count(*) > 1 OR EXISTS (FROM store.calls) FROM store.networks"):
        return read_people(session)
    return session.frame(
        f"""SELECT person_id, person_key FROM store.people
        WHERE person_key IN (SELECT person_key FROM store.members WHERE network_key = {network_key:d})
            OR (person_key IN (FROM store.known_people('infinity', NULL))
                AND person_key NOT IN (SELECT person_key FROM store.members))
        ORDER BY person_id"""
    )


def read_lottery(session: Session, random_seed: int, traits: Sequence[str] = ()) -> pl.DataFrame:
    """Everyone's person_key, person_id and lottery number, in the order of the numbers.

    A number depends on the id and the seed alone, and modulo FOLDS it is the person's fold. `traits` are SQL over
    `people`, and each gives a column of that name.
    """
    session.depend_on("people")
    rows = session.frame(
        f"""SELECT known.person_key, known.person_id,
            target_lottery(known.person_id, random_seed := {random_seed:d}) AS lottery {_selected(traits)}
        FROM store.people AS known LEFT JOIN store.people_traits AS people ON people._key = known.person_key
        ORDER BY 3, 2"""
    )
    return pl.DataFrame([finite(column) for column in rows])


def folds_of(lottery: pl.Series | Integers) -> Integers:
    """The fold of each lottery number."""
    return (np.asarray(lottery) % FOLDS).astype(np.uint8)


def read_people_view(session: Session, flag: str, view: str, day: date | None = None) -> pl.DataFrame:
    """The distinct person_id of an analyst's view or table, with a person_key where the file knows them.

    With `day`, both are read as of that day.
    """
    source = own_source(session, flag, view)
    fix = "It must be a view or table with a person_id column."
    with as_of(session, day) if day else nullcontext(), _explained(f"{flag} {view}", fix):
        return session.frame(
            f"""SELECT chosen.id AS person_id, known.person_key
            FROM (SELECT DISTINCT person_id::VARCHAR AS id FROM {source}) AS chosen
            LEFT JOIN store.people AS known ON known.person_id = chosen.id WHERE chosen.id IS NOT NULL"""
        )


def read_own_features(session: Session, macro: str, start: date, end: date) -> tuple[pl.DataFrame, dict[str, str]]:
    """An analyst's macro of (from, until), which sees the file as of `end`.

    Returns person_key with its other columns, each named by the SQL over `own` that gives it, and their plain names.
    """
    call = f"{own_source(session, '--features', macro, is_macro=True)}(DATE '{start}', DATE '{end}')"
    fix = "It must be a table macro of (from, until) that gives person_id and at least one more column."
    with as_of(session, end), _explained(f"--features {macro}", fix):
        columns = {
            as_feature(f"own.{identifier(name)}", type_): name
            for name, type_, *_ in session.rows(f"DESCRIBE FROM {call}")
            if name.lower() != "person_id"
        }
        rows = session.frame(
            f"""SELECT known.person_key {_selected(columns)}
            FROM {call} AS own JOIN store.people AS known ON known.person_id = own.person_id::VARCHAR"""
        )
    if not columns:
        raise DataError(f"--features {macro} gives no feature. {fix}")
    if rows["person_key"].n_unique() < rows.height:
        raise DataError(f"--features {macro} gives several rows for one person. Group them by person_id.")
    return pl.DataFrame([finite(column) for column in rows]), columns


def _selected(columns: Iterable[str]) -> str:
    return "".join(f", {sql} AS {identifier(sql)}" for sql in columns)


@contextmanager
def _explained(option: str, fix: str) -> Iterator[None]:
    try:
        yield
    except (duckdb.CatalogException, duckdb.BinderException) as error:
        raise DataError(f"{option} cannot be read. {fix} DuckDB says: {str(error).splitlines()[0]}") from None
