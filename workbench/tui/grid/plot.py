"""A grid's rows as a line, bars or points."""

from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, get_args

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Static

from workbench.analyses.charts import Chart
from workbench.browse.arrangement import Arrangement, Field
from workbench.browse.paging import Rows
from workbench.browse.plots import Kind, Statistic, first_request, kind_for, plot
from workbench.tui.charts import Charts
from workbench.tui.dialogs import Choice, FullDialog
from workbench.tui.text import line, prose

_COUNT, _NONE = "(count the rows)", "(none)"


class PlotScreen(FullDialog):
    """Starts from the cursor's column. Each key changes one thing."""

    AUTO_FOCUS = "Charts"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("l", "kind('line')", "Line"),
        Binding("b", "kind('bar')", "Bars"),
        Binding("p", "kind('scatter')", "Points"),
        Binding("x", "choose('x')", "X", tooltip="Choose the column to plot against"),
        Binding("y", "choose('y')", "Y", tooltip="Choose the column to plot"),
        Binding("g", "choose('split')", "Group", tooltip="Draw a series for each value of a column"),
        Binding("s", "statistic", "Statistic", tooltip="The mean, sum, median, least or greatest of rows with one x"),
    ]

    def __init__(self, rows: Rows, arrangement: Arrangement, fields: list[Field], chosen: Field) -> None:
        super().__init__("Plot")
        self._plot, self._fields = partial(plot, rows, arrangement), fields
        self.request = first_request(fields, chosen)
        # Until the user chooses a kind, it follows the columns.
        self._kind: Kind | None = None
        self.charts, self._settings, self._note = Charts(), Static(classes="settings"), Static(classes="caption")

    def body(self) -> ComposeResult:
        """The settings, the chart, and what it leaves out."""
        yield self._settings
        yield self.charts
        yield self._note

    def on_mount(self) -> None:
        self._change()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "statistic" or (self.request.kind != "scatter" and self.request.y is not None)

    def action_kind(self, kind: Kind) -> None:
        self._kind = kind
        self._change()

    def action_statistic(self) -> None:
        statistics = get_args(Statistic)
        self._change(statistic=statistics[(statistics.index(self.request.statistic) + 1) % len(statistics)])

    def action_choose(self, role: str) -> None:
        offered: dict[str, Field | None] = {each.name: each for each in self._fields if role != "y" or each.is_number}
        offered |= {"y": {_COUNT: None}, "split": {_NONE: None}}.get(role, {})

        def chosen(names: list[str] | None) -> None:
            if names:
                self._change(**{role: offered[names[0]]})

        self.app.push_screen(Choice("Group by" if role == "split" else role.upper(), list(offered)), chosen)

    def _change(self, **changes: Any) -> None:
        request = replace(self.request, **changes)
        request = self.request = replace(request, kind=self._kind or kind_for(request.x, request.y))
        settings = {"x": request.x.name, "y": request.y.name if request.y else "rows"}
        settings |= {"group": request.split.name} if request.split else {}
        settings |= {"statistic": request.statistic} if self.check_action("statistic", ()) else {}
        self._settings.update(
            Content("   ").join(line(f"{name} ", "dim") + line(value, "bold") for name, value in settings.items())
        )
        self.refresh_bindings()
        self.load(partial(self._plot, request), self._show, self._refused)

    def _show(self, chart: Chart) -> None:
        self.charts.show([replace(chart, title="")])
        self._note.update(line(chart.title[:1].upper() + chart.title[1:]))

    def _refused(self, why: str) -> None:
        self.charts.show([])
        self._note.update(prose(why).stylize_before("$text-warning"))
