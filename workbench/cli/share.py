"""`workbench share`."""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.common import new_app, with_database
from workbench.cli.declare import Names, each_name, places_option
from workbench.cli.terminal import say, say_paragraphs
from workbench.privacy.sharing import share_file
from workbench.store.database import Database

app = new_app()


@app.command()
@with_database
def share(
    database: Database,
    target: Annotated[Path, typer.Argument(metavar="OUT", help="The new file.")],
    pseudonymise: Annotated[
        bool,
        typer.Option(
            "--pseudonymise", "--pseudonymize", help="Use random person ids, and leave out what could identify anyone."
        ),
    ] = False,
    keep: Annotated[Names, places_option("Columns, tables, views or runs to keep all the same.")] = None,
) -> None:
    """Write a copy for a colleague, with views and runs, but without local paths or rejected rows."""
    left_out = share_file(database, target, pseudonyms=pseudonymise, keep=each_name(keep))
    say_paragraphs(f"Wrote {target}, with {'random' if pseudonymise else 'the real'} person ids.")
    if left_out:
        say("Left out:")
        for each in left_out:
            say(f"  {each}")
    if pseudonymise:
        if left_out:
            say_paragraphs("To keep a place, name it with --keep. If it holds person ids, see `workbench declare`.")
        say_paragraphs("Ties, purchases and traits can still identify someone to a reader who knows them.")
