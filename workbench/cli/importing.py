"""`workbench import`."""

from pathlib import Path
from typing import Annotated

import typer

from workbench.api.importing import import_files
from workbench.cli.common import new_app, with_database
from workbench.cli.terminal import say
from workbench.ingest.request import ImportRequest
from workbench.store.database import Database

app = new_app()


@app.command("import")
@with_database
def import_(
    database: Database,
    kind: Annotated[str, typer.Argument(help="What the files hold.")],
    files: Annotated[list[Path], typer.Argument(help="The files.")],
    name: Annotated[str | None, typer.Option(help="The network, study or series. Default: the file's stem.")] = None,
    directed: Annotated[bool, typer.Option("--directed", help="An edge runs one way.")] = False,
) -> None:
    """Load your files."""
    for summary in import_files(database, ImportRequest(kind, tuple(files), name=name, directed=directed)):
        say(summary)
