"""The list to act on, with what it can be expected to bring, on runs that chose neither its seeds nor its policy."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import get_args

import numpy as np
import polars as pl

from workbench.analyses.seed.policies import Optimiser
from workbench.analyses.seed.ranking import LEAD_COLUMNS, NO_LEAD, Contest
from workbench.analyses.seed.read import SeedNetwork
from workbench.analyses.seed.trial import Trial
from workbench.graph.communities import MOST_PEOPLE_TO_GROUP
from workbench.parallel import map_tasks
from workbench.spreading.cascade import NEVER
from workbench.spreading.models import Run, Spreading, affordable_runs
from workbench.spreading.parameters import Model
from workbench.stats.arrays import Floats, Integers
from workbench.stats.intervals import percentile_interval

# Trying the plan without each seed takes the square of their number.
MOST_SEEDS_TO_DROP = 1000
# A stand-in is as good if they keep all but this share of the seed's worth, or all but this many adopters.
_AS_GOOD_SHARE, _AS_GOOD_ADOPTERS = 0.1, 0.5
# A community is reached if the plan adds this share of its people to its adopters, or seeds one of them.
REACHED_SHARE = 0.05
_NOBODY = np.zeros(0, np.int32)


def communities_of(network: SeedNetwork) -> Integers | None:
    """Each person's community within their network, unless finding them would take long."""
    if all(part.network.ties.size <= MOST_PEOPLE_TO_GROUP or part.is_kept("community") for part in network.parts):
        return network.measure("community").astype(np.int64)
    return None


@dataclass(frozen=True)
class Plan:
    """One network and product's tables, and the runs from which totals over networks are made."""

    policy: str
    contest: Contest
    # How many random seeds would bring as many adopters.
    random_seeds: int
    tables: dict[str, pl.DataFrame]


class Planner:
    """Checks the seeds of the policy that led the trials, beside those of every other policy."""

    def __init__(self, trial: Trial, choices: dict[str, Integers], leader: str, optimiser: Optimiser) -> None:
        self._trial, self._choices, self._leader, self._search = trial, choices, leader, optimiser.search
        self._goal = trial.goal(trial.inputs.costs[0])
        self._listed = self._search.in_order(choices[leader], self._goal.costs, trial.options.reserves)
        self._seeds = self._listed[: len(choices[leader])]

    def plan(self) -> Plan:
        """Make every table."""
        contest, by_cell, added = self._check
        trial, cells = self._trial, self._cells
        totals = {self._leader: self._running_totals(self._listed)}
        if contest.rival is not None and contest.rival != self._leader:
            totals[contest.rival] = self._running_totals(self._choices[contest.rival])
        seeds = np.bincount(cells["place"].to_numpy().searchsorted(self._places[self._seeds]), minlength=cells.height)
        communities = cells.drop("place", "group").with_columns(seeds=seeds, adopters=by_cell.mean(axis=0))
        is_reached = (pl.col("seeds") > 0) | (pl.Series(added) >= REACHED_SHARE * pl.col("people"))
        firsts = cells["group"].to_numpy().searchsorted(np.arange(len(trial.network.parts)))
        groups = trial.network.groups[self._seeds]
        networks = _expected(np.add.reduceat(by_cell, firsts, axis=1)).with_columns(
            network=self._names,
            people=np.bincount(trial.network.groups),
            seeds=np.bincount(groups, minlength=len(firsts)),
            spend=np.bincount(groups, self._goal.costs[self._seeds], len(firsts)),
        )
        tables = {
            "plan": self._list(np.diff(totals[self._leader].mean(axis=0))),
            "budget": pl.concat(self._budget(policy, runs) for policy, runs in totals.items()),
            "models": pl.concat(self._models()),
            "networks": networks,
            "communities": communities.with_columns(is_reached=is_reached).filter(pl.col("community") > 0),
        }
        return Plan(self._leader, contest, self._random_seeds(), tables)

    @cached_property
    def _names(self) -> pl.Series:
        return pl.Series([part.network.name for part in self._trial.network.parts])

    @cached_property
    def _places(self) -> Integers:
        """Each person's network and community in one number. The community is 0 where it is not known."""
        network, communities = self._trial.network, communities_of(self._trial.network)
        return (network.groups.astype(np.int64) << 32) + (0 if communities is None else communities)

    @cached_property
    def _cells(self) -> pl.DataFrame:
        places, people = np.unique(self._places, return_counts=True)
        groups, communities = np.divmod(places, 1 << 32)
        return pl.DataFrame(
            {
                "place": places,
                "group": groups,
                "network": self._names[groups],
                "community": communities,
                "people": people,
            }
        )

    @cached_property
    def _check(self) -> tuple[Contest, Integers, Floats]:
        """Every policy's runs, and by community the plan's runs and what it adds."""
        cells, count = self._cells["place"].to_numpy().searchsorted(self._places), self._cells.height
        policies, ours = list(self._choices), list(self._choices).index(self._leader)

        def check(number: int) -> tuple[Integers, list[float], Integers, Integers]:
            run = self._trial.plan_run(number)
            adopters, spend = self._outcomes(run, list(self._choices.values()))
            if count == 1:
                return adopters, spend, adopters[[ours]], adopters[-1:]
            seeded, unseeded = (
                np.bincount(cells[run.steps(each) != NEVER], minlength=count) for each in (self._seeds, _NOBODY)
            )
            return adopters, spend, seeded, unseeded

        outcomes = map_tasks(check, self._trial.plan_runs(), "Checking the plan")
        adopters, spend, seeded, unseeded = (np.array(column) for column in zip(*outcomes, strict=True))
        contest = Contest.of(policies, adopters, spend, ours, self._trial.is_by_adopters)
        return contest, seeded, (seeded - unseeded).mean(axis=0)

    def _outcomes(self, run: Run, plans: list[Integers]) -> tuple[Integers, list[float]]:
        """The adopters and the spend of each plan, and then of no seeds."""
        costs, plans = self._trial.costs(self._trial.inputs.costs[0], run.parameters), [*plans, _NOBODY]
        return run.totals(plans), [float(costs[seeds].sum()) for seeds in plans]

    def _running_totals(self, seeds: Integers) -> Integers:
        return np.array(
            map_tasks(
                lambda number: self._trial.plan_run(number).running_totals(seeds),
                self._trial.plan_runs(),
                "Seed by seed",
            )
        )

    def _budget(self, policy: str, totals: Integers) -> pl.DataFrame:
        costs = self._goal.costs[self._listed if policy == self._leader else self._choices[policy]]
        spend = np.concatenate([[0], costs.cumsum()])
        return _with_added(totals, totals[:, 0]).with_columns(
            policy=pl.lit(policy), seeds=np.arange(len(spend)), spend=spend
        )

    def _random_seeds(self) -> int:
        """The fewest random seeds, drawn anew in each run, whose mean adopters reach the plan's in the same runs."""
        trial, eligible = self._trial, np.flatnonzero(self._trial.network.eligible)
        runs = range(affordable_runs(trial.ties, 200, 8)) if trial.truth.is_certain else self._trial.plan_runs(passes=8)
        target = self._check[0].adopters[: len(runs), 0].mean()

        def totals(number: int) -> Integers:
            return self._trial.plan_run(number).running_totals(
                trial.random("match", number).choice(eligible, most, replace=False)
            )

        most = len(self._seeds) + 1
        while True:
            most = min(16 * most, len(eligible))
            is_matched = np.mean(map_tasks(totals, runs, "Random seeds"), axis=0) >= target - 1e-9
            if is_matched.any() or most == len(eligible):
                return int(is_matched.argmax()) if is_matched.any() else most

    def _list(self, gains: Floats) -> pl.DataFrame:
        trial, listed = self._trial, self._listed
        thresholds = trial.estimated_thresholds[listed]
        plan = pl.DataFrame(
            {
                "rank": np.arange(1, len(listed) + 1),
                "person_id": trial.network.person_ids[listed],
                "role": np.where(np.arange(len(listed)) < len(self._seeds), "seed", "reserve"),
                "marginal_gain": gains,
                "cost": self._goal.costs[listed],
                "degree": trial.ties.audiences.lengths[listed],
                "threshold": np.where(np.isinf(thresholds), np.nan, thresholds),
                "is_surveyed": trial.is_surveyed[listed],
                "network": self._names[trial.network.groups[listed]],
                "community": pl.Series(self._places[listed] % (1 << 32)).replace(0, None),
            }
        ).with_columns(policy=pl.lit(self._leader))
        if 0 < len(self._seeds) <= MOST_SEEDS_TO_DROP:
            plan = plan.join(self._worth(), on="person_id", how="left", maintain_order="left")
        return _with_traits(plan, trial)

    def _worth(self) -> pl.DataFrame:
        """The adopters lost without each seed, and with their best stand-in."""
        seeds, ids = self._seeds, self._trial.network.person_ids
        stand_ins = self._search.stand_ins(seeds, self._goal)
        without = [np.delete(seeds, place) for place in range(len(seeds))]
        swapped = [
            np.append(rest, other) if other >= 0 else rest for rest, other in zip(without, stand_ins, strict=True)
        ]
        plans = [seeds, *without, *swapped]
        passes = self._trial.passes_for(len(plans))
        totals = map_tasks(
            lambda number: self._trial.plan_run(number).totals(plans),
            self._trial.plan_runs(passes=passes),
            "Seeds' worth",
        )
        means = np.mean(totals, axis=0)
        loss, with_stand_in = (means[0] - means[1:]).reshape(2, -1)
        with_stand_in[stand_ins < 0] = np.nan
        return pl.DataFrame(
            {
                "person_id": ids[seeds],
                "loss": loss,
                "stand_in": ids[stand_ins].set(pl.Series(stand_ins < 0), None),
                "loss_with_stand_in": with_stand_in,
                "is_replaceable": with_stand_in <= np.maximum(_AS_GOOD_SHARE * loss, _AS_GOOD_ADOPTERS),
            }
        )

    def _models(self) -> Iterator[pl.DataFrame]:
        trial, truth, checked = self._trial, self._trial.truth, self._check[0]
        variants: dict[str, Spreading] = {
            model: replace(truth, settings=replace(truth.settings, model=model))
            for model in get_args(Model)
            # A fitted model is not set beside invented ones.
            if (model == "hazard") == bool(truth.hazard)
            and (truth.assigned or not trial.options.uses_thresholds(model))
        }
        variants["half_refuse"] = replace(truth, acceptance=np.full(trial.ties.size, 0.5))
        if trial.options.model in ("threshold", "logit"):
            variants["everyone_hears"] = replace(truth, settings=replace(truth.settings, aware=1))
        policies = list(dict.fromkeys([self._leader, checked.rival or self._leader]))
        for name, spreading in variants.items():
            contest = checked if name == trial.options.model else self._contest_under(name, spreading, policies)
            adopters, spend = contest.adopters[:, : len(policies)], contest.spend[:, : len(policies)]
            leads = [NO_LEAD, contest.lead][: len(policies)]
            yield (
                _with_added(adopters, contest.unseeded)
                .with_columns(model=pl.lit(name), policy=pl.Series(policies), spend=spend.mean(axis=0))
                .hstack(pl.DataFrame(np.array([lead.numbers for lead in leads]), LEAD_COLUMNS, orient="row"))
            )

    def _contest_under(self, name: str, spreading: Spreading, policies: list[str]) -> Contest:
        plans = [self._choices[policy] for policy in policies]
        outcomes = map_tasks(
            lambda number: self._outcomes(self._trial.plan_run(number, spreading), plans),
            self._trial.plan_runs(spreading, passes=4),
            f"Trying {name.replace('_', ' ')}",
        )
        adopters, spend = (np.array(column) for column in zip(*outcomes, strict=True))
        added, unseeded = adopters[:, :-1] - adopters[:, -1:], adopters[:, -1]
        return Contest(policies[1:], added, spend[:, :-1], unseeded, self._trial.is_by_adopters)


def _expected(runs: Floats | Integers) -> pl.DataFrame:
    lower, upper = percentile_interval(runs)
    return pl.DataFrame({"adopters": runs.mean(axis=0), "lower": lower, "upper": upper})


def _with_added(runs: Integers, unseeded: Integers) -> pl.DataFrame:
    added = _expected(runs - unseeded[:, None])
    return _expected(runs).with_columns(added=added["adopters"], added_lower=added["lower"], added_upper=added["upper"])


def _with_traits(plan: pl.DataFrame, trial: Trial) -> pl.DataFrame:
    traits = trial.inputs.traits
    if traits is None or traits.width == 1:
        return plan
    listed = traits.join(plan, on="person_id", how="semi")
    encoded = listed.select("person_id", traits=pl.struct(pl.exclude("person_id")).struct.json_encode())
    return plan.join(encoded, on="person_id", maintain_order="left")
