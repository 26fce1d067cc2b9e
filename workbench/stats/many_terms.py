"""One forecast from many search terms: an average of ridge regressions, weighted by their evidence in the window.

Each candidate regresses the outcome on its own lags, without a penalty, and on the terms, with one. Candidates differ
in scale (plain or logs), in what they take from a term (changes, levels), in how many terms they take, and in the
penalty. The candidate with no term at all holds half of the prior weight, so that noise is mostly ignored.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from workbench.stats.arrays import Floats, round_for_ranking
from workbench.stats.transforms import CUSHION, log_above_lowest, lowest_and_mean

# The prior scale of each term's latest change, the change before it, and its level.
_MIXES = ((1.0, 0.5, 0.0), (1.0, 0.5, 1.0))
# The prior variance of all the terms together, over that of the noise.
_SIGNAL_TO_NOISE = np.geomspace(0.1, 1000, 13)
_SHORTLISTS = (1, 2, 4, 8)
# In standard deviations. A spike in one term cannot move the forecast further than this.
_CLIP = 5.0
# A fit in logs can explode on a freak value, so it may forecast at most this many times the highest outcome yet.
MOST_GROWTH = 10
# Real errors are neither independent nor of one size, so a window holds less evidence than its length suggests.
_TRUST = 0.5


class Forecast(NamedTuple):
    """One forecast from many terms."""

    value: float
    # How far each term moved it, on the outcome's scale.
    moves: Floats
    # The share of the lags' residual variance that the terms leave.
    unexplained: float


class _Candidates(NamedTuple):
    log_weights: Floats
    values: Floats
    moves: Floats
    unexplained: Floats


def forecast_from_terms(
    outcome: Floats, own: Floats, volumes: Floats, room: float, baseline: float, logged_lags: int
) -> Forecast:
    """Fit on the n rows of `outcome`, and forecast row n + 1 of the rest.

    `own` is rows × lags and any regressors. The outcome's log is tried too if `logged_lags` is not 0, with that many
    leading columns in logs. `volumes` is rows × terms × 3: the latest volume, that of the last reported period, and
    the one before it. A missing volume counts as a typical one. `room` is that of `log_above_lowest`.
    `baseline` is the forecast of the candidates without terms, on whichever scale their evidence was found.
    """
    lags = own[:, :logged_lags]
    lowest, mean = lowest_and_mean(volumes[:-1, :, :1], axis=0)
    in_logs = _features(log_above_lowest(volumes, lowest, mean, room))
    if logged_lags and min(outcome.min(), lags.min()) >= 0 and outcome.max() > 0:
        logged = _candidates_in_logs(outcome, lags, own[:, logged_lags:], in_logs)
    else:
        logged = _candidates(outcome, own, in_logs)
    found = []
    for without_terms, *others in (_candidates(outcome, own, _features(volumes)), logged):
        found += [without_terms._replace(values=np.array([baseline])), *others]
    evidence, values, moves, unexplained = map(np.concatenate, zip(*found, strict=True))
    weights = np.exp(evidence - evidence.max())
    weights /= weights.sum()
    return Forecast(float(weights @ values), weights @ moves, float(weights @ unexplained))


def standardised(values: Floats) -> Floats:
    """Scaled by all rows but the last, which is the one to forecast. Missing and constant values become 0."""
    is_known = ~np.isnan(values)
    count = np.maximum(is_known[:-1].sum(axis=0), 1)
    mean = np.where(is_known, values, 0)[:-1].sum(axis=0) / count
    centred = np.where(is_known, values - mean, 0)
    spread = np.sqrt((centred[:-1] ** 2).sum(axis=0) / count)
    scaled: Floats = centred / np.where(spread > 1e-12 * np.abs(mean), spread, np.inf)
    return scaled


def _features(volumes: Floats) -> Floats:
    latest, reported, earlier = np.moveaxis(volumes, 2, 0)
    return np.clip(standardised(np.stack([latest - reported, reported - earlier, latest], axis=2)), -_CLIP, _CLIP)


def _candidates_in_logs(outcome: Floats, lags: Floats, others: Floats, features: Floats) -> Iterator[_Candidates]:
    shift = 0.0 if min(outcome.min(), lags.min()) > 0 else CUSHION * float(outcome.mean())
    # Times the geometric mean, which makes the evidence comparable across scales (Box and Cox, 1964).
    unit = float(np.exp(np.log(outcome + shift).mean()))
    own = np.hstack([unit * np.log(lags + shift), others])
    for evidence, values, moves, unexplained in _candidates(unit * np.log(outcome + shift), own, features):
        levels = np.exp(np.minimum(values / unit, math.log(MOST_GROWTH * (max(outcome.max(), lags.max()) + shift))))
        yield _Candidates(evidence, levels - shift, moves * levels[:, None] / unit, unexplained)


def _candidates(target: Floats, lags: Floats, features: Floats) -> Iterator[_Candidates]:
    """The candidate with no terms, then a group with every penalty for each mix and shortlist."""
    rows, terms = len(target), features.shape[1]
    own = np.column_stack([np.ones(rows + 1), standardised(lags)])
    flat = features.reshape(rows + 1, -1)
    inverse = np.linalg.pinv(own[:-1], 1e-8)
    fitted = own @ (inverse @ target)
    residual, freedom = target - fitted[:-1], rows - own.shape[1]
    beyond_lags = (flat - own @ (inverse @ flat[:-1])).reshape(features.shape)
    total = max(float(residual @ residual), 1e-200)
    yield _Candidates(
        np.array([-_TRUST * freedom / 2 * math.log(total)]), fitted[-1:], np.zeros((1, terms)), np.ones(1)
    )

    sizes = [size for size in _SHORTLISTS if size < terms] + [terms]
    for mix in _MIXES:
        mixed = (beyond_lags * mix)[:, :, np.flatnonzero(mix)]
        promise = np.tensordot(residual, mixed[:-1], 1) ** 2 / ((mixed[:-1] ** 2).sum(axis=0) + 1e-9)
        order = np.argsort(-round_for_ranking(promise.max(axis=1)), kind="stable")
        for size in sizes:
            chosen = mixed[:, order[:size]].reshape(rows + 1, -1)
            explained, complexity, slopes = _ridge_path(chosen[:-1], residual)
            left = np.maximum(1 - explained / total, 1e-12)
            fit = -(freedom * np.log(total * left) + complexity) / 2
            # A shortlist pays for having been picked from so many.
            choices = math.comb(terms, size) * len(sizes) * len(_MIXES) * len(_SIGNAL_TO_NOISE)
            moves = np.zeros((len(slopes), terms))
            moves[:, order[:size]] = (slopes * chosen[-1]).reshape(len(slopes), size, -1).sum(axis=2)
            yield _Candidates(_TRUST * fit - math.log(choices), fitted[-1] + moves.sum(axis=1), moves, left)


def _ridge_path(design: Floats, target: Floats) -> tuple[Floats, Floats, Floats]:
    """For each penalty: the penalised sum of squares explained, ln det(I + X'X / penalty), and the slopes."""
    is_wide = design.shape[1] > design.shape[0]
    gram = design @ design.T if is_wide else design.T @ design
    penalties = max(float(np.trace(gram)) / len(design), 1e-9) / _SIGNAL_TO_NOISE[:, None]
    eigenvalues, vectors = np.linalg.eigh(gram)
    moments = design.T @ target
    slopes = ((target if is_wide else moments) @ vectors / (eigenvalues + penalties)) @ vectors.T
    if is_wide:
        slopes = slopes @ design
    return slopes @ moments, np.log1p(eigenvalues / penalties).sum(axis=1), slopes
