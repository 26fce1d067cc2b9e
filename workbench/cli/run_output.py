"""Shows a stored run: its verdict, notes and a chart on stderr, and one of its tables on stdout."""

import os
import sys

from workbench.analyses.charts import Chart
from workbench.analyses.registry import find_analysis
from workbench.cli.common import is_for_reading
from workbench.cli.terminal import lines_taken, say, say_notes, say_paragraphs
from workbench.querying.runs import filled_names, print_table, print_top, table_to_act_on
from workbench.render.formats import Format
from workbench.store.database import Database
from workbench.store.runs import Run
from workbench.words import listed, printable

# Near the report's colours, and readable on dark and light backgrounds. The last is for baselines.
_COLOURS = (32, 166, 36, 175, 178, 74, 99, 244)
# Beside the table and the verdict: the command's own line, two blank ones, a count of rows, and the next prompt.
_OTHER_LINES = 5
_FEWEST_TABLE_LINES = 5


def show_run(database: Database, run: Run, table: str | None, format: Format | None) -> None:
    """At a terminal the verdict comes last, so that it stays on the screen. In a log it comes first."""
    find_analysis(run.command).table(table or run.headline)
    verdict = ("Synthetic data. " if run.is_synthetic else "") + run.verdict
    filled = filled_names(database, run) if run.run_id else []
    is_glance = table is None and format is None and sys.stdout.isatty() and run.headline in filled
    shown = table_to_act_on(database, run) if is_glance else table or run.headline
    others = listed([name for name in filled if name != shown or is_glance], "or")
    ending = (
        f"Stored as run {run.run_id}."
        + f" `workbench runs show {run.run_id} --show TABLE` prints {others}." * bool(others)
    )
    ending = ending if run.run_id else "This was a dry run: nothing was stored."

    is_watched = sys.stderr.isatty()
    if not is_watched:
        say_paragraphs(verdict)
    elif run.charts and table in (None, run.headline) and sys.stderr.encoding.lower().startswith("utf"):
        _draw(Chart.from_json(run.charts[0]))
    say_notes(run.notes)
    # A reader of stdout, such as `head`, may end the command early.
    if is_watched and not sys.stdout.isatty():
        say_paragraphs(f"\n{verdict}")
    if is_glance:
        _show_top(database, run, shown, f"{verdict}\n{ending}")
    elif run.run_id:
        print_table(database, run, shown, format, skip_empty_columns=is_for_reading(format))
    if is_watched and sys.stdout.isatty():
        say_paragraphs(f"\n{verdict}")
    say_paragraphs(ending)


def _show_top(database: Database, run: Run, table: str, following: str) -> None:
    """As much of a table as leaves room on the screen for what follows it."""
    title = find_analysis(run.command).table(table).table.help.partition(". ")[0].rstrip(".") + ":"
    room = (os.get_terminal_size(sys.stdout.fileno()).lines or 24) - lines_taken(f"{title}\n{following}") - _OTHER_LINES
    say_paragraphs(f"\n{title}")
    shown, count = print_top(database, run, table, max(room, _FEWEST_TABLE_LINES))
    rows = f"{shown:,} of {count:,} rows" if shown < count else "The main columns"
    say(f"{rows}. `--show {table} --format csv` gives everything.")


def _draw(chart: Chart) -> None:
    from workbench.render.chart_text import GREY, chart_lines

    width = min(os.get_terminal_size(sys.stderr.fileno()).columns or 80, 100) - 1
    in_colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    if width < 39 or not (lines := chart_lines(chart, width, in_colour=in_colour)):
        return
    say_paragraphs(printable(chart.title))
    for line in lines:
        spans = (
            f"\x1b[38;5;{_COLOURS[series if series == GREY else series % 7]}m{text}\x1b[0m"
            if in_colour and series is not None
            else text
            for text, series in line
        )
        print("".join(spans).rstrip(), file=sys.stderr)
    say("")
