"""Stored runs: finding, labelling, exporting and deleting them. A reference is a run's id or label."""

import json
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from workbench.analyses.registry import FOLDERS, find_analysis
from workbench.errors import DataError, UsageError
from workbench.render.copying import direct_paths
from workbench.render.formats import Format, suffix_of, write_rows
from workbench.render.output import replacing
from workbench.store import runs as stored
from workbench.store.connection import Reach
from workbench.store.database import Database
from workbench.store.quoting import identifier
from workbench.store.runs import Run
from workbench.store.session import Session


def list_runs(database: Database, analysis: str | None = None) -> list[Run]:
    """The newest first, and only those of `analysis` if given."""
    if analysis is not None and analysis not in FOLDERS:
        find_analysis(analysis)
    with database.read() as session:
        return [run for run in stored.list_runs(session) if analysis in (None, run.analysis, run.command)]


def find_run(database: Database, reference: str | int) -> Run:
    """The run with this id or label."""
    with database.read() as session:
        return stored.find_run(session, reference)


def check_label(label: str | None) -> None:
    """Refuse a label that could not be told from an id."""
    if label is not None and (label.isdigit() or not label.strip()):
        raise UsageError(f"The label {label!r} would be taken for a run's id. Give --label a word.")


def label_run(database: Database, reference: str | int, label: str | None) -> None:
    """Give a run a label, or none. Runs that found a parent by a label that now means another run become stale."""
    check_label(label)
    with database.write() as session:
        run = stored.find_run(session, reference)

        def holders() -> set[tuple[str, int]]:
            return set(session.rows("SELECT label, max(run_id) FROM store.runs WHERE label IS NOT NULL GROUP BY ALL"))

        before = holders()
        session.execute("UPDATE store.runs SET label = ? WHERE run_id = ?", [label, run.run_id])
        for _, run_id in before - holders():
            session.bump(stored.label_revision(run_id))


def delete_runs(database: Database, references: Sequence[str | int]) -> list[Run]:
    """Delete all of them, or none."""
    with database.write() as session:
        found = {run.run_id: run for run in (stored.find_run(session, each) for each in references)}
        for run in found.values():
            stored.delete_run(session, run)
    return list(found.values())


def filled_tables(session: Session, run: Run) -> dict[str, str]:
    """The query for each of the run's tables that has rows."""
    analysis = find_analysis(run.command)
    selects = {table.name: analysis.table(table.name).select(run.run_id) for table in analysis.tables}
    return {name: select for name, select in selects.items() if session.rows(f"{select} LIMIT 1")}


def without_empty_columns(session: Session, select: str) -> str:
    """The query without its columns that are null throughout, unless all are."""
    [counts] = session.rows(f"SELECT count(COLUMNS(*)) FROM ({select})")
    names = session.connection.sql(select).columns
    kept = [identifier(name) for name, count in zip(names, counts, strict=True) if count]
    return f"SELECT {', '.join(kept)} FROM ({select})" if 0 < len(kept) < len(names) else select


def filled_names(database: Database, run: Run) -> list[str]:
    """The names of the run's tables that have rows."""
    with database.read() as session:
        return list(filled_tables(session, run))


def print_table(
    database: Database, run: Run, table: str, format: Format | None, *, skip_empty_columns: bool = False
) -> None:
    """Write one of the run's tables to stdout."""
    result = find_analysis(run.command).table(table)
    select = result.select(run.run_id)
    with database.read(Reach(direct_paths(sys.stdout))) as session:
        select = without_empty_columns(session, select) if skip_empty_columns else select
        write_rows(session, select, format, declared=result.table)


def table_to_act_on(database: Database, run: Run) -> str:
    """The run's list to act on, unless that is empty, or its options asked for another table."""
    analysis = find_analysis(run.command)
    if analysis.action is None or run.headline != analysis.headline:
        return run.headline
    with database.read() as session:
        return analysis.action if session.rows(f"{_actions(run, analysis.action)} LIMIT 1") else run.headline


def print_top(database: Database, run: Run, table: str, most_lines: int) -> tuple[int, int]:
    """Write the top of one of the run's tables to the terminal. Returns the rows shown, and those that it has."""
    from workbench.render.table import write_top

    analysis = find_analysis(run.command)
    result = analysis.table(table)
    whole = result.select(run.run_id)
    with database.read() as session:
        select = without_empty_columns(session, _actions(run, table) if table == analysis.action else whole)
        return write_top(session, select, result.table, most_lines), session.value(f"SELECT count(*) FROM ({whole})")


def _actions(run: Run, table: str) -> str:
    analysis = find_analysis(run.command)
    columns, order = (", ".join(map(identifier, each)) for each in (analysis.action_columns, analysis.action_order))
    select = f"SELECT {columns or '*'} FROM ({analysis.table(table).select(run.run_id)})"
    select += f" WHERE {identifier(analysis.action_filter)}" if analysis.action_filter else ""
    return select + f" ORDER BY {order}" * bool(order)


def export_run(database: Database, reference: str | int, target: Path, format: Format | None = None) -> list[Path]:
    """Write a workbook if `target` ends in .xlsx, else a folder with run.json and a file per table."""
    database.refuse_as_output(target)
    with database.read() as session:
        run = stored.find_run(session, reference)
        tables = filled_tables(session, run)
        record = {**asdict(run), "command_line": find_analysis(run.command).command_line(run.parameters)}
        del record["charts"]
        if target.suffix.lower() == ".xlsx":
            from workbench.render.xlsx import Sheet, sheet_of, write_workbook

            about = [
                (name, json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else value)
                for name, value in record.items()
            ]
            sheets = [Sheet("run", ("field", "value"), about), *(sheet_of(session, *each) for each in tables.items())]
            with replacing(target, database.path) as stream:
                write_workbook(stream, sheets)
            return [target]
        if target.exists() and (not target.is_dir() or any(target.iterdir())):
            raise DataError(f"{target} is in the way. Name a new or empty folder, or a file that ends in .xlsx.")
        target.mkdir(parents=True, exist_ok=True)
        format = format or Format.CSV
        files = {target / f"{name}{suffix_of(format)}": select for name, select in tables.items()}
        for path, select in files.items():
            with replacing(path, database.path) as stream:
                write_rows(session, select, format, to=stream)
        # Last, so that its presence says that the export is whole.
        with replacing(target / "run.json", database.path) as stream:
            stream.write((json.dumps(record, indent=2, default=str, ensure_ascii=False) + "\n").encode())
        return [*files, target / "run.json"]
