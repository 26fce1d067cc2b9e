"""A form's fields: the few that matter first, and the rest folded under their groups' names."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Input, Static

from workbench.tui.fields import Field
from workbench.tui.text import line


class Fold(Static, can_focus=True):
    """A group's heading. Folded, it names the fields that it holds, and only those with a value show."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,space", "fold", "Unfold", tooltip="Show or fold away these options"),
        Binding("right", "fold(True)", show=False),
        Binding("left", "fold(False)", show=False),
    ]

    def __init__(self, title: str, fields: Sequence[Field]) -> None:
        super().__init__()
        self.title, self.fields = title, fields
        self.is_open = False
        self.name_width = 0

    def check_consume_key(self, key: str, character: str | None) -> bool:
        """Text that was meant for a field must not be taken for commands, such as `q`."""
        return character is not None and character.isalnum()

    def on_click(self) -> None:
        self.action_fold()

    def action_fold(self, is_open: bool | None = None) -> None:
        self.is_open = not self.is_open if is_open is None else is_open
        self.arrange_fields()
        if self.is_open:
            self.call_after_refresh(self.scroll_visible, animate=False, top=True)

    def arrange_fields(self) -> None:
        """Show or hide the group's fields, and itself if none of them counts."""
        for field in self.fields:
            field.display = field.counts and (self.is_open or field.is_filled or field.has_focus_within)
        self.display = any(field.counts for field in self.fields)
        folded = ", ".join(field.title for field in self.fields if field.counts and not field.display)
        title = line(f"{'▾' if self.is_open else '▸'} {self.title}".ljust(self.name_width - 1), "$text-secondary")
        self.update(Content.assemble(title, " ", line(folded, "dim")), layout=False)


class FieldList(VerticalScroll, can_focus=False):
    """The arrows go from line to line, and wrap around."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "step(1)", show=False, priority=True),
        Binding("up", "step(-1)", show=False, priority=True),
    ]

    def __init__(self, groups: Mapping[str | None, Sequence[Field]], *after: Widget) -> None:
        super().__init__()
        self._first, self._after = groups[None], after
        self._folds = [Fold(title, fields) for title, fields in groups.items() if title and fields]
        self.fields = [each for each in self._parts() if isinstance(each, Field)]
        # The values line up, whatever the longest name.
        width = max(17, *(len(each.title) for each in self.fields), *(len(each.title) for each in self._folds)) + 4
        for fold in self._folds:
            fold.name_width = width
        for field in self.fields:
            field.name_label.styles.width = width
        self.keep_to([field.parameter.name for field in self.fields])

    def compose(self) -> ComposeResult:
        yield from self._parts()

    @property
    def texts(self) -> dict[str, str]:
        """What is typed in each field, whether it counts or not."""
        return {field.parameter.name: field.text for field in self.fields if field.text is not None}

    def explain(self, place: Static) -> None:
        """Put the help of the field with the focus in `place`."""
        place.update(next((field.explanation() for field in self.fields if field.has_focus_within), ""), layout=False)

    def keep_to(self, names: Collection[str]) -> None:
        """Hide every field but these."""
        for field in self.fields:
            field.counts = field.parameter.name in names
        for field in self._first:
            field.display = field.counts
        for fold in self._folds:
            fold.arrange_fields()

    def on_input_submitted(self) -> None:
        self.action_step(1)

    def action_step(self, step: int) -> None:
        """Go on by so many lines. From outside the list, 0 is its first."""
        stops: list[Input | Fold] = [
            each.input if isinstance(each, Field) else each
            for each in self._parts()
            if isinstance(each, Field | Fold) and each.display
        ]
        place = next((place for place, stop in enumerate(stops) if stop is self.screen.focused), 0)
        self.screen.set_focus(stops[(place + step) % len(stops)])

    def _parts(self) -> Iterator[Widget]:
        yield from self._first
        for fold in self._folds:
            yield fold
            yield from fold.fields
        yield from self._after
