"""Ranks the policies within each trial, and sums the trials up."""

import numpy as np
import polars as pl

from workbench.analyses.seed.options import PAPERS_NINE, Options
from workbench.stats.arrays import Floats, Integers, settled
from workbench.stats.intervals import percentile_interval
from workbench.stats.signed_ranks import signed_rank_p_value


def performance_ranks(adopters: Integers, spend: Floats, options: Options) -> tuple[Floats, Floats]:
    """Each policy's rank, and its ratio to the best, from arrays of trials by policies.

    Performance is adopters per unit spent, or plain adopters under a budget. Where any plan is free, the paid
    ones rank below it, and their ratio is 0.
    """
    is_free = (spend == 0) | (options.budget is not None)
    performance = settled(adopters / np.where(is_free, 1, spend))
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
            p_values[policy] = signed_rank_p_value(ranks[:, policy] - ranks[:, leader])
    return p_values
