"""Turns stored runs and analysts' own tables into a report's sections."""

import shlex
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import PurePath

from workbench import words
from workbench.analyses.charts import Chart
from workbench.analyses.declaration import Analysis, Need
from workbench.analyses.registry import find_analysis
from workbench.errors import DataError, UsageError, describe_unknown
from workbench.privacy import report_privacy as privacy
from workbench.privacy.person_places import own_columns
from workbench.privacy.quoted_traits import people_quoted, runs_split_by
from workbench.querying.named_queries import NamedQuery
from workbench.querying.runs import filled_tables
from workbench.querying.statements import checked_read
from workbench.render.report import Section
from workbench.report.excerpts import Excerpts
from workbench.store.lineage import Lineage, analyses_among
from workbench.store.objects import stored_objects
from workbench.store.runs import Run, newest_run
from workbench.store.session import Bindings, Session

_ACTION_ROWS = 10
_MOST_SOURCES = 5


@dataclass
class Sections:
    """Makes sections during one visit to the file."""

    session: Session
    excerpts: Excerpts
    rows: int
    include_people: bool
    not_people: Collection[str] = ()
    # A workbook takes all of a run's tables, and a page only the headline and the list to act on.
    every_table: bool = False

    def of_run(self, run: Run) -> Section:
        analysis = find_analysis(run.command)
        if self._is_split_by_people(run):
            why = f"this run's findings, which are split by {run.parameters['by']}, a column of people"
            return Section(run.command.capitalize(), analysis.summary, self._command(analysis, run), left_out=[why])
        tables, left_out = [], []
        for name, rows in self._tables_to_show(analysis, run).items():
            if not self._may_show(analysis, run, name):
                left_out.append(name)
                continue
            result = analysis.table(name)
            excerpt = self.excerpts.of(result.name, result.select(run.run_id), rows)
            meanings = {column.name: column.help for column in result.table.columns}
            title, _, remark = result.table.help.partition(". ")
            tables.append(replace(excerpt, title=title.rstrip("."), name_in_run=name, remark=remark, meanings=meanings))
        label = f" ({self.excerpts.safe(run.label)})" if run.label else ""
        return Section(
            title=run.command.capitalize() + (f": {run.subject}" if run.subject else "") + label,
            summary=analysis.summary,
            command=self._command(analysis, run),
            verdict=run.verdict,
            notes=run.notes,
            charts=[Chart.from_json(chart) for chart in run.charts],
            tables=tables,
            left_out=[f"the table “{name}”, which names people" for name in left_out],
            method=analysis.method,
            data=self._data(run),
            origin=f"Run {run.run_id}, on {run.started_at:%Y-%m-%d at %H:%M} UTC, by workbench {run.version}.",
            is_synthetic=run.is_synthetic,
            is_stale=run.is_stale,
        )

    def of_view(self, name: str) -> Section:
        known = {
            each.key: each for each in stored_objects(self.session) if not each.is_macro and each.schema != "store"
        }
        if (view := known.get(name.lower().removeprefix("main."))) is None:
            raise DataError(describe_unknown("view or table", name, known, shown=5))
        select = f"FROM {view.quoted}"
        return self._own(view.full_name, view.comment or "A table from the file.", select, None, [select])

    def of_query(self, query: NamedQuery, given: Mapping[str, str]) -> Section:
        given = {each.name: given[each.name] for each in query.parameters if each.name in given}
        values, arguments = query.values(given), [query.name]
        if missing := [each.name for each in query.parameters if each.name not in values]:
            raise UsageError(f"The query {query.name} needs a value: give --param {missing[0]}=VALUE.")
        for name, value in given.items():
            is_hidden = not self.include_people and privacy.known_people(self.session, privacy.pieces_of(value))
            arguments += ["--param", f"{name}={privacy.HIDDEN if is_hidden else value}"]
        select = checked_read(self.session, query.sql)
        return self._own(query.name, query.description or "A named query.", select, values or None, arguments)

    def _own(self, name: str, summary: str, select: str, bindings: Bindings, arguments: list[str]) -> Section:
        from workbench.privacy.report_columns import person_column

        name, lineage = self.excerpts.safe(name), Lineage(self.session)
        excerpt, behind = self.excerpts.of(name, select, self.rows, bindings), lineage.closure(lineage.named_in(select))
        column = None if self.include_people else person_column(self.session, excerpt, select, behind, self.not_people)
        is_nameable = column and not privacy.known_people(self.session, privacy.pieces_of(column))
        place = f"the column “{column}”" if is_nameable else "a column's name"
        runs_read = [newest_run(self.session, analysis) for analysis in analyses_among(behind)]
        return Section(
            title=name,
            summary=self.excerpts.safe(summary),
            command=self.excerpts.safe(shlex.join(["workbench", "query", *arguments])),
            tables=[] if column else [excerpt],
            left_out=[f"this table, since {place} appears to hold person ids"] if column else [],
            is_synthetic=bool(self.session.value("SELECT bool_or(is_synthetic) FROM store.imports")),
            is_stale=any(run.is_stale for run in runs_read if run),
        )

    def _command(self, analysis: Analysis, run: Run) -> str:
        command = privacy.safe_command(self.session, analysis, run.parameters, self.include_people)
        return self.excerpts.without_paths(command)

    def _is_split_by_people(self, run: Run) -> bool:
        if self.include_people or not run.parameters.get("by"):
            return False
        return run in runs_split_by(self.session, [each for each in own_columns(self.session) if each.holds_people])

    def _may_show(self, analysis: Analysis, run: Run, table: str) -> bool:
        result = analysis.table(table)
        if self.include_people or result.table.names_people:
            return self.include_people
        return not people_quoted(self.session, result, run.run_id)

    def _tables_to_show(self, analysis: Analysis, run: Run) -> dict[str, int]:
        filled = list(filled_tables(self.session, run))
        headline = [run.headline] if run.headline in filled else []
        # So that a section whose own headline is left out still has a table.
        if analysis.headline in filled and not self._may_show(analysis, run, run.headline):
            headline.append(analysis.headline)
        shown = dict.fromkeys([*headline, *filled] if self.every_table else headline, self.rows)
        if analysis.action in filled:
            shown.setdefault(analysis.action, max(self.rows // 3, min(self.rows, _ACTION_ROWS)))
        return shown

    def _data(self, run: Run) -> str:
        read = self.session.column("SELECT name FROM store.run_inputs WHERE run_id = ? ORDER BY name", [run.run_id])
        # Where the run's subject names imports of a kind, the others of that kind are not its data.
        kinds = self.session.rows(
            """SELECT kind, list(source ORDER BY import_id), sum(rows), max(imported_at)::DATE FROM store.imports
            WHERE date_trunc('second', imported_at) <= $1
                AND (name = $2 OR kind NOT IN (SELECT kind FROM store.imports WHERE name = $2))
            GROUP BY kind ORDER BY min(import_id)""",
            [run.started_at, run.subject],
        )
        kinds = [each for each in kinds if "data" in read or Need(each[0]).tables[0] in read]
        parts = [f"{words.counted(rows, 'row')} of {kind} ({self._files(files)})" for kind, files, rows, _ in kinds]
        sources = f"{words.listed(parts)}, last imported on {max(each[3] for each in kinds)}." if kinds else ""
        return (sources + " What this run read has changed since." * run.is_stale).strip()

    def _files(self, sources: list[str]) -> str:
        names = [self.excerpts.safe(PurePath(source).name) for source in sources[:_MOST_SOURCES]]
        return ", ".join(names) + (f" and {len(sources) - len(names):,} more" if len(sources) > len(names) else "")
