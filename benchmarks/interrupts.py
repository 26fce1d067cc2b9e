"""How long each command takes to end after Ctrl-C, on an awkward world of 100,000 people."""

import random
import signal
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.commands import commands
from benchmarks.harness import ROOT, WORKBENCH, arguments

SCALE = 50
# Ctrl-C comes within each of these spans of seconds, until the command ends first.
SPANS = ((0.3, 0.6), (0.6, 1.5), (1.5, 4), (4, 10))


def interrupted(words: list[object], after: float | None) -> float | None:
    """The seconds from Ctrl-C to the end, or None if the command ended first."""
    command = [*WORKBENCH, *map(str, words)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, cwd=ROOT) as process:
        try:
            process.communicate(timeout=after)
        except subprocess.TimeoutExpired:
            process.send_signal(signal.SIGINT)
            sent = time.perf_counter()
            said = process.communicate()[1]
            if process.returncode not in (0, 130, -signal.SIGINT) or "Traceback" in said:
                raise SystemExit(f"{words} exited with {process.returncode}:\n{said}") from None
            return time.perf_counter() - sent
    return None


def main() -> None:
    size, draws, waits = arguments(__doc__).size, random.Random(0), []
    with TemporaryDirectory() as folder:
        for name, words in commands(SCALE * size, Path(folder)):
            for span in SPANS:
                if (wait := interrupted(words, draws.uniform(*span))) is None:
                    break
                waits.append((wait, name or words[0]))
            else:
                # Later commands need these.
                if words[0] in ("import", "network"):
                    interrupted(words, None)
    print(f"{len(waits)} interrupts. The slowest:")
    for wait, name in sorted(waits, reverse=True)[:5]:
        print(f"  {name}: {wait:.2f} s")


if __name__ == "__main__":
    main()
