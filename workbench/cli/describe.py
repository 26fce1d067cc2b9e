"""`workbench describe`."""

from typing import Annotated

import typer

from workbench.cli.common import FormatOption, completing, is_for_reading, new_app, with_database
from workbench.cli.terminal import say_paragraphs
from workbench.querying import catalog
from workbench.querying.listing import print_listing
from workbench.store.database import Database

app = new_app()
_NAMES = completing(lambda database: [entry.name for entry in catalog.list_catalog(database)])


@app.command()
@with_database
def describe(
    database: Database,
    name: Annotated[
        str | None, typer.Argument(help="A table, view or macro. Default: list them all.", autocompletion=_NAMES)
    ] = None,
    format: FormatOption = None,
) -> None:
    """Show the columns of a table, view or macro, and what each means."""
    if name is None:
        entries = catalog.list_catalog(database)
        if is_for_reading(format):
            rows = [(each.name + ("(…)" if each.signature else ""), each.comment) for each in entries]
            print_listing(("name", "description"), rows, format)
        else:
            details = [(each.name, each.kind, each.is_built_in, each.comment) for each in entries]
            print_listing(("name", "kind", "is_built_in", "description"), details, format)
        return
    entry = catalog.describe(database, name)
    owner = "built-in" if entry.is_built_in else "your"
    say_paragraphs(f"{entry.name}{entry.signature}: {owner} {entry.kind}. {entry.comment}".strip())
    if entry.signature and is_for_reading(format):
        if entry.columns:
            print_listing(("column", "description"), [(each.name, each.comment) for each in entry.columns], format)
        return
    print_listing(
        ("column", "type", "description"), [(each.name, each.type, each.comment) for each in entry.columns], format
    )
