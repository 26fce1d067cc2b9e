"""The stored runs, one at a time or two side by side."""

from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from workbench.querying.runs import list_runs
from workbench.store.runs import Run
from workbench.tui.browser import Browser
from workbench.tui.compare import Compare
from workbench.tui.dialogs import Choice
from workbench.tui.panes import Notice
from workbench.tui.run_view import RunView
from workbench.tui.saving import export_report
from workbench.tui.text import line, run_title


class Results(Browser[Run]):
    HELP = "Every run, the newest first, with its verdict, charts and tables. `!` marks one whose data has changed."
    HINTS_LEAD = True
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("c", "view('chart')", "Chart", tooltip="Next chart"),
        Binding("t", "view('table')", "Table", tooltip="Next table"),
        Binding("d", "compare", "Compare", tooltip="Compare with another run of this analysis"),
        Binding("r", "rerun", "Rerun", tooltip="Rerun with changes"),
        Binding("R", "report", "Report", tooltip="Export a report of this run"),
        Binding("v", "view('about')", "Verdict", tooltip="The verdict with all its notes, command and method"),
    ]

    def __init__(self, id: str) -> None:
        super().__init__(id)
        self.listing.border_title = "Runs"
        self.view = RunView()
        self._notice = Notice()

    def compose(self) -> ComposeResult:
        yield self._notice
        yield self.listing
        yield self.view

    def reload(self) -> None:
        self.load(partial(list_runs, self.bench.database), self._list, self.say)

    def display_entry(self, entry: Run) -> None:
        self.view.show(entry)
        self.refresh_bindings()

    def enter_entry(self) -> None:
        self.unsay()
        self.view.enter()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "leave":
            return super().check_action(action, parameters)
        run = self.view.run
        return bool(self.entries and run and (parameters != ("chart",) or run.charts))

    async def action_view(self, action: str) -> None:
        await self.view.run_action(action)

    def action_compare(self) -> None:
        run = self.view.run
        assert run
        others = {
            f"{run_title(each).plain} · {each.started_at}": each
            for each in self.entries.values()
            if each.command == run.command and each.run_id != run.run_id
        }

        def chosen(titles: list[str] | None) -> None:
            if titles:
                self.app.push_screen(Compare(*sorted((run, others[titles[0]]), key=lambda each: each.run_id)))

        if not others:
            self.bench.tell(f"There is no other run of {run.command} to compare with. Press r to make one.")
        elif len(others) == 1:
            chosen(list(others))
        else:
            self.app.push_screen(Choice("Compare with", list(others)), chosen)

    def action_rerun(self) -> None:
        assert self.view.run
        self.bench.call_later(self.bench.open_form, self.view.run.command, self.view.run)

    def action_report(self) -> None:
        assert self.view.run
        export_report(self.bench, [self.view.run])

    def _list(self, runs: list[Run]) -> None:
        self.unsay()
        self.fill([("", [(str(run.run_id), _label(run), run) for run in runs])])
        if not runs:
            self.say("Nothing has been run on this file yet. Press `3` to choose an analysis.")


def _label(run: Run) -> Content:
    return Content.assemble(
        (f"{run.run_id:>3}", "dim"),
        ("!" if run.is_stale else " ", "$text-warning"),
        line(run.command),
        line(f" {run.label or run.subject or ''}", "dim"),
    )
