"""The record of each run."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any

from workbench.errors import DataError
from workbench.store.lineage import results_revision
from workbench.store.quoting import identifier
from workbench.store.session import Bindings, Session


@dataclass(frozen=True)
class Run:
    run_id: int
    analysis: str
    command: str
    subject: str | None
    label: str | None
    parameters: dict[str, Any]
    verdict: str
    notes: list[str]
    headline: str
    charts: list[dict[str, Any]]
    is_synthetic: bool
    started_at: datetime
    seconds: float
    version: str
    is_stale: bool = False


_STORED = [field.name for field in fields(Run) if field.name != "is_stale"]
_JSON = ("parameters", "charts")


def insert_run(session: Session, run: Run, revisions_read: Mapping[str, int]) -> None:
    values = [
        json.dumps(getattr(run, name), allow_nan=False) if name in _JSON else getattr(run, name) for name in _STORED
    ]
    session.execute(f"INSERT INTO store.runs ({', '.join(_STORED)}) VALUES ({', '.join('?' * len(values))})", values)
    for name, revision in revisions_read.items():
        session.execute("INSERT INTO store.run_inputs VALUES (?, ?, ?)", [run.run_id, name, revision])
    session.bump(_revision_name(run.analysis, run.subject))
    session.bump(results_revision(run.analysis))


def delete_run(session: Session, run: Run) -> None:
    tables = session.column(
        "SELECT table_name FROM duckdb_tables() WHERE schema_name = 'results' AND starts_with(table_name, ?)",
        [run.analysis + "_"],
    )
    was_newest = _newest(session, run.analysis, run.subject)[0].run_id == run.run_id
    for table in (*(f"results.{identifier(name)}" for name in tables), "store.run_inputs", "store.runs"):
        session.execute(f"DELETE FROM {table} WHERE run_id = ?", [run.run_id])
    session.bump(results_revision(run.analysis))
    if was_newest:
        session.bump(_revision_name(run.analysis, run.subject))


def list_runs(session: Session) -> list[Run]:
    """Every run, the newest first."""
    return _select(session, "true")


def find_run(session: Session, reference: str | int) -> Run:
    """The run with this id, or the newest with this label."""
    found = _select(session, "$1 IN (run_id::VARCHAR, label)", [str(reference)])
    if not found:
        raise DataError(f"No run has the id or label {str(reference)!r}. See `workbench runs list`.")
    return found[0]


def newest_run(session: Session, analysis: str, subject: str | None = None) -> Run | None:
    """The newest run, of one subject if given. A run that reads it is stale once there is a newer one."""
    found = _newest(session, analysis, subject)
    session.depend_on(_revision_name(analysis, found[0].subject if found else subject))
    return found[0] if found else None


def _newest(session: Session, analysis: str, subject: str | None) -> list[Run]:
    return _select(session, "analysis = $1 AND ($2::VARCHAR IS NULL OR subject = $2)", [analysis, subject])


def _revision_name(analysis: str, subject: str | None) -> str:
    return f"runs of {analysis} on {subject or ''}"


def _select(session: Session, condition: str, bindings: Bindings = None) -> list[Run]:
    names = [*_STORED, "is_stale"]
    rows = session.rows(
        f"""SELECT {", ".join(names)} FROM main.runs
        JOIN (SELECT run_id, headline, charts FROM store.runs) USING (run_id)
        WHERE {condition} ORDER BY run_id DESC""",
        bindings,
    )
    return [
        Run(*(json.loads(value) if name in _JSON else value for name, value in zip(names, row, strict=True)))
        for row in rows
    ]
