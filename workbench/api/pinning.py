"""Chooses the runs that `latest` shows to one query."""

from collections.abc import Sequence

from workbench.errors import DataError, UsageError
from workbench.store.lineage import Lineage, analyses_among
from workbench.store.quoting import identifier
from workbench.store.results import pin_variable
from workbench.store.runs import Run, find_run, list_runs
from workbench.store.session import Session


def pin_runs(
    session: Session, references: Sequence[str | int], statements: Sequence[str], *, require_fresh: bool
) -> None:
    pinned: dict[str, Run] = {}
    for reference in references:
        run = find_run(session, reference)
        if pinned.setdefault(run.analysis, run) != run:
            raise UsageError(
                f"--run names two runs of {run.analysis}, and `latest` shows one. "
                "Compare them with `workbench runs diff`, or select from `results` by run_id."
            )
        session.execute(f"SET VARIABLE {identifier(pin_variable(run.analysis))} = {run.run_id:d}")
    if require_fresh:
        _require_fresh(session, {run.analysis: run for run in reversed(list_runs(session))} | pinned, statements)


def _require_fresh(session: Session, shown: dict[str, Run], statements: Sequence[str]) -> None:
    """Checks the analyses whose results the SQL reads, through views too, or all if it reads none."""
    lineage = Lineage(session)
    read = analyses_among(lineage.closure(each for sql in statements for each in lineage.named_in(sql)))
    for analysis in sorted(read or shown):
        if analysis not in shown:
            raise DataError(f"The query reads results of {analysis}, which has no run. Run `workbench {analysis}`.")
        if (run := shown[analysis]).is_stale:
            raise DataError(
                f"Run {run.run_id} of {run.command} is stale: what it read has changed since. "
                f"Run `workbench runs rerun {run.run_id}`."
            )
