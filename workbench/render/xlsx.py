"""Spreadsheets in which text stays text: nothing becomes a formula, a link or a number."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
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
_DATE_STYLES = {date: {"num_format": "yyyy-mm-dd"}, datetime: {"num_format": "yyyy-mm-dd hh:mm:ss"}}
# The properties of a cell's format, as XlsxWriter names them.
Style = Mapping[str, object]


@dataclass(frozen=True)
class Sheet:
    """A table under a row of headings."""

    name: str
    columns: Sequence[str]
    rows: Iterable[Sequence[object]]

    def __post_init__(self) -> None:
        _require_room(len(self.columns), MOST_COLUMNS, "columns", self.name)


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


class Book:
    """A workbook that is being written. Each sheet takes its rows in order."""

    def __init__(self, workbook: Any) -> None:
        self._workbook = workbook
        self._styles: dict[frozenset[tuple[str, object]], Any] = {}

    def add_sheet(self, name: str) -> Any:
        """A name that a spreadsheet forbids is made to fit."""
        taken = {each.name.lower() for each in self._workbook.worksheets()}
        return self._workbook.add_worksheet(_free_name(name, taken))

    def style(self, properties: Style) -> Any:
        """XlsxWriter's format with these properties."""
        key = frozenset(properties.items())
        if key not in self._styles:
            self._styles[key] = self._workbook.add_format(properties)
        return self._styles[key]

    def write(self, page: Any, row: int, column: int, value: object, properties: Style | None = None) -> None:
        """One cell. A number that a spreadsheet would round is written as text."""
        style = self.style(properties) if properties else None
        if isinstance(value, bool):
            page.write_boolean(row, column, value, style)
        elif isinstance(value, int | float | Decimal) and _is_held_exactly(value):
            page.write_number(row, column, value, style)
        elif isinstance(value, date) and value.year > 1900:
            page.write_datetime(row, column, value, self.style(_DATE_STYLES[type(value)]))
        elif value is not None:
            text = f"{value:f}" if isinstance(value, Decimal) else str(value)
            _require_room(len(text), MOST_CHARACTERS, "characters in a cell", page.name)
            page.write_string(row, column, text, style)


@contextmanager
def writing_book(stream: BinaryIO) -> Iterator[Book]:
    """A workbook that goes to `stream` once it is whole."""
    with private_folder() as folder:
        path = folder / "book.xlsx"
        workbook = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        # Not the time of writing, so that the same rows give the same bytes.
        workbook.set_properties({"created": datetime(2000, 1, 1)})
        try:
            yield Book(workbook)
            workbook.close()
        except FileCreateError as error:
            raise error.args[0] from None
        finally:
            for page in workbook.worksheets():
                page.row_data_fh.close()
        with path.open("rb") as written:
            copyfileobj(written, stream)


def write_workbook(stream: BinaryIO, sheets: Iterable[Sheet]) -> int:
    """Write the sheets, and return their rows in all."""
    with writing_book(stream) as book:
        return sum(_write_sheet(book, sheet) for sheet in sheets)


def _write_sheet(book: Book, sheet: Sheet) -> int:
    page = book.add_sheet(sheet.name)
    rows = iter(sheet.rows)
    first = list(islice(rows, 200))
    for column, name in enumerate(sheet.columns):
        widest = max(len(str(value)) for value in (name, *(row[column] for row in first)))
        page.set_column(column, column, min(widest, 60) + 2)
        book.write(page, 0, column, name, {"bold": True, "bottom": 1})
    page.freeze_panes(1, 0)
    count = 0
    for count, row in enumerate(chain(first, rows), start=1):
        _require_room(count, MOST_ROWS, "rows", sheet.name)
        for column, value in enumerate(row):
            book.write(page, count, column, value)
    return count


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
