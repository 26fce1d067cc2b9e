"""What all parts of the interface share, and how they keep every query off the thread that reads the keys."""

from __future__ import annotations

import asyncio
import os
import threading
from abc import abstractmethod
from collections.abc import Callable
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any, TypeVar, cast

from textual.app import App
from textual.binding import Binding
from textual.dom import DOMNode

from workbench.browse.shared_connection import CancellableTask, SharedDatabase
from workbench.errors import WorkbenchError
from workbench.store.database import Database
from workbench.words import printable

if TYPE_CHECKING:
    from workbench.api.status import Status
    from workbench.browse.background import Job
    from workbench.browse.first_look import FirstLook
    from workbench.store.runs import Run


Outcome = TypeVar("Outcome")

# Terminals and tmux drop longer OSC 52 messages without a word.
_MOST_COPIED_BYTES = 70_000


class Bench(App[None]):
    """What the parts may ask of the application. `app.Workbench` lays the panes out, and moves between them."""

    CANCEL = Binding("ctrl+c", "cancel", "Cancel", show=False, priority=True, tooltip="Cancel the query or run in hand")

    def __init__(self, database: Database, first_look: FirstLook[Status] | None) -> None:
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        self.writable, self.database = database, first_look.database if first_look else SharedDatabase.of(database)
        self.first_look = first_look
        self.tasks: dict[CancellableTask, Any] = {}
        self.jobs: dict[Job[Any], str] = {}
        self.pane_name = "Overview"

    @abstractmethod
    def look_for_changes(self) -> None:
        """Read the file again if it has changed."""

    @abstractmethod
    async def action_pane(self, name: str) -> Any:
        """Go to a pane, and return it."""

    @abstractmethod
    async def prepare(self, name: str) -> None:
        """Get a pane ready out of sight."""

    @abstractmethod
    def open_profile(self, column: str, id_: object) -> None:
        """Show all that is known of a person or an item."""

    async def open_entry(self, pane_name: str, key: str) -> Any:
        """Go to a pane, and to one thing in it."""
        pane = await self.action_pane(pane_name)
        pane.open(key)
        return pane

    async def show_run(self, run_id: int) -> None:
        """Open a run under Results."""
        await self.open_entry("Results", str(run_id))

    async def open_form(self, command: str, run: Run | None) -> None:
        """Open an analysis's form, with the values of an earlier run if one is given."""
        (await self.action_pane("Analyses")).fill_from(command, run)

    def tell(self, message: str) -> None:
        """Show a passing notice."""
        self.notify(printable(message, keep="\n"), markup=False)

    def complain(self, message: str) -> None:
        """Show a passing error."""
        self.notify(printable(message[:1000], keep="\n"), severity="error", timeout=10, markup=False)

    def copy(self, text: str) -> None:
        """Put text on the clipboard, by OSC 52."""
        if len(text.encode()) > _MOST_COPIED_BYTES:
            self.complain(f"Terminals copy at most {_MOST_COPIED_BYTES:,} bytes. Export the rows instead.")
        else:
            self.copy_to_clipboard(text)
            self.tell(f"Copied {text[:60]}{'…' * (len(text) > 60)}")


class Part(DOMNode):
    """A widget or a screen that reads the file."""

    # Whether its keys are hinted before those of the widget with the focus.
    HINTS_LEAD = False

    @property
    def bench(self) -> Bench:
        """The application."""
        return cast(Bench, self.app)

    def load(
        self,
        work: Callable[[], Outcome],
        then: Callable[[Outcome], object],
        failed: Callable[[str], object] | None = None,
        *,
        group: str = "load",
    ) -> None:
        """Do `work` on a thread and hand on its outcome. Earlier work of this part in the `group` is cancelled."""
        bench = self.bench

        async def run() -> None:
            task = CancellableTask()
            bench.tasks[task] = self
            try:
                outcome = await on_thread(lambda: task.run(work))
            except (WorkbenchError, OSError) as error:
                (failed or bench.complain)(str(error))
            except asyncio.CancelledError:
                task.cancel()
                raise
            else:
                if self.is_attached:
                    then(outcome)
            finally:
                del bench.tasks[task]

        self.run_worker(run, group=group, exclusive=True)  # type: ignore[arg-type]

    def in_turn(self, step: Callable[..., object], *arguments: object) -> None:
        """Call `step` after the messages that this part has now, as when it is still mounting. Keys wait for it."""
        is_done = asyncio.Event()
        if self.call_later(step, *arguments) and self.call_later(is_done.set):
            self.run_worker(is_done.wait, group="turn")  # type: ignore[arg-type]


async def on_thread(work: Callable[[], Outcome]) -> Outcome:
    """Unlike asyncio's pool, which is small, a thread of its own never queues behind a slow query."""
    future: Future[Outcome] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)

    threading.Thread(target=run).start()
    return await asyncio.wrap_future(future)
