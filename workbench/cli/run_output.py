"""Shows a stored run: its verdict on stderr and one of its tables on stdout."""

from workbench.analyses.registry import find_analysis
from workbench.api.query import print_query
from workbench.cli.terminal import say_paragraphs
from workbench.render.formats import Format
from workbench.store.database import Database
from workbench.store.runs import Run


def show_run(database: Database, run: Run, table: str, format: Format | None) -> None:
    analysis = find_analysis(run.command)
    select = analysis.table(table).select(run.run_id)
    say_paragraphs(("Synthetic data. " if run.is_synthetic else "") + run.verdict)
    print_query(database, select, format)
    say_paragraphs(f"Stored as run {run.run_id}. Its tables: {', '.join(each.name for each in analysis.tables)}.")
