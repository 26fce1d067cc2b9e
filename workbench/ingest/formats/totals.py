"""A spreadsheet's row of totals, and the notes under it."""

import re
from pathlib import Path

from workbench.ingest.formats.header import Record, records
from workbench.ingest.job import Job, shown
from workbench.ingest.table import Table, cell
from workbench.ingest.values.meanings import NO_VALUE
from workbench.ingest.values.numbers import FIGURE, written_number
from workbench.store.quoting import literal

TOTAL = re.compile(r"(?i)((grand )?totals?|sum|summe|gesamt|totale|totaal|合計|总计)\s*:?")
_FOOTNOTE = re.compile(
    r"(?i)((data )?sources?|notes?|quelle) ?: |(exported|generated|downloaded) (on|at|by|from) |[*©]+ "
)
# Shown figures are rounded, so they may not add up exactly.
_ROUNDING = 0.002
_TAIL_BYTES = 100_000


def without_totals(job: Job, table: Table, path: Path, first: Record | None) -> Table:
    """Leave out a first or last row that adds up the others."""
    rows = _last_rows(job, path, table.delimiter or ",")
    while rows and rows[-1].filled == 1 and rows[-1].cells[0] and len(table.columns) > 1:
        if _FOOTNOTE.match((cells := rows.pop().cells)[0]) and len(cells) == len(table.columns):
            job.note(f"Passed over a note under the data: {shown(cells[0])}.")
            table = table.then(where=f"NOT ({_is_row(cells)})")
    for end, row in (("last", rows[-1] if rows else None), ("first", first)):
        if row and len(row.cells) == len(table.columns):
            table = _without_total(job, table, end, row.cells)
    return table


def _last_rows(job: Job, path: Path, delimiter: str) -> list[Record]:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - _TAIL_BYTES))
        lines = file.read().decode(errors="replace").split("\n")[1:]
    # Line by line, because the first may begin inside a quoted cell.
    return [row for line in lines[-200:] for row in records(job, [line], delimiter) if row.filled]


def _is_row(cells: list[str]) -> str:
    return " AND ".join(
        f"trim(coalesce({cell(index)}, '')) = trim({literal(text)})" for index, text in enumerate(cells)
    )


def _without_total(job: Job, table: Table, end: str, cells: list[str]) -> Table:
    filled = [(index, text) for index, text in enumerate(map(str.strip, cells)) if text and text not in NO_VALUE]
    label = filled.pop(0) if filled and TOTAL.fullmatch(filled[0][1]) else None
    # In any other kind, a row without its first cell is left out or refused anyway.
    is_unlabelled = job.kind.is_own_table and not cells[0].strip()
    if not (filled and (label or is_unlabelled) and all(FIGURE.match(text) for _, text in filled)):
        return table
    copies = f"count(*) FILTER ({table.text(label[0])} = {literal(label[1])})" if label else "0"
    [(labelled, *adds_up)] = job.session.rows(
        f"""SELECT {copies}, {", ".join(_adds_up(table.text(index)) for index, _ in filled)}
        FROM (SELECT *, {_is_row(cells)} AS is_total FROM ({table.sql()}))"""
    )
    # Beside its sums, a row that is called a total may hold averages.
    if any(adds_up) if label else all(adds_up):
        job.note(f"Left out the {end} row: the total of the others.")
        return table.then(where=f"NOT ({_is_row(cells)})")
    if label and labelled == 1 and not job.kind.has_free_terms:
        raise job.error(
            f"the {end} row is called {shown(label[1])}, but does not seem to add up the others. "
            "Remove it if it is a total, or move it among the others if it is data."
        )
    return table


def _adds_up(text: str) -> str:
    """SQL for whether the column does so with either decimal mark. One figure that equals another is no sum."""
    return " OR ".join(
        f"""abs(sum({number}) FILTER (NOT is_total) / sum({number}) FILTER (is_total) - 1) < {_ROUNDING}
        AND count(nullif({number}, 0)) > 2"""
        for number in (f"try_cast({written_number(text, mark)} AS DOUBLE)" for mark in ("point", "comma"))
    )
