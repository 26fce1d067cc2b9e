"""Spreadsheets in which text stays text: nothing becomes a formula, a link or a number."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from itertools import chain, islice
from shutil import copyfileobj
from typing import Any, BinaryIO
from uuid import uuid4

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from workbench.errors import DataError
from workbench.render.cells import Heading, headings_of, text_batches
from workbench.scratch import private_folder
from workbench.store.session import Bindings, Session

MOST_ROWS = 1_048_575
MOST_COLUMNS = 16_384
MOST_CHARACTERS = 32_767
# A spreadsheet rounds longer numbers.
_MOST_DIGITS = 15


@dataclass(frozen=True)
class Sheet:
    name: str
    columns: Sequence[str]
    rows: Iterable[Sequence[object]]


def sheet_of(session: Session, name: str, sql: str, bindings: Bindings = None) -> Sheet:
    """A query's rows as a sheet. Write it while the session is open."""
    table = f"sheet_{uuid4().hex}"
    session.execute(f"CREATE TEMP TABLE {table} AS FROM ({sql}\n) LIMIT {MOST_ROWS + 1}", bindings)
    _require_room(session.value(f"SELECT count(*) FROM {table}"), MOST_ROWS, "rows", name)
    headings, types = headings_of(session, f"FROM {table}", None), session.connection.sql(f"FROM {table}").types
    readers = [_reader(heading, type_.id) for heading, type_ in zip(headings, types, strict=True)]

    def rows() -> Iterator[Sequence[object]]:
        for batch in text_batches(session, f"FROM {table}", None):
            yield from ([cell and read(cell) for read, cell in zip(readers, row, strict=True)] for row in batch)
        session.execute(f"DROP TABLE {table}")

    return Sheet(name, [heading.name for heading in headings], rows())


def _reader(heading: Heading, type_id: str) -> Callable[[str], object]:
    """Values come as text, since Python has no type for some of them."""
    if heading.is_number:
        return float if heading.kind == "float" else Decimal
    if type_id == "boolean":
        return "true".__eq__
    return _moment if type_id == "date" or type_id.startswith("timestamp") else str


def _moment(text: str) -> date | str:
    try:
        return date.fromisoformat(text) if len(text) == 10 else datetime.fromisoformat(text).replace(tzinfo=None)
    except ValueError:
        return text


def write_workbook(stream: BinaryIO, sheets: Iterable[Sheet]) -> int:
    """Write the sheets, and return their rows in all. A name that a spreadsheet forbids is made to fit."""
    with private_folder() as folder:
        path = folder / "book.xlsx"
        book = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        # Not the time of writing, so that the same rows give the same bytes.
        book.set_properties({"created": datetime(2000, 1, 1)})
        try:
            count = sum(_write_sheet(book, sheet) for sheet in sheets)
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None
        finally:
            for page in book.worksheets():
                page.row_data_fh.close()
        with path.open("rb") as written:
            copyfileobj(written, stream)
    return count


def _write_sheet(book: Any, sheet: Sheet) -> int:
    _require_room(len(sheet.columns), MOST_COLUMNS, "columns", sheet.name)
    page = book.add_worksheet(_free_name(sheet.name, {each.name.lower() for each in book.worksheets()}))
    styles = {date: book.add_format({"num_format": "yyyy-mm-dd"})}
    styles[datetime] = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
    rows = iter(sheet.rows)
    first = list(islice(rows, 200))
    bold = book.add_format({"bold": True, "bottom": 1})
    for column, name in enumerate(sheet.columns):
        widest = max(len(str(value)) for value in (name, *(row[column] for row in first)))
        page.set_column(column, column, min(widest, 60) + 2)
        _write_text(page, 0, column, name, bold)
    page.freeze_panes(1, 0)
    count = 0
    for count, row in enumerate(chain(first, rows), start=1):
        _require_room(count, MOST_ROWS, "rows", sheet.name)
        for column, value in enumerate(row):
            if isinstance(value, bool):
                page.write_boolean(count, column, value)
            elif isinstance(value, int | float | Decimal) and _is_held_exactly(value):
                page.write_number(count, column, value)
            elif isinstance(value, date) and value.year > 1900:
                page.write_datetime(count, column, value, styles[type(value)])
            elif value is not None:
                _write_text(page, count, column, f"{value:f}" if isinstance(value, Decimal) else str(value))
    return count


def _write_text(page: Any, row: int, column: int, text: str, *style: Any) -> None:
    _require_room(len(text), MOST_CHARACTERS, "characters in a cell", page.name)
    page.write_string(row, column, text, *style)


def _is_held_exactly(number: float | Decimal) -> bool:
    if isinstance(number, float):
        return math.isfinite(number)
    return abs(number) < 10**_MOST_DIGITS and Decimal(f"{float(number):.{_MOST_DIGITS}g}") == number


def _free_name(wanted: str, taken: set[str]) -> str:
    name = stem = re.sub(r"[\[\]:*?/\\'\x00-\x1f]", "_", wanted)[:31] or "sheet"
    number = 1
    while name.lower() in taken:
        number += 1
        name = f"{stem[:26]} {number}"
    return name


def _require_room(count: int, most: int, noun: str, sheet: str) -> None:
    if count > most:
        raise DataError(f"The sheet {sheet!r} needs more than the {most:,} {noun} that xlsx holds. Use csv or parquet.")
