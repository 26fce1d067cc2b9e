"""Awkward histories each get a right answer or a clear error."""

from datetime import date

import numpy as np
import polars as pl
import pytest

from benchmarks import diffusion_worlds
from workbench.analyses.diffusion import read
from workbench.errors import DataError, UsageError

SIZE = 400


@pytest.fixture(scope="module")
def world():
    return diffusion_worlds.nobody(np.random.default_rng(0), SIZE)


@pytest.fixture(scope="module")
def adopted(world):
    return world.spread(np.random.default_rng(0), 1.5, 12)


def test_options_that_leave_nothing_to_fit(load, world, adopted, monkeypatch):
    frames = world.frames(adopted)
    strangers = frames["transactions"].head(30).with_columns(person_id="x" + pl.col("person_id"), item_id=pl.lit("far"))
    fad = frames["transactions"].with_columns(item_id=pl.lit("fad"), occurred_at=date(2020, 3, 15))
    frames["transactions"] = pl.concat([frames["transactions"], strangers, fad])
    file = load(frames | {"items": pl.DataFrame({"item_id": ["unsold"]})})
    refused = {
        "fewer than two whole years": {"item": "thing", "period": "year"},
        "Nobody adopted 'unsold'": {"item": ["thing", "unsold"]},
        "Nobody adopted 'thing' before 2019": {"item": "thing", "until": "2019-01-01"},
        "30 people adopted 'far', but none is in the network": {"item": "far"},
        "in the same month": {"item": "fad"},
        "runs past the data": {"item": "thing", "until": "2022-01-01"},
        "limit of 1,000": {"item": "thing", "period": "month", "from_": "1900-01-01"},
    }
    for message, options in refused.items():
        with pytest.raises(DataError, match=message):
            file.run("diffusion", **options)
    with pytest.raises(UsageError, match="dated by the month"):
        file.run("diffusion", period="week")
    monkeypatch.setattr(read, "MOST_CELLS", SIZE * 12)
    with pytest.raises(DataError, match="fewer items"):
        file.run("diffusion", item=["thing", "fad"])


def test_perfect_predictors(load, world, adopted):
    frames, never = world.frames(adopted), np.flatnonzero(np.isinf(adopted))
    frames["people"] = frames["people"].with_columns(
        is_customer=np.isfinite(adopted),
        joined=pl.Series(np.where(np.isfinite(adopted), adopted, np.nan)).fill_nan(None),
        town=np.where(np.isin(np.arange(SIZE), never[:20]), "closed", "open"),
        planet=pl.lit("earth"),
    )
    file = load(frames)
    for trait in ("is_customer", "joined"):
        with pytest.raises(DataError, match=f"'{trait}' tells adopters from the others perfectly"):
            file.run("diffusion", traits=trait)
    run = file.run("diffusion", traits=["town", "planet"])
    assert run.table("effects")["standard_error"].max() < 2
    closed = run.table("people").filter(pl.col("person_id").is_in([f"p{each:07}" for each in never[:20]]))
    assert 0.02 < closed["chance"].mean() / run.table("people")["chance"].mean() < 0.5

    certain = np.where(np.arange(SIZE) < 2, 0, np.inf)
    for month in range(1, 12):
        certain[np.isinf(certain) & (world.ties @ (certain < month) > 0)] = month
    with pytest.raises(DataError, match="Exposure predicts adoption perfectly"):
        load(world.frames(certain), "certain").run("diffusion")


def test_a_network_that_tells_nothing(load, world, adopted):
    frames = world.frames(adopted)
    ids = frames["people"].head(60)
    everyone = ids.rename({"person_id": "source"}).join(ids.rename({"person_id": "target"}), how="cross")
    with pytest.raises(DataError, match="never differed"):
        load({"edges": everyone, "transactions": frames["transactions"]}).run("diffusion")


def test_everyone_adopts_in_the_end(load, world, adopted):
    run = load(world.frames(np.minimum(adopted, 12))).run("diffusion")
    assert run.table("people")["chance"].null_count() == SIZE
    # The last month, in which all who were left adopted, says nothing of who goes first.
    earlier = load(world.frames(adopted), "earlier").run("diffusion")
    assert run.table("effects")["estimate"].to_list() == pytest.approx(earlier.table("effects")["estimate"].to_list())
    assert run.table("curve").filter("is_forecast")["bass"].sum() == 0


def test_a_stray_date_sets_no_period_and_a_missing_export_is_refused(load, world, adopted):
    frames = world.frames(adopted)
    days = pl.date_range(date(2020, 1, 1), date(2020, 12, 31), eager=True)
    daily = pl.DataFrame({"person_id": "p0000001", "item_id": "bread", "occurred_at": days})
    stray = pl.DataFrame({"person_id": "p0000002", "item_id": "thing", "occurred_at": [date(1900, 1, 1)]})
    log = pl.concat([frames["transactions"], daily, stray])
    file = load(frames | {"transactions": log.filter(pl.col("occurred_at").dt.month() != 6)})
    with pytest.raises(DataError, match="--allow-holes"):
        file.run("diffusion", item="thing")
    run = file.run("diffusion", item="thing", allow_holes=True, until="2020-12-20", period="month")
    assert run.run.dates == {"from": "2020-01-01", "until": "2020-12-01"}
    assert "cut short" in " ".join(run.notes)
    first = run.table("people").filter(person_id="p0000002").row(0, named=True)
    assert (first["adopted_on"], first["exposure"]) == (date(1900, 1, 1), None)


def test_categories_and_the_curve(load, world, adopted):
    run = load(world.frames(adopted)).run("diffusion")
    times = adopted[np.isfinite(adopted)]
    scores = (times - times.mean()) / times.std()
    counts = dict(run.table("people")["category"].value_counts().rows())
    assert counts["laggard"] == (scores > 1).sum()
    assert counts["early_majority"] == ((scores > -1) & (scores <= 0)).sum()
    assert counts["non_adopter"] == SIZE - len(times)
    curve = run.table("curve")
    assert curve["adopters"].to_list() == [*np.bincount(times.astype(int)), *[None] * 4]
    assert curve["hazard"][3] == pytest.approx((adopted == 3).sum() / (adopted >= 3).sum())


def test_the_sample_has_one_product_that_spread_and_one_that_only_looks_so(sample):
    assert "It looks as if board_game spread" in sample("diffusion", "--item", "board_game").err
    assert "no clear sign that rain_barrel" in sample("diffusion", "--item", "rain_barrel").err
    assert sample.query("SELECT lower FROM latest.diffusion_effects WHERE control = 'raw'")[0]["lower"] > 1
    assert "1 most adopted of 2 items" in sample("diffusion", "--category", "home", "--most-items", 1).err
