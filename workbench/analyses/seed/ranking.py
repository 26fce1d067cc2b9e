"""Ranks the policies within each trial, sums the trials up, and finds the leader's lead over its rival.

Performance is adopters per unit spent, or plain adopters under a budget. Where two policies are compared, arrays have
the leader in their first column and the rival in their second. Where either plan is free there is no ratio, and so NaN.
"""

from collections.abc import Iterable

import numpy as np
import polars as pl

from workbench.analyses.findings import Estimate
from workbench.analyses.seed.declaration import PAPERS_NINE, Options
from workbench.stats.arrays import Floats, Integers, round_for_ranking
from workbench.stats.hypothesis_tests import wilcoxon_p_value
from workbench.stats.intervals import LEVEL, percentile_interval

LEAD_COLUMNS = ("lead", "lead_lower", "lead_upper")
NO_LEAD = Estimate(np.nan, np.nan, np.nan)


def performance_ranks(adopters: Integers, spend: Floats, options: Options) -> tuple[Floats, Floats]:
    """Each policy's rank, and its ratio to the best, from arrays of trials by policies.

    Performance is adopters per unit spent, or plain adopters under a budget. Where any plan is free, the paid
    ones rank below it, and their ratio is 0.
    """
    is_free = (spend == 0) | (options.budget is not None)
    performance = round_for_ranking(adopters / np.where(is_free, 1, spend))
    free, score = is_free[:, :, None], performance[:, :, None]
    other_free, other_score = is_free[:, None], performance[:, None]
    better = (other_free > free) | ((other_free == free) & (other_score > score))
    tied = (other_free == free) & (other_score == score)
    in_the_running = np.where(is_free == is_free.any(axis=1, keepdims=True), performance, 0)
    best = in_the_running.max(axis=1, keepdims=True)
    ratios = np.divide(in_the_running, best, out=np.ones(performance.shape), where=best > 0)
    return better.sum(axis=2) + (tied.sum(axis=2) + 1) / 2, ratios


def summarise(adopters: Integers, spend: Floats, weights: Floats, options: Options) -> pl.DataFrame:
    """The rows of `policies` for one cost. The weights make a trial count once, however many draws it has."""
    ranks, ratios = performance_ranks(adopters, spend, options)
    lower, upper = percentile_interval(adopters)
    means = {"mean_rank": ranks, "ratio_to_best": ratios, "adopters": adopters, "spend": spend}
    summary = {name: np.average(values, axis=0, weights=weights) for name, values in means.items()}
    among_nine, nine_ratio, p_among_nine = np.full((3, len(options.policies)), np.nan)
    if (is_papers := np.isin(options.policies, PAPERS_NINE)).any():
        nine_ranks, nine_ratios = performance_ranks(adopters[:, is_papers], spend[:, is_papers], options)
        among_nine[is_papers] = np.average(nine_ranks, axis=0, weights=weights)
        nine_ratio[is_papers] = np.average(nine_ratios, axis=0, weights=weights)
        p_among_nine[is_papers] = _against_leader(nine_ranks, among_nine[is_papers])
    return pl.DataFrame(
        {
            "policy": options.policies,
            **summary,
            "p_value": _against_leader(ranks, summary["mean_rank"]),
            "rank_among_nine": among_nine,
            "ratio_among_nine": nine_ratio,
            "p_among_nine": p_among_nine,
            "lower": lower,
            "upper": upper,
        }
    ).sort(pl.col("mean_rank").round(9), maintain_order=True)


def _against_leader(ranks: Floats, mean_ranks: Floats) -> Floats:
    """One-sided Wilcoxon signed-rank tests on the ranks, as in the paper. One trial gives no test."""
    p_values = np.full(len(mean_ranks), np.nan)
    if len(ranks) > 1:
        leader = int(mean_ranks.round(9).argmin())
        for policy in set(range(len(mean_ranks))) - {leader}:
            p_values[policy] = wilcoxon_p_value(ranks[:, policy] - ranks[:, leader])
    return p_values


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
    lower, upper = percentile_interval(ours / theirs)
    return Estimate(mean_lead(adopters, spend, options).value, float(lower), float(upper), "range of runs")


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
            rows.append((cost, *pair, *mean_lead(adopters, spend, options).numbers))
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
    from scipy.special import stdtrit

    error = round(float((terms / means @ powers).std(ddof=1)) / count**0.5, 12)
    reach = float(np.exp(stdtrit(count - 1, (1 + LEVEL) / 2) * error))
    return Estimate(ratio, ratio / reach, ratio * reach)


def _counted(spend: Floats, options: Options) -> Floats:
    return spend if options.budget is None else np.ones(spend.shape)
