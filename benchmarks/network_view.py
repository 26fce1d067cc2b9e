"""The network view on a pseudo-terminal: the largest school with a plan, and a million people.

Each time runs from the key until the result is on the screen. The map's includes loading its libraries. The large
network is made, and `network` run on it, once and untimed.
"""

import re
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.harness import DATA, SHARED, WORKBENCH, arguments
from benchmarks.terminal import Terminal
from benchmarks.tui import build_once, workbench

PEOPLE, TIES_EACH, SEEDS = 1_000_000, 5, 40
PRODUCT = "mobile|two_factor|medium|multi_person"
_MAP, _PEAK = "The map", "Peak memory"
_WHAT_IF = "A seed is dropped, and the plan scored"
# The most that each may take, in seconds or MB.
SCHOOL_TARGETS = {_MAP: 1.0, _WHAT_IF: 0.2}
LARGE_TARGETS = {_MAP: 2.0, _PEAK: 500}
Figures = dict[str, float]


def school_file(folder: Path) -> Path:
    """2,539 pupils, of whom the first few hundred take the survey's thresholds by id."""
    path, data = folder / "school.duckdb", SHARED / "data"
    workbench(path, "import", "edges", data / "networks" / "schools" / "school_48.csv")
    workbench(path, "import", "thresholds", data / "thresholds" / "app_adoption.csv")
    workbench(
        path, "seed", "--assign", "id", "--product", PRODUCT, "--count", SEEDS, "--policy", "optimised,top_degree"
    )
    return path


def large_file(people: int) -> Path:
    """Seven in ten ties stay in a village of 100, and two in a district of 5,000."""
    path = DATA / f"network_view_{people}.duckdb"
    near = "one // {0} * {0} + (hash(range, 1) % {0})::BIGINT".format
    selects = {
        "edges": f"""SELECT 'p' || one AS source_id, 'p' || CASE
                WHEN hash(range) % 10 < 7 THEN {near(100)} WHEN hash(range) % 10 < 9 THEN {near(5000)}
                ELSE (hash(range, 1) >> 1)::BIGINT END % {people} AS target_id
            FROM (SELECT range, range // {TIES_EACH} AS one FROM range({people * TIES_EACH}))""",
        "people": f"""SELECT 'p' || range AS person_id, (18 + hash(range) % 40 + range // 5000 % 30)::INTEGER AS age
            FROM range({people})""",
    }
    build_once(path, selects, "network", "--pivots", 8)
    return path


def open_map(path: Path, home: str) -> tuple[Terminal, Figures]:
    terminal = Terminal(*WORKBENCH, "tui", "--db", path, home=home)
    terminal.seconds_until("Latest verdicts", "Help")
    return terminal, {_MAP: terminal.press("7", r"Community 1\+? has", r"\[1\+?\]", pause=1)}


def on_a_school(path: Path, home: str) -> Figures:
    terminal, figures = open_map(path, home)
    press = terminal.press
    figures["Zoom in on a community"] = press("\r", "is in community 1")
    figures["Zoom in on a person"] = press("\r", "Contacts")
    figures["Open the plan, and score it"] = press("w", rf"{SEEDS} seeds: [\d,]+ adopters")
    drops = [press("d", rf"{SEEDS - count} seeds: [\d,]+ adopters", pause=1) for count in range(1, 6)]
    figures[_WHAT_IF] = median(drops)
    figures["The search fills the plan"] = press("f", rf"{SEEDS} seeds: [\d,]+ adopters", pause=1)
    terminal.close()
    return figures


def on_a_large_network(path: Path, home: str) -> Figures:
    terminal, figures = open_map(path, home)
    press = terminal.press
    press("c", "trait: age")
    figures["Colour by a trait"] = press("\r", "median")
    figures["Zoom in"] = press("\r", re.escape("› community"))
    press("/", "A person's id")
    figures["Find a person"] = press("p77\r", "p77 is in community")
    return figures | {_PEAK: terminal.close()}


def report(title: str, visit: Callable[[Path, str], Figures], path: Path, targets: Figures, repeats: int) -> None:
    visits = []
    for _ in range(repeats):
        with TemporaryDirectory() as home:
            visits.append(visit(path, home))
    print(title)
    for name in visits[0]:
        figure, spell = median(each[name] for each in visits), ("{:,.0f} MB" if name == _PEAK else "{:.2f} s").format
        target = targets.get(name)
        verdict = (
            "" if target is None else f" (target {spell(target)}, {'holds' if figure <= target else 'FALLS SHORT'})"
        )
        print(f"  {name}: {spell(figure)}{verdict}")


def main() -> None:
    options = arguments(__doc__)
    with TemporaryDirectory() as folder:
        report("A school of 2,539", on_a_school, school_file(Path(folder)), SCHOOL_TARGETS, options.repeats)
    people = max(round(PEOPLE * options.size), 10_000)
    report(f"{people:,} people", on_a_large_network, large_file(people), LARGE_TARGETS, options.repeats)


if __name__ == "__main__":
    main()
