"""`workbench query`."""

from typing import Annotated

import typer

from workbench.api.query import print_query
from workbench.cli.common import FormatOption, new_app, with_database
from workbench.store.database import Database

app = new_app()


@app.command()
@with_database
def query(
    database: Database, sql: Annotated[str, typer.Argument(help="The query.")], format: FormatOption = None
) -> None:
    """Run SQL against the file."""
    print_query(database, sql, format)
