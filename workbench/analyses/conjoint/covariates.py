"""Respondents' traits as terms that shift the population's mean."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from workbench.data.traits import Levels, indicators
from workbench.errors import DataError
from workbench.stats.arrays import Floats
from workbench.stats.hierarchical_logit.model import Answers

MOST_TERMS = 30


@dataclass(frozen=True)
class Covariates:
    """The terms that shift the population's mean."""

    names: list[str]
    # Respondents × terms, standardised, and what each was divided by. A missing value counts as the mean.
    values: Floats
    units: Floats
    incomplete: int


def build_covariates(traits: Mapping[str, pl.Series], answers: Answers) -> Covariates:
    """A term for each number, and for each level of text but the commonest."""
    terms: dict[str, Floats] = {}
    for name, column in traits.items():
        if not column.count():
            raise DataError(f"No respondent has a value for {name!r}. Import people whose ids are the respondents'.")
        if column.drop_nulls().n_unique() == 1:
            raise DataError(f"{name!r} is the same for every respondent. Take it out of --covariates.")
        levels = [] if column.dtype.is_float() else sorted(Levels.of(column).contrasts)
        if len(terms) + max(len(levels), 1) > MOST_TERMS:
            raise DataError(f"With {name!r}, the covariates need over {MOST_TERMS} terms. Merge or drop some.")
        if levels:
            terms |= zip((f"{name}={level}" for level in levels), indicators(column, levels).T, strict=True)
        else:
            terms[name] = column.to_numpy()

    values = np.column_stack(list(terms.values()))
    units = np.nanstd(values, axis=0)
    standard = np.nan_to_num((values - np.nanmean(values, axis=0)) / units).round(9)
    if np.linalg.matrix_rank(standard, tol=1e-6 * answers.respondent_count**0.5) < len(terms):
        raise DataError("One of the covariates is fixed by the others. Take it out of --covariates.")
    return Covariates(list(terms), standard, units, int(np.isnan(values).any(axis=1).sum()))
