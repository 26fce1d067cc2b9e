"""Beside other programs, and in a real terminal."""

import fcntl
import json
import os
import pty
import re
import select
import signal
import struct
import subprocess
import sys
import termios
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from itertools import cycle

import pytest

from workbench.browse.shared_connection import SharedDatabase

_TRY_TO_LOCK = "import fcntl, sys; fcntl.lockf(open(sys.argv[1], 'r+'), fcntl.LOCK_EX | fcntl.LOCK_NB)"


def is_locked(path):
    return subprocess.run([sys.executable, "-S", "-c", _TRY_TO_LOCK, path], capture_output=True).returncode != 0


def test_a_missing_file_fills_once_there_is_data(shell, start):
    terminal = start((80, 24))
    for key in "23456":
        terminal.press(key)
    terminal.press("escape", "1")
    terminal.see("workbench demo")
    assert not list(shell.folder.iterdir())
    shell.load("edges", "pals", "source_id,target_id\na,b\n")
    terminal.see("network pals")


def test_no_lock_while_idle_and_changes_appear(ring, start):
    terminal = start()
    terminal.query("FROM buyers")
    terminal.open("Data", "transactions")
    terminal.press("G")
    assert not is_locked(ring.path)
    ring.load("transactions", "more", "person_id,item_id,occurred_at\np01,new,2025-01-01\n")
    terminal.see("1,000 of 1,001 rows")


def test_the_lock_lasts_while_any_visit_does(ring):
    database = SharedDatabase.of(ring.database)
    with database.read():
        with database.read():
            pass
        assert is_locked(ring.path)
    assert not is_locked(ring.path)


def test_a_busy_file_shows_a_notice_and_then_its_rows(ring, start):
    terminal = start()
    hold = "import duckdb, sys; file = duckdb.connect(sys.argv[1]); print(flush=True); sys.stdin.read()"
    with subprocess.Popen([sys.executable, "-c", hold, ring.path], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as it:
        it.stdout.readline()
        terminal.send("2")
        terminal.see("Another program is writing")
    terminal.see("1 of 30 rows")


def test_palette_and_themes(pinned, start):
    terminal = start()
    dark = terminal.app.screen.styles.background
    terminal.press("6")
    for words in ("light and dark", "Open buyers"):
        terminal.send("ctrl+p")
        terminal.write(words)
        terminal.wait(lambda words=words: terminal.text.count(words) == 2)
        terminal.press("enter")
    terminal.see("What each person spent.")
    assert terminal.app.screen.styles.background.brightness > 0.9 > 0.1 > dark.brightness


def test_without_colour_a_list_still_marks_its_choice(ring, start, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    terminal = start()
    terminal.press("down")
    marked = "".join(each.text for strip in terminal.strips for each in strip if each.style and each.style.underline)
    assert marked.split() == ["items", "7"]


class Line:
    """`workbench tui` on a pseudo-terminal."""

    def __init__(self, environment):
        self.end, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
        self.process = subprocess.Popen(
            [sys.executable, "-m", "workbench", "tui"],
            **dict.fromkeys(("stdin", "stdout", "stderr"), theirs),
            env={**os.environ, "TERM": "xterm-256color", **environment},
            start_new_session=True,
        )
        os.close(theirs)
        self.output = b""

    def expect(self, text, keys=b""):
        os.write(self.end, keys)
        start, deadline = len(self.output), time.monotonic() + 120
        while text not in self.output[start:]:
            assert time.monotonic() < deadline, self.output[-2000:]
            if select.select([self.end], [], [], 1)[0]:
                self.output += os.read(self.end, 65536)

    def survivors(self):
        listing = subprocess.run(["ps", "-A", "-o", "pgid=,stat="], capture_output=True, text=True).stdout
        return re.findall(rf"^\s*{self.process.pid}\s+[^Z\s]", listing, re.MULTILINE)


@contextmanager
def connected(**environment):
    line = Line(environment)
    try:
        line.expect(b"ready")
        yield line
    finally:
        with suppress(ProcessLookupError):
            os.killpg(line.process.pid, signal.SIGKILL)
        line.process.wait()
        with suppress(OSError):
            os.close(line.end)


def test_no_color_and_copying_in_a_terminal(ring):
    with connected(NO_COLOR="1") as line:
        line.expect(b"Bern", b"\r")
        line.expect(b"\x1b]52;c;cDAx", b"y")
        line.expect(b"\x1b[?1049l", b"q")
        assert line.process.wait(120) == 0
    codes = {int(code) for found in re.findall(rb"\x1b\[([\d;]+)m", line.output) for code in found.split(b";")}
    assert 7 in codes and not codes & {*range(30, 39), *range(40, 49), *range(90, 108)}


@pytest.mark.parametrize("how", ["closed", signal.SIGHUP, signal.SIGKILL])
def test_a_dropped_connection_leaves_no_process_and_no_lock(ring, how):
    (spill := ring.folder / "spill").mkdir()
    with connected(TMPDIR=str(spill)) as line:
        line.expect(b"Result", b"6")
        line.expect(b"100,000+", b"FROM range(10000000000000) WHERE range < 200000\x12")
        line.expect(b"Row", b"\x1b[Z")
        line.expect(b"rows.csv", b"e")
        line.expect(b"Starting", b"\r")
        while not is_locked(ring.path):
            assert line.process.poll() is None
        assert len(line.survivors()) == 2
        os.close(line.end) if how == "closed" else line.process.send_signal(how)
        line.process.wait(120)
        deadline = time.monotonic() + 120
        while line.survivors():
            assert time.monotonic() < deadline
    assert not is_locked(ring.path) and not (ring.folder / "rows.csv").exists()
    assert how == signal.SIGKILL or not list(spill.iterdir())


def test_text_that_arrives_together_with_enter_is_all_taken(ring):
    with connected() as line:
        line.expect(b"Bern", b"\r")
        line.expect(b"A condition", b"f")
        line.expect(b"1 of 9 rows", b"< 'p10'\r")
        line.expect(b"Describe a network", b"3")
        line.expect(b"Copy command", b"jjjj\r")
        line.expect(b"The products", b"\x1b[B" * 3)
        line.expect(b"boat", b"\r")
        line.expect(b"Choose", b"boa\r")
        line.expect(b"--product boat", b"\x1b[A" * 2 + b"id")


QUERY_LOOP = """
import pathlib
from workbench.cli.main import main
while not pathlib.Path("stop").exists():
    try:
        main(["query", "SELECT count(*) AS n FROM transactions", "--format", "jsonl"])
    except SystemExit as stopped:
        assert not stopped.code
"""


def test_an_open_tui_eight_looping_queries_and_two_writers_all_complete(ring):
    def write(name):
        rows = "".join(f"p01,{name},2025-01-01 10:00:{second:02}\n" for second in range(50))
        (ring.folder / f"{name}.csv").write_text("person_id,item_id,occurred_at\n" + rows)
        return ring.process("import", "transactions", f"{name}.csv")

    with connected() as line, ExitStack() as stack:
        line.expect(b"1 of 1,000 rows", b"jjj\r")
        command = [sys.executable, "-u", "-c", QUERY_LOOP]
        readers = [stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE)) for _ in range(8)]
        stack.callback((ring.folder / "stop").touch)
        assert [json.loads(reader.stdout.readline()) for reader in readers] == [{"n": 1000}] * 8
        writers = stack.enter_context(ThreadPoolExecutor(2))
        writes = [writers.submit(write, name) for name in ("first", "second")]
        # Sorting reads the file again, where a page that is held would not.
        for keys in cycle((b"G", b"s", b"\x1b[6~", b"u")):
            line.expect(b" rows", keys)
            if all(each.done() for each in writes):
                break
        assert [each.result().returncode for each in writes] == [0, 0], [each.result().stderr for each in writes]
        (ring.folder / "stop").touch()
        counts = {json.loads(row)["n"] for reader in readers for row in reader.stdout}
        assert [reader.wait(120) for reader in readers] == [0] * 8
        assert counts <= {1000, 1050, 1100}
        line.expect(b"Keeps the rows", b"/")
        line.expect(b" of 100 rows", b"2025-\r")
        line.expect(b" of 1,100 rows", b"u")
        line.expect(b"\x1b[?1049l", b"q")
        assert line.process.wait(120) == 0


def test_keys_typed_ahead_go_where_they_would_have_one_by_one(ring):
    [expected] = ring.query("SELECT count(*) AS n FROM transactions WHERE person_id = 'p01'")
    with connected() as line:
        line.expect(b"1 of 1,000 rows", b"jjj\r")
        line.expect(f" of {expected['n']} rows".encode(), b"/p01\r")
        # With nothing to complete, Tab stays in the editor, so this q quits nothing.
        line.expect(b"ZZQ7", b"6SELECT upper('zz\tq7') AS x\x12")
        line.expect(b"pen buyers", b"\x10n buyers")


def test_the_first_frame_loads_nothing_heavy(shell):
    code = "import sys, workbench.cli.tui, workbench.tui.launch, workbench.tui.overview; print(*sys.modules)"
    loaded = set(subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split())
    assert "textual" in loaded and not loaded & {"numpy", "polars", "tree_sitter", "markdown_it"}
    assert "needs a terminal" in shell.fails("tui", code=2)
