"""Tells a file's format from its content, and opens it as a table."""

import re
from pathlib import Path

from workbench.ingest.formats.delimited import read_delimited
from workbench.ingest.formats.header import opening_lines
from workbench.ingest.formats.text import plain_copy, unpacked
from workbench.ingest.formats.typed import read_parquet
from workbench.ingest.job import Job
from workbench.ingest.table import Table

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_XML = re.compile(rb"\s*<(\?xml|graphml|!)")


def open_file(job: Job, path: Path) -> Table:
    with unpacked(job, path) as (content, _):
        start = content.read(200)
    if start.startswith(b"PAR1"):
        return read_parquet(job, path)
    if start.startswith(_WORKBOOKS):
        from workbench.ingest.formats.excel import read_excel

        return read_excel(job, path)
    if job.request.sheet:
        raise job.error("--sheet is for workbooks, and this is not one.")
    if _XML.match(start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")):
        from workbench.ingest.formats.graphml import read_graphml

        _require_network(job, "XML")
        return read_graphml(job, path)
    copy, content_hash = plain_copy(job, path, job.request.encoding or "utf-8")
    return _read_text(job, copy).stating(content_hash=content_hash)


def _read_text(job: Job, copy: Path) -> Table:
    lines = [line.strip() for line in opening_lines(copy) if line.strip() and not line.startswith("%")]
    first = lines[0] if lines else ""
    if any(re.match(r'\[?\s*\{\s*("|$)|\[$', line) for line in lines[:3]):
        from workbench.ingest.formats.json_objects import read_json

        return read_json(job, copy, is_array=first.startswith("["))
    if re.match(r"(?i)\*(vertices|network)\b", first):
        from workbench.ingest.formats.pajek import read_pajek

        _require_network(job, "Pajek")
        return read_pajek(job, copy)
    if job.kind.is_survey and re.fullmatch(r"\d+(\s+\d+){4}", first):
        from workbench.ingest.formats.cho import read_cho

        return read_cho(job, copy)
    return read_delimited(job, copy)


def _require_network(job: Job, format: str) -> None:
    if not job.kind.is_network:
        raise job.error(f"{format} is read only as a network's edges. Save the table as CSV.")


def default_name(path: Path) -> str:
    name = path.name.removesuffix(".gz")
    stem = Path(name).stem
    # KONECT calls its files out.<network>.
    is_konect = stem == "out" and Path(name).suffix not in ("", ".csv", ".tsv", ".txt", ".parquet", ".xlsx", ".jsonl")
    return name.removeprefix("out.") if is_konect else stem
