"""`workbench share`."""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.common import new_app, with_database
from workbench.cli.terminal import say_paragraphs
from workbench.privacy.sharing import share_file
from workbench.store.database import Database

app = new_app()


@app.command()
@with_database
def share(
    database: Database,
    target: Annotated[Path, typer.Argument(metavar="OUT", help="The new file.")],
    pseudonymise: Annotated[
        bool, typer.Option("--pseudonymise", "--pseudonymize", help="Replace person ids by random ones.")
    ] = False,
) -> None:
    """Write a copy for a colleague, with views and runs, but without local paths or rejected rows."""
    left_out = share_file(database, target, pseudonyms=pseudonymise)
    say_paragraphs(f"Wrote {target}, with {'random' if pseudonymise else 'the real'} person ids.")
    for each in left_out:
        say_paragraphs(f"Left out {each}.")
    if pseudonymise:
        say_paragraphs("Ties, purchases and traits can still identify someone to a reader who knows them.")
