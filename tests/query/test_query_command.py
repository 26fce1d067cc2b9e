import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import workbench
from workbench.querying.statements import checked_read
from workbench.store.connection import detached
from workbench.store.quoting import identifier, literal


def test_parameters_are_bound_and_checked(sample):
    nasty = "'; DROP TABLE x; -- $b"
    assert json.loads(sample("query", "SELECT $a AS a", "-p", f"a={nasty}", "--format", "jsonl").out) == {"a": nasty}
    assert "--param a=VALUE" in sample.fails("query", "SELECT $a", code=2)
    assert "no parameter 'b'" in sample.fails("query", "SELECT $a", "-p", "a=1", "-p", "b=2", code=2)


def test_sql_comes_from_stdin_or_a_file_as_windows_saves_it(sample):
    assert sample.process("query", input="SET VARIABLE n = 2; SELECT getvariable('n') AS n; -- end").stdout == "n\n2\n"
    Path("q.sql").write_bytes("\ufeff-- Mine.\r\n-- n: a number (default: 5)\r\nSELECT\u00a0$n AS é;\r\n".encode())
    assert sample("query", "--file", "q.sql").out == "é\n5\n"
    Path("q.sql").write_text("SELECT 1", encoding="utf-16")
    assert "Save it as UTF-8" in sample.fails("query", "--file", "q.sql")


def test_a_statement_of_any_text_is_cut_where_it_ends():
    with detached() as session:

        @given(st.text("é日😀İ';-\" \n$/*a", min_size=1))
        def check(text):
            select = f"/* é */ SELECT {literal(text)} AS {identifier(text)}"
            assert checked_read(session, f"{select} ;; -- {text!r}") == select

        check()


def test_own_queries_are_listed_and_run(sample, monkeypatch):
    for folder, name in (("queries", "near"), ("team", "far")):
        Path(folder).mkdir()
        Path(folder, f"{name}.sql").write_text(f"-- Is {name}.\n-- n: how many (default: 1)\nSELECT $n::INT + 1 AS n")
    monkeypatch.setenv("WORKBENCH_QUERIES", "team")
    listed = sample("query", "--list").out
    assert "near,Is near.,n=1,false" in listed and "far,Is far." in listed and "top_items," in listed
    assert (sample("query", "near").out, sample("query", "far", "-p", "n=4").out) == ("n\n2\n", "n\n5\n")
    assert "'top_items'" in sample.fails("query", "top_item", code=2)


def test_every_named_query_runs_on_the_sample(sample, demo_file):
    sample.path.write_bytes(demo_file.read_bytes())
    queries = json.loads(sample("query", "--list", "--format", "json").out)
    assert len(queries) >= 5
    for each in queries:
        assert each["description"] and "=?" not in each["parameters"], each
        assert sample("query", each["name"]).out.count("\n") >= 1


def test_the_general_queries_count_right(shell):
    shell.load(
        "transactions",
        "t",
        "person,item,time,amount\na,x,2024-01-05,1\na,x,2024-03-01,2\nb,x,2024-03-09,4\nb,y,2024-03-09,8\n",
    )
    shell.load("edges", "net", "source,target\na,c\nc,d\nd,e\n")
    assert shell("query", "top_items").out.split()[1:] == ["x,,2,2024-01-05", "y,,1,2024-03-09"]
    assert shell("query", "adoption_curve").out.split()[1:] == [
        "x,2024-01-01,1,1",
        "x,2024-02-01,0,1",
        "x,2024-03-01,1,2",
    ]
    assert shell("query", "monthly_sales", "-p", "months=1").out.split()[1:] == ["2024-03-01,3,2,1,14.0000"]
    assert shell("query", "coverage").out.split()[1:] == ["net,4,1,0.25,0.5"]


def test_with_reads_files_and_stdin_and_keeps_ids_as_text(shell):
    shell.load("people", "p", "person_id,age\n007,30\n7,40\nx,50\n")
    Path("it's.csv").write_text("person_id;score\n7;1,5\n")
    assert (
        shell("query", "FROM people JOIN s USING (person_id)", "--with", "s=it's.csv").out
        == "person_id,age,score\n7,40,1.5\n"
    )
    assert (
        shell.process("query", "SELECT sum(n) AS n FROM t", "--with", "t=-", input="k,n\na,1\nb,2.75\n").stdout
        == "n\n3.75\n"
    )
    assert "would hide" in shell.fails("query", "SELECT 1", "--with", "people=it's.csv", code=2)


@pytest.mark.parametrize(
    ("sql", "fix"),
    [
        ("CREATE TABLE t AS SELECT 1", "--write"),
        ("WITH gone AS (DELETE FROM store.people RETURNING *) FROM gone", "--write"),
        ("FROM 'secret.csv'", "--allow-files"),
        ("COPY people TO 'workbench.duckdb'", "--allow-files"),
        ("WITH c AS (COPY people TO 'workbench.duckdb') SELECT 1", "--allow-files"),
        ("EXPLAIN ANALYZE COPY people TO 'workbench.duckdb'", "--allow-files"),
        ("ATTACH 'other.duckdb'", "--allow-files"),
        ("LOAD spatial", "no extensions"),
        ("SET enable_external_access = true", "fixed"),
    ],
)
def test_a_plain_query_changes_nothing_and_reaches_nothing(sample, sql, fix):
    Path("secret.csv").write_text("a\n1\n")
    before = sample.path.read_bytes()
    assert fix in sample.fails("query", sql)
    assert sample.path.read_bytes() == before


def test_options_lift_the_limits(sample):
    Path("a.csv").write_text("a\n1\n")
    sample("query", "CREATE TABLE t AS FROM 'a.csv'", "--write", "--allow-files")
    assert sample("query", "INSERT INTO t VALUES (2) RETURNING a", "--write").out == "a\n2\n"
    sample.fails("query", "DELETE FROM t; SELECT error('no')", "--write")
    assert sample("query", "FROM t").out == "a\n1\n2\n"


@pytest.mark.parametrize(
    "sql",
    [
        "CREATE OR REPLACE VIEW People AS SELECT 1",
        'DELETE FROM workbench."STORE".edges',
        "WITH u AS (UPDATE store.people SET person_id = 'x' RETURNING 1) FROM u",
        "CREATE OR REPLACE TABLE store.edges AS FROM store.edges LIMIT 0",
        "DELETE\u00a0FROM\u00a0store.edges",
        "DROP SCHEMA latest CASCADE",
        "CREATE MACRO lower(x) AS 1",
        "USE store; DELETE FROM edges",
        "DROP VIEW edges; COMMIT",
    ],
)
def test_write_cannot_touch_what_is_built_in(sample, sql):
    state = "SELECT (SELECT max(source_id) || count(*) FROM edges), lower('A'), count(*) FROM latest.network_summary"
    before = sample.query(state)
    sample.fails("query", sql, "--write")
    assert sample.query(state) == before


def test_checks_for_scripts(sample):
    assert "no rows" in sample.fails("query", "FROM people LIMIT 0", "--fail-if-empty")
    assert sample("query", "FROM people LIMIT 0", "--fail-if-rows").out.startswith("person_id")
    found = sample.run("query", "SELECT 1 AS a", "--fail-if-rows")
    assert (found.code, found.out) == (1, "a\n1\n")


@pytest.mark.parametrize("format", ["csv", "table"])
def test_timeout_stops_a_query(sample, format):
    started = time.monotonic()
    assert "--timeout" in sample.fails(
        "query", "SELECT sum(hash(range)) FROM range(10000000000000)", "--timeout", 0.2, "--format", format
    )
    assert time.monotonic() - started < 20


def test_query_loads_nothing_heavy(sample):
    sample("query", "SELECT 1")
    for arguments in (["SELECT $a", "-p", "a=1"], ["top_items", "--format", "table"]):
        done = sample.process("query", *arguments, env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"})
        loaded = set(re.findall(r"\| +(\w+)$", done.stderr, re.MULTILINE))
        assert done.returncode == 0 and "duckdb" in loaded
        assert not loaded & {"numpy", "polars", "numba", "scipy", "textual", "pandas", "pydantic"}


@pytest.mark.parametrize(
    ("line", "offered"), [("que", "query"), ("query top_i", "top_items"), ("describe conta", "contacts")]
)
def test_the_shell_completes(sample, line, offered):
    words = {
        "COMP_WORDS": f"workbench {line}",
        "COMP_CWORD": str(len(line.split())),
        "_WORKBENCH_COMPLETE": "complete_bash",
    }
    done = subprocess.run(
        [sys.executable, "-m", "workbench"], env={**os.environ, **words}, capture_output=True, text=True
    )
    assert offered in done.stdout.split()


def test_python_imports_runs_and_queries(shell):
    Path("ties.csv").write_text("source,target\na,b\nb,c\n")
    file = workbench.open("mine.duckdb")
    file.import_files("edges", "ties.csv", name="ties")
    result = file.run("network", label="first")
    assert result.table("people").row(0)[1:3] == ("b", 2)
    assert file.result("first").verdict == result.verdict
    assert file.query("SELECT count(*) AS n FROM edges WHERE source_id = $id", {"id": "a"}).to_dicts() == [{"n": 1}]
    assert file.query("coverage")["members"].to_list() == [3]
    assert file.query("SELECT 1 AS a, 2 AS a, 3::HUGEINT AS b, NULL AS c").row(0) == (1, 2, 3, None)
    with pytest.raises(workbench.DataError, match="--write"):
        file.query("CREATE TABLE t (a INT)")
