"""A study's thresholds, from its newest conjoint fit or else from an import."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from workbench.analyses.shared.choosing import choose_one
from workbench.analyses.shared.fits import Fit, fitted_studies, read_fit
from workbench.errors import DataError
from workbench.stats.arrays import Floats, Integers
from workbench.store.session import Session


class Leanings(NamedTuple):
    """How people lean towards one product, in arrays of one shape. NaN marks someone without a threshold."""

    threshold: Floats
    resistance: Floats
    social_weight: Floats

    @classmethod
    def from_utilities(cls, resistance: Floats, social_weight: Floats) -> "Leanings":
        # Someone whom others' adoption does not encourage adopts on first hearing, or never.
        threshold = np.where(resistance > 0, np.inf, 0)
        np.divide(resistance, social_weight, out=threshold, where=social_weight > 0)
        return cls(threshold, resistance, social_weight)

    @classmethod
    def from_thresholds(cls, threshold: Floats) -> "Leanings":
        return cls(threshold, threshold, np.ones_like(threshold))

    def take(self, places: Integers | tuple[Integers, Integers] | int | slice) -> "Leanings":
        return Leanings(*(values[places] for values in self))


@dataclass(frozen=True)
class Study:
    name: str
    respondent_ids: pl.Series
    products: list[str]
    has_resistance: bool
    # Products by respondents.
    leanings: Leanings
    fit: Fit | None = None

    @property
    def warnings(self) -> list[str]:
        """Notes for any result that rests on the study."""
        is_stale = self.fit is not None and self.fit.is_stale
        return ["Survey data has changed since the conjoint fit. If this study's has, fit it again."] * is_stale

    def of_product(self, product: str) -> Leanings:
        return self.leanings.take(self.products.index(product))

    def from_partworths(self, partworths: Floats, product: str) -> Leanings:
        """The last axis of `partworths` runs over the fit's parameters."""
        assert self.fit is not None and self.fit.signal_index is not None
        resistance = partworths @ self.fit.resistance_weights[self.products.index(product)]
        return Leanings.from_utilities(resistance, partworths[..., self.fit.signal_index])


def read_study(session: Session, asked: str | None) -> Study:
    imported = session.column("SELECT DISTINCT study FROM thresholds")
    names = sorted({*imported, *fitted_studies(session)})
    is_wanting = asked not in names if asked else not names
    if is_wanting and session.rows("FROM choices WHERE study = coalesce(?, study) LIMIT 1", [asked]):
        raise DataError("The survey has no thresholds yet. Run `workbench conjoint` on it first.")
    if not names:
        raise DataError("The file holds no thresholds. Run `workbench import thresholds FILE` or `workbench conjoint`.")
    name = choose_one("study", "--thresholds", asked, names)
    fit = read_fit(session, name)
    return _imported(session, name) if fit is None else _fitted(name, fit)


def _fitted(name: str, fit: Fit) -> Study:
    if fit.signal_index is None:
        raise DataError(f"The study {name!r} gives no thresholds: that takes a none option and a social signal.")
    resistance = fit.resistance_weights @ fit.partworths.T
    weight = np.broadcast_to(fit.partworths[:, fit.signal_index], resistance.shape)
    leanings = Leanings(
        *(np.where(weight > 0, values, np.nan) for values in Leanings.from_utilities(resistance, weight))
    )
    if np.isnan(leanings.threshold).all():
        raise DataError(f"No respondent of {name!r} is encouraged by others' adoption, so it gives no thresholds.")
    return Study(name, fit.respondent_ids, list(fit.products), True, leanings, fit)


def _imported(session: Session, name: str) -> Study:
    session.depend_on("thresholds")
    rows = session.frame("SELECT person_id, product, threshold, resistance FROM thresholds WHERE study = ?", [name])
    products, respondent_ids = (rows[column].unique().sort() for column in ("product", "person_id"))
    places = tuple(rows[column].rank("dense").to_numpy() - 1 for column in ("product", "person_id"))
    threshold, resistance = np.full((2, len(products), len(respondent_ids)), np.nan)
    threshold[places], resistance[places] = rows["threshold"].to_numpy(), rows["resistance"].to_numpy()
    if rows["resistance"].has_nulls():
        return Study(name, respondent_ids, products.to_list(), False, Leanings.from_thresholds(threshold))
    with np.errstate(divide="ignore", invalid="ignore"):
        weight = resistance / threshold
    # R / τ says nothing where τ is 0.
    is_known = np.isfinite(weight) & (weight > 0)
    weight[~is_known] = np.median(weight[is_known]) if is_known.any() else 1
    return Study(name, respondent_ids, products.to_list(), True, Leanings(threshold, resistance, weight))
