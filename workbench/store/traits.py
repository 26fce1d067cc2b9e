"""Turns the traits kept per import into the columns of `people` and `items`."""

from typing import Literal

from workbench.store import built_ins
from workbench.store.quoting import identifier, literal
from workbench.store.session import Session

Entity = Literal["people", "items"]

TRAIT_TYPES = ("BOOLEAN", "BIGINT", "DOUBLE", "DATE", "TIMESTAMP", "VARCHAR")
_WIDENINGS = {frozenset({"BIGINT", "DOUBLE"}): "DOUBLE", frozenset({"DATE", "TIMESTAMP"}): "TIMESTAMP"}
_ITEM_COLUMNS = {"category": "VARCHAR", "released_on": "DATE"}


def trait_types(session: Session, entity: Entity) -> dict[str, str]:
    """Each trait, in the order of arrival, with a type that holds the values of all its imports."""
    rows = session.rows(
        """SELECT trait, list(DISTINCT type) FROM store.traits WHERE entity = ?
        GROUP BY trait ORDER BY min((import_id, position))""",
        [entity],
    )
    types = {
        trait: seen[0] if len(seen) == 1 and seen[0] in TRAIT_TYPES else _WIDENINGS.get(frozenset(seen), "VARCHAR")
        for trait, seen in rows
    }
    return {**_ITEM_COLUMNS, **types, **_ITEM_COLUMNS} if entity == "items" else types


def rebuild_traits(session: Session, entity: Entity) -> None:
    """Make the table with a column per trait anew, from each one's newest imported value."""
    columns = [
        f"(arg_max(given.value, given.import_id) FILTER (given.trait = {literal(trait)}))::{type_} "
        f"AS {identifier(trait)}"
        for trait, type_ in trait_types(session, entity).items()
    ]
    values = f"SELECT import_id, trait, key, value FROM store.trait_values WHERE entity = {literal(entity)}"
    if entity == "items":
        values += """ UNION ALL SELECT 0, 'category', item_key, arg_min(category, (first_at, category))
            FROM store.item_categories GROUP BY item_key"""
    session.execute(
        f"CREATE OR REPLACE TABLE store.{entity}_traits AS SELECT {', '.join(['given.key AS _key', *columns])} "
        f"FROM ({values}) AS given GROUP BY given.key"
    )
    built_ins.install(session, entity)
