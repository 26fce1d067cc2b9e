"""A form for each analysis."""

from functools import partial

from textual.app import ComposeResult
from textual.content import Content

from workbench.analyses import registry
from workbench.analyses.declaration import Analysis
from workbench.api.status import Readiness, Status, file_status
from workbench.store.runs import Run
from workbench.tui.browser import Browser
from workbench.tui.fields import spelled
from workbench.tui.form import Form
from workbench.tui.text import marked


class Analyses(Browser[Analysis]):
    """Only the chosen analysis's form is mounted."""

    HELP = (
        "Fill in a form and run it with `ctrl+r`. An empty field takes the default shown in it, and ▾ marks one "
        "with a list to choose from. `enter` on a line with ▸ unfolds more options. Several values go between commas. "
        "You can work on while it runs."
    )

    def __init__(self, id: str) -> None:
        super().__init__(id)
        self.listing.border_title = "Analyses"
        self.form: Form | None = None
        # What was typed in each form, kept while another is shown.
        self._texts: dict[str, dict[str, str]] = {}
        self._readiness: dict[str, Readiness] = {}

    def compose(self) -> ComposeResult:
        yield self.listing

    def reload(self) -> None:
        if not self.entries:
            self._list(None)
        self.load(partial(file_status, self.bench.database), self._list, lambda _: self._list(None))

    def fill_from(self, command: str, run: Run | None) -> None:
        """Open a form, with the values of an earlier run if one is given."""
        if run and (analysis := self.entries.get(command)):
            texts = {each: spelled(each, run.parameters.get(each.name, each.default)) for each in analysis.parameters}
            self._new_form(
                analysis, {each.name: text for each, text in texts.items() if text != spelled(each, each.default)}
            )
        self.open(command)

    def display_entry(self, entry: Analysis) -> None:
        if self.form is None or self.form.analysis is not entry:
            self._new_form(entry, self._texts.get(entry.command, {}))
        assert self.form
        readiness = self._readiness.get(entry.command)
        self.form.in_turn(self.form.reload, readiness.advice if readiness else "")

    def enter_entry(self) -> None:
        if self.form:
            self.form.in_turn(self.form.lines.action_step, 0)

    def _new_form(self, analysis: Analysis, texts: dict[str, str]) -> None:
        if self.form:
            self._texts[self.form.analysis.command] = self.form.lines.texts
            self.form.display = False
            self.form.remove()
        self.form = Form(analysis, texts)
        self.mount(self.form)

    def _list(self, status: Status | None) -> None:
        self._readiness = {each.command: each for each in status.analyses} if status else {}

        def label(command: str) -> Content:
            return Content(" ") + marked(self._readiness.get(command), command)

        self.fill([("", [(each.command, label(each.command), each) for each in registry.all_analyses()])])
