"""A study's thresholds, from its newest conjoint fit or else from an import."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from workbench.data.choosing import choose_one
from workbench.data.conjoint_fits import Fit, fitted_studies, read_fit
from workbench.data.networks import Network
from workbench.data.runs import newest_parent
from workbench.errors import DataError
from workbench.spreading.measurement_error import MeasurementError
from workbench.spreading.thresholds import UNKNOWN, AdoptionParameters
from workbench.stats.arrays import Flags, Floats, Integers
from workbench.store.session import Session


@dataclass(frozen=True)
class Study:
    """Respondents, and how each leans towards each product."""

    name: str
    respondent_ids: pl.Series
    products: list[str]
    has_resistance: bool
    # Products by respondents.
    parameters: AdoptionParameters
    # The standard errors of imported thresholds, in the same shape. NaN where none was given.
    errors: Floats
    fit: Fit | None = None
    # The fit's reasons to distrust it.
    warnings: tuple[str, ...] = ()
    # Each samples its priors once, for all networks.
    _measurement_errors: dict[tuple[str, float], MeasurementError] = field(default_factory=dict)

    @property
    def has_error(self) -> Flags:
        """Whether each threshold that there is has a standard error."""
        return np.asarray(~np.isnan(self.errors[~np.isnan(self.parameters.threshold)]))

    def measurement_error(self, product: str, reliability: float | None) -> MeasurementError | None:
        """None where the thresholds are to be taken as they are."""
        errors = self.errors[self.products.index(product)]
        thresholds = self.of_product(product).threshold
        is_exact = np.where(np.isnan(errors), reliability == 1, errors == 0) | np.isnan(thresholds)
        if reliability is None or is_exact.all():
            return None
        error = MeasurementError(thresholds, errors, reliability)
        return self._measurement_errors.setdefault((product, reliability), error)

    def of_product(self, product: str) -> AdoptionParameters:
        """Each respondent's parameters for one product."""
        return self.parameters.take(self.products.index(product))

    def from_partworths(self, partworths: Floats, product: str) -> AdoptionParameters:
        """The last axis of `partworths` runs over the fit's parameters."""
        assert self.fit is not None
        place = self.products.index(product)
        resistance, weight = (
            partworths @ each[place] for each in (self.fit.resistance_weights, self.fit.signal_weights)
        )
        return AdoptionParameters.from_utilities(resistance, weight)

    def description(self, product: str) -> str:
        """What a sentence calls the product."""
        return self.fit.descriptions[self.products.index(product)] if self.fit else product

    def product_name(self, asked: str) -> str:
        """The name of a product that may have been given by its description."""
        names = {self.description(product): product for product in self.products}
        return asked if asked in self.products else names.get(asked, asked)


def read_study(session: Session, asked: str | None) -> Study:
    """The study that --thresholds names, or the only one."""
    imported = session.column("SELECT DISTINCT study FROM thresholds")
    names = sorted({*imported, *fitted_studies(session)})
    is_wanting = asked not in names if asked else not names
    if is_wanting and session.rows("FROM choices WHERE study = coalesce(?, study) LIMIT 1", [asked]):
        raise DataError("The survey has no thresholds yet. Run `workbench conjoint` on it first.")
    if not names:
        raise DataError("The file holds no thresholds. Run `workbench import thresholds FILE` or `workbench conjoint`.")
    name = choose_one("study", "--thresholds", asked, names)
    fit = read_fit(session, name)
    run = fit and newest_parent(session, "conjoint", name)
    return _fitted(name, fit, tuple(run.warnings)) if fit and run else _imported(session, name)


def _fitted(name: str, fit: Fit, warnings: tuple[str, ...]) -> Study:
    if fit.signal_index is None:
        raise DataError(f"The study {name!r} gives no thresholds: that takes a none option and a social signal.")
    resistance = fit.resistance_weights @ fit.partworths.T
    weight = fit.signal_weights @ fit.partworths.T
    if not (weight > 0).any():
        raise DataError(f"No respondent of {name!r} is encouraged by others' adoption, so it gives no thresholds.")
    parameters, errors = AdoptionParameters.from_utilities(resistance, weight), np.full(resistance.shape, np.nan)
    return Study(name, fit.respondent_ids, list(fit.products), True, parameters, errors, fit, warnings)


def _imported(session: Session, name: str) -> Study:
    session.depend_on("thresholds")
    rows = session.frame(
        "SELECT person_id, product, threshold, resistance, error FROM thresholds WHERE study = ?", [name]
    )
    products, respondent_ids = (rows[column].unique().sort() for column in ("product", "person_id"))
    places = tuple(rows[column].rank("dense").to_numpy() - 1 for column in ("product", "person_id"))
    threshold, resistance, errors = np.full((3, len(products), len(respondent_ids)), np.nan)
    threshold[places], resistance[places] = rows["threshold"].to_numpy(), rows["resistance"].to_numpy()
    errors[places] = rows["error"].to_numpy()
    if rows["resistance"].has_nulls():
        return Study(
            name, respondent_ids, products.to_list(), False, AdoptionParameters.from_thresholds(threshold), errors
        )
    with np.errstate(divide="ignore", invalid="ignore"):
        weight = resistance / threshold
    # R / τ says nothing where τ is 0.
    is_known = np.isfinite(weight) & (weight > 0)
    weight[~is_known] = np.median(weight[is_known]) if is_known.any() else 1
    return Study(
        name, respondent_ids, products.to_list(), True, AdoptionParameters(threshold, resistance, weight), errors
    )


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
