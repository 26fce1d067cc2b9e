"""A report as a workbook: the findings first, then a sheet per table."""

from collections.abc import Iterator
from typing import BinaryIO

from workbench.render.report import Report
from workbench.render.xlsx import Sheet, sheet_of, write_workbook
from workbench.store.session import Session


def write_report_workbook(session: Session, report: Report, stream: BinaryIO) -> None:
    write_workbook(stream, _sheets(session, report))


def _sheets(session: Session, report: Report) -> Iterator[Sheet]:
    yield Sheet("findings", ("section", "part", "text"), _findings(report))
    for number, section in enumerate(report.sections, start=1):
        for table in section.tables:
            yield sheet_of(session, f"{number} {table.name}", table.select)


def _findings(report: Report) -> Iterator[tuple[str, str, str]]:
    yield from ((report.title, "warning", warning) for warning in report.warnings)
    titles = [f"{number}. {section.title}" for number, section in enumerate(report.sections, start=1)]
    for title, section in zip(titles, report.sections, strict=True):
        marks = "Synthetic data. " * section.is_synthetic + "Stale. " * section.is_stale
        yield title, "verdict", marks + section.finding
        yield from ((title, "note", note) for note in section.notes)
    for title, section in zip(titles, report.sections, strict=True):
        for table in section.tables:
            extent = f"The first {len(table.rows):,} rows" if table.has_more else "All rows"
            yield title, f"sheet {table.name}", f"{table.title}. {extent}. {table.remark}".strip()
        parts = {"method": section.method, "command": section.command, "data": section.data, "run": section.origin}
        yield from ((title, part, text) for part, text in {"left out": section.omissions, **parts}.items() if text)
    yield report.title, "version", f"Written by workbench {report.version}."
