"""Fits the four models, and finds the range of the full one's parameters that the log allows."""

import numpy as np

from workbench import progress
from workbench.parallel import map_tasks
from workbench.stats.arrays import Floats
from workbench.stats.intervals import normal_margin
from workbench.stats.preferential_attachment.fitting import (
    TRACE_STEP,
    Fit,
    fit_attachment,
    trace_exponent,
    with_life_cycles,
    with_popularity,
)
from workbench.stats.preferential_attachment.panel import Panel


def fit_models(training: Panel) -> tuple[dict[str, Fit], Floats]:
    """Also returns the full model's lower and upper bounds, which span every fit that is about as good as the best."""
    with progress.task("Fitting"):
        aging = fit_attachment(training, popularity=False, fitness=False)
        popularity = fit_attachment(training, popularity=True, fitness=False)
        # Popularity can stand in for fitness and life cycles, so the likelihood may have a peak near each.
        near_fitness = fit_attachment(training, popularity=False, fitness=True)
        near_popularity = fit_attachment(training, popularity=True, fitness=True, exponent=popularity.estimates[0])
        fitness, richer = map_tasks(
            lambda fit: with_life_cycles(training, fit, popularity=fit is near_popularity),
            [near_fitness, near_popularity],
        )
        peaks = [near_popularity, richer, with_popularity(training, fitness)]
        # A log that is rich enough to show several life cycles has a sharp peak, and is slow to trace.
        trace = trace_exponent(training, _best(peaks)) if len(_best(peaks).shares) == 1 else []
        if trace and _best(trace).merit > _best(peaks).merit:
            peaks.append(with_popularity(training, _best(trace)))
    both, margin = _best(peaks), normal_margin()
    reaches = [(fit, margin * fit.errors) for fit in peaks]
    reaches += [(fit, np.array([TRACE_STEP / 2, 0, 0, 0])) for fit in trace]
    rivals = [(fit, reach) for fit, reach in reaches if both.merit - fit.merit < margin**2 / 2]
    ends = [fit.estimates + side * reach for fit, reach in rivals for side in (-1, 1)]
    fits = {"aging": aging, "popularity": popularity, "fitness": fitness, "both": both}
    return fits, np.array([np.min(ends, axis=0), np.max(ends, axis=0)])


def _best(fits: list[Fit]) -> Fit:
    return max(fits, key=lambda fit: round(fit.merit, 3))
