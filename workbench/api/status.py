"""What the file holds, and which analyses can run on it."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

from workbench.analyses.declaration import Analysis
from workbench.analyses.registry import all_analyses
from workbench.api.holes import describe_holes
from workbench.store.database import Database
from workbench.store.objects import stored_objects
from workbench.store.runs import Run, list_runs
from workbench.store.session import Session
from workbench.words import counted, listed

# Each table, with the column that dates its rows, and the SQL for the names of its parts.
_TABLES = {
    "people": (None, None),
    "items": (None, None),
    "edges": (None, ("network", "networks", "SELECT network FROM store.networks")),
    "calls": ("occurred_at", None),
    "transactions": ("occurred_at", None),
    "choices": (None, ("study", "studies", "SELECT DISTINCT study FROM store.choices")),
    "thresholds": (None, ("study", "studies", "SELECT DISTINCT study FROM store.thresholds")),
    "assignments": (None, ("experiment", "experiments", "SELECT DISTINCT experiment FROM store.assignments")),
    "query_logs": ("occurred_at", None),
    "outcomes": ("period", ("series", "series", "SELECT DISTINCT series FROM store.outcomes")),
}


@dataclass(frozen=True)
class Holding:
    """What one table holds."""

    table: str
    rows: int
    # Its networks, studies or series.
    parts: tuple[str, ...]
    first_day: date | None
    last_day: date | None
    # The parts and the dates, in a few words.
    detail: str


@dataclass(frozen=True)
class Readiness:
    """Whether an analysis can run on the file."""

    command: str
    summary: str
    # The imports to run first. Empty when the analysis can run.
    lacks: tuple[str, ...]
    # Where it can run only in some forms: which, and how to get the rest.
    limit: str
    newest_run: Run | None

    @property
    def is_ready(self) -> bool:
        """Whether it can run with its defaults."""
        return not self.lacks and not self.limit

    @property
    def advice(self) -> str:
        """What keeps it from being ready."""
        return f"Needs {listed(self.lacks)}." if self.lacks else self.limit


@dataclass(frozen=True)
class Status:
    """The whole file at a glance."""

    path: Path
    size_bytes: int
    is_synthetic: bool
    # Every table, the empty ones too.
    holdings: tuple[Holding, ...]
    analyses: tuple[Readiness, ...]
    imports: int
    runs: int
    stale_runs: int
    # The analyst's own tables, views and macros.
    own_objects: int


def file_status(database: Database) -> Status:
    """Read the file's status in one visit."""
    with database.read() as session:
        runs = list_runs(session)
        [(imports, is_synthetic)] = session.rows("SELECT count(*), bool_or(is_synthetic) FROM store.imports")
        return Status(
            path=database.path,
            size_bytes=database.path.stat().st_size,
            is_synthetic=bool(is_synthetic),
            holdings=tuple(_holding(session, table) for table in _TABLES),
            analyses=tuple(_readiness(session, analysis, runs) for analysis in all_analyses()),
            imports=imports,
            runs=len(runs),
            stale_runs=sum(run.is_stale for run in runs),
            own_objects=sum(not each.is_built_in for each in stored_objects(session)),
        )


def _holding(session: Session, table: str) -> Holding:
    moment, naming = _TABLES[table]
    # Only the view of outcomes has fewer rows than its table, which keeps revisions.
    source = table if table == "outcomes" else f"store.{table}"
    [(rows, first_day, last_day)] = session.rows(
        f"SELECT count(*), min({moment or 'NULL'})::DATE, max({moment or 'NULL'})::DATE FROM {source}"
    )
    parts, details = tuple(sorted(session.column(naming[2]))) if naming else (), []
    if naming and parts:
        noun = naming[0] if len(parts) == 1 else naming[1]
        details.append(f"{noun} {listed(parts)}" if len(parts) <= 3 else counted(len(parts), *naming[:2]))
    if first_day:
        details.append(f"{first_day} to {last_day}")
    if table == "transactions" and (holes := describe_holes(session)):
        details.append(f"but {holes}")
    return Holding(table, rows, parts, first_day, last_day, ", ".join(details))


def _readiness(session: Session, analysis: Analysis, runs: list[Run]) -> Readiness:
    lacks = tuple(need.fix for need in analysis.needs if not need.is_met(session))
    newest = next((run for run in runs if run.command == analysis.command), None)
    want = analysis.wants
    limit = want.without if want and not lacks and not session.rows(f"{want.sql} LIMIT 1") else ""
    return Readiness(analysis.command, analysis.summary, lacks, limit, newest)
