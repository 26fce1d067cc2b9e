"""Demand, and the searches around it.

Planted: five of twelve terms move with weekly bike sales and the rest are noise; searches before a film's release
tell more as it nears; and searches for a song run ahead of its chart rank.
"""

from datetime import date, timedelta

import numpy as np
import polars as pl

from workbench.sample.world import Dataset, World, numbered_ids
from workbench.stats.arrays import Floats

_LAST_MONDAY = date(2024, 12, 23)
# How strongly each term follows demand.
_TERMS = {
    "bike shop": 1.0,
    "buy a bike": 0.9,
    "bike helmet": 0.7,
    "bike lock": 0.6,
    "cycle routes": 0.4,
} | dict.fromkeys(
    ("bread recipe", "chess openings", "houseplants", "knitting", "lottery", "tax form", "train times"), 0.0
)
_TITLE_WORDS = (
    ("Amber", "Broken", "Distant", "Electric", "Hollow", "Last", "Northern", "Paper", "Quiet", "Silver"),
    ("Bridge", "Garden", "Harbour", "Orbit", "River", "Signal", "Summer", "Winter"),
)


def datasets(world: World) -> list[Dataset]:
    """Bike sales, films and songs, each with its searches."""
    return [*_bike_sales(world), *_films(world), *_songs(world)]


def _wander(random: np.random.Generator, lines: int, steps: int, memory: float, spread: float) -> Floats:
    values = random.normal(0, spread, (lines, steps))
    values[:, 0] /= np.sqrt(1 - memory**2)
    for step in range(1, steps):
        values[:, step] += memory * values[:, step - 1]
    return values


def _mondays(count: int) -> pl.Series:
    return pl.date_range(_LAST_MONDAY - timedelta(weeks=count - 1), _LAST_MONDAY, "1w", eager=True)


def _bike_sales(world: World) -> list[Dataset]:
    random, weeks = world.random("bike sales"), _mondays(208)
    demand = -0.35 * np.cos(np.arange(len(weeks)) * 2 * np.pi / 52.18) + _wander(random, 1, len(weeks), 0.7, 0.09)[0]
    sales = pl.DataFrame(
        {"period": weeks, "value": (900 * np.exp(demand + random.normal(0, 0.03, len(weeks)))).round()}
    )
    drifts = _wander(random, len(_TERMS), len(weeks), 0.9, 0.07)
    searches = pl.concat(
        pl.DataFrame({"occurred_at": weeks, "query": term, "volume": (400 * np.exp(pull * demand + drift)).round()})
        for (term, pull), drift in zip(_TERMS.items(), drifts, strict=True)
    )
    # The last week's sales are not reported yet.
    return [Dataset("outcomes", "bike_sales", sales[:-1]), Dataset("searches", "weekly_searches", searches)]


def _films(world: World) -> list[Dataset]:
    random, count, days = world.random("films"), max(round(80 * world.scale), 30), 36
    appeal, reach = random.normal(0, 0.7, count), random.normal(6, 1.2, count)
    names = [f"{first} {second}" for first in _TITLE_WORDS[0] for second in _TITLE_WORDS[1]]
    titles = [f"{names[place % len(names)]} {place // len(names) + 1}".removesuffix(" 1") for place in range(count)]
    today = np.datetime64(_LAST_MONDAY + timedelta(days=7))
    releases = today + np.linspace(-1000, 25, count).round().astype(int)
    films = pl.DataFrame(
        {
            "item_id": numbered_ids("film", count),
            "category": "films",
            "released_on": releases,
            "title": random.permutation(titles),
            "screens": np.exp(reach).round().astype(int) + 1,
            "is_sequel": random.random(count) < 0.3,
        }
    )
    revenue = np.exp(8 + reach + appeal + random.normal(0, 0.25, count)).round()
    openings = films.select("item_id", period="released_on", value=revenue).filter(releases < today)
    buzz = (0.5 * reach + appeal)[:, None] + _wander(random, count, days, 0.97, 0.16)[:, ::-1] * np.linspace(
        1.3, 0.4, days
    )
    volumes = pl.DataFrame(
        {
            "occurred_at": (releases[:, None] + np.arange(-days, 0)).ravel(),
            "item_id": films["item_id"].gather(np.repeat(np.arange(count), days)),
            "volume": random.poisson(np.exp(buzz + np.linspace(0, 2, days))).ravel(),
        }
    ).filter(pl.col("occurred_at") < today.item())
    return [
        Dataset("items", "films", films),
        Dataset("outcomes", "opening_revenue", openings),
        Dataset("searches", "film_searches", volumes),
        Dataset("searches", "search_log", _raw_log(random, films.tail(8))),
    ]


def _raw_log(random: np.random.Generator, films: pl.DataFrame) -> pl.DataFrame:
    """Two days of single searches: some found by URL, some by title, and some about no film."""
    searches: list[tuple[str, str | None]] = [("cinema near me", "https://maps.example/"), ("weather", None)]
    for item_id, title in films.select("item_id", "title").rows():
        searches.append((title.lower()[:-1], f"https://films.example/title/{item_id}"))
        searches.append((f"{title.upper()} trailer!", "https://video.example/"))
    seconds = np.sort(random.integers(0, 2 * 86_400, 300))
    rows = pl.DataFrame(
        [searches[pick] for pick in random.integers(len(searches), size=300)], ["query", "url"], orient="row"
    )
    return rows.with_columns(occurred_at=np.datetime64(_LAST_MONDAY, "us") + seconds * 1_000_000)


def _songs(world: World) -> list[Dataset]:
    random, weeks, count, places = world.random("songs"), _mondays(60), 50, 20
    liking = _wander(random, count, len(weeks) + 1, 0.92, 0.3)
    songs = pl.DataFrame({"item_id": numbered_ids("song", count), "category": "songs"})
    rows = songs.join(weeks.to_frame("period"), how="cross", maintain_order="left_right").with_columns(
        sales=liking[:, :-1].ravel(),
        volume=random.poisson(200 * np.exp(liking[:, 1:] + random.normal(0, 0.3, liking[:, 1:].shape))).ravel(),
    )
    ranks = rows.select("item_id", "period", value=pl.col("sales").rank("ordinal", descending=True).over("period"))
    return [
        Dataset("items", "songs", songs),
        Dataset("outcomes", "song_chart", ranks.filter(pl.col("value") <= places, pl.col("period") < _LAST_MONDAY)),
        Dataset("searches", "song_searches", rows.select("item_id", "volume", occurred_at="period")),
    ]
