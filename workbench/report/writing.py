"""Writes runs, views and named queries as a report that can be sent on."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from workbench import progress
from workbench.errors import DataError, UsageError, describe_unknown
from workbench.privacy.rule import Rule
from workbench.querying.named_queries import find_named_query
from workbench.querying.statements import explained
from workbench.render.output import replacing
from workbench.render.report import Report
from workbench.report.choosing import newest_of_each_subject
from workbench.report.excerpts import Excerpts
from workbench.report.sections import Sections
from workbench.report.track_record import track_record
from workbench.store.database import Database
from workbench.store.runs import find_run, list_runs
from workbench.version import VERSION

DEFAULT_TITLE = "Adoption report"
MOST_ROWS = 10_000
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
    keep: Collection[str] = (),
    rows: int | None = None,
    title: str = DEFAULT_TITLE,
) -> Report:
    """Write `output`, in the format of its extension. `runs` are ids or labels; by default, each subject's newest."""
    output = Path(output).expanduser()
    format = _format_of(output)
    if rows is not None and not 1 <= rows <= MOST_ROWS:
        raise UsageError(f"--rows must be from 1 to {MOST_ROWS:,}. For more, use `workbench query --output`.")
    database.refuse_as_output(output)
    named = list(map(find_named_query, queries))
    values = {name.lower(): value for name, value in (parameters or {}).items()}
    wanted = sorted({parameter.name for query in named for parameter in query.parameters})
    if unknown := sorted(values.keys() - wanted):
        raise UsageError(describe_unknown("query parameter", unknown[0], wanted))
    # Several threads deliver the rows of a join in any order, and add up floats in any order.
    database = replace(database, limits=replace(database.limits, threads=1))
    with progress.task("Writing the report"), replacing(output, database.path) as stream:
        with database.read() as session, explained():
            is_workbook, rule = format == "xlsx", None if include_people else Rule(session, keep)
            excerpts = Excerpts(session, database.path, rule)
            make = Sections(session, excerpts, rows or (1000 if is_workbook else 30), rule)
            named_runs = list({run.run_id: run for run in (find_run(session, each) for each in runs)}.values())
            chosen, remark = (named_runs, "") if runs else newest_of_each_subject(list_runs(session))
            # A report of named runs holds nothing else.
            record = [] if runs else track_record(excerpts, make.rows)
            sections = [*make.of_runs(chosen, may_compare=bool(runs)), *record, *map(make.of_view, views)]
            sections += [make.of_query(query, values) for query in named]
            if rule:
                rule.require_known_places(make.own_names)
            if not sections:
                raise DataError("There is nothing to report yet. Run an analysis first, or add --view or --query.")
            report = Report(title, sections, VERSION, include_people, remark)
            if is_workbook:
                from workbench.render.report_workbook import write_report_workbook

                write_report_workbook(session, report, stream)
        if not is_workbook:
            stream.write(_page(report, output, format, database.path).encode())
    return report


def is_report(path: Path) -> bool:
    """Whether `path` is a page that `write_report` wrote."""
    with path.open("rb") as page:
        return b'<meta name="generator" content="workbench">' in page.read(300)


def _format_of(output: Path) -> str:
    if output.suffix.lower() not in _FORMATS:
        raise UsageError(f"The format follows the extension, so --output must be an .html, .md or .xlsx file: {output}")
    return _FORMATS[output.suffix.lower()]


def _page(report: Report, output: Path, format: str, source: Path) -> str:
    """The page's text. Markdown's figures go to a folder beside it, in place of an earlier report's."""
    from workbench.render.report_pages import html_page, markdown_page

    if format == "html":
        return html_page(report)
    folder = output.with_name(f"{output.stem}-figures")
    page, figures = markdown_page(report, folder.name)
    for name, svg in figures.items():
        folder.mkdir(exist_ok=True)
        with replacing(folder / name, source) as stream:
            stream.write(svg.encode())
    for earlier in folder.glob("*.svg"):
        if re.fullmatch(r"figure-\d+-\d+", earlier.stem) and earlier.name not in figures:
            earlier.unlink()
    return page
