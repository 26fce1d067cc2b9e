"""Fits one logistic model on everyone and on each set of training folds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from workbench.analyses.target.cells import Grouping
from workbench.analyses.target.population import FOLDS, Population
from workbench.analyses.target.terms import Term
from workbench.parallel import map_tasks
from workbench.stats.arrays import Flags, Floats, settled
from workbench.stats.logistic import LogisticFit, expit, fit_logistic

# A design with more numbers than this is fitted on a weighted sample. Everyone is still scored.
MOST_NUMBERS = 64_000_000
_BLOCK_ROWS = 200_000


@dataclass(frozen=True)
class Model:
    terms: list[Term]
    fit: LogisticFit
    is_penalised: bool

    def predict(self, frame: pl.DataFrame) -> Floats:
        blocks = (self.fit.predict(_design(block, self.terms)) for block in frame.iter_slices(_BLOCK_ROWS))
        return settled(np.concatenate([np.zeros(0), *blocks]))


def cross_validate(
    population: Population, adopted: Flags, grouping: Grouping, terms: list[Term], simpler: Model | None
) -> tuple[Model, Floats]:
    """The model, and each person's probability from the fit that left their fold out.

    Fits start from `simpler` and from each other. That saves steps, and cannot move the maximum that they reach.
    """
    columns = list(dict.fromkeys(name for term in terms for name in term.expression.meta.root_names()))
    cells = grouping.by(columns)
    is_sampled = cells.count * len(terms) > MOST_NUMBERS
    weights = _sample(population, adopted, MOST_NUMBERS // len(terms)) if is_sampled else np.ones(len(population))

    def totals(rows: slice) -> Floats:
        """Adopters and people per cell."""
        each = (weights[rows] * adopted[rows], weights[rows])
        return np.stack([np.bincount(cells.of_person[rows], values, cells.count) for values in each])

    everyone = totals(slice(None))
    used = np.flatnonzero(everyone[1]) if is_sampled else slice(None)
    everyone = everyone[:, used]
    design = _design(population.frame.select("lottery", *columns)[cells.members()[used]], terms)
    known = dict(zip(simpler.terms, simpler.fit.coefficients, strict=True)) if simpler else {}
    whole = _fit(terms, design, everyone, np.array([known.get(term, 0.0) for term in terms]), None)

    def hold_out(fold: slice) -> Floats:
        training = everyone - totals(fold)[:, used]
        model = _fit(terms, design, training, whole.fit.coefficients, whole)
        if is_sampled:
            return model.predict(population.frame[fold])
        return settled(expit((design @ model.fit.coefficients)[cells.of_person[fold]]))

    # Threads only slow small fits.
    folds = population.folds
    return whole, np.concatenate(map_tasks(hold_out, folds) if len(design) > 5000 else list(map(hold_out, folds)))


def _fit(terms: list[Term], design: Floats, totals: Floats, start: Floats, whole: Model | None) -> Model:
    """`whole` is the fit on all folds, where this is one on some of them."""
    adopters, people = totals
    # What separates everyone separates any part of them.
    if whole is None or not whole.is_penalised:
        fit = fit_logistic(design, adopters, people, start=start, with_covariance=whole is None)
        if not fit.is_separated:
            return Model(terms, fit, False)
    # No maximum exists, so take the mode under normal priors: a standard deviation of 2.5 for the effect of a
    # term's whole range, and of 10 for the intercept.
    ridge = np.ptp(design, axis=0) ** 2 / 2.5**2
    ridge[0] = 1 / 10**2
    fit = fit_logistic(design, adopters, people, ridge=ridge, start=start if whole and whole.is_penalised else None)
    return Model(terms, fit, True)


def _sample(population: Population, adopted: Flags, most: int) -> Floats:
    """Weights that keep about `most` people: one in so many of the adopters, and likewise of the others."""
    draws = population.frame["lottery"].to_numpy() // FOLDS
    one_in = np.maximum(np.ceil(np.bincount(adopted) / (most / 2)), 1).astype(np.uint32)[adopted.view(np.uint8)]
    return np.where(draws % one_in == 0, one_in, 0).astype(float)


def _design(frame: pl.DataFrame, terms: Sequence[Term]) -> Floats:
    design = np.empty((frame.height, len(terms)), order="F")
    columns = [term.expression.cast(pl.Float64).alias(str(index)) for index, term in enumerate(terms)]
    for first in range(0, frame.height, _BLOCK_ROWS):
        # Only a lazy query computes a factor once for all the terms that share it.
        block = frame.slice(first, _BLOCK_ROWS).lazy().select(columns).collect(engine="in-memory")
        for index, column in enumerate(block):
            design[first : first + _BLOCK_ROWS, index] = column.to_numpy()
    return design
