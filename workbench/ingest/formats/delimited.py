"""CSV, TSV and whitespace-separated text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import dropwhile
from pathlib import Path
from unicodedata import normalize

from workbench.ingest import limits, rejects
from workbench.ingest.formats import edge_lists, matrix
from workbench.ingest.formats.header import Record, find_delimiter, from_header, opening_lines, records
from workbench.ingest.formats.subheader import whole_header
from workbench.ingest.formats.text import read_csv, single_spaced, table_of
from workbench.ingest.formats.totals import without_totals
from workbench.ingest.job import Job
from workbench.ingest.table import Table, cell
from workbench.store.quoting import literal
from workbench.words import counted


def read_delimited(job: Job, path: Path, delimiter: str | None = None) -> Table:
    """`path` is a plain copy."""
    lines = opening_lines(path)
    delimiter = delimiter or find_delimiter(job, lines)
    if delimiter == " ":
        path = single_spaced(job, path)
        lines = opening_lines(path)
    opening = list(records(job, lines, delimiter))
    rows = _ons_series(opening) or from_header(job, opening)
    first, has_header = rows[0], job.request.header is not False
    if job.kind.is_network:
        if matrix.is_matrix(job, rows):
            return matrix.read_matrix(job, path, delimiter, rows)
        is_directed = edge_lists.stated_direction(job, lines[: first.line - 1])
        if delimiter == " " and first.cells[2:] and first.cells[2].startswith("{"):
            return edge_lists.read_with_dicts(job, path, first)
        has_header = edge_lists.has_header(job, rows)
        if not has_header and job.request.wide:
            return _ragged(job, path, delimiter, first).stating(is_directed=is_directed)
        if not has_header and is_directed is None:
            edge_lists.refuse_misreadings(job, path, rows)
            edge_lists.refuse_other_ends(job, path, delimiter, rows)
    check_width(job, len(first.cells))
    if titles := sum(bool(record.filled) for record in opening[: first.number - 1]):
        job.note(f"Passed over {counted(titles, 'line')} above the {'header' if has_header else 'data'}.")
    header = whole_header(job, rows) if has_header else first
    names = [normalize("NFC", " ".join(text.split())) for text in header.cells]
    if not has_header:
        names = [f"column{place}" for place in range(1, len(names) + 1)]
    elif (
        rows[1:] and all(len(row.cells) == len(names) + 1 and row.cells[-1] for row in rows[1:]) and _are_numbered(rows)
    ):
        names.insert(0, "")
    skip = header.number - (not has_header)
    quote = literal("" if job.request.quotes is False else '"')
    options = f"""delim = {literal(delimiter)}, quote = {quote}, escape = {quote}, skip = {skip}, store_rejects = true,
        rejects_table = '{rejects.UNSPLIT}', rejects_scan = '{rejects.SCANS}', rejects_limit = {limits.BAD_ROWS + 1}"""
    cells = [cell(index) for index in range(len(names))]
    table = Table(
        tuple(names),
        read_csv(path, dict.fromkeys(cells, "VARCHAR"), options),
        delimiter=delimiter,
        find_lines=partial(_find_lines, job, path, delimiter, skip, len(names)),
    )
    is_row = f"CASE WHEN _c0 >= '!' THEN true ELSE trim(concat({', '.join(cells)}), ' \t') <> '' END"
    if has_header and len(names) > 1:
        # Files that were joined end to end repeat their header.
        same = [f"coalesce({name}, '') = {literal(text)}" for name, text in list(zip(cells, first.cells, strict=False))]
        is_row += f" AND NOT ({' AND '.join(same[:6])})"
    first_row = next((row for row in rows if row.number > skip), None)
    table = without_totals(job, table.then(where=is_row), path, first_row)
    if job.kind.is_network:
        fields = edge_lists.fields_by_position(job, rows, has_header)
        return replace(table, fields=fields).stating(is_directed=is_directed)
    return table.stating(titles="".join(lines[: first.line - 1]))


def _ons_series(opening: list[Record]) -> list[Record]:
    """The ONS puts a series' title, code and notes where a header would be. Its rows, under a header, or none."""
    rows = [record for record in opening if record.filled]
    if [record.cells[0] for record in rows[:2]] != ["Title", "CDID"]:
        return []
    data = list(dropwhile(lambda record: not re.match(r"\d{4}\b", record.cells[0]), rows))
    return [Record(data[0].number - 1, data[0].line - 1, ["period", *rows[1].cells[1:]]), *data] if data else []


def _ragged(job: Job, path: Path, delimiter: str, first: Record) -> Table:
    """An adjacency list, whose rows are as long as each person's contacts are many."""

    def rows() -> Iterator[Record]:
        with path.open(encoding="utf-8") as text:
            yield from (row for row in records(job, text, delimiter) if row.number >= first.number and row.filled)

    check_width(job, width := max(len(row.cells) for row in rows()))
    padded = ([row.line, *row.cells, *[None] * (width - len(row.cells))] for row in rows())
    return table_of(job, [f"column{place}" for place in range(1, width + 1)], padded)


def check_width(job: Job, width: int) -> None:
    """Refuse more columns than the limit."""
    if width > limits.COLUMNS:
        raise job.error(f"there are {width:,} columns, over the limit of {limits.COLUMNS:,}. Split the file.")


def _are_numbered(rows: list[Record]) -> bool:
    """Whether the rows open with R's row numbers, which have no name in the header."""
    return len(rows) > 2 and all(row.cells[0] == str(place) for place, row in enumerate(rows[1:], 1))


def _find_lines(
    job: Job, path: Path, delimiter: str, skip: int, width: int, rows: Sequence[int], unsplit: Sequence[int]
) -> tuple[list[int], list[int]]:
    """DuckDB counts neither empty lines among its rows, nor quoted line breaks among its records."""
    row_lines, record_lines = dict.fromkeys(rows, 0), dict.fromkeys(unsplit, 0)
    row, last_row, last_record = 0, max(rows, default=0), max(unsplit, default=0)
    with path.open(encoding="utf-8") as text:
        for record in records(job, text, delimiter):
            if record.number in record_lines:
                record_lines[record.number] = record.line
            elif record.number > skip and (record.cells or width == 1):
                row += 1
                if row in row_lines:
                    row_lines[row] = record.line
            if row >= last_row and record.number >= last_record:
                break
    return list(row_lines.values()), [line or number for number, line in record_lines.items()]
