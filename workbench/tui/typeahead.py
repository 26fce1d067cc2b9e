"""Hands keys over one at a time, each once the one before has had its effect.

Textual gives a key at once to whatever has the focus. In a burst, as over SSH, the letters after `/` would then go to
the table, and not to the box that `/` opens. And an `s` typed just after opening a table would find no rows to sort.
"""

import asyncio
import time
from contextlib import suppress

from textual.command import CommandPalette
from textual.events import Event, Key
from textual.message_pump import MessagePump

from workbench.tui.working import Bench

# How long after a key the next may wait for what that one reads. A slow query must not freeze the interface.
READING_SECONDS = 1.0
# A widget that closes never answers, and one that is busy must not hold the keys for long.
PATIENCE_SECONDS = 2.0
_POLL_SECONDS = 0.005
# The groups of workers that read what a key asked for. Keys wait for the group "keys" however long it takes.
_READING = ("load", "row", "history", "plan", "end", "turn")
_MOVES = ("up", "down", "left", "right", "pageup", "pagedown", "h", "j", "k", "l")
_URGENT = ("ctrl+c", "ctrl+q")


class Typeahead:
    """A queue of keys and pasted text."""

    def __init__(self, app: Bench) -> None:
        self._app = app
        self._waiting: asyncio.Queue[Event] = asyncio.Queue()
        # Those waiting, and the one in hand.
        self.pending = 0
        self._released: Event | None = None
        self._released_at = time.monotonic()
        self._urgent = 0

    def holds_back(self, event: Event) -> bool:
        """Queue a new event. False for the one whose turn it is."""
        if event is self._released:
            return False
        self._waiting.put_nowait(event)
        self.pending += 1
        self._urgent += _name(event) in _URGENT
        return True

    async def run(self) -> None:
        """Release the events, for as long as the application runs."""
        app, self._released_at = self._app, time.monotonic()
        while True:
            event = await self._waiting.get()
            while self._must_wait(event):
                await asyncio.sleep(_POLL_SECONDS)
                if not self._must_wait(event):
                    await self._settled()
            if isinstance(app.screen, CommandPalette) and _name(event) == "enter":
                await _searched(app.screen)
            self._released, self._released_at = event, time.monotonic()
            self._urgent -= _name(event) in _URGENT
            app.post_message(event)
            await self._settled()
            self.pending -= 1

    def _must_wait(self, event: Event) -> bool:
        app = self._app
        if self._urgent or any(task.is_waiting for task in app.tasks):
            return False
        groups = {worker.group for worker in app.workers if not worker.is_finished}
        if "keys" in groups:
            return True
        # Neither writing nor running down a list depends on what is read meanwhile.
        is_writing = not isinstance(event, Key) or bool(
            event.is_printable and app.focused and app.focused.check_consume_key(event.key, event.character)
        )
        is_moving = _name(event) in _MOVES and _name(self._released) in _MOVES
        is_recent = time.monotonic() - self._released_at < READING_SECONDS
        return is_recent and not (is_writing or is_moving or groups.isdisjoint(_READING))

    async def _settled(self) -> None:
        """Follow the way that a message bubbles up, until it has twice left the focus where it was.

        A binding runs at the end of that way, and may send a message of its own along it.
        """
        app, calm = self._app, 0
        while calm < 2:
            screen, focused = app.screen, app.focused
            for node in (app, *(focused or screen).ancestors_with_self):
                await _caught_up(node)
            calm = calm + 1 if (app.screen, app.focused) == (screen, focused) else 0


def _name(event: Event | None) -> str:
    return event.key if isinstance(event, Key) else ""


async def _searched(palette: CommandPalette) -> None:
    """Return once the palette lists what was typed. Until then, Enter would run a command from an older list."""
    for _ in range(int(PATIENCE_SECONDS / 0.02)):
        if not any(worker.node is palette and not worker.is_finished for worker in palette.workers):
            return
        await asyncio.sleep(0.02)


async def _caught_up(node: MessagePump) -> None:
    """Return once the node has handled the messages that it has now."""
    done = asyncio.Event()
    if node.call_later(done.set):
        for _ in range(int(PATIENCE_SECONDS / 0.02)):
            with suppress(TimeoutError):
                async with asyncio.timeout(0.02):
                    await done.wait()
            if done.is_set() or not node.is_running:
                return
