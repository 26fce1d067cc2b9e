import numpy as np
import pytest
from pytest import approx


def test_no_ties_and_all_ties_bound_the_curve(shell, town, viral):
    world = town.random(10, 40, 0.08).load(shell)
    plans, _ = viral("--weighted", "--cost", 0.25, "--known-edges", "1,0,0.5")
    none, half, whole = shell.query("FROM latest.viral_knowledge")
    # With no known tie, the planner takes everyone to be self-reliant.
    assert none["lift"] == approx(world.lift(np.minimum(world.intrinsic, 1 - world.intrinsic) > 0.25, 0.25))
    assert [whole["lift"], whole["share_of_lift"], whole["share_of_gain"]] == approx([plans["viral"]["lift"], 1, 1])
    assert half["lower"] < half["lift"] < half["upper"] <= whole["lift"]


def test_an_undirected_tie_is_known_both_ways_or_not_at_all(shell):
    shell.load("edges", "pairs", "source,target\n" + "".join(f"a{i},b{i}\n" for i in range(200)))
    # Each person returns 0.1. A tie known one way only would make one end seem to return 0.15.
    shell("viral", "--intrinsic", 0.1, "--cost", 0.12, "--known-edges", 0.5)
    assert shell.query("SELECT lift, lower FROM latest.viral_knowledge") == [{"lift": 0, "lower": 0}]


@pytest.fixture
def layers(shell):
    """600 people follow 30 local leaders, who follow 3 stars."""
    edges = [f"fan{i},leader{i % 30}\n" for i in range(600)] + [f"leader{i},star{i % 3}\n" for i in range(30)]
    shell.load("edges", "trust", "source,target\n" + "".join(edges), "--directed")
    return shell


def test_asking_by_effect_climbs_to_the_stars(layers):
    verdict = layers("viral", "--intrinsic", 0.1, "--cost", 0.12, "--acquire", 40).err
    final = {row["strategy"]: row["lift"] for row in layers.query("FROM latest.viral_acquisition WHERE asked = 40")}
    assert final["network effect"] > final["random"]
    assert {row["person_id"] for row in layers.query("FROM latest.viral_ask")} == {"star0", "star1", "star2"}
    assert "asking 40 people" in verdict and "so few answers" not in verdict


def test_asking_everyone_is_full_knowledge(layers):
    layers("viral", "--intrinsic", 0.1, "--cost", 0.12, "--acquire", 5000, "--draws", 2)
    rows = layers.query("SELECT share_of_lift FROM latest.viral_acquisition WHERE asked = 633")
    assert rows == [{"share_of_lift": approx(1)}] * 3


def test_asking_by_expected_value_finds_those_who_only_seem_to_pay(shell):
    """Everyone trusts one star. A tenth would pay if they were self-reliant, and do not."""
    fans = [f"fan{i:03}" for i in range(300)]
    shell.load("edges", "trust", "source,target\n" + "".join(f"{fan},star\n" for fan in fans), "--directed")
    chances = {
        person: 0.21 if i % 10 == 0 else 0.05 for i, person in enumerate([*fans, *(f"new{i}" for i in range(100))])
    }
    shell.load("people", "people", "person_id,p0\nstar,0\n" + "".join(f"{i},{p}\n" for i, p in chances.items()))
    said = " ".join(shell("viral", "--intrinsic", "p0", "--cost", 0.2, "--acquire", 10).err.split())
    assert "answer beats asking at random" in said
    asked = shell.query("FROM latest.viral_ask")
    assert {row["person_id"] for row in asked} == {f"new{i}" for i in range(0, 100, 10)}
    # The cost is saved, and half of 0.21 is lost, times an effect a little above 1 since a quarter have yet to answer.
    assert all(0.2 - 0.105 * 1.05 < row["answer_value"] < 0.2 - 0.105 for row in asked)


def test_where_no_rule_is_shown_to_win_the_list_is_a_random_sample(shell):
    shell.load("edges", "pairs", "source,target\n" + "".join(f"a{i},b{i}\n" for i in range(200)))
    lists = []
    for seed in (1, 2):
        said = shell("viral", "--intrinsic", 0.1, "--cost", 0.5, "--acquire", 20, "--random-seed", seed).err
        assert "is a random sample" in " ".join(said.split())
        assert "do not beat a plan with no network" in " ".join(said.split())
        lists.append({row["person_id"] for row in shell.query("FROM latest.viral_ask")})
    assert len(lists[0] | lists[1]) > 30
