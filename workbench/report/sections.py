"""Turns stored runs and analysts' own tables into a report's sections."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePath

from workbench import words
from workbench.analyses.charts import Chart
from workbench.analyses.declaration import Analysis, Need
from workbench.analyses.registry import find_analysis
from workbench.errors import DataError, UsageError, describe_unknown
from workbench.privacy import report_privacy as privacy
from workbench.privacy.rule import HIDDEN, Rule
from workbench.querying.named_queries import NamedQuery
from workbench.querying.runs import filled_tables
from workbench.querying.statements import checked_read
from workbench.render.report import Excerpt, Section
from workbench.render.report_numbers import shares_of
from workbench.report.choosing import subject_of
from workbench.report.comparison import comparison
from workbench.report.excerpts import Excerpts
from workbench.store.lineage import Lineage, analyses_among
from workbench.store.objects import stored_objects
from workbench.store.runs import Run, list_runs, newest_run
from workbench.store.session import Bindings, Session

_MOST_SOURCES = 5


@dataclass
class Sections:
    """Makes sections during one visit to the file."""

    session: Session
    excerpts: Excerpts
    rows: int
    # None where people were asked for.
    rule: Rule | None
    # Of the views and queries so far, and of their columns, which --keep may name.
    own_names: list[str] = field(default_factory=list)

    def of_runs(self, runs: list[Run], *, may_compare: bool) -> list[Section]:
        """A section for each run, without what the rule keeps out. Two of one analysis may be compared first."""
        safe = self.rule.safe_runs(runs) if self.rule else {run.run_id: run for run in runs}
        each = [self._of_run(safe[run.run_id], run) if run.run_id in safe else self._withheld(run) for run in runs]
        is_pair = may_compare and len(runs) == len(safe) == 2 and runs[0].command == runs[1].command
        if not is_pair:
            return each
        numbered = [
            replace(section, subject=" · ".join(filter(None, [f"run {run.run_id}", section.subject])))
            for run, section in zip(runs, each, strict=True)
        ]
        return [
            comparison(self.excerpts, runs[0], runs[1], [self._subject(safe[run.run_id]) for run in runs], self.rows),
            *numbered,
        ]

    @cached_property
    def _all_runs(self) -> list[Run]:
        return list_runs(self.session)

    def _subject(self, run: Run) -> str:
        # The rule has passed the run's own texts, but not those of the runs that it read.
        return self.excerpts.safe(subject_of(run, self._all_runs)) if run.parents else subject_of(run, [])

    def _withheld(self, run: Run) -> Section:
        why = f"the findings of run:{run.run_id}, which could identify people"
        analysis, command = find_analysis(run.command), f"workbench runs show {run.run_id}"
        return Section(run.command.capitalize(), analysis.summary, command, analysis.question, left_out=[why])

    def _of_run(self, run: Run, stored: Run) -> Section:
        analysis = find_analysis(run.command)
        names = self._tables_to_show(analysis, run)
        tables = [self._table(analysis, run, name) for name, may_show in names.items() if may_show]
        left_out = [
            f"the table “{name}”, which "
            + ("names people" if analysis.table(name).table.names_people else "repeats identifying traits")
            for name, may_show in names.items()
            if not may_show
        ]
        if (run.notes, run.charts) != (stored.notes, stored.charts):
            left_out.append("notes or charts that could identify people")
        label = f" ({self.excerpts.safe(stored.label)})" if stored.label else ""
        evidence = self.session.column("SELECT evidence FROM findings WHERE run_id = ? AND is_headline", [run.run_id])
        return Section(
            title=run.command.capitalize() + (f": {run.subject}" if run.subject else "") + label,
            summary=analysis.summary,
            command=self.excerpts.without_paths(privacy.safe_command(run, include_people=not self.rule)),
            question=analysis.question,
            subject=(self._subject(run) + label).strip(),
            answer=run.answer,
            advice=run.advice or "",
            evidence=evidence[0] if evidence else "",
            cautions=[each for each in run.warnings if each not in run.verdict],
            notes=[note for note in run.notes if note not in run.warnings],
            charts=[Chart.from_json(chart) for chart in run.charts],
            tables=tables,
            left_out=left_out,
            is_list_left_out=not names.get(analysis.action or "", True),
            method=analysis.method,
            data=self._data(run),
            origin=f"Run {run.run_id}, on {run.started_at:%Y-%m-%d at %H:%M} UTC, by workbench {run.version}.",
            is_synthetic=run.is_synthetic,
            is_stale=run.is_stale,
        )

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
            is_synthetic=self.excerpts.is_synthetic,
            is_stale=any(run.is_stale for run in runs_read if run),
        )

    def _may_show(self, analysis: Analysis, run: Run, table: str) -> bool:
        return not self.rule or privacy.may_show(self.rule, analysis.table(table), run.run_id)

    def _tables_to_show(self, analysis: Analysis, run: Run) -> dict[str, bool]:
        """The list to act on and the headline table, each with whether the rule lets it out."""
        filled = list(filled_tables(self.session, run))
        names = [analysis.action, run.headline]
        shown = {name: self._may_show(analysis, run, name) for name in names if name and name in filled}
        # So that a section whose own headline is left out still has a table.
        if analysis.headline in filled and not shown.get(run.headline, True):
            shown[analysis.headline] = self._may_show(analysis, run, analysis.headline)
        return shown

    def _table(self, analysis: Analysis, run: Run, name: str) -> Excerpt:
        result = analysis.table(name)
        title, _, remark = result.table.help.partition(". ")
        select, is_action = result.select(run.run_id), name == analysis.action
        if is_action and analysis.action_filter:
            select += f" AND {analysis.action_filter}"
        return replace(
            self.excerpts.of(result.name, select, self.rows),
            title=title.rstrip("."),
            name_in_run=name,
            remark=remark,
            meanings={column.name: column.help for column in result.table.columns},
            shares=shares_of(result.table),
            is_action=is_action,
        )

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
