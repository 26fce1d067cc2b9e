"""The tables that hold runs' results, and the `latest` views over them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from workbench.store.definitions import comment_on
from workbench.store.quoting import identifier, literal
from workbench.store.roles import Role, declare
from workbench.store.session import Session

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Column:
    """A column of a result table."""

    name: str
    type: str
    help: str
    # Marks ids, for profiles, for erasure, and to keep people out of reports.
    names: Literal["person", "item"] | None = None
    # Marks text that repeats values of people's traits, which erasure and pseudonyms must also look at.
    quotes_traits: bool = False
    # Marks a share, a rate or a chance, which reports show as a percentage, along with the bounds that follow it.
    is_share: bool = False


@dataclass(frozen=True)
class Table:
    """A table that an analysis declares."""

    name: str
    help: str
    columns: tuple[Column, ...]

    @property
    def names_people(self) -> bool:
        """Whether a column holds person ids."""
        return any(column.names == "person" for column in self.columns)


@dataclass(frozen=True)
class ResultTable:
    """An analysis's table as it is stored."""

    analysis: str
    table: Table

    @property
    def name(self) -> str:
        """Its name in the schemas `results` and `latest`."""
        return f"{self.analysis}_{self.table.name}"

    def select(self, run_id: int) -> str:
        """SQL for one run's rows, in the order that the analysis gave them."""
        return f"SELECT * EXCLUDE (run_id) FROM results.{self.name} WHERE run_id = {run_id:d}"


def pin_variable(analysis: str) -> str:
    """The SQL variable that, once set to a run's id, makes `latest` show that run."""
    return f"pinned_{analysis}_run"


def ensure_result_table(session: Session, result: ResultTable) -> None:
    """Create the table and its `latest` view, or add the columns that it lacks."""
    name, columns = result.name, result.table.columns
    declared = [f"{identifier(column.name)} {column.type}" for column in columns]
    session.execute(f"CREATE TABLE IF NOT EXISTS results.{name} (run_id INTEGER NOT NULL, {', '.join(declared)})")
    present = session.connection.sql(f"FROM results.{name}").columns
    for column, declaration in zip(columns, declared, strict=True):
        if column.name not in present:
            session.execute(f"ALTER TABLE results.{name} ADD COLUMN {declaration}")
    session.execute(
        f"""CREATE OR REPLACE VIEW latest.{name} AS
        SELECT * EXCLUDE (run_id) FROM results.{name}
        WHERE run_id = coalesce(
            getvariable({literal(pin_variable(result.analysis))})::INTEGER,
            (SELECT max(run_id) FROM store.runs WHERE analysis = {literal(result.analysis)})
        )"""
    )
    # Kept in the file, for a release that does not know the analysis.
    declare(session, {f"results.{name}.{each.name}": Role.PERSON_IDS for each in columns if each.names == "person"})
    helps = {column.name: column.help for column in columns}
    comment_on(session, "VIEW", f"latest.{name}", result.table.help, helps)
    comment_on(session, "TABLE", f"results.{name}", result.table.help, {"run_id": "The run.", **helps})


def insert_rows(session: Session, result: ResultTable, run_id: int, rows: pl.DataFrame) -> None:
    """Store `rows`. A declared column that they lack is null, and so is a NaN."""
    types = {column.name: column.type for column in result.table.columns}
    selected = [
        f"nullif({identifier(name)}::DOUBLE, 'nan'::DOUBLE) AS {identifier(name)}"
        if types[name] == "DOUBLE"
        else identifier(name)
        for name in rows.columns
    ]
    with session.lending("result_rows", rows):
        session.execute(
            f"INSERT INTO results.{result.name} BY NAME "
            f"SELECT {run_id:d} AS run_id, {', '.join(selected)} FROM result_rows"
        )
