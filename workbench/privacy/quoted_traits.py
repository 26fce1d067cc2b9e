"""Stored results that repeat people's traits, such as a plan's list of names, and so may hold ids or addresses."""

from collections.abc import Callable, Collection

from workbench.analyses.registry import result_tables
from workbench.privacy.person_places import OwnColumn
from workbench.privacy.report_privacy import known_people, pieces_of
from workbench.store.quoting import identifier
from workbench.store.results import ResultTable
from workbench.store.runs import Run, list_runs
from workbench.store.session import Session


def people_quoted(session: Session, result: ResultTable, run_id: int | None = None) -> set[str]:
    """The ids in the table's repeated traits, for one run or all. A plain number is taken for a number."""
    cells = [
        cell
        for column in _quoting_columns(result)
        for cell in session.column(
            f"SELECT DISTINCT {identifier(column)} FROM results.{result.name} WHERE run_id = coalesce(?, run_id)",
            [run_id],
        )
    ]
    return known_people(session, (piece for cell in cells for piece in pieces_of(cell or "") if not piece.isdigit()))


def blank_quotations(session: Session, is_secret: Callable[[str, str], bool]) -> list[str]:
    """Empty each such cell for which `is_secret(cell, its whole row as JSON)`. Returns the columns that had any."""
    blanked = []
    for result in result_tables():
        for column in _quoting_columns(result):
            table, name = f"results.{result.name}", identifier(column)
            cells = session.rows(f"SELECT rowid, {name}, to_json(whole) FROM {table} AS whole WHERE {name} IS NOT NULL")
            if places := [place for place, cell, row in cells if is_secret(cell, row)]:
                session.execute(f"UPDATE {table} SET {name} = NULL WHERE rowid IN (SELECT unnest(?))", [places])
                blanked.append(f"{result.name}.{column}")
    return blanked


def _quoting_columns(result: ResultTable) -> list[str]:
    return [column.name for column in result.table.columns if column.quotes_traits]


def runs_split_by(session: Session, columns: Collection[OwnColumn]) -> list[Run]:
    """Under --by, a column's values are all over a run: in its tables, notes and charts."""
    names = {each.name.lower() for each in columns if each.trait_of == "items"}
    return [run for run in list_runs(session) if str(run.parameters.get("by") or "").lower() in names]
