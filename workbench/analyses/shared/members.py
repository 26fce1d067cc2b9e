"""Finds people in a network by their ids."""

import numpy as np
import polars as pl

from workbench.analyses.shared.networks import Network
from workbench.errors import DataError
from workbench.stats.arrays import Flags, Integers


def numbers_of(network: Network, person_ids: tuple[str, ...]) -> Integers:
    missing = pl.Series(person_ids).filter(~pl.Series(person_ids).is_in(network.person_ids.implode()))
    if len(missing):
        others = f", nor are {len(missing) - 1:,} more" if len(missing) > 1 else ""
        raise DataError(
            f"The person {missing[0]!r} is not in the network {network.name!r}{others}. "
            f"Ids are text, such as {network.person_ids[0]!r}; the view `members` lists them."
        )
    return np.flatnonzero(are_among(network, pl.Series(person_ids)))


def are_among(network: Network, person_ids: pl.Series) -> Flags:
    return network.person_ids.is_in(person_ids.implode()).to_numpy()
