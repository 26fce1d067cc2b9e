"""The list holds in the period after it, in worlds where each person's true chance is known."""

from datetime import date

import numpy as np
import polars as pl
import pytest

import workbench

END = date(2025, 1, 1)


def steady_buyers(shell, days, *, has_amounts=True, busy_half=1.0):
    """People buy at their own rates, `busy_half` times as fast from January to June. Gives their next chances."""
    random = np.random.default_rng(0)
    rates = 0.5 * np.exp(random.normal(size=4000))
    buyers = np.repeat(np.arange(4000), random.poisson(busy_half * rates * days / 182.5))
    log = pl.DataFrame({"person_id": buyers.astype(str), "ago": 1 + random.integers(days, size=len(buyers))})
    log = log.select("person_id", item_id=pl.lit("x"), occurred_at=END - pl.duration(days="ago"))
    log = log.filter((log["occurred_at"].dt.month() < 7).to_numpy() | (random.random(log.height) < 1 / busy_half))
    if has_amounts:
        log = log.with_columns(amount=random.lognormal(3, 0.8, log.height).round(2))
    shell.load("transactions", "log", log.write_csv())
    chances = pl.DataFrame({"person_id": np.arange(4000).astype(str), "chance": -np.expm1(-busy_half * rates)})
    return workbench.open(shell.path, threads=1), chances.join(log.group_by("person_id").len(), "person_id")


@pytest.mark.parametrize(("days", "has_amounts"), [(366, True), (366, False), (550, True)])
def test_the_list_of_a_short_log_keeps_its_promise_and_matches_the_best_sort(shell, days, has_amounts):
    """The list sees up to twice the history that its model learnt from. Here no order beats that by purchases."""
    file, truth = steady_buyers(shell, days, has_amounts=has_amounts)
    listed = file.run("target").table("people").join(truth, "person_id").sort("rank")
    assert listed["score"].sum() == pytest.approx(listed["chance"].sum(), rel=0.13)
    assert (listed["score"] - listed["chance"]).abs().mean() < 0.17
    tenth = listed.height // 10
    assert listed["chance"].head(tenth).mean() > 0.98 * listed.top_k(tenth, by="len")["chance"].mean()


def test_the_list_leans_towards_the_level_of_its_season(shell):
    file, truth = steady_buyers(shell, 1827, busy_half=2)
    run = file.run("target")
    last = run.table("campaigns").select(pl.col("adopters") / pl.col("people")).item()
    share_of_rise = (run.table("people")["score"].mean() - last) / (truth["chance"].mean() - last)
    assert 0.35 < share_of_rise < 1


def test_a_design_too_large_is_fitted_on_a_sample_that_gives_nearly_the_same_list(shell, monkeypatch):
    file, _ = steady_buyers(shell, 366)
    whole = file.run("target").table("people")
    monkeypatch.setattr("workbench.analyses.target.fitting.MOST_NUMBERS", 12_000)
    both = file.run("target").table("people").join(whole, "person_id")
    differences = (both["score"] - both["score_right"]).abs()
    assert 0 < differences.mean() < 0.03 and differences.max() < 0.1


def test_the_promised_range_holds_the_truth_and_widens_where_the_level_has_moved(shell):
    file, truth = steady_buyers(shell, 1827, busy_half=2)
    run = file.run("target")
    promise = run.table("promises").row(0, named=True)
    top = run.table("people").head(promise["listed"]).join(truth, "person_id")
    assert promise["lower"] < top["chance"].sum() < promise["upper"] <= promise["listed"]
    luck = 1.96 * (top["score"] * (1 - top["score"])).sum() ** 0.5
    assert promise["promised"] - promise["lower"] > 2 * luck
    assert file.run("target", cut_offs=2).table("promises")["lower"].item() is None


@pytest.fixture
def launch(shell):
    """An item goes on sale in July, and spreads along a ring. All buy bread, from January on."""
    ids, random = np.arange(1500), np.random.default_rng(0)
    shell.load("edges", "ring", pl.DataFrame({"source": ids, "target": np.roll(ids, 1)}).write_csv())
    rows, has = [(each, "bread", date(2024, 1 + each % 12, 1 + each % 28)) for each in ids], np.zeros(1500, bool)
    for month in range(7, 13):
        new = ~has & (random.random(1500) < 0.015 + 0.3 * (np.roll(has, 1) | np.roll(has, -1)))
        rows += [(each, "kit", date(2024, month, 1 + each % 28)) for each in ids[new]]
        has |= new
    rows.append((0, "bread", date(2024, 12, 31)))
    shell.load("transactions", "log", pl.DataFrame(rows, ["person", "item", "time"], orient="row").write_csv())
    return shell


def test_a_new_item_is_split_within_its_life_so_that_its_list_goes_by_adopting_contacts(launch):
    launch("target", "--item", "kit", "--first-time")
    assert launch.query("SELECT dates ->> 'split' AS split FROM runs") == [{"split": "2024-09-01"}]
    assert launch.query("SELECT rival FROM latest.target_promises") == [{"rival": "a sort by adopting contacts"}]
    [top] = launch.query("""SELECT min(adopting_contacts) AS fewest FROM latest.target_people
        JOIN adopting_contacts('2024-09-01', '2025-01-01', items := ['kit']) USING (person_id) WHERE rank <= 50""")
    assert top["fewest"] >= 1


def test_a_split_before_the_first_sale_is_refused_where_contacts_would_tell_nothing(launch):
    early = ("target", "--item", "kit", "--split", "2024-07-01")
    assert "--split 2024-09-01" in launch.fails(*early)
    launch(*early, "--without-network")
