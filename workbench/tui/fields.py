"""One line of a form: a parameter's name and its value, as text."""

from collections.abc import Sequence
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup
from textual.content import Content
from textual.suggester import SuggestFromList
from textual.widgets import Input, Label

from workbench.analyses.parameters import Parameter, split_commas
from workbench.errors import UsageError, describe_unknown
from workbench.tui.dialogs import Choice
from workbench.tui.text import line, plain, prose
from workbench.words import printable


def spelled(parameter: Parameter, value: object) -> str:
    """A value as a field holds it."""
    return ("no", "yes")[bool(value)] if parameter.kind is bool and value is not None else parameter.spell(value)


class Field(HorizontalGroup):
    """Empty, it stands for the default, which it shows faintly."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "choose", "Choose", priority=True, tooltip="Choose from a list, or switch yes and no")
    ]

    def __init__(self, parameter: Parameter, text: str = "") -> None:
        super().__init__()
        self.parameter = parameter
        self.title = parameter.flag.removeprefix("--")
        self.offered: Sequence[str] = ()
        # False while other fields' values make this one idle.
        self.counts = True
        self._is_proposed = False
        placeholder = "required" if parameter.is_required else spelled(parameter, parameter.default)
        self.input = Input(text, placeholder, compact=True)
        self.name_label = Label(line(self.title), classes="name")
        self._mark = Label(classes="mark")
        self.offer(("yes", "no") if parameter.kind is bool else parameter.choices)

    def compose(self) -> ComposeResult:
        yield self.name_label
        yield self.input
        yield self._mark
        yield Label(line(self.parameter.help.replace("`", "")), classes="tip")

    def offer(self, values: Sequence[str]) -> None:
        """Give it a list to choose from."""
        self.offered = values
        self.input.suggester = SuggestFromList(values)
        self._mark.update(" ▾" if values else "")

    def propose(self, value: str | None, otherwise: str) -> None:
        """Show what an empty field stands for, where that was found in the data."""
        self._is_proposed = value is not None
        self.input.placeholder = printable(value or otherwise)
        self.set_class(self._is_proposed, "-proposed")

    @property
    def is_filled(self) -> bool:
        """Whether a value was typed or proposed."""
        return self._is_proposed or self.text is not None

    @property
    def text(self) -> str | None:
        """None stands for the default."""
        return self.input.value if self.input.value.strip() else None

    @property
    def value(self) -> Any:
        """The text as parsed. None if it is empty or wrong."""
        try:
            return None if self.text is None else self.parameter.parse(self.text)
        except UsageError:
            return None

    def check(self) -> str:
        """What is wrong with the text, if anything. The field is marked meanwhile."""
        problem = ""
        try:
            if self.text is not None:
                self.parameter.parse(self.text)
        except UsageError as error:
            problem = str(error)
        self.set_class(bool(problem), "-wrong")
        return problem

    def explanation(self) -> Content:
        """Its help, or a doubt about a value that the file does not offer. The analysis may still take that."""
        parameter = self.parameter
        strangers = [value for value in self._values() if value not in self.offered]
        if parameter.suggestions and self.offered and strangers:
            doubt = describe_unknown(f"suggested {parameter.flag}", strangers[0], self.offered, shown=4)
            return plain(doubt, "$text-warning")
        chosen = self.text or self.input.placeholder
        return prose(
            parameter.help + (f" `{chosen}`: {parameter.meanings[chosen]}" if chosen in parameter.meanings else "")
        )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return bool(self.offered)

    def action_choose(self) -> None:
        parameter = self.parameter
        if parameter.kind is bool:
            now = parameter.default if self.value is None else self.value
            self.input.value = spelled(parameter, not now)
            return

        def chosen(values: list[str] | None) -> None:
            if values is not None:
                self.input.value = parameter.spell(values if parameter.is_multiple else values[0])
                self.input.action_end()

        ticked = [value for value in self._values() if value in self.offered] if parameter.is_multiple else None
        self.app.push_screen(Choice(parameter.flag, self.offered, ticked, parameter.meanings), chosen)

    def _values(self) -> list[str]:
        if self.text is None:
            return []
        return split_commas(self.text) if self.parameter.is_multiple else [self.text]
