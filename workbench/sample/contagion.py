"""Two products that friends adopt together. Planted: one spreads by contagion, and the other only looks so."""

from collections.abc import Callable
from datetime import date

import numpy as np
import polars as pl

from workbench.sample.world import Dataset, World
from workbench.stats.arrays import Flags, Floats
from workbench.stats.logistic import expit

LAUNCH = date(2023, 1, 1)
MONTHS = 24
# What the log odds of adopting board_game in a month gain, once all of a person's contacts have.
CONTAGION = 3.0


def datasets(world: World) -> list[Dataset]:
    """board_game passes from friend to friend. rain_barrel sells where the gardens are, and friends live close."""
    one, other = world.ties
    people, contacts = np.r_[one, other], np.r_[other, one]
    degrees = np.maximum(np.bincount(people, minlength=world.size), 1)
    gardens = world.random("gardens").normal(size=world.neighbourhoods[-1] + 1)[world.neighbourhoods]

    def exposure(has_adopted: Flags) -> Floats:
        return np.bincount(people[has_adopted[contacts]], minlength=world.size) / degrees

    launches = (
        _launch(world, "board_game", lambda has_adopted: -4.7 + CONTAGION * exposure(has_adopted)),
        _launch(world, "rain_barrel", lambda _: -4.4 + gardens),
    )
    return [Dataset("transactions", "contagion", pl.concat(launches))]


def _launch(world: World, item: str, log_odds: Callable[[Flags], Floats]) -> pl.DataFrame:
    random = world.random(f"launch of {item}")
    months = np.full(world.size, MONTHS)
    for month in range(MONTHS):
        has_adopted = months < month
        months[~has_adopted & (random.random(world.size) < expit(log_odds(has_adopted)))] = month
    adopters = np.flatnonzero(months < MONTHS)
    days = (np.datetime64(LAUNCH, "M") + months[adopters]).astype("M8[D]") + random.integers(28, size=len(adopters))
    return pl.DataFrame({"person_id": world.person_ids[adopters], "occurred_at": days}).with_columns(
        item_id=pl.lit(item), amount=pl.lit(30.0), category=pl.lit("home")
    )
