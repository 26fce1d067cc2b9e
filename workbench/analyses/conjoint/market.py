"""Willingness to pay, and the shares of competing products."""

import numpy as np
import polars as pl

from workbench.analyses.conjoint.design import Design
from workbench.analyses.conjoint.products import Products
from workbench.analyses.conjoint.summaries import interval
from workbench.errors import DataError, describe_unknown
from workbench.parallel import map_tasks
from workbench.stats.arrays import Floats
from workbench.stats.hierarchical_logit.sampler import Posterior
from workbench.stats.intervals import percentile_interval


def price_column(design: Design, price: str) -> int:
    """The column of the attribute that --price names."""
    numeric = [attribute.name for attribute in design.attributes if attribute.is_linear]
    if price not in numeric:
        raise DataError("--price needs numbers that vary. " + describe_unknown("numeric attribute", price, numeric))
    return design.parameters.index(price)


def willingness_to_pay(design: Design, price: int, posterior: Posterior) -> pl.DataFrame:
    """Empty unless people clearly prefer lower prices: a ratio to a partworth that may be zero means nothing."""
    if percentile_interval(posterior.population[:, price])[1] >= 0:
        return pl.DataFrame()
    means, unit = posterior.population.mean(axis=0), np.eye(len(design.parameters))
    # Each column's base, and how much of the base one unit of it replaces.
    bases: dict[int, tuple[int | None, float]] = {}
    for attribute, span in zip(design.attributes, design.spans, strict=True):
        worst = None if attribute.is_linear else span.start + int(means[span].argmin())
        bases |= dict.fromkeys(range(span.start, span.stop), (worst, 1))
    if design.spanning is not None:
        # Brand dummies also carry the utility of buying at all, so they are levels of one attribute here.
        members = np.flatnonzero(design.spanning)
        least = int(members[(means[members] / design.spanning[members]).argmin()])
        bases |= {int(each): (least, design.spanning[each] / design.spanning[least]) for each in members}
    if design.has_signal:
        bases[design.width] = None, 1
    bases = {column: base for column, base in bases.items() if column not in (base[0], price)}
    if not bases:
        return pl.DataFrame()
    contrasts = np.array([unit[at] - (0 if base is None else rate * unit[base]) for at, (base, rate) in bases.items()])
    careful = posterior.means[posterior.means[:, price] < 0]
    return pl.DataFrame(
        {
            "parameter": [design.parameters[column] for column in bases],
            "compared_with": [None if base is None else design.parameters[base] for base, _ in bases.values()],
            "amount": contrasts @ means / -means[price],
            **interval(posterior.population @ contrasts.T / -posterior.population[:, [price]]),
            "median_respondent": np.median(careful @ contrasts.T / -careful[:, [price]], axis=0),
        }
    )


def shares(design: Design, products: Products, posterior: Posterior, resampled: Floats) -> pl.DataFrame:
    """Each respondent's logit probabilities in each draw, averaged over respondents by their weights."""
    rows, names = products.signal_weights * products.signals[:, None] - products.weights, products.names
    signals = products.signals if design.has_signal else np.full(len(names), np.nan)
    if design.has_none:
        rows, names, signals = np.vstack([rows, 0 * rows[0]]), [*names, "none"], np.append(signals, np.nan)

    def in_draw(number: int) -> Floats:
        utilities = rows @ posterior.draws[number].T
        odds = np.exp(utilities - utilities.max(axis=0))
        means: Floats = [design.weights, resampled[number]] @ (odds / odds.sum(axis=0)).T
        return means

    among_respondents, draws = np.stack(map_tasks(in_draw, range(len(posterior.draws))), axis=1)
    descriptions = [*products.descriptions, "none"][: len(names)]
    table = pl.DataFrame(
        {
            "product": names,
            "description": descriptions,
            "signal": signals,
            "share": among_respondents.mean(axis=0),
            **interval(draws),
        }
    )
    return table.sort(pl.col("share").round(10), descending=True, maintain_order=True)
