"""The list to act on, and how much of it pays."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from workbench.analyses.target.fitting import Model
from workbench.analyses.target.population import Population
from workbench.stats.arrays import Flags, Floats
from workbench.stats.intervals import normal_margin


@dataclass(frozen=True)
class Profit:
    table: pl.DataFrame
    best_length: int
    expected: float
    # What the same rule would have earned on the held-out folds, with its margin, and what reaching all would have.
    replayed: float
    margin: float
    of_everyone: float


def list_people(newest: Population, model: Model) -> pl.DataFrame:
    scored = newest.frame.select("person_id", score=pl.Series(model.predict(newest.frame)))
    return scored.sort("score", descending=True, maintain_order=True).with_row_index("rank", 1)


def find_profit(scores: Floats, held_out: Floats, adopted: Flags, revenue: float, cost: float) -> Profit:
    """Reaching someone pays while score × revenue exceeds the cost. `scores` are in the list's order."""
    best = int(np.sum(scores * revenue > cost))
    lengths = np.union1d(np.linspace(0, len(scores), 101).round().astype(int), [best])
    adopters = np.concatenate([[0], scores.cumsum()])[lengths]
    profits = adopters * revenue - lengths * cost
    table = pl.DataFrame({"people": lengths, "adopters": adopters, "profit": profits, "is_best": lengths == best})
    returns = adopted * revenue - cost
    earned = returns * (held_out * revenue > cost)
    margin = normal_margin() * float(earned.std()) * len(earned) ** 0.5
    return Profit(table, best, float(profits[lengths == best][0]), float(earned.sum()), margin, float(returns.sum()))
