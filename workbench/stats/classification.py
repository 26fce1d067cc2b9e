"""How well a flag on items picks out the successful ones."""

import numpy as np

from workbench.stats.arrays import Flags, Floats, Integers
from workbench.stats.intervals import percentile_interval, wilson

_RESAMPLES = 2000


def flag_scores(items: Integers, successes: Integers, flagged: Integers, hits: Integers) -> dict[str, Floats]:
    """Scores of each two-by-two table, NaN where they are undefined.

    The fold's bounds are Wilson's for the success rate of the flagged, over the base rate.
    """
    n, positives, raised, true = (np.asarray(each, dtype=float) for each in (items, successes, flagged, hits))
    lower, upper = wilson(true, raised)
    with np.errstate(divide="ignore", invalid="ignore"):
        base = np.where(raised > 0, positives / n, np.nan)
        scores = {
            "fold": true / raised / base,
            "lower": lower / base,
            "upper": upper / base,
            "recall": true / positives,
            "likelihood_ratio": true / positives / ((raised - true) / (n - positives)),
            "mcc": (true * n - raised * positives) / np.sqrt(raised * positives * (n - raised) * (n - positives)),
        }
    return {name: np.where(np.isfinite(values), values, np.nan) for name, values in scores.items()}


def fold_difference(
    one: Flags, other: Flags, is_success: Flags, random: np.random.Generator
) -> tuple[float, float, float]:
    """One flag's fold minus another's, with the bounds of a bootstrap that resamples items, and so keeps pairs."""
    if not (one.any() and other.any() and is_success.any()):
        return np.nan, np.nan, np.nan
    cells = np.bincount(4 * one + 2 * other + is_success, minlength=8)
    resampled = random.multinomial(len(one), cells / len(one), _RESAMPLES)
    tables = np.vstack([cells, resampled]).reshape(-1, 2, 2, 2)

    def rate(outcomes: Integers) -> Floats:
        shares: Floats = outcomes[..., 1].sum(axis=1) / outcomes.sum(axis=(1, 2))
        return shares

    with np.errstate(divide="ignore", invalid="ignore"):
        differences = (rate(tables[:, 1]) - rate(tables[:, :, 1])) / rate(tables.reshape(-1, 4, 2))
    lower, upper = percentile_interval(differences[1:])
    return float(differences[0]), float(lower), float(upper)
