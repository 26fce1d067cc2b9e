"""Thresholds for three products. Planted: open people resist less, so some neighbourhoods tip easily."""

import polars as pl

from workbench.sample.world import Dataset, World

_MEAN_RESISTANCE = {"bike_share": 3.3, "heat_pump": 4.6, "solar_panels": 3.9}


def datasets(world: World) -> list[Dataset]:
    """Everyone's threshold for each product."""
    random = world.random("thresholds")
    social_weight = random.lognormal(1.9, 0.3, world.size)
    products = []
    for product, mean in _MEAN_RESISTANCE.items():
        resistance = mean - 1.5 * world.openness + random.normal(0, 1.2, world.size)
        columns = {"threshold": (resistance / social_weight).round(3), "resistance": resistance.round(3)}
        products.append(pl.DataFrame({"person_id": world.person_ids, "product": product, **columns}))
    return [Dataset("thresholds", "green_products", pl.concat(products))]
