"""Writes runs, views and named queries as a report that can be sent on."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from workbench import progress
from workbench.analyses.registry import all_analyses
from workbench.api.report_sections import Sections
from workbench.errors import DataError, UsageError
from workbench.render.report import Report
from workbench.store.database import Database
from workbench.store.runs import Run, find_run, list_runs
from workbench.store.session import Session
from workbench.version import VERSION

DEFAULT_TITLE = "Adoption report"
MOST_ROWS = 100_000
_FORMATS = {".html": "html", ".htm": "html", ".md": "markdown", ".markdown": "markdown", ".xlsx": "xlsx"}


def write_report(
    database: Database,
    output: str | Path,
    runs: Sequence[str | int] = (),
    *,
    views: Sequence[str] = (),
    queries: Sequence[str] = (),
    parameters: Mapping[str, str] | None = None,
    include_people: bool = False,
    not_people: Collection[str] = (),
    rows: int | None = None,
    title: str = DEFAULT_TITLE,
) -> Report:
    """Write `output`, in the format of its extension. `runs` are ids or labels; by default, each analysis's newest."""
    output = Path(output).expanduser()
    format = _format_of(output)
    if rows is not None and not 1 <= rows <= MOST_ROWS:
        raise UsageError(f"--rows must be from 1 to {MOST_ROWS:,}. For more, use `workbench query --output`.")
    # On one thread, a view without ORDER BY gives the same rows in the same order each time.
    database = replace(database, limits=replace(database.limits, threads=database.limits.threads or 1))
    with progress.task("Writing the report"), TemporaryDirectory(prefix=".report-", dir=output.parent) as folder:
        draft = Path(folder) / output.name
        with database.read() as session:
            is_workbook = format == "xlsx"
            rows = rows or (1000 if is_workbook else 30)
            make = Sections(session, database.path, rows, include_people, not_people, every_table=is_workbook)
            sections = [*map(make.of_run, _chosen(session, runs)), *map(make.of_view, views)]
            if not sections:
                raise DataError("There is nothing to report yet. Run an analysis first, or add --view or --query.")
            report = Report(title, sections, VERSION, include_people)
        if not is_workbook:
            _write_page(report, draft, format)
        _publish(draft, output)
    return report


def is_report(path: Path) -> bool:
    """Whether `path` is a page that `write_report` wrote."""
    with path.open("rb") as page:
        return b'<meta name="generator" content="workbench">' in page.read(300)


def _format_of(output: Path) -> str:
    if output.suffix.lower() not in _FORMATS or output.is_dir():
        raise UsageError(f"The format follows the extension, so --output must be an .html, .md or .xlsx file: {output}")
    if not output.parent.is_dir() or not os.access(output.parent, os.W_OK):
        raise DataError(f"The folder {output.parent} is missing or read-only. Choose another with --output.")
    return _FORMATS[output.suffix.lower()]


def _chosen(session: Session, references: Sequence[str | int]) -> list[Run]:
    if references:
        return list({run.run_id: run for run in (find_run(session, each) for each in references)}.values())
    newest = {run.command: run for run in reversed(list_runs(session))}
    return [newest[analysis.command] for analysis in all_analyses() if analysis.command in newest]


def _write_page(report: Report, draft: Path, format: str) -> None:
    from workbench.render.report_pages import html_page, markdown_page

    folder = draft.with_name(f"{draft.stem}-figures")
    page, figures = (html_page(report), {}) if format == "html" else markdown_page(report, folder.name)
    for path, text in {draft: page, **{folder / name: svg for name, svg in figures.items()}}.items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="\n")


def _publish(draft: Path, output: Path) -> None:
    """Nothing is replaced until all of the report is written. The page goes last, after its figures."""
    figures = output.with_name(f"{output.stem}-figures")
    if _FORMATS[output.suffix.lower()] == "markdown":
        for earlier in figures.glob("figure-[0-9]*-[0-9]*.svg"):
            earlier.unlink()
    for figure in draft.parent.glob("*/*.svg"):
        figures.mkdir(exist_ok=True)
        figure.replace(figures / figure.name)
    draft.replace(output)
