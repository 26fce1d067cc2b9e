"""Users' text and numbers, made ready for the screen."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from textual.color import Color
from textual.content import Content
from textual.filter import LineFilter

from workbench.store.runs import Run
from workbench.words import printable

if TYPE_CHECKING:
    from workbench.api.status import Readiness


def plain(text: object, style: str = "") -> Content:
    """Text that is never read as markup, and cannot drive the terminal."""
    content = Content(printable(str(text), keep="\n"))
    return content.stylize(style) if style else content


def line(text: object, style: str = "") -> Content:
    """Like `plain`, with line breaks spelled out too."""
    return plain(printable(str(text)), style)


def prose(text: str) -> Content:
    """A message, with its `commands` picked out."""
    parts = re.split("`([^`\n]+)`", text)
    return Content("").join(plain(part, "$text-primary" if index % 2 else "") for index, part in enumerate(parts))


def run_title(run: Run) -> Content:
    """Its number, command, subject and label."""
    return line(" · ".join(filter(None, (f"#{run.run_id} {run.command}", run.subject, run.label))))


def verdict_of(run: Run) -> Content:
    """The verdict, after a warning if the run is stale."""
    return line("Stale: what it read has changed since. " if run.is_stale else "", "$text-warning") + prose(run.verdict)


def marked(readiness: "Readiness | None", name: str) -> Content:
    """An analysis's name after a full, half or empty circle, for whether it can run."""
    if readiness is None or readiness.lacks:
        return line(f"○ {name}", "dim")
    return Content.assemble(("● ", "$text-success") if readiness.is_ready else ("◐ ", "$text-warning"), name)


def tabs(names: Iterable[str], chosen: str, width: int) -> Content:
    """Names for a border, with the chosen one marked and always in view."""
    before = list(names)
    while chosen in before[1:] and cell_len("  ".join(before[: before.index(chosen) + 1])) > width - 12:
        before.pop(0)
    return Content("  ").join(
        line(name, "bold underline" if name == chosen else "not bold $foreground 60%") for name in before
    )


def flowed(pieces: Iterable[Content], width: int, gap: int = 2) -> Content:
    """As many pieces to a line as fit, with none split."""
    lines: list[Content] = []
    for piece in pieces:
        if lines and lines[-1].cell_length + gap + piece.cell_length <= width:
            lines[-1] += Content(" " * gap) + piece
        else:
            lines.append(piece)
    return Content("\n").join(lines)


def fit(text: str, width: int, *, right: bool = False) -> str:
    """Exactly `width` cells."""
    spare = width - cell_len(text)
    if spare < 0:
        return set_cell_size(text, width - 1) + "…"
    return " " * spare + text if right else text + " " * spare


class WithoutControls(LineFilter):
    """The last guard, for editable text, which must keep its control characters but never send them."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        """Drop the control characters."""
        return [each if each.text.isprintable() else each._replace(text=_kept(each.text)) for each in segments]


def _kept(text: str) -> str:
    return "".join(character for character in text if printable(character) == character)
