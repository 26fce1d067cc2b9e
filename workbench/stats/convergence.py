"""Whether Markov chains have mixed. Both measures take chains × draws × quantities, and split each chain in two.

The formulas are those of Gelman and others, *Bayesian Data Analysis*, third edition, sections 11.4 and 11.5.
"""

import numpy as np

from workbench.stats.arrays import Floats


def r_hat(draws: Floats) -> Floats:
    """How much wider all chains are together than each alone: 1 when they agree."""
    within, overall = _variances(_halves(draws))
    return np.sqrt(overall / within)


def effective_size(draws: Floats) -> Floats:
    """How many independent draws would give as precise a mean, with Geyer's initial monotone sequence."""
    halves = _halves(draws)
    chains, _, length = halves.shape
    within, overall = _variances(halves)
    padded = 1 << (2 * length - 1).bit_length()
    spectrum = np.fft.rfft(halves - halves.mean(axis=2, keepdims=True), padded)
    covariance = np.fft.irfft((spectrum.real**2 + spectrum.imag**2).mean(axis=0))[:, : length // 2 * 2] / (length - 1)
    correlation = 1 - (within[:, None] - covariance) / overall[:, None]
    pairs = np.minimum.accumulate(correlation[:, ::2] + correlation[:, 1::2], axis=1)
    time = 2 * pairs.clip(0).sum(axis=1) - 1
    sizes: Floats = chains * length / np.maximum(time, 1 / np.log10(chains * length))
    return sizes


def _halves(draws: Floats) -> Floats:
    length = draws.shape[1] // 2
    return np.ascontiguousarray(np.concatenate([draws[:, :length], draws[:, -length:]]).swapaxes(1, 2))


def _variances(halves: Floats) -> tuple[Floats, Floats]:
    within = halves.var(axis=2, ddof=1).mean(axis=0)
    return within, within * (1 - 1 / halves.shape[2]) + halves.mean(axis=2).var(axis=0, ddof=1)
