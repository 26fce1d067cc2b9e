"""`workbench tui`."""

import gc
import sys
from typing import Annotated

import typer

from workbench.cli.common import new_app, with_database
from workbench.errors import UsageError
from workbench.store.database import Database

app = new_app()


@app.command()
@with_database
def tui(
    database: Database, light: Annotated[bool, typer.Option("--light", help="Start in the light theme.")] = False
) -> None:
    """Explore the file, run analyses and compare them, in the terminal."""
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        raise UsageError("tui needs a terminal. Over SSH, connect with `ssh -t`; in a script, use `workbench query`.")
    # Loading makes many objects and no garbage, so collecting would only delay the first frame.
    gc.disable()
    from workbench.tui.launch import launch

    gc.freeze()
    gc.enable()
    raise typer.Exit(launch(database, is_light=light))
