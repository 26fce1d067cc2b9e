"""Hands keys over one at a time, each once the one before has had its effect.

Textual gives a key at once to whatever has the focus. In a burst, as over SSH, the letters after `/` would then go to
the table, and not to the box that `/` opens.
"""

import asyncio
from contextlib import suppress

from textual.app import App
from textual.command import CommandPalette
from textual.events import Event, Key
from textual.message_pump import MessagePump

# A widget that closes never answers, and one that is busy must not hold the keys for long.
_PATIENCE_SECONDS = 2.0


class Typeahead:
    """A queue of keys and pasted text."""

    def __init__(self, app: App[None]) -> None:
        self._app = app
        self._waiting: asyncio.Queue[Event] = asyncio.Queue()
        # Those waiting, and the one in hand.
        self.pending = 0
        self._released: Event | None = None

    def holds_back(self, event: Event) -> bool:
        """Queue a new event. False for the one whose turn it is."""
        if event is self._released:
            return False
        self._waiting.put_nowait(event)
        self.pending += 1
        return True

    async def run(self) -> None:
        """Release the events, for as long as the application runs."""
        app = self._app
        while True:
            event = await self._waiting.get()
            if isinstance(app.screen, CommandPalette) and isinstance(event, Key) and event.key == "enter":
                await _searched(app.screen)
            self._released = event
            screen, focused = app.screen, app.focused
            app.post_message(self._released)
            # The way that a key bubbles up. Bindings run at its end.
            for node in (app, *(focused or screen).ancestors_with_self):
                await _caught_up(node)
            if (app.screen, app.focused) != (screen, focused):
                # A new screen is laid out, and then gives the focus through the application.
                for node in (app.screen, app.screen, app):
                    await _caught_up(node)
            self.pending -= 1


async def _searched(palette: CommandPalette) -> None:
    """Return once the palette lists what was typed. Until then, Enter would run a command from an older list."""
    for _ in range(int(_PATIENCE_SECONDS / 0.02)):
        if not any(worker.node is palette and not worker.is_finished for worker in palette.workers):
            return
        await asyncio.sleep(0.02)


async def _caught_up(node: MessagePump) -> None:
    """Return once the node has handled the messages that it has now."""
    done = asyncio.Event()
    if node.call_later(done.set):
        for _ in range(int(_PATIENCE_SECONDS / 0.02)):
            with suppress(TimeoutError):
                await asyncio.wait_for(done.wait(), 0.02)
            if done.is_set() or not node.is_running:
                return
