"""The record of each run."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import date, datetime
from typing import Any, Literal

from workbench.errors import DataError
from workbench.store.lineage import results_revision
from workbench.store.quoting import identifier
from workbench.store.session import Bindings, RunInputs, Session

Conclusion = Literal["helps", "not_shown", "hurts"]
Evidence = Literal["measured", "predicted", "simulated"]


@dataclass(frozen=True)
class Run:
    """A stored run. The view `runs` describes each field."""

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
    parents: list[int] = field(default_factory=list)
    repeats: int | None = None
    dates: dict[str, str] = field(default_factory=dict)
    cut_off: date | None = None
    warnings: list[str] = field(default_factory=list)
    is_stale: bool = False
    advice: str | None = None

    @property
    def answer(self) -> str:
        """The verdict without its advice."""
        return self.verdict.removesuffix(self.advice or "").rstrip()


@dataclass(frozen=True)
class Finding:
    """One claim of a run. The view `findings` describes each field."""

    finding: str
    evidence: Evidence
    estimate: float | None
    lower: float | None = None
    upper: float | None = None
    interval_kind: str | None = None
    baseline: str | None = None
    conclusion: Conclusion | None = None


_LINEAGE = ["parents", "repeats", "dates", "cut_off", "warnings"]
_STORED = [each.name for each in fields(Run) if each.name not in (*_LINEAGE, "is_stale")]
_JSON = ("parameters", "charts", "dates")


def insert_run(session: Session, run: Run, inputs: RunInputs, findings: Sequence[Finding] = ()) -> None:
    """Store a run with what it read. The first finding is its headline."""
    moved = [_revision_name(run.analysis, run.subject), results_revision(run.analysis)]
    moved += [label_revision(each.run_id) for each in _select(session, "label = ?", [run.label])[:1]]
    for name in moved:
        session.bump(name)
    values = {name: json.dumps(value, allow_nan=False) if name in _JSON else value for name, value in vars(run).items()}
    _insert(session, "runs", {name: values[name] for name in _STORED})
    _insert(session, "run_lineage", {name: values[name] for name in ("run_id", *_LINEAGE)})
    for name, revision in inputs.revisions.items():
        # A run that reads an earlier one of its own analysis must not outdate itself.
        read = {"name": name, "revision": revision + (name in moved), "checksum": inputs.checksums.get(name)}
        _insert(session, "run_inputs", {"run_id": run.run_id, **read})
    for place, finding in enumerate(findings):
        _insert(session, "findings", {"run_id": run.run_id, "is_headline": place == 0, **vars(finding)})


def _insert(session: Session, table: str, row: Mapping[str, object]) -> None:
    places = ", ".join("?" * len(row))
    session.execute(f"INSERT INTO store.{table} ({', '.join(row)}) VALUES ({places})", list(row.values()))


def delete_run(session: Session, run: Run) -> None:
    """Remove a run with its tables. Runs that read it become stale."""
    tables = session.column(
        "SELECT table_name FROM duckdb_tables() WHERE schema_name = 'results' AND starts_with(table_name, ?)",
        [run.analysis + "_"],
    )
    was_newest = _newest(session, run.analysis, run.subject)[0].run_id == run.run_id
    own = ("store.findings", "store.run_inputs", "store.run_lineage", "store.runs")
    for table in (*(f"results.{identifier(name)}" for name in tables), *own):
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
    session.depend_on(_revision_name(analysis, subject) if subject else results_revision(analysis))
    return found[0] if found else None


def label_revision(run_id: int) -> str:
    """Moves when a newer run takes this run's label."""
    return f"label of run {run_id}"


def analyses_read(session: Session, run: Run) -> set[str]:
    """The analyses whose results the run read, or looked for."""
    return set(
        session.column(
            """SELECT split_part(name, ' ', 3) FROM store.run_inputs
            WHERE run_id = ? AND regexp_matches(name, '^(results|runs) of ')
            UNION SELECT analysis FROM store.runs WHERE list_contains(?::INTEGER[], run_id)""",
            [run.run_id, run.parents],
        )
    )


def _newest(session: Session, analysis: str, subject: str | None) -> list[Run]:
    return _select(session, "analysis = $1 AND ($2::VARCHAR IS NULL OR subject = $2)", [analysis, subject])


def _revision_name(analysis: str, subject: str | None) -> str:
    return f"runs of {analysis} on {subject or ''}"


def _select(session: Session, condition: str, bindings: Bindings = None) -> list[Run]:
    names = [each.name for each in fields(Run)]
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
