"""Adoption rates of plain groups of people, as in Goel and Goldstein's figures. They rest on no model."""

from itertools import pairwise

import numpy as np
import polars as pl

from workbench.analyses.target.population import Population, eligible, feature
from workbench.analyses.target.read import History, Inputs
from workbench.analyses.target.terms import MOST_LEVELS, SMALLEST_LEVEL
from workbench.data.traits import Levels
from workbench.stats.arrays import Flags, Integers
from workbench.stats.intervals import wilson

_BANDS = 5


def rates_by_contacts(inputs: Inputs, history: History) -> pl.DataFrame:
    """By adopting contacts. As in the paper, it counts everyone who is known, with any late joiners."""
    is_in = eligible(inputs, history, with_late_joiners=True)
    [social] = (frame for frame in history.features if "adopting_contacts" in frame.columns)
    counts, adopted = np.zeros(len(is_in), np.uint8), np.zeros(len(is_in), bool)
    counts[social["person_key"].to_numpy()] = np.minimum(social["adopting_contacts"].to_numpy(), 4)
    adopted[history.adopters.to_numpy()] = True
    return _rates(counts[is_in], adopted[is_in], 5).with_columns(adopting_contacts=pl.int_range(5))


def rates_by_trait(inputs: Inputs, population: Population, adopted: Flags) -> pl.DataFrame | None:
    """By each trait and by past adoption, for those with an adopting contact and those without."""
    frame, parts = population.frame, []
    traits = {name: frame[column] for column, name in inputs.traits.items() if population.varies(column)}
    if population.varies(feature("adoptions")):
        traits["past adoption"] = (frame[feature("adoptions")] > 0).cast(pl.String)
    exposures = [None] if inputs.network is None else [False, True]
    is_exposed = inputs.network is not None and (frame[feature("adopting_contacts")] > 0).to_numpy()
    for name, values in traits.items():
        groups, labels = _numbers(values) if values.dtype.is_numeric() else _texts(values)
        groups = np.where(values.is_null().to_numpy(), len(labels), groups)
        rates = _rates(groups * len(exposures) + is_exposed, adopted, (len(labels) + 1) * len(exposures))
        levels = pl.Series([label for label in (*labels, None) for _ in exposures], dtype=pl.String)
        exposed = pl.Series(exposures * (len(labels) + 1), dtype=pl.Boolean)
        parts.append(rates.with_columns(trait=pl.lit(name), level=levels, has_adopting_contact=exposed))
    return pl.concat(parts).filter(pl.col("people") > 0) if parts else None


def _numbers(values: pl.Series) -> tuple[Integers, list[str]]:
    """Each person's group and the groups' names: the values if they are few, and else fifths."""
    known = values.drop_nulls().to_numpy()
    starts = np.unique(known)
    if len(starts) <= 2 * _BANDS:
        labels = [f"{value:.10g}" for value in starts]
    else:
        starts = np.unique(np.quantile(known, np.arange(_BANDS) / _BANDS, method="higher"))
        labels = [f"{low:.10g} to under {high:.10g}" for low, high in pairwise(starts)]
        labels.append(f"{starts[-1]:.10g} or more")
    return np.searchsorted(starts, values.to_numpy(), "right") - 1, labels


def _texts(values: pl.Series) -> tuple[Integers, list[str]]:
    """Rare values share a group, as they share a term in the models."""
    kept = sorted(Levels.of(values, fewest_rows=SMALLEST_LEVEL, most=MOST_LEVELS).kept)
    groups = values.replace_strict(kept, range(len(kept)), default=len(kept), return_dtype=pl.Int64)
    return groups.to_numpy(), [*kept, "(other)"]


def _rates(groups: Integers, adopted: Flags, count: int) -> pl.DataFrame:
    people, adopters = np.bincount(groups, minlength=count), np.bincount(groups[adopted], minlength=count)
    lower, upper = (np.where(people > 0, bound, np.nan) for bound in wilson(adopters, people))
    columns = {"people": people, "adopters": adopters, "lower": lower, "upper": upper}
    return pl.DataFrame(columns).with_columns(rate=pl.col("adopters") / pl.col("people"))
