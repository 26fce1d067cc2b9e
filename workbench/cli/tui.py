"""`workbench tui`."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.common import new_app, with_database
from workbench.errors import UsageError
from workbench.store.database import Database

app = new_app()


@app.command()
@with_database
def tui(
    database: Database,
    file: Annotated[Path | None, typer.Argument(help="A file to preview and import.", show_default=False)] = None,
    light: Annotated[bool, typer.Option("--light", help="Start in the light theme.")] = False,
) -> None:
    """Import files, explore them, run analyses and compare them, in the terminal."""
    if file and not file.exists():
        raise UsageError(f"There is no file {file} to import.")
    if file and file.suffix == ".duckdb":
        raise UsageError(f"{file} is a database, and not a file to import. Open it with --db {shlex.quote(str(file))}.")
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        raise UsageError("tui needs a terminal. Over SSH, connect with `ssh -t`; in a script, use `workbench query`.")
    from workbench.tui.launch import launch

    raise typer.Exit(launch(database, is_light=light, file=file))
