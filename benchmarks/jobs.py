"""Times five whole jobs on real data, each command as a process of its own, and names each job's slowest step."""

import os
import shlex
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import ROOT, WORKBENCH, arguments, time_call
from benchmarks.whole_jobs import JOBS, RAW


def run(command: str, folder: Path) -> None:
    """Run one command on the folder's own file."""
    environment = os.environ | {"PYTHONPATH": str(ROOT), "WORKBENCH_DB": str(folder / "workbench.duckdb")}
    done = subprocess.run([*WORKBENCH, *shlex.split(command)], cwd=folder, env=environment, capture_output=True)
    if done.returncode:
        raise SystemExit(f"workbench {command} failed:\n{done.stderr.decode()}")


def time_steps(job: Callable[[Path, float], Iterator[str]], size: float) -> list[tuple[float, str]]:
    """The seconds that each command takes, in a new folder. Making the inputs is not timed."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        return [(time_call(partial(run, command, folder), 1).seconds, command) for command in job(folder, size)]


def main() -> None:
    options = arguments(__doc__)
    if not RAW.is_dir():
        print(f"The jobs are skipped: their data is not in {RAW}.")
        return
    for job in JOBS:
        repeats = [time_steps(job, min(options.size, 1)) for _ in range(options.repeats)]
        totals = sorted((sum(seconds for seconds, _ in steps), steps) for steps in repeats)
        total, steps = totals[(len(totals) - 1) // 2]
        seconds, command = max(steps)
        print(f"{job.__name__}: {total:.3g} s for {len(steps)} commands; the slowest takes {seconds:.3g} s: {command}")


if __name__ == "__main__":
    main()
