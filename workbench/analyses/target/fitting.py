"""Fits one logistic model on everyone and on each set of training folds, grouping people whom it cannot tell apart."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from workbench.analyses.target.population import CUT_OFF, Training
from workbench.analyses.target.terms import Term
from workbench.data.people import FOLDS
from workbench.parallel import map_tasks
from workbench.stats.arrays import Floats, Integers, round_for_ranking
from workbench.stats.logistic import LogisticFit, expit, fisher_information, fit_logistic

# A design with more numbers than this is fitted on a weighted sample. Everyone is still scored.
MOST_NUMBERS = 100_000_000
# The prior standard deviation, in log odds, of the effect of one standard deviation of a term in a shrunk model.
_PRIOR_EFFECT = 0.3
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


class Regression:
    """One model's design, with a row for each cell. With `is_shrunk`, its coefficients have a ridge penalty."""

    def __init__(self, training: Training, grouping: Grouping, terms: list[Term], *, is_shrunk: bool = False) -> None:
        columns = list(dict.fromkeys(name for term in terms for name in term.columns))
        self._training, self.terms, self._cells = training, terms, grouping.by(columns)
        self._is_sampled = self._cells.count * len(terms) > MOST_NUMBERS
        self._weights = _sample(training, MOST_NUMBERS // len(terms)) if self._is_sampled else None
        self._used: slice | Integers = slice(None)
        if self._is_sampled:
            self._used = np.flatnonzero(self._totals([slice(None)])[1])
        self._by_fold = [self._totals(fold) for fold in training.folds]
        self._everyone: Floats = np.sum(self._by_fold, axis=0)
        self._design = _design(training.frame.select("lottery", *columns)[self._cells.members()[self._used]], terms)
        self._ridge = self._shrinkage() if is_shrunk else None

    def fit(self, simpler: Model | None) -> Model:
        """The model of everyone. Starting from `simpler` saves steps, and cannot move the maximum that is reached."""
        known = dict(zip(simpler.terms, simpler.fit.coefficients, strict=True)) if simpler else {}
        return self._fit(self._everyone, np.array([known.get(term, 0.0) for term in self.terms]))

    def held_out(self, whole: Model) -> Floats:
        """Each person's probability at the split, from the fit that left their fold out."""
        design, fitted = self._design, whole.fit.predict(self._design)

        def information(fold: int) -> Floats:
            rows = np.flatnonzero(people := self._by_fold[fold][1])
            return fisher_information(design.T.take(rows, axis=1).T, fitted[rows], people[rows])

        def hold_out(fold: int) -> Floats:
            of_others = np.delete(informations, fold, axis=0).sum(axis=0)
            model = self._fit(self._everyone - self._by_fold[fold], whole.fit.coefficients, whole, of_others)
            rows = self._training.folds[fold][0]
            if self._is_sampled:
                return model.predict(self._training.frame[rows])
            return round_for_ranking(expit((design @ model.fit.coefficients)[self._cells.of_person[rows]]))

        def for_each_fold(work: Callable[[int], Floats]) -> list[Floats]:
            # Threads only slow small fits.
            return map_tasks(work, range(FOLDS)) if len(design) > 5000 else list(map(work, range(FOLDS)))

        informations = np.array(for_each_fold(information))
        return np.concatenate(for_each_fold(hold_out))

    def _totals(self, parts: list[slice]) -> Floats:
        """Adopters and people per cell, among these rows."""
        cells = np.concatenate([self._cells.of_person[rows] for rows in parts])
        adopted = np.concatenate([self._training.adopted[rows] for rows in parts])
        people = np.ones(len(cells)) if self._weights is None else np.concatenate([self._weights[r] for r in parts])
        totals = [np.bincount(cells, each, self._cells.count)[self._used] for each in (people * adopted, people)]
        return np.array(totals, dtype=float)

    def _shrinkage(self) -> Floats:
        shares = self._everyone[1] / self._everyone[1].sum()
        variances = np.array([shares @ (column - shares @ column) ** 2 for column in self._design.T])
        # Each cut-off's level is left to the data.
        is_level = [set(term.columns) <= {CUT_OFF} for term in self.terms]
        return np.where(is_level, 1 / 10**2, np.maximum(variances / _PRIOR_EFFECT**2, 1e-6))

    def _fit(
        self, totals: Floats, start: Floats, whole: Model | None = None, information: Floats | None = None
    ) -> Model:
        """`whole` is the fit on all folds, where this is one on some of them."""
        design, (adopters, people) = self._design, totals
        fit_with = partial(fit_logistic, design, adopters, people, with_covariance=whole is None)
        if self._ridge is not None:
            return Model(self.terms, fit_with(ridge=self._ridge, start=start, start_information=information), True)
        # What separates everyone separates any part of them.
        if whole is None or not whole.is_penalised:
            fit = fit_with(start=start, start_information=information)
            if not fit.is_separated:
                return Model(self.terms, fit, False)
        # No maximum exists, so take the mode under normal priors: a standard deviation of 2.5 for the effect of a
        # term's whole range, and of 10 for the intercept.
        ridge = np.ptp(design, axis=0) ** 2 / 2.5**2
        ridge[0] = 1 / 10**2
        return Model(self.terms, fit_with(ridge=ridge, start=start if whole and whole.is_penalised else None), True)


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
