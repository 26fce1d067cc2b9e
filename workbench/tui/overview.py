"""What the file holds, which analyses are ready, the latest verdicts, and the track record."""

from __future__ import annotations

import re
from functools import partial
from importlib import import_module

from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from workbench.api.status import Readiness, Status, file_status
from workbench.tui.browser import Listing
from workbench.tui.panes import Notice, Pane
from workbench.tui.text import line, marked, plain, prose, run_title, verdict_of

_FIRST_STEPS = """
Press `I` to import your own files.

Or try it on a synthetic town: run `workbench demo` in another shell, with `--db FILE` if you started with it. \
This screen fills as soon as there is data."""


class Overview(Pane):
    """Each line leads to the pane that has more on it."""

    HELP = "What the file holds and what can be asked of it. Open a table, an analysis or a verdict with `enter`."

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self._notice = Notice()
        self._holds, self._ready, self._verdicts, self._record = (
            Listing(id=name, classes="panel") for name in ("holds", "ready", "verdicts", "record")
        )
        self._record.border_title = "Track record"
        self._holds.border_title, self._ready.border_title = "Data", "Analyses"
        self._verdicts.border_title, self._notice.border_title = "Latest verdicts", "Getting started"

    def compose(self) -> ComposeResult:
        yield self._notice
        yield Container(self._holds, self._ready, id="state")
        yield self._verdicts
        yield self._record

    def enter(self) -> None:
        self.screen.set_focus(self._holds)

    def reload(self) -> None:
        def read() -> Status:
            early = self.bench.first_look
            return (early and early.take()) or file_status(self.bench.database)

        if self.bench.database.path.exists():
            self.load(read, self._show, self.say)
        else:
            self.say(f"There is no file {self.bench.database.path.name} yet.\n{_FIRST_STEPS}")

    async def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        pane, key, *_ = (event.option_id or "").split(":")
        self.bench.call_later(self.bench.open_entry, pane, key)

    def _show(self, status: Status) -> None:
        held = [each for each in status.holdings if each.rows]
        if not held and not status.own_objects:
            self.say(f"{status.path.name} holds no data yet.\n{_FIRST_STEPS}")
            return
        self.unsay()
        digits = max((len(f"{each.rows:,}") for each in held), default=0)
        holdings = [
            Option(
                Content.assemble(f"{each.table:<13}", (f"{each.rows:>{digits},}  ", "bold"), line(each.detail, "dim")),
                f"Data:{each.table}",
            )
            for each in held
        ]
        width = max(len(each.command) for each in status.analyses) if self.screen.has_class("-wide") else 0
        analyses = sorted(status.analyses, key=lambda each: (bool(each.lacks), not each.is_ready))
        runs = sorted((each.newest_run for each in analyses if each.newest_run), key=lambda run: -run.run_id)
        verdicts: list[Option | None] = []
        for run in runs:
            text = Content("\n").join([run_title(run).stylize("bold $text-secondary"), verdict_of(run)])
            verdicts += [Option(text, f"Results:{run.run_id}"), None]
        _refill(self._holds, holdings)
        _refill(self._ready, [Option(_readiness(each, width), f"Analyses:{each.command}") for each in analyses])
        _refill(
            self._verdicts,
            verdicts or [Option(plain("Nothing has been run yet. Press 3 to choose an analysis."), disabled=True)],
        )
        self.query_one("#state").styles.height = max(len(held), len(analyses)) + 2
        if "Data" not in (pane.id for pane in self.siblings):
            # Where most go next.
            prepare = partial(self.bench.call_later, self.bench.prepare, "Data")
            self.load(partial(import_module, "workbench.tui.data"), lambda _: prepare(), group="next")
        self._read_record() if runs else self._show_record([])
        self._holds.border_subtitle = "synthetic" if status.is_synthetic else ""
        self._ready.border_subtitle = f"{sum(each.is_ready for each in analyses)} of {len(analyses)} ready"

    def _read_record(self) -> None:
        """After the rest is on screen, since scoring reads the transactions."""

        def read() -> list[str]:
            from workbench.browse.track_record import track_record_lines

            return track_record_lines(self.bench.database)

        self.call_after_refresh(
            self.load, read, self._show_record, lambda why: self._show_record([why]), group="record"
        )

    def _show_record(self, lines: list[str]) -> None:
        _refill(self._record, [Option(prose(text), f"Data:track_record:{place}") for place, text in enumerate(lines)])
        self.set_class(bool(lines), "-recorded")


def _readiness(analysis: Readiness, width: int) -> Content:
    """With no `width` for the names, there is no room for summaries."""
    name = f"{analysis.command:<{width}}  "
    advice = re.sub("`|workbench | FILE", "", analysis.advice)
    return marked(analysis, name) + line(advice or (analysis.summary if width else ""), "dim")


def _refill(listing: Listing, options: list[Option] | list[Option | None]) -> None:
    place = listing.highlighted or 0
    listing.set_options(options)
    listing.highlighted = place
