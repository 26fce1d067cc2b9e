"""The town's people and their friendships."""

import polars as pl

from workbench.sample.world import Dataset, World


def datasets(world: World) -> list[Dataset]:
    """The people and their ties."""
    people = pl.DataFrame(
        {
            "person_id": world.person_ids,
            "age": world.ages,
            "gender": world.random("gender").choice(["female", "male"], world.size),
            "district": pl.Series(["north", "east", "south", "west"])[world.neighbourhoods % 4],
        }
    )
    sources, targets = world.ties
    edges = pl.DataFrame({"source": world.person_ids[sources], "target": world.person_ids[targets]})
    return [Dataset("people", "people", people), Dataset("edges", "town", edges)]
