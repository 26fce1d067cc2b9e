"""The stored runs, one at a time or two side by side."""

from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from workbench.querying.runs import delete_runs, label_run, list_runs
from workbench.store.runs import Run
from workbench.tui.browser import Browser
from workbench.tui.compare import Compare
from workbench.tui.dialogs import Choice, Confirm, Prompt
from workbench.tui.panes import Notice
from workbench.tui.run_view import RunView
from workbench.tui.running import start_job
from workbench.tui.saving import export_report
from workbench.tui.text import line, run_title
from workbench.words import listed


class Results(Browser[Run]):
    """The newest run comes first."""

    HELP = "Every run, the newest first, with its verdict, charts and tables. `!` marks one whose data has changed."
    HINTS_LEAD = True
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("c", "view('chart')", "Chart", tooltip="Next chart"),
        Binding("t", "view('table')", "Table", tooltip="Next table"),
        Binding("d", "compare", "Compare", tooltip="Compare with another run of this analysis"),
        Binding("r", "rerun", "Rerun", tooltip="Rerun with changes"),
        Binding("R", "report", "Report", tooltip="Export a report of this run"),
        Binding("v", "view('about')", "Verdict", tooltip="The verdict with all its notes, command and method"),
        Binding("n", "label", "Label", tooltip="Give this run a label, or take it away"),
        Binding("x,delete", "delete", "Delete", tooltip="Delete this run"),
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

    def action_label(self) -> None:
        run = self.view.run
        assert run

        def named(text: str | None) -> None:
            if text is not None and (label := text.strip() or None) != run.label:
                work = partial(label_run, self.bench.writable, run.run_id, label)
                start_job(self.bench, "label", work, lambda _: None)

        hint = "A name that any command takes in place of the run's id. Empty takes the label away."
        self.app.push_screen(Prompt(f"Label run {run.run_id}", hint, run.label or ""), named)

    def action_delete(self) -> None:
        run = self.view.run
        assert run

        def answered(is_sure: bool | None) -> None:
            if is_sure:
                work = partial(delete_runs, self.bench.writable, [run.run_id])
                start_job(self.bench, "delete", work, lambda _: self.bench.tell(f"Deleted run {run.run_id}."))

        question = f"Delete {run_title(run).plain}, with its tables and its track record? This cannot be undone."
        if children := [f"#{each.run_id}" for each in self.entries.values() if run.run_id in each.parents]:
            question += f" {listed(children)} built on it, and will be stale."
        self.app.push_screen(Confirm("Delete", question), answered)

    def _list(self, runs: list[Run]) -> None:
        self.unsay()
        keys, before = {str(run.run_id) for run in runs}, list(self.entries)
        if self.chosen in before and self.chosen not in keys:
            # The run beneath takes the place of one that was deleted.
            self.chosen = next((key for key in before[before.index(self.chosen) :] if key in keys), None)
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
