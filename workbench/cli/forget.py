"""`workbench forget`."""

import shlex
import sys
from functools import partial
from typing import Annotated

import typer

from workbench.cli import declare
from workbench.cli.common import new_app, with_database
from workbench.cli.declare import Names, each_name, places_option
from workbench.cli.terminal import say, say_paragraphs
from workbench.errors import DataError, UsageError
from workbench.privacy.forgetting import Erasure, forget_people, lift_erasures
from workbench.store.database import Database
from workbench.words import listed, people

app = new_app()
_ROLES = """  --person-ids PLACE  It holds the id of the person whom the row is about. Their rows go.
  --mentions PLACE    It names other people, as a referrer or a note does. Those cells are emptied.
  --details PLACE     It holds people's own addresses or names. Theirs go, with the row if it has no id.
"""


@app.command()
@with_database
def forget(
    database: Database,
    ids: Annotated[list[str], typer.Argument(metavar="PERSON...", help="Person ids, as they are stored.")],
    *,
    person_ids: declare.PersonIds = None,
    mentions: declare.Mentions = None,
    details: declare.Details = None,
    not_people: declare.NotPeople = None,
    erase: Annotated[Names, places_option("Remove what was found in these places, this once.", declare.PLACES)] = None,
    leave: Annotated[Names, places_option("Leave what was found in these places, this once.", declare.PLACES)] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the plan, and change nothing.")] = False,
    lift: Annotated[bool, typer.Option("--lift", help="Let imports bring these erased people in again.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask at a terminal.")] = False,
) -> None:
    """Erase people from every table, result and record, and from the file's bytes. It cannot be undone."""
    roles, count = declare.roles_given(person_ids, mentions, details, not_people), people(len(set(ids)))
    if lift:
        if roles or erase or leave or dry_run:
            raise UsageError("--lift erases nothing, so it takes only the ids. Leave the other options out.")
        lift_erasures(database, ids)
        say_paragraphs(f"Imports no longer leave out {count}.")
        return
    attempt = partial(forget_people, database, ids, roles, erase=each_name(erase), leave=each_name(leave))
    if dry_run or (not yes and sys.stdin.isatty() and sys.stderr.isatty()):
        plan = attempt(dry_run=True)
        _show(f"Erasing {count} would remove:", plan)
        _require_settled(plan)
        if dry_run:
            return
        typer.confirm(f"Erase {count} from {database.path.name} for good?", abort=True, err=True)
    erasure = attempt()
    _require_settled(erasure)
    _show(f"Erased {count}, and removed:", erasure)
    say_paragraphs(
        "The file was rewritten, and imports will leave them out. "
        "Backups, exports and the files that you imported are yours to see to."
    )


def _show(heading: str, erasure: Erasure) -> None:
    say(heading)
    for line in erasure.summary or ["nothing more"]:
        say(f"  {line}")


def _require_settled(erasure: Erasure) -> None:
    if erasure.questions:
        say("Their id, or a value that only they have, also stands in:")
        for each in erasure.questions:
            say(f"  {shlex.quote(each.place)}: {each.found}. --erase {each.erasing}.")
        say("Decide each place with one of these. All but the last two are remembered.")
        for line in _ROLES.splitlines() if any(each.takes_role for each in erasure.questions) else ():
            say(line)
        say("  --not-people PLACE  It is about no person, and is left as it is.")
        say("  --erase PLACE       Do as the list says.")
        say("  --leave PLACE       It is not theirs.")
        raise DataError("Nothing was changed. Decide the places above, and run this again.")
    if erasure.unknown:
        ids = listed(list(map(repr, erasure.unknown)))
        raise DataError(f"No table held {ids}, so nothing was changed. Check the id, and any --id-prefix.")
