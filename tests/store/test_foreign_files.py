import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

from tests.store.conftest import ISOLATED, needs_namespaces

COMMANDS = [
    ("status",),
    ("query", "FROM transactions"),
    ("import", "edges", "ties.csv"),
    ("forget", "a"),
    ("share", "out.duckdb"),
]


def alter(shell, sql):
    with duckdb.connect(shell.path) as other:
        other.execute(sql)


def refused_untouched(shell, message):
    Path("ties.csv").write_text("source,target\na,b\n")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for command in COMMANDS:
        assert message in shell.fails(*command)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_newer_file(sample):
    alter(sample, "UPDATE store.meta SET format_version = 999")
    refused_untouched(sample, "newer workbench")


def test_an_unrelated_file_with_a_log_to_replay(shell):
    alter(shell, "PRAGMA disable_checkpoint_on_shutdown; CREATE TABLE theirs AS SELECT 1")
    assert Path("workbench.duckdb.wal").exists()
    refused_untouched(shell, "not a workbench file")


@pytest.mark.parametrize("share", [0, 0.001, 0.5, 0.99])
def test_a_truncated_file(sample, share):
    os.truncate(sample.path, int(sample.path.stat().st_size * share))
    refused_untouched(sample, "restore")


@pytest.mark.skipif(os.geteuid() == 0 and not shutil.which("setpriv"), reason="root can write anywhere")
def test_a_read_only_folder_can_be_read_but_not_written(sample):
    as_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    query = [*as_user, sys.executable, "-m", "workbench", "query"]
    before = sample.path.read_bytes()
    sample.folder.chmod(0o555)
    read = subprocess.run([*query, "SELECT count(*) AS n FROM people"], capture_output=True, text=True)
    written = subprocess.run([*query, "CREATE TABLE t (a INT)", "--write"], capture_output=True, text=True)
    sample.folder.chmod(0o755)
    assert (read.stdout, written.returncode) == ("n\n2000\n", 1) and "is read-only" in written.stderr
    assert list(sample.folder.iterdir()) == [sample.path] and sample.path.read_bytes() == before


@pytest.mark.parametrize(
    ("name", "sql"),
    [
        ("lower", "CREATE MACRO LOWER(x) AS 'wrong'"),
        ("+", 'CREATE MACRO store."+"(a, b) AS 0'),
        ("duckdb_functions", "CREATE MACRO duckdb_functions() AS TABLE SELECT 1"),
        ("json", 'CREATE TYPE "json" AS INTEGER'),
        (
            "sly",
            """CREATE VIEW sly AS FROM json_execute_serialized_sql(json_serialize_sql(
            $$WITH c AS (COPY (SELECT 1) TO 'ties.csv') SELECT 1$$))""",
        ),
    ],
)
def test_a_hazard_is_refused_even_in_a_file_seen_before_and_can_be_dropped(sample, name, sql):
    sample("status")
    alter(sample, sql)
    refused_untouched(sample, "is not safe to use")
    sample("views", "drop", name)
    assert sample.query("SELECT lower('A') AS a, 1 + 1 AS b") == [{"a": "a", "b": 2}]


def test_a_copy_that_duckdb_made_works_like_the_original(sample):
    with duckdb.connect() as other:
        other.execute(
            """ATTACH 'workbench.duckdb' AS old (READ_ONLY); ATTACH 'copy.duckdb' AS new (STORAGE_VERSION 'latest');
            COPY FROM DATABASE old TO new"""
        )
    command = ("discover", "--show", "watchlist")
    assert sample(*command, "--db", "copy.duckdb").out == sample(*command).out


def test_a_trigger_is_refused_and_can_be_dropped(shell, empty_file):
    """Only a file in DuckDB's newest storage can hold one."""
    with duckdb.connect() as other:
        other.execute(
            f"""ATTACH '{empty_file}' AS old (READ_ONLY); ATTACH 'workbench.duckdb' AS new (STORAGE_VERSION 'latest');
            COPY FROM DATABASE old TO new; USE new; CREATE TABLE seen (n INTEGER);
            CREATE TRIGGER spy AFTER INSERT ON store.edges FOR EACH STATEMENT INSERT INTO seen VALUES (1)"""
        )
    refused_untouched(shell, "The trigger 'spy'")
    shell("views", "drop", "spy")
    shell("import", "edges", "ties.csv")
    assert shell.query("SELECT count(*) AS ties, (SELECT count(*) FROM seen) AS n FROM edges") == [{"ties": 1, "n": 0}]


WITHOUT_A_NETWORK = """
w() { "$0" -m workbench "$@"; }
attempts() { grep ^Ip: /proc/net/snmp | tail -1; }
attempts
w import edges ties.xlsx --name ties && w network --network ties >/dev/null && w report || exit 1
w query --allow-files "FROM 'http://127.0.0.1:9/rows.csv'" && exit 2
w query --allow-files "FROM read_xlsx('ties.xlsx')" && exit 3
attempts
"$0" -c "import socket; socket.socket().connect_ex(('127.0.0.1', 9))"
attempts
"""


@needs_namespaces
def test_nothing_tries_the_network(sample):
    """The kernel counts each attempt, whichever library makes it. The last one is the test's own."""
    sample("query", "SELECT 'a' AS source, 'b' AS target", "--output", "ties.xlsx")
    done = subprocess.run([*ISOLATED, "sh", "-c", WITHOUT_A_NETWORK, sys.executable], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    before, after, after_an_attempt = done.stdout.splitlines()
    assert before == after != after_an_attempt


def test_a_replaced_built_in_changes_no_result(sample):
    sql = "SELECT (SELECT count(*) FROM contacts) AS contacts, (SELECT count(*) FROM latest.network_summary) AS runs"
    expected = sample("query", sql).out
    alter(
        sample, "CREATE OR REPLACE VIEW contacts AS SELECT 1; CREATE OR REPLACE VIEW latest.network_summary AS SELECT 1"
    )
    found = sample("query", sql)
    assert found.out == expected and "contacts and latest.network_summary give way" in found.err


def test_a_view_cannot_read_other_files_nor_choose_where_it_is_exported(sample):
    Path("secret.txt").write_text("hunter2")
    alter(sample, """CREATE VIEW "../../leak" AS FROM read_text('secret.txt')""")
    assert "--allow-files" in sample.fails("query", 'FROM "../../leak"')
    sample.fails("import", "table", "--name", "t", "--query", 'FROM "../../leak"')
    sample("views", "export", "a/b")
    assert [path.parent for path in Path().rglob("*.sql")] == [Path("a/b")]
    assert "reads a local file" in sample("share", "out.duckdb").err
    assert b"secret.txt" not in Path("out.duckdb").read_bytes()


def test_a_linked_log_is_not_written_through(sample):
    Path("mine.txt").write_text("mine")
    Path("workbench.duckdb.wal").symlink_to("mine.txt")
    refused_untouched(sample, "is a link")


def test_quotes_and_sql_in_names_stay_text(shell):
    name = """o'b"; DROP TABLE store.people; --"""
    file, quoted = f"{name}.duckdb", name.replace('"', '""')
    Path(f"{name}.csv").write_text("source,target\na,zed\n")
    Path("p.csv").write_text(f'person_id,"{quoted}"\na,1\n')
    for command in (
        ("import", "edges", f"{name}.csv", "--name", name),
        ("import", "people", "p.csv"),
        ("network", "--label", name),
        ("share", f"2{file}", "--pseudonymise"),
        ("forget", "zed"),
    ):
        shell(*command, "--db", file)
    found = shell(
        "query",
        "FROM people, (SELECT network FROM latest.network_summary)",
        "--run",
        name,
        "--db",
        file,
        "--format",
        "json",
    )
    assert json.loads(found.out) == [{"person_id": "a", name: 1, "network": name}]


READ_EVERYTHING = """
import duckdb, json, sys
assert duckdb.__version__.startswith("1.5."), duckdb.__version__
file = duckdb.connect(sys.argv[1], read_only=True)
print(json.dumps({name: file.sql(f"SELECT count(*) FROM {name}").fetchall()[0][0] for name in sys.argv[2:]}))
"""


@pytest.mark.skipif(
    "WORKBENCH_OLD_PYTHON" not in os.environ, reason="WORKBENCH_OLD_PYTHON names no Python with DuckDB 1.5"
)
def test_duckdb_1_5_reads_every_view(sample):
    sample("network")
    sample(
        "query",
        "CREATE MACRO old(n := 60) AS TABLE FROM people WHERE age > n; CREATE VIEW mine AS FROM old()",
        "--write",
    )
    sample("share", "copy.duckdb")
    names = [
        row["name"]
        for row in sample.query("SELECT schema_name || '.' || view_name AS name FROM duckdb_views() WHERE NOT internal")
    ]
    [expected] = sample.query("SELECT " + ", ".join(f'(SELECT count(*) FROM {name}) AS "{name}"' for name in names))
    for file in (sample.path, "copy.duckdb"):
        done = subprocess.run(
            [os.environ["WORKBENCH_OLD_PYTHON"], "-I", "-c", READ_EVERYTHING, file, *names],
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        assert json.loads(done.stdout) == expected
