"""Lets users say what their own columns hold."""

from collections.abc import Mapping

from workbench.errors import UsageError, describe_unknown
from workbench.privacy.built_in_tables import Holds, built_in_tables
from workbench.privacy.own_columns import own_columns
from workbench.store.database import Database
from workbench.store.objects import stored_objects
from workbench.store.roles import Role, Roles, declare
from workbench.store.session import Session


def declare_places(session: Session, roles: Mapping[str, Role]) -> None:
    """Record the roles of places that exist. A table that holds no people stands for its undeclared columns."""
    if not roles:
        return
    objects, tables = stored_objects(session), built_in_tables(session)
    columns = {each.place.lower(): each for each in own_columns(session, objects, tables)}
    others = [each.key for each in objects if not each.is_built_in]
    others += [f"{each.place}.{name}" for each in tables for name in each.having(Holds.NAME, Holds.GROUP)]
    others += session.column(
        "SELECT 'run:' || run_id FROM store.runs UNION ALL SELECT 'import:' || import_id FROM store.imports"
    )
    declared: dict[str, Role] = {}
    for place, role in roles.items():
        known = [*columns, *(others if role is Role.NOT_PEOPLE else ())]
        if place.lower() not in known:
            raise UsageError(f"--{role}: {describe_unknown('place', place, known)}")
        inside = (each for each in columns.values() if each.table.lower() == place.lower())
        declared |= {each.place.lower(): role for each in inside if each.role is None}
    declare(session, declared | {place.lower(): role for place, role in roles.items()})


def declare_in_file(database: Database, roles: Mapping[str, Role]) -> None:
    """As `workbench declare` with options."""
    with database.write() as session:
        declare_places(session, roles)


def list_roles(database: Database) -> list[tuple[str, str | None]]:
    """Each of the user's columns with its role, and then the other places that have one."""
    with database.read() as session:
        columns = own_columns(session, stored_objects(session), built_in_tables(session))
        declared = Roles(session).declared
    listed = {each.place.lower(): (each.place, each.role and str(each.role)) for each in columns}
    rest = {place: (place, str(role)) for place, role in declared.items() if not place.startswith("results.")}
    return [*listed.values(), *(row for place, row in sorted(rest.items()) if place not in listed)]
