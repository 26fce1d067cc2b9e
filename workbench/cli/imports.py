"""`workbench imports`."""

from typing import Annotated

import typer

from workbench.api.importing import print_imports, undo_import
from workbench.cli.common import FormatOption, new_app, with_database
from workbench.cli.terminal import say_paragraphs
from workbench.store.database import Database

app = new_app("List imports, or take one back.")


@app.command("list")
@with_database
def list_(database: Database, format: FormatOption = None) -> None:
    """Show what was imported."""
    print_imports(database, format)


@app.command()
@with_database
def undo(
    database: Database, import_id: Annotated[int, typer.Argument(metavar="ID", help="From `imports list`.")]
) -> None:
    """Remove an import's rows, and the people, items and networks that only it named."""
    say_paragraphs(undo_import(database, import_id))
