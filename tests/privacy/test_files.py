"""The files that commands write: who can read them, and what they replace."""

import os
from pathlib import Path

import pytest


@pytest.fixture
def small(shell):
    shell.load("edges", "ties", "source,target\np1,p2\np2,p3\n")
    return shell


def test_no_output_is_more_readable_than_the_database(small):
    small("network")
    small("query", "CREATE VIEW mine AS SELECT 1 AS x", "--write")
    small.path.chmod(0o600)
    Path("out").mkdir()
    Path("out/older.csv").touch(0o644)
    for command in (
        "query people -o out/older.csv",
        "query people -o out/people.parquet",
        "runs export 1 out/run",
        "runs export 1 out/run.xlsx",
        "views export out/views",
        "report -o out/report.md",
        "share out/real.duckdb",
        "share out/random.duckdb --pseudonymise",
    ):
        small(*["FROM people" if word == "people" else word for word in command.split()])
    files = [path for path in Path("out").rglob("*") if path.is_file()]
    assert len(files) > 10 and {path.stat().st_mode & 0o777 for path in files} == {0o600}


def test_a_rewritten_file_keeps_its_owner_and_its_neighbours(small):
    Path("workbench.duckdb.new").write_text("mine")
    small.path.chmod(0o640)
    if os.geteuid() == 0:
        os.chown(small.path, 1234, 2345)
    before = small.path.stat()
    small("forget", "p3")
    after = small.path.stat()
    assert (after.st_uid, after.st_gid, after.st_mode) == (before.st_uid, before.st_gid, before.st_mode)
    assert after.st_ino != before.st_ino and Path("workbench.duckdb.new").read_text() == "mine"


def test_a_new_file_leaves_its_neighbours(shell):
    Path("workbench.duckdb.new").write_text("mine")
    Path("p.csv").write_text("person\np1\n")
    shell("import", "people", "p.csv")
    assert Path("workbench.duckdb.new").read_text() == "mine"


def test_views_export_replaces_an_edited_file_only_when_asked(small):
    file = Path("mine.sql")
    file.write_text("select 1 x")
    small("views", "add", file)
    small("views", "export", ".")
    file.write_text("select 2 x")
    assert "--overwrite" in small.fails("views", "export", ".") and file.read_text() == "select 2 x"
    small("views", "export", ".", "--overwrite")
    assert file.read_text() == "select 1 x\n"


def test_a_question_mark_in_the_path_is_refused_before_anything_is_written(small):
    Path("who buys?").mkdir()
    assert "a ? in it" in small.fails("import", "edges", "ties.csv", "--db", "who buys?/w.duckdb")
    assert not list(Path("who buys?").iterdir())


def test_a_scale_must_be_a_number(shell):
    assert "--scale takes a number" in shell.fails("sample", "--scale", "nan", code=2)
