"""Repeats stored runs on today's data."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from workbench.analyses.registry import find_analysis
from workbench.api.analysis import run_analysis
from workbench.errors import DataError, UsageError
from workbench.querying.runs import find_run, list_runs
from workbench.store.database import Database
from workbench.store.runs import Run, analyses_read


@dataclass(frozen=True)
class Repeat:
    """What became of a stale run: its repeat, or else why there is no fresh one."""

    old: Run
    new: Run | None = None
    problem: str = ""


def rerun(database: Database, reference: str | int, label: str | None = None) -> Run:
    """A new run with the same parameters and label. Relative dates are resolved anew.

    Where it names a stale run by id, and that run has been repeated, it reads the repeat.
    """
    run, runs = find_run(database, reference), list_runs(database)
    analysis, values = find_analysis(run.command), dict(run.parameters)
    stale = {str(each.run_id): each for each in runs if each.is_stale}
    for parameter in analysis.parameters:
        if parameter.names_run and (parent := stale.get(values.get(parameter.name) or "")):
            values[parameter.name] = str(_newest_repeat(parent, runs).run_id)
    return run_analysis(database, analysis, values, label or run.label, repeats=run.run_id)


def rerun_stale(database: Database) -> Iterator[Repeat]:
    """Repeat each stale run that has no later repeat, after the runs that it builds on. A failure stops no other."""
    runs = list_runs(database)
    waiting = [run for run in reversed(runs) if _newest_repeat(run, runs) is run]
    with database.read() as session:
        upstream = {run.run_id: analyses_read(session, run) - {run.analysis} for run in waiting}
    failed: set[int] = set()
    passed: list[Run] = []
    while waiting:
        pending = {run.analysis for run in waiting}
        run = next((each for each in waiting if pending.isdisjoint(upstream[each.run_id])), waiting[0])
        waiting.remove(run)
        if not find_run(database, run.run_id).is_stale:
            passed.append(run)
            continue
        repeat = _attempt(database, run, failed)
        if repeat.new and not repeat.problem:
            passed.append(repeat.new)
        else:
            failed.add(run.run_id)
        yield repeat
    for run in passed:
        if find_run(database, run.run_id).is_stale:
            yield Repeat(run, problem="Later runs made it stale again. Do their views read each other's results?")


def _attempt(database: Database, run: Run, failed: set[int]) -> Repeat:
    if blockers := failed.intersection(run.parents):
        return Repeat(run, problem=f"It builds on run {min(blockers)}, which is still stale.")
    try:
        new = rerun(database, run.run_id)
    except (DataError, UsageError) as error:
        return Repeat(run, problem=str(error))
    return Repeat(run, new, f"So is its repeat, run {new.run_id}: see that run's notes." if new.is_stale else "")


def _newest_repeat(run: Run, newest_first: Sequence[Run]) -> Run:
    """The last in the run's line of reruns and of runs with the same options and label. That may be itself."""
    for later in reversed(newest_first):
        if later.run_id <= run.run_id or (later.command, later.label) != (run.command, run.label):
            continue
        # An option that an older release lacked does not tell two runs apart.
        command_line = find_analysis(run.command).command_line
        if later.repeats == run.run_id or command_line(later.parameters) == command_line(run.parameters):
            run = later
    return run
