"""Every command as a whole process, on synthetic worlds of three sizes whose seed nothing was tuned on."""

import shlex
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import WORKBENCH, Timing, arguments, time_process
from workbench.analyses.registry import all_analyses

SCALES = (1, 10, 100)
MOST_GROWTH = 12


def commands(scale: float, folder: Path) -> dict[str, list[object]]:
    found: dict[str, list[object]] = {"sample": ["sample", "--scale", scale, "--random-seed", 11]}
    digits = len(str(round(2000 * scale)))
    for analysis in all_analyses():
        values = analysis.to_json(analysis.parse(analysis.example))
        if "seeds" in values:
            values["seeds"] = [f"p{number:0{digits}}" for number in range(1, 7)]
        found[analysis.command] = [*shlex.split(analysis.command_line(values))[1:]]
    return found | {
        "status": ["status"],
        "query": ["query", "from transactions"],
        "runs list": ["runs", "list"],
        "report": ["report", "--output", folder / "report.html"],
        "share": ["share", folder / "shared.duckdb", "--pseudonymise"],
    }


def main() -> None:
    options = arguments(__doc__)
    scales = [scale * options.size for scale in SCALES]
    timings: dict[str, list[Timing]] = {}
    for scale in scales:
        with TemporaryDirectory() as folder:
            for name, words in commands(scale, Path(folder)).items():
                timing = time_process(*WORKBENCH, *words, "--db", Path(folder) / "world.duckdb", repeats=1)
                timings.setdefault(name, []).append(timing)
                print(f"scale {scale:g}, {name}: {timing}", flush=True)
    print(f"\n| Command | {' | '.join(f'{2000 * scale:,.0f} people' for scale in scales)} | Last tenfold step |")
    for name, row in timings.items():
        growth = row[-1].seconds / row[-2].seconds
        print(f"| `{name}` | {' | '.join(map(str, row))} | {growth:.1f}×{' (over)' * (growth > MOST_GROWTH)} |")


if __name__ == "__main__":
    main()
