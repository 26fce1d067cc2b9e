"""`workbench tui` on a pseudo-terminal: its main actions on 100k, 1M and 10M transactions, then beside Harlequin.

Each time runs from the key until the result is on the screen. Each visit has a new home folder, so the overview's
time includes the checks that a file gets when it is first seen. The start is then timed three ways, for both programs
in turn: with a new home folder, on a file that is new to a used home folder, and on a file that was seen before.

Harlequin is found through HARLEQUIN or the PATH. Install it apart, since it pins its own Textual.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.harness import DATA, ROOT, WORKBENCH, Timing, arguments, compare
from benchmarks.terminal import Terminal

SIZES = (100_000, 1_000_000, 10_000_000)
QUERY = "SELECT item_id, sum(amount) AS spent FROM transactions GROUP BY ALL ORDER BY spent DESC"
_PEAK = "Peak memory"
_STARTS = ("the first start ever", "a new file", "a file seen before")
_COUNTED = r"1 of [\d,]+ rows"
Figures = dict[str, float]


@dataclass(frozen=True)
class File:
    path: Path
    rows: int
    # What shows only once the last row, or the run's chart, is drawn.
    last_moment: str
    chart_title: str


def workbench(path: Path, *words: object) -> str:
    done = subprocess.run([*WORKBENCH, *map(str, words), "--db", path], cwd=ROOT, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    return done.stdout


def build_once(path: Path, selects: dict[str, str], *analysis: object) -> None:
    """Unless the file exists, import each SELECT as its kind, and run one analysis."""
    if not path.exists():
        with TemporaryDirectory(dir=DATA) as folder:
            draft = Path(folder, path.name)
            for kind, select in selects.items():
                source = Path(folder, f"{kind}.parquet")
                # In a process of its own, since a child's peak memory starts from its parent's.
                write = "import duckdb, sys; duckdb.sql(sys.argv[1]).to_parquet(sys.argv[2])"
                subprocess.run([sys.executable, "-c", write, select, source], check=True, capture_output=True)
                workbench(draft, "import", kind, source)
            workbench(draft, *analysis)
            draft.rename(path)


def make_file(rows: int) -> File:
    """A person for every 20 transactions, a tie for every 10, and a run of `viral`."""
    path, person = DATA / f"tui_{rows}.duckdb", f"'p' || hash(range, {{}}) % {rows // 20}".format
    selects = {
        "transactions": f"""SELECT {person(0)} AS person_id, 'i' || hash(range, 1) % 5000 AS item_id,
            TIMESTAMP '2020-01-01' + to_seconds(range * 9) AS occurred_at, hash(range, 2) % 9000 / 100 AS amount
            FROM range({rows})""",
        "edges": f"SELECT {person(3)} AS source_id, {person(4)} AS target_id FROM range({rows // 10})",
    }
    build_once(path, selects, "viral", "--intrinsic", 0.1)
    # This also brings the file up to this release, which must not be timed.
    signs = f"""SELECT (SELECT occurred_at::VARCHAR FROM store.transactions OFFSET {rows - 1}) AS last_moment,
        charts ->> '$[0].title' AS chart_title FROM store.runs"""
    return File(path, rows, **json.loads(workbench(path, "query", signs, "--format", "jsonl")))


def open_table(file: File, home: str) -> tuple[Terminal, Figures]:
    # The editor would open on the last visit's query.
    Path(f"{file.path}.draft").unlink(missing_ok=True)
    terminal = Terminal(*WORKBENCH, "tui", "--db", file.path, home=home)
    figures = {"First frame": terminal.seconds_until("Latest verdicts", "Help")}
    figures["The overview, filled"] = terminal.seconds_until(f"{file.rows:,}")
    terminal.press("jjj", pause=1)
    figures["Open a table"] = terminal.press("\r", "false", f"1 of {file.rows:,} rows")
    return terminal, figures


def main_actions(file: File, home: str) -> Figures:
    terminal, figures = open_table(file, home)
    press, from_the_top = terminal.press, f" 1 of {file.rows:,} rows"
    figures["Next page"] = press("\x1b[6~", rf" \d\d of {file.rows:,} rows")
    figures["Jump to the end"] = press("G", file.last_moment)
    press("lll")
    figures["Sort"] = press("s", "amount▴")
    press("u", from_the_top)
    press("f", "A condition")
    press("> 80")
    figures["Filter, with its count"] = press("\r", f"> 80 · {_COUNTED}")
    press("u", from_the_top)
    figures["Column summary"] = press("i", "median")
    press("\x1b", "Plot")
    press("6", "Write a query")
    press(f"\x1b[200~{QUERY}\x1b[201~", "DESC")
    figures["Run SQL"] = press("\x12", _COUNTED)
    press("\x1b", "Row")
    figures["Open a run"] = press("4", re.escape(file.chart_title), _COUNTED)
    return figures | {_PEAK: terminal.close()}


def opening(file: File, home: str) -> Figures:
    terminal, figures = open_table(file, home)
    return figures | {_PEAK: terminal.close()}


def opening_in_harlequin(command: list[str], file: File, home: str) -> Figures:
    """Like ours, it must show cells of the last column and, unless limited, the number of rows."""
    terminal = Terminal(*command, "--read-only", file.path, home=home)
    terminal.seconds_until("Query Editor", file.path.stem)
    terminal.press("from transactions", pause=2)
    count = [] if "--limit" in command else [f"{file.rows:,}"]
    return {"Open a table": terminal.press("\n", "False", *count, pause=2), _PEAK: terminal.close()}


def starts(command: list[object], frame: str, contents: str, file: File) -> Figures:
    """The seconds until the file's contents show, at three starts from one home folder."""
    figures = {}
    with TemporaryDirectory() as home:
        for start in _STARTS:
            if start == "a new file":
                # workbench takes a file with another time stamp for another file.
                file.path.touch()
            terminal = Terminal(*command, file.path, home=home)
            figures["First frame"] = terminal.seconds_until(frame, "Help")
            figures[start] = terminal.seconds_until(contents)
            terminal.press("", pause=1)
            terminal.close()
    return figures


def print_starts(harlequin: str, file: File, repeats: int) -> None:
    programs = (
        partial(starts, [*WORKBENCH, "tui", "--db"], "Latest verdicts", f"{file.rows:,}", file),
        partial(starts, [harlequin, "--read-only"], "Query Editor", file.path.stem, file),
    )
    visits = [[program() for program in programs] for _ in range(repeats)]
    for name in ("First frame", *_STARTS):
        ours, theirs = (Timing(median(visit[side][name] for visit in visits)) for side in (0, 1))
        compare(name if name == "First frame" else f"Contents, on {name}", ours, "Harlequin", theirs, 2)


def medians(visit: Callable[[File, str], Figures], file: File, repeats: int) -> Figures:
    visits = []
    for _ in range(repeats):
        with TemporaryDirectory() as home:
            visits.append(visit(file, home))
    return {name: median(each[name] for each in visits) for name in visits[0]}


def print_actions(files: list[File], repeats: int) -> None:
    columns = [medians(main_actions, file, repeats) for file in files]
    print(f"| Action | {' | '.join(f'{file.rows:,} rows' for file in files)} |\n|---|{'---:|' * len(files)}")
    for name in columns[0]:
        cells = (f"{each[name]:,.0f} MB" if name == _PEAK else f"{each[name]:.2f} s" for each in columns)
        print(f"| {name} | {' | '.join(cells)} |")


def print_comparison(harlequin: str, file: File, repeats: int) -> None:
    theirs = partial(opening_in_harlequin, [harlequin])
    # Its first start may compile its bytecode.
    medians(theirs, file, 1)
    us, peer = medians(opening, file, repeats), medians(theirs, file, repeats)
    limited = medians(partial(opening_in_harlequin, [harlequin, "--limit", "500"]), file, repeats)

    def opened(figures: Figures) -> Timing:
        return Timing(figures["Open a table"], figures[_PEAK])

    print_starts(harlequin, file, repeats)
    compare(f"Open {file.rows:,} rows", opened(us), "Harlequin", opened(peer), 3)
    share = us[_PEAK] / peer[_PEAK]
    print(f"  memory: {share:.2f} of Harlequin's (target 0.25, {'holds' if share <= 0.25 else 'FALLS SHORT'})")
    print(f"  Harlequin with --limit 500, which shows only those rows and no count: {opened(limited)}")


def main() -> None:
    options = arguments(__doc__)
    harlequin = os.environ.get("HARLEQUIN") or shutil.which("harlequin")
    if not harlequin:
        raise SystemExit("Install Harlequin, as with `pipx install harlequin`, or name it in HARLEQUIN.")
    files = [make_file(max(round(rows * options.size), 1000)) for rows in SIZES]
    print_actions(files, options.repeats)
    print()
    print_comparison(harlequin, files[-1], options.repeats)


if __name__ == "__main__":
    main()
