"""The columns that users add, in one shape: traits, survey attributes, and those of their own tables."""

from dataclasses import dataclass
from typing import Literal

from workbench.privacy.built_in_tables import BuiltInTable, is_text
from workbench.store.objects import StoredObject
from workbench.store.quoting import identifier, literal
from workbench.store.roles import Role, Roles, id_text
from workbench.store.session import Session
from workbench.store.traits import trait_types

Kind = Literal["people", "items", "choices", "table"]


@dataclass(frozen=True)
class OwnColumn:
    """A column whose content only its user knows."""

    kind: Kind
    # As a user writes it, and as SQL does.
    table: str
    quoted_table: str
    name: str
    type: str
    role: Role | None
    # SQL for the ids of the people whom a row is about. A trait of people has their key.
    subjects: tuple[str, ...] = ()

    @property
    def place(self) -> str:
        """Its name in messages, in --keep and in `declare`."""
        return f"{self.table}.{self.name}"

    @property
    def is_trait(self) -> bool:
        """Whether it came with an import of people or items."""
        return self.kind in ("people", "items")

    @property
    def holds_ids(self) -> bool:
        """Whether it is declared to hold or to mention people."""
        return self.role in (Role.PERSON_IDS, Role.MENTIONS)

    @property
    def is_text(self) -> bool:
        """Whether it is text or a list."""
        return is_text(self.type) or self.type.endswith("]")

    @property
    def text(self) -> str:
        """SQL for a value as text."""
        if self.kind == "choices":
            return f"attributes[{literal(self.name)}]"
        return "value" if self.is_trait else f"{identifier(self.name)}::VARCHAR"

    @property
    def rows(self) -> str:
        """SQL for the rows that have a value: a FROM and a WHERE clause."""
        own = f"entity = '{self.kind}' AND trait = {literal(self.name)} AND " if self.is_trait else ""
        return f"FROM {self.quoted_table} WHERE {own}{self.text} IS NOT NULL"

    def is_about(self, people: str) -> str:
        """SQL for whether a row is about anyone in the table `people`, which has `id` and `key`."""
        column = "key" if self.kind == "people" else "id"
        tests = " OR ".join(f"{subject} IN (SELECT {column} FROM {people})" for subject in self.subjects)
        return f"coalesce({tests or 'false'}, false)"

    def emptying(self, condition: str) -> str:
        """The statement that empties the cells that meet `condition`."""
        if self.is_trait:
            return f"DELETE {self.rows} AND {condition}"
        if self.kind == "choices":
            rest = f"[entry FOR entry IN map_entries(attributes) IF entry.key <> {literal(self.name)}]"
            return f"UPDATE store.choices SET attributes = map_from_entries({rest}) WHERE {condition}"
        return f"UPDATE {self.quoted_table} SET {identifier(self.name)} = NULL WHERE {condition}"


def own_columns(session: Session, objects: list[StoredObject], built_in: list[BuiltInTable]) -> list[OwnColumn]:
    """Every such column, and any in a built-in table that nothing declares."""
    roles, found = Roles(session), []
    for entity in ("people", "items"):
        subjects = ("key",) if entity == "people" else ()
        for name, type_ in trait_types(session, entity).items():
            role = roles.of_column(entity, name)
            found.append(OwnColumn(entity, entity, "store.trait_values", name, type_, role, subjects))
    for name in session.column("SELECT DISTINCT unnest(map_keys(attributes)) FROM store.choices ORDER BY 1"):
        role = roles.of_column("choices", name)
        found.append(OwnColumn("choices", "choices", "store.choices", name, "VARCHAR", role, ("respondent_id",)))
    for table in objects:
        if table.kind == "table" and not table.is_built_in:
            types = dict(session.rows(f"SELECT column_name, column_type FROM (DESCRIBE {table.quoted})"))
            types.pop("_import_id", None)
            found += _of_table(table.full_name, table.quoted, types, roles)
    for each in built_in:
        found += _of_table(each.place, each.quoted, {name: each.types[name] for name in each.unknown}, roles)
    return found


def _of_table(table: str, quoted: str, types: dict[str, str], roles: Roles) -> list[OwnColumn]:
    held = {name: roles.of_column(table, name) for name in types}
    subjects = tuple(id_text(identifier(name)) for name, role in held.items() if role is Role.PERSON_IDS)
    return [OwnColumn("table", table, quoted, name, type_, held[name], subjects) for name, type_ in types.items()]
