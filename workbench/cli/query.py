"""`workbench query`."""

import sys
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from workbench.cli.common import (
    OUTPUT,
    FormatOption,
    completing,
    is_for_reading,
    new_app,
    run_references,
    with_database,
)
from workbench.cli.terminal import say
from workbench.errors import DataError, UsageError
from workbench.querying.query import Query, export_query, is_name, print_query
from workbench.render.formats import TERMINAL_ROWS, Format
from workbench.store.database import Database
from workbench.words import counted

if TYPE_CHECKING:
    from workbench.querying.named_queries import NamedQuery

app = new_app()
_CHECKS = "Checks for scripts"
_READING, _SAFETY = "What the query sees", "Limits"


def _query_names(database: Database) -> Iterable[str]:
    from workbench.querying.named_queries import query_files

    return query_files()


@app.command()
@with_database
def query(
    database: Database,
    sql: Annotated[
        str | None,
        typer.Argument(
            metavar="SQL|NAME",
            help="SQL, or the name of a query from --list. Default: SQL on stdin.",
            autocompletion=completing(_query_names),
        ),
    ] = None,
    file: Annotated[Path | None, typer.Option("--file", "-f", metavar="FILE", help="Read the SQL from a file.")] = None,
    param: Annotated[
        list[str] | None, typer.Option("--param", "-p", metavar="NAME=VALUE", help="Bind $NAME. Repeatable.")
    ] = None,
    with_: Annotated[
        list[str] | None,
        typer.Option(
            "--with",
            metavar="NAME=FILE",
            help="Read a file, or - for stdin, as a table. Repeatable.",
            rich_help_panel=_READING,
        ),
    ] = None,
    run: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ID|LABEL",
            help="Make `latest` show this run. One per analysis.",
            rich_help_panel=_READING,
            autocompletion=completing(run_references),
        ),
    ] = None,
    as_of: Annotated[
        datetime | None,
        typer.Option(
            formats=["%Y-%m-%d"],
            metavar="DATE",
            help="Hide all that is dated from this day on.",
            rich_help_panel=_READING,
        ),
    ] = None,
    format: FormatOption = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Write a file, whole or not at all. Its name gives the format.",
            rich_help_panel=OUTPUT,
        ),
    ] = None,
    max_rows: Annotated[
        int,
        typer.Option(
            min=0, metavar="N", help="The rows that a table at a terminal shows. 0 is all.", rich_help_panel=OUTPUT
        ),
    ] = TERMINAL_ROWS,
    write: Annotated[
        bool, typer.Option("--write", help="Allow changes to your own tables and views.", rich_help_panel=_SAFETY)
    ] = False,
    allow_files: Annotated[
        bool, typer.Option("--allow-files", help="Let SQL read and write other files.", rich_help_panel=_SAFETY)
    ] = False,
    timeout: Annotated[
        float | None,
        typer.Option(
            min=0, max=86400, metavar="SECONDS", help="Stop the query after this long.", rich_help_panel=_SAFETY
        ),
    ] = None,
    list_: Annotated[bool, typer.Option("--list", help="List the named queries, or show the SQL of NAME.")] = False,
    fail_if_empty: Annotated[
        bool, typer.Option("--fail-if-empty", help="Exit 1 if there are no rows.", rich_help_panel=_CHECKS)
    ] = False,
    fail_if_rows: Annotated[
        bool, typer.Option("--fail-if-rows", help="Exit 1 if there are rows.", rich_help_panel=_CHECKS)
    ] = False,
    fail_if_stale: Annotated[
        bool, typer.Option("--fail-if-stale", help="Exit 1 if a run that it reads is stale.", rich_help_panel=_CHECKS)
    ] = False,
) -> None:
    """Run SQL or a named query, and print or save the result."""
    if list_:
        _list(sql, format)
        return
    if fail_if_empty + fail_if_rows + write > 1:
        raise UsageError("Give at most one of --fail-if-empty, --fail-if-rows and --write.")
    tables = {name: Path(path) for name, path in _pairs("--with", "NAME=FILE", with_).items()}
    parameters: dict[str, object] = {**_pairs("--param", "NAME=VALUE", param)}
    source = _source(sql, file, is_stdin_taken=Path("-") in tables.values())
    if not isinstance(source, str):
        parameters, source = source.values(parameters), source.sql
    request = Query(
        source, parameters, tables, run or (), write, allow_files, timeout, fail_if_stale, as_of and as_of.date()
    )
    rows: int | None
    if output and output != Path("-"):
        rows = export_query(database, request, output, format)
        if sys.stderr.isatty():
            say(f"Wrote {counted(rows, 'row')} to {output}.")
    else:
        try:
            rows = print_query(database, request, format, max_rows)
        except BrokenPipeError:
            if fail_if_rows or fail_if_empty:
                raise DataError("The output was closed before the check could end. Use --output FILE.") from None
            raise
        if rows is None and sys.stderr.isatty():
            say("Done.")
    if fail_if_empty and not rows:
        raise DataError("The query gave no rows (--fail-if-empty).")
    if fail_if_rows and rows:
        raise DataError("The query gave rows (--fail-if-rows).")


def _pairs(flag: str, form: str, texts: list[str] | None) -> dict[str, str]:
    pairs = {}
    for text in texts or ():
        name, equals, value = text.partition("=")
        name = name.removeprefix("$").lower()
        if not name or not equals:
            raise UsageError(f"{flag} takes {form}, not {text!r}.")
        if name in pairs:
            raise UsageError(f"{flag} gives {name!r} twice. Give it once.")
        pairs[name] = value
    return pairs


def _source(sql: str | None, file: Path | None, *, is_stdin_taken: bool) -> "str | NamedQuery":
    if sql is not None and file is not None:
        raise UsageError("Give either SQL or --file, not both.")
    if sql is not None and not is_name(sql):
        return sql
    from workbench.querying import named_queries
    from workbench.querying.sql_files import decode_sql

    if file is not None and file != Path("-"):
        return named_queries.read_named_query(file)
    if sql is not None and sql != "-":
        if sql.lower().endswith(".sql"):
            raise UsageError(f"To run the SQL in a file, use --file {sql}.")
        return named_queries.find_named_query(sql)
    if is_stdin_taken:
        raise UsageError("stdin cannot hold both the SQL and a table. Give the SQL as an argument, or with --file.")
    if sys.stdin is None or sys.stdin.isatty():
        raise UsageError("Give SQL, a name from `workbench query --list`, or --file FILE.")
    return named_queries.parse_named_query("stdin", decode_sql(sys.stdin.buffer.read(), "The SQL on stdin"))


def _list(name: str | None, format: Format | None) -> None:
    from workbench.cli.terminal import print_sql
    from workbench.querying.listing import print_listing
    from workbench.querying.named_queries import find_named_query, list_named_queries

    if name is not None:
        print_sql(find_named_query(name).sql)
        return
    rows = [
        (
            each.name,
            each.description,
            " ".join(f"{one.name}={'?' if one.default is None else one.default}" for one in each.parameters),
            each.is_built_in,
        )
        for each in list_named_queries()
    ]
    if is_for_reading(format):
        lines = [(name, text + ("" if is_built_in else " (yours)"), given) for name, text, given, is_built_in in rows]
        print_listing(("name", "description", "parameters"), lines, format)
    else:
        print_listing(("name", "description", "parameters", "is_built_in"), rows, format)
