"""Thresholds: resistance over the partworth of the signal."""

import math

import numpy as np
import polars as pl

from workbench.analyses.conjoint.design import Design
from workbench.analyses.conjoint.products import Products
from workbench.parallel import map_tasks
from workbench.stats.arrays import Floats, round_for_ranking
from workbench.stats.hierarchical_logit.sampler import Posterior
from workbench.stats.intervals import LEVEL, percentile_interval

KINDS = ("innovator", "susceptible", "never", "no_threshold")
_VALUES_AT_ONCE = 1_000_000


def threshold_tables(design: Design, products: Products, posterior: Posterior) -> dict[str, pl.DataFrame]:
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
    lower, upper, mean_draws, (innovators, never) = _uncertainty(posterior.draws, products, counts)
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
        mean = (counts * np.nan_to_num(values).clip(0, 1)).sum(axis=0)
        # The draws' spread, around the mean of the point estimates.
        low, high = percentile_interval(mean_draws - mean_draws.mean(axis=0) + mean)
        # Point estimates are drawn towards the middle, so counting them would miss many at both ends.
        shares = {"innovators": innovators, "susceptible": (1 - innovators - never).clip(0), "never": never}
        columns = {"mean_threshold": round_for_ranking(mean), **shares, "lower": low.clip(0), "upper": high.clip(0, 1)}
        means = pl.DataFrame({"product": products.names, **columns}).filter(has_any)
        summary = summary.join(means, "product", how="left", maintain_order="left")
        summary = summary.sort("mean_threshold", nulls_last=True, maintain_order=True)
    return {"thresholds": thresholds, "products": summary}


def _uncertainty(draws: Floats, products: Products, counts: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Each threshold's interval, draws of each product's mean, and its expected shares at or under 0 and over 1.

    In a draw with γ ≤ 0, a threshold is ±∞.
    """
    count, people, _ = draws.shape
    tail = max(math.floor((count + 1) * (1 - LEVEL) / 2) - 1, 0)
    size = max(_VALUES_AT_ONCE // (count * len(products.names)), 1)
    weights, signal_weights = products.weights.astype(np.float32), products.signal_weights.astype(np.float32)
    if (signal_weights == signal_weights[0]).all():
        signal_weights = signal_weights[:1]

    def summarise(first: int) -> tuple[Floats, Floats, Floats, Floats]:
        own = np.ascontiguousarray(draws[:, first : first + size].transpose(1, 2, 0))
        with np.errstate(divide="ignore", invalid="ignore"):
            values = weights @ own / (signal_weights @ own).clip(0)
        sums = np.einsum("np,npd->pd", counts[first : first + size], values.clip(0, 1))
        chances = [is_beyond.mean(axis=2) for is_beyond in (values <= 0, values > 1)]
        ends = np.einsum("np,enp->ep", counts[first : first + size], chances)
        values.sort(axis=2)
        return values[:, :, tail].astype(float), values[:, :, -1 - tail].astype(float), sums, ends

    lower, upper, sums, ends = zip(*map_tasks(summarise, range(0, people, size)), strict=True)
    return np.concatenate(lower), np.concatenate(upper), np.sum(sums, axis=0).T, np.sum(ends, axis=0)
