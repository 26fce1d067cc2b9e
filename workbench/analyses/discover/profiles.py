"""Who the groups are: their members, their traits, their overlap, and the discoverers against chance."""

from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import Any

import numpy as np
import polars as pl

from workbench.analyses.discover.declaration import GROUPS
from workbench.analyses.discover.groups import Groups, Records
from workbench.analyses.discover.read import Traits
from workbench.stats.arrays import Floats, Integers
from workbench.stats.hypothesis_tests import binomial_p_value, moods_p_value
from workbench.stats.intervals import percentile_interval

# A column of text with more values than this is a name or a code, and is not profiled.
_MOST_LEVELS = 20
_PROFILE = {
    **dict.fromkeys(("signal", "trait", "level"), pl.String),
    "people": pl.Int64,
    **dict.fromkeys(("in_group", "in_population", "p_value"), pl.Float64),
    "test": pl.String,
}


def people_table(groups: Groups, person_ids: pl.Series) -> pl.DataFrame:
    """The training period's buyers, the most surprising first."""
    records = groups.records
    order = pl.Series(records.surprisal).to_frame("surprisal").with_row_index()
    ranked = order.sort("surprisal", descending=True, maintain_order=True)
    people = records.population[ranked["index"].to_numpy()]
    visited = records.visited[people]
    return pl.DataFrame(
        {
            "person_id": person_ids.gather(people),
            "visited": visited,
            "discoveries": records.discoveries[people],
            "expected": visited * records.urn.rate,
            "surprisal": ranked["surprisal"],
            "is_discoverer": np.arange(len(people)) < len(groups.members["discoverers"]),
        }
    )


def members_table(groups: Groups, person_ids: pl.Series) -> pl.DataFrame:
    """Each group's members, with their scores."""
    return pl.concat(
        pl.DataFrame(
            {"person_id": person_ids.gather(groups.members[group]), "score": groups.scores[GROUPS[group]][places]}
        ).with_columns(signal=pl.lit(group))
        for group, places in groups.places.items()
    )


def bootstrap_table(records: Records, ranked: pl.Series, repeats: int, random: np.random.Generator) -> pl.DataFrame:
    """For the top tenth of people, at ranks that spread evenly on a logarithmic axis."""
    ranks = np.unique(np.geomspace(1, max(len(ranked) // 10, 1), 100).round().astype(np.int64))
    draws = records.urn.null_ranks(records.visited[records.population], ranks, repeats, random)
    lower, upper = percentile_interval(draws)
    return pl.DataFrame(
        {"rank": ranks, "surprisal": ranked[ranks - 1], "by_chance": draws.mean(axis=0), "lower": lower, "upper": upper}
    )


def profiles_table(groups: Groups, traits: Traits) -> pl.DataFrame:
    """Each group against all buyers: medians of numbers, and shares of text values."""
    rows = [row for name, values in groups.scores.items() for row in _medians(groups, name, values)]
    for name, column in traits.items():
        values = column.gather(groups.population)
        if values.dtype.is_float():
            rows += _medians(groups, name, values.to_numpy())
        elif values.n_unique() <= _MOST_LEVELS:
            rows += _shares(groups, name, values)
    everyone = pl.col("in_population")
    return (
        pl.DataFrame(rows, _PROFILE, orient="row")
        .with_columns(relative_difference=pl.when(everyone != 0).then((pl.col("in_group") - everyone) / everyone.abs()))
        .sort(pl.col("signal").cast(pl.Enum(list(GROUPS))), maintain_order=True)
    )


def _medians(groups: Groups, name: str, values: Floats) -> Iterator[tuple[Any, ...]]:
    known = values[~np.isnan(values)]
    if not len(known):
        return
    median = float(np.median(known))
    above = int((known > median).sum())
    for group, places in groups.places.items():
        own = values[places][~np.isnan(values[places])]
        if len(own):
            p_value = moods_p_value(int((own > median).sum()), len(own), above, len(known))
            yield group, name, None, len(own), float(np.median(own)), median, p_value, "mood"


def _shares(groups: Groups, name: str, values: pl.Series) -> Iterator[tuple[Any, ...]]:
    for level in values.drop_nulls().unique().sort():
        share = (values == level).sum() / values.count()
        for group, places in groups.places.items():
            own = values.gather(places).drop_nulls()
            if len(own):
                count = int((own == level).sum())
                p_value = binomial_p_value(count, len(own), share)
                yield group, name, level, len(own), count / len(own), share, p_value, "binomial"


def overlap_table(members: Mapping[str | None, Mapping[str, Integers]]) -> pl.DataFrame:
    """Every two groups of a segment, and the discoverers of every two segments."""
    pairs = [(name, one, name, other) for name, groups in members.items() for one, other in combinations(groups, 2)]
    pairs += [(one, "discoverers", other, "discoverers") for one, other in combinations(members, 2)]
    rows = []
    for name, signal, other_name, other_signal in pairs:
        one, other = members[name][signal], members[other_name][other_signal]
        shared = len(np.intersect1d(one, other, assume_unique=True))
        rows.append((signal, other_signal, shared, shared / max(len(one) + len(other) - shared, 1), name, other_name))
    names = ["signal", "other_signal", "shared", "jaccard", "item_group", "other_item_group"]
    return pl.DataFrame(rows, names, orient="row")
