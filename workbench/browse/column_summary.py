"""What one column holds: its figures, and a histogram or its commonest values."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta

from workbench.browse.arrangement import Arrangement, Field
from workbench.browse.paging import CELL_CHARACTERS, Rows
from workbench.store.session import Session

MOST_BARS = 14


@dataclass(frozen=True)
class ColumnSummary:
    """The figures by name, and the bars of a chart."""

    figures: dict[str, str | float | None]
    # Each bin's range, or each value, with its number of rows.
    bars: list[tuple[str, int]]
    bars_title: str


def summarise(rows: Rows, arrangement: Arrangement, field: Field) -> ColumnSummary:
    """Over all the rows that pass the filter and the search."""
    rows.read_to_end()
    with rows.visit(arrangement) as (session, relation):
        values = f"(SELECT {field.sql} AS value FROM {relation})"
        [(count, present, distinct, least, greatest)] = session.rows(
            f"""SELECT count(*), count(value), count(DISTINCT value),
                left(min(value)::VARCHAR, {CELL_CHARACTERS}), left(max(value)::VARCHAR, {CELL_CHARACTERS})
            FROM {values}"""
        )
        figures = {"rows": count, "missing": count - present, "distinct": distinct, "min": least, "max": greatest}
        measure = "epoch(value)" if field.is_time else "value::DOUBLE"
        finite = f"(SELECT {measure} AS value FROM {values} WHERE isfinite({measure}))"
        if field.is_number and present:
            figures |= {"min": float(least), "max": float(greatest)} if field.heading.kind != "whole" else {}
            figures |= _moments(session, finite)
        if (field.is_number or field.is_time) and distinct > MOST_BARS and (bins := _bins(session, finite, field)):
            return ColumnSummary(figures, bins, "Rows from each value up to the next")
        order = "value" if distinct <= MOST_BARS and (field.is_number or field.is_time) else "count(*) DESC, value"
        commonest = session.rows(
            f"""SELECT left(value::VARCHAR, {CELL_CHARACTERS}), count(*) FROM {values} WHERE value IS NOT NULL
            GROUP BY value ORDER BY {order} LIMIT {MOST_BARS}"""
        )
    return ColumnSummary(figures, commonest, "Rows per value" if distinct <= MOST_BARS else "The commonest values")


def _moments(session: Session, finite: str) -> dict[str, float]:
    [(mean, deviation, quartiles)] = session.rows(
        f"SELECT avg(value), stddev_samp(value), quantile_cont(value, [0.25, 0.5, 0.75]) FROM {finite}"
    )
    return {"mean": mean, "sd": deviation, **dict(zip(("25%", "median", "75%"), quartiles or (), strict=False))}


def _bins(session: Session, finite: str, field: Field) -> list[tuple[str, int]]:
    [(marks,)] = session.rows(f"SELECT quantile_disc(value, [0, 0.01, 0.99, 1]) FROM {finite}")
    least, low, high, greatest = marks or (0, 0, 0, 0)
    # A few far values would squeeze all the others into one bin, so they share a bin at each end.
    if not 0 < 5 * (high - low) < greatest - least:
        low, high = least, greatest
    if not 0 < high - low < math.inf:
        return []
    width = _round_width((high - low) / (MOST_BARS - 1), field)
    # Rounded, or 0.3 / 0.1 would fall in the bin below.
    first, last = (math.floor(round(each / width, 9)) for each in (low, high))
    index = f"least(greatest(floor(round(value / {width!r}::DOUBLE, 9)), {first - 1}), {last + 1})"
    counts = dict(session.rows(f"SELECT {index}, count(*) FROM {finite} GROUP BY ALL"))
    bins = [(_edge(each * width, width, field), counts.get(each, 0)) for each in range(first, last + 1)]
    below = [(f"< {bins[0][0]}", counts[first - 1])] if first - 1 in counts else []
    above = [(f"≥ {_edge((last + 1) * width, width, field)}", counts[last + 1])] if last + 1 in counts else []
    return [*below, *bins, *above]


def _round_width(least: float, field: Field) -> float:
    if field.is_time:
        unit = next((unit for unit in (86_400, 3_600, 60) if least >= unit), 86_400 if field.type == "DATE" else 1)
        return math.ceil(least / unit) * unit
    power = 10.0 ** math.floor(math.log10(least))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= least)


def _edge(value: float, width: float, field: Field) -> str:
    if not field.is_time:
        return f"{value:,.12g}"
    try:
        moment = datetime(1970, 1, 1) + timedelta(seconds=value)
    except OverflowError:
        return "out of range"
    return str(moment if width < 86_400 else moment.date())
