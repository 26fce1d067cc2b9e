"""Shows one of a run's charts at a time."""

from collections.abc import Sequence

from textual.containers import VerticalScroll
from textual.content import Content
from textual.geometry import Size
from textual.widget import Widget
from textual.widgets import Static

from workbench.analyses.charts import Chart
from workbench.render.chart_text import GREY, Line, chart_lines
from workbench.tui.text import line
from workbench.tui.themes import BASELINE_COLOUR, series_colour
from workbench.tui.working import Part

_MOST_BARS = 200


class ChartView(Widget):
    """Curves fill the room that they are given. Bars take a line each."""

    def __init__(self) -> None:
        super().__init__()
        self.chart: Chart | None = None

    def show(self, chart: Chart | None) -> None:
        """Draw this chart, or nothing."""
        self.chart = chart
        self.styles.height = "auto" if chart is None or chart.kind == "bar" else "1fr"
        self.refresh(layout=True)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._lines(width))

    def render(self) -> Content:
        return Content("\n").join(
            Content.assemble(*((text, self._colour(series)) for text, series in spans)).simplify()
            for spans in self._lines(self.size.width)
        )

    def _lines(self, width: int) -> list[Line]:
        if self.chart is None or width < 10:
            return []
        return chart_lines(self.chart, width, self.size.height, in_colour=not self.app.no_color, most_bars=_MOST_BARS)

    def _colour(self, series: int | None) -> str:
        if series is None:
            return ""
        return BASELINE_COLOUR if series == GREY else series_colour(series, self.app.current_theme)


class Charts(VerticalScroll, Part):
    """A panel that turns through several charts."""

    def __init__(self) -> None:
        self._view = ChartView()
        self._title = Static()
        super().__init__(self._title, self._view, classes="panel")
        self.charts: Sequence[Chart] = ()
        self._shown = 0

    def show(self, charts: Sequence[Chart]) -> None:
        """Start at the first of these."""
        self.charts, self._shown = charts, 0
        self.turn(0)

    def turn(self, step: int) -> None:
        """Go on, or back, by so many charts."""
        self._shown = (self._shown + step) % max(len(self.charts), 1)
        chart = self.charts[self._shown] if self.charts else None
        self.on_resize()
        self.border_subtitle = f"{self._shown + 1} of {len(self.charts)}" if len(self.charts) > 1 else ""
        self._view.show(chart)

    def on_resize(self) -> None:
        """A title that the border would cut is wrapped beneath it."""
        title = line(self.charts[self._shown].title if self.charts else "", "bold")
        self._title.display = 0 < self.size.width < title.cell_length + 2
        self._title.update(title)
        self.border_title = "" if self._title.display else title
