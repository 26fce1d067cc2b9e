"""Estimates each person's chance of buying in a category from their other purchases."""

from dataclasses import dataclass

import numpy as np

from workbench.analyses.findings import Estimate
from workbench.data.people import FOLDS, folds_of
from workbench.stats.arrays import Flags, Floats, Integers, round_for_ranking
from workbench.stats.intervals import wilson
from workbench.stats.logistic import fit_logistic
from workbench.words import whole_percent

MOST_CATEGORIES = 20


@dataclass(frozen=True)
class Chances:
    """Each person's chance of buying without influence or marketing."""

    probabilities: Floats
    # Where they come from, for the notes.
    account: str = ""


def fit_chances(has_bought: Flags, items: Integers, categories: Integers, lottery: Integers, category: str) -> Chances:
    """A logistic fit on which other categories a person bought in, and how much. Nobody's own outcome is used."""
    # Amounts go in quarter doublings, so that millions of people fall into few cells.
    amounts = np.round(4 * np.log2(1 + items)).astype(np.int64)
    cells, cell_of = np.unique(amounts << MOST_CATEGORIES | categories, return_inverse=True)
    bits = (cells >> place & 1 for place in range(int(categories.max()).bit_length()))
    design = np.column_stack([np.ones(len(cells)), (cells >> MOST_CATEGORIES) / 4, *bits])
    folds = folds_of(lottery)
    chances: Floats = np.empty(len(items))
    start = None
    for fold in range(FOLDS):
        is_held_out = folds == fold
        buyers, trials = (
            np.bincount(cell_of, counted & ~is_held_out, len(cells)).astype(float)
            for counted in (has_bought, ~is_held_out)
        )
        fit = fit_logistic(design, buyers, trials, ridge=1.0, start=start)
        chances[is_held_out], start = fit.predict(design)[cell_of[is_held_out]], fit.coefficients
    chances = round_for_ranking(chances)
    likeliest = has_bought[np.lexsort((lottery, -chances))[: len(items) // 5]]
    lower, upper = wilson(likeliest.sum(), len(likeliest))
    rate = Estimate(likeliest.mean(), float(lower), float(upper))
    return Chances(
        chances,
        f"Chances of buying in the category {category} come from other purchases. Out of sample, "
        f"{rate.spelled(whole_percent, is_first=True)} of the likeliest fifth bought, against "
        f"{has_bought.mean():.0%} of everyone"
        + ("." if lower > has_bought.mean() else ", so those purchases tell little."),
    )
