"""One product's launch. Planted: it spreads along the town's ties, and appeals to the young."""

from datetime import datetime

import numpy as np
import polars as pl

from workbench.sample.world import Dataset, World

ITEM = "meal_kit"
LAUNCH = datetime(2024, 1, 1)
_STEPS, _DAYS_PER_STEP = 12, 30.5
# The monthly hazard of adopting unprompted, and what it gains once all of a person's contacts have adopted.
_UNPROMPTED, _PROMPTED = 0.005, 0.32


def datasets(world: World) -> list[Dataset]:
    """Each adopter's first purchase."""
    random = world.random("campaign")
    one, other = world.ties
    appeal = np.exp((44 - world.ages) / 60)
    degrees = np.maximum(np.bincount(np.r_[one, other], minlength=world.size), 1)
    days = np.full(world.size, np.inf)
    for step in range(_STEPS):
        has_adopted = np.isfinite(days)
        exposure = np.bincount(np.r_[one[has_adopted[other]], other[has_adopted[one]]], minlength=world.size)
        hazard = appeal * (_UNPROMPTED + _PROMPTED * exposure / degrees)
        adopts = ~has_adopted & (random.random(world.size) < -np.expm1(-hazard))
        days[adopts] = (step + random.random(adopts.sum())) * _DAYS_PER_STEP
    adopters = np.argsort(days)[: np.isfinite(days).sum()]
    log = pl.DataFrame({"person_id": world.person_ids[adopters], "minutes": (days[adopters] * 1440).astype(np.int64)})
    transactions = log.select(
        "person_id",
        item_id=pl.lit(ITEM),
        occurred_at=LAUNCH + pl.duration(minutes="minutes"),
        amount=pl.lit(40.0),
        category=pl.lit("subscriptions"),
    )
    return [Dataset("transactions", "campaign", transactions)]
