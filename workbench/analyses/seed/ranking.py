"""Ranks the policies within each trial, sums the trials up, and finds the leader's lead over its rival.

Only the adopters added to those with no seeds count. Performance is their number under a budget or the unit cost, and
otherwise their number per unit spent. Where two policies are compared, arrays have the leader in their first column.
Where either plan is free, or adds nobody, there is no ratio, and so NaN.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from workbench.analyses.findings import Estimate
from workbench.analyses.seed.declaration import PAPERS_NINE, SIMPLE_RULES, Options
from workbench.spreading.goal import FREE
from workbench.stats.arrays import Floats, Integers, round_for_ranking
from workbench.stats.hypothesis_tests import wilcoxon_p_value
from workbench.stats.intervals import LEVEL, percentile_interval

LEAD_COLUMNS = ("lead", "lead_lower", "lead_upper")
NO_LEAD = Estimate(np.nan, np.nan, np.nan)


@dataclass(frozen=True)
class Contest:
    """A plan against simple rules, in runs that gave all of them the same luck."""

    rules: list[str]
    # Runs by the plan and then the rules.
    added: Integers
    spend: Floats
    # Each run's adopters with no seeds.
    unseeded: Integers
    is_by_adopters: bool

    @classmethod
    def of(cls, policies: list[str], adopters: Integers, spend: Floats, ours: int, is_by_adopters: bool) -> "Contest":
        """From runs by every policy, and then by no seeds.

        A plan that is the best rule is its own rival, and so claims no lead.
        """
        rules = [at for at, policy in enumerate(policies) if policy in SIMPLE_RULES and len(policies) > 1]
        added, spend = adopters[:, [ours, *rules]] - adopters[:, -1:], spend[:, [ours, *rules]]
        return cls([policies[at] for at in rules], added, spend, adopters[:, -1], is_by_adopters)

    @property
    def adopters(self) -> Integers:
        """All adopters, added or not."""
        return self.added + self.unseeded[:, None]

    def plus(self, other: "Contest") -> "Contest":
        """Both networks together, run by run. One that leaves nothing to chance has a single run."""
        return replace(
            self,
            added=self.added + other.added,
            spend=self.spend + other.spend,
            unseeded=self.unseeded + other.unseeded,
        )

    @property
    def best(self) -> int:
        """The column of the best rule in these very runs, which can only understate the plan's lead."""
        return 1 + best_of(self.added[:, 1:].mean(axis=0), self.spend[:, 1:].mean(axis=0), self.is_by_adopters)

    @property
    def rival(self) -> str | None:
        """The best rule, if any was compared."""
        return self.rules[self.best - 1] if self.rules else None

    @property
    def wins(self) -> float:
        """The share of runs in which the plan does better than its rival."""
        if not self.rules:
            return np.nan
        performance = round_for_ranking(self.added / (_counted(self.spend, self.is_by_adopters) + FREE))
        return float(np.mean(performance[:, 0] > performance[:, self.best]))

    @property
    def lead(self) -> Estimate:
        """The ratio of the plan's mean to its rival's, and the band that holds the ratios of 95% of runs."""
        if not self.rules:
            return NO_LEAD
        adopters, prices = (
            self.added[:, [0, self.best]],
            _counted(self.spend[:, [0, self.best]], self.is_by_adopters),
        )
        means = adopters.mean(axis=0) * prices.mean(axis=0)[::-1]
        if not means.all():
            return NO_LEAD
        # A run in which the seeds add nobody counts as one adopter, so that it has a ratio.
        ours, theirs = (np.maximum(adopters, 1) / np.where(prices > 0, prices, prices.mean(axis=0))).T
        lower, upper = percentile_interval(round_for_ranking(ours / theirs))
        return Estimate(float(means[0] / means[1]), float(lower), float(upper), "range of runs")


def best_of(adopters: Floats, spend: Floats, is_by_adopters: bool) -> int:
    """The place of the best performance, from each policy's means. The first of equals wins."""
    return int(round_for_ranking(adopters / (_counted(spend, is_by_adopters) + FREE)).argmax())


def performance_ranks(
    adopters: Integers, spend: Floats, policies: Sequence[str], is_by_adopters: bool
) -> tuple[Floats, Floats]:
    """Each policy's rank, and its ratio to the best, from arrays of trials by policies.

    Per unit spent, paid plans rank below any free one, with a ratio of 0, and seeding nobody ranks last.
    """
    is_plan = np.not_equal(policies, "none") | is_by_adopters
    is_free, adopters = ((spend == 0) | is_by_adopters) & is_plan, adopters * is_plan
    performance = round_for_ranking(adopters / np.where(is_free | ~is_plan, 1, spend))
    free, score = is_free[:, :, None], performance[:, :, None]
    other_free, other_score = is_free[:, None], performance[:, None]
    better = (other_free > free) | ((other_free == free) & (other_score > score))
    tied = (other_free == free) & (other_score == score)
    in_the_running = np.where(is_free == is_free.any(axis=1, keepdims=True), performance, 0)
    best = in_the_running.max(axis=1, keepdims=True)
    ratios = np.divide(in_the_running, best, out=np.ones(performance.shape), where=best > 0)
    return better.sum(axis=2) + (tied.sum(axis=2) + 1) / 2, ratios


def summarise(
    adopters: Integers, added: Integers, spend: Floats, weights: Floats, policies: Sequence[str], is_by_adopters: bool
) -> pl.DataFrame:
    """The rows of `policies` for one cost. The weights make a trial count once, however many draws it has."""
    ranks, ratios = performance_ranks(added, spend, policies, is_by_adopters)
    (lower, upper), (added_lower, added_upper) = percentile_interval(adopters), percentile_interval(added)
    means = {"mean_rank": ranks, "ratio_to_best": ratios, "adopters": adopters, "added": added, "spend": spend}
    # Rounded, since the weights would leave a constant 30 as 29.9999999999999.
    summary = {name: np.average(values, axis=0, weights=weights).round(10) for name, values in means.items()}
    among_nine, nine_ratio, p_among_nine = np.full((3, len(policies)), np.nan)
    if (is_papers := np.isin(policies, PAPERS_NINE)).any():
        nine = [policy for policy in policies if policy in PAPERS_NINE]
        nine_ranks, nine_ratios = performance_ranks(added[:, is_papers], spend[:, is_papers], nine, is_by_adopters)
        among_nine[is_papers] = np.average(nine_ranks, axis=0, weights=weights)
        nine_ratio[is_papers] = np.average(nine_ratios, axis=0, weights=weights)
        p_among_nine[is_papers] = _against_leader(nine_ranks, among_nine[is_papers])
    return pl.DataFrame(
        {
            "policy": policies,
            **summary,
            "p_value": _against_leader(ranks, summary["mean_rank"]),
            "rank_among_nine": among_nine,
            "ratio_among_nine": nine_ratio,
            "p_among_nine": p_among_nine,
            "lower": lower,
            "upper": upper,
            "added_lower": added_lower,
            "added_upper": added_upper,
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


def _leader_and_rival(standings: pl.DataFrame, is_by_adopters: bool) -> list[str]:
    """The rival is the other simple rule that does best in total or, among the paper's nine alone, that ranks next."""
    rules = standings[1:].filter(pl.col("policy").is_in(SIMPLE_RULES))
    if rules.height and not standings["policy"].is_in(PAPERS_NINE).all():
        rules = rules[best_of(rules["added"].to_numpy(), rules["spend"].to_numpy(), is_by_adopters)]
    return [standings["policy"][0], *rules["policy"][:1]]


def leads_table(policies: pl.DataFrame, trials: pl.DataFrame, options: Options) -> pl.DataFrame:
    """Under each cost, the policy that ranks first against its rival."""
    # Trials that share an assignment share their people's places, so they count as one where there is another.
    groupings = (["network", "assignment"], ["product"], ["draw"])
    units = next((columns for columns in groupings if trials.n_unique(columns) > 1), groupings[0])
    means = (
        trials.group_by(
            "cost", "policy", *dict.fromkeys([*units, "network", "product", "assignment"]), maintain_order=True
        )
        .agg(pl.col("added", "spend").mean())
        .group_by("cost", "policy", *units, maintain_order=True)
        .agg(pl.col("added", "spend").sum())
    )
    rows = []
    for (cost,), standings in policies.group_by("cost", maintain_order=True):
        if len(pair := _leader_and_rival(standings, options.is_by_adopters(cost))) == 2:
            added, spend = (
                np.column_stack([means.filter(cost=cost, policy=policy)[name] for policy in pair])
                for name in ("added", "spend")
            )
            rows.append((cost, *pair, *mean_lead(added, spend, options.is_by_adopters(cost)).numbers))
    schema = dict.fromkeys(("cost", "policy", "rival"), pl.String) | dict.fromkeys(LEAD_COLUMNS, pl.Float64)
    return pl.DataFrame(rows, schema, orient="row")


def mean_lead(adopters: Floats, spend: Floats, is_by_adopters: bool) -> Estimate:
    """The ratio of the totals over independent rows, with Student's interval for its logarithm (the delta method)."""
    terms = np.column_stack([adopters, _counted(spend, is_by_adopters)])
    means, powers = terms.mean(axis=0), np.array([1, -1, -1, 1])
    if not means.all():
        return NO_LEAD
    ratio, count = float(means[0] * means[3] / (means[1] * means[2])), len(terms)
    if count == 1:
        return Estimate(ratio, np.nan, np.nan)
    from scipy.special import stdtrit

    error = round(float((terms / means @ powers).std(ddof=1)) / count**0.5, 12)
    reach = float(np.exp(stdtrit(count - 1, (1 + LEVEL) / 2) * error))
    return Estimate(ratio, ratio / reach, ratio * reach)


def _counted(spend: Floats, is_by_adopters: bool) -> Floats:
    return np.ones(spend.shape) if is_by_adopters else spend
