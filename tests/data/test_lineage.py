import os
import shutil

import duckdb
import pytest

from tests.conftest import ROOT, copy_of, made_once

TARGET = ("target", "--item", "meal_kit", "--network", "town")
SEED = ("seed", "--model", "cascade", "--network", "town", "--policy", "degree", "--count", 3, "--draws", 5)
POPULATION = "CREATE TABLE pop AS SELECT person_id FROM people ORDER BY 1 LIMIT 1500"
SHRINK = "DELETE FROM pop WHERE person_id < 'p0500'"


def stale(shell):
    return [row["run_id"] for row in shell.query("SELECT run_id FROM runs WHERE is_stale ORDER BY 1")]


@pytest.fixture
def targeted(sample, tmp_path_factory):
    """Run 1 is a target run on the table pop, labelled spring."""

    def make(path):
        sample("query", "--write", POPULATION)
        sample(*TARGET, "--population", "pop", "--label", "spring")
        shutil.copy(sample.path, path)

    copy_of(made_once(tmp_path_factory, "targeted", make), sample.path)
    return sample


def test_a_query_of_stale_results_warns_and_a_child_of_a_stale_run_is_stale(targeted):
    count = "SELECT count(*) FROM latest.target_people"
    assert targeted("query", count).err == ""
    targeted("query", "--write", f"{SHRINK}; CREATE VIEW mine AS FROM latest.target_people")
    for sql in (count, "FROM mine JOIN people USING (person_id) LIMIT 1"):
        assert "Run 1 of target is stale" in targeted("query", sql).err
    assert targeted("query", "FROM people JOIN pop USING (person_id) LIMIT 1").err == ""

    assert "target run 1, which is stale" in targeted("viral").err
    assert "Run 2 of viral is stale" in targeted.fails("query", "FROM latest.viral_people", "--fail-if-stale")
    assert targeted.query("SELECT parents FROM runs WHERE run_id = 2") == [{"parents": [1]}]


def test_a_run_is_stale_once_its_parent_is_deleted_or_loses_its_label(targeted):
    targeted("viral", "--target-run", "spring")
    targeted("viral", "--target-run", 1)
    targeted(*TARGET, "--label", "spring")
    assert stale(targeted) == [2]
    targeted("runs", "delete", 1)
    assert stale(targeted) == [2, 3]


def test_rerun_goes_in_order_of_dependency_and_follows_repeats(targeted):
    targeted("query", "--write", "CREATE VIEW best AS FROM latest.target_people WHERE rank <= 50")
    targeted(*SEED, "--candidates", "best")
    targeted("viral", "--target-run", 1)
    targeted("query", "--write", SHRINK)
    assert stale(targeted) == [1, 2, 3]

    assert "Repeated 3 runs" in targeted("runs", "rerun", "--stale").err
    assert stale(targeted) == [1, 2, 3]
    assert targeted.query("SELECT command, parents, repeats FROM runs WHERE run_id > 3 ORDER BY run_id") == [
        {"command": "target", "parents": [], "repeats": 1},
        {"command": "seed", "parents": [4], "repeats": 2},
        {"command": "viral", "parents": [4], "repeats": 3},
    ]
    assert "Repeated 0 runs" in targeted("runs", "rerun", "--stale").err


def test_a_run_that_cannot_be_repeated_is_named_and_stops_no_other(targeted):
    targeted("viral")
    targeted("discover")
    targeted("query", "--write", "DROP TABLE pop")
    targeted.load("transactions", "more", "person_id,item_id,occurred_at\np0001,meal_kit,2024-12-30\n")
    said = targeted.fails("runs", "rerun", "--stale")
    assert "Run 4 repeats run 3 of discover" in said
    assert "Still stale: run 1 of target and run 2 of viral" in said and "'pop'" in said


@pytest.mark.parametrize("edit", [SHRINK, "DROP TABLE pop", "UPDATE pop SET person_id = 'p2000' WHERE rowid = 3"])
def test_an_edit_through_another_client_makes_runs_stale(targeted, edit):
    targeted("viral")
    os.utime(targeted.path)
    assert stale(targeted) == []
    with duckdb.connect(targeted.path) as other:
        other.execute(edit)
    before = targeted.path.read_bytes()
    assert stale(targeted) == stale(targeted) == [1, 2]
    assert targeted.path.read_bytes() == before

    targeted(*TARGET)
    with duckdb.connect(targeted.path) as other:
        assert other.sql("SELECT run_id FROM runs WHERE is_stale ORDER BY 1").fetchall() == [(1,), (2,)]


def test_a_view_redefined_through_another_client_makes_runs_stale(sample):
    sample("query", "--write", "CREATE VIEW young AS FROM people WHERE age < 50")
    sample(*TARGET, "--population", "young")
    sample("share", "copy.duckdb", "--pseudonymise")
    assert sample("query", "SELECT is_stale FROM runs", "--db", "copy.duckdb").out.split()[-1] == "false"
    with duckdb.connect(sample.path) as other:
        other.execute("CREATE OR REPLACE VIEW young AS FROM people WHERE age < 40")
    assert stale(sample) == [1]


def test_warnings_pass_from_parent_to_child(sample):
    sample.load("transactions", "stray", "person_id,item_id,occurred_at\np0001,meal_kit,2031-01-01\n")
    sample(*TARGET)
    assert "From target run 1: The log is taken to run" in sample("viral").err
    assert sample.query("SELECT DISTINCT len(warnings) AS n, cut_off FROM runs") == [{"n": 1, "cut_off": "2025-01-01"}]


def test_an_upgrade_finds_the_parents_of_runs_of_format_1(shell):
    shutil.copy(ROOT / "tests/formats/001.duckdb", shell.path)
    with duckdb.connect(shell.path) as old:
        old.execute(
            """INSERT INTO store.runs
            SELECT runs.* REPLACE (id AS run_id, name AS analysis, name AS command, [note] AS notes)
            FROM store.runs, (VALUES (2, 'target', ''), (3, 'seed', ''), (4, 'viral', 'the scores of target run 2.'),
                (5, 'viral', 'the scores of target run 9.')) AS added (id, name, note);
            INSERT INTO store.run_inputs VALUES (3, 'results of target', 0)"""
        )
    assert [row["parents"] for row in shell.query("FROM runs ORDER BY run_id")] == [[], [], [2], [2], [9]]
    assert stale(shell) == [5]
