import re
import shutil

from tests.conftest import ROOT
from workbench.analyses.findings import Estimate
from workbench.words import multiple, whole


def test_every_analysis_stores_one_headline_that_agrees_with_its_verdict(shell, demo_file):
    shutil.copy(demo_file, shell.path)
    rows = shell.query("FROM runs LEFT JOIN (FROM findings WHERE is_headline) USING (run_id) ORDER BY run_id")
    assert [row["run_id"] for row in rows] == list(range(1, len(rows) + 1))
    for row in rows:
        assert row["evidence"] in ("measured", "predicted", "simulated"), row
        assert (row["lower"] is None) == (row["interval_kind"] is None)
        if re.search("(is|are) not shown to (help|predict)|little or no", row["verdict"]):
            assert row["conclusion"] == "not_shown", row
        if re.search("data helps|Search helps|Discoverers predict", row["verdict"]):
            assert row["conclusion"] == "helps", row
    assert {"helps", "not_shown"} <= {row["conclusion"] for row in rows}

    [target] = [row for row in rows if row["command"] == "target"]
    [stored] = shell.query("SELECT gain, lower, upper FROM latest.target_campaigns")
    assert [target[name] for name in ("estimate", "lower", "upper")] == list(stored.values())
    shell("runs", "delete", target["run_id"])
    assert shell.query(f"FROM findings WHERE run_id = {target['run_id']}") == []


def test_a_range_of_runs_is_not_called_an_interval_and_a_bound_keeps_its_side():
    assert Estimate(9, 4, 1200).spelled(whole, is_first=True) == "9 (95% interval 4 to 1,200)"
    assert Estimate(9, 4, 12, "range of runs").spelled(whole, is_first=True) == "9 (95% of runs: 4 to 12)"
    assert Estimate(0.2, -0.002, 0.4).spelled(multiple, null=0) == "0.200 (−0.002 to 0.400)"
    assert Estimate(1.2, 1.003, 1.4).spelled(multiple, "×", null=1) == "1.200× (1.003 to 1.400)"


def test_no_analysis_queries_the_private_tables():
    sources = (ROOT / "workbench/analyses").rglob("*.py")
    assert [path.name for path in sources if re.search(r"(?<![\w.])store\.\w", path.read_text())] == []
