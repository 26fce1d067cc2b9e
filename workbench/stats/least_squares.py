"""Predictions by least squares with an intercept, which constant and collinear columns do not upset."""

import numpy as np

from workbench.stats.arrays import Floats

_RANK_TOLERANCE = 1e-9


def fit_and_predict(features: Floats, outcome: Floats, new: Floats) -> Floats:
    """A row of `new` with a missing value gets NaN."""
    mean, spread = _scale(features)
    slopes = np.linalg.lstsq((features - mean) / spread, outcome - outcome.mean(), _RANK_TOLERANCE)[0]
    predicted: Floats = outcome.mean() + ((new - mean) / spread * slopes).sum(axis=1)
    return predicted


def residual_variance(features: Floats, outcome: Floats) -> float:
    """The fit's residual sum of squares over its degrees of freedom."""
    residuals = outcome - fit_and_predict(features, outcome, features)
    return float(residuals @ residuals) / max(len(outcome) - features.shape[1] - 1, 1)


def leave_one_out(features: Floats, outcome: Floats) -> Floats:
    """Each row's prediction from a fit to all the others: y − residual / (1 − leverage)."""
    mean, spread = _scale(features)
    design = np.column_stack([np.ones(len(outcome)), (features - mean) / spread])
    basis, sizes, _ = np.linalg.svd(design, full_matrices=False)
    basis = basis[:, sizes > _RANK_TOLERANCE * sizes[0]]
    slack = 1 - (basis**2).sum(axis=1)
    predicted: Floats = outcome - (outcome - basis @ (basis.T @ outcome)) / np.maximum(slack, 1e-6)
    # The shortcut fails for a row that alone decides a slope, such as the only film of its genre.
    for row in np.flatnonzero(slack < 1e-6):
        [predicted[row]] = fit_and_predict(np.delete(features, row, 0), np.delete(outcome, row), features[[row]])
    return predicted


def _scale(features: Floats) -> tuple[Floats, Floats]:
    return features.mean(axis=0), np.where(np.ptp(features, axis=0) > 0, features.std(axis=0), np.inf)
