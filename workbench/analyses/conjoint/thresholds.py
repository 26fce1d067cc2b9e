"""Thresholds: resistance over the partworth of the signal."""

import math

import numpy as np
import polars as pl

from workbench.analyses.conjoint.design import Design
from workbench.analyses.conjoint.products import Products
from workbench.analyses.conjoint.summaries import interval
from workbench.parallel import map_tasks
from workbench.stats.arrays import Floats, round_for_ranking
from workbench.stats.hierarchical_logit.sampler import Posterior
from workbench.stats.intervals import LEVEL

KINDS = ("innovator", "susceptible", "never", "no_threshold")
_VALUES_AT_ONCE = 1_000_000


def threshold_tables(
    design: Design, products: Products, posterior: Posterior, resampled: Floats
) -> dict[str, pl.DataFrame]:
    """The tables `products` and `thresholds`: τ = R / γ at the posterior means (Tanase, Algesheimer and Mariani)."""
    resistance = posterior.means @ products.weights.T
    utility = round_for_ranking(-design.weights @ resistance)
    summary = pl.DataFrame({"product": products.names, "description": products.descriptions, "mean_utility": utility})
    summary = summary.sort("mean_utility", descending=True, maintain_order=True)
    if design.threshold_index is None:
        return {"products": summary}

    weight = posterior.means @ products.signal_weights.T
    kinds = np.select([weight <= 0, resistance <= 0, resistance > weight], [3, 0, 2], 1)
    values = np.where(weight > 0, resistance / weight, np.nan)
    # Respondents × products: how much each counts among those who have a threshold for it.
    counts = design.weights[:, None] * (weight > 0)
    has_any = counts.sum(axis=0) > 0
    counts /= np.where(has_any, counts.sum(axis=0), 1)
    # Point estimates are drawn towards the middle, so a product's figures are means over the draws.
    lower, upper, (mean, innovators, never), spread = _uncertainty(posterior.draws, products, counts, resampled)
    people, items = np.divmod(np.arange(resistance.size), len(products.names))
    thresholds = pl.DataFrame(
        {
            "respondent_id": design.respondent_ids.gather(people),
            "product": pl.Series(products.names).gather(items),
            "resistance": resistance.ravel(),
            "threshold": values.ravel(),
            "lower": np.where(np.isfinite(lower + values), lower, np.nan).ravel(),
            "upper": np.where(np.isfinite(upper + values), upper, np.nan).ravel(),
            "kind": pl.Series(KINDS).gather(kinds.ravel()),
            "signal_weight": weight.ravel(),
        }
    )
    if has_any.any():
        columns = {
            "mean_threshold": round_for_ranking(mean),
            "innovators": innovators,
            "susceptible": (1 - innovators - never).clip(0),
            "never": never,
            **interval(spread[0]),
            **{f"innovators_{end}": bounds for end, bounds in interval(spread[1]).items()},
        }
        means = pl.DataFrame({"product": products.names, **columns}).filter(has_any)
        summary = summary.join(means, "product", how="left", maintain_order="left")
        summary = summary.sort("mean_threshold", nulls_last=True, maintain_order=True)
    return {"thresholds": thresholds, "products": summary}


def adoption_curve(design: Design, products: Products, posterior: Posterior, name: str, signals: Floats) -> Floats:
    """The expected share who adopt a product at each signal, among those who have a threshold for it."""
    place = products.names.index(name)
    counts = design.weights * (posterior.means @ products.signal_weights[place] > 0)
    # In the draws' own precision, which spares a copy of them all.
    rows = np.array([products.weights[place], products.signal_weights[place]], posterior.draws.dtype)
    values = _ratios(posterior.draws @ rows[0], posterior.draws @ rows[1])
    steps, weights = np.searchsorted(signals, values.ravel()), np.tile(counts, len(values))
    return np.asarray(np.bincount(steps, weights, len(signals) + 1).cumsum()[:-1] / weights.sum())


def _ratios(resistance: Floats, weight: Floats) -> Floats:
    """In a draw with γ ≤ 0, a threshold is ±∞."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(resistance / weight.clip(0))


def _uncertainty(
    draws: Floats, products: Products, counts: Floats, resampled: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    """Each threshold's bounds, and for each product the means of the clipped threshold, of τ ≤ 0 and of τ > 1.

    The means come twice: as expected under `counts`, and as draws under the resampled weights.
    """
    count, people, _ = draws.shape
    tail = max(math.floor((count + 1) * (1 - LEVEL) / 2) - 1, 0)
    size = max(_VALUES_AT_ONCE // (count * len(products.names)), 1)
    weights, signal_weights = products.weights.astype(np.float32), products.signal_weights.astype(np.float32)
    if (signal_weights == signal_weights[0]).all():
        signal_weights = signal_weights[:1]

    def summarise(first: int) -> tuple[Floats, Floats, Floats, Floats]:
        rows = slice(first, first + size)
        own = np.ascontiguousarray(draws[:, rows].transpose(1, 2, 0))
        values = _ratios(weights @ own, signal_weights @ own)
        measures = values.clip(0, 1), values <= 0, values > 1
        expected = np.einsum("np,mnp->mp", counts[rows], [each.mean(axis=2, dtype=float) for each in measures])
        shares = (counts[rows, :, None] > 0) * resampled.T[rows, None].astype(np.float32)
        sums = np.array([np.einsum("npd,npd->dp", shares, each) for each in measures[:2]], float)
        values.sort(axis=2)
        return values[:, :, tail].astype(float), values[:, :, -1 - tail].astype(float), expected, sums

    lower, upper, expected, sums = zip(*map_tasks(summarise, range(0, people, size)), strict=True)
    spread = np.sum(sums, axis=0) / np.maximum(resampled @ (counts > 0), 1e-300)
    return np.concatenate(lower), np.concatenate(upper), np.sum(expected, axis=0), spread
