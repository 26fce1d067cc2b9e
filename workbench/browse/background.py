"""Calls a function in a child process, with progress and cancelling.

Graph measures hold the GIL and kernels cannot be interrupted, so a thread would freeze an interactive front end.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from tempfile import TemporaryFile
from typing import IO, BinaryIO, Generic, TypeVar

from workbench.browse.shared_connection import CancelledError
from workbench.errors import DataError, WorkbenchError
from workbench.progress import Listener, listening

Outcome = TypeVar("Outcome")
# How long an interrupted child may take to tidy up.
_GRACE_SECONDS = 1.0
_REPORT_SECONDS = 0.1


def start_child(module: str, errors: IO[bytes] | int) -> "subprocess.Popen[bytes]":
    """Run one of our modules in a new process, with pipes for its input and output."""
    return subprocess.Popen(
        # With -P, no file in the user's folder can stand in for a module.
        [sys.executable, "-P", "-m", module],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=errors,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
    )


class Job(Generic[Outcome]):
    """Starts `work`, which must pickle, as `functools.partial` of a module's function does."""

    def __init__(self, work: Callable[[], Outcome]) -> None:
        self.task = "Starting"
        self.share: float | None = None
        self.notes: list[str] = []
        self.is_cancelled = False
        self._work = pickle.dumps(work)
        self._errors = TemporaryFile()  # noqa: SIM115
        self._child = start_child(__name__, self._errors)

    def wait(self) -> Outcome:
        """What the work returned. Meanwhile `task`, `share` and `notes` follow its progress."""
        child = self._child
        assert child.stdin and child.stdout
        with self._errors, suppress(BrokenPipeError), child:
            with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
                child.stdin.write(self._work)
                child.stdin.flush()
                while True:
                    match pickle.load(child.stdout):
                        case "advanced", task, share:
                            self.task, self.share = task, share
                        case "noted", note:
                            self.notes.append(note)
                        case "failed", error:
                            raise error
                        case "done", outcome:
                            return outcome  # type: ignore[no-any-return]
            code = child.wait()
            self._errors.seek(0)
            last_words = self._errors.read().decode(errors="replace").strip().rpartition("\n")[2]
        if self.is_cancelled:
            raise CancelledError
        raise DataError(
            "The system stopped the work, probably for lack of memory. Use less data, or a larger machine."
            if code == -signal.SIGKILL
            else f"The work ended unexpectedly. {last_words}"
        )

    def cancel(self) -> None:
        """Interrupt the child, and kill it if it does not end soon."""
        self.is_cancelled = True
        self._child.send_signal(signal.SIGINT)
        timer = threading.Timer(_GRACE_SECONDS, self._child.kill)
        timer.daemon = True
        timer.start()

    def stop(self) -> None:
        """Cancel, and return once the child is gone."""
        self.cancel()
        self._child.wait()


class _Reporter(Listener):
    def __init__(self, pipe: BinaryIO) -> None:
        self._pipe, self._turn = pipe, threading.Lock()
        self._next_report = 0.0

    def send(self, *message: object) -> None:
        with self._turn:
            self._pipe.write(pickle.dumps(message))
            self._pipe.flush()

    def advanced(self, label: str, done: float, total: float | None) -> None:
        if not done or time.monotonic() >= self._next_report:
            self._next_report = time.monotonic() + _REPORT_SECONDS
            self.send("advanced", label, min(done / total, 1) if total else None)

    def noted(self, message: str) -> None:
        self.send("noted", message)

    def noted_in_passing(self, message: str) -> None:
        self.send("advanced", message.rstrip("."), None)


def _end_with_parent() -> None:
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGINT)
    time.sleep(_GRACE_SECONDS)
    os._exit(1)


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # On a hang-up the parent interrupts us, which leaves time to tidy up.
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    reporter = _Reporter(os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)
    work = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        with listening(reporter):
            reporter.send("done", work())
    except (WorkbenchError, OSError) as error:
        reporter.send("failed", error)


if __name__ == "__main__":
    _serve()
