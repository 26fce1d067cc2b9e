"""Respondents' traits as terms that shift the population's mean."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from workbench.errors import DataError
from workbench.stats.arrays import Floats
from workbench.stats.choice_model import Answers

MOST_TERMS = 30


@dataclass(frozen=True)
class Covariates:
    names: list[str]
    # Respondents × terms, standardised, and what each was divided by. A missing value counts as the mean.
    values: Floats
    units: Floats
    incomplete: int


def build_covariates(traits: pl.DataFrame, answers: Answers) -> Covariates:
    terms: dict[str, pl.Series] = {}
    for column in traits:
        if column.dtype.is_float():
            column = column.set(~column.is_finite().fill_null(True), None)
        if column.null_count() == len(column):
            raise DataError(
                f"No respondent has a value for {column.name!r}. Import people whose ids are the respondents'."
            )
        if (distinct := column.drop_nulls().n_unique()) == 1:
            raise DataError(f"{column.name!r} is the same for every respondent. Take it out of --covariates.")
        if column.dtype.is_temporal():
            raise DataError(f"{column.name!r} is a date. Give --covariates a number, such as an age, in its place.")
        if len(terms) + (1 if column.dtype.is_numeric() else distinct - 1) > MOST_TERMS:
            raise DataError(f"With {column.name!r}, the covariates need over {MOST_TERMS} terms. Merge or drop some.")
        if column.dtype.is_numeric():
            terms[column.name] = column
        else:
            texts = column.cast(pl.String).alias("value")
            counts = texts.drop_nulls().value_counts().sort("count", "value", descending=[True, False])
            terms |= {f"{column.name}={value}": texts == value for value in counts["value"][1:].sort()}
    values = np.column_stack([term.cast(pl.Float64).to_numpy() for term in terms.values()])
    units = np.nanstd(values, axis=0)
    standard = np.nan_to_num((values - np.nanmean(values, axis=0)) / units).round(9)
    if np.linalg.matrix_rank(standard, tol=1e-6 * answers.respondent_count**0.5) < len(terms):
        raise DataError("One of the covariates is fixed by the others. Take it out of --covariates.")
    return Covariates(list(terms), standard, units, int(np.isnan(values).any(axis=1).sum()))
