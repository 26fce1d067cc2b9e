"""Small windows over the screen: a question, a choice, and a page of text."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Input, OptionList, Static

from workbench.tui.chrome import Activity, Hints
from workbench.tui.text import line, plain, prose
from workbench.tui.working import Part

Answer = TypeVar("Answer")


class Dialog(ModalScreen[Answer | None], Part):
    """A framed window. `esc` closes it with the answer None."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss", "Close")]

    def __init__(self, title: str) -> None:
        super().__init__()
        self._heading = title

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as frame:
            frame.border_title = line(self._heading)
            yield from self.body()
        with Vertical(classes="foot"):
            yield Activity()
            yield Hints()

    def body(self) -> ComposeResult:
        """What the frame holds."""
        raise NotImplementedError


class FullDialog(Dialog[None]):
    """Takes the whole screen."""

    HINTS_LEAD = True
    BINDINGS: ClassVar[list[BindingType]] = [Binding("question_mark", "app.help", "Help")]


class _Answer(Input):
    # A priority binding on the dialog would overtake characters that arrive together with the key, as over SSH.
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "screen.answer", "OK")]


class Prompt(Dialog[str]):
    """Asks for a line of text. A `problem` shows in place of the hint."""

    def __init__(self, title: str, hint: str, value: str = "", problem: str = "") -> None:
        super().__init__(title)
        self._hint, self._value, self._problem = hint, value, problem

    def body(self) -> ComposeResult:
        yield _Answer(self._value, compact=True, select_on_focus=False)
        yield Static(plain(self._problem, "$text-error") if self._problem else prose(self._hint), classes="hint")

    def action_answer(self) -> None:
        self.dismiss(self.query_one(Input).value)


class Confirm(Dialog[bool]):
    """Asks for yes or no."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("y", "dismiss(True)", "Yes"), Binding("n", "dismiss", "No")]

    def __init__(self, title: str, question: str) -> None:
        super().__init__(title)
        self._question = question

    def body(self) -> ComposeResult:
        yield Static(plain(self._question))


class Page(Dialog[None]):
    """Text to scroll through."""

    def __init__(self, title: str, text: Content, opening: Widget | None = None) -> None:
        super().__init__(title)
        self._text, self._opening = text, opening

    def body(self) -> ComposeResult:
        with VerticalScroll():
            if self._opening:
                yield self._opening
            yield Static(self._text)


class Choice(Dialog[list[str]]):
    """Pick from a list that typing narrows. With `ticked`, several may be picked."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "tick", "Tick"),
        Binding("up", "step('cursor_up')", show=False),
        Binding("down", "step('cursor_down')", show=False),
        Binding("pageup", "step('page_up')", show=False),
        Binding("pagedown", "step('page_down')", show=False),
    ]

    def __init__(
        self,
        title: str,
        values: Sequence[str],
        ticked: Collection[str] | None = None,
        meanings: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(title)
        self._meanings = meanings or {}
        self._values = self._matches = list(dict.fromkeys([*values, *(ticked or ())]))
        self._ticked = None if ticked is None else list(ticked)
        self._has_ticked = False
        self._narrowed_by: str | None = None
        self._list = OptionList()
        self._list.can_focus = False

    def body(self) -> ComposeResult:
        yield _Answer(placeholder="Type to narrow the list", compact=True)
        yield self._list

    def on_mount(self) -> None:
        self._narrow()

    def on_input_changed(self) -> None:
        self._narrow()

    def on_option_list_option_selected(self) -> None:
        self.action_answer() if self._ticked is None else self.action_tick()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "tick" or self._ticked is not None

    async def action_step(self, action: str) -> None:
        self._narrow()
        await self._list.run_action(action)

    def action_tick(self) -> None:
        self._narrow()
        if (index := self._list.highlighted) is not None and self._ticked is not None:
            value, self._has_ticked = self._matches[index], True
            self._ticked.remove(value) if value in self._ticked else self._ticked.append(value)
            self._list.replace_option_prompt_at_index(index, self._prompt(value))

    def action_answer(self) -> None:
        self._narrow()
        if self._has_ticked:
            self.dismiss(self._ticked)
        elif self._list.highlighted is not None:
            self.dismiss([self._matches[self._list.highlighted]])

    def _narrow(self) -> None:
        """Each key calls this first, since it can arrive before the news that the text has changed."""
        if (text := self.query_one(Input).value) == self._narrowed_by:
            return
        self._narrowed_by = text
        fitting = (value for value in self._values if text.lower() in value.lower())
        # A value that is typed in full comes first, and then those with a word that starts so.
        starts = re.compile(rf"(?<![^\W_]){re.escape(text)}", re.IGNORECASE).search
        self._matches = sorted(fitting, key=lambda value: (value != text, not starts(value)))[:500]
        self._list.set_options(map(self._prompt, self._matches))
        self._list.highlighted = 0
        self._list.styles.height = min(len(self._matches), self.app.size.height // 2)

    def _prompt(self, value: str) -> Content:
        mark = "" if self._ticked is None else "● " if value in self._ticked else "○ "
        name = " ".join(value[:300].split()).ljust(max(map(len, self._meanings), default=0))
        return line(mark + name) + line(f"  {self._meanings.get(value, '')}".rstrip().replace("`", ""), "dim")
