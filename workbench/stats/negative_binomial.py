"""Ridge regression for counts that vary more than Poisson's."""

import numpy as np

from workbench.stats.arrays import Floats

_MOST_STEPS = 100
# The most that one step may move a log mean.
_LONGEST_STEP = 2.0


def fit_negative_binomial(design: Floats, counts: Floats, dispersion: float, ridge: Floats) -> Floats:
    """The β of the mean μ = exp(design·β), where the variance is μ + dispersion·μ² (the NB2 model).

    Newton's method on the log likelihood less ½·Σ ridge·β². The first column is the intercept, and every penalty must
    be above 0. Not statsmodels's, which takes longer to load than `discover` takes to run.
    """
    beta = np.zeros(design.shape[1])
    beta[0] = np.log(counts.mean() + 1e-3)
    logs = design @ beta
    for _ in range(_MOST_STEPS):
        means = np.exp(logs)
        inflation = 1 + dispersion * means
        gradient = ((counts - means) / inflation) @ design - ridge * beta
        weighted = design * (np.sqrt(means * (1 + dispersion * counts)) / inflation)[:, None]
        step = np.linalg.solve(weighted.T @ weighted + np.diag(ridge), gradient)
        change = design @ step
        share = _LONGEST_STEP / max(np.abs(change).max(), _LONGEST_STEP)
        beta, logs = beta + share * step, logs + share * change
        if gradient @ step < 1e-8:
            break
    return beta
