import os

import pandas as pd
import polars as pl
import pytest

import workbench

SALES = {"customer": ["007", "b"], "item": ["x", "y"], "date": ["2024-01-02", "2024-01-03"], "amount": [2.5, None]}


@pytest.mark.parametrize("library", [pl, pd], ids=["polars", "pandas"])
def test_a_frame_imports_as_a_file_does(shell, library):
    file = workbench.open(shell.path)
    assert "2 rows into transactions" in file.import_frame("transactions", library.DataFrame(SALES))
    assert "nothing was added" in file.import_frame("transactions", library.DataFrame(SALES))
    assert file.query("SELECT person_id, amount::DOUBLE FROM transactions ORDER BY 1").rows() == [
        ("007", 2.5),
        ("b", None),
    ]
    assert file.query("SELECT path FROM imports").item() is None
    with pytest.raises(workbench.UsageError, match="Give name="):
        file.import_frame("edges", library.DataFrame({"source": [1], "target": [2]}))


def test_a_named_index_is_a_column_and_a_lone_string_is_one_value(shell):
    file = workbench.open(shell.path)
    people = pd.DataFrame({"person_id": ["a"], "age": [4], "town": ["x"]}).set_index("person_id")
    file.import_frame("people", people, columns="age")
    assert file.query("FROM people").rows(named=True) == [{"person_id": "a", "age": 4}]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"on_overlapp": "skip"}, "on_overlap"), ({"replace": "no"}, "True or False"), ({"map": "a=b"}, "a dict")],
)
def test_a_mistyped_option_is_a_usage_error(shell, options, message):
    with pytest.raises(workbench.UsageError, match=message):
        workbench.open(shell.path).import_files("transactions", "sales.csv", **options)


def test_a_result_has_findings_shows_itself_and_goes_into_reports_and_exports(sample):
    file, before = workbench.open(sample.path, threads=1), dict(os.environ)
    first = file.run("target", item="meal_kit", network="town", label="<b>first")
    file.run("target", item="meal_kit", without_network=True, first_time=True)
    assert dict(os.environ) == before
    assert first.findings.filter("is_headline")["finding"].to_list() == ["network_gain"]
    assert "Network data" in first._repr_html_() and "<table" in first._repr_html_()
    assert file.export("FROM latest.target_people", "list.csv", run="<b>first") == first.table("people").height == 2000
    assert "&lt;b&gt;first" in file.report("report.html", "<b>first").read_text()

    file.import_frame("transactions", pl.DataFrame(SALES))
    with pytest.warns(UserWarning, match="Run 1 of target is stale"):
        first.table("people")
