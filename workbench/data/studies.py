"""A study's thresholds, from its newest conjoint fit or else from an import."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from workbench.data.choosing import choose_one
from workbench.data.conjoint_fits import Fit, fitted_studies, read_fit
from workbench.data.networks import Network
from workbench.errors import DataError
from workbench.spreading.thresholds import UNKNOWN, AdoptionParameters
from workbench.stats.arrays import Floats, Integers
from workbench.store.session import Session


@dataclass(frozen=True)
class Study:
    name: str
    respondent_ids: pl.Series
    products: list[str]
    has_resistance: bool
    # Products by respondents.
    parameters: AdoptionParameters
    fit: Fit | None = None

    def of_product(self, product: str) -> AdoptionParameters:
        return self.parameters.take(self.products.index(product))

    def from_partworths(self, partworths: Floats, product: str) -> AdoptionParameters:
        """The last axis of `partworths` runs over the fit's parameters."""
        assert self.fit is not None and self.fit.signal_index is not None
        resistance = partworths @ self.fit.resistance_weights[self.products.index(product)]
        return AdoptionParameters.from_utilities(resistance, partworths[..., self.fit.signal_index])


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
    parameters = AdoptionParameters(
        *(np.where(weight > 0, values, np.nan) for values in AdoptionParameters.from_utilities(resistance, weight))
    )
    if np.isnan(parameters.threshold).all():
        raise DataError(f"No respondent of {name!r} is encouraged by others' adoption, so it gives no thresholds.")
    return Study(name, fit.respondent_ids, list(fit.products), True, parameters, fit)


def _imported(session: Session, name: str) -> Study:
    session.depend_on("thresholds")
    rows = session.frame("SELECT person_id, product, threshold, resistance FROM thresholds WHERE study = ?", [name])
    products, respondent_ids = (rows[column].unique().sort() for column in ("product", "person_id"))
    places = tuple(rows[column].rank("dense").to_numpy() - 1 for column in ("product", "person_id"))
    threshold, resistance = np.full((2, len(products), len(respondent_ids)), np.nan)
    threshold[places], resistance[places] = rows["threshold"].to_numpy(), rows["resistance"].to_numpy()
    if rows["resistance"].has_nulls():
        return Study(name, respondent_ids, products.to_list(), False, AdoptionParameters.from_thresholds(threshold))
    with np.errstate(divide="ignore", invalid="ignore"):
        weight = resistance / threshold
    # R / τ says nothing where τ is 0.
    is_known = np.isfinite(weight) & (weight > 0)
    weight[~is_known] = np.median(weight[is_known]) if is_known.any() else 1
    return Study(name, respondent_ids, products.to_list(), True, AdoptionParameters(threshold, resistance, weight))


def match_ids(network: Network, study: Study) -> Integers:
    """Each person's place among the study's respondents, or UNKNOWN."""
    places = pl.DataFrame({"id": study.respondent_ids}).with_row_index("place")
    matched = pl.DataFrame({"id": network.person_ids}).join(places, on="id", how="left", maintain_order="left")
    if matched["place"].null_count() == matched.height:
        raise DataError(
            f"No respondent of {study.name!r} is in the network {network.name!r}: their ids look like "
            f"{study.respondent_ids[0]!r} and {network.person_ids[0]!r}. Use --assign random, or --network for another."
        )
    return matched["place"].cast(pl.Int64).fill_null(UNKNOWN).to_numpy()
