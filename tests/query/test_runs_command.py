import json
from pathlib import Path

import openpyxl


def test_a_run_goes_stale_and_is_repeated_compared_and_deleted(small):
    small("network", "--label", "weekly")
    people = "SELECT people FROM latest.network_summary"
    small("query", people, "--fail-if-stale")
    small.load("edges", "more", "source,target\nd,e\n", "--name", "friends")
    assert "runs rerun 1" in small.fails("query", people, "--fail-if-stale")
    assert "Stale" in small("runs", "show", "weekly").err
    assert "analysis,network,stale" in small("status").out

    small("runs", "rerun", "--stale")
    assert "Repeated 0 runs" in small("runs", "rerun", "--stale").err
    assert small("query", people, "--fail-if-stale", "--run", "weekly").out == "people\n5\n"
    assert small("query", people, "--run", 1).out == "people\n4\n"
    small.fails("query", people, "--run", 1, "--fail-if-stale")

    assert "people,4,5,1,0,4" in small("runs", "diff", 1, 2).out
    changes = small("runs", "diff", 1, 2, "--show", "people").out
    assert "friends,d,changed,degree,1,2,1.0" in changes and "friends,e,added" in changes
    small("runs", "rerun", 2)
    assert all(line.endswith(",0,0,0") for line in small("runs", "diff", 2, 3).out.split()[1:])

    assert "No run" in small.fails("runs", "delete", 2, 99)
    small("runs", "delete", 2, 3)
    assert [run["run_id"] for run in json.loads(small("runs", "list", "--format", "json").out)] == [1]
    assert small.query("SELECT DISTINCT run_id FROM results.network_people") == [{"run_id": 1}]


def test_a_run_is_exported_as_a_folder_or_a_workbook(small):
    shown = small("network", "--show", "people").out
    small("runs", "export", 1, "out")
    assert Path("out/people.csv").read_text() == shown
    assert json.loads(Path("out/run.json").read_text())["command_line"] == "workbench network"
    assert "in the way" in small.fails("runs", "export", 1, "out")
    small("runs", "export", 1, "out.xlsx")
    book = openpyxl.load_workbook("out.xlsx")
    assert (book.sheetnames[:4], book["people"]["B2"].value) == (["run", "summary", "degrees", "people"], "c")


def test_status_names_the_import_that_an_analysis_lacks(shell):
    shell.load("people", "p", "person_id\na\n")
    status = shell("status").out
    assert "table,people,filled,1," in status
    assert "analysis,network,lacks data,,Needs `workbench import edges FILE`." in status


def test_a_table_for_reading_leaves_out_empty_columns_and_one_for_scripts_keeps_them(sample):
    shown = sample("discover", "--format", "table")
    assert "p_value" in shown.out and "item_group" not in shown.out
    assert "watchlist" in shown.err.splitlines()[-1] and "sweep" not in shown.err
    assert sample("runs", "show", 1).out.splitlines()[0].endswith(",item_group")
