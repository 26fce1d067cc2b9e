from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from scipy.stats import rankdata
from statsmodels.regression.linear_model import OLS

from tests.forecast.worlds import forecast, load, select, table, week


def test_launches_match_a_refit_without_each_item_in_each_group(shell):
    random = np.random.default_rng(0)
    ids = [f"f{number:02}" for number in range(41)]
    releases = [date(2020, 1, 1) + timedelta(days=9 * number) for number in range(41)]
    screens, daily, is_sequel = random.integers(1, 900, 41), random.poisson(30, (41, 20)), np.arange(41) % 2 == 0
    revenue = (screens * random.lognormal(5, 1, 41)).round()
    kinds = np.where(is_sequel, "sequel", "new")
    load(shell, "items", "films", {"item_id": ids, "released_on": releases, "screens": screens, "kind": kinds})
    load(shell, "outcomes", "opening", {"item_id": ids[:40], "period": releases[:40], "value": revenue[:40]})
    rows = [
        (ids[item], releases[item] - timedelta(days=back), daily[item, back])
        for item in range(41)
        for back in range(20)
        if (item, back) != (1, 9)
    ]
    load(shell, "searches", "views", pl.DataFrame(rows, ["item_id", "time", "volume"], orient="row"))
    verdict = forecast(shell, "launch", log_traits="screens", lead="7,100", by="kind")
    assert "1 item went untested" in verdict
    assert "Too few launches have searches 100 days before" in verdict

    design = np.column_stack([np.ones(41), np.log(screens), np.log1p(daily[:, 7:14].sum(axis=1))])
    found = dict(table(shell, "points").select("item_id", "combined").rows())
    found |= dict(table(shell, "next").filter(model="combined").select("item_id", "forecast").rows())
    expected = {}
    for item in set(range(41)) - {1}:
        peers = [other for other in range(40) if other not in (1, item) and is_sequel[other] == is_sequel[item]]
        expected[ids[item]] = np.exp(design[item] @ OLS(np.log(revenue[peers]), design[peers]).fit().params)
    assert found == pytest.approx(expected)
    assert table(shell, "points")["actual"].to_list() == np.delete(revenue[:40], 1).tolist()
    counts = table(shell, "models").filter(model="search").select("segment", "n").rows()
    assert counts == [(None, 39), ("new", 19), ("sequel", 20)]

    ordered = table(shell, "time_order").filter(model="combined", segment="sequel").row(0, named=True)
    sequels, logs = np.flatnonzero(is_sequel[:40]), np.log(revenue)
    fits = [OLS(logs[sequels[:count]], design[sequels[:count]]).fit().params for count in range(7, 20)]
    errors = [design[item] @ fit - logs[item] for item, fit in zip(sequels[7:], fits, strict=True)]
    assert (ordered["n"], ordered["mae"]) == (13, pytest.approx(np.abs(errors).mean()))

    assert "is text" in shell.fails("forecast", "launch", "--log-traits", "kind")
    assert "Too few launches" in shell.fails("forecast", "launch", "--by", "screens")
    load(shell, "outcomes", "late", {"item_id": ids[40:], "period": releases[40:], "value": [7.0]}, "--name", "opening")
    said = forecast(shell, "launch", lead=7)
    first_note = said.splitlines()[1]
    assert "than with the average launch alone" in said
    assert "traits such as 'screens' and 'kind'" in first_note
    assert table(shell, "models").filter(model="baseline")["correlation"].to_list() == [None]
    assert table(shell, "record").select("item_id", "actual").rows() == [("f40", 7)]


def test_a_launch_is_recommended_from_the_lead_whose_searches_are_in(shell):
    random = np.random.default_rng(0)
    ids, interest = [f"f{number}" for number in range(31)], random.lognormal(5, 1, 31).round()
    releases = [date(2020, 1, 1) + timedelta(days=9 * number) for number in range(31)]
    load(shell, "items", "films", {"item_id": ids, "released_on": releases})
    revenue = (interest * random.lognormal(0, 0.2, 31))[:30]
    load(shell, "outcomes", "opening", {"item_id": ids[:30], "period": releases[:30], "value": revenue})
    rows = [
        (ids[item], releases[item] - timedelta(days=back), interest[item])
        for item in range(31)
        for back in range(7 if item == 30 else 1, 15)
    ]
    load(shell, "searches", "views", pl.DataFrame(rows, ["item_id", "time", "volume"], orient="row"))
    forecast(shell, "launch", lead="1,7")
    assert table(shell, "next").filter("is_recommended").select("model", "lead").rows() == [("combined", 7)]


def test_chart_ranks_match_a_refit_on_published_charts(shell):
    random = np.random.default_rng(0)
    charts = [{f"s{song}": rank + 1 for rank, song in enumerate(random.permutation(12)[:8])} for _ in range(30)]
    volume = [{f"s{song}": int(random.integers(10)) for song in range(12)} for _ in range(31)]
    for kind, time, name, each_week in (
        ("outcomes", "period", "value", charts),
        ("searches", "time", "volume", volume),
    ):
        rows = [(song, week(step), value) for step, each in enumerate(each_week) for song, value in each.items()]
        load(shell, kind, kind, pl.DataFrame(rows, ["item_id", time, name], orient="row"))
    forecast(shell, "chart")

    def design(target):
        songs = sorted(charts[target - 2])
        searched = [rankdata([-volume[step][song] for song in songs]) for step in (target - 1, target - 2)]
        return np.column_stack([np.ones(8), [charts[target - 2][song] for song in songs], *searched])

    for target, name, column in ((29, "points", "combined"), (31, "next", "forecast")):
        fitted = range(target - 14, target - 1)
        ranks = [charts[step].get(song, 9) for step in fitted for song in sorted(charts[step - 2])]
        expected = design(target) @ OLS(ranks, np.vstack([design(step) for step in fitted])).fit().params
        rows = table(shell, name).filter(period=week(target)).sort("item_id")
        found = rows.filter(model="combined") if name == "next" else rows
        assert found[column].to_list() == pytest.approx(expected)

    alone = table(shell, "points")["combined"]
    forecast(shell, "chart", horizon="1,3")
    assert table(shell, "points").filter(lead=1)["combined"].equals(alone)
    path = table(shell, "next").filter("is_recommended").select("period", "lead").unique().sort("period")
    assert path.rows() == [(week(30 + step), lead) for step, lead in enumerate([1, 1, 3, 3])]


def test_queries_go_to_items_by_url_then_by_longest_title(shell):
    titles = {"tt1": "Amélie", "tt2": "Up", "tt3": "Up in the Air", "tt4": "Halo (Live)", "tt5": "Twin", "tt6": "TWIN"}
    load(shell, "items", "films", {"item_id": list(titles), "title": list(titles.values())})
    expected = [
        ("AMELIE, trailer!", "x", "tt1", "title"),
        ("amelie", "https://films.example/title/tt2/", "tt2", "url"),
        ("halo lyrics", "x", "tt4", "title"),
        ("other", "https://films.example/title/tt99/", None, "none"),
        ("soup", "x", None, "none"),
        ("twin", "x", None, "ambiguous"),
        ("watch up in the air", "x", "tt3", "title"),
    ]
    log = pl.DataFrame([row[:2] for row in expected], ["query", "url"], orient="row")
    load(shell, "searches", "log", log.with_columns(time=pl.lit("2020-01-01 10:00:00")))
    found = select(shell, r"FROM query_matches(url_pattern := 'title/(tt\d+)', title := 'title') ORDER BY query")
    assert found.drop("volume").rows() == expected


def test_a_missing_day_is_not_a_zero_and_an_unfinished_period_is_left_out(shell):
    days = [week(0) + timedelta(days=day) for day in range(28)]
    kept = [day for day in days[:-1] if day != days[9]]
    load(shell, "searches", "daily", {"time": kept, "query": "daily", "volume": [0] * 7 + [2] * 19})
    events = [(f"{day} 10:0{place % 7}:00", "often") for place, day in enumerate(days) if day != days[9]]
    load(
        shell,
        "searches",
        "log",
        pl.DataFrame([*events, (f"{days[0]} 11:00:00", "once")], ["time", "query"], orient="row"),
    )
    found = select(
        shell, f"SELECT query, period, volume FROM search_volume('week', starts_on := '{week(5)}') ORDER BY ALL"
    )
    volumes = {"daily": (0, 14), "often": (7, 7), "once": (1, 0)}
    assert found.rows() == [(term, week(2 * place), each[place]) for term, each in volumes.items() for place in (0, 1)]


def test_weeks_are_scaled_to_a_months_length(shell):
    load(shell, "searches", "weekly", {"time": [week(step) for step in range(15)], "volume": 7})
    found = select(shell, "SELECT period, volume FROM search_volume('month') ORDER BY ALL")
    assert found.rows() == [(date(2019, 2, 1), pytest.approx(28)), (date(2019, 3, 1), pytest.approx(31))]


@pytest.mark.parametrize("trait", ["screens", "size", "title"])
def test_search_is_not_said_to_help_until_the_items_traits_are_tried(shell, trait):
    # Searches tell only how wide a release is.
    random, first = np.random.default_rng(0), date(2023, 1, 10)
    widths = random.integers(0, 2, 60)
    items, outcomes, searches = [f"item_id,released_on,{trait}"], ["item_id,period,value"], ["item_id,time,volume"]
    for item, width in enumerate(widths):
        day = first + timedelta(5 * item)
        value = {"screens": 100 + 900 * width, "size": ("narrow", "wide")[width], "title": f"Film {item}"}[trait]
        items.append(f"f{item},{day},{value}")
        outcomes.append(f"f{item},{day},{np.exp(5 + 3 * width + random.normal(0, 0.3)):.0f}")
        searches += [f"f{item},{day - timedelta(ago)},{random.poisson(5 + 50 * width)}" for ago in range(1, 8)]
    for kind, rows in {"items": items, "outcomes": outcomes, "searches": searches}.items():
        shell.load(kind, kind, "\n".join(rows))
    said = shell("forecast", "launch", "--lead", 1).err
    [found] = shell.query("select conclusion from findings where is_headline")
    assert found["conclusion"] == ("helps" if trait == "title" else "not_shown")
    assert (f"not tested against {trait}" in said) == ("again with --traits" in said) == (trait != "title")
