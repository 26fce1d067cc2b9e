from pathlib import Path

import pytest

from workbench.api.importing import preview_import
from workbench.errors import Fix

CASES = Path(__file__).parent / "cases"


def test_a_preview_shows_rows_and_fields_and_writes_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("sales.csv").write_text("Title\n\nCustomer,SKU,Date,Note\na,x,2024-01-01,\nb,y,2024-01-02,gift\n")
    found = preview_import("transactions", "sales.csv", rows=1)
    assert (found.stop, found.row_count) == (None, 2)
    assert (found.columns, found.rows) == (["Customer", "SKU", "Date", "Note"], [("a", "x", "2024-01-01", None)])
    assert list(found.fields.values())[:4] == ["Customer", "SKU", "Date", None]
    assert found.required == ["person_id", "item_id", "occurred_at"]
    assert [path.name for path in tmp_path.iterdir()] == ["sales.csv"]


def test_a_stop_leaves_the_other_fields_proposed():
    found = preview_import("transactions", CASES / "stripe_status.csv", {"map": {"item": "Description"}})
    assert (found.fields["item_id"], found.fields["occurred_at"], found.row_count) == ("Description", None, None)
    assert [fix.meaning for fix in found.stop.fixes] == ["Keep the sales in JPY", "Keep the sales in USD"]


@pytest.mark.parametrize(
    ("kind", "file", "counts"),
    [
        ("edges", "adjacency_list.csv", [3, 6]),
        ("outcomes", "ons_mixed.csv", [2, 2, 3]),
        ("outcomes", "eurostat_wide.tsv", [5]),
        ("outcomes", "weeks_ending_monday.csv", [4, 4]),
        ("people", "quote_in_tsv.tsv", [2, 1]),
        ("thresholds", "percent_thresholds.csv", [5, 5]),
    ],
)
def test_each_fix_decides_its_stop(kind, file, counts):
    fixes = preview_import(kind, CASES / file).stop.fixes
    assert [preview_import(kind, CASES / file, fix.applied_to({})).row_count for fix in fixes] == counts


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("searches", "date,query,volume\n2024-01-01,a,1\n2024-01-02,a,2\n"),
        ("calls", "caller,callee,time\na,b,2024-01-01\nb,a,2024-01-02\n"),
        ("items", "item,category\nx,toys\ny,toys\n"),
        ("assignments", "person,arm\na,control\nb,treated\n"),
        ("choices", "respondent,task,price,chosen\na,1,5,1\na,1,6,0\n"),
        ("table", "a,b\n1,2\n3,4\n"),
    ],
)
def test_the_other_kinds_need_no_database(tmp_path, kind, text):
    (file := tmp_path / "rows.csv").write_text(text)
    found = preview_import(kind, file)
    assert (found.stop, found.row_count) == (None, 2)


def test_faults_are_returned():
    assert "There is no file" in str(preview_import("people", "missing.csv").stop)
    assert "--dated is for" in str(preview_import("people", CASES / "people.dta", {"dated": "end"}).stop)


def test_a_fix_adds_to_the_options():
    options = {"map": {"item": "sku"}, "where": "a OR b", "dated": "end"}
    assert Fix("", map={"person": "id"}, where="c", dated="start").applied_to(options) == {
        "map": {"item": "sku", "person": "id"},
        "where": "(a OR b) AND c",
        "dated": "start",
    }
