"""Seeds are credited only with those who would not have adopted anyway."""

import pytest

from tests.seeding.test_plans import EXACT, findings, load, plan, stars


def test_spread_adds_only_the_chance_that_a_seed_would_not_have_adopted(shell):
    load(shell, stars(99))
    said = shell("spread", "--seeds", "hub0,0-1", "--model", "bass", "--p", 0.1, "--q", 0, "--steps", 5).err
    found, [summary] = findings(shell), shell.query("from latest.spread_summary")
    assert "adopters" not in found and found["added_adopters"]["is_headline"]
    assert found["added_adopters"]["estimate"] == pytest.approx(2 * 0.9**5, abs=0.15)
    assert summary["unseeded"] == pytest.approx(100 * (1 - 0.9**5), abs=1)
    assert "should add 1 adopter" in said and "would adopt anyway" in said


@pytest.mark.parametrize("anyway", [("--aware", 1), ("--adopted", "owners")])
def test_a_plan_is_chosen_and_judged_by_what_it_adds(shell, anyway):
    # 0's 60 fans adopt anyway. 61 adds 10 for a fee of 2, and a fan of theirs adds 1 for a fee of 1.
    edges = [(fan, 0) for fan in range(1, 61)] + [(fan, 61) for fan in range(62, 71)]
    load(shell, edges, "--directed", thresholds=[0] + [1] * 70)
    fees = [f"{person},{2 if person in (0, 61) else 1}" for person in range(71)]
    shell.load("people", "people", "\n".join(["person_id,fee", *fees]))
    shell("query", "--write", "CREATE VIEW owners AS SELECT '0' AS person_id")
    shell("query", "--write", "CREATE VIEW others AS SELECT range::VARCHAR AS person_id FROM range(61, 71)")
    options = (*EXACT, *anyway, "--count", 1, "--cost", "fee", "--policy", "optimised,scattered")
    said = shell("seed", *options, "--candidates", "others").err
    assert [row["person_id"] for row in plan(shell)] == ["61"]
    assert "should add 10 adopters" in said
    found = findings(shell)
    assert (found["added_adopters"]["estimate"], found["lead"]["estimate"]) == (10, 5)
    assert shell.query("select lead from latest.seed_leads") == [{"lead": 5}]


def test_other_assumptions_do_not_flatter_a_plan(shell):
    load(shell, [(fan, 0) for fan in range(1, 61)], "--directed", thresholds=[0] + [1] * 60)
    said = shell("seed", *EXACT, "--count", 1, "--policy", "top_degree", "--draws", 4).err
    assert "should bring 61 adopters" in said
    assert shell.query("select adopters, added from latest.seed_models where model = 'everyone_hears'") == [
        {"adopters": 61, "added": 0}
    ]
    assert "0 if everyone hears" in shell.query("select notes::VARCHAR as notes from runs")[0]["notes"]
