"""The row under a header, which may be its second half, or units."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate

from workbench.errors import Fix
from workbench.ingest.formats.header import Record
from workbench.ingest.formats.totals import TOTAL
from workbench.ingest.job import Job, shown
from workbench.ingest.values.meanings import NO_VALUE
from workbench.ingest.values.numbers import FIGURE

_YEAR = re.compile(r"(19|20)\d\d")
_UNIT = re.compile(
    r"(?i)[(\[].+[)\]]|(in )?([%$€£¥#]|usd|eur|gbp|chf|kg|lbs?|[kcm]m|°[cf]|min|(day|week|month|year|unit)s|pcs)"
)


def whole_header(job: Job, rows: list[Record]) -> Record:
    """The header, numbered as its last row. `rows` begin with what seems to be the header."""
    if not job.kind.is_survey and (last := _last_of_survey_header(rows)):
        job.note("Passed over the questions' wording under the header.")
        return replace(last, cells=rows[0].cells)
    top, body = rows[0], [row for row in rows[2:] if len(row.cells) == len(rows[0].cells)]
    if not body or len(rows[1].cells) != len(top.cells):
        return top
    upper, lower = ([text.strip() for text in row.cells] for row in rows[:2])
    if any(FIGURE.match(text) and not _YEAR.fullmatch(text) for text in lower):
        return top
    columns = list(zip(*([text.strip() for text in row.cells] for row in body), strict=True))
    over_figures = [text for text, column in zip(lower, columns, strict=True) if text and _holds_figures(column)]
    words = [text for text in over_figures if text not in NO_VALUE and not _YEAR.fullmatch(text)]
    has_no_label = lower[0] in ("", "-") and all(columns[0][:-1])
    # A merged cell is saved as its text and then blanks, or as the same text again.
    is_merged = any(
        upper[at] in ("", upper[at - 1])
        and lower[at]
        and sum(map(bool, columns[at])) > (0 if has_no_label else len(body) / 2)
        for at in range(1, len(upper))
    )
    if is_merged and (words or (has_no_label and over_figures)):
        job.note(f"The header takes two rows, {top.line} and {rows[1].line}.")
        return replace(rows[1], cells=_joined(upper, lower))
    is_unsure = job.kind.is_own_table and job.request.header is None and not any(map(_holds_figures, columns))
    if is_merged and is_unsure and all(lower):
        fix = "Remove it if it is, or else give each column a name of its own."
        raise job.error(f"this may be a row of titles above the header. {fix}", top.line)
    if (words and all(map(_UNIT.fullmatch, words))) or (has_no_label and (words or "-" in over_figures)):
        job.note(f"Passed over the row of units under the header: {shown(', '.join(filter(None, lower)))}.")
        return replace(rows[1], cells=top.cells)
    is_told = job.request.header or job.request.where
    if job.request.kind == "people" and not is_told and len(set(words)) == len(over_figures) > 1:
        fix = "Remove it if it is, or add --header if it is data."
        raise job.error(
            f"this row has words over every column of numbers, and may be a second header. {fix}",
            rows[1].line,
            fixes=[Fix("The row is data", header=True)],
        )
    return top


def _last_of_survey_header(rows: list[Record]) -> Record | None:
    """Qualtrics puts each question's wording under its name, and its newer exports then the question's id."""
    for row in rows[1:3]:
        if row.cells[0].startswith('{"ImportId"'):
            return row
    # `ResponseId` over `Response ID`.
    pairs = zip(rows[0].cells, rows[1].cells if rows[1:] else [], strict=False)
    is_reworded = any(
        " " in lower and upper != lower and upper.lower() == lower.lower().replace(" ", "") for upper, lower in pairs
    )
    return rows[1] if is_reworded else None


def _holds_figures(column: tuple[str, ...]) -> bool:
    values = [text for text in column if text and text not in NO_VALUE and not TOTAL.fullmatch(text)]
    return bool(values) and all(map(FIGURE.match, values))


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    """The lower names where they tell the columns apart, and else each after its group's."""
    names = [name for group, name in zip(upper, lower, strict=True) if group or name]
    if all(names) and len(set(names)) == len(names):
        return lower
    groups: Iterator[str] = accumulate(upper, lambda before, group: group or before)
    return [f"{group} {name}" if name else own for group, name, own in zip(groups, lower, upper, strict=True)]
