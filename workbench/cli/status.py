"""`workbench status`."""

from workbench.api.status import Readiness, Status, file_status
from workbench.cli.common import FormatOption, is_for_reading, new_app, with_database
from workbench.cli.terminal import say_paragraphs
from workbench.querying.listing import print_listing
from workbench.store.database import Database
from workbench.words import counted, listed

app = new_app()


@app.command()
@with_database
def status(database: Database, format: FormatOption = None) -> None:
    """Show what the file holds, which analyses can run, and what the others lack."""
    found = file_status(database)
    say_paragraphs(_overview(found))
    if not is_for_reading(format):
        rows: list[tuple[object, ...]] = [
            ("table", each.table, "filled" if each.rows else "empty", each.rows, each.detail) for each in found.holdings
        ]
        rows += [("analysis", each.command, _state(each), None, _next_step(each)) for each in found.analyses]
        print_listing(("kind", "name", "state", "rows", "detail"), rows, format)
        return
    if filled := [(each.table, each.rows, each.detail) for each in found.holdings if each.rows]:
        print()
        print_listing(("table", "rows", "holds"), filled, format)
    print()
    analyses = [(each.command, _state(each), _next_step(each) or each.summary) for each in found.analyses]
    print_listing(("analysis", "state", "note"), analyses, format)


def _overview(found: Status) -> str:
    parts = [counted(found.imports, "import"), counted(found.runs, "run")]
    if found.stale_runs:
        parts[-1] += f" ({found.stale_runs:,} stale)"
    if found.own_objects:
        parts.append(counted(found.own_objects, "view or table of yours", "views and tables of yours"))
    synthetic = " It holds synthetic data." if found.is_synthetic else ""
    return f"{found.path} ({found.size_bytes / 1e6:,.1f} MB): {listed(parts)}.{synthetic}"


def _state(analysis: Readiness) -> str:
    if analysis.lacks:
        return "lacks data"
    if analysis.newest_run is None:
        return "ready" if analysis.is_ready else "partly ready"
    return "stale" if analysis.newest_run.is_stale else "done"


def _next_step(analysis: Readiness) -> str:
    if analysis.lacks or (run := analysis.newest_run) is None:
        return analysis.advice
    return f"`workbench runs {'rerun' if run.is_stale else 'show'} {run.run_id}`, from {run.started_at:%Y-%m-%d}"
