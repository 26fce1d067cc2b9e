"""One campaign, from its features to its tables."""

from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from math import ceil
from typing import Any

import numpy as np
import polars as pl

from workbench import words
from workbench.analyses.findings import Estimate
from workbench.analyses.promises import Promise
from workbench.analyses.target.comparison import Comparison, compare_models
from workbench.analyses.target.declaration import Options
from workbench.analyses.target.fitting import Model
from workbench.analyses.target.ladder import build_ladder
from workbench.analyses.target.list_model import adopters_range, list_terms
from workbench.analyses.target.population import Population, Training, eligible, line_up
from workbench.analyses.target.rates import rates_by_contacts, rates_by_trait
from workbench.analyses.target.read import Campaign, Inputs
from workbench.analyses.target.sorts import Sort
from workbench.analyses.target.two_stage import replay
from workbench.data.transactions import Outcome
from workbench.errors import DataError
from workbench.stats.arrays import Flags, Floats, Integers
from workbench.stats.intervals import normal_margin

# With fewer adopters, or fewer others, the intervals cannot be trusted to make a claim.
FEWEST_EVENTS = 10


class NothingToLearn(DataError):
    """A campaign has no people, or one outcome for all of them."""


@dataclass(frozen=True)
class Profit:
    """What the list should earn, counting sales that would have happened anyway."""

    best_length: int
    expected: float
    # What the same rule would have earned on the held-out folds, and what reaching all would have.
    replayed: Estimate
    of_everyone: float
    # The people and the profit of each length of the held-out list.
    replayed_by_length: tuple[Integers, Floats]


@dataclass(frozen=True)
class CampaignResult:
    """One campaign's tables, and what the verdict needs besides."""

    outcome: Outcome
    tables: dict[str, pl.DataFrame]
    share: float
    # The logistic baselines, the weakest first.
    baselines: list[str]
    # The earlier cut-offs that the models also learnt from.
    earlier: list[date]
    caveats: list[str]
    # Whether a trait or feature predicts so well that it probably saw the outcome.
    is_separated: bool
    profit: Profit | None

    @property
    def summary(self) -> dict[str, Any]:
        """The row of the table `campaigns`."""
        return self.tables["campaigns"].row(0, named=True)

    @property
    def is_network_tested(self) -> bool:
        """Whether there were adopters and adopting contacts enough to tell."""
        return "gain" in self.summary

    @property
    def helps_top(self) -> bool:
        """Whether adopting contacts clearly improve the top of the strongest baseline's list."""
        return self.summary.get("helps_over") == self.baselines[-1]

    @property
    def helps(self) -> bool:
        """Whether they clearly improve its top, or the whole of it."""
        return self.helps_top or bool(self.summary.get("helps_whole_list"))

    def at_share(self, table: str, **where: str) -> dict[str, Any]:
        """The first matching row of `lift` or `gains`, at the share that the verdict judges."""
        return self.tables[table].filter(share=self.share, **where).row(0, named=True)

    def whole_list(self, **where: str) -> dict[str, Any]:
        """The first matching row of `whole_list`."""
        return self.tables["whole_list"].filter(**where).row(0, named=True)


def run_campaign(inputs: Inputs, campaign: Campaign, options: Options) -> CampaignResult:
    """Compare the models at the split, and make the list with the best."""
    # Without enough adopters among those who had surely joined, the others are whom the campaign is about.
    has_joined = eligible(inputs, campaign.at_split, with_late_joiners=False)
    keeps_all = int(has_joined[np.unique(campaign.at_split.adopters.to_numpy())].sum()) < FEWEST_EVENTS
    population = line_up(inputs, campaign.at_split, with_late_joiners=keeps_all, by_fold=True)
    adopted = population.among(campaign.at_split.adopters)
    events = _count_events(inputs, adopted)
    cut_offs, earlier = [(population, adopted)], {}
    for history in campaign.earlier:
        then = line_up(inputs, history, with_late_joiners=keeps_all, by_fold=True)
        outcomes = then.among(history.adopters)
        if (count := _events(outcomes)) >= FEWEST_EVENTS:
            cut_offs.append((then, outcomes))
            earlier[history.snapshot.periods.split] = count
    ladder = build_ladder(inputs, population, events, earlier)
    days = [inputs.periods.split, *earlier]
    for_list = list_terms(ladder, population, inputs.span.first_day, days, campaign.newest.snapshot.periods)
    comparison = compare_models(population, Training.of(cut_offs), ladder, for_list, list(inputs.traits), options.share)
    leader, sort, baselines = comparison.leaders["all"], comparison.sort, list(ladder.rungs)
    lifts, gains, whole_list = comparison.lifts(), comparison.gains(), comparison.whole_list()
    summary = {"people": len(population), "adopters": int(adopted.sum()), "rival": sort and sort.name}
    if gains is not None and whole_list is not None and events >= FEWEST_EVENTS:
        summary |= _claim(gains, whole_list, baselines, options.share)
    tables = {
        "campaigns": pl.DataFrame(summary | {"list_baseline": leader.name[0], "list_model": leader.name[1]}),
        "rates": rates_by_contacts(inputs, campaign.at_split) if inputs.network is not None else None,
        "trait_rates": rates_by_trait(inputs, population, adopted),
        "models": _models(comparison, lifts, gains, options.share),
        "lift": lifts,
        "gains": gains,
        "whole_list": whole_list,
        "coefficients": comparison.coefficients(),
        "two_stage": replay(population, campaign, comparison.leaders["baselines"].held_out, options),
    }
    model, without_network = (comparison.models[leader.name[0], name] for name in (leader.name[1], "baseline"))
    is_separated = events >= FEWEST_EVENTS and _saw_the_outcome(comparison, baselines)
    caveats = [*(each.note for each in inputs.late_joiners if not keeps_all), *ladder.notes]
    del comparison, population, cut_offs
    newest = line_up(inputs, campaign.newest, with_late_joiners=keeps_all, by_fold=False)
    people = list_people(newest, model, without_network)
    people = tables["people"] = inputs.uplift.ranked(people) if inputs.uplift else people
    tables |= _promise(campaign, newest, people, model, sort, options)
    profit = None
    if options.revenue is not None and options.cost is not None:
        gains_each = people["added" if inputs.uplift else "score"].to_numpy()
        by_length = tables["profit"] = profit_by_length(gains_each, options.revenue, options.cost)
        if not inputs.uplift:
            profit = replay_profit(by_length, leader.held_out, adopted, options.revenue, options.cost)
    made = {name: table for name, table in tables.items() if table is not None}
    return CampaignResult(
        campaign.outcome, made, options.share, baselines, list(earlier), caveats, is_separated, profit
    )


def _saw_the_outcome(comparison: Comparison, baselines: list[str]) -> bool:
    """Whether the analyst's own columns separate adopters. A rare history may do so too, but proves nothing."""
    for below, added in pairwise((baseline, "baseline") for baseline in baselines):
        errors = comparison.errors[added]
        is_leap = errors["auc"] > 0.9 and errors["log_loss"] < 0.75 * comparison.errors[below]["log_loss"]
        if added[0] in ("traits", "own_features") and is_leap and comparison.models[added].is_penalised:
            return True
    return False


def _promise(
    campaign: Campaign, newest: Population, people: pl.DataFrame, model: Model, sort: Sort | None, options: Options
) -> dict[str, pl.DataFrame]:
    """What the top of the list should deliver, and as many people from the rival, which is else a random list."""
    listed = ceil(round(options.share * len(newest), 6))
    outcome, periods = campaign.outcome, campaign.newest.snapshot.periods
    lower, upper = adopters_range(people["score"][:listed].to_numpy(), model)
    promise = Promise(
        list=campaign_name(outcome) if options.has_several else None,
        starts_on=periods.split,
        due_on=periods.until,
        listed=listed,
        promised=float(people["score"][:listed].sum()),
        lower=lower,
        upper=upper,
        rival=sort.name if sort else "a random list",
        items=list(outcome.items) or None,
        category=outcome.category,
    )
    order = np.argsort(-sort.scores(newest), kind="stable") if sort else np.arange(len(newest))
    return {"promises": pl.DataFrame([vars(promise)]), "rival_list": newest.frame.select("person_id")[order[:listed]]}


def campaign_name(outcome: Outcome) -> str:
    """The category or the item of one campaign among several."""
    return outcome.items[0] if outcome.category is None else outcome.category


def _events(adopted: Flags) -> int:
    """The adopters, or the others if they are fewer."""
    return int(min(adopted.sum(), (~adopted).sum()))


def _count_events(inputs: Inputs, adopted: Flags) -> int:
    span, periods, adopters = inputs.span, inputs.periods, int(adopted.sum())
    if not len(adopted):
        raise NothingToLearn(
            f"Nobody is left to target on {periods.split}. Check --first-time and --population, which sees only "
            "the data and the runs from before that day, or add those who have not adopted with "
            "`workbench import people`."
        )
    if adopters in (0, len(adopted)):
        raise NothingToLearn(
            f"Of the {words.people(len(adopted))} who could be targeted, {'all' if adopters else 'none'} adopted from "
            f"{periods.split} until {periods.until}, so there is nothing to predict. The transactions run from "
            f"{span.first_day} to {span.last_day}: choose other dates with --split and --until, or other items"
            + (", or add those who have not adopted with `workbench import people`." if adopters else ".")
        )
    return _events(adopted)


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


def _claim(gains: pl.DataFrame, whole_list: pl.DataFrame, baselines: list[str], share: float) -> dict[str, Any]:
    """The strongest baseline that the count of adopting contacts clearly improves, and how."""
    social = gains.filter(model="social", against="baseline")
    improved = social.filter(pl.col("lower") > 0, share=share)["baseline"].to_list()
    helps_over = next((baseline for baseline in reversed(baselines) if baseline in improved), None)
    curve = social.filter(pl.col("share") >= share, baseline=helps_over or baselines[-1])
    claim = {"helps_over": helps_over, **curve.select("gain", "lower", "upper").row(0, named=True)}
    on_strongest = whole_list.filter(baseline=baselines[-1], model="social", against="baseline")
    claim["helps_whole_list"] = on_strongest["lower"].item() > 0
    if helps_over:
        beyond_degree = gains.filter(baseline=helps_over, model="social_and_degree", against="degree", share=share)
        claim["up_to_share"] = curve.filter(pl.col("lower").cum_min() > 0)["share"].max()
        claim["beats_degree"] = beyond_degree["lower"].item() > 0
    return claim


def list_people(newest: Population, model: Model, without_network: Model) -> pl.DataFrame:
    """Everyone with their score and rank, the likeliest first."""
    scores = pl.Series(model.predict(newest.frame))
    own = scores if without_network is model else pl.Series(without_network.predict(newest.frame))
    scored = newest.frame.select("person_id", score=scores, own_score=own)
    return scored.sort("score", descending=True, maintain_order=True).with_row_index("rank", 1)


def profit_by_length(scores: Floats, revenue: float, cost: float) -> pl.DataFrame:
    """Reaching someone pays while score × revenue exceeds the cost. `scores` are in the list's order."""
    best = int(np.sum(scores * revenue > cost))
    lengths = np.union1d(np.linspace(0, len(scores), 101).round().astype(int), [best])
    adopters = np.concatenate([[0], scores.cumsum()])[lengths]
    profits = adopters * revenue - lengths * cost
    return pl.DataFrame({"people": lengths, "adopters": adopters, "profit": profits, "is_best": lengths == best})


def replay_profit(table: pl.DataFrame, held_out: Floats, adopted: Flags, revenue: float, cost: float) -> Profit:
    """The best length in `table`, beside what its rule would have earned on the held-out folds."""
    best, expected = table.filter("is_best").select("people", "profit").row(0)
    returns = adopted * revenue - cost
    earned = returns * (held_out * revenue > cost)
    margin = normal_margin() * float(earned.std()) * len(earned) ** 0.5
    total = float(earned.sum())
    replayed = Estimate(total, total - margin, total + margin)
    lengths = np.linspace(0, len(returns), 51).round().astype(int)
    profits = np.concatenate([[0], returns[np.argsort(-held_out, kind="stable")].cumsum()])[lengths]
    return Profit(best, expected, replayed, float(returns.sum()), (lengths, profits))
