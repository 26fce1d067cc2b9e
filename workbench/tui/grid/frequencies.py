"""A column's values with their counts. Choosing one narrows the rows to it."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from workbench.browse.arrangement import Field
from workbench.browse.frequencies import Frequencies
from workbench.tui.dialogs import Dialog
from workbench.tui.grid.paged import Paged


class FrequencyScreen(Dialog[str]):
    """Its answer is the condition that picks the chosen value's rows."""

    AUTO_FOCUS = "RowGrid"
    HINTS_LEAD = True
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "drill", "Its rows", priority=True, tooltip="Keep the rows with this value")
    ]

    def __init__(self, field: Field, counts: Frequencies, table: Paged) -> None:
        super().__init__(f"Frequencies of {field.name}")
        self._field, self._counts, self._table = field, counts, table

    def body(self) -> ComposeResult:
        """A grid like any other, which can be sorted, searched and exported."""
        yield self._table

    def on_mount(self) -> None:
        self._table.show_rows(self._counts)

    def action_drill(self) -> None:
        self._table.with_row(lambda row: self.dismiss(self._field.equals(row[0])))
