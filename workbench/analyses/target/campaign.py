"""One campaign, from its features to its tables."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from workbench import words
from workbench.analyses.findings import Estimate
from workbench.analyses.target.comparison import Comparison, compare_models
from workbench.analyses.target.declaration import Options
from workbench.analyses.target.fitting import Model
from workbench.analyses.target.ladder import build_ladder
from workbench.analyses.target.population import Population, feature, line_up
from workbench.analyses.target.read import Campaign, Inputs
from workbench.analyses.target.two_stage import replay
from workbench.errors import DataError
from workbench.stats.arrays import Flags, Floats
from workbench.stats.intervals import normal_margin, wilson

# With fewer adopters, or fewer others, the intervals cannot be trusted to make a claim.
FEWEST_EVENTS = 10


class NothingToLearn(DataError):
    """A campaign has no people, or one outcome for all of them."""


@dataclass(frozen=True)
class Profit:
    table: pl.DataFrame
    best_length: int
    expected: float
    # What the same rule would have earned on the held-out folds, and what reaching all would have.
    replayed: Estimate
    of_everyone: float


@dataclass(frozen=True)
class CampaignResult:
    item_id: str | None
    tables: dict[str, pl.DataFrame]
    share: float
    # The logistic baselines, the weakest first.
    baselines: list[str]
    caveats: list[str]
    # Whether the list's model predicts so well that it probably saw the outcome.
    is_separated: bool
    profit: Profit | None

    @property
    def summary(self) -> dict[str, Any]:
        return self.tables["campaigns"].row(0, named=True)

    @property
    def is_network_tested(self) -> bool:
        return "gain" in self.summary

    @property
    def helps(self) -> bool:
        """Whether adopting contacts clearly improve the strongest baseline."""
        return self.summary.get("helps_over") == self.baselines[-1]

    def at_share(self, table: str, **where: str) -> dict[str, Any]:
        return self.tables[table].filter(share=self.share, **where).row(0, named=True)


def run_campaign(inputs: Inputs, campaign: Campaign, options: Options) -> CampaignResult:
    population = line_up(inputs, inputs.at_split, campaign.at_split, by_fold=True)
    adopted = population.among(campaign.early_adopters) | population.among(campaign.late_adopters)
    events = _count_events(inputs, adopted)
    ladder = build_ladder(inputs, population, events)
    comparison = compare_models(population, adopted, ladder, list(inputs.traits), options.share)
    leader, lifts, gains = comparison.leaders["all"], comparison.lifts(), comparison.gains()
    summary = {"people": len(population), "adopters": int(adopted.sum())}
    claim = _claim(gains, list(ladder.rungs), options.share) if gains is not None and events >= FEWEST_EVENTS else {}
    tables = {
        "campaigns": pl.DataFrame(summary | claim | {"list_baseline": leader.name[0], "list_model": leader.name[1]}),
        "rates": _rates(population, adopted) if inputs.network is not None else None,
        "models": _models(comparison, lifts, gains, options.share),
        "lift": lifts,
        "gains": gains,
        "coefficients": comparison.coefficients(),
        "two_stage": replay(population, campaign, comparison.leaders["baselines"].held_out, options),
    }
    model = comparison.models[leader.name]
    is_separated = model.is_penalised and comparison.rankings[leader.name].auc > 0.9 and events >= FEWEST_EVENTS
    caveats = [*_late_joiners(population, adopted, inputs.only_in_network), *ladder.notes]
    del comparison, population
    people = tables["people"] = list_people(line_up(inputs, inputs.at_until, campaign.at_until, by_fold=False), model)
    profit = None
    if options.revenue is not None and options.cost is not None:
        profit = find_profit(people["score"].to_numpy(), leader.held_out, adopted, options.revenue, options.cost)
        tables["profit"] = profit.table
    made = {name: table for name, table in tables.items() if table is not None}
    return CampaignResult(campaign.item_id, made, options.share, list(ladder.rungs), caveats, is_separated, profit)


def _count_events(inputs: Inputs, adopted: Flags) -> int:
    periods, adopters = inputs.periods, int(adopted.sum())
    if not len(adopted):
        raise NothingToLearn(
            f"Nobody is left to target on {periods.split}. Check --population and --first-time, "
            "or add those who have not adopted with `workbench import people`."
        )
    if adopters in (0, len(adopted)):
        raise NothingToLearn(
            f"Of the {words.people(len(adopted))} who could be targeted, {'all' if adopters else 'none'} adopted from "
            f"{periods.split} until {periods.until}, so there is nothing to predict. The transactions run from "
            f"{periods.first_day} to {periods.last_day}: choose other dates with --split and --until, or other items"
            + (", or add those who have not adopted with `workbench import people`." if adopters else ".")
        )
    return min(adopters, len(adopted) - adopters)


def _late_joiners(population: Population, adopted: Flags, only_in_network: pl.Series) -> list[str]:
    """People who never bought should not out-buy those who have, unless buying is how they joined the network."""
    is_new = population.among(only_in_network)
    people, adopters = np.bincount(is_new, minlength=2), np.bincount(is_new[adopted], minlength=2)
    lower, upper = wilson(adopters, people)
    if lower[1] <= upper[0]:
        return []
    others, theirs = map(words.share, adopters / people)
    return [
        f"{words.people(int(people[1]))} known only from the network adopted more than the rest ({theirs} against "
        f"{others}), so they may have joined later. If so, the lifts are off: set a population that leaves them out."
    ]


def _rates(population: Population, adopted: Flags) -> pl.DataFrame:
    counts = np.minimum(population.frame[feature("adopting_contacts")].to_numpy(), 4)
    people, adopters = np.bincount(counts, minlength=5), np.bincount(counts[adopted], minlength=5)
    lower, upper = (np.where(people > 0, bound, np.nan) for bound in wilson(adopters, people))
    columns = {"adopting_contacts": range(5), "people": people, "adopters": adopters, "lower": lower, "upper": upper}
    return pl.DataFrame(columns).with_columns(rate=pl.col("adopters") / pl.col("people"))


def _models(comparison: Comparison, lifts: pl.DataFrame, gains: pl.DataFrame | None, share: float) -> pl.DataFrame:
    models = (
        lifts.filter(share=share)
        .select("baseline", "model", "lift")
        .hstack(pl.DataFrame([*comparison.errors.values()]))
    )
    if gains is None:
        return models
    over_baseline = gains.filter(share=share, against="baseline").drop("share", "against")
    return models.join(over_baseline, ["baseline", "model"], "left", maintain_order="left")


def _claim(gains: pl.DataFrame, baselines: list[str], share: float) -> dict[str, Any]:
    """The strongest baseline that the count of adopting contacts clearly improves, and how."""
    social = gains.filter(model="social", against="baseline")
    improved = social.filter(pl.col("lower") > 0, share=share)["baseline"].to_list()
    helps_over = next((baseline for baseline in reversed(baselines) if baseline in improved), None)
    curve = social.filter(pl.col("share") >= share, baseline=helps_over or baselines[-1])
    claim = {"helps_over": helps_over, **curve.select("gain", "lower", "upper").row(0, named=True)}
    if helps_over:
        beyond_degree = gains.filter(baseline=helps_over, model="social_and_degree", against="degree", share=share)
        claim["up_to_share"] = curve.filter(pl.col("lower").cum_min() > 0)["share"].max()
        claim["beats_degree"] = beyond_degree["lower"].item() > 0
    return claim


def list_people(newest: Population, model: Model) -> pl.DataFrame:
    scored = newest.frame.select("person_id", score=pl.Series(model.predict(newest.frame)))
    return scored.sort("score", descending=True, maintain_order=True).with_row_index("rank", 1)


def find_profit(scores: Floats, held_out: Floats, adopted: Flags, revenue: float, cost: float) -> Profit:
    """Reaching someone pays while score × revenue exceeds the cost. `scores` are in the list's order."""
    best = int(np.sum(scores * revenue > cost))
    lengths = np.union1d(np.linspace(0, len(scores), 101).round().astype(int), [best])
    adopters = np.concatenate([[0], scores.cumsum()])[lengths]
    profits = adopters * revenue - lengths * cost
    table = pl.DataFrame({"people": lengths, "adopters": adopters, "profit": profits, "is_best": lengths == best})
    returns = adopted * revenue - cost
    earned = returns * (held_out * revenue > cost)
    margin = normal_margin() * float(earned.std()) * len(earned) ** 0.5
    total = float(earned.sum())
    replayed = Estimate(total, total - margin, total + margin)
    return Profit(table, best, float(profits[lengths == best][0]), replayed, float(returns.sum()))
