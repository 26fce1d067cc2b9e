import csv
import itertools

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import minimize


@pytest.mark.real_data
def test_the_reference_case_and_its_six_best_plans(shell, shared):
    folder = shared / "expected" / "viral"
    shell("import", "edges", folder / "edges.csv", "--directed")
    shell("import", "people", folder / "people.csv")
    run = ("viral", "--intrinsic", "intrinsic", "--self-reliance", "self_reliance")
    shell(*run, "--cost", 0)
    expected = list(csv.DictReader((folder / "people.csv").read_text().splitlines()))
    found = shell.query("FROM latest.viral_people ORDER BY person_id")
    for name in ("network_effect", "total_value"):
        assert [row[name] for row in found] == approx([float(row[name]) for row in expected], abs=1e-9)
    [none] = shell.query("FROM latest.viral_plans WHERE plan = 'none'")
    assert none["profit"] == approx(sum(float(row["probability"]) for row in expected), abs=1e-9)

    plans = list(csv.DictReader((folder / "plans.csv").read_text().splitlines()))
    assert len(plans) == 6
    for plan in plans:
        shell(*run, "--cost", plan["cost"], "--marketed-revenue", plan["marketed_revenue"])
        chosen = shell.query("FROM latest.viral_people WHERE is_marketed ORDER BY person_id")
        assert [row["person_id"] for row in chosen] == plan["best_plan"].split()
        [best] = shell.query("FROM latest.viral_plans WHERE plan = 'viral'")
        assert best["lift"] == approx(float(plan["lift"]), abs=1e-9)


@pytest.mark.parametrize("is_weighted", [False, True])
def test_values_and_plans_agree_with_dense_algebra(shell, town, viral, is_weighted):
    world = town.random(1, 30, 0.1).load(shell)
    world.trust = world.trust if is_weighted else np.sign(world.trust)
    plans, people = viral("--cost", 0.15, *["--weighted"] * is_weighted)
    alone = np.array([world.lift(plan, 0.15) for plan in np.eye(30, dtype=bool)])
    own = world.betas * np.minimum(world.intrinsic, 1 - world.intrinsic) - 0.15
    assert people["total_value"] == approx(alone, abs=1e-9)
    assert people["intrinsic_value"] == approx(own, abs=1e-9)
    assert people["network_value"] == approx(alone - own, abs=1e-9)
    assert list(people["is_marketed"]) == list(alone > 0)
    for name, plan in {"none": own > 9, "mass": own < 9, "direct": own > 0, "viral": alone > 0}.items():
        lift = world.lift(plan, 0.15)
        expected = [plan.sum(), 0.15 * plan.sum(), world.chances(world.intrinsic).sum() + lift, lift]
        assert [plans[name][column] for column in ("people", "spend", "profit", "lift")] == approx(expected, abs=1e-8)
    stored = [row["total_value"] for row in shell.query("SELECT total_value FROM latest.viral_people")]
    assert stored == approx(sorted(alone, reverse=True), abs=1e-9)


def test_each_sensitivity_row_is_a_run_at_that_self_reliance(shell, town):
    town.random(2, 30, 0.1).load(shell)
    shell("viral", "--intrinsic", "p0")
    rows = shell.query("FROM latest.viral_sensitivity")
    assert [row["self_reliance"] for row in rows] == [0.25, 0.5, 0.75]
    for row in rows:
        shell("viral", "--intrinsic", "p0", "--self-reliance", row["self_reliance"])
        lifts = [plan["lift"] for plan in shell.query("FROM latest.viral_plans WHERE plan <> 'none'")]
        assert [row["mass_lift"], row["direct_lift"], row["viral_lift"]] == approx(lifts, rel=2e-4)
        assert row["chosen_lift"] <= row["viral_lift"] + 1e-12


@pytest.mark.parametrize(("cost", "rival"), [(0.02, "mass"), (0.35, "direct"), (0.45, "none")])
def test_the_verdict_is_against_the_best_plan_that_needs_no_network(shell, town, viral, cost, rival):
    world = town.random(2, 150, 0.02)
    world.self_reliance, world.intrinsic = np.full(150, 0.4), world.intrinsic.clip(0.04, 0.4)
    world.load(shell)
    plans, _ = viral("--cost", cost, "--weighted")
    own = world.betas * world.intrinsic
    lifts = {"none": 0, "mass": world.lift(own > 0, cost), "direct": world.lift(own > cost + 1e-9, cost)}
    assert max(lifts, key=lambda name: round(lifts[name], 9)) == rival
    [run] = shell.query("SELECT verdict, notes FROM runs")
    assert ("no plan that ignores it pays" if rival == "none" else f"for {rival} marketing") in run["verdict"]
    assert f"The lead is {plans['viral']['lift'] - lifts[rival]:.3g}," in f"{run['verdict']} {run['notes'][0]}"
    assert "people make 40% of each decision" in " ".join(run["notes"])
    assert len(shell("query", "viral_mailing_list").out.splitlines()) - 1 == plans["viral"]["people"]


def test_sources_share_out_a_hubs_value(shell):
    shell.load("edges", "trust", "source,target\na,hub\nb,hub\nb,other\nc,a\n", "--directed")
    shell("viral", "--intrinsic", 0.2, "--explain", 1)
    rows = shell.query("SELECT follower_id, network_value, share, own_share FROM latest.viral_sources")
    # Through a come 0.5 × 1.5 sales, and through b 0.25, for each of the hub's extra 0.2.
    assert [row.pop("follower_id") for row in rows] == ["a", "b"]
    assert [list(row.values()) for row in rows] == [approx([0.15, 0.75, 0.5]), approx([0.05, 0.25, 0.25])]


@pytest.mark.parametrize(("seed", "size"), [(3, 12), (4, 40), (5, 200)])
def test_with_a_discount_no_flip_helps_and_the_lift_is_exact(shell, town, viral, seed, size):
    world = town.random(seed, size, 3 / size if size < 200 else 0.15).load(shell)
    plans, people = viral("--weighted", "--marketed-revenue", 0.6, "--cost", 0.01)
    plan, flips = people["is_marketed"], np.eye(size, dtype=bool)
    lift = world.lift(plan, 0.01, 0.6)
    assert 0 < plan.sum() < size
    assert plans["viral"]["lift"] == approx(lift, abs=1e-8)
    assert max(world.lift(plan ^ flip, 0.01, 0.6) for flip in flips) < lift + 1e-9
    alone = [world.lift(flip, 0.01, 0.6) for flip in flips]
    assert people["total_value"] == approx(alone, abs=1e-9 if size < 200 else 1e-4)


@pytest.mark.parametrize("marketed_revenue", [1, 0.8])
def test_a_budget_buys_the_best_three_people(shell, town, viral, marketed_revenue):
    world = town.random(6).load(shell)
    plans, _ = viral("--weighted", "--cost", 0.1, "--budget", 0.3, "--marketed-revenue", marketed_revenue)
    each_plan = (np.isin(range(9), three) for three in itertools.combinations(range(9), 3))
    assert plans["viral"]["lift"] == approx(max(world.lift(plan, 0.1, marketed_revenue) for plan in each_plan))
    assert [plans[name]["people"] for name in ("mass", "viral")] == [3, 3]


@pytest.mark.parametrize("budget", [100, 0.3])
def test_a_continuous_plan_matches_a_general_optimiser(shell, town, viral, budget):
    world = town.random(7).load(shell)
    plans, people = viral("--weighted", "--continuous", "--response", 2, "--boost", 3, "--budget", budget)

    def lift(efforts):
        boosted = np.minimum(world.intrinsic * (3 - 2 * np.exp(-2 * efforts)), 1)
        return world.chances(boosted - world.intrinsic).sum() - 0.1 * efforts.sum()

    limits = [
        {"type": "ineq", "fun": lambda efforts: budget - 0.1 * efforts.sum()},
        {"type": "ineq", "fun": lambda efforts: 1 - world.intrinsic * (3 - 2 * np.exp(-2 * efforts))},
    ]
    best = minimize(lambda z: -lift(z), np.zeros(9), bounds=[(0, None)] * 9, constraints=limits, tol=1e-12)
    assert plans["viral"]["lift"] == approx(lift(people["spend"] / 0.1), abs=1e-9)
    assert plans["viral"]["lift"] == approx(-best.fun, abs=1e-4)
    same_for_all = max(lift(np.full(9, effort)) for effort in np.linspace(0, min(3, budget / 0.9), 1500))
    assert plans["mass"]["lift"] == approx(same_for_all, abs=1e-3)
    assert max(plan["spend"] for plan in plans.values()) <= budget + 1e-12


def test_a_budget_settles_ties_by_id(shell):
    shell.load("edges", "ring", "source,target\n" + "".join(f"p{i},p{(i + 1) % 9}\n" for i in range(8, -1, -1)))
    shell("viral", "--intrinsic", 0.3, "--cost", 0.1, "--budget", 0.2)
    assert shell.query("SELECT person_id FROM latest.viral_people WHERE is_marketed") == [
        {"person_id": "p0"},
        {"person_id": "p1"},
    ]


def test_people_who_just_break_even_are_left_alone(shell):
    shell.load("edges", "ring", "source,target\na,b\nb,c\nc,a\n", "--directed")
    assert "no marketing in the ring network pays" in shell("viral", "--intrinsic", 0.1, "--cost", 0.1).err
