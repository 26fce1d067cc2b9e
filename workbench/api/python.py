"""The object that `workbench.open` returns."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING, Any

from workbench.analyses.registry import find_analysis
from workbench.api import runs, views
from workbench.api.analysis import run_analysis
from workbench.api.named_queries import find_named_query
from workbench.api.query import Query, export_query, is_name, query_frame
from workbench.api.status import Status, file_status
from workbench.store.database import Database
from workbench.store.runs import Run

if TYPE_CHECKING:
    import polars as pl

# File locks belong to a process, so they cannot keep its threads apart.
_ONE_AT_A_TIME = RLock()


@dataclass(frozen=True, repr=False)
class RunResult:
    """A stored run. Its tables are read from the file when asked for."""

    run: Run
    _file: Workbench

    @property
    def run_id(self) -> int:
        return self.run.run_id

    @property
    def verdict(self) -> str:
        return self.run.verdict

    @property
    def notes(self) -> list[str]:
        return self.run.notes

    @property
    def tables(self) -> list[str]:
        return [table.name for table in find_analysis(self.run.command).tables]

    def table(self, name: str) -> pl.DataFrame:
        return self._file.query(find_analysis(self.run.command).table(name).select(self.run_id))

    def __repr__(self) -> str:
        return f"<run {self.run_id} of {self.run.command}: {self.verdict}>"


class Workbench:
    """One file. Nothing stays open or locked between calls, so there is nothing to close."""

    def __init__(self, database: Database) -> None:
        self._database = database

    @property
    def path(self) -> Path:
        return self._database.path

    def query(
        self,
        sql: str,
        parameters: Mapping[str, object] | None = None,
        *,
        run: str | int | None = None,
        write: bool = False,
        allow_files: bool = False,
        timeout: float | None = None,
    ) -> pl.DataFrame:
        """Run SQL or a named query. The keywords are the options of `workbench query`."""
        pinned = () if run is None else (run,)
        with _ONE_AT_A_TIME:
            return query_frame(
                self._database, Query(*_resolved(sql, parameters), {}, pinned, write, allow_files, timeout)
            )

    def export(self, sql: str, path: str | Path, parameters: Mapping[str, object] | None = None) -> int:
        """Write a query's rows to a file, in the format of its name, and return their count."""
        with _ONE_AT_A_TIME:
            return export_query(self._database, Query(*_resolved(sql, parameters)), Path(path))

    def import_files(self, kind: str, *files: str | Path, **options: Any) -> list[str]:
        """As `workbench import KIND FILE...`. Returns what it would say."""
        from workbench.api.importing import import_files
        from workbench.ingest.request import ImportRequest

        with _ONE_AT_A_TIME:
            return import_files(self._database, ImportRequest(kind, tuple(map(Path, files)), **options))

    def run(self, analysis: str, *, label: str | None = None, **options: object) -> RunResult:
        """Run an analysis, named as on the command line, and store the result. `--top-share` is `top_share`."""
        declared = find_analysis(analysis)
        names = {each.flag[2:].replace("-", "_"): each.name for each in declared.parameters}
        values = {names.get(name.rstrip("_"), name): value for name, value in options.items()}
        with _ONE_AT_A_TIME:
            return RunResult(run_analysis(self._database, declared, values, label), self)

    def result(self, reference: str | int) -> RunResult:
        """A stored run, by id or label."""
        with _ONE_AT_A_TIME:
            return RunResult(runs.find_run(self._database, reference), self)

    def add_views(self, *paths: str | Path) -> Sequence[views.Added]:
        """As `workbench views add`."""
        with _ONE_AT_A_TIME:
            return views.add_views(self._database, list(map(Path, paths)))

    def status(self) -> Status:
        with _ONE_AT_A_TIME:
            return file_status(self._database)

    def __repr__(self) -> str:
        return f"workbench.open({str(self.path)!r})"


def _resolved(sql: str, parameters: Mapping[str, object] | None) -> tuple[str, Mapping[str, object]]:
    if not is_name(sql):
        return sql, parameters or {}
    named = find_named_query(sql)
    return named.sql, named.values(parameters or {})
