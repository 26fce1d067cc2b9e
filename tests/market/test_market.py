from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest
from scipy import integrate, optimize, stats
from scipy.special import log_softmax

from benchmarks.market_validation import CASES, grown_log
from workbench.stats.preferential_attachment.likelihood import Likelihood
from workbench.stats.preferential_attachment.panel import Panel

QUICK = ("--repeats", 10)


def estimates(shell):
    return {row["parameter"]: row for row in shell.query("from latest.market_estimates")}


def load(shell, log):
    shell.load("transactions", "log", log.write_csv(datetime_format="%Y-%m-%d %H:%M:%S"))


def small_panel():
    random = np.random.default_rng(0)
    births = random.uniform(0, 4, 12)
    return Panel(random.poisson(random.gamma(2, 2, (12, 1)), (12, 7)) * (np.arange(1, 8) > births[:, None]), births, 30)


# The margins are about two and a half times the spread over many such logs.
@pytest.mark.parametrize(("case", "margin"), [("sublinear", 0.2), ("linear", 0.1)])
def test_a_planted_exponent_is_recovered_from_transactions(shell, case, margin):
    load(shell, grown_log(0, *CASES[case]))
    assert shell("market", *QUICK).err.startswith("Sales follow popularity")
    found = estimates(shell)
    assert found["exponent"]["estimate"] == pytest.approx(CASES[case][0], abs=margin)
    assert found["aging"]["estimate"] == pytest.approx(365.25 / CASES[case][4], rel=0.15)


def test_items_outside_the_fitted_sample_are_ranked_on_the_same_scale(shell, monkeypatch):
    load(shell, grown_log(0, *CASES["fitness only"]))
    found = []
    for cells in (400_000, 6_000):
        monkeypatch.setattr("workbench.analyses.market.read.MOST_CELLS", cells)
        monkeypatch.setattr("workbench.analyses.market.compute.MOST_CELLS", cells)
        said = " ".join(shell("market", *QUICK, "--step-days", 4).err.split())
        found.append(pl.DataFrame(shell.query("select item_id, fitness, adopters from latest.market_items order by 1")))
    whole, sampled = found
    assert f"a random 157 of the {whole.height}" in said
    assert sampled.drop("fitness").equals(whole.drop("fitness"))
    assert np.corrcoef(whole["fitness"], sampled["fitness"])[0, 1] > 0.95


def test_the_verdict_claims_no_cause_where_only_promotions_move_sales(shell):
    """Nobody copies anybody. Each item's sales rise for good on the day that it gets a better shelf."""
    random, rows = np.random.default_rng(0), []
    for item, born in enumerate(random.uniform(0, 170, 300)):
        days, shelved = born + random.uniform(0, 180, 400), born + random.exponential(40)
        kept = days[(days < 180) & (random.random(400) < np.where(days > shelved, 1, 0.15))]
        rows += [(f"p{n}", item, datetime(2020, 1, 1) + timedelta(day)) for n, day in enumerate([born, *kept])]
    load(shell, pl.DataFrame(rows, ["person_id", "item_id", "occurred_at"], orient="row"))
    shell("market", *QUICK, "--step-days", 4)
    verdict = shell.query("from runs")[0]["verdict"]
    assert estimates(shell)["exponent"]["lower"] > 0.1
    assert "Seasons and promotions" in verdict and "breed" not in verdict and len(verdict.split()) <= 50


def test_fitness_alone_is_not_taken_for_popularity(shell):
    load(shell, grown_log(0, *CASES["fitness only"]))
    assert not shell("market", *QUICK, "--step-days", 4).err.startswith("Sales follow popularity")
    models = {row["model"]: row for row in shell.query("from latest.market_models")}
    assert models["popularity"]["exponent"] > 0.7
    assert abs(models["both"]["exponent"]) < 0.12
    assert models["aging"]["upper"] < 0


# In these logs the likelihood's nearest peak lies at an exponent of 0.3 to 0.4.
@pytest.mark.parametrize("seed", [2, 4])
def test_a_log_ruled_by_old_items_gets_a_range_and_no_figure(shell, seed):
    log = grown_log(seed, *CASES["superlinear, ruled by old items"])
    load(shell, log)
    said = " ".join(shell("market", *QUICK).err.split())
    assert "too few per new item" in said
    start = datetime(2020, 1, 31)
    is_old = log.select(pl.col("occurred_at").min().over("item_id") < start).filter(log["occurred_at"] >= start)
    assert f"Older items took {is_old.mean().item():.0%}" in said
    exponent = estimates(shell)["exponent"]
    assert exponent["estimate"] is None
    assert exponent["lower"] < 1.2 < exponent["upper"]


def test_the_held_out_period_does_not_reach_the_estimates(shell):
    log = grown_log(1, *CASES["sublinear"])
    options = (
        *QUICK,
        "--from",
        "2020-01-30",
        "--validate-from",
        "2020-05-01",
        "--until",
        "2020-06-25",
        "--step-days",
        4,
    )
    thinned = log.filter((pl.col("occurred_at").dt.month() < 5) | (pl.col("person_id") % 2 == 0))
    found = []
    for rows in (log, thinned.reverse()):
        shell.path.unlink(missing_ok=True)
        load(shell, rows)
        shell("market", *options)
        found.append((estimates(shell), shell.query("from latest.market_models")))
    assert found[0][0] == found[1][0]
    assert found[0][1] != found[1][1]
    [steps] = shell.query("select sum(adopters)::int n from adoption_steps('2020-01-01', '2021-01-01')")
    assert steps["n"] == len(rows)


def test_a_simulation_is_fitted_back_and_shows_homophily(sample):
    options = ("--exponent", 0.7, "--aging", 12, "--fitness", 0.5, "--homophily", 3, "--days", 60)
    verdict = " ".join(sample("market", "--simulate", *options, *QUICK).err.split())
    assert "In the simulation, sales follow popularity" in verdict
    assert 72 <= int(verdict.split("where ")[1][:2]) <= 77
    for row in estimates(sample).values():
        assert abs(row["estimate"] - row["planted"]) < row["upper"] - row["lower"]
    assert estimates(sample)["exponent"]["estimate"] == pytest.approx(0.7, abs=0.1)
    [items] = sample.query("select corr(fitness, planted_fitness) r, sum(adopters)::int n from latest.market_items")
    assert items["r"] > 0.6
    assert items["n"] == 20_500


def test_without_fitness_the_fit_is_the_conditional_logit_of_single_choices(shell):
    log = grown_log(2, 1.0, 0, 0, 180, 20)
    load(shell, log)
    shell("market", *QUICK, "--from", "2020-01-01", "--validate-from", "2020-03-01", "--until", "2020-03-20")
    log = log.filter(pl.col("occurred_at") < datetime(2020, 3, 1)).sort("occurred_at")
    items, days = log["item_id"].to_numpy(), log["occurred_at"].dt.epoch("s").to_numpy() / 86400
    picks = np.eye(items.max() + 1)[items]
    earlier = picks.cumsum(axis=0) - picks
    ages, is_choice = np.maximum(days[:, None] - days[picks.argmax(axis=0)], 0), (earlier * picks).any(axis=1)
    terms = np.stack([np.log(np.maximum(earlier, 1)), -ages / 365.25, -np.log1p(ages)])[:, is_choice]

    def loss(coefficients):
        utilities = np.tensordot(coefficients, terms, 1) - 1000 * (earlier[is_choice] == 0)
        return -(picks[is_choice] * log_softmax(utilities, axis=1)).sum()

    [found] = shell.query("from latest.market_models where model = 'popularity'")
    assert found["exponent"] == pytest.approx(optimize.minimize(loss, [1, 18, 0], tol=0.01).x[0], abs=0.02)


def test_the_likelihood_integrates_fitness_out():
    panel = small_panel()

    def integrated(values):
        rates = np.exp(np.tensordot(values[:3], panel.terms, 1) + values[4:]) * panel.on_offer
        prior = stats.gamma(np.exp(values[3]), scale=np.exp(-values[3]))
        grid = np.linspace(1e-6, 20, 4001)
        chances = stats.poisson.pmf(panel.choices[..., None], rates[..., None] * grid).prod(axis=1)
        return np.log(integrate.simpson(chances * prior.pdf(grid), x=grid)).sum()

    one, other = (np.r_[0, aging, 0.1, aging, np.full(7, level)] for aging, level in ((1, 1), (2, 1.6)))
    likelihood, prior = Likelihood(panel, 1), stats.norm.logpdf(1, 0, 4) - stats.norm.logpdf(2, 0, 4)
    assert likelihood.value(one) - likelihood.value(other) - prior == pytest.approx(
        integrated(one) - integrated(other), 1e-5
    )


@pytest.mark.parametrize("cycles", [1, 3])
def test_the_derivatives_are_those_of_the_likelihood(cycles):
    likelihood = Likelihood(small_panel(), cycles)
    values = np.random.default_rng(cycles).normal(0.3, 0.2, 7 + 4 * cycles)
    scores, information = likelihood.derivatives(values)
    assert scores.sum(axis=0) == pytest.approx(optimize.approx_fprime(values, likelihood.value, 1e-7), abs=1e-3)
    slopes = optimize.approx_fprime(values, lambda at: likelihood.derivatives(at)[0].sum(axis=0), 1e-7)
    assert -information == pytest.approx(slopes, abs=1e-3)


@pytest.mark.parametrize(
    ("options", "code", "message"),
    [
        (["--exponent", "0.5"], 2, "only with --simulate"),
        (["--simulate", "--until", "-1m"], 2, "only without --simulate"),
        (["--simulate", "--items", "20000"], 2, "at most 400,000"),
        (["--step-days", "1"], 2, "--step-days 2 or more"),
        (["--from", "2024-12-20"], 1, "Move --from earlier"),
        (["--from", "2024-12-28"], 1, "Move --from earlier"),
        (["--until", "2026-01-01"], 1, "runs past the data"),
    ],
)
def test_bad_options_name_the_fix(sample, options, code, message):
    assert message in " ".join(sample.fails("market", *options, code=code).split())


def test_a_file_without_enough_transactions_says_what_to_import(shell):
    shell.load("people", "people", "person_id\n1")
    assert "workbench import transactions" in shell.fails("market")
    shell.load("transactions", "log", "person_id,item_id,occurred_at\n1,a,2020-01-01")
    assert "too short" in shell.fails("market")
