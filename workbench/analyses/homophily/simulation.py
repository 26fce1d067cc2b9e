"""Draws stochastic block models, and adoptions on them, to measure what the theorems predict."""

import numpy as np
import rustworkx as rx
from scipy.sparse import csr_array
from scipy.special import stdtrit

from workbench import progress
from workbench.analyses.homophily.declaration import Options
from workbench.analyses.homophily.read import COUNTS, GROUPS
from workbench.stats.arrays import Floats, Integers, random_stream
from workbench.stats.intervals import LEVEL

_NETWORKS = 12
# A network costs the square of its size to draw, and adoptions on it next to nothing.
_DRAWS = 200
# With fewer adopters in a group, or fewer others, its interval cannot be trusted.
_FEWEST = 30


def simulate(options: Options) -> tuple[Floats, Floats, Floats]:
    """The adoption rate of each of GROUPS and its bounds, which are NaN for a group that is too rare."""
    counts = np.empty((_NETWORKS, len(GROUPS), 2))
    with progress.task("Simulating", _NETWORKS) as advance:
        for index in range(_NETWORKS):
            counts[index] = _count(options, random_stream(options.random_seed, "homophily", index))
            advance(1)
    adopters, people = counts[..., 0], counts[..., 1]
    totals = np.where(people.any(axis=0), people.sum(axis=0), np.nan)
    rates = adopters.sum(axis=0) / totals
    # Only whole networks are independent, so the error is that of a ratio of their totals.
    errors = (adopters - rates * people).std(axis=0, ddof=1) * _NETWORKS**0.5 / totals
    margins = errors * stdtrit(_NETWORKS - 1, 1 - (1 - LEVEL) / len(GROUPS) / 2)
    margins[np.minimum(rates, 1 - rates) * totals < _FEWEST] = np.nan
    return rates, np.maximum(rates - margins, 0), np.minimum(rates + margins, 1)


def _count(options: Options, random: np.random.Generator) -> Integers:
    """The adopters and people in each of GROUPS, over many adoptions on one network."""
    blocks = len(options.block_rates)
    size = options.people // blocks
    chances = np.full((blocks, blocks), options.between / (size * (blocks - 1)))
    np.fill_diagonal(chances, options.within / (size - 1))
    graph = rx.undirected_sbm_random_graph([size] * blocks, chances, False, int(random.integers(2**63)))
    one, other = np.asarray(graph.edge_list(), dtype=np.int64).reshape(-1, 2).T
    ends = np.r_[one, other], np.r_[other, one]
    ties = csr_array((np.ones(2 * len(one), np.int16), ends), shape=(size * blocks,) * 2)

    adopts = random.random((size * blocks, _DRAWS)) < np.repeat(options.block_rates, size)[:, None]
    exposure = ties @ adopts.astype(np.int16)
    by_exposure = np.column_stack(
        [np.bincount(each, minlength=exposure.max() + len(COUNTS)) for each in (exposure[adopts], exposure.ravel())]
    )
    # Everyone is reached in the first stage, and once more for each adopting contact, as if no two shared any.
    two_stages = (1 + np.arange(len(by_exposure))) @ by_exposure
    return np.vstack([by_exposure[: len(COUNTS)], by_exposure[1:].sum(axis=0), two_stages])
