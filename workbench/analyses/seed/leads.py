"""How many times a rival's performance the leading policy reaches.

Performance is adopters per unit spent, or plain adopters under a budget. Arrays have the leader in their first
column and the rival in their second. Where either plan is free there is no ratio, and so NaN.
"""

from collections.abc import Iterable

import numpy as np
import polars as pl

from workbench.analyses.seed.options import PAPERS_NINE, Options
from workbench.analyses.shared.estimates import Estimate
from workbench.stats.arrays import Floats
from workbench.stats.intervals import LEVEL, percentile_interval
from workbench.stats.student import student_quantile

LEAD_COLUMNS = ("lead", "lead_lower", "lead_upper")
NO_LEAD = Estimate(np.nan, np.nan, np.nan)


def leader_and_rival(best_first: Iterable[str]) -> list[str]:
    """The rival is the best other rule of thumb, if one was compared."""
    leader, *others = best_first
    return [leader, *[each for each in others if each in PAPERS_NINE][:1]]


def lead_in_runs(adopters: Floats, spend: Floats, options: Options) -> Estimate:
    """The ratio of the means, and the band that holds 95% of runs. Both plans have the same luck in each."""
    prices = _counted(spend, options)
    if not (prices.all() and adopters.all()):
        return NO_LEAD
    ours, theirs = (adopters / prices).T
    return Estimate(mean_lead(adopters, spend, options).value, *map(float, percentile_interval(ours / theirs)))


def leads_table(policies: pl.DataFrame, trials: pl.DataFrame, options: Options) -> pl.DataFrame:
    # Trials that share an assignment share their people's places, so they count as one where there is another.
    groupings = (["network", "assignment"], ["product"], ["draw"])
    units = next((columns for columns in groupings if trials.n_unique(columns) > 1), groupings[0])
    means = (
        trials.group_by(
            "cost", "policy", *dict.fromkeys([*units, "network", "product", "assignment"]), maintain_order=True
        )
        .agg(pl.col("adopters", "spend").mean())
        .group_by("cost", "policy", *units, maintain_order=True)
        .agg(pl.col("adopters", "spend").sum())
    )
    rows = []
    for (cost,), standings in policies.group_by("cost", maintain_order=True):
        if len(pair := leader_and_rival(standings["policy"])) == 2:
            adopters, spend = (
                np.column_stack([means.filter(cost=cost, policy=policy)[name] for policy in pair])
                for name in ("adopters", "spend")
            )
            rows.append((cost, *pair, *mean_lead(adopters, spend, options)))
    schema = dict.fromkeys(("cost", "policy", "rival"), pl.String) | dict.fromkeys(LEAD_COLUMNS, pl.Float64)
    return pl.DataFrame(rows, schema, orient="row")


def mean_lead(adopters: Floats, spend: Floats, options: Options) -> Estimate:
    """The ratio of the totals over independent rows, with Student's interval for its logarithm (the delta method)."""
    terms = np.column_stack([adopters, _counted(spend, options)])
    means, powers = terms.mean(axis=0), np.array([1, -1, -1, 1])
    if not means.all():
        return NO_LEAD
    ratio, count = float(np.prod(means**powers)), len(terms)
    if count == 1:
        return Estimate(ratio, np.nan, np.nan)
    error = round(float((terms / means @ powers).std(ddof=1)) / count**0.5, 12)
    reach = float(np.exp(student_quantile((1 + LEVEL) / 2, count - 1) * error))
    return Estimate(ratio, ratio / reach, ratio * reach)


def _counted(spend: Floats, options: Options) -> Floats:
    return spend if options.budget is None else np.ones(spend.shape)
