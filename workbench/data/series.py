"""Outcomes with all their revisions. The view `outcomes` has only the newest."""

from __future__ import annotations

from datetime import date, timedelta
from typing import TYPE_CHECKING

from workbench.data.span import find_span
from workbench.errors import DataError
from workbench.store.session import Session

if TYPE_CHECKING:
    import polars as pl

# SQL for the names that an option can take.
SERIES_NAMES = "SELECT DISTINCT series FROM store.outcomes ORDER BY series"


def read_revisions(session: Session, series: str) -> pl.DataFrame:
    """item_id, period, value, known_at, import_id and frequency. Periods dated far from the rest stop the run."""
    session.depend_on("outcomes")
    rows = session.frame(
        "SELECT item_id, period, value, known_at, import_id, frequency FROM store.outcomes WHERE series = ?", [series]
    )
    counts = dict(rows["period"].value_counts().rows())
    span = find_span(counts)
    # A series may pause for longer than a log does, so only a date that is years astray counts.
    reach = max(timedelta(days=3650), span.last_day - span.first_day) if span else timedelta(0)
    strays = [day for day in counts if not span or max(span.first_day - day, day - span.last_day) > reach]
    if strays:
        raise DataError(
            f"The series {series!r} has a figure for {min(strays)}, far from its others. "
            "Correct or drop that row, and import the series again with --replace."
        )
    return rows


def last_period(session: Session, series: str) -> date:
    """The first day of the newest period with a figure."""
    day: date = session.value("SELECT max(period) FROM store.outcomes WHERE series = ?", [series])
    return day
