"""The rows that a spreadsheet has around its data: a header's second row, units, and totals."""

import re
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

from workbench.ingest.formats.header import Record, records
from workbench.ingest.job import Job, shown
from workbench.ingest.table import Table, cell
from workbench.ingest.values.meanings import NO_VALUE
from workbench.ingest.values.numbers import written_number
from workbench.store.quoting import literal

# A number or a date, perhaps after a sign or a currency.
_FIGURE = re.compile(r"(\W*|[A-Z]{3} )\d")
_YEAR = re.compile(r"(19|20)\d\d")
_UNIT = re.compile(
    r"(?i)[(\[].+[)\]]|(in )?([%$€£¥#]|usd|eur|gbp|chf|kg|lbs?|[kcm]m|°[cf]|min|(day|week|month|year|unit)s|pcs)"
)
_TOTAL = re.compile(r"(?i)((grand )?totals?|sum|summe|gesamt|totale|totaal|合計|总计)\s*:?")
# Shown figures are rounded, so they may not add up exactly.
_ROUNDING = 0.002
_TAIL_BYTES = 100_000


def whole_header(job: Job, rows: list[Record]) -> Record:
    """The header, numbered as its last row. `rows` begin with what seems to be the header."""
    top, body = rows[0], [row for row in rows[2:] if len(row.cells) == len(rows[0].cells)]
    if not body or len(rows[1].cells) != len(top.cells):
        return top
    upper, lower = ([text.strip() for text in row.cells] for row in rows[:2])
    if any(_FIGURE.match(text) and not _YEAR.fullmatch(text) for text in lower):
        return top
    columns = list(zip(*([text.strip() for text in row.cells] for row in body), strict=True))
    over_figures = [text for text, column in zip(lower, columns, strict=True) if text and _holds_figures(column)]
    words = [text for text in over_figures if text not in NO_VALUE and not _YEAR.fullmatch(text)]
    has_no_label = lower[0] in ("", "-") and all(columns[0][:-1])
    # A merged cell is saved as its text and then blanks, or as the same text again.
    is_merged = any(
        upper[at] in ("", upper[at - 1]) and lower[at] and sum(map(bool, columns[at])) * 2 > len(body)
        for at in range(1, len(upper))
    )
    if is_merged and (words or (has_no_label and over_figures)):
        job.note(f"The header takes two rows, {top.line} and {rows[1].line}.")
        return replace(rows[1], cells=_joined(upper, lower))
    is_unsure = job.request.kind == "table" and job.request.header is None and not any(map(_holds_figures, columns))
    if is_merged and is_unsure and all(lower):
        fix = "Remove it if it is, or else give each column a name of its own."
        raise job.error(f"this may be a row of titles above the header. {fix}", top.line)
    if (words and all(map(_UNIT.fullmatch, words))) or (has_no_label and (words or "-" in over_figures)):
        job.note(f"Passed over the row of units under the header: {shown(', '.join(filter(None, lower)))}.")
        return replace(rows[1], cells=top.cells)
    return top


def _holds_figures(column: tuple[str, ...]) -> bool:
    values = [text for text in column if text and text not in NO_VALUE and not _TOTAL.fullmatch(text)]
    return bool(values) and all(map(_FIGURE.match, values))


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    """The lower names where they tell the columns apart, and else each after its group's."""
    names = [name for group, name in zip(upper, lower, strict=True) if group or name]
    if all(names) and len(set(names)) == len(names):
        return lower
    groups = accumulate(upper, lambda before, group: group or before)
    return [f"{group} {name}" if name else own for group, name, own in zip(groups, lower, upper, strict=True)]


def without_totals(job: Job, table: Table, path: Path, first: Record | None) -> Table:
    """Leave out a first or last row that adds up the others."""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - _TAIL_BYTES))
        last = file.read().rstrip(b" \t\n,;|").rpartition(b"\n")[2].decode(errors="replace")
    ends = {"last": next(records(job, [last], table.delimiter or ","), None), "first": first}
    for end, row in ends.items():
        cells = [text.strip() for text in row.cells] if row else []
        filled = [(index, text) for index, text in enumerate(cells) if text and text not in NO_VALUE]
        label = filled.pop(0) if filled and _TOTAL.fullmatch(filled[0][1]) else None
        is_likely = filled and (label or not cells[0]) and all(_FIGURE.match(text) for _, text in filled)
        if is_likely and len(cells) <= len(table.columns):
            table = _without_total(job, table, end, label, [index for index, _ in filled], cells)
    return table


def _without_total(
    job: Job, table: Table, end: str, label: tuple[int, str] | None, figures: list[int], cells: list[str]
) -> Table:
    is_total = " AND ".join(
        f"trim(coalesce({cell(index)}, ''), ' \t') = {literal(text)}" for index, text in enumerate(cells)
    )
    checks = []
    for index in figures:
        numbers = (f"try_cast({written_number(table.text(index), mark)} AS DOUBLE)" for mark in ("point", "comma"))
        checks.append(
            " OR ".join(
                f"""abs(sum({number}) FILTER (NOT is_total) / sum({number}) FILTER (is_total) - 1) < {_ROUNDING}
                AND count(nullif({number}, 0)) > 2"""
                for number in numbers
            )
        )
    copies = f"count(*) FILTER ({table.text(label[0])} = {literal(label[1])})" if label else "0"
    [(labelled, *adds_up)] = job.session.rows(
        f"SELECT {copies}, {', '.join(checks)} FROM (SELECT *, {is_total} AS is_total FROM ({table.sql()}))"
    )
    # Beside its sums, a row that is called a total may hold averages.
    if any(adds_up) if label else all(adds_up):
        job.note(f"Left out the {end} row: the total of the others.")
        return table.then(where=f"NOT ({is_total})")
    if label and labelled == 1 and job.request.kind != "searches":
        raise job.error(
            f"the {end} row is called {shown(label[1])}, but does not seem to add up the others. "
            "Remove it if it is a total, or move it among the others if it is data."
        )
    return table
