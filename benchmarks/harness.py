"""Timing, and the table that every benchmark prints."""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
# Generated inputs are kept here between runs.
DATA = ROOT / "benchmarks" / "data"
WORKBENCH = (sys.executable, "-m", "workbench")
# A child's peak memory starts from its parent's, so a small process stands in between.
_LAUNCHER = """
import os, sys, time
started = time.perf_counter()
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(time.perf_counter() - started, usage.ru_maxrss)
sys.exit(status != 0)
"""


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_mb: float | None = None

    def __str__(self) -> str:
        return f"{self.seconds:.3g} s" + (f", {self.peak_mb:,.0f} MB" if self.peak_mb else "")


def arguments(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--size", type=float, default=1, help="the inputs' size, as a share of the stated one")
    parser.add_argument("--repeats", type=int, default=3, help="the median of this many runs is shown")
    DATA.mkdir(exist_ok=True)
    return parser.parse_args()


def time_call(call: Callable[[], object], repeats: int = 3) -> Timing:
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - started)
    return Timing(median(seconds))


def time_process(*command: object, repeats: int = 3, before: Callable[[], object] | None = None) -> Timing:
    """Wall time and peak memory of a whole process. `before` runs, untimed, ahead of each repeat."""
    seconds, peaks = [], []
    for _ in range(repeats):
        if before:
            before()
        done = subprocess.run([sys.executable, "-Sc", _LAUNCHER, *map(str, command)], capture_output=True, cwd=ROOT)
        if done.returncode:
            raise SystemExit(f"{command} failed:\n{done.stderr.decode()}")
        elapsed, peak = map(float, done.stdout.split())
        seconds.append(elapsed)
        peaks.append(peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024))
    return Timing(median(seconds), max(peaks))


def compare(task: str, ours: Timing, peer_name: str, peer: Timing, target: float) -> None:
    """Print how many times as fast as the peer we are, beside the least that we aim for."""
    ratio = peer.seconds / ours.seconds
    verdict = "holds" if ratio >= target else "FALLS SHORT"
    print(f"{task}: workbench {ours}; {peer_name} {peer}; {ratio:.3g}× as fast (target {target:.3g}×, {verdict})")
