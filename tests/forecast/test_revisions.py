from datetime import timedelta

import numpy as np
import polars as pl
import pytest

from tests.forecast.worlds import demand, forecast, load, load_series, select, table, week, weeks

SHARES = np.array([0.1, 0.4, 0.7, 0.9, 0.97])
FINAL = 10 * demand(110)[0]


def export(known, shares=SHARES):
    """The figures for the first `known` weeks, as they stood when those were over."""
    value = FINAL[:known].copy()
    value[-len(shares) :] *= shares[::-1]
    return pl.DataFrame({"period": weeks(known), "value": value})


def load_vintages(shell, vintages, name="cases"):
    parts = [rows.with_columns(known_at=pl.lit(day)) for day, rows in vintages.items()]
    load(shell, "outcomes", name, pl.concat(parts), "--name", "cases")


def results(shell):
    return [table(shell, name).drop("run_id", strict=False) for name in ("next", "points", "completed")]


@pytest.mark.parametrize("spacing", [1, 2])
def test_growing_figures_are_completed_and_only_mature_ones_are_scored(shell, spacing):
    load_vintages(shell, {week(known): export(known) for known in range(88, 101, spacing)})
    assert "10% of its final value" in forecast(shell, "series")
    completed = table(shell, "completed").sort("period")
    assert completed["estimate"].to_list() == pytest.approx(FINAL[95:100])
    assert completed["is_mature"].to_list() == [True] + [False] * 4
    assert table(shell, "next").filter(model="naive")["forecast"][0] == pytest.approx(FINAL[99])
    points = table(shell, "points")
    assert points["period"].max() == week(96 - spacing)
    assert (points["naive"] / points["actual"]).min() > 0.7


def test_a_weekly_job_needs_no_dates(shell):
    for known in range(97, 101):
        load(shell, "outcomes", f"to{known}", export(known), "--name", "cases")
    forecast(shell, "series")
    assert table(shell, "completed").sort("period")["estimate"].to_list() == pytest.approx(FINAL[95:100])


def test_uneven_reporting_widens_the_interval(shell):
    widths = []
    for spread in (0, 0.4):
        speeds = np.random.default_rng(0).lognormal(0, spread, 101)
        load_vintages(shell, {week(known): export(known, SHARES ** speeds[known]) for known in range(94, 101)})
        forecast(shell, "series")
        coming = table(shell, "next").filter(model="naive").row(0, named=True)
        widths.append(coming["upper"] / coming["forecast"] - 1)
        shell.path.unlink()
    assert widths[1] > 1.2 * widths[0]


def test_too_few_revisions_are_named_in_the_verdict(shell):
    load_vintages(shell, {week(known): export(known) for known in (99, 100)})
    verdict = forecast(shell, "series").splitlines()[0]
    assert "recent figures may still be revised" in verdict
    assert table(shell, "next")["lower"].is_null().all()


def test_a_correction_or_a_new_base_is_no_growth(shell):
    vintages = {week(known): export(known, np.ones(1)) for known in range(94, 101)}
    for known in (98, 99, 100):
        vintages[week(known)] = vintages[week(known)].with_columns(pl.col("value") * 1.2)
    vintages[week(95)][94, "value"] = 3
    load_vintages(shell, vintages)
    assert "revised" not in forecast(shell, "series").splitlines()[0]
    assert table(shell, "completed").is_empty()


def test_figures_that_have_since_matured_are_not_completed_again(shell):
    vintages = {week(known): export(known) for known in range(94, 101)}
    load_vintages(shell, vintages | {week(109): export(100, np.ones(1))})
    forecast(shell, "series")
    assert table(shell, "next").filter(model="naive")["forecast"][0] == pytest.approx(FINAL[99])


def test_early_in_the_week_figures_are_compared_with_those_of_earlier_weeks_then(shell):
    later = {week(known) + timedelta(days=4): export(known, SHARES**0.5) for known in range(94, 100)}
    load_vintages(shell, {week(known): export(known) for known in range(94, 101)} | later)
    forecast(shell, "series")
    assert table(shell, "next").filter(model="naive")["forecast"][0] == pytest.approx(FINAL[99])


def test_a_replay_gives_what_the_run_of_that_day_gave(shell):
    volume = demand(110)[1]
    load_vintages(shell, {week(known): export(known) for known in range(90, 96)})
    load(shell, "searches", "early", {"time": weeks(95), "query": "a", "volume": volume[:95]})
    forecast(shell, "series")
    then = results(shell)
    load_vintages(shell, {week(known): export(known, SHARES / 2) for known in range(96, 101)}, "later")
    load(shell, "searches", "late", {"time": weeks(110)[95:], "query": "a", "volume": volume[95:]})
    forecast(shell, "series", as_of=week(95))
    assert all(one.equals(other) for one, other in zip(then, results(shell), strict=True))
    dates = select(shell, "SELECT dates ->> 'as_of', cut_off FROM runs ORDER BY run_id").row(-1)
    assert dates == (str(week(95)), week(95))
    assert "No figure of 'cases' was known" in shell.fails("forecast", "series", "--as-of", week(3))

    load_vintages(shell, {week(110): export(110)}, "last")
    assert select(shell, "FROM forecast_record WHERE is_recommended ORDER BY run_id")["is_replay"].to_list() == [0, 1]


def test_a_forecast_is_not_scored_against_a_figure_that_is_still_growing(shell):
    load_vintages(shell, {week(known): export(known) for known in range(90, 96)})
    forecast(shell, "series")
    for known, scored in ((99, []), (100, [pytest.approx(0.97 * FINAL[95])])):
        load_vintages(shell, {week(known): export(known)}, f"to{known}")
        assert select(shell, "FROM forecast_record WHERE is_recommended")["actual"].to_list() == scored


def test_intervals_that_failed_are_named_in_the_verdict(shell):
    value = demand(90)[0]
    load_series(shell, value[:80])
    forecast(shell, "series", horizon=5)
    load(shell, "outcomes", "more", {"period": weeks(90)[80:], "value": 2 * value[80:]}, "--name", "sales")
    assert "Do not rely on it: only 0 of 6 past ranges held" in forecast(shell, "series").splitlines()[0]


@pytest.mark.parametrize(("exports", "is_real"), [((189, 190), True), ((189, 190), False), ((190,), True)])
def test_search_stands_in_for_figures_that_cannot_yet_be_completed(shell, exports, is_real):
    """On finished figures this series needs no search: its last value says more than the noisy volume does."""
    random = np.random.default_rng(0)
    final = 1000 * np.exp(np.sin(np.arange(200) / 24)) * random.lognormal(0, 0.03, 200)
    vintages = {}
    for known in exports:
        value = final[:known] * np.append(np.ones(known - len(SHARES)), SHARES[::-1])
        vintages[week(known)] = pl.DataFrame({"period": weeks(known), "value": value})
    load_vintages(shell, vintages)
    volume = (final if is_real else 1000) * random.lognormal(0, 0.15, 200)
    load(shell, "searches", "terms", {"time": weeks(191), "query": "fever", "volume": volume[:191]})
    said = forecast(shell, "series")
    [coming] = table(shell, "next").filter("is_recommended")["forecast"]
    assert ("comes from search data alone" in said) == is_real
    assert (coming == pytest.approx(final[190], rel=0.3)) == is_real
