"""The formats that DuckDB writes itself.

It writes into a named pipe that we empty, or straight into an empty file. Given /dev/stdout it would reopen, and
so truncate, a file that the shell appends to.
"""

import fcntl
import os
import re
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import IO, Any, BinaryIO

from workbench.store.quoting import identifier, literal
from workbench.store.session import Bindings, Session
from workbench.words import printable

_OPTIONS = {
    "csv": "FORMAT csv, HEADER",
    "tsv": "FORMAT csv, HEADER, DELIMITER '\t'",
    "json": "FORMAT json, ARRAY true",
    "jsonl": "FORMAT json",
    "parquet": "FORMAT parquet, COMPRESSION zstd",
}
_CHUNK_BYTES = 1 << 20
_STRING_OR_NOT_FINITE = rb'(?i)("[^"\\]*(?:\\.[^"\\]*)*")|-?(?:nan|inf(?:inity)?)'


def direct_paths(stream: IO[Any]) -> list[Path]:
    """The way to the stream's file, if DuckDB may write there itself. A visit that can reach it saves a copy."""
    with suppress(OSError):
        status = os.fstat(stream.fileno())
        path = Path(f"/dev/fd/{stream.fileno()}").resolve()
        if stat.S_ISREG(status.st_mode) and not status.st_size and os.path.samestat(status, path.stat()):
            is_appended = fcntl.fcntl(stream, fcntl.F_GETFL) & os.O_APPEND
            return [path] if os.access(path, os.W_OK) and not is_appended else []
    return []


def copy_rows(session: Session, sql: str, bindings: Bindings, format: str, stream: BinaryIO) -> int:
    """Write a query's rows to the stream with DuckDB's COPY, and return their number."""
    if format == "parquet":
        sql = _with_exact_integers(session, sql, bindings)
    if format in ("csv", "tsv"):
        for path in direct_paths(stream):
            if str(path) in session.value("SELECT current_setting('allowed_paths')"):
                try:
                    return _copy(session, sql, bindings, format, path)
                finally:
                    stream.seek(0, os.SEEK_END)
    if not stream.seekable():
        # Several threads would pile up rows for a slow reader. This join adds nothing, and runs on one.
        sql = f"SELECT given.* FROM ({sql}\n) AS given POSITIONAL JOIN (SELECT 1 WHERE false)"
    return _through_pipe(session, sql, bindings, format, stream)


def _copy(session: Session, sql: str, bindings: Bindings, format: str, path: Path) -> int:
    statement = f"COPY ({sql}\n) TO {literal(str(path))} ({_OPTIONS[format]}, USE_TMP_FILE false)"
    return int(session.value(statement, bindings) or 0)


def _through_pipe(session: Session, sql: str, bindings: Bindings, format: str, stream: BinaryIO) -> int:
    pipe = session.scratch / "rows"
    os.mkfifo(pipe)
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    # Keeps the pipe open until the statement ends, even if that fails before it opens the pipe.
    keeper = os.open(pipe, os.O_WRONLY)
    os.set_blocking(reader, True)
    with suppress(AttributeError, OSError):
        fcntl.fcntl(reader, fcntl.F_SETPIPE_SZ, _CHUNK_BYTES)
    outcome: list[int | BaseException] = []

    def copy() -> None:
        try:
            outcome.append(_copy(session, sql, bindings, format, pipe))
        except BaseException as error:
            outcome.append(error)
        finally:
            os.close(keeper)

    worker = Thread(target=copy, daemon=True)
    worker.start()
    try:
        for chunk in _cleaned(iter(lambda: os.read(reader, _CHUNK_BYTES), b""), format, stream.isatty()):
            stream.write(chunk)
    finally:
        # After Ctrl-C or a closed stdout, the statement must end before its connection can.
        os.set_blocking(reader, False)
        while not outcome:
            session.connection.interrupt()
            with suppress(BlockingIOError):
                os.read(reader, _CHUNK_BYTES)
            worker.join(0.002)
        worker.join()
        os.close(reader)
        pipe.unlink()
    if isinstance(outcome[0], BaseException):
        raise outcome[0]
    return outcome[0]


def _with_exact_integers(session: Session, sql: str, bindings: Bindings) -> str:
    """Every sum of integers is a HUGEINT, which DuckDB would round to a double in Parquet."""
    relation = session.connection.sql(f"FROM ({sql}\n)", params=bindings)
    huge = [
        identifier(name) for name, type_ in zip(relation.columns, relation.types, strict=True) if "hugeint" in type_.id
    ]
    casts = ", ".join(f"{name}::DECIMAL(38, 0) AS {name}" for name in huge)
    return f"SELECT * REPLACE ({casts}) FROM ({sql}\n)" if huge else sql


def _cleaned(chunks: Iterable[bytes], format: str, is_terminal: bool) -> Iterable[bytes]:
    is_json = format.startswith("json")
    if is_json or is_terminal:
        chunks = _whole_lines(chunks)
    if is_json:
        chunks = map(_valid_json, chunks)
    if is_terminal:
        chunks = (_harmless(chunk.decode(), is_json).encode() for chunk in chunks)
    return chunks


def _whole_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    rest = b""
    for chunk in chunks:
        lines, newline, rest = (rest + chunk).rpartition(b"\n")
        yield lines + newline
    yield rest.decode(errors="ignore").encode()


def _valid_json(lines: bytes) -> bytes:
    """JSON has no NaN or infinity, though DuckDB writes them."""
    lowered = lines.lower()
    if b"nan" not in lowered and b"inf" not in lowered:
        return lines
    return re.sub(_STRING_OR_NOT_FINITE, lambda found: found[1] or b"null", lines)


def _harmless(text: str, is_json: bool) -> str:
    if is_json:
        text = re.sub("[\x7f-\x9f]", lambda found: f"\\u{ord(found[0]):04x}", text)
    return printable(text, keep="\n\t")
