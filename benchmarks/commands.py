"""Every command as a whole process, on awkward worlds of three sizes whose seed nothing was tuned on."""

import shlex
import sys
from collections.abc import Iterator
from itertools import chain, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.awkward import long_id, write_files, write_other_formats
from benchmarks.harness import WORKBENCH, Timing, arguments, time_process
from workbench.analyses.registry import all_analyses
from workbench.sample.world import World

SCALES = (1, 10, 100)
SEED = 12
MOST_GROWTH = 12
# The other files are imported too, but are not shown.
SHOWN_IMPORTS = ("people", "town", "purchases", "calls", "app_survey")
# A notebook's work: frames in, a run, and frames out.
PYTHON_API = """
import sys, polars as pl, workbench
file = workbench.open(sys.argv[1] + "/notebook.duckdb")
for kind, name in (("items", "items"), ("transactions", "purchases")):
    file.import_frame(kind, pl.read_csv(f"{sys.argv[1]}/{name}.csv", try_parse_dates=True))
file.run("discover").table("people")
file.query("FROM transactions")
"""


def commands(scale: float, folder: Path) -> Iterator[tuple[str | None, list[object]]]:
    """Each command's name and words. They build on each other, so run them in order."""
    world = World(scale, SEED)
    people = [long_id(each) for each in world.person_ids[:6]]
    view = folder / "buyers.sql"
    view.write_text("SELECT person_id, count(*) AS items FROM adoptions GROUP BY ALL")

    def on_the_file() -> Iterator[tuple[str | None, list[object]]]:
        for kind, path in write_files(world, folder):
            yield f"import {kind}" if path.stem in SHOWN_IMPORTS else None, ["import", kind, path]
        for analysis in (each for each in all_analyses() if each.example is not None):
            values = analysis.to_json(analysis.parse(analysis.example))
            values |= {"seeds": people} if "seeds" in values else {}
            yield analysis.command, [*shlex.split(analysis.command_line(values))[1:]]
        yield None, ["network", "--label", "again"]
        yield from {
            "experiment design": ["experiment", "design", "--name", "next", "--start", "2025-01-01", "--blocks", "age"],
            "query track_record": ["query", "track_record"],
            "status": ["status"],
            "describe": ["describe"],
            "query": ["query", "FROM transactions"],
            "views add": ["views", "add", view],
            "imports list": ["imports", "list"],
            "runs list": ["runs", "list"],
            "runs show": ["runs", "show", 1, "--show", "people"],
            "runs diff": ["runs", "diff", 1, "again"],
            "runs export": ["runs", "export", 1, folder / "exported"],
            "report": ["report", "--output", folder / "report.html"],
            "share": ["share", folder / "shared.duckdb", "--pseudonymise"],
            "forget": ["forget", people[0]],
            "imports undo": ["imports", "undo", 6],
        }.items()

    for name, words in on_the_file():
        yield name, [*words, "--db", folder / "world.duckdb"]
    for kind, path in write_other_formats(folder):
        yield f"import {path.name}", ["import", kind, path, "--db", f"{path}.duckdb"]
    yield "reduce", ["reduce", "transactions", folder / "purchases.csv", "--output", folder / "reduced"]
    yield "survey", ["survey", "platform=web,mobile", "price=0,2,4", "--respondents", round(300 * scale)]
    yield "sample", ["sample", "--scale", scale, "--random-seed", SEED, "--db", folder / "sample.duckdb"]


def main() -> None:
    options = arguments(__doc__)
    scales = [scale * options.size for scale in SCALES]
    timings: dict[str, list[Timing]] = {}
    for scale in scales:
        with TemporaryDirectory() as folder:
            shell = ((name, [*WORKBENCH, *words]) for name, words in commands(scale, Path(folder)))
            for name, command in chain(shell, [("The Python API", [sys.executable, "-c", PYTHON_API, folder])]):
                timing = time_process(*command, repeats=1)
                if name:
                    timings.setdefault(name, []).append(timing)
                    print(f"scale {scale:g}, {name}: {timing}", flush=True)
    print(f"\n| Command | {' | '.join(f'{2000 * scale:,.0f} people' for scale in scales)} | Worst tenfold step |")
    for name, row in timings.items():
        growth = max(large.seconds / small.seconds for small, large in pairwise(row))
        print(f"| `{name}` | {' | '.join(map(str, row))} | {growth:.1f}×{' (over)' * (growth > MOST_GROWTH)} |")


if __name__ == "__main__":
    main()
