"""`workbench forget`."""

import sys
from typing import Annotated

import typer

from workbench.cli.common import new_app, with_database
from workbench.cli.terminal import say_paragraphs
from workbench.errors import DataError
from workbench.privacy.forgetting import forget_people
from workbench.store.database import Database
from workbench.words import listed, people

app = new_app()


@app.command()
@with_database
def forget(
    database: Database,
    ids: Annotated[list[str], typer.Argument(metavar="PERSON...", help="Person ids, as they are stored.")],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask at a terminal.")] = False,
) -> None:
    """Erase people from every table, result and record, and from the file's bytes. It cannot be undone."""
    count = len(set(ids))
    if not yes and sys.stdin.isatty() and sys.stderr.isatty():
        typer.confirm(f"Erase {people(count)} from {database.path.name} for good?", abort=True, err=True)
    erasure = forget_people(database, ids)
    if erasure.removed:
        rows = listed([f"{rows:,} in {name}" for name, rows in erasure.removed.items()])
        say_paragraphs(f"Erased {people(count - len(erasure.unknown))}. Rows removed: {rows}.")
    say_paragraphs("The file was rewritten. Backups, exports and the files that you imported are yours to see to.")
    problems = []
    if erasure.unknown:
        problems.append(f"No table held {listed(list(map(repr, erasure.unknown)))}. Check the id, and any --id-prefix.")
    if erasure.left:
        problems.append(
            f"Something like an id still stands in {listed(erasure.left)}. "
            "If it is theirs, remove it, and run this command again."
        )
    if problems:
        raise DataError(" ".join(problems))
