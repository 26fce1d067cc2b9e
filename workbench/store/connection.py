"""Attaches the file to a connection that can reach nothing else."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb

from workbench.errors import DataError, UsageError
from workbench.parallel import usable_cores
from workbench.scratch import private_folder
from workbench.store.failures import damaged, is_damage
from workbench.store.locks import Patience
from workbench.store.quoting import literal
from workbench.store.session import Session

CATALOG = "workbench"
# The oldest DuckDB that can read the file.
STORAGE_VERSION = "v1.5.0"


@dataclass(frozen=True)
class Limits:
    """The seconds to wait for a lock, and the threads and memory that SQL may use."""

    wait: float = 30.0
    threads: int | None = None
    memory_limit: str | None = None


@dataclass(frozen=True)
class Reach:
    """The other files that SQL may touch during a visit. A folder allows everything under it."""

    paths: Sequence[Path] = ()
    everything: bool = False


@contextmanager
def attached(path: Path, options: str, limits: Limits, reach: Reach, patience: Patience) -> Iterator[Session]:
    """The caller must `USE` the catalog. Until then, none of the file's macros apply."""
    for log in (Path(f"{path}.wal{ending}") for ending in ("", ".checkpoint", ".recovery")):
        if log.is_symlink():
            raise DataError(f"{log} is a link, through which DuckDB would write to another file. Remove it.")
    with _connected(limits) as connection:
        _attach(connection, path, options, patience)
        _confine(connection, reach)
        yield Session(connection)


@contextmanager
def detached() -> Iterator[Session]:
    """A session on no file, to parse SQL or to format rows."""
    with _connected(Limits()) as connection:
        _confine(connection, Reach())
        yield Session(connection)


@contextmanager
def _connected(limits: Limits) -> Iterator[duckdb.DuckDBPyConnection]:
    with private_folder() as spill, closing(_connect(str(spill), limits)) as connection:
        connection.execute("SET TimeZone = 'UTC'; SET enable_progress_bar_print = false")
        yield connection


def _confine(connection: duckdb.DuckDBPyConnection, reach: Reach) -> None:
    if not reach.everything:
        folders = ", ".join(literal(str(each.absolute())) for each in reach.paths if each.is_dir())
        files = ", ".join(literal(str(each.absolute())) for each in reach.paths if not each.is_dir())
        connection.execute(
            f"SET allowed_directories = [{folders}]; SET allowed_paths = [{files}]; SET enable_external_access = false"
        )
    connection.execute(
        "SET allowed_configs = ['enable_progress_bar', 'enable_progress_bar_print', 'progress_bar_time', "
        "'preserve_insertion_order']; SET lock_configuration = true"
    )


def _connect(spill: str, limits: Limits) -> duckdb.DuckDBPyConnection:
    config: dict[str, str | bool | int | float | list[str]] = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "python_enable_replacements": False,
        "temp_directory": spill,
    }
    if limits.threads:
        config["threads"] = limits.threads
    if not limits.memory_limit:
        # Keys are dense, so up to 4M of them can be grouped by array lookup. Such an array cannot spill.
        config["perfect_ht_threshold"] = 22
    connection = duckdb.connect(config=config)
    if not limits.threads:
        # DuckDB reads a container's quotas of CPU and memory, but not which cores the process is bound to.
        [(quota,)] = connection.execute("SELECT current_setting('threads')").fetchall()
        if (cores := usable_cores(quota)) < quota:
            connection.execute(f"SET threads = {cores:d}")
    if limits.memory_limit:
        try:
            connection.execute(f"SET memory_limit = {literal(limits.memory_limit)}")
        except duckdb.Error:
            raise UsageError(f"--memory-limit {limits.memory_limit!r} is not a size such as 2GB.") from None
    return connection


def _attach(connection: duckdb.DuckDBPyConnection, path: Path, options: str, patience: Patience) -> None:
    while True:
        try:
            connection.execute(f"ATTACH {literal(str(path))} AS {CATALOG} (TYPE duckdb, {options})")
        except duckdb.Error as error:
            message = str(error)
            if holder := re.search(r"Conflicting lock is held in (.*?\(PID \d+\))", message):
                patience.wait_for(holder[1])
            elif "Could not set lock" in message or "Unique file handle conflict" in message:
                patience.wait_for("another connection")
            elif is_damage(message):
                raise damaged(path, "part of it cannot be read") from None
            else:
                raise DataError(
                    f"{path} cannot be opened: {message.splitlines()[0]} "
                    "Name a workbench file with --db, or restore this one from a backup."
                ) from None
        else:
            return
