"""Three years of purchases. Planted: discoverers, who buy future hits early, and word of mouth."""

from datetime import datetime

import numpy as np
import polars as pl

from workbench.graph.ties import Ties
from workbench.sample.world import Dataset, World, numbered_ids
from workbench.stats.arrays import Floats, Integers

START = datetime(2022, 1, 1)
DAYS = 1096
CATEGORIES = ("cafes", "fashion")

# Who bought, which item, and on which day.
Purchases = tuple[Integers, Integers, Floats]


def discoverers(world: World) -> Integers:
    """The one in a hundred who buy future hits early."""
    return world.random("discoverers").choice(world.size, max(world.size // 100, 1), replace=False)


def datasets(world: World, *, with_discoverers: bool = True) -> list[Dataset]:
    """The items, and the purchases of them."""
    random = world.random("purchases")
    count = round(1000 * world.scale**0.5)
    born = random.uniform(0, DAYS - 10, count)
    appeal = random.lognormal(0, 0.7, count)
    price = random.lognormal(2.8, 0.6, count).round(2)

    items = np.repeat(np.arange(count), random.poisson(28 * world.scale**0.5 * appeal))
    activity = np.exp(0.8 * world.openness)
    people = random.choice(world.size, len(items), p=activity / activity.sum())
    # Some items are fads and others build slowly, so a quick start is only a hint of success.
    lifetime = 70 * appeal**0.6 * random.lognormal(0, 0.55, count)
    purchases: Purchases = people, items, born[items] + random.gamma(1.2, lifetime[items])
    categories = random.integers(len(CATEGORIES), size=count)
    if with_discoverers:
        purchases = _with_discoverers(world, purchases, born, categories)
    buyers, bought, days = map(np.concatenate, zip(purchases, _word_of_mouth(world, purchases), strict=True))

    item_ids = numbered_ids("i", count)
    log = pl.DataFrame(
        {"person_id": world.person_ids[buyers], "item_id": item_ids[bought], "day": days, "amount": price[bought]}
    )
    transactions = (
        log.filter(pl.col("day") < DAYS)
        .sort("day", maintain_order=True)
        .select(
            "person_id",
            "item_id",
            occurred_at=START + pl.duration(minutes=(pl.col("day") * 1440).cast(pl.Int64)),
            amount="amount",
        )
    )
    catalogue = pl.DataFrame({"item_id": item_ids, "category": np.array(CATEGORIES)[categories], "price": price})
    return [Dataset("items", "items", catalogue), Dataset("transactions", "purchases", transactions)]


def _with_discoverers(world: World, purchases: Purchases, born: Floats, categories: Integers) -> Purchases:
    """Discoverers take the place of some of each hit's first buyers, so that only who bought changes, not when."""
    random = world.random("discoveries")
    people, items, days = purchases
    cohorts = pl.DataFrame(
        {
            "month": born // (DAYS / 36),
            "category": categories,
            "buyers": np.bincount(items[days < born[items] + 200], minlength=len(born)),
        }
    )
    is_top = pl.col("buyers").rank("min", descending=True) <= (pl.len() / 10).ceil()
    is_hit = cohorts.select(is_top.over("month", "category")).to_series().to_numpy()
    is_early = pl.col("day").rank("ordinal") <= 0.12 * pl.len()
    early = pl.DataFrame({"item": items, "day": days}).select(is_early.over("item")).to_series().to_numpy()
    taken = is_hit[items] & early & (random.random(len(items)) < 0.5)
    return np.where(taken, random.choice(discoverers(world), len(items)), people), items, days


def _word_of_mouth(world: World, purchases: Purchases) -> Purchases:
    """Three purchases in ten lead one friend to buy the same item."""
    random = world.random("word of mouth")
    people, items, days = purchases
    one, other = world.ties
    ends = np.concatenate([one, other]), np.concatenate([other, one])
    friends = Ties.from_keys(np.arange(world.size), *ends, None, is_directed=False).contacts
    told = np.flatnonzero((random.random(len(items)) < 0.3) & (friends.lengths[people] > 0))
    listeners = friends.others[friends.starts[people[told]] + random.integers(friends.lengths[people[told]])]
    return listeners, items[told], days[told] + random.exponential(60, len(told))
