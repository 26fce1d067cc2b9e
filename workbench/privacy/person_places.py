"""Everywhere in a file that a person's id can stand."""

import json
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import Any

from workbench.analyses.parameters import Parameter
from workbench.analyses.registry import find_analysis, result_tables
from workbench.ingest.kinds import ITEM_NAMES, PERSON_NAMES, plain_name
from workbench.store.objects import stored_objects
from workbench.store.quoting import identifier, literal
from workbench.store.session import Session

# The tables of `store` that hold people by key, or by id. Traits have a table for people and items alike.
KEYED = {
    "people": ("person_key",),
    "listed_people": ("person_key",),
    "members": ("person_key",),
    "edges": ("source_key", "target_key"),
    "contacts": ("person_key", "contact_key"),
    "centralities": ("person_key",),
    "calls": ("caller_key", "callee_key"),
    "transactions": ("person_key",),
    "adoptions": ("person_key",),
}
NAMED = {"people": "person_id", "choices": "respondent_id", "thresholds": "person_id"}
EVERY_ID = " UNION ".join(f"SELECT DISTINCT {column} AS id FROM store.{table}" for table, column in NAMED.items())


@dataclass(frozen=True)
class OwnColumn:
    """A column of the analyst's own table, or a trait."""

    # None for a trait.
    table: str | None
    name: str
    label: str
    # SQL for its values as text, in the column `value`.
    values: str
    is_text: bool
    # Whether it certainly holds person ids.
    holds_people: bool

    @property
    def trait_of(self) -> str | None:
        """`people` or `items`, for a trait."""
        return None if self.table else self.label.partition(".")[0]

    @property
    def may_hold_people(self) -> bool:
        """A number that equals an id, such as an age, is no sign by itself."""
        name = plain_name(self.name)
        return (self.is_text or name.endswith(("id", "by"))) and name not in ITEM_NAMES


def own_columns(session: Session) -> list[OwnColumn]:
    found = []
    for table in stored_objects(session):
        if table.kind == "table" and not table.is_built_in:
            for name, type_ in session.rows(f"SELECT column_name, column_type FROM (DESCRIBE {table.quoted})"):
                values = f"SELECT {identifier(name)}::VARCHAR AS value FROM {table.quoted}"
                is_text = any(word in type_ for word in ("VARCHAR", "ENUM", "JSON", "UUID"))
                if name != "_import_id":
                    found.append(_column(session, table.quoted, name, f"{table.full_name}.{name}", values, is_text))
    for entity, name, is_text in session.rows(
        "SELECT entity, trait, bool_or(type = 'VARCHAR') FROM store.traits GROUP BY ALL ORDER BY ALL"
    ):
        values = f"SELECT value FROM store.trait_values WHERE entity = {literal(entity)} AND trait = {literal(name)}"
        found.append(_column(session, None, name, f"{entity}.{name}", values, is_text))
    return found


def _column(session: Session, table: str | None, name: str, label: str, values: str, is_text: bool) -> OwnColumn:
    """It holds people if its name says so, or if most of its values are known ids that no count could equal."""
    is_named = plain_name(name) in PERSON_NAMES
    is_matched = is_text and session.value(
        f"""SELECT avg((value IN ({EVERY_ID}) AND try_cast(value AS DOUBLE) IS NULL)::INTEGER) >= 0.5
        FROM (SELECT DISTINCT value FROM ({values}) WHERE value IS NOT NULL)"""
    )
    return OwnColumn(table, name, label, values, is_text, bool(is_named or is_matched))


def result_columns() -> Iterator[tuple[str, str]]:
    for result in result_tables():
        for column in result.table.columns:
            if column.names == "person":
                yield f"results.{result.name}", identifier(column.name)


def change_parameters(session: Session, change: Callable[[Parameter, Any], Any]) -> None:
    """Apply `change` to each value that a run was given. It returns None to remove one."""
    for run_id, command, text in session.rows("SELECT run_id, command, parameters FROM store.runs"):
        values = json.loads(text)
        for parameter in find_analysis(command).parameters:
            if isinstance(value := values.get(parameter.name), list):
                values[parameter.name] = [new for each in value if (new := change(parameter, each)) is not None]
            elif value is not None:
                values[parameter.name] = change(parameter, value)
        if values != json.loads(text):
            session.execute("UPDATE store.runs SET parameters = ? WHERE run_id = ?", [json.dumps(values), run_id])


def mentioning(ids: Collection[str]) -> re.Pattern[str]:
    """Finds any of the ids as a whole word: plain, or as SQL, CSV or JSON would quote it."""
    spellings = {
        spelling
        for each in ids
        for spelling in (
            each,
            each.replace("'", "''"),
            each.replace('"', '""'),
            json.dumps(each)[1:-1],
            json.dumps(each, ensure_ascii=False)[1:-1],
        )
    }
    return re.compile(rf"(?<![^\W_])(?:{'|'.join(map(re.escape, sorted(spellings))) or '(?!)'})(?![^\W_])")
