"""Writes a query's rows in any format, a batch at a time."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import BinaryIO

from workbench.errors import UsageError
from workbench.store.results import Table
from workbench.store.session import Bindings, Session
from workbench.words import listed

TERMINAL_ROWS = 40


class Format(StrEnum):
    """How rows are written."""

    TABLE = "table"
    CSV = "csv"
    TSV = "tsv"
    JSON = "json"
    JSONL = "jsonl"
    MARKDOWN = "markdown"
    PARQUET = "parquet"
    XLSX = "xlsx"


def format_of(path: Path) -> Format:
    """The format that a file's name asks for."""
    formats = {suffix_of(format): format for format in Format} | {".ndjson": Format.JSONL}
    if path.suffix.lower() not in formats:
        raise UsageError(
            f"The name {path.name} gives no format. End it in {listed(list(formats), 'or')}, or use --format."
        )
    return formats[path.suffix.lower()]


def suffix_of(format: Format) -> str:
    """The ending of a file's name in this format."""
    return {Format.MARKDOWN: ".md", Format.TABLE: ".txt"}.get(format, f".{format}")


def write_rows(
    session: Session,
    sql: str,
    format: Format | None,
    bindings: Bindings = None,
    *,
    to: BinaryIO | None = None,
    most_rows: int = TERMINAL_ROWS,
    declared: Table | None = None,
) -> int:
    """Write the rows of one SELECT to `to` or stdout, and return how many were read.

    Only a table at a terminal is cut: to its width, and to `most_rows` unless that is 0. There `declared`
    says which of a result's columns are shares.
    """
    with _stream(to) as stream:
        format = format or (Format.TABLE if stream.isatty() else Format.CSV)
        if format in (Format.PARQUET, Format.XLSX) and stream.isatty():
            raise UsageError(f"A terminal cannot show {format}. Send it to a file, as in `> result.{format}`.")
        if format is Format.XLSX:
            from workbench.render.xlsx import sheet_of, write_workbook

            return write_workbook(stream, [sheet_of(session, "result", sql, bindings)])
        if format is Format.MARKDOWN:
            from workbench.render.markdown_rows import write_markdown

            return write_markdown(session, sql, bindings, stream)
        if format is Format.TABLE:
            from workbench.render.table import write_table

            return write_table(session, sql, bindings, stream, most_rows, declared)
        from workbench.render.copying import copy_rows

        return copy_rows(session, sql, bindings, format.value, stream)


@contextmanager
def _stream(given: BinaryIO | None) -> Iterator[BinaryIO]:
    if given is not None:
        yield given
        return
    sys.stdout.flush()
    # Python's own stream may be unbuffered, and then writes only part of what a full disk is given, silently.
    with open(sys.stdout.fileno(), "wb", closefd=False) as stream:
        yield stream
