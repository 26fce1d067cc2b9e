"""Shows a stored run: its verdict and a chart on stderr, and one of its tables on stdout."""

import os
import sys

from workbench.analyses.charts import Chart
from workbench.analyses.registry import find_analysis
from workbench.cli.common import is_for_reading
from workbench.cli.terminal import say, say_notes, say_paragraphs
from workbench.querying.runs import print_table
from workbench.render.formats import Format
from workbench.store.database import Database
from workbench.store.runs import Run
from workbench.words import listed, printable

# Near the report's colours, and readable on dark and light backgrounds. The last is for baselines.
_COLOURS = (32, 166, 36, 175, 178, 74, 99, 244)


def show_run(database: Database, run: Run, table: str, format: Format | None) -> None:
    find_analysis(run.command).table(table)
    say_paragraphs(("Synthetic data. " if run.is_synthetic else "") + run.verdict)
    say_notes(run.notes)
    if not run.run_id:
        say("This was a dry run: nothing was stored.")
        return
    others = print_table(database, run, table, format, skip_empty_columns=is_for_reading(format))
    if run.charts and table == run.headline and sys.stderr.isatty() and sys.stderr.encoding.lower().startswith("utf"):
        _draw(Chart.from_json(run.charts[0]))
    more = f" `workbench runs show {run.run_id} --show TABLE` prints {listed(others, 'or')}." if others else ""
    say_paragraphs(f"Stored as run {run.run_id}.{more}")


def _draw(chart: Chart) -> None:
    from workbench.render.chart_text import GREY, chart_lines, fitted

    width = min(os.get_terminal_size(sys.stderr.fileno()).columns or 80, 100) - 1
    in_colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    if width < 39 or not (lines := chart_lines(chart, width, in_colour=in_colour)):
        return
    say("\n" + fitted(printable(chart.title), width).rstrip())
    for line in lines:
        spans = (
            f"\x1b[38;5;{_COLOURS[series if series == GREY else series % 7]}m{text}\x1b[0m"
            if in_colour and series is not None
            else text
            for text, series in line
        )
        print("".join(spans).rstrip(), file=sys.stderr)
    say("")
