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

import pyte
import pytest

from workbench.browse.shared_connection import SharedDatabase

PATIENCE_SECONDS = float(os.environ.get("TUI_TEST_PATIENCE", 120))
_TRY_TO_LOCK = "import fcntl, sys; fcntl.lockf(open(sys.argv[1], 'r+'), fcntl.LOCK_EX | fcntl.LOCK_NB)"


def is_locked(path):
    return subprocess.run([sys.executable, "-S", "-c", _TRY_TO_LOCK, path], capture_output=True).returncode != 0


def test_a_missing_file_fills_once_there_is_data(shell, start):
    terminal = start((80, 24))
    terminal.burst(*"23456", "escape", "1")
    terminal.see("Press I to import")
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
        terminal.burst("ctrl+p", *words, "enter")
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
            env={
                **os.environ,
                "TERM": "xterm-256color",
                "LANG": "C.UTF-8",
                "LC_ALL": "",
                "LC_CTYPE": "",
                **environment,
            },
            start_new_session=True,
        )
        os.close(theirs)
        self.output, self._screen = b"", pyte.Screen(80, 24)
        self._stream = pyte.ByteStream(self._screen)

    @property
    def text(self):
        return "\n".join(self._screen.display)

    def expect(self, wanted, keys=""):
        """Wait until the screen matches a pattern. Bytes are sought in all the output."""
        os.write(self.end, keys.encode())
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (wanted in self.output if isinstance(wanted, bytes) else re.search(wanted, self.text)):
            assert time.monotonic() < deadline, f"No {wanted!r} in\n{self.text}"
            self.read(1)

    def read(self, timeout):
        if select.select([self.end], [], [], timeout)[0]:
            self.output += (more := os.read(self.end, 1 << 20))
            self._stream.feed(more)

    def survivors(self):
        listing = subprocess.run(["ps", "-A", "-o", "pgid=,stat="], capture_output=True, text=True).stdout
        return re.findall(rf"^\s*{self.process.pid}\s+[^Z\s]", listing, re.MULTILINE)


@contextmanager
def connected(**environment):
    line = Line(environment)
    try:
        line.expect(r"\d ready")
        yield line
    finally:
        with suppress(ProcessLookupError):
            os.killpg(line.process.pid, signal.SIGKILL)
        line.process.wait()
        with suppress(OSError):
            os.close(line.end)


def test_no_color_and_copying_in_a_terminal(ring):
    with connected(NO_COLOR="1") as line:
        line.expect("1 of 30 rows", "\r")
        line.expect(b"\x1b]52;c;cDAx", "y")
        line.expect(b"\x1b[?1049l", "q")
        assert line.process.wait(120) == 0
    codes = {int(code) for found in re.findall(rb"\x1b\[([\d;]+)m", line.output) for code in found.split(b";")}
    assert 7 in codes and not codes & {*range(30, 39), *range(40, 49), *range(90, 108)}


@pytest.mark.parametrize("how", ["closed", signal.SIGHUP, signal.SIGKILL])
def test_a_dropped_connection_leaves_no_process_and_no_lock(ring, how):
    (spill := ring.folder / "spill").mkdir()
    with connected(TMPDIR=str(spill)) as line:
        line.expect(r"100,000\+", "6\x1b[200~FROM range(10000000000000) WHERE range < 200000\x1b[201~\x12")
        line.expect("rows.csv", "\x1b[Ze")
        line.expect(" export [A-Z]", "\r")
        while not is_locked(ring.path):
            assert line.process.poll() is None
            line.read(0.05)
        assert len(line.survivors()) == 2
        os.close(line.end) if how == "closed" else line.process.send_signal(how)
        line.process.wait(120)
        deadline = time.monotonic() + 120
        while line.survivors():
            assert time.monotonic() < deadline
            time.sleep(0.05)
    assert not is_locked(ring.path) and not (ring.folder / "rows.csv").exists()
    assert how == signal.SIGKILL or not list(spill.iterdir())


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
        line.expect("1 of 1,000 rows", "jjj\r")
        command = [sys.executable, "-u", "-c", QUERY_LOOP]
        readers = [stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE)) for _ in range(8)]
        stack.callback((ring.folder / "stop").touch)
        assert [json.loads(reader.stdout.readline()) for reader in readers] == [{"n": 1000}] * 8
        writers = stack.enter_context(ThreadPoolExecutor(2))
        writes = [writers.submit(write, name) for name in ("first", "second")]
        # Sorting reads the file again, where a page that is held would not.
        for wanted in cycle(("person_id▴", "person_id▾", "person_id +item_id")):
            line.expect(wanted, "s")
            if all(each.done() for each in writes):
                break
        assert [each.result().returncode for each in writes] == [0, 0], [each.result().stderr for each in writes]
        (ring.folder / "stop").touch()
        counts = {json.loads(row)["n"] for reader in readers for row in reader.stdout}
        assert [reader.wait(120) for reader in readers] == [0] * 8
        assert counts <= {1000, 1050, 1100}
        # Until the screen has caught up with both imports, it may still read the table anew.
        line.expect(" of 1,100 rows")
        line.expect(" of 100 rows", "/2025-\r")
        line.expect(" of 1,100 rows", "u")
        line.expect(b"\x1b[?1049l", "q")
        assert line.process.wait(120) == 0


def test_keys_typed_ahead_go_where_they_would_have_one_by_one(ring):
    [expected] = ring.query("SELECT count(*) AS n FROM transactions WHERE person_id = 'p01'")
    with connected() as line:
        line.expect("1 of 1,000 rows", "jjj\r")
        line.expect(f" of {expected['n']} rows", "/p01\r")
        line.expect(" of 5 rows", "f< 'p10' AND item_id = 'i0'\r")
        # With nothing to complete, Tab stays in the editor, so this q quits nothing.
        line.expect("ZZQ7", "6SELECT upper('zz\tq7') AS x\x12")
        line.expect("Open buyers", "\x10n buyers")


@pytest.mark.parametrize("locale", [{"LC_ALL": "C"}, {"LANG": "C"}], ids=str)
def test_outside_utf8_every_byte_is_ascii(ring, locale):
    query = "SELECT range AS x, range ** 2 AS y, 'Zoé漢' AS who, NULL AS nothing FROM range(50)"
    with connected(**locale) as line:
        line.expect(r"Zoe\?\?  +~", f"6\x1b[200~{query}\x1b[201~\x12")
        line.expect(r"\^ y  > x", "\x1b[ZP")
    assert line.output.isascii()


def test_the_first_contents_load_nothing_heavy(shell):
    code = "import sys, workbench.cli.tui, workbench.tui.launch, workbench.tui.app, workbench.tui.overview, "
    code += "workbench.analyses.registry as r; r.all_analyses(); print(*sys.modules)"
    loaded = set(subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split())
    assert "textual" in loaded and not loaded & {"numpy", "polars", "tree_sitter", "markdown_it", "pandas", "scipy"}
    assert "needs a terminal" in shell.fails("tui", code=2)
