"""CSV, TSV and whitespace-separated text."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from unicodedata import normalize

from workbench.ingest import limits, rejects
from workbench.ingest.formats import edge_lists, matrix
from workbench.ingest.formats.header import Record, find_delimiter, from_header, opening_lines, records
from workbench.ingest.formats.subheader import whole_header
from workbench.ingest.formats.text import read_csv, single_spaced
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
    rows = from_header(job, opening)
    first, has_header = rows[0], job.request.header is not False
    if job.kind.is_network:
        if matrix.is_matrix(job, rows):
            return matrix.read_matrix(job, path, delimiter, rows)
        is_directed = edge_lists.stated_direction(job, lines[: first.line - 1])
        has_header = edge_lists.has_header(job, rows)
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
    options = f"""delim = {literal(delimiter)}, quote = '"', escape = '"', skip = {skip}, store_rejects = true,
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
    return table


def check_width(job: Job, width: int) -> None:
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
