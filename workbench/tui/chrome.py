"""What surrounds every pane: the tabs, the work in hand, and the key hints."""

from collections.abc import Iterator
from typing import Any

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.dom import DOMNode
from textual.screen import Screen
from textual.style import Style
from textual.widget import Widget

from workbench.tui.panes import KEYS
from workbench.tui.text import line
from workbench.tui.working import Part

_BAR_WIDTH = 16
# The id of a binding whose hint must not be crowded out.
LEADING = "leading"


def _clickable(content: Content, action: str) -> Content:
    return content.stylize(Style.from_meta({"action": action}))


class _Bar(Widget, Part):
    ALLOW_SELECT = False

    def on_click(self, event: events.Click) -> None:
        if action := event.style.meta.get("action"):
            self.app.call_later(self.app.run_action, action)


class Tabs(_Bar):
    """The panes' names, and the file's where there is room."""

    def render(self) -> Content:
        is_wide = self.size.width >= 120
        parts = [Content.styled(" ◆ workbench " if is_wide else "", "bold $text-secondary")]
        gap = " " * (self.size.width >= 100)
        for name, key in KEYS.items():
            if name == self.bench.pane_name:
                tab = Content.styled(f" {key} {name} ", "bold reverse $primary on $background")
            else:
                tab = Content.assemble((f"{gap}{key} ", "dim"), name, gap)
            parts.append(_clickable(tab, f"app.pane('{name}')"))
        left = Content(" ").join(parts)
        room = self.size.width - left.cell_length - 2
        if room < 8:
            return left
        file = line(self.bench.database.path.name, "dim").truncate(room, ellipsis=True)
        return left + " " * (room + 1 - file.cell_length) + file


class Activity(Widget, Part):
    """A line for each job, and one while queries are slow or the file is busy."""

    def __init__(self) -> None:
        super().__init__()
        self._lines: list[Content] = []
        self._seen: set[object] = set()

    def on_mount(self) -> None:
        self.set_interval(0.2, self._look)

    def _look(self) -> None:
        lines = list(self._work_in_hand())
        self._seen = set(self.bench.tasks)
        if lines != self._lines:
            self._lines, self.styles.height = lines, len(lines)
            self.refresh()
            self.call_after_refresh(self.screen.refresh_bindings)

    def _work_in_hand(self) -> Iterator[Content]:
        for job, title in self.bench.jobs.items():
            text = Content.assemble(line(f" {title} ", "bold"), line("Cancelling" if job.is_cancelled else job.task))
            if job.share is None:
                yield text + "…"
            else:
                done = round(job.share * _BAR_WIDTH)
                yield Content.assemble(
                    text, " ", ("━" * done, "$success"), ("─" * (_BAR_WIDTH - done), "dim"), f" {job.share:.0%}"
                )
        if any(task.is_waiting for task in self.bench.tasks):
            yield line(" Another program is writing to the file. This will go on when it is free.", "$text-warning")
        elif self._seen & self.bench.tasks.keys():
            yield line(" Reading…")

    def render(self) -> Content:
        return Content("\n").join(self._lines)


def keys_in_force(screen: Screen[Any]) -> list[tuple[DOMNode, Binding]]:
    """Each of our own actions that a key would start now, with its owner, the nearest to the focus first."""
    found: dict[tuple[DOMNode, str], Binding] = {}
    for node, binding, is_enabled, _ in screen.active_bindings.values():
        if is_enabled and binding.description and _is_ours(node, binding):
            found.setdefault((node, binding.action), binding)
    return [(node, binding) for (node, _), binding in found.items()]


def _is_ours(node: object, binding: Binding) -> bool:
    return any(
        each.action == binding.action
        for owner in type(node).__mro__
        if owner.__module__.startswith("workbench.")
        for each in vars(owner).get("BINDINGS", ())
    )


class Hints(_Bar):
    """As many keys as fit, and always those that lead to the rest."""

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.refresh())

    def render(self) -> Content:
        shown = [(node, binding) for node, binding in keys_in_force(self.screen) if binding.show]
        shown.sort(key=lambda each: not (getattr(each[0], "HINTS_LEAD", False) or each[1].id == LEADING))
        if self.size.width < 100 and any(binding.action.endswith("help") for _, binding in shown):
            shown = [each for each in shown if each[1].action != "command_palette"]
        if self.screen.query_one(Activity).size.height:
            shown.insert(0, (self.screen, self.bench.CANCEL))
        always = [binding for node, binding in shown if node is self.app or binding.action == "app.help"]
        right = Content("").join(map(self._hint, always))
        left = Content("")
        for hint in (self._hint(binding) for _, binding in shown if binding not in always):
            if left.cell_length + hint.cell_length + right.cell_length > self.size.width:
                break
            left += hint
        return left + " " * (self.size.width - left.cell_length - right.cell_length) + right

    def _hint(self, binding: Binding) -> Content:
        hint = Content.assemble(
            " ", (self.app.get_key_display(binding), "bold $text-accent"), f" {binding.description} "
        )
        return _clickable(hint, f"app.simulate_key('{binding.key}')")
