"""Messages, progress and Ctrl-C at the terminal."""

import os
import signal
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from threading import Thread

from workbench.errors import ExitCode
from workbench.progress import Listener
from workbench.words import printable

_CLEAR_LINE = "\r\x1b[K"
_QUIET_SECONDS = 0.3
_REDRAW_SECONDS = 0.1
_BAR_WIDTH = 24
_GRACE_SECONDS = 1.5


def say(message: str) -> None:
    """To stderr, with nothing that could drive the terminal."""
    text = printable(message, keep="\n")
    print((_CLEAR_LINE if _can_redraw() else "") + text, file=sys.stderr, flush=True)


def say_paragraphs(text: str) -> None:
    """Prose, wrapped at a terminal so that no word is split."""
    say("\n".join(map(_wrapped, text.split("\n"))))


def lines_taken(text: str) -> int:
    """How many lines `say_paragraphs` would write."""
    return sum(_wrapped(line).count("\n") + 1 for line in text.split("\n"))


def say_notes(notes: Iterable[str]) -> None:
    """A list, with a dash before each."""
    for note in notes:
        say_paragraphs(f"- {note}")


def say_error(message: str) -> None:
    """Why the command failed."""
    # Later lines are DuckDB's, and point at a place in the line above them.
    first, newline, rest = f"Error: {message}".partition("\n")
    say(_wrapped(first) + newline + rest)


def _wrapped(line: str) -> str:
    if not sys.stderr.isatty():
        return line
    from textwrap import fill

    indent = "  " * line.startswith(("- ", " "))
    return fill(
        line, min(_columns(), 110) - 1, subsequent_indent=indent, break_on_hyphens=False, break_long_words=False
    )


def print_sql(sql: str) -> None:
    """To stdout: exact in a pipe, and harmless at a terminal."""
    print((printable(sql, keep="\n\t") if sys.stdout.isatty() else sql).rstrip("\n"))


def enforce_interrupts() -> None:
    """End the process soon after Ctrl-C, even if a library is in a call that does not listen.

    That is as safe for the file as a kill is. Most commands have cleaned up and left long before.
    """
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    signal.set_wakeup_fd(writer, warn_on_full_buffer=False)

    def watch() -> None:
        while os.read(reader, 1)[0] != signal.SIGINT:
            pass
        time.sleep(_GRACE_SECONDS)
        os._exit(ExitCode.INTERRUPTED)

    Thread(target=watch, daemon=True).start()


@contextmanager
def plain_interrupts() -> Iterator[None]:
    """Any failure after Ctrl-C becomes KeyboardInterrupt.

    Libraries report it as errors of their own: DuckDB in a query, and any compiled module while it loads.
    """
    is_interrupted = False

    def interrupt(*_: object) -> None:
        nonlocal is_interrupted
        is_interrupted = True
        raise KeyboardInterrupt

    # A shell's background job ignores Ctrl-C, and must go on doing so.
    handler = signal.getsignal(signal.SIGINT)
    if handler != signal.SIG_IGN:
        signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    except Exception:
        if is_interrupted:
            raise KeyboardInterrupt from None
        raise
    finally:
        signal.signal(signal.SIGINT, handler)


def _can_redraw() -> bool:
    return sys.stderr.isatty() and os.environ.get("TERM") != "dumb"


def _columns() -> int:
    return os.get_terminal_size(sys.stderr.fileno()).columns or 80


class StatusLine(Listener):
    """One line that shows the task in hand, at a terminal only. It leaves nothing to restore if killed."""

    def __init__(self) -> None:
        self._next_draw = time.monotonic() + _QUIET_SECONDS
        self._is_drawn = False

    def advanced(self, label: str, done: float, total: float | None) -> None:
        now = time.monotonic()
        if now < self._next_draw or not _can_redraw():
            return
        # A task that never advances gets only this one chance to be seen.
        self._next_draw, self._is_drawn = now + (_REDRAW_SECONDS if done else 0), True
        line = f"{printable(label)}…"
        if total:
            share = min(done / total, 1)
            filled = round(share * _BAR_WIDTH)
            line = f"{printable(label)} {'━' * filled}{'·' * (_BAR_WIDTH - filled)} {share:.0%}"
        print(_CLEAR_LINE + line[: _columns() - 1], end="", file=sys.stderr, flush=True)

    def finished(self, label: str) -> None:
        if self._is_drawn:
            self._is_drawn, self._next_draw = False, 0
            print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)

    def noted(self, message: str) -> None:
        say(message)

    @contextmanager
    def blocked(self) -> Iterator[None]:
        # Let the system end the process, which a shell also reports as 130.
        handler = signal.signal(signal.SIGINT, signal.SIG_DFL)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, handler)
