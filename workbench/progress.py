"""Progress reports from long work. A front end listens; with no listener they cost nothing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Listener:
    """Hears of progress, possibly from several threads. This one ignores it."""

    def advanced(self, label: str, done: float, total: float | None) -> None:
        """The task `label` has done `done` of `total`, which is None when unknown."""

    def finished(self, label: str) -> None:
        """The task `label` is over."""

    def noted(self, message: str) -> None:
        """The user should know this now, before the work ends."""

    def noted_in_passing(self, message: str) -> None:
        """As `noted`, but of no interest once the work has moved on."""
        self.noted(message)

    @contextmanager
    def blocked(self) -> Iterator[None]:
        """Wraps a call that holds the GIL, with nothing open, during which Python cannot see Ctrl-C."""
        yield


# One per process, so that worker threads report to the same place.
_listeners = [Listener()]


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Send progress and notes to this listener during the block."""
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)


def note(message: str, *, is_passing: bool = False) -> None:
    """A passing note explains a delay, and need not be kept."""
    listener = _listeners[-1]
    (listener.noted_in_passing if is_passing else listener.noted)(message)


@contextmanager
def task(label: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Announce a piece of work, and yield a function to call with each amount done."""
    listener = _listeners[-1]
    done = 0.0

    def advance(amount: float) -> None:
        nonlocal done
        done += amount
        listener.advanced(label, done, total)

    advance(0)
    try:
        yield advance
    finally:
        listener.finished(label)


@contextmanager
def blocking_task(label: str) -> Iterator[None]:
    """A task spent in one call that Python cannot interrupt."""
    with task(label), _listeners[-1].blocked():
        yield
