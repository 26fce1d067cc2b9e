"""Several networks in one fit, and values of a trait that few people share."""

import numpy as np
import polars as pl
import pytest
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.diffusion_worlds import tied
from workbench.errors import DataError, UsageError
from workbench.stats.stratified_logistic import Stratum, fit_stratified

VILLAGES, SIZE = 8, 50
FEW = {"policy": ["top_degree", "scattered"], "draws": 20}


@pytest.fixture(scope="module")
def frames():
    """Eight months of spreading. The two people without an age have not adopted."""
    random, count = np.random.default_rng(0), VILLAGES * SIZE
    ties = sparse.block_diag([tied(SIZE, *random.integers(SIZE, size=(2, 200))) for _ in range(VILLAGES)], "csr")
    months = np.zeros(count, int)
    for month in range(1, 9):
        chances = expit(-3.2 + 2 * (ties @ (months > 0)) / np.maximum(ties.sum(axis=1), 1))
        months[(months == 0) & (random.random(count) < chances)] = month
    ages = pl.Series(random.integers(20, 60, count)).scatter(np.flatnonzero(months == 0)[:2], None)
    people = pl.DataFrame({"person_id": range(count), "age": ages})
    sources, targets = sparse.triu(ties).nonzero()
    days = [f"2020-{month:02}-15" for month in months[months > 0]]
    return {
        "people": people,
        "edges": pl.DataFrame({"source": sources, "target": targets}),
        "transactions": pl.DataFrame({"person_id": np.flatnonzero(months), "item_id": "stove", "occurred_at": days}),
    }


def test_a_plan_and_a_trial_follow_from_one_fit_to_all_villages(load, frames):
    file = load({kind: frames[kind] for kind in ("people", "transactions")}, "apart")
    file.import_frame("edges", frames["edges"].with_columns(network=pl.format("v{}", pl.col("source") // SIZE)))
    with pytest.raises(UsageError, match="together with --pool"):
        file.run("diffusion")
    fit, whole = file.run("diffusion", pool=True, label="past"), load(frames).run("diffusion")
    assert fit.table("effects")["estimate"].to_list() == pytest.approx(whole.table("effects")["estimate"].to_list())

    each = file.run("seed", diffusion_run="past", count=2, **(FEW | {"draws": 100}))
    pooled = file.run("seed", diffusion_run="past", count=16, pool=True, least=2, **(FEW | {"draws": 100}))
    totals = [run.table("summary").row(0, named=True) for run in (each, pooled)]
    assert totals[0]["unseeded"] == pytest.approx(totals[1]["unseeded"], rel=0.1)
    # The fit's own error does not average out over villages.
    assert totals[0]["upper"] - totals[0]["lower"] == pytest.approx(totals[1]["upper"] - totals[1]["lower"], rel=0.25)
    arms = {"control": "scattered", "treated": "top_degree"}
    seeds = [f"{arm}={pooled.run_id}:{policy}" for arm, policy in arms.items()]
    trial = file.run(
        "experiment design",
        name="visits",
        cluster="network",
        seeds=seeds,
        rate=0.2,
        start="2020-09-01",
        until="2020-12-01",
    )
    assert sorted(trial.table("seeds")["person_id"].cast(int) // SIZE) == sorted([*range(VILLAGES)] * 2)

    seed = pooled.table("plan").filter(network="v3")["person_id"][0]
    with pytest.raises(UsageError, match="Choose with --network"):
        file.run("spread", diffusion_run="past", seeds=seed)
    assert file.run("spread", diffusion_run="past", seeds=seed, network="v3", runs=5).table("people").height == SIZE
    file.import_frame("edges", frames["edges"].head(3), name="kin")
    with pytest.raises(DataError, match="twice"):
        file.run("diffusion", pool=True)


def test_some_villages_are_fitted_without_the_people_of_the_others(load, frames):
    file = load({kind: frames[kind] for kind in ("people", "transactions")}, "apart")
    file.import_frame("edges", frames["edges"].with_columns(network=pl.format("v{}", pl.col("source") // SIZE)))
    alone = load({kind: rows.filter(pl.nth(0) < 3 * SIZE) for kind, rows in frames.items()})
    dates = {"from_": "2020-01-01", "until": "2020-08-01", "period": "month"}
    ours, expected = (
        each.table("effects")
        for each in (
            file.run("diffusion", network=["v0", "v1", "v2"], pool=True, **dates),
            alone.run("diffusion", **dates),
        )
    )
    assert ours["estimate"].to_list() == pytest.approx(expected["estimate"].to_list())
    assert file.result(1).run.warnings == []


def test_two_people_who_did_not_adopt_keep_a_chance(load, frames):
    chances = load(frames).run("diffusion", traits="age").table("people").drop_nulls("chance")
    unknown = frames["people"].filter(pl.col("age").is_null())["person_id"].cast(str)
    theirs = chances.filter(pl.col("person_id").is_in(unknown.implode()))["chance"]
    assert len(theirs) == 2 and 0.2 < theirs.mean() / chances["chance"].mean() < 1


def test_a_ridge_gives_the_posterior_mode():
    random = np.random.default_rng(0)
    terms, outcomes = np.array([random.normal(size=80), np.arange(80) < 3]), random.random(80) < 0.4
    outcomes[:3] = False

    def loss(values):
        logits = np.repeat(values[:2], 40) + values[2:] @ terms
        return np.logaddexp(0, logits).sum() - logits[outcomes].sum() + values[3] ** 2

    halves = [slice(0, 40), slice(40, 80)]
    strata = [
        Stratum(outcomes[half], lambda rows, half=half: terms[:, half][:, rows], np.arange(40)) for half in halves
    ]
    fit = fit_stratified(strata, np.zeros(2), ridge=np.array([0, 2.0]))
    assert fit.coefficients == pytest.approx(minimize(loss, np.zeros(4)).x[2:], abs=1e-4)
