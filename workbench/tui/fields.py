"""One line of a form: a parameter's name and its value, as text."""

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup
from textual.suggester import SuggestFromList
from textual.widgets import Input, Label

from workbench.analyses.parameters import Parameter, split_commas
from workbench.errors import UsageError, describe_unknown
from workbench.tui.dialogs import Choice
from workbench.tui.text import line


def spelled(parameter: Parameter, value: object) -> str:
    return ("no", "yes")[bool(value)] if parameter.kind is bool else parameter.spell(value)


class Field(HorizontalGroup):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "choose", "Choose", priority=True, tooltip="Choose from a list, or switch yes and no")
    ]

    def __init__(self, parameter: Parameter, text: str = "") -> None:
        super().__init__()
        self.parameter = parameter
        self.offered: Sequence[str] = ()
        placeholder = "required" if parameter.is_required else spelled(parameter, parameter.default)
        self.input = Input(text, placeholder, compact=True)
        self._mark = Label(classes="mark")
        self.offer(("yes", "no") if parameter.kind is bool else parameter.choices)

    def compose(self) -> ComposeResult:
        yield Label(line(self.parameter.flag.removeprefix("--")), classes="name")
        yield self.input
        yield self._mark
        yield Label(line(self.parameter.help.replace("`", "")), classes="tip")

    def offer(self, values: Sequence[str]) -> None:
        self.offered = values
        self.input.suggester = SuggestFromList(values)
        self._mark.update(" ▾" if values else "")

    @property
    def text(self) -> str | None:
        """None stands for the default."""
        return self.input.value if self.input.value.strip() else None

    def problem(self) -> str:
        try:
            if self.text is not None:
                self.parameter.parse(self.text)
        except UsageError as error:
            return str(error)
        return ""

    def doubt(self) -> str:
        """About a value that the file does not offer. The analysis decides, since it may take others."""
        strangers = [value for value in self._values() if value not in self.offered]
        if self.parameter.suggestions and self.offered and strangers:
            return describe_unknown(f"suggested {self.parameter.flag}", strangers[0], self.offered, shown=4)
        return ""

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return bool(self.offered)

    def action_choose(self) -> None:
        parameter = self.parameter
        if parameter.kind is bool:
            now = parameter.default if self.text is None or self.problem() else parameter.parse(self.text)
            self.input.value = spelled(parameter, not now)
            return

        def chosen(values: list[str] | None) -> None:
            if values is not None:
                self.input.value = parameter.spell(values if parameter.is_multiple else values[0])
                self.input.action_end()

        ticked = [value for value in self._values() if value in self.offered] if parameter.is_multiple else None
        self.app.push_screen(Choice(parameter.flag, self.offered, ticked), chosen)

    def _values(self) -> list[str]:
        if self.text is None:
            return []
        return split_commas(self.text) if self.parameter.is_multiple else [self.text]
