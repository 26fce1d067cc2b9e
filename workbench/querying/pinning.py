"""Chooses the runs that `latest` shows to one query, and says when they are stale."""

from collections.abc import Sequence

from workbench import progress
from workbench.errors import DataError, UsageError
from workbench.store.lineage import Lineage, analyses_among
from workbench.store.quoting import identifier
from workbench.store.results import pin_variable
from workbench.store.runs import Run, find_run, list_runs
from workbench.store.session import Session


def pin_runs(session: Session, references: Sequence[str | int]) -> dict[str, Run]:
    """Make `latest` show these runs, and return them by analysis."""
    pinned: dict[str, Run] = {}
    for reference in references:
        run = find_run(session, reference)
        if pinned.setdefault(run.analysis, run) != run:
            raise UsageError(
                f"--run names two runs of {run.analysis}, and `latest` shows one. "
                "Compare them with `workbench runs diff`, or select from `results` by run_id."
            )
        session.execute(f"SET VARIABLE {identifier(pin_variable(run.analysis))} = {run.run_id:d}")
    return pinned


def check_freshness(session: Session, pinned: dict[str, Run], statements: Sequence[str], *, is_required: bool) -> None:
    """Warn of each stale run whose results the SQL reads, through views too.

    Where freshness is required that is an error, and SQL that reads no results has every analysis checked.
    """
    shown = {run.analysis: run for run in reversed(list_runs(session))} | pinned
    if not is_required and not any(run.is_stale for run in shown.values()):
        return
    lineage = Lineage(session)
    named = (each for sql in statements for each in lineage.named_in(sql))
    # A record is of runs that later data has made stale, and repeating them would not change it.
    read = analyses_among(lineage.closure(named, not_into=("track_record", "forecast_record")))
    for analysis in sorted(read or (shown if is_required else ())):
        run = shown.get(analysis)
        if run is None and is_required:
            raise DataError(f"The query reads results of {analysis}, which has no run. Run `workbench {analysis}`.")
        if run and run.is_stale:
            message = (
                f"Run {run.run_id} of {run.command} is stale: what it read has changed since. "
                f"Run `workbench runs rerun {'--stale' if run.parents else run.run_id}`."
            )
            if is_required:
                raise DataError(message)
            progress.note(message)
