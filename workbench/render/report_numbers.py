"""How a report shows a column's numbers, on a page and in a workbook alike."""

import math
import re
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise
from statistics import median_high

from workbench.render.cells import needed_decimals
from workbench.render.report import Excerpt
from workbench.store.results import Table
from workbench.words import with_minus

# Whole numbers in these columns are names, which take no thousands separator.
_LABEL_COLUMN = re.compile(r"(^|_)(id|year|code|zip)$", re.IGNORECASE)
_P_VALUE_COLUMN = re.compile(r"(^|_)p_value$|^p_among_")
_SMALLEST_P_VALUE = 0.001
_MOST_DECIMALS = 9


@dataclass(frozen=True)
class NumberFormat:
    """One count of decimals for a whole column, so that its points line up."""

    decimals: int
    is_share: bool = False
    is_p_value: bool = False

    def spell(self, cell: str) -> str:
        """`1,250.5`, `1.0%`, `< 0.001`. A small number is never passed off as zero."""
        value, sign = Decimal(cell) * 100 if self.is_share else Decimal(cell), "%" * self.is_share
        if not value.is_finite():
            return with_minus(cell)
        least = Decimal(10) ** -self.decimals
        if abs(value) < (least if self.is_p_value else least / 2) and (value or self.is_p_value):
            return f"< {least:f}{sign}" if value >= 0 else f"> −{least:f}{sign}"
        return with_minus(f"{value if value else 0:,.{self.decimals}f}{sign}")

    @property
    def in_spreadsheet(self) -> str:
        """The same as a cell's number format. The cell keeps every digit."""
        if self.is_p_value:
            return f'[<{_SMALLEST_P_VALUE}]"< {_SMALLEST_P_VALUE}";0.000'
        return "#,##0" + f".{'0' * self.decimals}".rstrip(".") + "%" * self.is_share


def number_formats(table: Excerpt) -> list[NumberFormat | None]:
    """For each column. None leaves a column as it is: text, labels, and numbers too large or small to write out."""
    names = [heading.name for heading in table.headings]
    formats = [_format(table, at) for at in range(len(names))]
    for at, (lower, upper) in enumerate(pairwise(formats[:])):
        if lower and upper and names[at].endswith("lower") and names[at + 1].endswith("upper"):
            # The two ends of an interval are written alike.
            formats[at] = formats[at + 1] = max(lower, upper, key=lambda each: each.decimals)
    return formats


def shares_of(table: Table) -> frozenset[str]:
    """The columns that are declared as shares, and the bounds that follow them."""
    shares: set[str] = set()
    follows_share = False
    for column in table.columns:
        follows_share = column.is_share or (follows_share and column.name.endswith(("lower", "upper")))
        shares |= {column.name} if follows_share else set()
    return frozenset(shares)


def _format(table: Excerpt, at: int) -> NumberFormat | None:
    heading, cells = table.headings[at], [cell for row in table.rows if (cell := row[at])]
    if not heading.is_number or (heading.kind == "whole" and _LABEL_COLUMN.search(heading.name)):
        return None
    if heading.kind != "whole" and _P_VALUE_COLUMN.search(heading.name):
        return NumberFormat(3, is_p_value=True)
    if heading.kind != "float":
        decimals = max((len(cell.partition(".")[2].rstrip("0")) for cell in cells), default=0)
        return NumberFormat(max(decimals, 2) if decimals else 0)
    is_share = heading.name in table.shares
    sizes = [size for cell in cells if 0 < (size := abs(float(cell)) * (100 if is_share else 1)) < math.inf]
    # An analyst's own figures may be sums of money, and keep a digit more.
    decimals = max(_decimals(sizes, 2), 1) if is_share else _decimals(sizes, 3 if table.meanings else 4)
    if decimals > _MOST_DECIMALS or max(sizes, default=0) >= 1e15:
        return None
    return NumberFormat(decimals, is_share)


def _decimals(sizes: list[float], digits: int) -> int:
    """Enough for so many digits of a typical value, and one more for far smaller ones, but none that are all zero."""
    if not sizes:
        return 0
    typical, least = median_high(sizes), min(sizes)
    decimals, wanted = (max(digits - 1 - math.floor(math.log10(size)), 0) for size in (typical, least))
    decimals += decimals < min(wanted, 3) and least < typical / 10
    return needed_decimals(sizes, decimals)
