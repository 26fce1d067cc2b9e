import polars as pl
import pytest

from tests.forecast.worlds import forecast, load, scores, table

pytestmark = pytest.mark.real_data


@pytest.fixture
def data(shared):
    return shared / "data" / "search"


def test_flu(shell, shared, data):
    shell("import", "outcomes", data / "flu_ili.csv", "--name", "ili")
    shell("import", "searches", data / "flu_search.csv")
    settings = pl.read_csv(shared / "expected/forecast/flu.csv").partition_by(
        "test_from", "until", "delay", as_dict=True
    )
    for (start, until, delay), expected in settings.items():
        options = {"delay": delay, "lags": (delay, delay + 1), "test_from": start, "until": until}
        verdict = forecast(shell, "series", series="ili", query="flu_trends", train_from="2003-09-28", **options)
        found = table(shell, "models").tail(3).select("n", "correlation", "rmse", "mae")
        assert found.to_numpy() == pytest.approx(expected[found.columns].to_numpy(), abs=1e-5)
        assert ("Search data helps" in verdict or "Search data may help" in verdict) == (start < "2010")


def test_films(shell, shared, data):
    for kind, name in (("items", "films"), ("outcomes", "film_revenue"), ("searches", "film_views")):
        shell("import", kind, data / f"{name}.csv")
    shell("forecast", "launch", "--traits", "screens", "--log-traits", "screens", "--lead", "1,7,14,28")
    expected = pl.read_csv(shared / "expected/forecast/films.csv").drop("model")
    found = table(shell, "models").filter(pl.col("model") != "naive")[expected.columns]
    assert found.to_numpy() == pytest.approx(expected.to_numpy(), abs=1e-5)


def test_autos(shell, data):
    autos = pl.read_csv(data / "autos.csv").rename({"month": "date"})
    load(shell, "outcomes", "autos", autos.select("date", value="sales"))
    load(
        shell,
        "searches",
        "terms",
        autos.drop("sales").unpivot(index="date", variable_name="query", value_name="volume"),
    )
    forecast(shell, "series", log=True, lags="1,12", test_from="2005-06")
    errors = scores(shell, "mae")
    assert [round(errors[model], 4) for model in ("baseline", "search", "combined")] == [0.0634, 0.1064, 0.0567]
    # From 2008 the paper's baseline is worse than the naive model.
    assert "but is not shown to beat repeating the last figure" in forecast(shell, "series", log=True, lags="1,12")


def test_billboard(shell, data):
    songs = pl.read_csv(data / "billboard_2009.csv")
    ranks = songs.select("date", item_id=pl.concat_str("title", "artist"), value="rank")
    load(shell, "outcomes", "hot100", ranks, "--dated", "start")
    assert "With no search data, over 13 charts" in forecast(shell, "chart", test_from="2009-06", until="2009-09")
    assert round(scores(shell, "correlation")["baseline"], 3) == 0.824


def test_many_terms_on_flu(shell, data):
    shell("import", "outcomes", data / "flu_ili.csv")
    shell("import", "searches", data / "flu_terms.csv")
    forecast(shell, "series", window=104, test_from="2009-03-29", until="2015-07-12")
    assert scores(shell, "n")["many_terms"] == 328
    assert scores(shell, "relative_to_naive")["many_terms"] <= 0.70
