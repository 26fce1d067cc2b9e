"""A run's verdict, with its notes as a quiet list beneath."""

from textual.content import Content
from textual.geometry import Size
from textual.widget import Widget

from workbench.store.runs import Run
from workbench.tui.text import prose, verdict_of


class Verdict(Widget):
    """As high as its text needs."""

    def __init__(self, run: Run | None = None) -> None:
        super().__init__()
        self._run = run

    def show(self, run: Run) -> None:
        """Put another run's verdict in its place."""
        self._run = run
        self.refresh(layout=True)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._lines(width))

    def render(self) -> Content:
        return Content("\n").join(self._lines(self.size.width))

    def _lines(self, width: int) -> list[Content]:
        """Wrapped here, since Textual has no hanging indent."""
        if self._run is None or width < 4:
            return []
        notes = (
            (Content("  " if index else "• ") + text).stylize_before("$foreground 60%")
            for note in self._run.notes
            for index, text in enumerate(prose(note).wrap(width - 2))
        )
        return [*verdict_of(self._run).wrap(width), *notes]
