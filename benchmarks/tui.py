"""`workbench tui` beside Harlequin, each on a pseudo-terminal: the first frame, and opening 10M transactions.

Harlequin is found through HARLEQUIN or the PATH. Install it apart, since it pins its own Textual.
"""

import fcntl
import os
import pty
import re
import select
import shutil
import struct
import subprocess
import sys
import termios
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.harness import DATA, ROOT, WORKBENCH, Timing, arguments, compare

_ESCAPES = re.compile(rb"\x1b\[[0-9;?<>=$ ]*[A-Za-z]")


class Terminal:
    def __init__(self, *command: object, home: str) -> None:
        self._end, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 40, 140, 0, 0))
        environment = {**os.environ, "TERM": "xterm-256color", "HOME": home}
        self._output, self._since = b"", time.perf_counter()
        self._process = subprocess.Popen(
            list(map(str, command)), stdin=theirs, stdout=theirs, stderr=theirs, cwd=ROOT, env=environment
        )
        os.close(theirs)

    def press(self, keys: str) -> None:
        """Let start-up work end, and then restart the clock with these keys."""
        until = time.perf_counter() + 2
        while time.perf_counter() < until:
            self._read()
        self._output, self._since = b"", time.perf_counter()
        os.write(self._end, keys.encode())

    def seconds_until(self, *texts: str) -> float:
        while not all(text.encode() in _ESCAPES.sub(b"", self._output) for text in texts):
            if time.perf_counter() - self._since > 120:
                self._process.kill()
                raise SystemExit(f"{self._process.args} never showed {texts}.")
            self._read()
        return time.perf_counter() - self._since

    def close(self) -> float:
        """Returns the peak memory in MB."""
        os.write(self._end, b"\x11")
        while not (ended := os.wait4(self._process.pid, os.WNOHANG))[0]:
            self._read()
        self._process.returncode = 0
        os.close(self._end)
        return ended[2].ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)

    def _read(self) -> None:
        if select.select([self._end], [], [], 0.01)[0]:
            try:
                self._output += os.read(self._end, 1 << 20)
            except OSError:
                time.sleep(0.01)


def make_file(rows: int) -> Path:
    path, source = DATA / f"tui_{rows}.duckdb", DATA / f"tui_{rows}.parquet"
    if not path.exists():
        select = f"""SELECT 'p' || hash(range) % {rows // 20} AS person_id, 'i' || hash(range, 1) % 5000 AS item_id,
            TIMESTAMP '2020-01-01' + to_seconds(range * 9) AS occurred_at, hash(range, 2) % 9000 / 100 AS amount
            FROM range({rows})"""
        # In a process of its own, since a child's peak memory starts from its parent's.
        write = "import duckdb, sys; duckdb.sql(sys.argv[1]).to_parquet(sys.argv[2])"
        subprocess.run([sys.executable, "-c", write, select, source], check=True, capture_output=True)
        subprocess.run([*WORKBENCH, "import", "transactions", source, "--db", path], check=True, cwd=ROOT)
        source.unlink()
    # Brings the file up to this release, which must not be timed.
    subprocess.run([*WORKBENCH, "query", "SELECT 1", "--db", path], check=True, cwd=ROOT, capture_output=True)
    return path


def medians(once: Callable[[], list[float]], repeats: int) -> list[float]:
    once()
    return [median(column) for column in zip(*(once() for _ in range(repeats)), strict=True)]


def main() -> None:
    options = arguments(__doc__)
    harlequin = os.environ.get("HARLEQUIN") or shutil.which("harlequin")
    if not harlequin:
        raise SystemExit("Install Harlequin, as with `pipx install harlequin`, or name it in HARLEQUIN.")
    rows = round(10_000_000 * options.size)
    path = make_file(rows)

    # Both must show cells of the last column, and the same number of rows.
    def ours() -> list[float]:
        with TemporaryDirectory() as home:
            terminal = Terminal(*WORKBENCH, "tui", "--db", path, home=home)
            frame, filled = terminal.seconds_until("Latest verdicts", "Help"), terminal.seconds_until(f"{rows:,}")
            terminal.press("jj")
            terminal.press("\r")
            return [frame, filled, terminal.seconds_until("false", f"of {rows:,} rows"), terminal.close()]

    def theirs(*more: str) -> list[float]:
        with TemporaryDirectory() as home:
            terminal = Terminal(harlequin, "--read-only", *more, path, home=home)
            frame, filled = terminal.seconds_until("Query Editor", "Help"), terminal.seconds_until(path.stem)
            terminal.press("from transactions")
            terminal.press("\n")
            return [frame, filled, terminal.seconds_until("False", *[f"{rows:,}"] * (not more)), terminal.close()]

    us, peer = medians(ours, options.repeats), medians(theirs, options.repeats)
    limited = medians(lambda: theirs("--limit", "500"), options.repeats)
    compare("First frame", Timing(us[0]), "Harlequin", Timing(peer[0]), 2)
    print(f"  until the file's contents show: workbench {Timing(us[1])}; Harlequin {Timing(peer[1])}")
    compare(f"Open {rows:,} rows", Timing(*us[2:]), "Harlequin", Timing(*peer[2:]), 3)
    share = us[3] / peer[3]
    print(f"  memory: {share:.2f} of Harlequin's (target 0.25, {'holds' if share <= 0.25 else 'FALLS SHORT'})")
    print(f"  Harlequin with --limit 500, which shows only those rows and no count: {Timing(*limited[2:])}")


if __name__ == "__main__":
    main()
