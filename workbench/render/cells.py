"""A query's rows as text, for the formats that people read."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from workbench.store.session import Bindings, Session

Cell = str | None
Kind = Literal["text", "json", "whole", "decimal", "float"]
_BATCH_ROWS = 10_000
_SIGNIFICANT_DIGITS = 4
_MOST_DECIMALS = 6


@dataclass(frozen=True)
class Heading:
    """A column's name, and the kind of value that it holds."""

    name: str
    kind: Kind

    @property
    def is_number(self) -> bool:
        """Whether it is aligned and rounded as a number."""
        return self.kind not in ("text", "json")


def headings_of(session: Session, sql: str, bindings: Bindings) -> list[Heading]:
    """The columns of a SELECT."""
    relation = session.connection.sql(f"FROM ({sql}\n)", params=bindings)
    return [Heading(name, _kind(type_.id)) for name, type_ in zip(relation.columns, relation.types, strict=True)]


def _kind(type_id: str) -> Kind:
    if type_id in ("float", "double"):
        return "float"
    if type_id == "decimal":
        return "decimal"
    return "whole" if type_id.endswith(("int", "integer")) or type_id == "bignum" else "text"


def text_batches(session: Session, sql: str, bindings: Bindings) -> Iterator[list[tuple[Cell, ...]]]:
    """Values as DuckDB spells them, which is as in CSV."""
    session.execute(f"SELECT COLUMNS(*)::VARCHAR FROM ({sql}\n)", bindings)
    while batch := session.connection.fetchmany(_BATCH_ROWS):
        yield batch


def readable(heading: Heading, cells: Sequence[Cell]) -> list[Cell]:
    """A column's numbers with one count of decimals, so that their points line up."""
    if heading.kind == "float":
        return _rounded([None if cell is None else float(cell) for cell in cells])
    if heading.kind == "decimal":
        decimals = max((len(cell.partition(".")[2].rstrip("0")) for cell in cells if cell), default=0)
        return [cell and _trimmed(cell, max(decimals, 2) if decimals else 0) for cell in cells]
    if heading.kind == "json":
        return [cell and _as_pairs(cell) for cell in cells]
    return list(cells)


def _as_pairs(text: str) -> str:
    """`age 31, role pupil` for an object. Anything else stays as it is, and so does a cell that was cut short."""
    try:
        value = json.loads(text)
    except ValueError:
        return text
    if not isinstance(value, dict):
        return text
    return ", ".join(f"{name} {each}" for name, each in value.items() if each is not None)


def _trimmed(number: str, decimals: int) -> str:
    whole, _, fraction = number.partition(".")
    return f"{whole}.{fraction[:decimals]}".rstrip(".")


def _rounded(values: Sequence[float | None]) -> list[Cell]:
    sizes = sorted(abs(value) for value in values if value and math.isfinite(value))
    typical = sizes[len(sizes) // 2] if sizes else 1
    decimals = min(max(_SIGNIFICANT_DIGITS - 1 - math.floor(math.log10(typical)), 1), _MOST_DECIMALS)
    decimals = needed_decimals(sizes, decimals)
    return [None if value is None else _spelled(value, decimals) for value in values]


def needed_decimals(values: Sequence[float], most: int) -> int:
    """`most`, less the last decimals that are zero in every value."""
    while most and all(math.isclose(round(value, most - 1), value, rel_tol=1e-12) for value in values):
        most -= 1
    return most


def _spelled(value: float, decimals: int) -> str:
    # Neither a wall of digits, nor a small number passed off as zero.
    if abs(value) >= 1e15 or (value and not round(value, decimals)):
        return f"{value:.3g}"
    return f"{value + 0.0:.{decimals}f}"
