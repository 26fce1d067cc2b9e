"""Fits one logistic model on everyone and on each set of training folds, grouping people whom it cannot tell apart."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from workbench.analyses.target.population import Training
from workbench.analyses.target.terms import Term
from workbench.data.people import FOLDS
from workbench.parallel import map_tasks
from workbench.stats.arrays import Floats, Integers, round_for_ranking
from workbench.stats.logistic import LogisticFit, expit, fit_logistic

# A design with more numbers than this is fitted on a weighted sample. Everyone is still scored.
MOST_NUMBERS = 64_000_000
_BLOCK_ROWS = 200_000


@dataclass(frozen=True)
class Cells:
    """A numbering of groups of people."""

    of_person: Integers
    count: int

    @classmethod
    def of(cls, values: pl.Series) -> "Cells":
        """One cell per distinct value, in their order."""
        if values.dtype.is_unsigned_integer():
            return _numbered(values.to_numpy())
        if values.dtype.is_float():
            return _numbered(values.fill_null(np.inf).to_numpy())
        return _numbered(
            values.cast(pl.Enum(values.drop_nulls().unique().sort())).to_physical().cast(int).fill_null(-1).to_numpy()
            + 1
        )

    def split_by(self, *others: "Cells") -> "Cells":
        """One cell for each combination that occurs."""
        codes, count = self.of_person.astype(np.int64), self.count
        for other in others:
            if count * other.count >= 2**63:
                so_far = _numbered(codes)
                codes, count = so_far.of_person.astype(np.int64), so_far.count
            codes, count = codes * other.count + other.of_person, count * other.count
        return _numbered(codes)

    def members(self) -> Integers:
        """One person from each cell."""
        members = np.empty(self.count, dtype=np.int32)
        members[self.of_person] = np.arange(len(self.of_person), dtype=np.int32)
        return members


class Grouping:
    """Finds the cells of a set of columns, starting from the last set where that is part of it."""

    def __init__(self, frame: pl.DataFrame) -> None:
        self._frame = frame
        self._by_column: dict[str, Cells] = {}
        self._chain = [(set[str](), Cells(np.zeros(frame.height, dtype=np.uint8), 1))]

    def by(self, columns: Sequence[str]) -> Cells:
        """The cells of people who agree in all of these columns."""
        while not self._chain[-1][0].issubset(columns):
            self._chain.pop()
        done, cells = self._chain[-1]
        if added := [column for column in columns if column not in done]:
            self._by_column |= {name: Cells.of(self._frame[name]) for name in added if name not in self._by_column}
            self._chain.append((set(columns), cells.split_by(*(self._by_column[name] for name in added))))
        return self._chain[-1][1]


def _numbered(values: np.ndarray) -> Cells:
    if values.dtype.kind in "iu" and values.max() < 8 * len(values):
        # A table of the values seen spares a sort.
        is_seen = np.zeros(int(values.max()) + 1, dtype=bool)
        is_seen[values] = True
        numbers = (np.cumsum(is_seen, dtype=np.int32) - 1)[values]
    else:
        numbers = np.unique(values, return_inverse=True)[1]
    count = int(numbers.max()) + 1
    return Cells(numbers.astype(np.min_scalar_type(count)), count)


@dataclass(frozen=True)
class Model:
    """A fitted logistic regression."""

    terms: list[Term]
    fit: LogisticFit
    is_penalised: bool

    def predict(self, frame: pl.DataFrame) -> Floats:
        """Each row's chance of adopting."""
        blocks = (self.fit.predict(_design(block, self.terms)) for block in frame.iter_slices(_BLOCK_ROWS))
        return round_for_ranking(np.concatenate([np.zeros(0), *blocks]))


def cross_validate(
    training: Training, grouping: Grouping, terms: list[Term], simpler: Model | None
) -> tuple[Model, Floats]:
    """The model, and each person's probability at the split, from the fit that left their fold out.

    Fits start from `simpler` and from each other. That saves steps, and cannot move the maximum that they reach.
    """
    columns = list(dict.fromkeys(name for term in terms for name in term.expression.meta.root_names()))
    cells = grouping.by(columns)
    is_sampled = cells.count * len(terms) > MOST_NUMBERS
    frame, adopted = training.frame, training.adopted
    weights = _sample(training, MOST_NUMBERS // len(terms)) if is_sampled else np.ones(frame.height)

    def totals(rows: slice) -> Floats:
        """Adopters and people per cell."""
        each = (weights[rows] * adopted[rows], weights[rows])
        return np.stack([np.bincount(cells.of_person[rows], values, cells.count) for values in each])

    everyone = totals(slice(None))
    used = np.flatnonzero(everyone[1]) if is_sampled else slice(None)
    everyone = everyone[:, used]
    design = _design(frame.select("lottery", *columns)[cells.members()[used]], terms)
    known = dict(zip(simpler.terms, simpler.fit.coefficients, strict=True)) if simpler else {}
    whole = _fit(terms, design, everyone, np.array([known.get(term, 0.0) for term in terms]), None)

    def hold_out(fold: list[slice]) -> Floats:
        others = everyone - sum(totals(rows)[:, used] for rows in fold)
        model = _fit(terms, design, others, whole.fit.coefficients, whole)
        if is_sampled:
            return model.predict(frame[fold[0]])
        return round_for_ranking(expit((design @ model.fit.coefficients)[cells.of_person[fold[0]]]))

    # Threads only slow small fits.
    folds = training.folds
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


def _sample(training: Training, most: int) -> Floats:
    """Weights that keep about `most` people: one in so many of the adopters, and likewise of the others."""
    draws, adopted = training.frame["lottery"].to_numpy() // FOLDS, training.adopted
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
