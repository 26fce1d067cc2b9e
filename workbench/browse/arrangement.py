"""How a user has sorted, filtered and searched a set of rows, as SQL."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from workbench.render.cells import Heading
from workbench.store.quoting import identifier, literal
from workbench.store.tokens import without_ending

_WHOLE_NUMBERS = ("TINYINT", "SMALLINT", "INTEGER", "BIGINT", "HUGEINT")


@dataclass(frozen=True)
class Field:
    """A column, with its type as DuckDB spells it."""

    name: str
    type: str

    @property
    def heading(self) -> Heading:
        """How its cells are made readable."""
        if self.type in ("FLOAT", "DOUBLE"):
            return Heading(self.name, "float")
        if self.type == "JSON":
            return Heading(self.name, "json")
        if self.type.startswith("DECIMAL(") and self.type.endswith(")"):
            return Heading(self.name, "decimal")
        return Heading(self.name, "whole" if self.type.removeprefix("U") in _WHOLE_NUMBERS else "text")

    @property
    def is_number(self) -> bool:
        """Whether it holds numbers of any kind."""
        return self.heading.is_number

    @property
    def is_time(self) -> bool:
        """Whether it holds dates or moments."""
        return self.type in ("DATE", "TIMESTAMP", "TIMESTAMP WITH TIME ZONE")

    @property
    def sql(self) -> str:
        """Its name, quoted."""
        return identifier(self.name)

    def equals(self, value: str | None) -> str:
        """The condition that this field has a value that a page showed."""
        return f"{self.sql} IS NULL" if value is None else f"{self.sql} = {literal(value)}"


@dataclass(frozen=True)
class Arrangement:
    """The default leaves the rows as they are."""

    # A condition in SQL.
    filter: str = ""
    # Text that some cell of the row must hold, in any case.
    search: str = ""
    sort: str | None = None
    is_descending: bool = False

    def sorted_by(self, name: str) -> "Arrangement":
        """The next of ascending, descending and unsorted."""
        if self.sort != name:
            return replace(self, sort=name, is_descending=False)
        return replace(self, sort=None if self.is_descending else name, is_descending=not self.is_descending)

    def narrowed(self, condition: str) -> "Arrangement":
        """With one more condition in the filter."""
        earlier = without_ending(self.filter)
        return replace(self, filter=f"({earlier}) AND {condition}" if earlier else condition)

    def where(self, fields: Sequence[Field]) -> str:
        """The WHERE clause for the filter and the search, or nothing."""
        # The line break ends a comment that the filter may close with.
        conditions = [f"({self.filter}\n)"] if self.filter else []
        if self.search:
            holds = (f"contains(lower({field.sql}::VARCHAR), lower({literal(self.search)}))" for field in fields)
            conditions.append(f"({' OR '.join(holds)})")
        return f" WHERE {' AND '.join(conditions)}" if conditions else ""

    def order(self, fields: Sequence[Field], *, always: bool = False) -> str:
        """Every column breaks ties, or pages could repeat some rows and miss others."""
        if self.sort is None and not always:
            return ""
        first = [f"{identifier(self.sort)} {'DESC' if self.is_descending else 'ASC'} NULLS LAST"] if self.sort else []
        return f" ORDER BY {', '.join([*first, *(field.sql for field in fields if field.name != self.sort)])}"
