"""The options that commands share."""

import functools
import inspect
import re
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from workbench.api.database import open_database
from workbench.cli.help import Command, Group
from workbench.errors import WorkbenchError
from workbench.parallel import thread_limit
from workbench.render.formats import Format
from workbench.store.connection import Limits
from workbench.store.database import Database

OUTPUT = "Output"
FormatOption = Annotated[
    Format | None,
    typer.Option(
        "--format",
        metavar="FORMAT",
        help="table (to read), csv or tsv (for spreadsheets), json or jsonl (for programs), markdown (for documents), "
        "or parquet or xlsx (to send to a file). Default: table at a terminal, csv in a pipe.",
        rich_help_panel=OUTPUT,
        show_default=False,
    ),
]


class _App(typer.Typer):
    def command(self, name: str | None = None, **details: Any) -> Any:
        return super().command(name, cls=Command, **details)


def new_app(help: str | None = None) -> typer.Typer:
    """What a command's module holds as `app`. With more than one command it is a group, which `help` describes."""
    return _App(cls=Group, add_completion=False, help=help, no_args_is_help=help is not None)


def completing(names: Callable[[Database], Iterable[str]]) -> Callable[..., list[str]]:
    """Shell completion from the file. It never waits or fails, and offers only names that no shell could run."""

    def complete(ctx: typer.Context, incomplete: str) -> list[str]:
        try:
            found = list(names(open_database(ctx.params.get("db"), Limits(wait=0))))
        except (WorkbenchError, OSError):
            return []
        return [name for name in dict.fromkeys(found) if name.startswith(incomplete) and re.fullmatch(r"[\w.-]+", name)]

    return complete


def run_references(database: Database) -> list[str]:
    """Every run's id and label."""
    from workbench.querying.runs import list_runs

    return [name for run in list_runs(database) for name in (str(run.run_id), run.label) if name]


def keyword(name: str, type_: Any, default: Any, *flags: str, **details: Any) -> inspect.Parameter:
    """An option, for a command whose signature is put together at run time."""
    annotation = Annotated[type_, typer.Option(*flags, **details)]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


_FILE_OPTIONS = [
    keyword(name, type_, default, flag, help=help, metavar=metavar, rich_help_panel="The file", **bounds)
    for name, type_, default, flag, metavar, help, bounds in (
        ("db", Path | None, None, "--db", "FILE", "The data file. Default: WORKBENCH_DB, else workbench.duckdb.", {}),
        ("wait", float, Limits.wait, "--wait", "SECONDS", "How long to wait for a busy file.", {"min": 0}),
        (
            "threads",
            int | None,
            None,
            "--threads",
            "N",
            "How many cores to use. Default: all.",
            {"min": 1, "max": 1024},
        ),
        (
            "memory_limit",
            str | None,
            None,
            "--memory-limit",
            "SIZE",
            "SQL spills to disk past this, as in 2GB.",
            {},
        ),
    )
]


def with_database(command: Callable[..., None]) -> Callable[..., None]:
    """Replace the command's first parameter, a `Database`, by the options that name and limit it."""

    @functools.wraps(command)
    def wrapper(db: Path | None, wait: float, threads: int | None, memory_limit: str | None, **rest: Any) -> None:
        with thread_limit(threads):
            command(open_database(db, Limits(wait, threads, memory_limit)), **rest)

    own = list(inspect.signature(command).parameters.values())[1:]
    set_signature(wrapper, [*own, *_FILE_OPTIONS])
    return wrapper


def set_signature(function: Callable[..., None], parameters: list[inspect.Parameter]) -> None:
    """Make typer see `parameters` as the function's own."""
    function.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    function.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}


def is_for_reading(format: Format | None) -> bool:
    """Whether the output will be a table, which a person reads, so that fewer and friendlier columns serve better."""
    return format is Format.TABLE or (format is None and sys.stdout.isatty())
