"""`workbench query`: start-up against bare Python and hsql, and 10M rows of CSV against the DuckDB CLI.

The peers `duckdb` and `hsql` must be on the PATH.
"""

import compileall
import filecmp
import os
import shlex
import shutil
import subprocess
import sys

from benchmarks.harness import DATA, ROOT, WORKBENCH, Timing, arguments, compare, time_process

TRIVIAL = "SELECT count(*) AS people FROM people"
BARE = """import duckdb, sys
print("people", duckdb.connect(sys.argv[1], read_only=True).execute(sys.argv[2]).fetchall()[0][0], sep="\\n")"""
ROWS = """CREATE TABLE big AS SELECT range AS id, 'person ' || hash(range) % 1000000 AS name,
    TIMESTAMP '2024-01-01' + to_seconds(range) AS at_time, (hash(range, 1) % 100000) / 100 AS amount FROM range({})"""


def printed(*command: object) -> str:
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True, cwd=ROOT).stdout


def peer(name: str) -> str:
    return shutil.which(name) or sys.exit(f"{name} is not on the PATH.")


def in_turns(commands: list[tuple[object, ...]], repeats: int) -> list[Timing]:
    """Each command's median over alternating runs, so that a drift of the machine hits all alike."""
    rounds = [[time_process(*command, repeats=1) for command in commands] for _ in range(repeats)]
    return [sorted(own, key=lambda timing: timing.seconds)[len(own) // 2] for own in zip(*rounds, strict=True)]


def main() -> None:
    options = arguments(__doc__)
    compileall.compile_dir(ROOT / "workbench", quiet=1)
    count, file = round(10_000_000 * options.size), DATA / "query.duckdb"
    file.unlink(missing_ok=True)
    printed(*WORKBENCH, "sample", "--db", file)

    ours = (*WORKBENCH, "query", TRIVIAL, "--db", file)
    bare = (sys.executable, "-c", BARE, file, TRIVIAL)
    hsql = (peer("hsql"), "--read-only", "--csv", "-c", TRIVIAL, file)
    assert printed(*ours) == printed(*bare) == printed(*hsql)
    timings = in_turns([ours, bare, hsql], options.repeats * 7)
    compare("A trivial query", timings[0], "Python with duckdb", timings[1], 1 / 1.2)
    compare("A trivial query", timings[0], "hsql", timings[2], 1.35)
    first = time_process(*ours, repeats=options.repeats, before=lambda: os.utime(file))
    print(f"The first query after another program has touched the file, which is then inspected: {first}")

    printed(*WORKBENCH, "query", ROWS.format(count), "--write", "--db", file)
    ours_csv, peer_csv = DATA / "query_ours.csv", DATA / "query_peer.csv"
    lines = [
        f"{shlex.join([*WORKBENCH, 'query', 'FROM big', '--db', str(file)])} > {shlex.quote(str(ours_csv))}",
        # COPY is the CLI's fastest way: its -csv mode formats on one core.
        shlex.join([peer("duckdb"), "-readonly", str(file), f"COPY (FROM big) TO '{peer_csv}' (USE_TMP_FILE false)"]),
    ]
    timings = in_turns([("sh", "-c", f"exec {line}") for line in lines], options.repeats)
    assert filecmp.cmp(ours_csv, peer_csv, shallow=False)
    compare(f"{count:,} rows as CSV", timings[0], "the DuckDB CLI's COPY", timings[1], 1 / 1.2)
    ours_csv.unlink()
    peer_csv.unlink()


if __name__ == "__main__":
    main()
