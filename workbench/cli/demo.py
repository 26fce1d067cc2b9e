"""`workbench demo`."""

from workbench.analyses.registry import find_analysis
from workbench.api.sample import generate_sample, run_examples
from workbench.cli.common import new_app, with_database
from workbench.cli.terminal import say, say_paragraphs
from workbench.store.database import Database

app = new_app()


@app.command()
@with_database
def demo(database: Database) -> None:
    """Write the synthetic sample to a new file, and run every analysis on it."""
    generate_sample(database)
    say(f"Wrote a synthetic town to {database.path}.")
    for run in run_examples(database):
        say(f"\n$ {find_analysis(run.command).command_line(run.parameters)}")
        say_paragraphs(run.verdict)
