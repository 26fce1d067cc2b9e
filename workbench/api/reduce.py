"""Reduces raw logs to the Parquet that `import` takes."""

from pathlib import Path
from typing import Literal

from workbench.errors import UsageError, describe_unknown
from workbench.ingest.load import require_known_timezone
from workbench.ingest.reduce.reductions import REDUCTIONS
from workbench.ingest.reduce.run import reduce_log
from workbench.ingest.request import ImportRequest
from workbench.ingest.standalone import scratch_session
from workbench.store.connection import Limits

Engine = Literal["duckdb", "spark"]


def reduce_files(
    request: ImportRequest,
    output: Path,
    engine: Engine = "duckdb",
    master: str | None = None,
    limits: Limits | None = None,
) -> list[str]:
    """Reduce the request's files and folders, read as `import` would read them, and return a summary."""
    if request.kind not in REDUCTIONS:
        raise UsageError(describe_unknown("kind of log", request.kind, REDUCTIONS))
    if master and engine != "spark":
        raise UsageError("--master names a Spark cluster. Add --engine spark, or leave it out.")
    limits = limits or Limits()
    with scratch_session(limits, []) as session:
        require_known_timezone(session, request)
    if engine == "spark":
        master = master or f"local[{limits.threads or '*'}]"
    return reduce_log(REDUCTIONS[request.kind], request, output, master, limits)
