import numpy as np
import polars as pl
import pytest

from tests.forecast.worlds import demand, forecast, load, load_series, scores, select, table, week, weeks


def recommended(shell):
    return table(shell, "next").filter("is_recommended").sort("period", "item_id")


def yearly(count, seed=0):
    """A pattern that repeats every 52 weeks, around 200, and its noise."""
    random = np.random.default_rng(seed)
    return 200 + np.resize(random.normal(0, 15, 52), count), random.normal(0, 3, count)


@pytest.mark.parametrize("origin", [0, -200], ids=["positive", "signed"])
def test_the_baseline_learns_the_calendar_and_a_calendar_term_gets_no_credit(shell, origin):
    pattern, noise = yearly(312)
    load_series(shell, origin + pattern + noise, calendar=pattern + np.random.default_rng(1).normal(0, 9, 312))
    assert "Search data is not shown to help" in forecast(shell, "series")
    assert scores(shell, "rmse")["baseline"] < 1.4 * noise.std()
    assert "Search data may help" in forecast(shell, "series", lags="1,2")


def test_sparse_counts_are_forecast_without_bias(shell):
    counts = np.random.default_rng(0).poisson(0.7, 300).astype(float)
    load_series(shell, counts)
    forecast(shell, "series")
    assert table(shell, "points")["baseline"].mean() == pytest.approx(counts.mean(), rel=0.1)


def test_a_series_that_goes_negative_during_the_test_is_followed(shell):
    value = 100 - np.arange(130) + np.random.default_rng(0).normal(0, 1, 130)
    load_series(shell, value)
    forecast(shell, "series")
    assert table(shell, "next").filter(model="baseline")["forecast"][0] == pytest.approx(-30, abs=4)


@pytest.mark.parametrize(("freaks", "options"), [([0], {}), ([0, 0], {"log": True, "log_shift": 1}), ([9000], {})])
def test_a_freak_figure_a_year_ago_does_not_become_the_forecast(shell, freaks, options):
    pattern, noise = yearly(261)
    value = (pattern + noise)[:260]
    value[209 - len(freaks) : 209] = freaks
    load_series(shell, value)
    forecast(shell, "series", **options)
    assert table(shell, "next")["forecast"].to_list() == pytest.approx([pattern[260]] * 3, rel=0.3)


def test_a_zero_that_comes_every_year_is_forecast(shell):
    value = sum(yearly(260))
    value[::52] = 0
    load_series(shell, value)
    forecast(shell, "series")
    assert recommended(shell)["forecast"][0] < 40


def test_intervals_hold_at_the_peak_as_in_the_trough(shell):
    random = np.random.default_rng(0)
    level = 100 * np.exp(2 * np.sin(np.arange(325) * 2 * np.pi / 52))
    lines = {"peak": 325, "trough": 299}
    parts = [
        pl.DataFrame({"item_id": item, "period": weeks(325)[-n:], "value": level[:n] * random.lognormal(0, 0.1, n)})
        for item, n in lines.items()
    ]
    load(shell, "outcomes", "cases", pl.concat(parts))
    forecast(shell, "series")
    shares = recommended(shell).select((pl.col("upper") - pl.col("lower")) / 2 / pl.col("forecast")).to_series()
    # The noise alone needs 1.645 × 0.1 of the level.
    assert shares.is_between(0.12, 0.45).all()


def test_one_model_is_recommended_along_a_path(shell):
    load_series(shell, 100 + np.random.default_rng(3).normal(0, 1, 120).cumsum())
    forecast(shell, "series", horizon="0,1,2,3,4,5")
    assert recommended(shell)["lead"].to_list() == list(range(6))
    assert recommended(shell)["model"].n_unique() == 1


def test_a_terms_origin_and_unit_do_not_matter(shell):
    value, volume = demand(70)
    load_series(shell, value, counts=volume, z_scores=(volume - 50) / 7)
    found = []
    for term in ("counts", "z_scores"):
        forecast(shell, "series", query=term, many_terms=True, test_from=week(55))
        found.append(table(shell, "points").select("combined", "many_terms").to_numpy())
    assert found[0] == pytest.approx(found[1], rel=1e-8)


def test_a_term_that_is_the_outcome_is_refused(shell):
    value, volume = demand(70)
    load_series(shell, value, copy=((value - 90) / 4).round(2), real=volume)
    assert "'copy' is the outcome itself" in shell.fails("forecast", "series")
    assert "Search data helps" in forecast(shell, "series", skip_query="copy")


def test_regressors_take_the_credit_that_search_would_have_had(shell):
    random = np.random.default_rng(0)
    promotion = np.append(random.random(120) < 0.3, True).astype(float)
    load_series(
        shell, (100 + 50 * promotion + random.normal(0, 2, 121))[:120], ads=20 * promotion + random.poisson(30, 121)
    )
    load(shell, "outcomes", "promotion", {"period": weeks(120), "value": promotion[:120]})
    assert "Search data helps" in forecast(shell, "series", series="sales")
    said = forecast(shell, "series", regressors="promotion")
    assert "Search data is not shown to help" in said
    assert f"lack a value for {week(120)}" in said

    load(shell, "outcomes", "plan", {"period": [week(120)], "value": [1]}, "--name", "promotion")
    forecast(shell, "series", regressors="promotion")
    assert recommended(shell)["forecast"][0] == pytest.approx(150, abs=3)
    planned = int(np.flatnonzero(promotion[:120])[-1])
    forecast(shell, "series", regressors="promotion", as_of=week(planned))
    assert recommended(shell).select("period", "forecast").row(0) == (week(planned), pytest.approx(150, abs=3))
    assert "is the series to forecast" in shell.fails(
        "forecast", "series", "--series", "sales", "--regressors", "sales", code=2
    )


def test_regions_keep_their_terms_apart_and_a_term_that_ended_is_left_out(shell):
    outcomes, searches = [], []
    for seed, region in enumerate("AB"):
        value, volume = demand(81, seed)
        outcomes.append(pl.DataFrame({"item_id": region, "period": weeks(80), "value": value[:80]}))
        terms = {"signal": volume, "loud": 100 * demand(81, seed + 5)[1], "ended": volume[:60] % 7}
        searches += [
            pl.DataFrame({"item_id": region, "query": term, "time": weeks(len(each)), "volume": each})
            for term, each in terms.items()
        ]
    load(shell, "outcomes", "sales", pl.concat(outcomes))
    load(shell, "searches", "terms", pl.concat(searches))
    assert "'ended' are left out" in forecast(shell, "series")
    assert table(shell, "items")["relative_rmse"].max() < 0.7
    assert recommended(shell)["model"].to_list() == ["combined"] * 2


def test_quantiles_come_in_the_hubs_format_and_are_scored_by_their_pinball_loss(shell):
    value = demand(90)[0]
    load_series(shell, value)
    forecast(shell, "series", level="0.8,0.5", horizon="0,1", log=True, lags="2", test_from=week(50))
    hub = pl.read_csv(shell("query", "forecast_quantiles", "--format", "csv").out.encode(), try_parse_dates=True)
    assert hub["output_type_id"].to_list() == [0.1, 0.25, 0.5, 0.75, 0.9] * 2
    assert hub.select("reference_date", "target", "horizon").unique().sort("horizon").rows() == [
        (week(90), "sales", horizon) for horizon in (0, 1)
    ]
    assert (week(92) - hub["target_end_date"][-1]).days == 1
    assert hub["value"].gather([0, 2, 4]).to_list() == pytest.approx(
        recommended(shell).select("lower", "forecast", "upper").row(0)
    )

    errors, losses = np.diff(np.log(value))[49:], []
    for count in range(4, 40):
        wide, narrow = (np.sort(np.abs(errors[:count]))[-(-(count + 1) * tenths // 10) - 1] for tenths in (8, 5))
        misses, chances = errors[count] - np.array([-wide, -narrow, 0, narrow, wide]), np.array([10, 25, 50, 75, 90])
        losses.append(2 * np.mean(misses * (chances / 100 - (misses < 0))))
    [[wis]] = select(shell, "SELECT wis FROM latest.forecast_models WHERE model = 'naive' AND lead = 0").rows()
    assert wis == pytest.approx(np.mean(losses))


def test_a_slight_loss_is_not_called_worse(shell):
    random, cells = np.random.default_rng(0), (150, 160)
    labels = {"item_id": np.arange(150).repeat(160).astype(str), "period": weeks(160) * 150}
    load(shell, "outcomes", "sales", labels | {"value": random.normal(100, 5, cells).ravel()})
    load(shell, "searches", "noise", labels | {"volume": random.normal(100, 5, cells).ravel()})
    assert "Search data is not shown to help" in forecast(shell, "series", lags="1")
    assert scores(shell, "p_value")["combined"] > 0.95
