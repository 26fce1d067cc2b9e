"""A finished trial of a leaflet. Planted: it wins 8 more buyers in 100, and 25 more where all contacts got it."""

from datetime import datetime

import numpy as np
import polars as pl

from workbench.sample.world import Dataset, World

ITEM = "veg_box"
START = datetime(2024, 10, 1)
DIRECT, SPILLOVER = 0.08, 0.25
_DAYS = 91


def datasets(world: World) -> list[Dataset]:
    """The assignments, and the sales that followed."""
    random = world.random("trial")
    is_treated = random.permutation(world.size) < world.size // 2
    people, contacts = np.concatenate(world.ties), np.concatenate(world.ties[::-1])
    degrees = np.maximum(np.bincount(people, minlength=world.size), 1)
    exposure = np.bincount(people, is_treated[contacts], world.size) / degrees
    buyers = np.flatnonzero(random.random(world.size) < 0.01 + DIRECT * is_treated + SPILLOVER * exposure)

    arms = np.where(is_treated, "leaflet", "control")
    assignments = pl.DataFrame({"person_id": world.person_ids, "arm": arms, "probability": 0.5, "starts_at": START})
    sales = pl.DataFrame(
        {"person_id": world.person_ids[buyers], "hours": random.integers(24 * _DAYS, size=len(buyers))}
    )
    transactions = sales.select(
        "person_id",
        item_id=pl.lit(ITEM),
        occurred_at=START + pl.duration(hours="hours"),
        amount=pl.lit(40.0),
        category=pl.lit("boxes"),
    )
    return [Dataset("assignments", "autumn_leaflet", assignments), Dataset("transactions", "trial", transactions)]
