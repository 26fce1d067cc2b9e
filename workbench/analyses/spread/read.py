"""Reads the network, the seeds and everyone's thresholds."""

from dataclasses import dataclass

import numpy as np

from workbench.analyses.spread.declaration import Options
from workbench.analyses.spreading_assumptions import common_thresholds, partial_map, reliability_of
from workbench.data import Session
from workbench.data.choosing import choose_one
from workbench.data.diffusion_fits import read_fit
from workbench.data.fitted_hazards import FittedHazard, read_hazard
from workbench.data.networks import Network, choose_network, numbers_of
from workbench.data.seeds import count_unasked, read_acceptance, read_carrying_ties, read_seeds
from workbench.data.studies import Study, match_ids, read_study
from workbench.errors import DataError
from workbench.spreading.thresholds import UNKNOWN, ThresholdAssignment, among, answering, one_version
from workbench.stats.arrays import Floats, Integers


@dataclass(frozen=True)
class Inputs:
    """All that a simulation needs."""

    network: Network
    seeds: Integers
    assigned: ThresholdAssignment | None
    study: Study | None
    reliability: float | None
    acceptance: Floats | None
    fitted: FittedHazard | None
    # The study's product.
    product: str | None
    # What to say if the map is partial. A fit has measured adoption on that very map.
    partial: str | None


def read(session: Session, options: Options) -> Inputs:
    """Read one network, and put the study's respondents on it."""
    fit = None if options.diffusion_run is None else read_fit(session, options.diffusion_run, options.network)
    name = choose_network(session, fit.network if fit else options.network)
    network = read_carrying_ties(session, name, with_chances=options.probability == "weight")
    seeds = numbers_of(network, read_seeds(session, options.seeds, network, options.product))
    study = None if options.thresholds is None else read_study(session, options.thresholds)
    reliability = reliability_of(study, options, is_by_id=options.assign == "id")
    product, assigned = None, common_thresholds(network.ties, options)
    if study:
        asked = options.product and study.product_name(options.product)
        product = choose_one("product", "--product", asked, study.products)
        assigned = _assigned(network, study, product, reliability, options)
    # Anyone may be drawn as a random seed.
    acceptance = read_acceptance(session, network, options.acceptance, np.ones(network.ties.size, bool))
    fitted = (
        read_hazard(session, fit, network, options.product, options.steps, is_new=options.new_product) if fit else None
    )
    if fitted and len(late := seeds[fitted.hazard.has_adopted[seeds]]):
        raise DataError(
            f"{network.person_ids[int(late[0])]!r} has adopted {fitted.subject} already ({len(late):,} of the seeds "
            "in all). Leave them out, or give --new-product."
        )
    partial = None if fit else partial_map(count_unasked(session, network), network.ties.size)
    return Inputs(network, seeds, assigned, study, reliability, acceptance, fitted, product, partial)


def _assigned(
    network: Network, study: Study, product: str, reliability: float | None, options: Options
) -> ThresholdAssignment:
    parameters = study.of_product(product)
    matched = match_ids(network, study) if options.assign == "id" else np.full(network.ties.size, UNKNOWN)
    pool = answering(parameters)
    versions = study.from_partworths(study.fit.draws, product) if study.fit else one_version(parameters)
    return ThresholdAssignment(among(matched, pool), versions, pool, study.measurement_error(product, reliability))
