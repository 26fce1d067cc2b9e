"""`workbench declare`, whose options `forget` has too."""

from typing import Annotated, Any

import typer

from workbench.analyses.parameters import split_commas
from workbench.cli.common import FormatOption, new_app, with_database
from workbench.cli.terminal import say_paragraphs
from workbench.errors import UsageError
from workbench.privacy.declaring import declare_in_file, list_roles
from workbench.querying.listing import print_listing
from workbench.store.database import Database
from workbench.store.roles import Role
from workbench.words import counted

app = new_app()
Names = list[str] | None
PLACES = "Your own tables, as in tickets.buyer"


def places_option(help: str, group: str | None = None) -> Any:
    """An option that takes places, such as `tickets.buyer`."""
    return typer.Option(metavar="PLACE,…", help=help, rich_help_panel=group, show_default=False)


PersonIds = Annotated[Names, places_option("Columns that hold the id of the person whom the row is about.", PLACES)]
Mentions = Annotated[Names, places_option("Columns that name other people, as a referrer or a note does.", PLACES)]
Details = Annotated[Names, places_option("Columns of people's own addresses, numbers or names.", PLACES)]
NotPeople = Annotated[Names, places_option("Columns, tables or views that are about no person.", PLACES)]


def each_name(given: Names) -> list[str]:
    """The values of an option that may be repeated, and may list several with commas."""
    return [name for text in given or () for name in split_commas(text)]


def roles_given(person_ids: Names, mentions: Names, details: Names, not_people: Names) -> dict[str, Role]:
    """The role of each place that the four options name."""
    roles: dict[str, Role] = {}
    for role, given in zip(Role, (person_ids, mentions, details, not_people), strict=True):
        for place in each_name(given):
            if (other := roles.setdefault(place.lower(), role)) is not role:
                raise UsageError(f"{place} is given to both --{other} and --{role}. Choose one.")
    return roles


@app.command()
@with_database
def declare(
    database: Database,
    person_ids: PersonIds = None,
    mentions: Mentions = None,
    details: Details = None,
    not_people: NotPeople = None,
    format: FormatOption = None,
) -> None:
    """Say which of your own columns hold people, for forget, share and report. With no option, list them."""
    if roles := roles_given(person_ids, mentions, details, not_people):
        declare_in_file(database, roles)
        say_paragraphs(f"Declared {counted(len(roles), 'place')}.")
    if format or not roles:
        print_listing(("place", "role"), list_roles(database), format)
