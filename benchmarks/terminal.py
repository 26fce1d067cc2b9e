"""Drives a full-screen program on a pseudo-terminal, and times what it shows."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import sys
import termios
import time

from benchmarks.harness import ROOT

_ESCAPES = re.compile(r"\x1b\[[0-9;?<>=$ ]*[A-Za-z]")


class Terminal:
    def __init__(self, *command: object, home: str) -> None:
        self._end, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 40, 140, 0, 0))
        environment = {**os.environ, "TERM": "xterm-256color", "LANG": "C.UTF-8", "HOME": home}
        environment.pop("XDG_CACHE_HOME", None)
        self._output, self._since = b"", time.perf_counter()
        self._process = subprocess.Popen(
            list(map(str, command)), stdin=theirs, stdout=theirs, stderr=theirs, cwd=ROOT, env=environment
        )
        os.close(theirs)

    def press(self, keys: str, *patterns: str, pause: float = 0.1) -> float:
        """Let earlier work end, restart the clock with these keys, and return the seconds until `patterns` show."""
        until = time.perf_counter() + pause
        while time.perf_counter() < until:
            self._read()
        self._output, self._since = b"", time.perf_counter()
        os.write(self._end, keys.encode())
        return self.seconds_until(*patterns)

    def seconds_until(self, *patterns: str) -> float:
        while True:
            shown = _ESCAPES.sub("", self._output.decode(errors="replace"))
            if all(re.search(pattern, shown) for pattern in patterns):
                return time.perf_counter() - self._since
            if time.perf_counter() - self._since > 60:
                self._process.kill()
                raise SystemExit(f"{self._process.args} never showed {patterns}.")
            self._read()

    def close(self) -> float:
        """Quit, say yes if asked, and return the peak memory in MB."""
        self._output, self._since = b"", time.perf_counter()
        os.write(self._end, b"\x11")
        while not (ended := os.wait4(self._process.pid, os.WNOHANG))[0]:
            self._read()
            if b"anyway?" in self._output:
                self._output = b""
                os.write(self._end, b"y")
            if time.perf_counter() - self._since > 60:
                self._process.kill()
                raise SystemExit(f"{self._process.args} did not quit.")
        self._process.returncode = 0
        os.close(self._end)
        return ended[2].ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)

    def _read(self) -> None:
        if select.select([self._end], [], [], 0.01)[0]:
            try:
                self._output += os.read(self._end, 1 << 20)
            except OSError:
                time.sleep(0.01)
