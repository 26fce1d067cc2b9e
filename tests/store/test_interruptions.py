"""Kills, a full disk, Ctrl-C and locks. WORKBENCH_KILLS sets how many kills there are in all."""

import os
import random
import resource
import shlex
import shutil
import signal
import subprocess
import sys
import time
from itertools import takewhile
from pathlib import Path

import duckdb
import pytest

from tests.conftest import ROOT
from tests.store.conftest import ISOLATED, needs_namespaces
from workbench.analyses.declaration import Analysis
from workbench.analyses.registry import all_analyses, find_analysis

KILLS = int(os.environ.get("WORKBENCH_KILLS", 8))
STATE = """SELECT (SELECT count(*) FROM imports) AS imports, (SELECT count(*) FROM people) AS people,
    (SELECT count(*) FROM edges) AS edges, (SELECT count(*) FROM contacts) AS contacts,
    (SELECT count(*) FROM runs) AS runs, (SELECT count(*) FROM results.network_people) AS results,
    (SELECT count(*) FROM mine) AS mine, (SELECT count(*) FROM store.definitions) AS definitions"""
ENDLESS = "SELECT sum(hash(range)) FROM range(10000000000000)"


def start(*arguments, **options):
    command = [sys.executable, "-m", "workbench", *arguments]
    return subprocess.Popen(command, **{"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, **options})


def until(is_so, process):
    while not is_so() and process.poll() is None:
        time.sleep(0.001)


def is_writing():
    return Path("workbench.duckdb.lock").exists()


def scratch_folders():
    return list(Path("tmp").glob("workbench-scratch-*"))


def fill(shell):
    shell.load("edges", "net", "source,target\na,b\nb,c\n")
    shell("query", "CREATE TABLE mine AS SELECT 0 AS n", "--write")


@pytest.fixture
def small(shell, made_once):
    made_once(fill)
    Path("big.csv").write_text("source,target\n" + "".join(f"p{n},p{n * 7 % 30011}\n" for n in range(30000)))
    return shell


@pytest.mark.parametrize(
    "command",
    [("import", "edges", "big.csv"), ("network",), ("query", "SELECT 1"), ("forget", "b")],
    ids=["import", "run", "migration", "forget"],
)
def test_a_kill_leaves_all_or_nothing(small, command):
    if command[0] == "query":
        # The first release's file, with a run, a view and a table of the analyst's.
        shutil.copy(ROOT / "tests/formats/001.duckdb", small.path)
        with duckdb.connect(small.path) as older:
            older.execute("CREATE TABLE mine AS SELECT 0 AS n")
    shutil.copy(small.path, "start.duckdb")
    before = small.query(STATE)
    shutil.copy("start.duckdb", small.path)
    process = start(*command)
    until(is_writing, process)
    began = time.monotonic()
    assert process.wait() == 0
    seconds, after = time.monotonic() - began, small.query(STATE)
    if command[0] == "query":
        assert [after[0][name] for name in ("people", "runs", "results", "mine")] == [4, 1, 4, 1]
        assert small.query("FROM hubs") == [{"person_id": "c"}]
    draws, killed = random.Random(0), 0
    for turn in range(KILLS // 4):
        for leftover in Path().glob("workbench.duckdb*"):
            leftover.unlink()
        shutil.copy("start.duckdb", small.path)
        process = start(*command)
        # Before its turn to write, a command has changed nothing.
        until(is_writing, process)
        time.sleep(seconds * (turn + draws.random()) / (KILLS // 4) if turn else 0)
        process.kill()
        killed += process.wait() != 0
        assert small.query(STATE) in ([after] if process.returncode == 0 else [before, after])
        small("query", "INSERT INTO mine VALUES (1)", "--write")
    assert killed
    print(f"{killed} of {KILLS // 4} were killed before they ended")


@pytest.mark.parametrize(
    "command",
    [
        ("import", "edges", "big.csv"),
        ("query", "INSERT INTO mine SELECT hash(range) % 1e9::INT FROM range(2000000)", "--write"),
        ("query", "FROM range(1000000)", "-o", "out.csv"),
    ],
)
def test_a_full_disk_gives_a_message_and_loses_nothing(small, command):
    before = small.query(STATE)
    Path("out.csv").write_text("old")
    done = small.process(*command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)))
    assert done.returncode == 1 and "disk is full" in done.stderr, done.stderr
    assert small.query(STATE) == before and Path("out.csv").read_text() == "old"
    small(*command)


ON_A_SMALL_DISK = """
mkdir disk && mount -t tmpfs -o size=$ROOM tmpfs disk && cp workbench.duckdb disk && mkdir disk/tmp || exit 99
(cd disk && TMPDIR=$PWD/tmp "$@"); code=$?
cp -r disk after
exit $code
"""


@needs_namespaces
@pytest.mark.parametrize("spare_kb", [8, 300, 700])
@pytest.mark.parametrize(
    "command", [("import", "edges", "../big.csv"), ("forget", "b"), ("share", "copy.duckdb")], ids=lambda each: each[0]
)
def test_a_disk_that_really_fills_keeps_the_file_whole(small, command, spare_kb):
    Path("big.csv").write_text("source,target\n" + "".join(f"{n**3},{n**3 * 7 % 10**13}\n" for n in range(60000)))
    before = small.query(STATE)
    done = subprocess.run(
        [*ISOLATED, "sh", "-c", ON_A_SMALL_DISK, "sh", sys.executable, "-m", "workbench", *command],
        env={**os.environ, "ROOM": str(small.path.stat().st_size + 1024 * spare_kb)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1 and "disk is full" in done.stderr, done.stderr
    assert {path.name for path in Path("after").rglob("*")} <= {"tmp", "workbench.duckdb", "workbench.duckdb.wal"}
    for path in Path("after").glob("workbench.duckdb*"):
        shutil.copy(path, path.name)
    found = small.query(STATE)
    # An erasure is stored before the file is rewritten.
    assert found == before or (command[0] == "forget" and (found[0]["people"], found[0]["edges"]) == (2, 0))
    small("query", "INSERT INTO mine VALUES (1)", "--write")


def test_the_next_write_clears_away_a_killed_commands_rows_but_not_a_running_ones(small):
    Path("tmp/workbench-notes").mkdir(parents=True)
    environment = {**os.environ, "TMPDIR": str(small.folder / "tmp")}
    killed = start("query", ENDLESS, "--threads", "1", env=environment)
    until(scratch_folders, killed)
    killed.kill()
    killed.wait()
    [abandoned] = scratch_folders()
    running = start("query", ENDLESS, "--threads", "1", "--db", shutil.copy(small.path, "2.duckdb"), env=environment)
    try:
        until(lambda: len(scratch_folders()) > 1, running)
        time.sleep(0.2)
        before = set(Path("tmp").iterdir())
        for folder in before:
            os.utime(folder, (0, 0))
        assert small.process("query", "INSERT INTO mine VALUES (1)", "--write", env=environment).returncode == 0
        assert set(Path("tmp").iterdir()) == before - {abandoned}
    finally:
        running.kill()
        running.wait()


@pytest.mark.parametrize(
    "command",
    [
        *(
            shlex.split(each.command_line(each.to_json(each.parse(each.example))))[1:]
            for each in all_analyses()
            if each.example is not None
        ),
        ["demo", "--db", "new.duckdb"],
        ["sample", "--db", "new.duckdb"],
        ["report", "--view", "people"],
        ["share", "copy.duckdb", "--pseudonymise"],
        ["forget", "nobody"],
    ],
    ids=lambda command: " ".join(takewhile(str.isalpha, command)),
)
def test_ctrl_c_at_any_command_gives_no_traceback_and_no_partial_result(sample, command):
    Path("tmp").mkdir()
    process = start(*command, env={**os.environ, "TMPDIR": str(sample.folder / "tmp")})
    until(scratch_folders, process)
    time.sleep(random.Random(" ".join(command)).uniform(0, 0.1))
    process.send_signal(signal.SIGINT)
    said = process.communicate(timeout=10)[1].decode()
    assert process.returncode in (130, -signal.SIGINT) and "Error" not in said, said
    assert sample.query("SELECT count(*) AS n FROM runs") in ([{"n": 0}], [{"n": 1}])
    assert {path.name for path in Path().iterdir()} <= {"tmp", "workbench.duckdb", "new.duckdb"}


@pytest.mark.parametrize(
    "command",
    [
        ("query", ENDLESS),
        ("query", ENDLESS, "--format", "table"),
        ("query", f"INSERT INTO mine VALUES (1); {ENDLESS}", "--write"),
        ("query", "FROM range(10000000000000)"),
        ("import", "table", "--name", "t", "--query", ENDLESS),
    ],
)
def test_ctrl_c_ends_a_command_and_leaves_nothing(small, command):
    before = small.query(STATE)
    Path("tmp").mkdir()
    # Nobody reads the pipe, as with a pager.
    process = start(*command, stdout=subprocess.PIPE, env={**os.environ, "TMPDIR": str(small.folder / "tmp")})
    until(scratch_folders, process)
    time.sleep(0.5)
    process.send_signal(signal.SIGINT)
    assert process.wait(timeout=4) == 130
    assert process.stderr.read().strip() == b""
    assert small.query(STATE) == before


@pytest.mark.parametrize("failure", ["ImportError('initialization failed')", "OSError('cannot be read')"])
def test_ctrl_c_that_a_library_reports_as_its_own_failure_is_still_ctrl_c(small, failure):
    Path("library").mkdir()
    Path("library/polars.py").write_text(
        "import contextlib, signal\n"
        "with contextlib.suppress(KeyboardInterrupt): signal.raise_signal(signal.SIGINT)\n"
        f"raise {failure}"
    )
    process = start("network", env={**os.environ, "PYTHONPATH": str(small.folder / "library")})
    assert process.communicate(timeout=20)[1].strip() == b""
    assert process.returncode == 130


def test_a_command_waits_names_the_holder_and_exits_3(small):
    holder = start("query", f"INSERT INTO mine VALUES (1); {ENDLESS}", "--write", "--threads", "1")
    until(lambda: is_writing() and Path("workbench.duckdb.lock").stat().st_size, holder)
    message = small.fails("status", "--wait", 0.1, code=3)
    holder.kill()
    holder.wait()
    assert f"process {holder.pid}" in message and "--wait" in message
    with duckdb.connect(small.path):
        assert f"PID {os.getpid()}" in small.process("status", "--wait", 0.1).stderr
        waiting = start("query", "FROM mine", stdout=subprocess.PIPE)
        assert b"Waiting for" in waiting.stderr.readline()
    assert waiting.communicate()[0] == b"n\n0\n"


def test_an_analysis_computes_with_the_file_free_and_on_one_state(small, monkeypatch):
    compute = find_analysis("network").load_compute()

    def compute_during_an_import(inputs, options):
        Path("more.csv").write_text("source,target\nc,d\n")
        assert small.process("import", "edges", "more.csv", "--name", "net", "--wait", 0).returncode == 0
        return compute(inputs, options)

    monkeypatch.setattr(Analysis, "load_compute", lambda _: compute_during_an_import)
    small("network")
    assert small.query("SELECT people, is_stale FROM latest.network_summary, runs") == [{"people": 3, "is_stale": True}]


def test_ctrl_c_ends_an_analysis_and_stores_nothing(sample):
    process = start("seed", "--thresholds", "green_products", "--assign", "random", "--assignments", "5000")
    with pytest.raises(subprocess.TimeoutExpired):
        process.wait(timeout=4)
    process.send_signal(signal.SIGINT)
    assert process.wait(timeout=4) in (130, -signal.SIGINT)
    assert b"Traceback" not in process.stderr.read()
    assert sample.query("FROM runs") == []
