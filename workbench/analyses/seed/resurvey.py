"""What a fresh survey would learn about respondents whose fitted partworths are taken as the truth.

This is Supplementary Note S3 of Tanase, Algesheimer and Mariani.
"""

from dataclasses import dataclass

import numpy as np

from workbench.data.conjoint_fits import Fit, evenly
from workbench.stats.arrays import Floats, Integers
from workbench.stats.hierarchical_logit.model import Answers
from workbench.stats.hierarchical_logit.sampler import QUICK, sample_posterior
from workbench.stats.intervals import normal_margin

TASKS = 15
SIGNALS = (0.1, 0.5, 0.9)


@dataclass(frozen=True)
class Estimates:
    """What a simulated survey recovered, and how well."""

    partworths: Floats
    draws: Floats
    # Of each true partworth with its estimate across respondents, averaged through Fisher's z. 0 where none varies.
    correlation: float
    # The share of true partworths inside their 95% intervals.
    coverage: float


def resurvey(fit: Fit, respondents: Integers, random: np.random.Generator) -> Estimates:
    """Survey the respondents at these row numbers. One who is named twice answers twice, as two people."""
    truth = fit.partworths[respondents]
    posterior = sample_posterior(_simulated(fit, truth, random), fit.model, QUICK, random, label="Surveying")
    is_covered = np.abs(truth - posterior.means) <= normal_margin() * posterior.sds
    correlation = _mean_correlation(truth, posterior.means)
    return Estimates(posterior.means, evenly(posterior.draws, len(fit.draws)), correlation, float(is_covered.mean()))


def _simulated(fit: Fit, truth: Floats, random: np.random.Generator) -> Answers:
    """Tasks of two different products and none. Utilities are relative to none's, so its row is zeros."""
    tasks, products = len(truth) * TASKS, len(fit.survey_weights)
    first = random.integers(products, size=tasks)
    second = (first + random.integers(1, max(products, 2), size=tasks)) % products
    design = np.zeros((len(truth), TASKS, 3, truth.shape[1]))
    shown = np.column_stack([first, second]).reshape(-1, TASKS, 2)
    design[:, :, :2] = -fit.survey_weights[shown]
    if fit.signal_index is not None:
        design[:, :, :2] += random.choice(SIGNALS, (len(truth), TASKS, 2, 1)) * fit.survey_signal_weights[shown]
    utilities = np.einsum("ntap,np->nta", design, truth) + random.gumbel(size=design.shape[:3])
    is_chosen = utilities.argmax(axis=2)[..., None] == np.arange(3)
    return Answers(
        design.reshape(3 * tasks, -1), is_chosen.ravel(), np.full(tasks, 3), np.arange(tasks) // TASKS, len(truth)
    )


def _mean_correlation(truth: Floats, estimates: Floats) -> float:
    a, b = (values - values.mean(axis=0) for values in (truth, estimates))
    correlations = (a * b).sum(axis=0) / np.sqrt((a * a).sum(axis=0) * (b * b).sum(axis=0)).clip(1e-300)
    return float(np.tanh(np.arctanh(correlations.clip(-0.999999, 0.999999)).mean()))
