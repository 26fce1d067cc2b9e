"""Runs an analysis: one look at the file, the maths with it closed, and one short transaction."""

import time
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime

from workbench import progress
from workbench.analyses.declaration import Analysis
from workbench.data.runs import data_cut_off
from workbench.data.track_record import records
from workbench.errors import DataError
from workbench.parallel import serial_blas, thread_limit
from workbench.querying.runs import check_label
from workbench.store import erasures
from workbench.store.database import Database
from workbench.store.results import insert_rows
from workbench.store.runs import Run, find_run, insert_run
from workbench.store.session import Session
from workbench.version import VERSION


def run_analysis(
    database: Database,
    analysis: Analysis,
    values: Mapping[str, object],
    label: str | None = None,
    *,
    repeats: int | None = None,
) -> Run:
    """Run `analysis` with `values`, keyed by parameter name, and store the result."""
    options = analysis.parse(values)
    check_label(label)
    while (run := _attempt(database, analysis, options, label, repeats)) is None:
        progress.note("Someone was erased while this ran, so it starts again without them.")
    return run


def _attempt(
    database: Database, analysis: Analysis, options: object, label: str | None, repeats: int | None
) -> Run | None:
    """The stored run, or None if it may describe someone who was erased meanwhile."""
    started_at, clock = datetime.now(UTC).replace(tzinfo=None, microsecond=0), time.perf_counter()

    with thread_limit(database.limits.threads):
        read = analysis.load_read()
        with progress.task("Reading"), database.read() as session:
            _require_data(session, analysis)
            data = read(session, options)
            inputs, cut_off = session.inputs, data_cut_off(session)
            record = records(session, analysis.command)
            erased = session.counter(erasures.REVISION)
            is_synthetic = bool(session.value("SELECT bool_or(is_synthetic) FROM store.imports"))
        compute = analysis.load_compute()
        with serial_blas():
            result = compute(data, options)
    del data

    warnings = list(dict.fromkeys([*inputs.warnings, *result.warnings]))
    verdict = f"{result.verdict} {result.advice}"
    notes = [*(each for each in warnings if each not in verdict), *result.notes]
    notes += [f"Track record: {line}" for subject, line in record.items() if subject in (None, result.subject)]
    run = Run(
        run_id=0,
        analysis=analysis.name,
        command=analysis.command,
        subject=result.subject,
        label=label,
        parameters=analysis.to_json(options),
        verdict=verdict,
        advice=result.advice,
        notes=list(dict.fromkeys(notes)),
        headline=result.headline or analysis.headline,
        charts=[chart.to_json() for chart in result.charts],
        is_synthetic=is_synthetic,
        started_at=started_at,
        seconds=round(time.perf_counter() - clock, 3),
        version=VERSION,
        parents=sorted(inputs.parents),
        repeats=repeats,
        dates={name: str(day) for name, day in inputs.dates.items()},
        cut_off=cut_off,
        warnings=warnings,
    )
    if result.is_dry_run:
        return run
    with progress.task("Storing"), database.write() as session:
        if session.counter(erasures.REVISION) != erased:
            return None
        has_changed = any(session.counter(name) != revision for name, revision in inputs.revisions.items())
        if result.write:
            result.write(session)
        run = replace(run, run_id=session.bump("run_id"))
        insert_run(session, run, inputs, result.findings)
        for name, rows in result.tables.items():
            if rows.height:
                insert_rows(session, analysis.table(name), run.run_id, rows)
        if result.keep and not has_changed:
            result.keep(session)
        return find_run(session, run.run_id)


def _require_data(session: Session, analysis: Analysis) -> None:
    for need in analysis.needs:
        if not need.is_met(session):
            raise DataError(f"{analysis.command} has no data to work on yet. Run {need.fix} first.")
        if len(need.tables) == 1 and need.is_read_whole:
            session.depend_on(*need.tables)
