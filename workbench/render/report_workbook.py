"""A report as a workbook: a linked summary, the lists to act on, and then the evidence on two sheets."""

from collections.abc import Iterator, Sequence
from textwrap import wrap
from typing import Any, BinaryIO

from workbench.render.report import Excerpt, Report, Section
from workbench.render.report_numbers import number_formats
from workbench.render.xlsx import Book, sheet_of, writing_book
from workbench.store.session import Session

_TITLE = {"bold": True, "font_size": 16}
_HEADING = {"bold": True, "font_size": 12}
_HEADER = {"bold": True, "font_color": "#FFFFFF", "bg_color": "#1F4E6B", "valign": "top"}
_QUIET = {"font_color": "#59636E"}
_WRAPPED = {"text_wrap": True, "valign": "top", "bottom": 1, "bottom_color": "#D8DDE2"}
_LINK = {**_WRAPPED, "font_color": "#005F96", "underline": 1}
_SUMMARY_WIDTHS = {
    "Question": 32,
    "About": 22,
    "Answer": 62,
    "What to do": 36,
    "Evidence": 12,
    "List to act on": 24,
    "Figures": 9,
    "Method": 9,
}
_NOTES_WIDTHS = {"Question": 46, "Part": 26, "Text": 110}
# In points.
_LINE_HEIGHT, _MOST_HEIGHT = 15, 409
# A sheet, and a row in it.
_Place = tuple[Any, int]


def write_report_workbook(session: Session, report: Report, stream: BinaryIO) -> None:
    """Write it while the session that made the report is open."""
    numbered = list(enumerate(report.sections, start=1))
    with writing_book(stream) as book:
        summary = book.add_sheet("Summary")
        lists: dict[int, _Place] = {}
        for number, section in numbered:
            for table in section.tables:
                if table.is_action or not section.question:
                    lists[number] = (book.add_sheet(f"{number} {table.name}"), 0)
                    _write_list(book, lists[number][0], session, table)
        figures, notes = _write_figures(book, session, numbered), _write_notes(book, report, numbered)
        _write_summary(book, summary, report, [lists, figures, notes])


def _write_summary(book: Book, page: Any, report: Report, places: list[dict[int, _Place]]) -> None:
    page.hide_gridlines(2)
    page.set_landscape()
    page.fit_to_pages(1, 0)
    page.set_row(0, 26)
    book.write(page, 0, 0, report.title, _TITLE)
    for row, warning in enumerate(report.warnings, start=1):
        book.write(page, row, 0, warning, {"bold": True, "font_color": "#7A5400"})
    row = len(report.warnings) + 2
    _write_header(book, page, row, _SUMMARY_WIDTHS)
    for number, section in enumerate(report.sections, start=1):
        row += 1
        is_marked = section.is_synthetic and not report.is_all_synthetic
        answer = " ".join([section.answer or section.omissions or section.summary, *section.cautions])
        texts = (
            f"{number}. {section.heading}",
            section.subject,
            "Synthetic data. " * is_marked + "Stale. " * section.is_stale + answer,
            section.advice,
            section.evidence.capitalize(),
        )
        _fit_row(page, row, texts, _SUMMARY_WIDTHS)
        for column, text in enumerate(texts):
            book.write(page, row, column, text, {**_WRAPPED, "bold": column in (0, 3)})
        for column, (label, found) in enumerate(zip(("", "Figures", "Method"), places, strict=True), start=len(texts)):
            if number in found:
                target, at = found[number]
                link = f"internal:'{target.name}'!A{at + 1}"
                page.write_url(row, column, link, book.style(_LINK), label or target.name)
            else:
                why = "Left out: names people" * (section.is_list_left_out and not label)
                book.write(page, row, column, why, {**_WRAPPED, **_QUIET})
    key = [f"{name.capitalize()}: {text}" for name, text in report.key.items()]
    for at, text in enumerate([*key, report.remark], start=row + 2):
        book.write(page, at, 0, text, _QUIET)


def _write_header(book: Book, page: Any, row: int, widths: dict[str, int]) -> None:
    for column, (name, width) in enumerate(widths.items()):
        page.set_column(column, column, width)
        book.write(page, row, column, name, _HEADER)
    page.freeze_panes(row + 1, 0)


def _fit_row(page: Any, row: int, texts: Sequence[str], widths: dict[str, int]) -> None:
    """Not every program fits a row to its wrapped text. This leaves room for a wider font."""
    lines = (
        sum(len(wrap(line, width * 4 // 5)) for line in text.splitlines())
        for text, width in zip(texts, widths.values(), strict=False)
    )
    page.set_row(row, min(max(lines) * _LINE_HEIGHT + 6, _MOST_HEIGHT))


def _write_list(book: Book, page: Any, session: Session, table: Excerpt) -> None:
    """A plain table from the first cell, so that it can be sorted, filtered and imported."""
    for at, (heading, format) in enumerate(zip(table.headings, number_formats(table), strict=True)):
        cells = (format.spell(cell) if format else cell for row in table.rows[:200] if (cell := row[at]))
        # A filter's button covers the end of a heading.
        page.set_column(at, at, min(max([len(heading.name) + 2, *map(len, cells)]), 90) + 2)
    page.freeze_panes(1, 0)
    page.autofilter(0, 0, len(table.rows), len(table.headings) - 1)
    _write_table(book, page, 0, session, table)


def _write_table(book: Book, page: Any, top: int, session: Session, table: Excerpt) -> None:
    for column, heading in enumerate(table.headings):
        book.write(page, top, column, heading.name, {**_HEADER, "align": "right" if heading.is_number else "left"})
    styles = [{"num_format": format.in_spreadsheet} if format else None for format in number_formats(table)]
    for row, values in enumerate(sheet_of(session, table.name, table.select).rows, start=top + 1):
        for column, value in enumerate(values):
            book.write(page, row, column, value, styles[column])


def _write_figures(book: Book, session: Session, numbered: list[tuple[int, Section]]) -> dict[int, _Place]:
    """The tables behind the answers, one below the other."""
    tables = [
        (*each, table) for each in numbered if each[1].question for table in each[1].tables if not table.is_action
    ]
    if not tables:
        return {}
    page, row = book.add_sheet("Figures"), 0
    places: dict[int, _Place] = {}
    page.set_column(0, 1, 26)
    page.set_column(2, max(2, *(len(table.headings) for *_, table in tables)), 18)
    for number, section, table in tables:
        places.setdefault(number, (page, row))
        book.write(page, row, 0, _name(number, section), _HEADING)
        book.write(page, row + 1, 0, _described(table), _QUIET)
        _write_table(book, page, row + 2, session, table)
        row += len(table.rows) + 5
    return places


def _write_notes(book: Book, report: Report, numbered: list[tuple[int, Section]]) -> dict[int, _Place]:
    page, row, places = book.add_sheet("Notes"), 0, {}
    _write_header(book, page, row, _NOTES_WIDTHS)
    for number, section in numbered:
        places[number] = (page, row + 1)
        for part, text in _notes(section):
            row += 1
            texts = (_name(number, section), part, text)
            _fit_row(page, row, texts, _NOTES_WIDTHS)
            for column, each in enumerate(texts):
                book.write(page, row, column, each, _WRAPPED)
    book.write(page, row + 2, 0, f"Written by workbench {report.version}.", _QUIET)
    return places


def _notes(section: Section) -> Iterator[tuple[str, str]]:
    yield from (("note", note) for note in section.notes)
    for table in section.tables:
        meanings = (f"{name}: {meaning}" for name, meaning in table.meanings.items())
        yield f"table {table.name}", "\n".join([_described(table), *meanings])
    parts = {"method": section.method, "command": section.command, "data": section.data, "run": section.origin}
    yield from ((part, text) for part, text in {"left out": section.omissions, **parts}.items() if text)


def _name(number: int, section: Section) -> str:
    return f"{number}. {section.heading}" + f" ({section.subject})" * bool(section.subject)


def _described(table: Excerpt) -> str:
    extent = f"The first {len(table.rows):,} rows" if table.has_more else "All rows"
    return f"{table.title}. {extent}. {table.remark}".strip()
