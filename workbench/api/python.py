"""The object that `workbench.open` returns."""

from __future__ import annotations

import html
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING

from workbench.analyses.registry import find_analysis
from workbench.api.analysis import run_analysis
from workbench.api.status import Status, file_status
from workbench.errors import UsageError
from workbench.progress import Listener, listening
from workbench.querying import runs, views
from workbench.querying.named_queries import find_named_query
from workbench.querying.query import Query, export_query, is_name, query_frame
from workbench.store.database import Database
from workbench.store.runs import Run

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

# File locks belong to a process, so they cannot keep its threads apart.
_ONE_AT_A_TIME = RLock()
_SHOWN_ROWS = 10


class _Warnings(Listener):
    """What the command line would say on stderr, such as that a run is stale, becomes a Python warning."""

    def noted(self, message: str) -> None:
        warnings.warn(message, stacklevel=2)

    def noted_in_passing(self, message: str) -> None:
        pass


@contextmanager
def _calling() -> Iterator[None]:
    with _ONE_AT_A_TIME, listening(_Warnings()):
        yield


@dataclass(frozen=True, repr=False)
class RunResult:
    """A stored run. Its tables are read from the file when asked for."""

    run: Run
    _file: Workbench

    @property
    def run_id(self) -> int:
        """Its number in the view `runs`."""
        return self.run.run_id

    @property
    def verdict(self) -> str:
        """The answer, and then what to do."""
        return self.run.verdict

    @property
    def advice(self) -> str | None:
        """The verdict's last sentence, which says what to do. None for a run that release 0.1 stored."""
        return self.run.advice

    @property
    def notes(self) -> list[str]:
        """Warnings, further findings and checks."""
        return self.run.notes

    @property
    def findings(self) -> pl.DataFrame:
        """Its rows of the view `findings`, the headline first."""
        return self._file.query("FROM findings WHERE run_id = $run_id", {"run_id": self.run_id})

    @property
    def tables(self) -> list[str]:
        """The names that `table` takes."""
        return [table.name for table in find_analysis(self.run.command).tables]

    def table(self, name: str) -> pl.DataFrame:
        """All rows of one table."""
        return self._file.query(self._select(name), run=self.run_id)

    def _select(self, table: str) -> str:
        return find_analysis(self.run.command).table(table).select(self.run_id)

    def __repr__(self) -> str:
        return f"<run {self.run_id} of {self.run.command}: {self.verdict}>"

    def _repr_html_(self) -> str:
        """For notebooks: the verdict, the notes, and the top of the main table."""
        top = self._file.query(f"{self._select(self.run.headline)} LIMIT {_SHOWN_ROWS}", run=self.run_id)
        notes = "".join(f"<li>{html.escape(note)}</li>" for note in self.notes)
        title = f"Run {self.run_id} of {self.run.command}{', on synthetic data' * self.run.is_synthetic}."
        return f"<p><b>{title}</b> {html.escape(self.verdict)}</p><ul>{notes}</ul>{top._repr_html_()}"


class Workbench:
    """One file. Nothing stays open or locked between calls, so there is nothing to close."""

    def __init__(self, database: Database) -> None:
        self._database = database

    @property
    def path(self) -> Path:
        """Where the file is."""
        return self._database.path

    def query(
        self,
        sql: str,
        parameters: Mapping[str, object] | None = None,
        *,
        run: str | int | None = None,
        as_of: date | str | None = None,
        write: bool = False,
        allow_files: bool = False,
        timeout: float | None = None,
    ) -> pl.DataFrame:
        """Run SQL or a named query. The keywords are the options of `workbench query`."""
        query = replace(_query(sql, parameters, run, as_of), may_write=write, allow_files=allow_files, timeout=timeout)
        with _calling():
            return query_frame(self._database, query)

    def export(
        self,
        sql: str,
        path: str | Path,
        parameters: Mapping[str, object] | None = None,
        *,
        run: str | int | None = None,
        as_of: date | str | None = None,
    ) -> int:
        """Write a query's rows to a file, in the format of its name, and return their count."""
        with _calling():
            return export_query(self._database, _query(sql, parameters, run, as_of), Path(path))

    def import_files(self, kind: str, *files: str | Path, **options: object) -> list[str]:
        """As `workbench import KIND FILE...`. Returns what it would say."""
        from workbench.api.importing import import_files
        from workbench.ingest.request import ImportRequest

        with _calling():
            return import_files(self._database, ImportRequest.of(kind, files, options))

    def import_frame(self, kind: str, frame: pl.DataFrame | pd.DataFrame, **options: object) -> str:
        """As `import_files`, for a polars or pandas frame. A network, study, series or table needs a `name`."""
        from workbench.api.importing import import_frame

        with _calling():
            return import_frame(self._database, kind, frame, options)

    def run(self, analysis: str, *, label: str | None = None, **options: object) -> RunResult:
        """Run an analysis, named as on the command line, and store the result. `--first-time` is `first_time`."""
        declared = find_analysis(analysis)
        names = {each.flag[2:].replace("-", "_"): each.name for each in declared.parameters}
        values = {names.get(name.rstrip("_"), name): value for name, value in options.items()}
        with _calling():
            return RunResult(run_analysis(self._database, declared, values, label), self)

    def result(self, reference: str | int) -> RunResult:
        """A stored run, by id or label."""
        with _calling():
            return RunResult(runs.find_run(self._database, reference), self)

    def report(
        self,
        path: str | Path,
        runs: str | int | Sequence[str | int] = (),
        *,
        views: str | Sequence[str] = (),
        queries: str | Sequence[str] = (),
        parameters: Mapping[str, str] | None = None,
        include_people: bool = False,
        keep: str | Sequence[str] = (),
        rows: int | None = None,
        title: str | None = None,
    ) -> Path:
        """As `workbench report --output PATH`, by default of the newest run on each subject. Returns the path."""
        from workbench.report.writing import DEFAULT_TITLE, write_report

        with _calling():
            write_report(
                self._database,
                path,
                _several(runs),
                views=_several(views),
                queries=_several(queries),
                parameters=parameters,
                include_people=include_people,
                keep=_several(keep),
                rows=rows,
                title=title or DEFAULT_TITLE,
            )
        return Path(path)

    def add_views(self, *paths: str | Path) -> Sequence[views.Added]:
        """As `workbench views add`."""
        with _calling():
            return views.add_views(self._database, list(map(Path, paths)))

    def status(self) -> Status:
        """What the file holds, and which analyses can run on it."""
        with _calling():
            return file_status(self._database)

    def __repr__(self) -> str:
        return f"workbench.open({str(self.path)!r})"


def _query(sql: str, parameters: Mapping[str, object] | None, run: str | int | None, as_of: date | str | None) -> Query:
    values = parameters or {}
    if is_name(sql):
        named = find_named_query(sql)
        sql, values = named.sql, named.values(values)
    try:
        day = None if as_of is None else date.fromisoformat(str(as_of))
    except ValueError:
        raise UsageError(f"as_of takes a date such as 2024-01-31, not {as_of!r}.") from None
    return Query(sql, values, runs=() if run is None else (run,), as_of=day)


def _several(given: str | int | Sequence[str | int]) -> list[str]:
    return [str(given)] if isinstance(given, str | int) else list(map(str, given))
