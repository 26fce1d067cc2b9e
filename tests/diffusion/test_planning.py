"""`viral`, `seed` and `spread` on a fit."""

import shutil

import numpy as np
import polars as pl
import pytest
from scipy.special import expit

import workbench
from benchmarks.diffusion_worlds import tied
from workbench.errors import DataError, UsageError
from workbench.sample.contagion import CONTAGION


@pytest.fixture(scope="module")
def fitted(tmp_path_factory, sample_file):
    """The sample, with a fit of each of its two products under the product's name."""
    file = workbench.open(shutil.copy(sample_file, tmp_path_factory.mktemp("fitted") / "fitted.duckdb"))
    return file, {item: file.run("diffusion", item=item, label=item) for item in ("board_game", "rain_barrel")}


def test_viral_takes_its_self_reliance_and_range_from_the_fit(fitted):
    file, fits = fitted
    value, lower, upper = fits["board_game"].findings.filter(finding="self_reliance")[0, 3:6].row(0)
    # The sample's truth: log odds of −4.7 a month, and of −1.7 once all contacts have adopted, over eight months.
    assert lower < 1 - (0.99099**8 - 0.84553**8) < upper
    run = file.run("viral", intrinsic=0.1, cost=0.05, diffusion_run="board_game")
    assert run.run.parents == [fits["board_game"].run_id]
    assert run.table("sensitivity")["self_reliance"].to_list() == pytest.approx([lower, value, upper])
    by_hand = file.run("viral", intrinsic=0.1, cost=0.05, self_reliance=upper)
    lift = by_hand.table("plans").filter(pl.col("plan") == "viral")["lift"].item()
    assert run.table("sensitivity")["viral_lift"][2] == pytest.approx(lift)

    run = file.run("viral", intrinsic=0.1, cost=0.05, diffusion_run="rain_barrel")
    assert "contagion is not shown" in run.verdict
    assert run.findings["conclusion"][0] == "not_shown"
    with pytest.raises(UsageError, match="Give one"):
        file.run("viral", intrinsic=0.1, self_reliance=0.5, diffusion_run="board_game")
    with pytest.raises(UsageError, match="says nothing of 'other'"):
        file.run("viral", intrinsic=0.1, network="other", diffusion_run="board_game")


def true_runs(file, seeds, *, is_new):
    """The adopters that `seeds` add in eight months under the sample's own process, in each of 200 paired runs."""
    ids = file.query("SELECT person_id FROM people ORDER BY 1")["person_id"]
    ends = file.query("SELECT person_id, contact_id FROM contacts WHERE network = 'town'")
    ties = tied(len(ids), *(ids.search_sorted(end).to_numpy() for end in ends))
    adopters = file.query("SELECT person_id FROM adoptions WHERE item_id = 'board_game'")["person_id"]
    totals = []
    for given in ([], list(seeds)):
        random = np.random.default_rng(0)
        has = np.tile(ids.is_in(given + ([] if is_new else list(adopters))).to_numpy()[:, None], 200)
        for _ in range(8):
            has |= random.random(has.shape) < expit(-4.7 + CONTAGION * (ties @ has) / ties.sum(axis=1)[:, None])
        totals.append(has.sum(axis=0))
    return totals[1] - totals[0]


@pytest.mark.parametrize("is_new", [False, True])
def test_a_plan_adds_what_the_true_process_would(fitted, is_new):
    file, _ = fitted
    options = {"diffusion_run": "board_game", "new_product": is_new}
    run = file.run("seed", count=20, policy=["optimised", "top_degree", "scattered"], draws=60, **options)
    seeds, summary = run.table("plan").filter(role="seed")["person_id"], run.table("summary").row(0, named=True)
    adopters = file.query("SELECT person_id FROM adoptions WHERE item_id = 'board_game'")["person_id"]
    assert seeds.is_in(adopters.implode()).any() == is_new
    truth = true_runs(file, seeds, is_new=is_new).mean()
    assert summary["added_lower"] < truth < summary["added_upper"]
    at_random = run.table("people").filter(policy="scattered")["person_id"]
    assert truth > 1.2 * true_runs(file, at_random, is_new=is_new).mean()
    assert f"should add {summary['added']:.0f} adopters" in run.verdict
    # Seed by seed, the runs end where the whole plan's do.
    budget = run.table("budget").filter(policy=summary["policy"], seeds=20)
    assert budget["adopters"].item() == pytest.approx(summary["adopters"])

    again = file.run("spread", seeds=list(seeds), **options)
    assert again.findings["estimate"][0] == pytest.approx(summary["added"], rel=0.15)
    assert again.table("curve").height == 9


def test_without_contagion_the_choice_of_seeds_is_not_shown_to_matter(fitted):
    file, _ = fitted
    plan = file.run("seed", diffusion_run="rain_barrel", count=30, policy=["optimised", "top_degree"], draws=40)
    for run in (plan, file.run("spread", diffusion_run="rain_barrel", seeds=f"run:{plan.run_id}")):
        assert "whom you choose may not matter" in run.verdict
        assert run.findings["conclusion"][0] == "not_shown"


def test_options_at_odds_with_a_fit(fitted):
    file, _ = fitted
    refused = {
        "its own model": {"model": "bass"},
        "uses no thresholds": {"thresholds": "green_products", "assign": "id"},
        "does not use --aware": {"aware": 0.5},
        "needs a fit": {"diffusion_run": None, "new_product": True},
    }
    for message, options in refused.items():
        with pytest.raises(UsageError, match=message):
            file.run("seed", **{"diffusion_run": "board_game", **options})
    adopter = file.query("SELECT min(person_id) FROM adoptions WHERE item_id = 'board_game'").item()
    with pytest.raises(DataError, match="has adopted board_game already"):
        file.run("spread", diffusion_run="board_game", seeds=adopter)
    file.run("diffusion", category="home", label="both")
    with pytest.raises(UsageError, match="Choose with --product"):
        file.run("spread", diffusion_run="both", seeds=adopter, new_product=True)
    run = file.run("spread", diffusion_run="both", seeds=adopter, new_product=True, product="board_game", steps=2)
    assert "a product like board_game" in run.verdict and "in 2 months" in run.verdict
