"""Finds a log's files, converts and reduces them, and writes the result whole or not at all."""

import os
import shlex
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from workbench import progress
from workbench.errors import DataError, UsageError
from workbench.ingest.reduce.converting import Converted, Part, convert
from workbench.ingest.reduce.reductions import Reduction
from workbench.ingest.reduce.spark import require_spark, spark_engine
from workbench.ingest.request import ImportRequest
from workbench.ingest.standalone import scratch_session
from workbench.store.connection import Limits
from workbench.store.quoting import literal
from workbench.words import counted

_MOST_NOTES = 10


@dataclass(frozen=True)
class Destination:
    """Where the result and the bad rows are written."""

    result: Path
    rejected: Path


def reduce_log(
    reduction: Reduction, request: ImportRequest, output: Path, master: str | None, limits: Limits
) -> list[str]:
    """On Spark if there is a `master`. Returns the lines of a summary."""
    if master:
        require_spark()
    asked, output = output, output.resolve()
    destination = Destination(output / reduction.file_name, output / f"rejected_{reduction.log}.parquet")
    files = _log_files(request.files)
    _check_output(output, destination, request.files)
    output.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".reducing-", dir=output) as name:
        work = Path(name)
        for folder in ("rows", "rejected"):
            (work / folder).mkdir()
        parts = [
            Part(request, limits, file, label, work / f"rows/{place}.parquet", work / f"rejected/{place}.parquet")
            for place, (file, label) in enumerate(files.items())
        ]
        result = work / "rows/result.parquet"
        if len(parts) == 1 and not master:
            parts = [replace(parts[0], finish=reduction.copy(reduction.sql, result))]
        with progress.task("Reducing"), spark_engine(master) if master else nullcontext() as spark:
            converted = _checked(spark.convert(parts) if spark else _convert_here(parts))
            reduced = f"FROM {_scan(spark.reduce(reduction.sql, work / 'rows'))}" if spark else reduction.sql
        with progress.task("Writing"), scratch_session(limits, [work]) as session:
            if (rows := converted[0].reduced) is None:
                session.execute(f"CREATE VIEW log_rows AS FROM {_scan(str(work / 'rows/[0-9]*.parquet'))}")
                rows = session.value(reduction.copy(reduced, result))
            if rejected := sum(each.rejected for each in converted):
                bad = f"FROM {_scan(str(work / 'rejected/*.parquet'))} ORDER BY ALL"
                session.execute(f"COPY ({bad}) TO {literal(str(work / 'rejected.parquet'))}")
                (work / "rejected.parquet").rename(destination.rejected)
        result.rename(destination.result)
    read = f"{counted(sum(each.rows for each in converted), 'row')} in {counted(len(files), 'file')}"
    return [
        f"Reduced {read} to {counted(rows, 'row')}.",
        f"  {reduction.loses}",
        *_notes(parts, converted),
        *([f"  Set aside {counted(rejected, 'bad row')}, in {asked / destination.rejected.name}."] if rejected else []),
        f"Next: workbench import {reduction.kind} {shlex.quote(str(asked / reduction.file_name))}",
    ]


def _log_files(paths: Sequence[Path]) -> dict[Path, str]:
    """Each file once, with its path as given. Names that start with . or _ are markers, such as _SUCCESS."""
    files: dict[Path, str] = {}
    for path in paths:
        if not path.exists():
            raise DataError(f"There is no file or folder {path}.")
        if path.is_file():
            files[path.resolve()] = str(path)
        for folder, folders, names in os.walk(path, onerror=_raise if path.is_dir() else None, followlinks=True):
            folders[:] = sorted(name for name in folders if not name.startswith((".", "_")) or "=" in name)
            for file in (Path(folder, name) for name in sorted(names) if not name.startswith((".", "_"))):
                if file.stat().st_size:
                    files[file.resolve()] = str(file)
    if not files:
        raise DataError(f"{paths[0]} holds no files to reduce. Name the log's folder, or its CSV or Parquet files.")
    return files


def _raise(error: OSError) -> None:
    raise error


def _check_output(output: Path, destination: Destination, inputs: Sequence[Path]) -> None:
    if any(output.is_relative_to(path.resolve()) for path in inputs):
        raise UsageError(
            "--output is inside the log, where the next run would read it as raw rows. Name another folder."
        )
    if set(str(output)) & set("*?[]{}\\"):
        raise UsageError(
            f"The engines would take {output} for a pattern. Give an --output without * ? [ ] {{ }} or \\."
        )
    for path in (destination.result, destination.rejected):
        if path.exists():
            raise DataError(f"{path} exists, and reduce never overwrites. Remove it, or name another --output.")


def _convert_here(parts: Sequence[Part]) -> list[Converted]:
    converted: list[Converted] = []
    with progress.task("Reading files", len(parts)) as advance:
        for part in parts:
            converted.append(convert(part))
            if converted[-1].error:
                break
            advance(1)
    return converted


def _checked(converted: list[Converted]) -> list[Converted]:
    for each in converted:
        if each.error:
            raise each.error
    if not any(each.rows for each in converted):
        raise DataError("The log has no rows to reduce. Check the files, and --where.")
    return converted


def _scan(pattern: str) -> str:
    return f"read_parquet({literal(pattern)}, hive_partitioning = false)"


def _notes(parts: Sequence[Part], converted: Sequence[Converted]) -> list[str]:
    labels: dict[str, list[str]] = {}
    for part, each in zip(parts, converted, strict=True):
        for note in each.notes:
            labels.setdefault(note, []).append(part.label)
    notes = [
        "  "
        + (note if len(each) == len(parts) else f"{each[0] if len(each) == 1 else counted(len(each), 'file')}: {note}")
        for note, each in labels.items()
    ]
    more = len(notes) - _MOST_NOTES
    return notes[:_MOST_NOTES] + ([f"  And {counted(more, 'more note')}."] if more > 0 else [])
