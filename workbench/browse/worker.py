"""A child process that stays, so that what one call loads is there for the next.

Kernels cannot be interrupted and two at once can abort a process, so they stay out of an interactive front end.
"""

import os
import pickle
import queue
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from workbench.browse.background import start_child
from workbench.browse.shared_connection import CancellableTask, CancelledError
from workbench.errors import DataError, WorkbenchError
from workbench.progress import Listener, listening

Outcome = TypeVar("Outcome")


class Worker:
    """Runs one call at a time. The child starts with the first, and again after it was stopped."""

    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None
        self._turn, self._guard = threading.Lock(), threading.Lock()
        self._in_hand: CancellableTask | None = None

    def call(self, work: Callable[[], Outcome], task: CancellableTask) -> Outcome:
        """What `work` returns. It must pickle, as `functools.partial` of a module's function does."""
        with self._turn:
            with self._guard:
                if task.is_cancelled:
                    raise CancelledError
                child = self._child = self._child or start_child(__name__, subprocess.DEVNULL)
                self._in_hand = task
            answer = _exchange(child, work)
            with self._guard:
                self._in_hand = None
            if answer is None or task.is_cancelled:
                self._forget_child()
                lack = DataError("The system stopped the work, probably for lack of memory.")
                raise CancelledError() if task.is_cancelled else lack
        error, outcome = answer
        if error:
            raise error
        return outcome  # type: ignore[no-any-return]

    def interrupt(self, task: CancellableTask) -> None:
        """End the child if it is working for this task. It only reads, so it has nothing to tidy."""
        with self._guard:
            if self._child and self._in_hand is task:
                self._child.kill()

    def stop(self) -> None:
        """End the child, and return once it is gone."""
        if child := self._child:
            child.kill()
        with self._turn:
            self._forget_child()

    def _forget_child(self) -> None:
        child, self._child = self._child, None
        if child:
            child.kill()
            with suppress(BrokenPipeError):
                child.communicate()


class WorkerTask(CancellableTask):
    """A call on a worker. Cancelling it ends the child."""

    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self._worker = worker

    def call(self, work: Callable[[], Outcome]) -> Outcome:
        """What `work` returns, once the file is free."""
        return self.run(lambda: self._worker.call(work, self))

    def cancel(self) -> None:
        """Give up the call, and all that the child has loaded."""
        self.is_cancelled = True
        self._worker.interrupt(self)


def _exchange(child: "subprocess.Popen[bytes]", work: Callable[[], object]) -> tuple[Exception | None, Any] | None:
    """An error or an outcome, or None if the child has ended."""
    assert child.stdin and child.stdout
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        pickle.dump(work, child.stdin)
        child.stdin.flush()
        return pickle.load(child.stdout)  # type: ignore[no-any-return]
    return None


def _serve() -> None:
    answers, calls = os.fdopen(os.dup(1), "wb"), queue.SimpleQueue[Callable[[], object]]()
    os.dup2(2, 1)

    def listen() -> None:
        """On a thread, so that the child ends with its parent even in the middle of a call."""
        try:
            while True:
                calls.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    with listening(Listener()):
        while True:
            work = calls.get()
            try:
                answer: tuple[Exception | None, object] = None, work()
            except (WorkbenchError, OSError) as error:
                answer = error, None
            except Exception as error:
                answer = DataError(f"The work ended unexpectedly. {traceback.format_exception_only(error)[-1]}"), None
            pickle.dump(answer, answers)
            answers.flush()


if __name__ == "__main__":
    _serve()
