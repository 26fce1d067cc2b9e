"""`workbench imports`."""

from typing import Annotated

import typer

from workbench.api.importing import print_imports, purge_replaced, undo_import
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
    """Remove an import's rows and what only it named, and bring back the rows that it replaced."""
    say_paragraphs(undo_import(database, import_id))


@app.command()
@with_database
def purge(database: Database) -> None:
    """Drop the replaced and skipped rows that are kept for `imports undo`."""
    say_paragraphs(purge_replaced(database))
