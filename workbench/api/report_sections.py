"""Turns stored runs and analysts' own tables into a report's sections."""

import shlex
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path, PurePath

from workbench import words
from workbench.analyses.charts import Chart
from workbench.analyses.declaration import Analysis, Need
from workbench.analyses.registry import find_analysis
from workbench.api import report_privacy as privacy
from workbench.errors import DataError, describe_unknown
from workbench.render.report import Excerpt, Section
from workbench.store.quoting import identifier, literal
from workbench.store.runs import Run
from workbench.store.session import Session

_NUMBERS = {
    *("float", "double", "decimal"),
    *(sign + size for sign in ("", "u") for size in ("tinyint", "smallint", "integer", "bigint", "hugeint")),
}
_ACTION_ROWS = 10
_MOST_SOURCES = 8
_HOW_TO_INCLUDE = "The option --include-people adds it."


@dataclass
class Sections:
    """Makes sections during one visit to the file."""

    session: Session
    database_path: Path
    rows: int
    include_people: bool
    not_people: Collection[str] = ()
    # A workbook takes all of a run's tables, and a page only the headline and the list to act on.
    every_table: bool = False
    _numbers: "count[int]" = field(default_factory=count)

    def of_run(self, run: Run) -> Section:
        analysis = find_analysis(run.command)
        tables, notes = [], []
        for name, rows in self._tables_to_show(analysis, run).items():
            result = analysis.table(name)
            if result.table.names_people and not self.include_people:
                notes.append(f"The table “{name}” names people, so it is left out. {_HOW_TO_INCLUDE}")
                continue
            excerpt = self._excerpt(result.name, result.table.help, result.select(run.run_id), rows)
            tables.append(replace(excerpt, meanings={column.name: column.help for column in result.table.columns}))
        label = f" ({self._safe(run.label)})" if run.label else ""
        return Section(
            title=run.command.capitalize() + (f": {run.subject}" if run.subject else "") + label,
            summary=analysis.summary,
            command=words.printable(privacy.safe_command(self.session, analysis, run.parameters, self.include_people)),
            verdict=run.verdict,
            charts=[Chart.from_json(chart) for chart in run.charts],
            tables=tables,
            notes=notes,
            method=analysis.method,
            data=self._data(run),
            origin=f"Run {run.run_id}, on {run.started_at:%Y-%m-%d at %H:%M} UTC, by workbench {run.version}.",
            is_synthetic=run.is_synthetic,
            is_stale=run.is_stale,
        )

    def of_view(self, name: str) -> Section:
        listed = self.session.rows(
            """SELECT schema_name, view_name, comment, sql FROM duckdb_views() WHERE NOT internal AND NOT temporary
            UNION ALL SELECT schema_name, table_name, comment, '' FROM duckdb_tables() WHERE NOT temporary"""
        )
        known = {(f"{row[0]}.{row[1]}".removeprefix("main.")).lower(): row for row in listed if row[0] != "store"}
        if (found := known.get(name.lower().removeprefix("main."))) is None:
            raise DataError(describe_unknown("view", name, sorted(known)))
        schema, view, comment, definition = found
        select = f"SELECT * FROM {identifier(schema)}.{identifier(view)}"
        return self._own(name, comment or "A table from the file.", f"FROM {select[14:]}", select, definition)

    def of_query(self, name: str, description: str, sql: str, values: Mapping[str, object]) -> Section:
        return self._own(name, description, name, sql, sql, values)

    def _own(
        self, name: str, help: str, asked: str, select: str, definition: str, values: Mapping[str, object] | None = None
    ) -> Section:
        excerpt = self._excerpt(name, "", select, self.rows, values)
        notes = []
        if not self.include_people and (
            column := privacy.person_column(self.session, excerpt, definition, self.not_people)
        ):
            place = f"the column “{column}”" if self._safe(column) == column and not column.isdigit() else "a column"
            notes.append(
                f"The table “{self._safe(name)}” is left out, since {place} appears to hold person ids. "
                f"{_HOW_TO_INCLUDE} If it holds none, --not-people COLUMN says so."
            )
        command = ["workbench", "query", asked]
        for parameter, value in (values or {}).items():
            is_person = not self.include_people and privacy.may_name_person(self.session, parameter, str(value))
            command += ["--param", f"{parameter}={privacy.HIDDEN if is_person else value}"]
        return Section(
            title=self._safe(name),
            summary=self._safe(help),
            command=words.printable(self._safe(shlex.join(command))),
            tables=[] if notes else [excerpt],
            notes=notes,
            is_synthetic=bool(self.session.value("SELECT bool_or(is_synthetic) FROM store.imports")),
        )

    def _tables_to_show(self, analysis: Analysis, run: Run) -> dict[str, int]:
        filled = [
            table.name
            for table in analysis.tables
            if self.session.rows(f"{analysis.table(table.name).select(run.run_id)} LIMIT 1")
        ]
        headline = [analysis.headline] if analysis.headline in filled else filled[:1]
        if self.every_table:
            return dict.fromkeys([*headline, *filled], self.rows)
        shown = dict.fromkeys(headline, self.rows)
        if analysis.action in filled:
            shown.setdefault(analysis.action, max(self.rows // 3, min(self.rows, _ACTION_ROWS)))
        return shown

    def _excerpt(
        self, name: str, help: str, select: str, rows: int, values: Mapping[str, object] | None = None
    ) -> Excerpt:
        """The rows are copied first, so that what is checked for people is exactly what is written."""
        kept = f"temp.report_rows_{next(self._numbers)}"
        self.session.execute(
            f"CREATE TEMP TABLE {kept} AS FROM (\n{select.strip().rstrip(';')}\n) LIMIT {rows + 1:d}", values or None
        )
        shape = self.session.connection.sql(f"FROM {kept}")
        typed, shown = [], []
        for column, type_ in zip(map(identifier, shape.columns), shape.types, strict=True):
            text = column if type_.id in _NUMBERS else self._without_folders(f"{column}::VARCHAR")
            shown.append(text)
            typed.append(f"{column if type_.id in ('boolean', 'date', 'timestamp') else text} AS {column}")
        found = self.session.rows(f"SELECT {', '.join(shown)} FROM {kept}")
        select = f"SELECT {', '.join(typed)} FROM {kept} LIMIT {rows:d}"
        return Excerpt(name, help, shape.columns, found[:rows], len(found) > rows, select)

    def _without_folders(self, text_sql: str) -> str:
        pattern = literal(privacy.folders_pattern(self.session, self.database_path))
        return rf"regexp_replace({text_sql}, {pattern}, '\1', 'g')"

    def _safe(self, text: str) -> str:
        text = self.session.value(f"SELECT {self._without_folders('?')}", [text])
        return text if self.include_people else privacy.without_people(self.session, text)

    def _data(self, run: Run) -> str:
        read = self.session.column("SELECT name FROM store.run_inputs WHERE run_id = ?", [run.run_id])
        imports = self.session.rows(
            """SELECT kind, source, rows, imported_at::DATE FROM store.imports
            WHERE date_trunc('second', imported_at) <= ? ORDER BY import_id""",
            [run.started_at],
        )
        sources = [
            f"{self._safe(PurePath(source).name)} ({words.counted(rows, 'row')} of {kind}, imported {day})"
            for kind, source, rows, day in imports
            if "data" in read or Need(kind).tables[0] in read
        ]
        if len(sources) > _MOST_SOURCES:
            sources[_MOST_SOURCES - 1 :] = [f"{len(sources) - _MOST_SOURCES + 1:,} more files"]
        sentences = [words.listed(sources) + "." if sources else ""]
        sentences += [f"It builds on the newest {name.split()[2]} run." for name in read if name.startswith("runs of ")]
        sentences += ["What this run read has changed since."] * run.is_stale
        return " ".join(sentences).strip()
