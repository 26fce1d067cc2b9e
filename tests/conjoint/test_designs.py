"""Dual response, interactions, fixed tasks and weights."""

import numpy as np
import polars as pl
import pytest
from scipy.special import softmax

from benchmarks.conjoint_world import simulate
from workbench.data.conjoint_fits import read_fit

PAIRS = ("--interactions", "signal*colour,plan:price")


def test_dual_response_and_interactions_recover_what_was_planted(fit):
    study = simulate(400, seed=7, is_dual=True, interacts=True)
    fit.load(study.rows)
    fit(*PAIRS, "--most-products", 6)
    assert set(fit.table("population")["parameter"]) == set(study.means)
    for row in fit.table("population").rows(named=True):
        assert abs(row["mean"] - study.means[row["parameter"]]) < row["upper"] - row["lower"]
    assert fit.table("population").filter(parameter="colour=dark:signal")["lower"][0] > 0
    own = fit.table("partworths").join(study.partworths, ["respondent_id", "parameter"])
    assert 0.93 <= ((own["truth"] - own["mean"]).abs() <= 1.96 * own["sd"]).mean() <= 0.98
    assert set(fit.table("respondents")["tasks"]) == {14}
    hits = fit.table("holdout").filter(measure="hit_rate", model="chance")
    assert hits["value", "tasks"].row(0) == pytest.approx((1 / 3, 400))

    people = {row["respondent_id"]: row for row in fit.partworths().rows(named=True)}
    thresholds = fit.table("thresholds").drop_nulls("threshold")
    for row in thresholds.rows(named=True):
        own, (brand, plan, colour, price) = people[row["respondent_id"]], row["product"].split("|")
        utility = own[f"brand={brand}"] + own[f"plan={plan}"] + own[f"colour={colour}"] + own["price"] * float(price)
        utility += own[f"plan={plan}:price"] * (float(price) - 12.5)
        weight = own["signal"] + own[f"colour={colour}:signal"]
        assert row["threshold"] == pytest.approx((own["none"] - utility) / weight)
    with fit.shell.database.read() as session:
        stored = read_fit(session, "study")
    weights = fit.table("thresholds").sort("respondent_id", maintain_order=True)["signal_weight"]
    assert np.allclose((stored.partworths @ stored.signal_weights.T).ravel(), weights)


def test_a_numbers_origin_changes_no_threshold_under_interactions(fit, small):
    fit.load(small)
    fit(*PAIRS, "--most-products", 3)
    dollars = fit.table("thresholds")["resistance"]
    fit.load(small.with_columns(pl.col("price") * 100 + 2000), "cents")
    fit(*PAIRS, "--most-products", 3, study="cents")
    assert np.allclose(fit.table("thresholds")["resistance"], dollars, atol=1e-3)


def test_fixed_tasks_are_the_ones_held_out(fit, small):
    # The fixed tasks get the worst answers possible, so a score on any others would be far higher.
    is_fixed = pl.col("task").is_in([2, 5])
    worst = (pl.col("price") / 8 - 4 * pl.col("signal")).fill_null(-9).rank("ordinal").over("respondent", "task") == 4
    fit.load(small.with_columns(holdout=is_fixed, chosen=pl.when(is_fixed).then(worst.cast(int)).otherwise("chosen")))
    said = fit()
    assert "on the fixed tasks" in said and "Do not act on it" in said
    hits = fit.table("holdout").filter(measure="hit_rate", model="hierarchical").row(0, named=True)
    assert hits["tasks"] == 120 and hits["value"] < 0.2


def test_weights_count_in_shares(fit, small):
    weight = pl.when(pl.col("respondent") <= 10).then(5.0).otherwise(0.2)
    fit.load(small.with_columns(w=weight), "study", "--map", "respondent_weight=w")
    compete = ("--compete", "a|pro|dark|5")
    assert "worth 14 equal ones" in fit(*compete)
    draws = fit.table("draws")
    own = {name: np.array(rows["draws"].to_list()) for (name,), rows in draws.group_by("parameter")}
    chances = softmax([own["brand=a"] + own["plan=pro"] + own["colour=dark"] + 5 * own["price"], own["none"]], axis=0)[
        0
    ]
    ids = draws["respondent_id"].unique(maintain_order=True).cast(int).to_numpy()

    def share():
        return fit.table("shares").filter(product="a|pro|dark|5")["share"][0]

    assert share() == pytest.approx(np.average(chances.mean(axis=1), weights=np.where(ids <= 10, 5, 0.2)), abs=1e-5)
    best = fit.table("products").row(0, named=True)
    counted = fit.table("thresholds").filter(product=best["product"]).drop_nulls("threshold")
    weights = np.where(counted["respondent_id"].cast(int) <= 10, 5, 0.2)
    brand, plan, colour, price = best["product"].split("|")
    utility = own[f"brand={brand}"] + own[f"plan={plan}"] + own[f"colour={colour}"] + float(price) * own["price"]
    unprompted = (utility >= own["none"]).mean(axis=1)[np.isin(ids, counted["respondent_id"].cast(int))]
    assert best["innovators"] == pytest.approx(np.average(unprompted, weights=weights), abs=0.01)
    curve = {(row["product"], row["friends"]): row["adopters"] for row in fit.shell.query("conjoint_adoption_curve")}
    assert curve[best["product"], 0] == pytest.approx(np.average(unprompted, weights=weights))
    assert curve[best["product"], 1] == pytest.approx(1 - best["never"], abs=0.01)

    fit.shell.load("people", "people", "id,raked,gap\n" + "".join(f"{n},{n},{n if n > 1 else ''}\n" for n in ids))
    fit(*compete, "--weights", "raked")
    assert share() == pytest.approx(np.average(chances.mean(axis=1), weights=ids), abs=1e-5)
    assert "Respondent '1' of study has no weight" in fit.refusal("--weights", "gap")


def test_bad_interactions_are_named(fit, small):
    fit.load(small)
    assert "no attribute 'cost'" in fit.refusal("--interactions", "brand:cost", code=2)
    assert "takes pairs" in fit.refusal("--interactions", "brand", code=2)
    assert "cannot hold" in fit.refusal(*PAIRS, "--constrain", "price<0", code=2)
    fit.load(small.with_columns(plan=pl.when(brand="a").then(pl.lit("pro")).otherwise("plan")), "tied")
    assert "out of --interactions" in fit.refusal("--study", "tied", "--interactions", "brand:plan")
