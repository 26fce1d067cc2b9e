"""Grows a market by preferential attachment, with fitness, aging and homophily."""

import numpy as np

from workbench.stats.arrays import Floats, Integers
from workbench.stats.preferential_attachment.panel import Panel

KINDS = 2


def draw_fitness(spread: float, size: int, random: np.random.Generator) -> Floats:
    """Gamma, with mean 1 and standard deviation `spread`."""
    return random.gamma(spread**-2, spread**2, size) if spread > 1e-6 else np.ones(size)


def grow_market(
    openings: Panel,
    totals: Integers,
    coefficients: Floats,
    fitness: Floats,
    random: np.random.Generator,
    rounds: int,
    homophily: float = 1,
) -> tuple[Panel, float]:
    """The market, and the share of choices that went to an item of the adopter's own kind.

    Items are born as in `openings`. Each step, `totals` adopters choose, in `rounds` between which popularity is
    updated, by the exponent, aging and power of aging in each item's row of `coefficients`. Items and adopters are of
    two kinds, and one's own is `homophily` times as attractive.
    """
    counts, adopters = np.zeros_like(openings.choices), np.ones(len(openings.births))
    kinds = KINDS if homophily != 1 else 1
    is_alike = random.integers(kinds, size=len(counts)) == np.arange(kinds)[:, None]
    appeal = np.log(np.maximum(fitness, 1e-300)) + np.log(homophily) * is_alike
    aging = np.einsum("ik,kit->it", coefficients[:, 1:], openings.terms[1:])
    alike, evenly = 0, np.full(rounds * kinds, 1 / (rounds * kinds))
    for step in np.flatnonzero(totals):
        rows = np.flatnonzero(openings.on_offer[:, step])
        if not len(rows):
            continue
        lasting = appeal[:, rows] + aging[rows, step] + np.log(openings.on_offer[rows, step])
        exponents, reached = coefficients[rows, 0], adopters[rows]
        picks = np.zeros(lasting.shape, np.int64)
        for arrivals in random.multinomial(totals[step], evenly).reshape(rounds, kinds):
            utilities = lasting + exponents * np.log(reached + picks.sum(axis=0))
            weights = np.exp(utilities - utilities.max())
            for kind in range(kinds):
                picks[kind] += random.multinomial(arrivals[kind], weights[kind] / weights[kind].sum())
        counts[rows, step] = picks.sum(axis=0)
        adopters[rows] += counts[rows, step]
        alike += picks[is_alike[:, rows]].sum()
    return Panel(counts, openings.births, openings.step_days), float(alike / max(counts.sum(), 1))
