"""Tells a file's format from its content, and opens it as a table."""

import re
import shutil
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from workbench.errors import Fix, UsageError, describe_unknown
from workbench.ingest import limits
from workbench.ingest.formats.delimited import read_delimited
from workbench.ingest.formats.header import opening_lines
from workbench.ingest.formats.text import plain_copy, unpacked
from workbench.ingest.formats.typed import read_parquet
from workbench.ingest.job import Job, shown, some
from workbench.ingest.table import Table

# How files begin.
_STATISTICAL = {
    "Stata": rb"<stata_dta>|[h-s][\x01\x02]\x01",
    "SPSS": rb"\$FL[23]",
    "SAS": rb"\0{12}\xc2\xea\x81\x60",
    "SAS transport": rb"HEADER RECORD\*{7}LIB",
    "R": rb"(RDX[23]\n)?X\n\0\0\0[\x02\x03]",
}
_UNREAD = {
    "a SQLite database": rb"SQLite format 3\0",
    "a DuckDB database": rb".{8}DUCK.\0",
    "an Access database": rb"\0\x01\0\0Standard (Jet|ACE)",
    "a PDF": rb"%PDF-",
    "an Arrow or Feather file": rb"ARROW1\0|FEA1.*\0",
    "an Avro file": rb"Obj\x01",
    "an ORC file": rb"ORC.*\0",
    "an HDF5 or NetCDF file": rb"\x89HDF|CDF[\x01\x02]",
    "a MATLAB file": rb"MATLAB \d\.\d MAT-file",
    "a NumPy array": rb"\x93NUMPY",
    "a Python pickle": rb"\x80[\x02-\x05]",
    "an SPSS portable file": rb".{40}ASCII SPSS PORT FILE",
    "a 7z, RAR, tar or Zstandard archive": rb"7z\xbc\xaf|Rar!\x1a|.{257}ustar(\x0000|  \0)|\x28\xb5\x2f\xfd",
    "an image": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a",
    "a web page": rb"(\xef\xbb\xbf)?\s*(?i:<!doctype html|<html)",
}
_UNREAD_TEXT = {
    "UCINET DL": r"(?i)dl\b[\s,]*n[rcm]?\s*=?\s*\d",
    "Graphviz DOT": r'(?i)(strict\s+)?(di)?graph\s*("[^"]*"|\w+)?\s*\{',
    "GUESS GDF": r"nodedef>",
    "Netdraw VNA": r"(?i)\*(node|tie) data",
    "Weka ARFF": r"(?i)@relation\s",
}
_XML = re.compile(rb"\s*<(\?xml|graphml|gexf|!)")
_GML = re.compile(r"((Creator|Version)\s[^\n]*\n|#[^\n]*\n)*graph\s*\[")
# What lies beside the data in an archive: macOS's shadows, notes, and the World Bank's metadata.
_BESIDE_DATA = re.compile(r"(?i)__MACOSX/|(^|/)(\.|read.?me|licen[cs]e|metadata_)|\.(pdf|html?|md)$")


def open_file(job: Job, path: Path, *, is_member: bool = False) -> Table:
    """The file's rows. `is_member` is for one that came out of a zip."""
    with unpacked(job, path) as (content, _):
        start = content.read(2000)
    if start.startswith(b"PK\x03\x04") and (member := _only_member(job, path, is_member=is_member)):
        return open_file(job, member, is_member=True)
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from workbench.ingest.formats.excel import read_excel

        return read_excel(job, path)
    package = _format_of(start, _STATISTICAL)
    if job.request.sheet and package != "R" and not is_member:
        raise job.error("--sheet is for workbooks, zips and R files, and this is none of them.")
    if package:
        from workbench.ingest.formats.statistical import read_statistical

        return read_statistical(job, path, package)
    if start.startswith(b"PAR1"):
        return read_parquet(job, path)
    if unread := _format_of(start, _UNREAD):
        raise job.error(f"this is {unread}, which is not read. Save the table as CSV or Parquet.")
    if _XML.match(markup := start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")):
        from workbench.ingest.formats.graphml import read_graphml
        from workbench.ingest.formats.graphs import read_gexf

        _require_network(job, "XML")
        return read_gexf(job, path) if b"<gexf" in markup else read_graphml(job, path)
    copy, content_hash = plain_copy(job, path, job.request.encoding or "utf-8")
    return _read_text(job, copy).stating(content_hash=content_hash)


def _format_of(start: bytes, formats: dict[str, bytes]) -> str | None:
    return next((name for name, pattern in formats.items() if re.match(pattern, start, re.DOTALL)), None)


def _only_member(job: Job, path: Path, *, is_member: bool) -> Path | None:
    """The one table in a zip, unpacked. None for a workbook, which is a zip too."""
    try:
        with zipfile.ZipFile(path) as archive:
            if not {"[Content_Types].xml", "mimetype"}.isdisjoint(archive.namelist()):
                return None
            if is_member:
                raise job.error("it holds another zip. Unpack it first.")
            files = {each.filename: each for each in archive.infolist() if not each.is_dir()}
            names = [name for name in files if not _BESIDE_DATA.search(name)]
            if asked := job.request.sheet:
                names = [name for name in files if asked in (name, PurePosixPath(name).name)] or names
            if len(names) != 1:
                if asked:
                    raise UsageError(f"{job.label}: {describe_unknown('file', asked, files)}")
                raise job.error(
                    f"it holds {some(list(files)) or 'no files'}. Choose one table with --sheet.",
                    fixes=[Fix(f"Read {name}", sheet=name) for name in names],
                )
            if files[names[0]].file_size > limits.ZIP_BYTES:
                raise job.error(f"it unpacks to over the limit of {limits.ZIP_BYTES / 1e9:g} GB. Unpack it first.")
            with archive.open(names[0]) as packed, (member := job.scratch / "member").open("wb") as copy:
                shutil.copyfileobj(packed, copy)
    except (zipfile.BadZipFile, zlib.error, EOFError):
        raise job.error("this is no readable workbook or zip: it is damaged or cut short. Fetch it again.") from None
    except (RuntimeError, NotImplementedError):
        raise job.error("the zip has a password, or a rare compression. Unpack it first.") from None
    job.note(f"Read {shown(names[0])} from the zip.")
    return member


def _read_text(job: Job, copy: Path) -> Table:
    opening = opening_lines(copy)
    lines = [line.strip() for line in opening if line.strip() and not line.startswith("%")]
    first, text = lines[0] if lines else "", "\n".join(lines)
    if unread := next((name for name, pattern in _UNREAD_TEXT.items() if re.match(pattern, text)), None):
        raise job.error(f"this is {unread}, which is not read. Export it as CSV, or a network as GraphML or Pajek.")
    if opening and opening[0].lower().startswith("%%matrixmarket"):
        from workbench.ingest.formats.graphs import read_matrix_market

        _require_network(job, "Matrix Market")
        return read_matrix_market(job, copy)
    if _GML.match(text):
        from workbench.ingest.formats.graphs import read_gml

        _require_network(job, "GML")
        return read_gml(job, copy)
    if any(re.match(r'\[?\s*\{\s*("|$)|\[$', line) for line in lines[:3]):
        from workbench.ingest.formats.json_objects import read_json

        return read_json(job, copy, lines)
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
    """What a file's network, study, series or table is called, unless --name says."""
    name = re.sub(r"\.(gz|bz2|xz)$|(?<=\.[a-z]{3})\.zip$", "", path.name)
    stem = Path(name).stem
    # KONECT calls its files out.<network>.
    is_konect = stem == "out" and Path(name).suffix not in ("", ".csv", ".tsv", ".txt", ".parquet", ".xlsx", ".jsonl")
    return name.removeprefix("out.") if is_konect else stem
