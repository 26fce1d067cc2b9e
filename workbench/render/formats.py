"""Rows to stdout."""

import csv
import json
import sys
from enum import StrEnum

from workbench.store.session import Session
from workbench.words import printable


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


def write_rows(session: Session, sql: str, format: Format | None) -> None:
    rows = session.rows(sql)
    names = [column[0] for column in session.connection.description]
    format = format or (Format.TABLE if sys.stdout.isatty() else Format.CSV)
    if format is Format.JSON:
        print(json.dumps([dict(zip(names, row, strict=True)) for row in rows], default=str))
    elif format is Format.CSV:
        csv.writer(sys.stdout, lineterminator="\n").writerows([names, *rows])
    else:
        cells = [[printable(str(value)) for value in row] for row in (names, *rows)]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        for line in cells:
            print("  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)))
