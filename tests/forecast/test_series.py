from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from statsmodels.regression.linear_model import OLS

from tests.forecast.worlds import SUNDAY, demand, forecast, load, load_series, scores, select, table, week, weeks


def refit(value, volume, origin, lags, gap, horizon=0, window=None):
    def row(step):
        return [1, *(value[step - lag] for lag in lags), volume[step - horizon]]

    steps = range(max(*lags, origin - gap + 1 - (window or origin)), origin - gap + 1)
    steps = [step for step in steps if not np.isnan(sum(row(step)) + value[step])]
    design = np.array([row(step) for step in steps])
    columns = {"baseline": slice(-1), "search": [0, -1], "combined": slice(None)}
    return {
        model: np.array(row(origin))[kept] @ OLS(value[steps], design[:, kept]).fit().params
        for model, kept in columns.items()
    }


@pytest.mark.parametrize(("delay", "horizon", "window"), [(1, 0, None), (2, 1, 30), (0, 2, 41)])
def test_forecasts_past_and_real_match_statsmodels_across_gaps_and_week_53(shell, delay, horizon, window):
    value, volume = demand(130)
    gap, lags = delay + horizon, (delay + horizon, 5)
    value[[40, 41, 100]], volume[90], value[130 - gap :] = np.nan, np.nan, np.nan
    load_series(shell, value, bikes=volume)
    verdict = forecast(shell, "series", lags=lags, delay=delay, horizon=horizon, window=window, test_from=week(70))
    points = table(shell, "points")
    untestable = {100, 100 + gap, 105, 90 + horizon}
    assert points["period"].to_list() == [week(step) for step in range(70, 130 - gap) if step not in untestable]
    assert "3 outcomes went untested" in verdict
    for point in points.rows(named=True):
        step = (point["period"] - SUNDAY).days // 7
        expected = refit(value, volume, step, lags, gap, horizon, window)
        assert {model: point[model] for model in expected} == pytest.approx(expected, rel=1e-9)
        assert point["naive"] == value[step - gap]
        assert point["seasonal_naive"] == (None if step in (92, 93) else value[step - 52])
    coming = table(shell, "next").filter(model="combined").sort("period")
    expected = [refit(value, volume, step, lags, gap, horizon, window)["combined"] for step in range(130 - gap, 130)]
    assert coming["forecast"].to_list() == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(4))
def test_data_after_an_origin_never_changes_its_forecast(shell, seed):
    random = np.random.default_rng(seed)
    delay, horizon, origin = int(random.integers(1, 3)), int(random.integers(0, 3)), int(random.integers(60, 66))
    value, volume = demand(70, seed)
    terms = np.vstack([volume, random.poisson(20, (11 * (seed % 2), 70))])
    options = {"delay": delay, "horizon": horizon, "window": [None, 40][seed // 2], "test_from": week(58)}
    found = []
    for _ in range(2):
        load_series(shell, value, **{f"term {place}": each for place, each in enumerate(terms)})
        forecast(shell, "series", **options)
        found.append(table(shell, "points").drop("actual"))
        shell.path.unlink()
        for rest in (value[origin - delay - horizon + 1 :], terms[:, origin - horizon + 1 :]):
            rest[:] = random.normal(0, 1e6, rest.shape)
    before, after = (points.filter(pl.col("period") <= week(origin)) for points in found)
    assert before.height == origin - 57
    assert before.equals(after)
    assert found[0]["combined"][before.height] != found[1]["combined"][before.height]


def test_each_item_has_its_own_fit_and_searches(shell):
    lines = {item: demand(60, seed) for seed, item in enumerate(["007", "7", "it's"])}
    for kind, time, name, place in (("outcomes", "period", "value", 0), ("searches", "time", "volume", 1)):
        parts = [pl.DataFrame({"item_id": item, time: weeks(60), name: each[place]}) for item, each in lines.items()]
        load(shell, kind, kind, pl.concat(parts).sample(fraction=1, shuffle=True, seed=1))
    assert "Search lowers the error for 3 of" in forecast(shell, "series", lags="1")
    for item, combined in table(shell, "points").filter(period=week(59)).select("item_id", "combined").rows():
        assert combined == pytest.approx(refit(*lines[item], 59, (1,), 1)["combined"])
    assert sorted(table(shell, "next").filter("is_recommended")["item_id"]) == list(lines)


def test_constant_and_collinear_terms_change_nothing(shell):
    value, volume = demand(80)
    load_series(shell, value, a=volume, double=2 * volume + 0.1, flat=np.full(80, 0.1), nothing=np.zeros(80))
    forecast(shell, "series", query="a", test_from=week(40), window=35)
    alone = scores(shell, "rmse")
    forecast(shell, "series", test_from=week(40), window=35)
    assert scores(shell, "rmse") == pytest.approx(alone, rel=1e-9)


def test_a_constant_outcome_is_said_to_be_unbeatable(shell):
    load_series(shell, np.full(60, 0.1), a=demand(60)[1])
    assert "Search data is not shown to help" in forecast(shell, "series", many_terms=True)


def test_many_terms_finds_the_terms_that_matter_and_ignores_noise(shell):
    value, volume = demand(140)
    noise = {f"noise {place}": each for place, each in enumerate(np.random.default_rng(1).lognormal(3, 0.3, (30, 140)))}
    load_series(shell, value, signal=volume, **noise)
    assert "Search data helps" in forecast(shell, "series")
    assert scores(shell, "relative_rmse")["many_terms"] < 0.65
    assert table(shell, "terms").row(0, named=True)["query"] == "signal"
    assert "Search data helps" not in forecast(shell, "series", skip_query="signal")
    assert scores(shell, "relative_rmse")["many_terms"] < 1.05
    assert table(shell, "next").filter("is_recommended")["model"].to_list() in (["baseline"], ["naive"])


def test_a_gain_that_ends_is_said_to_have_faded(shell):
    value, volume = demand(300)
    volume[250:] = demand(50, seed=5)[1]
    load_series(shell, value, a=volume)
    assert "gain has faded" in forecast(shell, "series", lags="1", test_from=week(150))
    assert "The gain has held" in forecast(shell, "series", test_from=week(100), until=week(250))


def test_the_verdict_gives_the_gain_and_the_next_forecast(shell):
    value, volume = demand(121)
    load_series(shell, value[:120], a=volume)
    verdict = forecast(shell, "series").splitlines()[0]
    coming = table(shell, "next").row(0, named=True)
    expected = "Expect sales to be {forecast:.1f} (90% interval {lower:.1f} to {upper:.1f}) for the week from {period}."
    gain = 1 - scores(shell, "relative_rmse")["combined"]
    assert verdict.startswith(expected.format(**coming))
    assert f"Search data helps: over 59 weeks, errors were {gain:.0%} smaller (" in verdict
    assert verdict.endswith("than with past figures alone. Plan for that range, and keep the search data.")


def test_searches_that_ended_long_ago_do_not_hold_back_the_real_forecast(shell):
    value, volume = demand(200)
    value[100:] = 3 * value[100:]
    load_series(shell, value)
    forecast(shell, "series")
    alone = table(shell, "next").drop("run_id", "is_recommended", "is_rival", strict=False).sort("model")
    load(shell, "searches", "old", {"time": weeks(100), "volume": volume[:100]})
    assert "for want of the data that a forecast with search needs" in forecast(shell, "series")
    assert table(shell, "next").select(alone.columns).sort("model").equals(alone)


def test_with_several_horizons_no_forecast_ignores_a_newer_outcome(shell):
    random = np.random.default_rng(0)
    steps = random.normal(0, 1, 120)
    load_series(shell, 100 + steps.cumsum(), a=steps + random.normal(0, 0.3, 120))
    forecast(shell, "series", horizon="0,1,3")
    recommended = table(shell, "next").filter("is_recommended")
    assert recommended.select("period", "lead").rows() == [
        (week(120 + step), lead) for step, lead in enumerate([0, 1, 3, 3])
    ]


def test_a_forecast_after_an_unheard_of_jump_has_no_interval(shell):
    value, _ = demand(80)
    value[-1] *= 10
    load_series(shell, value)
    assert "jumped too far" in forecast(shell, "series").splitlines()[0]
    assert table(shell, "next")["lower"].is_null().all()


def test_an_item_that_left_the_market_is_not_forecast(shell):
    parts = [
        pl.DataFrame({"item_id": item, "period": weeks(n), "value": demand(n)[0]})
        for item, n in (("on", 90), ("off", 60))
    ]
    load(shell, "outcomes", "sales", pl.concat(parts))
    forecast(shell, "series")
    assert set(table(shell, "next")["item_id"]) == {"on"}


def test_terms_from_different_times_are_not_blamed_on_the_series(shell):
    value, volume = demand(80)
    is_early = np.arange(80) < 40
    load_series(shell, value, early=np.where(is_early, volume, np.nan), late=np.where(is_early, np.nan, volume))
    assert "'early' and 'late' have no week in common" in shell.fails("forecast", "series")


def test_coverage_and_the_real_interval_come_from_earlier_errors(shell):
    value, volume = demand(121)
    load_series(shell, value[:120], a=volume)
    forecast(shell, "series", test_from=week(60), level=0.8)
    [coming] = table(shell, "next").filter("is_recommended").rows(named=True)
    forecasts = np.append(table(shell, "points")["combined"], coming["forecast"])
    sizes = forecasts + [0.1 * value[:step].mean() for step in range(60, 121)]
    errors = (np.abs(forecasts - value[60:]) / sizes)[:-1]
    widths = [sorted(errors[:count])[-(-(count + 1) * 4 // 5) - 1] for count in range(4, 61)]
    assert scores(shell, "coverage")["combined"] == pytest.approx(np.mean(errors[4:] <= widths[:-1]))
    assert coming["model"] == "combined"
    assert coming["upper"] - coming["forecast"] == pytest.approx(widths[-1] * sizes[-1])

    load(shell, "outcomes", "more", {"period": weeks(121)[-1:], "value": value[-1:]}, "--name", "sales")
    forecast(shell, "series")
    assert table(shell, "record").select("forecast", "actual").rows() == [(coming["forecast"], value[-1])]


def test_a_backtest_sees_the_figures_known_at_each_origin(shell):
    value, volume = demand(60)
    load_series(shell, value, a=volume)
    with shell.database.write() as session:
        revision = [week(49), week(52) + timedelta(days=3)]
        session.execute("INSERT INTO store.outcomes VALUES (9, 'sales', NULL, ?, 500, ?, 'week')", revision)
    assert "figures known at the time" in forecast(shell, "series", lags="1", test_from=week(45))
    revised = np.where(np.arange(60) == 49, 500, value)
    expected = [refit(value if step < 52 else revised, volume, step, (1,), 1)["combined"] for step in range(45, 60)]
    assert table(shell, "points")["combined"].to_list() == pytest.approx(expected)
    assert table(shell, "points")["actual"][4] == 500


def test_search_weeks_that_start_on_another_day_count_where_they_end(shell):
    value, volume = demand(60)
    load_series(shell, value)
    load(shell, "searches", "mondays", {"time": [day - timedelta(days=6) for day in weeks(60)], "volume": volume})
    assert "start on another day" in forecast(shell, "series", lags="1")
    assert table(shell, "points")["combined"][-1] == pytest.approx(refit(value, volume, 59, (1,), 1)["combined"])


@pytest.mark.parametrize(("every", "season"), [("1d", 7), ("1mo", 12), ("3mo", 4)])
def test_other_frequencies_get_a_season_and_daily_searches_are_summed(shell, every, season):
    periods = pl.date_range(date(2005, 2, 1), date(2025, 1, 1), every, eager=True)[:51]
    days = pl.date_range(periods[0], periods[-1], closed="left", eager=True)
    daily = np.random.default_rng(0).poisson(30, len(days))
    volume = np.add.reduceat(daily, days.search_sorted(periods[:-1]).to_numpy().astype(int))
    value = demand(50)[0] + volume
    load(shell, "outcomes", "sales", {"period": periods[:-1], "value": value})
    load(shell, "searches", "daily", {"time": days, "volume": daily})
    lags = (1, season)
    forecast(shell, "series", lags=lags)
    assert table(shell, "points")["seasonal_naive"][-1] == value[49 - season]
    assert table(shell, "points")["combined"][-1] == pytest.approx(refit(value, volume, 49, lags, 1)["combined"])
    assert table(shell, "next")["period"].unique().to_list() == [periods[-1]]


def test_what_cannot_be_forecast_gets_a_message(shell):
    value, volume = demand(40)
    value[7] = 0
    load_series(shell, value, a=volume)
    for arguments, code, message in [
        ("--log", 1, f"{week(7)} is 0, which has no logarithm. Add --log-shift 1"),
        ("--delay 2 --lags 1", 2, "Use --lags of 2 or more"),
        ("--horizon 1 --lags 1", 2, "not yet known"),
        ("--lags 35", 1, "too short"),
        ("--lags 300", 1, "too short"),
        ("--delay 300", 1, "too short"),
        ("--window 4", 2, "--window 4 is too short"),
        ("--query b", 1, "no search term 'b'"),
        ("--test-from 2030-01-01", 1, "runs past the data"),
        ("--url-pattern (", 2, "not a regular expression"),
    ]:
        assert message in " ".join(shell.fails("forecast", "series", *arguments.split(), code=code).split())
    assert select(shell, "FROM runs").is_empty()
    shell("forecast", "series", "--log", "--log-shift", 1)


def test_outcome_weeks_that_restart_each_january_are_refused(shell):
    periods = [date(year, 1, 1) + timedelta(weeks=number) for year in (2018, 2019) for number in range(53)]
    load(shell, "outcomes", "sales", {"period": periods, "value": demand(106)[0]}, "--dated", "start")
    assert "Monday 2018-01-01 and Tuesday 2019-01-01" in shell.fails("forecast", "series")
