"""A file's rows as a query that has not run yet, so that no file is ever held whole."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from workbench.store.session import Session

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
# From the numbers of some rows, and of the records that could not be split, to the lines of each.
LineFinder = Callable[[Sequence[int], Sequence[int]], tuple[list[int], list[int]]]


def cell(index: int) -> str:
    """What SQL calls a column. The file's own names may repeat, or be empty."""
    return f"_c{index}"


@dataclass(frozen=True)
class Facts:
    """What a file says of itself, beyond its rows."""

    content_hash: str = ""
    # It came from `workbench reduce`.
    is_reduced: bool = False
    # A network's direction, or each one's where the file holds several.
    is_directed: bool | None = None
    directions: Mapping[str, bool] = field(default_factory=dict)
    # SQL for the column `id` of everyone that a network declares, with or without edges.
    members: str | None = None
    # The terms of a wide table, with the region that Google Trends names for each.
    terms: Mapping[str, str | None] = field(default_factory=dict)
    # The weekdays on which a week's date is known to be its first day, or whether it is known to be its last.
    weeks_start_on: tuple[str, ...] = ()
    is_dated_by_end: bool = False
    # The text above the header.
    titles: str = ""
    # A workbook's columns that have a formula with no stored value.
    uncomputed: tuple[str, ...] = ()
    # The code or sign of its amounts.
    currency: str | None = None
    # SQL for the column `occurred_at` of the sales that were left out as unpaid.
    unpaid_times: str | None = None
    # A survey's levels are numbered, and so are labels, not amounts.
    has_level_codes: bool = False
    # An answer is the chosen alternative's number, not a mark on its row.
    has_numbered_choices: bool = False


@dataclass(frozen=True)
class Table:
    """Columns go by their place, and each method gives a new table."""

    columns: tuple[str, ...]
    source: str
    # The columns that are not text, as in Parquet.
    types: Mapping[int, str] = field(default_factory=dict)
    # Whether `source` has the column `_row`, the row's place in the file.
    is_numbered: bool = False
    # Each a select list and a condition, applied in turn.
    steps: tuple[tuple[str, str], ...] = ()
    unit: str = "line"
    find_lines: LineFinder | None = None
    delimiter: str | None = None
    # The columns whose field is settled already, by the layout or by an option.
    fields: Mapping[str, int] = field(default_factory=dict)
    # The columns that options added, whose text is taken as it is.
    computed: frozenset[int] = frozenset()
    # The columns that an expression reads, which are therefore not left out.
    used: frozenset[int] = frozenset()
    # For a column made from many, the column that says which one a value came from.
    origins: Mapping[int, int] = field(default_factory=dict)
    facts: Facts = Facts()

    def stating(self, **facts: Any) -> Table:
        """With more `Facts`."""
        return replace(self, facts=replace(self.facts, **facts))

    def sql(self, *, numbered: bool = False) -> str:
        """The query for the rows. If `numbered`, it has `_row` too."""
        query = self.source
        if numbered and not self.is_numbered:
            query = f"SELECT row_number() OVER () AS _row, * FROM ({query})"
        for selected, condition in self.steps:
            query = f"SELECT {selected} FROM ({query}) WHERE {condition}"
        return query

    def then(self, selected: str = "*", where: str = "true") -> Table:
        """With one more select list and condition."""
        return replace(self, steps=(*self.steps, (selected, where)))

    def with_column(self, name: str, value: str, type_: str = "VARCHAR", *, for_field: str | None = None) -> Table:
        """With the SQL `value` as a last column, which may settle a field."""
        index = len(self.columns)
        return replace(
            self.then(f"*, {value} AS {cell(index)}"),
            columns=(*self.columns, name),
            types={**self.types, index: type_} if type_ != "VARCHAR" else self.types,
            fields={**self.fields, for_field: index} if for_field else self.fields,
            computed=self.computed | {index},
        )

    def sample(self, session: Session, index: int) -> list[str]:
        """The values of a column in the first rows."""
        return [text for text in session.column(f"SELECT {self.text(index)} FROM ({self.sql()}) LIMIT 20") if text]

    def name(self, index: int) -> str:
        """What messages call a column."""
        return self.columns[index] or f"column{index + 1}"

    def text(self, index: int) -> str:
        """SQL for the column as text, without padding, and null where it is empty."""
        column, type_ = cell(index), self.types.get(index)
        if type_ in ("DOUBLE", "FLOAT"):
            # Data frames turn whole numbers into floats as soon as one is missing.
            return f"nullif(regexp_replace({column}::VARCHAR, '\\.0$', ''), 'nan')"
        if type_:
            return f"{column}::VARCHAR"
        # Testing first spares most values the copy.
        return (
            f"CASE WHEN {column} >= '!' AND strlen({column}) = length({column}) AND NOT suffix({column}, ' ') "
            f"AND NOT suffix({column}, '\t') THEN {column} "
            f"ELSE nullif(nfc_normalize(trim(translate({column}, '\u00a0\u202f\u200b\ufeff', '  '), ' \t')), '') END"
        )
