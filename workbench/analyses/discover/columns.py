"""Reads the user's own columns of people and items."""

from collections.abc import Sequence

from workbench.analyses.shared.choosing import choose_some
from workbench.store.quoting import identifier
from workbench.store.session import Session
from workbench.store.traits import Entity, trait_types

_NUMBERS = ("BIGINT", "DOUBLE")


def choose_item_columns(session: Session, asked: Sequence[str]) -> None:
    choose_some("column of items", asked, list(trait_types(session, "items")))


def select_traits(session: Session, entity: Entity, names: Sequence[str]) -> str:
    """A subquery of `_key` and these traits, as finite numbers or text, named by place so that no name can clash."""
    types = trait_types(session, entity)
    selected = ["_key"]
    for place, name in enumerate(names):
        column = f"traits.{identifier(name)}"
        value = f"CASE WHEN isfinite({column}) THEN {column}::DOUBLE END" if types[name] in _NUMBERS else None
        selected.append(f"{value or f'{column}::VARCHAR'} AS trait_{place}")
    return f"(SELECT {', '.join(selected)} FROM store.{entity}_traits AS traits)"
