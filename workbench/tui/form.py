"""The form for an analysis, made from its declaration."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.widgets import Static

from workbench.analyses.declaration import Analysis
from workbench.analyses.parameters import option, parameters_of
from workbench.browse.suggestions import narrowing_values, parameter_values
from workbench.errors import WorkbenchError
from workbench.store.runs import Run
from workbench.tui.field_list import FieldList
from workbench.tui.fields import Field
from workbench.tui.running import run_in_background
from workbench.tui.shell import command_for, prompted
from workbench.tui.text import line, plain, prose
from workbench.tui.working import Part


@dataclass(frozen=True)
class _Naming:
    label: str | None = option("A name to find this run by.", None)


class Form(Vertical, Part):
    """It is checked as it is typed. An option that the others make idle is hidden, and its value is left out."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+r", "run", "Run", tooltip="Run the analysis in the background"),
        Binding("ctrl+y", "copy", "Copy command", tooltip="Copy the shell command"),
    ]

    def __init__(self, analysis: Analysis, texts: Mapping[str, str]) -> None:
        super().__init__(classes="panel")
        self.analysis = analysis
        self.border_title = line(analysis.command)
        groups = {
            title: [Field(each, texts.get(each.name, "")) for each in parameters]
            for title, parameters in analysis.groups.items()
        }
        label = Field(parameters_of(_Naming)[0], texts.get("label", ""))
        self.lines = FieldList(groups, label, Static(plain(analysis.method), classes="method"))
        self.fields = self.lines.fields
        self.command = self.problem = ""
        self._narrowing = narrowing_values(analysis, texts)
        self._about, self._help, self._command = (Static(classes=name) for name in ("about", "help", "command"))

    def compose(self) -> ComposeResult:
        yield self._about
        yield self.lines
        yield self._help
        yield self._command

    def on_mount(self) -> None:
        self._check()

    def reload(self, lacking: str) -> None:
        """`lacking` says which data the analysis still needs."""
        about = [plain(f"{self.analysis.question} ".lstrip(), "bold"), plain(self.analysis.summary)]
        about += [prose(f"\n{lacking}").stylize_before("$text-warning")] if lacking else []
        self._about.update(plain("").join(about))
        self._suggest()

    @property
    def texts(self) -> dict[str, str]:
        """What is typed in the fields that count."""
        return {field.parameter.name: field.text for field in self.fields if field.counts and field.text is not None}

    def on_input_changed(self) -> None:
        self._check()
        if narrowing_values(self.analysis, self.texts) != self._narrowing:
            self._suggest()

    def on_descendant_focus(self) -> None:
        self.lines.explain(self._help)

    def action_copy(self) -> None:
        self._check()
        self.bench.complain(self.problem) if self.problem else self.bench.copy(self.command)

    def action_run(self) -> None:
        self._check()
        if self.problem:
            self._failed(f"Not run. {self.problem}")
            return
        values = self.texts
        label = values.pop("label", None)
        run_in_background(self.bench, self.analysis, values, label, partial(self._finished, self.texts), self._failed)

    def _suggest(self) -> None:
        self._narrowing = narrowing_values(self.analysis, self.texts)
        if self.bench.database.path.exists():
            self.load(partial(parameter_values, self.bench.database, self.analysis, self._narrowing), self._offer)

    def _finished(self, texts: dict[str, str], run: Run) -> None:
        # Someone who has typed on, or gone elsewhere, is not taken away from it.
        if self.is_attached and self.bench.pane_name == "Analyses" and self.screen.is_active and texts == self.texts:
            self.bench.call_later(self.bench.show_run, run.run_id)
        else:
            self.bench.tell(f"{run.command} is done. See run {run.run_id} under Results.")

    def _failed(self, message: str) -> None:
        if self.is_attached and self.bench.pane_name == "Analyses":
            self._command.update(prose(message).stylize_before("$text-error"))
        else:
            self.bench.complain(message)

    def _offer(self, values: dict[str, list[str]]) -> None:
        for field in self.fields:
            field.offer(values.get(field.parameter.name, field.offered))
        self.screen.refresh_bindings()
        self.lines.explain(self._help)

    def _counting(self) -> set[str]:
        """The value of a hidden field must not bring other fields out."""
        values = {field.parameter.name: field.value for field in self.fields}
        counting = set(values)
        for _ in values:
            now = {"label", *self.analysis.applicable({name: values[name] for name in counting})}
            if now == counting:
                break
            counting = now
        return counting

    def _check(self) -> None:
        self.lines.keep_to(self._counting())
        problems = [field.check() for field in self.fields if field.counts]
        self.problem = next(filter(None, problems), "")
        try:
            if not self.problem:
                self.command = self._shell_command(self.texts)
        except WorkbenchError as error:
            self.problem = str(error)
        colour = "$text-error" if any(problems) else "$text-warning"
        self._command.update(plain(self.problem, colour) if self.problem else prompted(self.command))
        self.lines.explain(self._help)

    def _shell_command(self, values: dict[str, Any]) -> str:
        analysis = self.analysis
        label = ["--label", values.pop("label")] if "label" in values else []
        return command_for(self.bench.database, analysis.command_line(analysis.to_json(analysis.parse(values))), label)
