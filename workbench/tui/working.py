"""Keeps every query off the thread that reads the keys."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TYPE_CHECKING, TypeVar, cast

from textual.dom import DOMNode

from workbench.api.visits import Errand
from workbench.errors import WorkbenchError

if TYPE_CHECKING:
    from workbench.tui.app import Workbench

Outcome = TypeVar("Outcome")


class Part(DOMNode):
    """A widget or a screen that reads the file."""

    # Whether its keys are hinted before those of the widget with the focus.
    HINTS_LEAD = False

    @property
    def bench(self) -> Workbench:
        return cast("Workbench", self.app)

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
            errand = Errand()
            bench.errands[errand] = self
            try:
                outcome = await on_thread(lambda: errand.run(work))
            except (WorkbenchError, OSError) as error:
                (failed or bench.complain)(str(error))
            except asyncio.CancelledError:
                errand.cancel()
                raise
            else:
                if self.is_attached:
                    then(outcome)
            finally:
                del bench.errands[errand]

        self.run_worker(run, group=group, exclusive=True)  # type: ignore[arg-type]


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
