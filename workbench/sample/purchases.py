"""Three years of purchases. Planted: discoverers, who buy future hits early, and word of mouth."""

from datetime import datetime

import numpy as np
import polars as pl

from workbench.graph.ties import Ties
from workbench.sample.world import Dataset, World, numbered_ids

START = datetime(2022, 1, 1)
DAYS = 1096
CATEGORIES = ("cafes", "fashion")


def datasets(world: World) -> list[Dataset]:
    random = world.random("purchases")
    count = round(1000 * world.scale**0.5)
    born = random.uniform(0, DAYS - 10, count)
    appeal = random.lognormal(0, 0.7, count)
    price = random.lognormal(2.8, 0.6, count).round(2)

    items = np.repeat(np.arange(count), random.poisson(28 * world.scale**0.5 * appeal))
    activity = np.exp(0.8 * world.openness)
    people = random.choice(world.size, len(items), p=activity / activity.sum())
    days = born[items] + random.gamma(1.3, 80, len(items))

    discoverers = random.choice(world.size, max(world.size // 100, 1), replace=False)
    hits = np.repeat(np.flatnonzero(appeal > np.quantile(appeal, 0.88)), 3)
    items = np.concatenate([items, hits])
    people = np.concatenate([people, random.choice(discoverers, len(hits))])
    days = np.concatenate([days, born[hits] + random.exponential(5, len(hits))])

    one, other = world.ties
    ends = np.concatenate([one, other]), np.concatenate([other, one])
    friends = Ties.from_keys(np.arange(world.size), *ends, None, is_directed=False).contacts
    told = np.flatnonzero((random.random(len(items)) < 0.3) & (friends.lengths[people] > 0))
    listeners = friends.others[friends.starts[people[told]] + random.integers(friends.lengths[people[told]])]
    items = np.concatenate([items, items[told]])
    people = np.concatenate([people, listeners])
    days = np.concatenate([days, days[told] + random.exponential(60, len(told))])

    item_ids = numbered_ids("i", count)
    log = pl.DataFrame(
        {
            "person_id": world.person_ids[people],
            "item_id": item_ids[items],
            "day": days,
            "amount": price[items],
        }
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
    catalogue = pl.DataFrame({"item_id": item_ids, "category": random.choice(CATEGORIES, count), "price": price})
    return [Dataset("items", "items", catalogue), Dataset("transactions", "purchases", transactions)]
