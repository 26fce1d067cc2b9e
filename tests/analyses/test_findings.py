import re

from hypothesis import given
from hypothesis import strategies as st

from tests.conftest import ROOT, copy_of
from tests.plain_verdicts import faults
from workbench.analyses.findings import Estimate
from workbench.analyses.verdicts import within_limit
from workbench.words import multiple, whole


def test_every_analysis_stores_one_headline_that_agrees_with_its_verdict(shell, demo_file):
    copy_of(demo_file, shell.path)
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
    assert Estimate(9, 4, 12, "range of runs").spelled(whole, is_first=True) == "9 (95% of simulations: 4 to 12)"
    assert Estimate(0.2, -0.002, 0.4).spelled(multiple, null=0) == "0.200 (−0.002 to 0.400)"
    assert Estimate(1.2, 1.003, 1.4).spelled(multiple, "×", null=1) == "1.200× (1.003 to 1.400)"


def test_no_analysis_queries_the_private_tables():
    sources = (ROOT / "workbench/analyses").rglob("*.py")
    assert [path.name for path in sources if re.search(r"(?<![\w.])store\.\w", path.read_text())] == []


def test_a_ratio_reads_as_a_change_whose_bounds_keep_their_sides():
    assert Estimate(1.12, 1.03, 1.21).as_change(is_first=True) == "12% more (95% interval 3% to 21%)"
    assert Estimate(0.7, 0.6, 0.9996).as_change() == "30% fewer (0.04% to 40%)"
    assert Estimate(1.034, 0.96, 1.1).as_change("larger", "smaller") == "3.4% larger (4% smaller to 10% larger)"


def test_what_a_verdict_has_no_room_for_is_left_for_the_notes():
    first, long, brief, last = ("word " * count + "end." for count in (29, 19, 9, 9))
    said = within_limit([first, (long, brief), None, last], "Act now.")
    assert (said.answer, said.left_over) == (f"{first} {brief}", [long, last])


def test_the_check_on_every_verdict_can_fail():
    assert not faults("It brings 1 adopter, or 0 to 1 people for “a|b”.", "Go.")
    for answer in ("It brings 1 adopters.", "It is 1.09× that.", "Offer mobile|encrypted|0.", "word " * 50):
        assert faults(answer, "Go.")
    assert faults("It works.", "Go. Then stop.")


@given(st.lists(st.lists(st.integers(1, 30), min_size=1, max_size=3), min_size=1, max_size=5))
def test_a_verdict_keeps_to_its_limit_and_loses_nothing(lengths):
    sentences = [
        tuple(" ".join([f"s{at}"] * count) for count in sorted(counts, reverse=True))
        for at, counts in enumerate(lengths)
    ]
    said = within_limit(sentences, "Act now.")
    assert len(said.answer.split()) <= 48
    assert all(each[0] in said.answer or each[0] in said.left_over for each in sentences)
    if sum(map(min, lengths)) <= 48:
        assert len(set(said.answer.split())) == len(sentences)
