"""Turns stored runs and analysts' own tables into a report's sections."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import PurePath

from workbench import words
from workbench.analyses.charts import Chart
from workbench.analyses.declaration import Analysis, Need
from workbench.analyses.registry import find_analysis
from workbench.data.track_record import all_records
from workbench.errors import DataError, UsageError, describe_unknown
from workbench.privacy import report_privacy as privacy
from workbench.privacy.rule import HIDDEN, Rule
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
    # None where people were asked for.
    rule: Rule | None
    # A workbook takes all of a run's tables, and a page only the headline and the list to act on.
    every_table: bool = False
    # Of the views and queries so far, and of their columns, which --keep may name.
    own_names: list[str] = field(default_factory=list)

    def of_runs(self, runs: list[Run]) -> list[Section]:
        """A section for each run, without what the rule keeps out."""
        safe = self.rule.safe_runs(runs) if self.rule else {run.run_id: run for run in runs}
        each = [self._of_run(safe[run.run_id], run) if run.run_id in safe else self._withheld(run) for run in runs]
        is_pair = len(runs) == len(safe) == 2 and runs[0].command == runs[1].command
        return [self._comparison(*runs), *each] if is_pair else each

    def _comparison(self, before: Run, after: Run) -> Section:
        """The two runs' findings side by side. Options are only named, since their values may be people."""
        flags = [
            each.flag
            for each in find_analysis(before.command).parameters
            if before.parameters.get(each.name) != after.parameters.get(each.name)
        ]
        sides = (
            f"any_value({column}) FILTER (run_id = {run.run_id:d}) AS {column}_{run.run_id:d}"
            for run in (before, after)
            for column in ("estimate", "lower", "upper")
        )
        select = f"""SELECT finding, {", ".join(sides)} FROM findings
            WHERE run_id IN ({before.run_id:d}, {after.run_id:d})
            GROUP BY finding ORDER BY bool_or(is_headline) DESC, finding"""
        table = self.excerpts.of("findings", select, self.rows)
        is_safe = not self.rule or not self.rule.mentioning({str(row[0]) for row in table.rows})
        return Section(
            title=f"{before.command.capitalize()}: run {before.run_id} against run {after.run_id}",
            summary="What each run found, with its interval.",
            command=f"workbench runs diff {before.run_id} {after.run_id}",
            verdict=f"The runs differ in {words.listed(flags)}." if flags else "The runs have the same options.",
            tables=[table] if is_safe else [],
            left_out=[] if is_safe else ["its table, since a finding's name could identify people"],
            is_synthetic=before.is_synthetic or after.is_synthetic,
            is_stale=before.is_stale or after.is_stale,
        )

    def _withheld(self, run: Run) -> Section:
        why = f"the findings of run:{run.run_id}, which could identify people"
        summary = find_analysis(run.command).summary
        return Section(run.command.capitalize(), summary, f"workbench runs show {run.run_id}", left_out=[why])

    def _of_run(self, run: Run, stored: Run) -> Section:
        analysis = find_analysis(run.command)
        tables, left_out = [], []
        for name, rows in self._tables_to_show(analysis, run).items():
            if not self._may_show(analysis, run, name):
                why = "names people" if analysis.table(name).table.names_people else "repeats identifying traits"
                left_out.append(f"the table “{name}”, which {why}")
                continue
            result = analysis.table(name)
            excerpt = self.excerpts.of(result.name, result.select(run.run_id), rows)
            meanings = {column.name: column.help for column in result.table.columns}
            title, _, remark = result.table.help.partition(". ")
            tables.append(replace(excerpt, title=title.rstrip("."), name_in_run=name, remark=remark, meanings=meanings))
        if (run.notes, run.charts) != (stored.notes, stored.charts):
            left_out.append("notes or charts that could identify people")
        label = f" ({self.excerpts.safe(stored.label)})" if stored.label else ""
        return Section(
            title=run.command.capitalize() + (f": {run.subject}" if run.subject else "") + label,
            summary=analysis.summary,
            command=self.excerpts.without_paths(privacy.safe_command(run, include_people=not self.rule)),
            verdict=run.verdict,
            notes=run.notes,
            charts=[Chart.from_json(chart) for chart in run.charts],
            tables=tables,
            left_out=left_out,
            method=analysis.method,
            data=self._data(run),
            origin=f"Run {run.run_id}, on {run.started_at:%Y-%m-%d at %H:%M} UTC, by workbench {run.version}.",
            is_synthetic=run.is_synthetic,
            is_stale=run.is_stale,
        )

    def of_track_record(self) -> list[Section]:
        """One section on the promises that have been scored, if any has."""
        lines = [self.excerpts.safe(line) for line in all_records(self.session)]
        if not lines:
            return []
        select = """SELECT run_id, command, list, starts_on, due_on, listed, promised, delivered, rival, rival_result
            FROM track_record WHERE status = 'scored' ORDER BY run_id DESC, list, starts_on"""
        table = self.excerpts.of("track_record", select, self.rows)
        # A list is named by an item, a category or a group, and any of those could be a person.
        names = {name for row in table.rows if (name := row[2])}
        is_safe = not self.rule or not self.rule.mentioning(names)
        return [
            Section(
                title="Track record",
                summary="What earlier lists and forecasts promised, and what came of them.",
                command="workbench query track_record",
                verdict=lines[0],
                notes=lines[1:],
                tables=[table] if is_safe else [],
                left_out=[] if is_safe else ["its table, since a list's name could identify people"],
                is_synthetic=bool(self.session.value("SELECT bool_or(is_synthetic) FROM store.imports")),
            )
        ]

    def of_view(self, name: str) -> Section:
        """The first rows of a view or a table."""
        known = {
            each.key: each for each in stored_objects(self.session) if not each.is_macro and each.schema != "store"
        }
        if (view := known.get(name.lower().removeprefix("main."))) is None:
            raise DataError(describe_unknown("view or table", name, known, shown=5))
        select = f"FROM {view.quoted}"
        return self._own(view.full_name, view.comment or "A table from the file.", select, None, [select])

    def of_query(self, query: NamedQuery, given: Mapping[str, str]) -> Section:
        """The first rows of a named query, with the values that it takes from `given`."""
        given = {each.name: given[each.name] for each in query.parameters if each.name in given}
        values, arguments = query.values(given), [query.name]
        if missing := [each.name for each in query.parameters if each.name not in values]:
            raise UsageError(f"The query {query.name} needs a value: give --param {missing[0]}=VALUE.")
        for name, value in given.items():
            is_hidden = self.rule and self.rule.mentioning([value])
            arguments += ["--param", f"{name}={HIDDEN if is_hidden else value}"]
        select = checked_read(self.session, query.sql)
        return self._own(query.name, query.description or "A named query.", select, values or None, arguments)

    def _own(self, name: str, summary: str, select: str, bindings: Bindings, arguments: list[str]) -> Section:
        from workbench.privacy.report_columns import unsafe_column

        name, lineage = self.excerpts.safe(name), Lineage(self.session)
        excerpt, behind = self.excerpts.of(name, select, self.rows, bindings), lineage.closure(lineage.named_in(select))
        self.own_names += [name, *(heading.name for heading in excerpt.headings)]
        column = unsafe_column(self.rule, excerpt, select, behind) if self.rule and not self.rule.keeps(name) else None
        place = f"the column “{column}”" if column and self.excerpts.safe(column) == column else "a column's name"
        runs_read = [newest_run(self.session, analysis) for analysis in analyses_among(behind)]
        return Section(
            title=name,
            summary=self.excerpts.safe(summary),
            command=self.excerpts.safe(shlex.join(["workbench", "query", *arguments])),
            tables=[] if column else [excerpt],
            left_out=[f"this table, since {place} could identify people"] if column else [],
            is_synthetic=bool(self.session.value("SELECT bool_or(is_synthetic) FROM store.imports")),
            is_stale=any(run.is_stale for run in runs_read if run),
        )

    def _may_show(self, analysis: Analysis, run: Run, table: str) -> bool:
        return not self.rule or privacy.may_show(self.rule, analysis.table(table), run.run_id)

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
