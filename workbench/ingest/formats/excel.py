"""Workbooks. A sheet is written out as CSV, so that titles and headers are found as in any other file."""

import io
import re
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path

import fastexcel
import polars as pl

from workbench.errors import Fix, UsageError, describe_unknown
from workbench.ingest import limits
from workbench.ingest.formats.delimited import read_delimited
from workbench.ingest.formats.text import new_file, plain_copy
from workbench.ingest.job import Job, shown
from workbench.ingest.matching import recognised
from workbench.ingest.table import Table
from workbench.words import listed

# A script may write a formula without its result. A formula whose result is empty text has a type.
_UNCOMPUTED_CELL = re.compile(
    rb'<(\w+:|)c((?: (?!t=)[\w:]+="[^"]*")*)(?: t="n")?><\1f\b[^<>]*(?:/>|>[^<]*</\1f>)(?:<\1v ?/>|<\1v></\1v>)?</\1c>'
)
_UNCOMPUTED = "#FORMULA"


def read_excel(job: Job, path: Path) -> Table:
    """The one sheet that holds the data, or that --sheet names."""
    try:
        # Given a path, the library would judge the format by the name.
        workbook = fastexcel.read_excel(
            _with_errors_as_text(job, path) if zipfile.is_zipfile(path) else path.read_bytes()
        )
        rows = _cells(job, workbook, _sheet(job, workbook))
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, NotImplementedError):
        raise job.error("this is no readable workbook. Save the table as xlsx or CSV.") from None
    with new_file(job) as file:
        rows.write_csv(file.name, include_header=False)
    copy, content_hash = plain_copy(job, Path(file.name), "utf-8")
    table = replace(read_delimited(job, copy, ","), unit="row")
    uncomputed = tuple(table.name(at) for at, cells in enumerate(rows[:, : len(table.columns)]) if _UNCOMPUTED in cells)
    return table.stating(content_hash=content_hash, uncomputed=uncomputed)


def _with_errors_as_text(job: Job, path: Path) -> bytes:
    """The library reads a cell such as #DIV/0! as empty. As text it makes a bad row, as it does in a CSV file."""
    with zipfile.ZipFile(path) as archive, zipfile.ZipFile(copy := io.BytesIO(), "w") as changed:
        if sum(member.file_size for member in archive.infolist()) > limits.WORKBOOK_BYTES:
            raise job.error(f"it unpacks to over {limits.WORKBOOK_BYTES / 1e9:g} GB. Save the sheet as CSV.")
        for name in archive.namelist():
            content = archive.read(name)
            if name.endswith(".xml") and b' t="e"' in content:
                content = re.sub(rb'(<(?:\w+:)?c\b[^<>]*) t="e"', rb'\1 t="str"', content)
            if name.endswith(".xml"):
                content = _UNCOMPUTED_CELL.sub(
                    rb'<\1c\2 t="str"><\1v>' + _UNCOMPUTED.encode() + rb"</\1v></\1c>", content
                )
            changed.writestr(name, content)
    return copy.getvalue()


def _sheet(job: Job, workbook: fastexcel.ExcelReader) -> str:
    names = workbook.sheet_names
    if (asked := job.request.sheet) and asked not in names:
        raise UsageError(f"{job.label}: {describe_unknown('sheet', asked, names)}")
    if asked or len(names) == 1:
        return asked or names[0]
    merits = {}
    for name in names:
        sheet = workbook.load_sheet(name, header_row=None, n_rows=40, dtypes="string")
        if sheet.visible == "visible" and sheet.height:
            rows = sheet.to_polars().fill_null("").rows()
            merits[name] = max(recognised(job, row) for row in rows) > 0
    likely = [name for name in merits if merits[name]] or list(merits) or names[:1]
    if len(likely) > 1:
        fix = job.fix("Choose one with --sheet.", "Save the one to read as a file of its own.")
        raise job.error(
            f"it has the sheets {listed([shown(name) for name in likely])}. {fix}",
            fixes=[Fix(f"Read {name}", sheet=name) for name in likely],
        )
    job.note(f"Read the sheet {shown(likely[0])}.")
    return likely[0]


def _cells(job: Job, workbook: fastexcel.ExcelReader, name: str) -> pl.DataFrame:
    def load(dtype: fastexcel.DType) -> pl.DataFrame:
        sheet = workbook.load_sheet(name, header_row=None, skip_rows=0, schema_sample_rows=None, dtypes=dtype)
        if sheet.height * sheet.width > limits.WORKBOOK_CELLS:
            raise job.error(f"the sheet spans over {limits.WORKBOOK_CELLS:,} cells. Save it as CSV.")
        return sheet.to_polars()

    # As text the library rounds numbers to nine decimals, and as numbers it loses the text.
    texts, numbers = load("string"), load("float")
    return pl.DataFrame(
        pl.select(pl.when(text.cast(pl.Float64, strict=False) != number).then(number.cast(pl.String)).otherwise(text))
        .to_series()
        .alias(text.name)
        for text, number in zip(texts, numbers, strict=True)
    )
