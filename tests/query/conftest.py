import fcntl
import os
import pty
import struct
import subprocess
import sys
import termios
from contextlib import suppress

import pytest


@pytest.fixture
def terminal(sample):
    """Runs a command on the sample with stdout at a terminal, and gives its exit code and what it showed."""

    def run(*arguments, columns=80):
        ours, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
        command = [sys.executable, "-m", "workbench", *arguments]
        process = subprocess.Popen(
            command, stdout=theirs, stderr=subprocess.DEVNULL, env={**os.environ, "NO_COLOR": "1"}
        )
        os.close(theirs)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(ours, 65536):
                shown += chunk
        os.close(ours)
        return process.wait(), shown.decode().replace("\r\n", "\n")

    return run


@pytest.fixture
def small(shell):
    """A file with a network of four people."""
    shell.load("edges", "friends", "source,target\na,b\nb,c\nc,a\nc,d\n")
    return shell
