"""The paper's model for rare outcomes: rank segments by their rate, and promote the exposed within each."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from workbench.analyses.target.fitting import Cells
from workbench.analyses.target.population import Population, feature
from workbench.stats.arrays import Flags, Floats

RARE = 0.05
_MOST_BANDS = 7
# A rate is pulled towards the wider one, as if that had brought this many adopters.
_PRIOR_ADOPTERS = 2


def segment_models(
    population: Population, adopted: Flags, traits: list[str], *, has_social: bool
) -> Iterator[tuple[str, Floats, Floats]]:
    """Each model's name, held-out probabilities, and the scores that it ranks by."""
    bands = int(np.clip((adopted.sum() / 10) ** (1 / len(traits)), 2, _MOST_BANDS))
    segments = whole = Cells(np.zeros(len(population), dtype=np.uint8), 1)
    for trait in traits:
        segments = segments.split_by(Cells.of(_banded(population.frame[trait], bands)))
    overall = _held_out_rates(population, adopted, whole, np.full(len(population), 0.5))
    rates = _held_out_rates(population, adopted, segments, overall)
    yield "baseline", rates, rates
    if has_social:
        is_exposed = (population.frame[feature("adopting_contacts")] > 0).cast(pl.UInt8)
        probabilities = _held_out_rates(population, adopted, segments.split_by(Cells.of(is_exposed)), rates)
        yield "social", probabilities, 2.0 * Cells.of(pl.Series(rates)).of_person + is_exposed.to_numpy()


def _banded(values: pl.Series, bands: int) -> pl.Series:
    if not values.dtype.is_numeric() or values.n_unique() <= bands:
        return values
    edges = np.quantile(values.drop_nulls().to_numpy(), np.arange(1, bands) / bands)
    numbers = np.searchsorted(edges, values.to_numpy())
    return pl.Series(np.where(values.is_null().to_numpy(), bands, numbers), dtype=pl.UInt8)


def _held_out_rates(population: Population, adopted: Flags, cells: Cells, wider: Floats) -> Floats:
    people, adopters = np.bincount(cells.of_person), np.bincount(cells.of_person, adopted)
    rates = np.empty(len(population))
    for fold in population.folds:
        own = cells.of_person[fold]
        other_adopters = (adopters - np.bincount(own, adopted[fold], cells.count))[own]
        other_people = (people - np.bincount(own, minlength=cells.count))[own]
        rates[fold] = (other_adopters + _PRIOR_ADOPTERS) / (other_people + _PRIOR_ADOPTERS / wider[fold])
    return rates
