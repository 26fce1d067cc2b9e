from datetime import date, datetime, timedelta

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm

from tests.discover.conftest import DATES, random_log
from workbench.stats.negative_binomial import fit_negative_binomial


def test_the_watchlist_foretells_which_young_items_succeed(sample):
    sample("discover", "--until", "2024-05-01", "--tail-months", 4, "--horizon-months", 8)
    rows = sample.query(
        """select chance, is_success, reason from latest.discover_watchlist
        join item_cohorts('2024-01-01', '2025-01-01') using (item_id) order by rank"""
    )
    [born] = sample.query(
        "select count(*) n from item_cohorts('2024-01-01', '2024-05-01', tail_months := 0) where is_new"
    )
    chance, success = np.array([(row["chance"], row["is_success"]) for row in rows]).T
    assert len(rows) == born["n"]
    assert list(chance) == sorted(chance, reverse=True)
    assert np.mean((chance - success) ** 2) < 0.75 * success.var()
    assert chance.sum() == pytest.approx(success.sum(), rel=0.15)
    assert any("discoverer" in row["reason"] for row in rows[:5])


@pytest.mark.parametrize(("seed", "percent", "least"), [(20, 10, 10), (21, 35, 25)])
def test_the_backtest_counts_what_the_macro_calls_successes(discover, shell, seed, percent, least):
    table = discover(random_log(seed, items=400), "--success-percent", percent, "--min-customers", least)
    backtest = table("backtest")
    assert [str(row["cut_off"]) for row in backtest] == ["2020-12-01", "2021-02-01"]
    for row in backtest:
        day = f"DATE '{row['cut_off']}'"
        truth = shell.query(
            f"""select item_id, earlier.customers, later.is_success
            from item_cohorts({day} - interval 2 month, {day} + interval 3 month, {percent}, {least}, 3) later
            join item_cohorts({day}, {day}) earlier using (item_id) where later.is_new
            order by earlier.customers desc, item_id"""
        )
        found = [each for each in table("past_watchlists") if each["cut_off"] == row["cut_off"]]
        assert [
            (each["item_id"], each["customers"], each["is_hit"])
            for each in sorted(found, key=lambda r: r["rival_rank"])
        ] == [tuple(each.values()) for each in truth]
        assert row["rival_hits"] == sum(each["is_success"] for each in truth[:20]) > 0
        assert row["hits"] == sum(each["is_hit"] for each in found if each["rank"] <= 20)
    hits, rival = (sum(row[name] for row in backtest) for name in ("hits", "rival_hits"))
    verdict = shell.query("from runs")[0]["verdict"]
    assert f"{hits} hits against {rival} in 2 earlier lists" in verdict and len(verdict.split()) <= 50
    [headline] = shell.query("from findings where is_headline")
    assert (headline["finding"], headline["estimate"]) == ("watchlist_lead", hits - rival)
    [promise] = table("promises")
    assert promise["promised"] == pytest.approx(sum(row["chance"] for row in table("watchlist")[:20]))
    assert str(promise["due_on"]) == "2021-08-01"


def test_an_earlier_list_is_the_one_that_a_run_on_that_day_would_have_made(discover, shell):
    log, columns = random_log(22, items=400), ("rank", "item_id", "chance", "rival_rank")
    past = [row for row in discover(log)("past_watchlists") if str(row["cut_off"]) == "2021-02-01"]
    shell.path.unlink()
    shell.load("transactions", "log", log.filter(pl.col("occurred_at") < date(2021, 2, 1)).write_csv())
    shell("discover", *DATES[:4], "--until", "2021-02-01", "--repeats", 20)
    then = shell.query("from latest.discover_watchlist")
    assert past and [[row[name] for name in columns] for row in past] == [
        [row[name] for name in columns] for row in then
    ]


def test_standing_in_the_cohort_counts_and_one_late_sale_is_no_rush(discover, shell):
    """Items in a second market sell a fifth as well, but their leaders are as sure to be hits."""
    random, rows = np.random.default_rng(0), []
    for item in range(1400):
        born, market = datetime(2020, 1, 1) + timedelta(random.uniform(0, 486)), item % 2
        days = random.uniform(0, 200, int(random.lognormal(2.6 + 1.6 * market, 0.5)))
        rows += [(f"p{place}", str(item), born + timedelta(day), f"m{market}") for place, day in enumerate([0, *days])]
    rows.append(("p0", "late", datetime(2021, 4, 30, 23, 59), "m1"))
    log = pl.DataFrame(rows, ["person_id", "item_id", "occurred_at", "category"], orient="row")
    watchlist = discover(log.filter(pl.col("occurred_at") < date(2021, 5, 1)), "--min-customers", 3)("watchlist")
    assert sum(row["category"] == "m0" for row in watchlist[:20]) >= 6
    assert sum(row["category"] == "m0" for row in watchlist if row["rival_rank"] <= 20) <= 2
    [late] = [row for row in watchlist if row["item_id"] == "late"]
    assert late["chance"] < 0.25


def test_items_are_named_by_the_one_column_that_could_or_by_the_one_chosen(discover, shell):
    table = discover(random_log(23))
    shell.load("items", "items", "item_id,Description\n" + "".join(f"{i},Mug '{i}'\n" for i in range(150)))
    shell("discover", *DATES)
    assert all(row["name"] == f"Mug '{row['item_id']}'" for row in table("watchlist"))
    assert "Mug '" in shell("query", "watchlist").out
    shell.load("items", "more", "item_id,title\n" + "".join(f"{i},Cup {i}\n" for i in range(150)))
    assert "Choose with --item-name" in " ".join(shell("discover", *DATES).err.split())
    assert {row["name"] for row in table("watchlist")} == {None}
    shell("discover", *DATES, "--item-name", "title")
    assert table("watchlist")[0]["name"].startswith("Cup ")


def test_the_notes_tell_the_folds_base_from_all_new_items(discover, shell):
    discover(random_log(24, items=300))
    [truth] = shell.query(
        """select count(*) born, count(*) filter (customers >= 10) reached, sum(is_success::int)::int hits
        from item_cohorts('2020-11-01', '2021-05-01') where is_new"""
    )
    born, reached, hits = truth.values()
    assert (
        f"the {reached} of {born} new items that reached 10 customers. Of those, {100 * hits / reached:.3g}% "
        f"succeeded, and of all new items {100 * hits / born:.3g}%."
    ) in str(shell.query("from runs")[0]["notes"])


def test_with_too_few_earlier_items_the_list_is_the_sort_and_gives_no_chances(discover, shell):
    table = discover(random_log(25, items=30), "--horizon-months", 13)
    watchlist = table("watchlist")
    assert watchlist and all(row["chance"] is None and row["rank"] == row["rival_rank"] for row in watchlist)
    assert not table("promises")
    verdict = shell.query("from runs")[0]["verdict"]
    assert "could not be tested" in verdict and "those with most customers" in verdict


@pytest.mark.parametrize("last_launch", [date(2020, 2, 25), date(2021, 2, 20)])
def test_a_group_with_no_young_item_has_no_list(discover, shell, last_launch):
    is_early = pl.col("occurred_at").min().over("item_id") < last_launch
    log = random_log(26, items=300)
    staple = [(str(day), "staple", datetime(2020, 1, 1) + timedelta(day), 1, 'a "b"') for day in range(486)]
    log = pl.concat([log, pl.DataFrame(staple, log.schema, orient="row")])
    assert not discover(log.filter(is_early))("watchlist")
    assert "Wait for new items" in shell.query("from runs")[0]["verdict"]
    table = discover(log.filter(is_early | (pl.col("category") == "it's")), "--by", "category")
    assert {row["item_group"] for row in table("watchlist")} == {row["list"] for row in table("promises")} == {"it's"}


@pytest.mark.parametrize("seed", range(3))
def test_the_count_regression_is_that_of_statsmodels(seed):
    random = np.random.default_rng(seed)
    design = np.column_stack([np.ones(300), random.normal(size=(300, 3))])
    counts = random.poisson(random.gamma(0.5, 2 * np.exp(design @ random.normal(size=4))))
    expected = sm.GLM(counts, design, sm.families.NegativeBinomial(alpha=0.5)).fit(tol=1e-12).params
    assert fit_negative_binomial(design, counts, 0.5, np.full(4, 1e-9)) == pytest.approx(expected, abs=1e-5)
