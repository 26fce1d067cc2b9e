"""Starts the work that is done in a child process, and follows it to its end."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeVar

from workbench.analyses.declaration import Analysis
from workbench.api.analysis import run_analysis
from workbench.browse.background import Job
from workbench.errors import WorkbenchError
from workbench.store.runs import Run
from workbench.tui.working import Bench, on_thread

Outcome = TypeVar("Outcome")


def start_job(
    bench: Bench,
    title: str,
    work: Callable[[], Outcome],
    then: Callable[[Outcome], object],
    failed: Callable[[str], object] | None = None,
    *,
    stopped: Callable[[Exception], object] | None = None,
) -> Job[Outcome]:
    """Do `work` in a child process. `stopped` takes the place of `failed`: it gets the error, even a cancellation."""
    job = Job(work)
    bench.jobs[job] = title

    async def follow() -> None:
        try:
            outcome = await on_thread(job.wait)
        except (WorkbenchError, OSError) as error:
            if stopped:
                stopped(error)
            elif not job.is_cancelled:
                (failed or bench.complain)(str(error))
        else:
            bench.look_for_changes()
            for note in job.notes:
                bench.tell(note)
            then(outcome)
        del bench.jobs[job]

    bench.run_worker(follow, group="jobs")  # type: ignore[arg-type]
    return job


def run_in_background(
    bench: Bench,
    analysis: Analysis,
    values: Mapping[str, object],
    label: str | None,
    then: Callable[[Run], object],
    failed: Callable[[str], object] | None = None,
) -> Job[Run]:
    """Run an analysis in a child process, and hand on the stored run."""
    work = partial(run_analysis, bench.writable, analysis, values, label)

    def done(run: Run) -> None:
        if run.run_id:
            then(run)
        else:
            # A dry run stores nothing to show.
            bench.tell(" ".join([run.verdict, *run.notes]))

    return start_job(bench, analysis.command, work, done, failed)
