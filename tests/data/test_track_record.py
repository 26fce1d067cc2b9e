"""Lists are made on the first part of a log, and scored once the rest is imported."""

from datetime import date

import polars as pl
import pytest

import workbench

CUT, DUE = date(2024, 7, 1), date(2024, 10, 1)
WHEN = pl.col("occurred_at")


@pytest.fixture
def cut(sample):
    """The sample's file without its transactions from the cut on, and all of them."""
    file = workbench.open(sample.path, threads=1)
    log = file.query("SELECT person_id, item_id, occurred_at, amount FROM transactions WHERE NOT is_return")
    file.import_frame("transactions", log.filter(WHEN < CUT), replace=True)
    return file, log


def record(file, run):
    return file.query(f"FROM track_record WHERE run_id = {run.run_id} ORDER BY list").rows(named=True)


def test_a_list_is_scored_once_the_data_covers_it_and_a_backtest_never(cut, sample):
    file, log = cut
    options = {"item": "meal_kit", "without_network": True, "cut_offs": 1}
    run = file.run("target", split="-3m", **options)
    people, rival = run.table("people").head(200), run.table("rival_list")
    period = log.filter(WHEN >= CUT, WHEN < DUE)
    # Neither a stray late row nor the last month without the middle one covers the period.
    stray = period.head(1).with_columns(occurred_at=WHEN.dt.offset_by("100d"))
    for part in (pl.concat([period.filter(WHEN.dt.month() == 7), stray]), period.filter(WHEN.dt.month() == 9)):
        file.import_frame("transactions", part, on_overlap="append")
        assert [(row["status"], row["delivered"]) for row in record(file, run)] == [("waiting", None)]
    file.import_frame("transactions", log, replace=True)

    buyers = set(period.filter(item_id="meal_kit")["person_id"])
    delivered, theirs = (len(buyers & set(each["person_id"])) for each in (people, rival))
    [row] = record(file, run)
    assert (row["starts_on"], row["due_on"], row["listed"], rival.height) == (CUT, DUE, 200, 200)
    assert (row["delivered"], row["rival_result"]) == (delivered, theirs) and delivered != theirs
    assert row["promised"] == pytest.approx(people["score"].sum())

    assert "stale" not in sample("query", "track_record").err

    backtest = file.run("target", split="2024-04-01", until=str(CUT), **options)
    assert record(file, backtest) == []
    line = f"and delivered {delivered}, against {theirs} for {row['rival']}."
    assert sum(line in note for note in backtest.notes) == 1
    assert len(sample("query", "track_record", "--param", "command=target").out.splitlines()) == 2
    sample("report", "--output", "report.md")
    answer = (sample.folder / "report.md").read_text().partition("## 2. Did earlier promises come true?")[2]
    assert line in answer and f"delivered {delivered / row['promised']:.0%} of what it promised" in answer


def test_a_watchlist_is_scored_by_the_cohorts_when_it_falls_due(cut):
    file, log = cut
    run = file.run("discover", repeats=20)
    file.import_frame("transactions", log, replace=True)
    [row] = record(file, run)
    cohorts = file.query(f"FROM item_cohorts('2020-01-01', '{row['due_on']}', tail_months := 0)")
    watched = run.table("watchlist").join(cohorts.select("item_id", "is_success"), "item_id")
    hits = [watched.filter(pl.col(rank) <= row["listed"])["is_success"].sum() for rank in ("rank", "rival_rank")]
    assert [row["delivered"], row["rival_result"]] == hits and min(hits) > 0


def test_a_seed_plan_is_scored_by_its_item_or_says_why_not(cut):
    file, log = cut
    options = {
        "network": "town",
        "model": "cascade",
        "probability": 0.02,
        "policy": "degree,random",
        "count": 5,
        "draws": 10,
    }
    blind, named = file.run("seed", **options), file.run("seed", item="meal_kit", horizon=92, **options)
    file.import_frame("transactions", log, replace=True)
    [row] = record(file, blind)
    assert row["status"] == "unscorable" and "--item" in row["note"]
    firsts = log.filter(item_id="meal_kit").group_by("person_id").agg(WHEN.min())
    [row] = record(file, named)
    assert (row["delivered"], row["rival_result"]) == (firsts.filter(WHEN >= CUT, WHEN < DUE).height, None)


def test_forecasts_share_the_record(shell):
    shell.load("people", "people", "person_id\na\n")
    file = workbench.open(shell.path, threads=1)
    weeks = pl.date_range(date(2021, 1, 4), date(2024, 1, 1), "1w", eager=True)
    sales = pl.DataFrame({"period": weeks}).with_columns(value=100 + pl.int_range(pl.len()) * 37 % 11)
    file.import_frame("outcomes", sales.head(-1), name="sales")
    run = file.run("forecast series")
    file.import_frame("outcomes", sales.tail(1), name="sales")
    made = run.table("next").filter(period=weeks[-1])
    [row] = record(file, run)
    expected = made.filter("is_recommended")["forecast"][0], made.filter("is_rival")["forecast"][0], sales["value"][-1]
    assert (row["promised"], row["rival_result"], row["delivered"]) == expected
    assert sum("1 earlier forecast of sales missed by" in note for note in file.run("forecast series").notes) == 1
