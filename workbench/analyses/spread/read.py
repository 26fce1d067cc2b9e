"""Reads the network, the seeds and everyone's thresholds."""

from dataclasses import dataclass

import numpy as np

from workbench.analyses.spread.declaration import Options
from workbench.data import Session
from workbench.data.choosing import choose_one
from workbench.data.networks import Network, choose_network, numbers_of, read_network
from workbench.data.studies import Study, match_ids, read_study
from workbench.spreading.thresholds import (
    UNKNOWN,
    AdoptionParameters,
    ThresholdAssignment,
    among,
    answering,
    one_version,
)
from workbench.stats.arrays import Integers


@dataclass(frozen=True)
class Inputs:
    network: Network
    seeds: Integers
    assigned: ThresholdAssignment | None
    study: Study | None


def read(session: Session, options: Options) -> Inputs:
    network = read_network(session, choose_network(session, options.network))
    seeds = numbers_of(network, options.seeds)
    study = None if options.thresholds is None else read_study(session, options.thresholds)
    return Inputs(network, seeds, _assigned(network, study, options), study)


def _assigned(network: Network, study: Study | None, options: Options) -> ThresholdAssignment | None:
    size = network.ties.size
    if study is not None:
        product = choose_one("product", "--product", options.product, study.products)
        parameters = study.of_product(product)
        matched = match_ids(network, study) if options.assign == "id" else np.full(size, UNKNOWN)
        pool = answering(parameters)
        versions = study.from_partworths(study.fit.draws, product) if study.fit else one_version(parameters)
        return ThresholdAssignment(among(matched, pool), versions, pool)
    if options.threshold is not None:
        thresholds = np.full(size, options.threshold)
    elif options.threshold_count is not None:
        thresholds = options.threshold_count / np.maximum(network.ties.contacts.lengths, 1)
    else:
        return None
    return ThresholdAssignment(
        np.arange(size), one_version(AdoptionParameters.from_thresholds(thresholds)), np.arange(size)
    )
