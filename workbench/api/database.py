"""Names the file to work on."""

import os
from collections.abc import Sequence
from pathlib import Path

from workbench.store.connection import Limits
from workbench.store.database import Database
from workbench.store.results import ResultTable

DEFAULT_FILE = "workbench.duckdb"


def open_database(path: str | Path | None = None, limits: Limits | None = None) -> Database:
    """`path`, else WORKBENCH_DB, else ./workbench.duckdb. Nothing is opened until it is read or written."""
    chosen = Path(path or os.environ.get("WORKBENCH_DB") or DEFAULT_FILE)
    return Database(chosen.expanduser().resolve(), _result_tables, limits or Limits())


def _result_tables() -> Sequence[ResultTable]:
    from workbench.analyses.registry import result_tables

    return result_tables()
