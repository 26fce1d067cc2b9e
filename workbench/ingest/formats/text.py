"""Makes a plain copy of a text file: unpacked, in UTF-8, with one kind of line end."""

import bz2
import codecs
import csv
import glob
import gzip
import hashlib
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, BinaryIO, cast

from workbench import progress
from workbench.errors import Fix, UsageError
from workbench.ingest import limits
from workbench.ingest.job import Job
from workbench.ingest.table import Table, cell
from workbench.store.quoting import literal

_COMPRESSIONS: dict[bytes, Callable[[BinaryIO], object]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_WINDOWS, _UTF16 = Fix("It is Western text from Windows", encoding="cp1252"), Fix("It is UTF-16", encoding="utf-16")


@contextmanager
def unpacked(job: Job, path: Path) -> Iterator[tuple[BinaryIO, BinaryIO]]:
    """The file's content, and the file itself."""
    with path.open("rb") as file:
        start = file.peek(10)[:10]
        unpack = next((opener for pattern, opener in _COMPRESSIONS.items() if re.match(pattern, start)), None)
        try:
            yield (cast(BinaryIO, unpack(file)) if unpack else file), file
        except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
            # A fault of the disk has a number, and one of the content has none.
            if getattr(error, "errno", None):
                raise
            raise job.error("the compressed file is damaged or cut short. Fetch it again.") from None


def unpacked_copy(job: Job, path: Path, limit: int, other_format: str) -> tuple[Path, str]:
    """A copy for a library that reads a file whole, and the hash of its content."""
    digest, too_large = hashlib.sha256(), f"it is over this format's limit of {limit / 1e6:,g} MB."
    with unpacked(job, path) as (content, _), (job.scratch / "unpacked").open("wb") as copy:
        while block := content.read(1 << 20):
            if max(copy.tell() + len(block), path.stat().st_size) > limit:
                raise job.error(f"{too_large} Save it as {other_format}.")
            digest.update(block)
            copy.write(block)
    return Path(copy.name), digest.hexdigest()


def new_file(job: Job) -> IO[str]:
    """An empty text file in the job's private folder."""
    return NamedTemporaryFile("w", encoding="utf-8", newline="", dir=job.scratch, delete=False)


def is_literal(path: Path) -> bool:
    """Whether SQL can name the file. DuckDB would take some names for a pattern, and might read another file."""
    name = str(path.absolute())
    return name.isprintable() and glob.escape(name) == name


def _hash_if_plain(job: Job, path: Path) -> str | None:
    """The hash of a file that copying would not change."""
    digest, decoder = hashlib.sha256(), codecs.getincrementaldecoder("utf-8")()
    # A line over the limit would fill a whole block.
    size = limits.LINE_CHARACTERS // 2
    with path.open("rb") as file, progress.task(f"Reading {job.label}", path.stat().st_size) as advance:
        if file.peek(3).startswith(codecs.BOM_UTF8):
            return None
        try:
            while block := file.read(size):
                if b"\r" in block or b"\0" in block or (len(block) == size and b"\n" not in block):
                    return None
                # Of ASCII, only the first byte can be wrong: after half a character.
                decoder.decode(block[:1] if block.isascii() else block)
                digest.update(block)
                advance(len(block))
            decoder.decode(b"", final=True)
        except UnicodeError:
            return None
    return digest.hexdigest()


def plain_copy(job: Job, path: Path, encoding: str) -> tuple[Path, str]:
    """The file in UTF-8 with plain line ends, which may be the file itself, and the hash of its content."""
    if encoding == "utf-8" and is_literal(path) and (content_hash := _hash_if_plain(job, path)):
        return path.absolute(), content_hash
    digest, line, done = hashlib.sha256(), 1, 0
    fix = job.fix(
        "Name its encoding: --encoding cp1252 for most files from Windows, or --encoding utf-16.", "Save it as UTF-8."
    )
    binary = "this is a binary format that is not read, or else text in UTF-16. Save the table as CSV in UTF-8"
    binary += job.fix(", or for UTF-16 add --encoding utf-16.", ".")
    with (
        unpacked(job, path) as (content, file),
        NamedTemporaryFile("wb", dir=job.scratch, delete=False) as copy,
        progress.task(f"Reading {job.label}", path.stat().st_size) as advance,
    ):
        try:
            text = io.TextIOWrapper(content, encoding)
        except LookupError:
            raise UsageError(f"--encoding {encoding!r} is unknown. Try cp1252, latin-1 or utf-16.") from None
        try:
            # A block is no longer than a line may be, so only its last line can be too long.
            while block := text.read(limits.LINE_CHARACTERS):
                rest = text.readline(limits.LINE_CHARACTERS + 1)
                block = block.removeprefix("\ufeff") if line == 1 else block
                if "\0" in block or "\0" in rest:
                    raise job.error(binary, fixes=[_UTF16])
                line += block.count("\n")
                if len(block) - block.rfind("\n") - 1 + len(rest.rstrip("\n")) > limits.LINE_CHARACTERS:
                    raise job.error(f"the line is over the limit of {limits.LINE_CHARACTERS:,} characters.", line)
                line += 1
                copy.write(encoded := (block + rest).encode())
                digest.update(encoded)
                advance(file.tell() - done)
                done = file.tell()
        except UnicodeError as error:
            is_binary = isinstance(error, UnicodeDecodeError) and b"\0" in error.object
            raise job.error(
                binary if is_binary else f"this is not {encoding} text. {fix}",
                fixes=[_UTF16] if is_binary else [_WINDOWS, _UTF16],
            ) from None
    return Path(copy.name), digest.hexdigest()


def single_spaced(job: Job, path: Path) -> Path:
    """A copy with one space between cells, and with comment lines emptied once the data has begun."""
    with path.open(encoding="utf-8") as text, new_file(job) as copy:
        is_first = True
        while block := text.read(limits.LINE_CHARACTERS) + text.readline():
            block = "\n" + block
            if '"' in block:
                block = re.sub(r'("[^"\n]*")|[ \t]+', lambda found: found[1] or " ", block)
            else:
                block = block.replace("\t", " ")
                while "  " in block:
                    block = block.replace("  ", " ")
            block = block.replace(" \n", "\n").replace("\n ", "\n").removesuffix(" ")
            data = re.search(r"\n[^#%\n]", block) if is_first else None
            start = data.start() if data else 0
            if "#" in block or "%" in block:
                block = block[:start] + re.sub(r"\n[#%]+( .*)?(?=\n|$)", "\n", block[start:])
            copy.write(block[1:])
            is_first = False
    return Path(copy.name)


def read_csv(path: Path | str, columns: dict[str, str], options: str) -> str:
    """DuckDB's reader, with nothing left for it to guess."""
    return f"""FROM read_csv({literal(str(path))}, columns = {columns}, auto_detect = false, header = false,
        comment = '', new_line = '\\n', compression = 'none', hive_partitioning = false,
        max_line_size = {4 * limits.LINE_CHARACTERS + 4}, buffer_size = 16777216, {options})"""


def table_of(job: Job, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    """The rows that a parser yields, each with its line first, as a table."""
    with new_file(job) as file:
        csv.writer(file, lineterminator="\n").writerows(rows)
    types = {"_row": "BIGINT"} | {cell(index): "VARCHAR" for index in range(len(columns))}
    source = read_csv(file.name, types, """delim = ',', quote = '"', escape = '"'""")
    return Table(tuple(columns), source, is_numbered=True)
