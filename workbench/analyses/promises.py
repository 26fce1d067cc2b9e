"""What a list promises, as its run stores it. The view `track_record` scores that once the data covers it."""

from dataclasses import dataclass
from datetime import date

from workbench.analyses.declaration import Column, Table

PROMISES = Table(
    "promises",
    "What each list promises, for the track record.",
    (
        Column("list", "VARCHAR", "Which list, where the run made several."),
        Column("starts_on", "DATE", "The first day that the promise is about."),
        Column("due_on", "DATE", "The day after the last."),
        Column("listed", "BIGINT", "How many people or items are on the list."),
        Column("promised", "DOUBLE", "The adopters or hits to expect."),
        Column("lower", "DOUBLE", "The low end of the promised range, if there is one."),
        Column("upper", "DOUBLE", "Its high end."),
        Column("rival", "VARCHAR", "The simple rule that the list was compared with."),
        Column("items", "VARCHAR[]", "The items whose purchase counts as adopting."),
        Column("category", "VARCHAR", "The category whose purchase counts as adopting."),
    ),
)


@dataclass(frozen=True, kw_only=True)
class Promise:
    """A row of the table `promises`. It is scored only if its run saw no data from `starts_on` onwards."""

    starts_on: date | None
    due_on: date | None
    listed: int
    promised: float
    rival: str | None
    lower: float | None = None
    upper: float | None = None
    items: list[str] | None = None
    category: str | None = None
    list: str | None = None
