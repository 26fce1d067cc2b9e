"""`workbench runs`."""

import sys
from itertools import permutations
from pathlib import Path
from typing import Annotated

import typer

from workbench.analyses.registry import find_analysis
from workbench.api.rerun import rerun as rerun_one
from workbench.api.rerun import rerun_stale
from workbench.cli.common import FormatOption, completing, is_for_reading, new_app, run_references, with_database
from workbench.cli.run_output import show_run
from workbench.cli.terminal import say, say_notes, say_paragraphs
from workbench.errors import DataError, UsageError
from workbench.querying import runs
from workbench.querying.listing import print_listing
from workbench.querying.query import print_query
from workbench.querying.run_diff import diff_runs
from workbench.render.formats import Format
from workbench.store.database import Database
from workbench.words import counted, listed

app = new_app("List, show, export, repeat, compare and delete stored runs.")
_REFERENCE = typer.Argument(metavar="RUN", help="A run's id or label.", autocompletion=completing(run_references))
RunArgument = Annotated[str, _REFERENCE]
ShowOption = Annotated[str | None, typer.Option("--show", metavar="TABLE", help="The table to print.")]


@app.command("list")
@with_database
def list_(
    database: Database,
    analysis: Annotated[str | None, typer.Argument(help="Only this analysis's runs.")] = None,
    stale: Annotated[bool, typer.Option("--stale", help="Only runs whose data or views have changed.")] = False,
    format: FormatOption = None,
) -> None:
    """List the runs, the newest first."""
    found = [run for run in runs.list_runs(database, analysis) if run.is_stale or not stale]
    if not is_for_reading(format):
        names = ("run_id", "command", "subject", "label", "is_stale", "started_at", "seconds", "verdict")
        print_listing(names, [[getattr(run, name) for name in names] for run in found], format)
        return
    rows = [
        (
            run.run_id,
            run.command,
            run.subject or "",
            run.label or "",
            f"{run.started_at:%Y-%m-%d %H:%M}",
            "stale" * run.is_stale,
        )
        for run in found
    ]
    print_listing(("run", "command", "subject", "label", "started (UTC)", "state"), rows, format)


@app.command()
@with_database
def show(database: Database, reference: RunArgument, table: ShowOption = None, format: FormatOption = None) -> None:
    """Show a run's command, verdict and one of its tables."""
    run = runs.find_run(database, reference)
    say(f"$ {find_analysis(run.command).command_line(run.parameters)}")
    if run.is_stale:
        say_paragraphs(f"Stale: what it read has changed since. Repeat it with `workbench runs rerun {run.run_id}`.")
    show_run(database, run, table, format)


@app.command()
@with_database
def export(
    database: Database,
    reference: RunArgument,
    target: Annotated[Path, typer.Argument(metavar="DIR|FILE.xlsx", help="A new folder, or a workbook.")],
    format: Annotated[
        Format | None, typer.Option("--format", metavar="FORMAT", help="For the files in a folder. Default: csv.")
    ] = None,
) -> None:
    """Write a run's verdict, parameters and all its tables."""
    written = runs.export_run(database, reference, target, format)
    say(f"Wrote {target}." if written == [target] else f"Wrote {counted(len(written), 'file')} to {target}.")


@app.command()
@with_database
def rerun(
    database: Database,
    reference: Annotated[str | None, _REFERENCE] = None,
    stale: Annotated[bool, typer.Option("--stale", help="Repeat every stale run that has no later repeat.")] = False,
    label: Annotated[str | None, typer.Option(metavar="NAME", help="Default: the old run's label.")] = None,
    table: ShowOption = None,
    format: FormatOption = None,
) -> None:
    """Run again with the same options, on today's data. Relative dates are resolved anew."""
    if stale == (reference is not None) or (stale and (label or table)):
        raise UsageError("Name one run, or give --stale alone.")
    if reference is not None:
        if table is not None:
            find_analysis(runs.find_run(database, reference).command).table(table)
        repeated = rerun_one(database, reference, label)
        show_run(database, repeated, table, format)
        return
    count, still_stale = 0, []
    for repeat in rerun_stale(database):
        old = f"run {repeat.old.run_id} of {repeat.old.command}"
        if repeat.new:
            count += 1
            say_paragraphs(f"Run {repeat.new.run_id} repeats {old}. {repeat.new.verdict}\n")
        if repeat.problem:
            still_stale.append(old)
            say_paragraphs(f"{old.capitalize()} is still stale. {repeat.problem}\n")
    say(f"Repeated {counted(count, 'run')}.")
    if still_stale:
        raise DataError(f"Still stale: {listed(still_stale)}. Mend the causes above, or use `workbench runs delete`.")


@app.command()
@with_database
def diff(
    database: Database,
    before: RunArgument,
    after: RunArgument,
    table: Annotated[str | None, typer.Option("--show", metavar="TABLE", help="Print each change in a table.")] = None,
    format: FormatOption = None,
) -> None:
    """Compare two runs of one analysis: options, verdicts and rows."""
    found = diff_runs(database, before, after)
    if table is not None:
        find_analysis(found.before.command).table(table)
        print_query(database, next(each.changes_sql for each in found.tables if each.table == table), format)
        return
    for each in found.parameters:
        say(f"{each.flag}: {each.before or '(default)'} → {each.after or '(default)'}")
    if not found.parameters:
        say("The options are the same.")
    if (found.before.verdict, found.before.notes) == (found.after.verdict, found.after.notes):
        say("The verdicts are the same.")
    else:
        for run, other in permutations((found.before, found.after)):
            say_paragraphs(f"\nRun {run.run_id}: {run.verdict}")
            say_notes(note for note in run.notes if note not in other.notes)
        say("")
    names = ("table", "rows_before", "rows_after", "added", "removed", "changed")
    print_listing(names, [[getattr(each, name) for name in names] for each in found.tables], format)
    if sys.stderr.isatty():
        say("See each change with --show TABLE.")


@app.command()
@with_database
def delete(database: Database, references: Annotated[list[str], _REFERENCE]) -> None:
    """Delete runs and their tables. A label names its newest run."""
    deleted = [str(run.run_id) for run in runs.delete_runs(database, references)]
    say(f"Deleted {'run' if len(deleted) == 1 else 'runs'} {listed(deleted)}.")
