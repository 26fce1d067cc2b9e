"""The map itself, with a cursor that the arrows move from node to node, and the line of time beneath it."""

import math
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.message import Message
from textual.theme import Theme
from textual.widget import Widget

from workbench.analyses.charts import Graph
from workbench.render import network_text
from workbench.render.network_text import EMPTY_MARK, SEED_MARK, Picture, Span, class_marks, draw, shade
from workbench.tui.chrome import LEADING
from workbench.tui.text import line
from workbench.tui.themes import BASELINE_COLOUR, series_colour

# From the lowest class to the highest, which stands out most from the background.
_ORDERED_ON_DARK = ("#6b5fc7", "#3f9fd4", "#5fd6a0", "#f5e663")
_ORDERED_ON_LIGHT = ("#d9a514", "#3aa876", "#2173b8", "#45208f")
_KEY = "bold $text-accent"
_BARS = "▁▂▃▄▅▆▇█"
# A step sideways counts as this many in the direction asked for.
_SIDEWAYS = 2.5


def inked(span: Span, graph: Graph, theme: Theme) -> tuple[str, str]:
    """Text with the style of its ink."""
    text, ink = span
    match ink:
        case None:
            return text, ""
        case network_text.EMPTY:
            return text, "" if theme.ansi else "#8f9bb0" if theme.dark else BASELINE_COLOUR
        case network_text.FAINT:
            return text, "dim" if theme.ansi else "#3d4961" if theme.dark else "#c3cbd8"
        case network_text.NEAR:
            return text, "bold $foreground"
        case network_text.CHOSEN:
            return text, "bold reverse"
        case network_text.SEED:
            return text, "bold $text-error"
    if graph.scale == "ordered":
        return text, (_ORDERED_ON_DARK if theme.dark else _ORDERED_ON_LIGHT)[shade(graph, ink)]
    return text, series_colour(ink, theme)


class Chosen(Message):
    """The user has moved a cursor to this node or row, or has asked to go into it."""

    def __init__(self, sender: Widget, place: int, *, is_entered: bool = False) -> None:
        super().__init__()
        self.sender, self.place, self.is_entered = sender, place, is_entered


class MapView(Widget, can_focus=True):
    """Draws a graph in all the room that it has."""

    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "enter", "Zoom", tooltip="Zoom in on this community or person", id=LEADING),
        Binding("left,h", "move(-1, 0)", show=False),
        Binding("right,l", "move(1, 0)", show=False),
        Binding("up,k", "move(0, -1)", show=False),
        Binding("down,j", "move(0, 1)", show=False),
    ]

    def __init__(self) -> None:
        super().__init__(classes="panel")
        self.graph: Graph | None = None
        self.chosen: int | None = None

    def show(self, graph: Graph, chosen: int | None) -> None:
        """Draw this graph, with its legend."""
        if (graph, chosen) != (self.graph, self.chosen):
            self.graph, self.chosen = graph, chosen
            self.on_resize()
            self.refresh()

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self.on_resize())

    def on_resize(self) -> None:
        if self.graph:
            self.border_subtitle = self._legend(self.graph)

    def render(self) -> Content:
        if not (picture := self._picture()) or self.graph is None:
            return Content("")
        graph, theme = self.graph, self.app.current_theme
        return Content("\n").join(
            Content.assemble(*(inked(span, graph, theme) for span in spans)) for spans in picture.lines
        )

    def action_enter(self) -> None:
        if self.chosen is not None:
            self.post_message(Chosen(self, self.chosen, is_entered=True))

    def action_move(self, across: int, down: int) -> None:
        """To the nearest node that lies that way."""
        if not (picture := self._picture()):
            return
        x, y = picture.spots[self.chosen or 0]
        ways = [complex(column - x, 2 * (row - y)) / complex(across, down) for column, row in picture.spots]
        ahead = [(math.hypot(way.real, _SIDEWAYS * way.imag), node) for node, way in enumerate(ways) if way.real > 0]
        if ahead:
            self.post_message(Chosen(self, min(ahead)[1]))

    def on_click(self, event: events.Click) -> None:
        if (picture := self._picture()) and (point := event.get_content_offset(self)):
            distances = [math.hypot(column - point.x, 2 * (row - point.y)) for column, row in picture.spots]
            self.post_message(Chosen(self, distances.index(min(distances)), is_entered=event.chain > 1))

    def _picture(self) -> Picture | None:
        width, height = self.size
        if self.graph is None or width < 8 or height < 3:
            return None
        return draw(self.graph, width, height, in_colour=not self.app.no_color, chosen=self.chosen)

    def _legend(self, graph: Graph) -> Content:
        marks, theme = class_marks(graph, in_colour=not self.app.no_color), self.app.current_theme
        keys: list[tuple[Span, str]] = [((marks[place], place), name) for place, name in enumerate(graph.classes)]
        if any(node.seeds for node in graph.nodes):
            keys.insert(0, ((SEED_MARK, network_text.SEED), "seed"))
        has_others = any(sum(node.parts) < node.people for node in graph.nodes)
        if graph.classes and has_others and (graph.is_of_people or graph.scale != "adoption"):
            keys.append(((EMPTY_MARK, network_text.EMPTY), "not yet" if graph.scale == "adoption" else "unknown"))
        parts = [
            Content.assemble(inked(span, graph, theme), " ", line(name).truncate(24, ellipsis=True))
            for span, name in keys
        ]
        spaced = Content("  ").join(parts)
        return spaced if spaced.cell_length <= self.size.width - 4 else Content(" ").join(parts)


class Caption(Widget):
    """As many whole sentences as fit."""

    def __init__(self) -> None:
        super().__init__()
        self._sentences: list[str] = []

    def show(self, sentences: list[str]) -> None:
        """The weightiest first."""
        self._sentences = sentences
        self.refresh()

    def render(self) -> Content:
        texts = (line(" ".join(self._sentences[:count])) for count in range(len(self._sentences), 1, -1))
        fitting = (text for text in texts if text.get_height({}, max(self.size.width, 1)) <= self.size.height)
        return next(fitting, line("".join(self._sentences[:1])))


class Timeline(Widget):
    """The new adopters at each moment as bars, with the moment that the map shows picked out."""

    def __init__(self) -> None:
        super().__init__()
        self._counts: list[int] = []
        self._moment, self._words, self._is_playing = 0, "", False

    def show(self, counts: list[int], moment: int, words: str, *, is_playing: bool) -> None:
        """Nothing is shown without counts."""
        self._counts, self._moment, self._words = counts, moment, words
        self._is_playing = is_playing
        self.display = bool(counts)
        self.refresh()

    def render(self) -> Content:
        words, theme = line(self._words), self.app.current_theme
        room = max(self.size.width // 3, 1)
        first = min(max(self._moment - room // 2, 0), max(len(self._counts) - room, 0))
        highest, width = max(self._counts, default=0) or 1, 2 if 2 * len(self._counts) <= room else 1
        bars = []
        for moment, count in list(enumerate(self._counts))[first : first + room]:
            bar = (_BARS[math.ceil(count / highest * len(_BARS)) - 1] if count else "·") * width
            if moment == self._moment and self.app.no_color:
                bars.append((f"[{bar}]", "bold"))
            else:
                bars.append(
                    (bar, BASELINE_COLOUR if moment > self._moment else series_colour(moment == self._moment, theme))
                )
        shown = Content.assemble(*bars, "  ", words)
        keys = Content.assemble(("space", _KEY), " Pause  " if self._is_playing else " Play  ", (", .", _KEY), " Step")
        spare = self.size.width - shown.cell_length - keys.cell_length
        return shown + " " * spare + keys if spare > 1 else shown
