"""The user's own columns of people and items: choosing them, reading them, and encoding them for a model."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from workbench.errors import DataError, describe_unknown
from workbench.store.quoting import identifier
from workbench.store.session import Session
from workbench.store.traits import Entity, trait_types

if TYPE_CHECKING:
    import polars as pl

    from workbench.stats.arrays import Floats

__all__ = [
    "TRAIT_NAMES",
    "Levels",
    "as_feature",
    "choose_traits",
    "finite",
    "indicators",
    "read_keyed_trait",
    "read_traits",
    "trait_types",
]

# SQL for the names that an option can take.
TRAIT_NAMES = "SELECT column_name FROM (DESCRIBE {0}) OFFSET 1"
_NUMBER_TYPES = ("DECIMAL", "DOUBLE", "FLOAT", "INT", "INTEGER")


def choose_traits(session: Session, entity: Entity, asked: Sequence[str]) -> list[str]:
    """The stored names of the columns asked for, in any case."""
    known = {trait.lower(): trait for trait in trait_types(session, entity)}
    for name in asked:
        if name.lower() not in known:
            unknown = describe_unknown(f"column of {entity}", name, known.values())
            raise DataError(f"{unknown} Such columns come from `workbench import {entity}`.")
    return [known[name.lower()] for name in asked]


def as_feature(column: str, type_: str, *, numbers_only: bool = False) -> str:
    """SQL for a column as a number or else as text. Flags and dates, in days, are numbers unless `numbers_only`."""
    if type_.partition("(")[0].endswith(_NUMBER_TYPES) or (type_ == "BOOLEAN" and not numbers_only):
        return f"{column}::DOUBLE"
    if type_.startswith(("DATE", "TIMESTAMP", "INTERVAL")) and not numbers_only:
        return f"(epoch({column}) / 86400)"
    return f"{column}::VARCHAR"


def finite(values: pl.Series) -> pl.Series:
    """With NaN and infinity as missing values."""
    return values.set(~values.is_finite().fill_null(True), None) if values.dtype.is_float() else values


def read_traits(
    session: Session, entity: Entity, names: Sequence[str], ids: pl.Series, *, numbers_only: bool = False
) -> dict[str, pl.Series]:
    """Each trait, as `as_feature` gives it, with a value or a null for each of `ids`."""
    import polars as pl

    if not names:
        return {}
    session.depend_on(entity)
    types, id_column = trait_types(session, entity), "person_id" if entity == "people" else "item_id"
    # Named by place, since polars reads some names as patterns.
    columns = [
        f"{as_feature(identifier(name), types[name], numbers_only=numbers_only)} AS trait_{place}"
        for place, name in enumerate(names)
    ]
    stored = session.frame(f"SELECT {id_column} AS id, {', '.join(columns)} FROM {entity}")
    rows = pl.DataFrame({"id": ids}).join(stored, "id", "left", maintain_order="left").drop("id")
    return {name: finite(column) for name, column in zip(names, rows, strict=True)}


def read_keyed_trait(session: Session, name: str) -> pl.DataFrame:
    """person_key, and one trait of people as `value`. For millions of people, keys match far faster than ids."""
    session.depend_on("people")
    value = as_feature(identifier(name), trait_types(session, "people")[name])
    rows = session.frame(f"SELECT _key AS person_key, {value} AS value FROM store.people_traits")
    return rows.with_columns(finite(rows["value"]))


@dataclass(frozen=True)
class Levels:
    """The one-hot encoding of a trait that is text."""

    # The commonest first, and equals in order of text.
    kept: list[str]
    # How many levels were too rare to keep, and the share of known values that the kept ones cover.
    pooled: int
    coverage: float

    @classmethod
    def of(cls, values: pl.Series, *, fewest_rows: int = 1, most: int | None = None) -> Levels:
        """The `most` commonest levels among those with `fewest_rows` or more."""
        known = values.drop_nulls().rename("level")
        counts = known.value_counts().sort("count", "level", descending=[True, False]).rows()
        kept = {level: rows for level, rows in counts[:most] if rows >= fewest_rows}
        return cls(list(kept), len(counts) - len(kept), sum(kept.values()) / max(len(known), 1))

    @property
    def contrasts(self) -> list[str]:
        """The levels that need a column beside an intercept. The reference is the commonest, or else the pooled."""
        return self.kept if self.pooled else self.kept[1:]


def indicators(values: pl.Series, levels: Sequence[str]) -> Floats:
    """A column of 0 and 1 for each level, with NaN where the value is missing."""
    import numpy as np

    return np.array([(values == level).cast(float).to_numpy() for level in levels]).reshape(len(levels), len(values)).T
