"""`workbench report`."""

from pathlib import Path
from typing import Annotated

import typer

from workbench import words
from workbench.cli.common import new_app, with_database
from workbench.cli.declare import Names, each_name
from workbench.cli.terminal import say_paragraphs
from workbench.errors import DataError, UsageError
from workbench.report.writing import DEFAULT_TITLE, is_report, write_report
from workbench.store.database import Database

app = new_app()

_OWN, _PEOPLE = "Your own tables", "People and rows"


@app.command()
@with_database
def report(
    database: Database,
    runs: Annotated[
        Names, typer.Argument(metavar="[RUN]...", help="Ids or labels. Default: the newest run on each subject.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="An .html, .md or .xlsx file.", show_default="report.html"),
    ] = None,
    view: Annotated[
        Names, typer.Option(metavar="NAME,…", help="Add a view or table of your own.", rich_help_panel=_OWN)
    ] = None,
    query: Annotated[Names, typer.Option(metavar="NAME,…", help="Add a named query.", rich_help_panel=_OWN)] = None,
    param: Annotated[
        Names, typer.Option(metavar="NAME=VALUE", help="A value for the named queries.", rich_help_panel=_OWN)
    ] = None,
    include_people: Annotated[
        bool, typer.Option("--include-people", help="Keep tables that name people.", rich_help_panel=_PEOPLE)
    ] = False,
    keep: Annotated[
        Names,
        typer.Option(
            "--keep",
            "--not-people",
            metavar="PLACE,…",
            help="Columns, tables or runs to show all the same.",
            rich_help_panel=_PEOPLE,
        ),
    ] = None,
    rows: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="The most rows per table. Default: 30, or 1,000 in xlsx.", rich_help_panel=_PEOPLE
        ),
    ] = None,
    title: Annotated[str, typer.Option(metavar="TEXT", help="The report's title.")] = DEFAULT_TITLE,
) -> None:
    """Write a report that you can send on: each answer, what to do and a chart, and then the evidence."""
    if output is None:
        output = Path("report.html")
        if output.exists() and not is_report(output):
            raise DataError("report.html exists and is not a workbench report. Name the file to write with --output.")
    written = write_report(
        database,
        output,
        each_name(runs),
        views=each_name(view),
        queries=each_name(query),
        parameters=_pairs(param),
        include_people=include_people,
        keep=each_name(keep),
        rows=rows,
        title=title,
    )
    for section in written.sections:
        if section.is_stale:
            say_paragraphs(f"{section.title} is stale, and is marked so. Refresh it with `workbench runs rerun`.")
        if section.left_out:
            say_paragraphs(f"{section.title}: left out {'; '.join(section.left_out)}.")
    if any(section.left_out for section in written.sections):
        say_paragraphs(
            "To show people, add --include-people. If a column or run identifies nobody, name it with --keep."
        )
    if written.remark:
        say_paragraphs(written.remark)
    say_paragraphs(f"Wrote {words.counted(len(written.sections), 'section')} to {output}.")


def _pairs(given: Names) -> dict[str, str]:
    if malformed := [text for text in given or () if "=" not in text]:
        raise UsageError(f"--param takes NAME=VALUE, not {malformed[0]!r}.")
    return dict(text.split("=", 1) for text in given or ())
