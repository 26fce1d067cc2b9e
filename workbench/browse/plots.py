"""Any rows as a chart. SQL reduces them first, and the labels say how."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from workbench.analyses.charts import MOST_POINTS, Chart, Series
from workbench.browse.arrangement import Arrangement, Field
from workbench.browse.paging import CELL_CHARACTERS, Rows
from workbench.errors import DataError
from workbench.store.session import Session
from workbench.words import counted

Kind = Literal["line", "bar", "scatter"]
Statistic = Literal["mean", "sum", "median", "min", "max"]

MOST_BARS = 200
MOST_SERIES = 8
# A line has at most this many steps, which is about what a terminal can tell apart.
MOST_STEPS = 400
_TIME_UNITS = {"minute": 60, "hour": 3600, "day": 86_400, "week": 604_800, "month": 2_629_800, "year": 31_557_600}
# An axis cannot be worked out past this.
_LARGEST = 1e150


@dataclass(frozen=True)
class PlotRequest:
    """What to plot. With no `y`, rows are counted."""

    kind: Kind
    x: Field
    y: Field | None
    # A series for each of its values.
    split: Field | None = None
    # For a line or bars, where rows share an x.
    statistic: Statistic = "mean"


def kind_for(x: Field, y: Field | None) -> Kind:
    """A line over time, points for two numbers, and otherwise bars."""
    return "line" if x.is_time else "scatter" if x.is_number and y else "bar"


def first_request(fields: Sequence[Field], chosen: Field) -> PlotRequest:
    """A number is plotted against the first column of times, or else the first of all. Any other column is x."""
    others = [field for field in fields if field != chosen]
    if chosen.is_number and chosen != fields[0]:
        x = next((field for field in others if field.is_time), others[0])
        return PlotRequest(kind_for(x, chosen), x, chosen)
    y = next((field for field in others if field.is_number), None)
    return PlotRequest(kind_for(chosen, y), chosen, y)


def plot(rows: Rows, arrangement: Arrangement, request: PlotRequest) -> Chart:
    """The chart of all the rows that pass the filter. Its title says what is left out."""
    x, y, split = request.x, request.y, request.split
    if request.kind != "bar" and not (x.is_number or x.is_time):
        raise DataError(f"{x.name} holds neither numbers nor times. Press `b` for bars, or `x` for another column.")
    if request.kind == "scatter" and y is None:
        raise DataError("Points need a column of numbers. Press `y` to choose one.")
    rows.read_to_end()
    with rows.visit(arrangement) as (session, relation):
        series = f"coalesce(left({split.sql}::VARCHAR, {CELL_CHARACTERS}), '∅')" if split else "''"
        columns = f"{x.sql if request.kind == 'bar' else _on_axis(x)} AS x, {_on_axis(y) if y else 1} AS y"
        every = f"(SELECT {columns}, {series} AS series FROM {relation})"
        # A bar can stand for the rows without a value, but an axis has no place for them.
        is_usable = "y IS NOT NULL" + " AND x IS NOT NULL" * (request.kind != "bar")
        [(total, usable, kinds)] = session.rows(
            f"SELECT count(*), count(*) FILTER ({is_usable}), count(DISTINCT series) FILTER ({is_usable}) FROM {every}"
        )
        if not usable:
            raise DataError("No row has a value to plot.")
        points = f"(FROM {every} WHERE {is_usable})"
        notes = [f"{counted(total - usable, 'row')} without a value left out"] * (usable < total)
        if kinds > MOST_SERIES:
            largest = f"SELECT series FROM {points} GROUP BY ALL ORDER BY count(*) DESC, series LIMIT {MOST_SERIES}"
            points = f"(FROM {points} WHERE series IN ({largest}))"
            notes.append(f"the {MOST_SERIES} largest of {kinds:,} groups")
        reduce = {"line": _line, "bar": _bars, "scatter": _sample}[request.kind]
        found, x_label, note = reduce(session, points, request)
    # The last column is the most rows behind any one value.
    is_reduced = any(row[3] > 1 for row in found)
    y_label = "rows" if y is None else f"{request.statistic} of {y.name}" if is_reduced else y.name
    return Chart("; ".join(filter(None, [note, *notes])), request.kind, x_label, y_label, _series(found))


Reduced = tuple[list[tuple[Any, ...]], str, str]


def _on_axis(field: Field) -> str:
    if field.is_time:
        return f"if(year({field.sql}) BETWEEN 2 AND 9998, {field.sql}::TIMESTAMP, NULL)"
    return f"if(abs({field.sql}::DOUBLE) < {_LARGEST}, {field.sql}::DOUBLE, NULL)"


def _measure(request: PlotRequest) -> str:
    return f"{request.statistic if request.y else 'sum'}(y)::DOUBLE"


def _line(session: Session, points: str, request: PlotRequest) -> Reduced:
    step, label = "x", request.x.name
    span = "epoch(max(x)) - epoch(min(x))" if request.x.is_time else "max(x) - min(x)"
    [(steps, length)] = session.rows(f"SELECT count(DISTINCT x), {span} FROM {points}")
    if steps > MOST_STEPS and request.x.is_time:
        unit = next((unit for unit, seconds in _TIME_UNITS.items() if length / seconds <= MOST_STEPS), "year")
        step, label = f"date_trunc('{unit}', x)", f"{label}, by {unit}"
    elif steps > MOST_STEPS:
        width = 10.0 ** math.ceil(math.log10(length / MOST_STEPS))
        step, label = f"floor(round(x / {width!r}::DOUBLE, 9)) * {width!r}::DOUBLE", f"{label}, in steps of {width:g}"
    select = f"SELECT series, {step}, {_measure(request)}, count(*) FROM {points} GROUP BY ALL ORDER BY 1, 2"
    return session.rows(select), label, ""


def _bars(session: Session, points: str, request: PlotRequest) -> Reduced:
    """Numbers and times keep their order, and other bars go from the longest down."""
    [(count, series)] = session.rows(f"SELECT count(DISTINCT [x]), count(DISTINCT series) FROM {points}")
    most, is_ordered = MOST_BARS // series, request.x.is_number or request.x.is_time
    found = session.rows(
        f"""SELECT series, coalesce(left(x::VARCHAR, {CELL_CHARACTERS}), '∅'), value, size
        FROM (
            SELECT x, series, {_measure(request)} AS value, count(*) AS size, max(value) OVER (PARTITION BY x) AS top
            FROM {points} GROUP BY x, series
        )
        QUALIFY dense_rank() OVER (ORDER BY top DESC, x) <= {most}
        ORDER BY {"" if is_ordered else "top DESC,"} x, series"""
    )
    return found, request.x.name, f"the {most} longest of {count:,} bars" * (count > most)


def _sample(session: Session, points: str, request: PlotRequest) -> Reduced:
    count = session.value(f"SELECT count(*) FROM {points}")
    # Rows with the same values are numbered, so that they are drawn one by one and not all or none.
    found = session.rows(
        f"""SELECT series, x, y, 1 FROM {points}
        ORDER BY hash(series, x, y, row_number() OVER (PARTITION BY series, x, y)) LIMIT {MOST_POINTS}"""
    )
    return sorted(found), request.x.name, f"a sample of {MOST_POINTS:,} of {count:,} rows" * (count > MOST_POINTS)


def _series(found: list[tuple[Any, ...]]) -> tuple[Series, ...]:
    series: dict[str, Series] = {}
    for name, x, y, _ in found:
        each = series.setdefault(name, Series(name, [], []))
        each.x.append(x.isoformat() if hasattr(x, "isoformat") else x)
        each.y.append(y)
    return tuple(series.values())
