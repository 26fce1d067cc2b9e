"""The form for an analysis, made from its declaration."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import Static

from workbench.analyses.declaration import Analysis
from workbench.analyses.parameters import option, parameters_of
from workbench.api.database import open_database
from workbench.browse.suggestions import narrowing_values, parameter_values
from workbench.errors import WorkbenchError
from workbench.store.runs import Run
from workbench.tui.fields import Field
from workbench.tui.running import run_in_background
from workbench.tui.text import line, plain, prose
from workbench.tui.working import Part


@dataclass(frozen=True)
class _Naming:
    label: str | None = option("A name to find this run by.", None)


class Form(Vertical, Part):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+r", "run", "Run", tooltip="Run the analysis in the background"),
        Binding("ctrl+y", "copy", "Copy command", tooltip="Copy the shell command"),
        Binding("down", "step(1)", show=False, priority=True),
        Binding("up", "step(-1)", show=False, priority=True),
    ]

    def __init__(self, analysis: Analysis, texts: Mapping[str, str]) -> None:
        super().__init__(classes="panel")
        self.analysis = analysis
        self.border_title = line(analysis.command)
        self.fields = [
            Field(each, texts.get(each.name, "")) for each in (*analysis.parameters, *parameters_of(_Naming))
        ]
        self.command = self.problem = ""
        self._narrowing = narrowing_values(analysis, texts)
        self._about, self._help, self._command = (
            Static(classes="about"),
            Static(classes="help"),
            Static(classes="command"),
        )

    def compose(self) -> ComposeResult:
        yield self._about
        with VerticalScroll(can_focus=False):
            yield from self.fields
            yield Static(plain(self.analysis.method), classes="method")
        yield self._help
        yield self._command

    def on_mount(self) -> None:
        self._check()

    def reload(self, lacking: str) -> None:
        """`lacking` says which data the analysis still needs."""
        self._about.update(
            plain(self.analysis.summary) + (prose(f"\n{lacking}").stylize_before("$text-warning") if lacking else "")
        )
        self._suggest()

    def _suggest(self) -> None:
        self._narrowing = narrowing_values(self.analysis, self.texts)
        if self.bench.database.path.exists():
            self.load(partial(parameter_values, self.bench.database, self.analysis, self._narrowing), self._offer)

    @property
    def texts(self) -> dict[str, str]:
        return {field.parameter.name: field.text for field in self.fields if field.text is not None}

    def on_input_changed(self) -> None:
        self._check()
        if narrowing_values(self.analysis, self.texts) != self._narrowing:
            self._suggest()

    def on_descendant_focus(self) -> None:
        self._explain()

    def on_input_submitted(self) -> None:
        self.action_step(1)

    def action_step(self, step: int) -> None:
        index = next((index for index, field in enumerate(self.fields) if field.has_focus_within), 0)
        self.screen.set_focus(self.fields[(index + step) % len(self.fields)].input)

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
        self._explain()

    def _check(self) -> None:
        problems = [field.problem() for field in self.fields]
        for field, problem in zip(self.fields, problems, strict=True):
            field.set_class(bool(problem), "-wrong")
        self.problem = next(filter(None, problems), "")
        try:
            if not self.problem:
                self.command = self._shell_command(self.texts)
        except WorkbenchError as error:
            self.problem = str(error)
        self._command.update(
            plain(self.problem, "$text-error" if any(problems) else "$text-warning")
            if self.problem
            else Content.styled("$ ", "dim") + line(self.command, "$text-success")
        )
        self._explain()

    def _shell_command(self, values: dict[str, Any]) -> str:
        analysis, path = self.analysis, self.bench.database.path
        more = ["--label", values.pop("label")] if "label" in values else []
        if path != open_database().path:
            more += ["--db", str(path.relative_to(path.cwd()) if path.is_relative_to(path.cwd()) else path)]
        return f"{analysis.command_line(analysis.to_json(analysis.parse(values)))} {shlex.join(more)}".strip()

    def _explain(self) -> None:
        field = next((field for field in self.fields if field.has_focus_within), None)
        doubt = field.doubt() if field else ""
        self._help.update(plain(doubt, "$text-warning") if doubt else prose(field.parameter.help if field else ""))
