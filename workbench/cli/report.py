"""`workbench report`."""

from pathlib import Path
from typing import Annotated

import typer

from workbench import words
from workbench.analyses.parameters import split_commas
from workbench.cli.common import new_app, with_database
from workbench.cli.terminal import say_paragraphs
from workbench.errors import DataError, UsageError
from workbench.report.writing import DEFAULT_TITLE, is_report, write_report
from workbench.store.database import Database

app = new_app()
Names = list[str] | None


@app.command()
@with_database
def report(
    database: Database,
    runs: Annotated[
        Names, typer.Argument(metavar="[RUN]...", help="Ids or labels. Default: the newest run of each analysis.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="An .html, .md or .xlsx file.", show_default="report.html"),
    ] = None,
    view: Annotated[Names, typer.Option(metavar="NAME,…", help="Add a view or table of your own.")] = None,
    query: Annotated[Names, typer.Option(metavar="NAME,…", help="Add a named query.")] = None,
    param: Annotated[Names, typer.Option(metavar="NAME=VALUE", help="A value for the named queries.")] = None,
    include_people: Annotated[bool, typer.Option("--include-people", help="Keep tables that name people.")] = False,
    not_people: Annotated[
        Names, typer.Option(metavar="COLUMN,…", help="Columns of your own tables that only look like person ids.")
    ] = None,
    rows: Annotated[
        int | None, typer.Option(metavar="N", help="The most rows per table. Default: 30, or 1,000 in xlsx.")
    ] = None,
    title: Annotated[str, typer.Option(metavar="TEXT", help="The report's title.")] = DEFAULT_TITLE,
) -> None:
    """Write a report that you can send on: verdicts, charts, tables and how they were made."""
    if output is None:
        output = Path("report.html")
        if output.exists() and not is_report(output):
            raise DataError("report.html exists and is not a workbench report. Name the file to write with --output.")
    written = write_report(
        database,
        output,
        _each(runs),
        views=_each(view),
        queries=_each(query),
        parameters=_pairs(param),
        include_people=include_people,
        not_people=_each(not_people),
        rows=rows,
        title=title,
    )
    for section in written.sections:
        if section.is_stale:
            say_paragraphs(f"{section.title} is stale, and is marked so. Refresh it with `workbench runs rerun`.")
        if section.left_out:
            say_paragraphs(f"{section.title}: left out {'; '.join(section.left_out)}.")
    if any(section.left_out for section in written.sections):
        mistaken = " If a column of your own holds none, name it with --not-people." if view or query else ""
        say_paragraphs(f"To keep tables with person ids, add --include-people.{mistaken}")
    say_paragraphs(f"Wrote {words.counted(len(written.sections), 'section')} to {output}.")


def _each(given: Names) -> list[str]:
    return [name for text in given or () for name in split_commas(text)]


def _pairs(given: Names) -> dict[str, str]:
    if malformed := [text for text in given or () if "=" not in text]:
        raise UsageError(f"--param takes NAME=VALUE, not {malformed[0]!r}.")
    return dict(text.split("=", 1) for text in given or ())
