"""Checks that a file is ours, and brings it up to this release."""

from collections.abc import Sequence
from pathlib import Path

import duckdb

from workbench.errors import DataError
from workbench.resources import bundled
from workbench.store import built_ins
from workbench.store.results import ResultTable, ensure_result_table
from workbench.store.session import Session


def _scripts() -> list[Path]:
    """The nth script takes a file to format version n."""
    return sorted((bundled("sql") / "schema").glob("*.sql"))


def not_ours(path: Path) -> DataError:
    """The error for another program's DuckDB file."""
    return DataError(f"{path} is a DuckDB file, but not a workbench file. Name another with --db.")


def is_current(session: Session, path: Path) -> bool:
    """Whether the file needs no upgrade. Refuses a file that this release must not touch."""
    try:
        [(version, fingerprint)] = session.rows("SELECT format_version, built_ins FROM workbench.store.meta")
    except (duckdb.CatalogException, duckdb.BinderException, ValueError):
        raise not_ours(path) from None
    newest = len(_scripts())
    if version > newest:
        raise DataError(
            f"{path} has format {version}, from a newer workbench. This one reads up to format {newest}: upgrade it."
        )
    return bool(version == newest and fingerprint == built_ins.fingerprint())


def run_scripts(session: Session, version: int) -> int:
    """Take the tables from this format version to the newest, and return that."""
    scripts = _scripts()
    for script in scripts[version:]:
        session.execute(script.read_text(encoding="utf-8"))
    return len(scripts)


def upgrade(session: Session, result_tables: Sequence[ResultTable], *, is_new: bool) -> None:
    """Bring the tables, result tables and built-in views up to this release."""
    from workbench.store.edits import renew_checksums
    from workbench.store.name_clashes import clear_built_in_names

    newest = run_scripts(session, 0 if is_new else session.value("SELECT format_version FROM store.meta"))
    for table in result_tables:
        ensure_result_table(session, table)
    clear_built_in_names(session)
    built_ins.install(session)
    renew_checksums(session, only_missing=True)
    session.execute("UPDATE store.meta SET format_version = ?, built_ins = ?", [newest, built_ins.fingerprint()])
