"""`workbench demo`."""

import shlex
from itertools import count
from pathlib import Path

from workbench.analyses.registry import find_analysis
from workbench.api.database import open_database
from workbench.api.sample import install_sample, run_examples
from workbench.cli.common import new_app, with_database
from workbench.cli.terminal import say, say_paragraphs
from workbench.report.writing import write_report
from workbench.store.database import Database

app = new_app()

_NEXT = (
    ("tui", "browse the data and the results"),
    ("status", "see what the file holds"),
    ("query --list", "find questions to ask of the results"),
)


@app.command()
@with_database
def demo(database: Database) -> None:
    """Write the synthetic sample to a new file, run every analysis on it, and write a report."""
    install_sample(database)
    say(f"Wrote a synthetic town to {database.path}.")
    for run in run_examples(database):
        say(f"\n$ {find_analysis(run.command).command_line(run.parameters)}")
        say_paragraphs(run.verdict)
    output = _unused_name()
    write_report(database, output, title="A synthetic town")
    say(f"\nWrote {output}: open it in a browser for the answers. Then try:\n")
    place = "" if database.path == open_database().path else f" --db {shlex.quote(str(database.path))}"
    commands = {f"workbench {command}{place}": purpose for command, purpose in _NEXT}
    commands["workbench import edges FILE --db mine.duckdb"] = "start on your own data"
    for command, purpose in commands.items():
        say(f"  {command:<{max(map(len, commands))}}  # {purpose}")


def _unused_name() -> Path:
    names = (Path("report.html" if number == 1 else f"report-{number}.html") for number in count(1))
    return next(name for name in names if not name.exists())
