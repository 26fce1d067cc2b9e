"""What the file records about places that may hold people. Nothing here looks at values."""

import re
from collections.abc import Mapping
from enum import StrEnum

from workbench.store.session import Session

_UNMISTAKABLE = ("personid", "customerid", "respondentid")


class Role(StrEnum):
    """What a place holds. Each value is also the option that declares it."""

    # The id of the person whom the row is about.
    PERSON_IDS = "person-ids"
    # Other people, by id or in text, as a referrer or a note does.
    MENTIONS = "mentions"
    # The addresses, numbers or names of the person whom the row is about.
    DETAILS = "details"
    NOT_PEOPLE = "not-people"


class Roles:
    """The role of each place, such as `tickets.buyer` or `people.referrer`, in any case."""

    def __init__(self, session: Session) -> None:
        rows = session.rows("SELECT place, role FROM store.roles")
        self.declared = {place: Role(role) for place, role in rows if role in set(Role)}

    def of_column(self, table: str, column: str) -> Role | None:
        """As declared, or else by an unmistakable name. Beside `people.person_id`, such a name is a second id."""
        is_named = table.lower() != "people" and re.sub(r"[\W_]+", "", column.casefold()) in _UNMISTAKABLE
        return self.declared.get(f"{table}.{column}".lower(), Role.PERSON_IDS if is_named else None)


def declare(session: Session, roles: Mapping[str, Role]) -> None:
    """Record these places' roles, in place of what they had."""
    if roles:
        places = [place.lower() for place in roles]
        session.execute("DELETE FROM store.roles WHERE list_contains(?, place)", [places])
        session.execute("INSERT INTO store.roles SELECT unnest(?), unnest(?)", [places, list(map(str, roles.values()))])


def id_text(value: str) -> str:
    """SQL for a value of any type as an id. A column of numbers spells the id 7 as 7.0."""
    return rf"regexp_replace(trim(({value})::VARCHAR), '^(\d+)\.0+$', '\1')"
