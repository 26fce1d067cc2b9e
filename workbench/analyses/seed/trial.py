"""One network, product and assignment: what the policies believe, and what is true."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from workbench.analyses.seed.declaration import Options
from workbench.analyses.seed.read import Inputs, SeedNetwork
from workbench.analyses.spreading_assumptions import common_thresholds, settings_of
from workbench.data.studies import Study
from workbench.errors import DataError, UsageError
from workbench.graph.ties import Ties
from workbench.spreading.bitparallel_cascade import LANES
from workbench.spreading.goal import SLACK, Goal, Quotas
from workbench.spreading.models import Run, Spreading, affordable_runs
from workbench.spreading.thresholds import (
    UNKNOWN,
    AdoptionParameters,
    ThresholdAssignment,
    among,
    answering,
    one_version,
)
from workbench.stats.arrays import Flags, Floats, Integers, random_stream

SMALLEST_SEED_SET = 4
# Posterior means, and then draws, of the partworths that a simulated survey gave.
Survey = tuple[Floats, Floats]


@dataclass(frozen=True)
class Trial:
    """One setting in which every policy chooses seeds."""

    inputs: Inputs
    options: Options
    network: SeedNetwork
    product: str | None
    assignment: int
    survey: Survey | None

    @property
    def ties(self) -> Ties:
        """The network's ties."""
        return self.network.ties

    def random(self, *purpose: str | int) -> np.random.Generator:
        """The stream of one named task of this trial."""
        names = self.network.name, self.product or "", self.assignment
        return random_stream(self.options.random_seed, *names, *purpose)

    @cached_property
    def belief(self) -> Spreading:
        """All that a policy may look at."""
        return self._spreading(self._accounts[1])

    @cached_property
    def truth(self) -> Spreading:
        """What the seeds are scored on."""
        return self._spreading(self._accounts[2])

    def _spreading(self, assigned: ThresholdAssignment | None) -> Spreading:
        network, settings = self.network, settings_of(self.options, self.inputs.fitted)
        return Spreading(settings, self.ties, assigned, network.acceptance, network.adopted, network.hazard)

    @property
    def is_by_adopters(self) -> bool:
        """Whether the first cost, which a plan is made for, leaves adopters as the aim."""
        return self.options.is_by_adopters(self.inputs.costs[0])

    @property
    def estimates(self) -> ThresholdAssignment | None:
        """The belief's point estimates."""
        return self._accounts[0]

    @cached_property
    def estimated_thresholds(self) -> Floats:
        """NaN for the unsurveyed."""
        if self.estimates is None:
            return np.full(self.ties.size, np.nan)
        return np.where(self.is_surveyed, self.estimates.versions.threshold[0, self.estimates.respondents], np.nan)

    @property
    def is_surveyed(self) -> Flags:
        """Whose thresholds the policies see."""
        return self.estimates.is_known if self.estimates else np.zeros(self.ties.size, bool)

    @property
    def draws(self) -> int:
        """How many runs score each policy."""
        if self.truth.is_certain:
            return 1
        runs = affordable_runs(self.ties, 200, passes=max(len(self.inputs.policies) // 2, 1))
        return self.options.draws or (runs if self.options.is_about_real_people else 1)

    def plan_run(self, number: int, spreading: Spreading | None = None) -> Run:
        """One of the runs that score a plan. They choose neither its seeds nor its policy."""
        # Networks are added up run by run, and a fit that is wrong is wrong in all of them at once.
        is_shared = len(self.inputs.networks) > 1
        fit_luck = random_stream(self.options.random_seed, "fit", number) if is_shared else None
        return (spreading or self.truth).draw(self.random("plan", number), fit_luck)

    def plan_runs(self, spreading: Spreading | None = None, passes: int = 2) -> range:
        """Their numbers. Every network has as many, so that runs can be added up over them."""
        if (spreading or self.truth).is_certain:
            return range(1)
        return range(
            self.options.draws or min(affordable_runs(each.ties, 200, passes) for each in self.inputs.networks)
        )

    def passes_for(self, plans: int) -> int:
        """About how often a run goes over the network to try so many plans."""
        return plans if self.options.model in ("bass", "hazard") else 4 * -(-plans // LANES)

    def require_eligible(self, seeds: Integers) -> Integers:
        """The seeds, if all of them can be approached."""
        if len(refused := seeds[~self.network.eligible[seeds]]):
            person = self.network.person_ids[int(refused[0])]
            reason = "has adopted already" if refused[0] in self.network.adopted else "is not among the --candidates"
            raise DataError(f"{person!r} {reason}, and so cannot be a seed.")
        return seeds

    def costs(self, name: str, parameters: AdoptionParameters | None) -> Floats:
        """What each person costs in a run that has these parameters."""
        own = np.maximum(parameters.resistance, 0) if parameters and name == "resistance" else self.network.costs[name]
        return own + self.options.base_cost

    def goal(self, cost: str) -> Goal:
        """The aim and the limits under one cost, as the policies expect it."""
        assigned, options = self.belief.assigned, self.options
        if assigned and cost == "resistance":
            costs = assigned.mean(lambda each: np.maximum(each.resistance, 0)) + options.base_cost
        else:
            costs = self.costs(cost, None)
        count = options.count or max(SMALLEST_SEED_SET, round(options.seed_share * self.ties.size))
        if options.budget is not None:
            affordable = np.sort(costs[self.network.eligible]).cumsum() <= options.budget * SLACK
            count = min(options.count or self.ties.size, int(affordable.sum()))
        goal = Goal(min(count, int(self.network.eligible.sum())), costs, options.budget)
        return self._with_quotas(goal) if options.least or options.most else goal

    def _with_quotas(self, goal: Goal) -> Goal:
        options, network = self.options, self.network
        quotas = Quotas.of(network.groups, network.eligible, goal.costs, options.least or 0, options.most)
        if goal.budget is not None and (price := quotas.least @ quotas.prices) > goal.budget * SLACK:
            raise UsageError(
                f"--least {options.least} in every network takes a --budget of {price:g}. Give more, or ask for fewer."
            )
        if (owed := quotas.least.sum()) > goal.count:
            raise UsageError(
                f"--least {options.least} in every network takes a --count of {owed:,}. Give more, or ask for fewer."
            )
        return replace(goal, count=min(goal.count, int(quotas.most.sum())), quotas=quotas)

    @cached_property
    def _accounts(
        self,
    ) -> tuple[ThresholdAssignment | None, ...]:
        """The point estimates, the belief and the truth."""
        study, product = self.inputs.study, self.product
        if study is None or product is None:
            return (common_thresholds(self.ties, self.options),) * 3
        parameters, error = study.of_product(product), study.measurement_error(product, self.inputs.reliability)
        pool = answering(parameters)
        if self.network.matched is None and (is_swayed := parameters.social_weight[pool] > 0).any():
            # As in the paper, only respondents whom friends sway are drawn onto a network.
            pool = pool[is_swayed]
        # The same people sit in the same places for every product.
        random = random_stream(self.options.random_seed, self.network.name, self.assignment)
        places, is_hidden = random.random(self.ties.size), random.random(self.ties.size) >= self.options.surveyed
        matched = self.network.matched
        respondents: Integers = pool[(places * len(pool)).astype(int)] if matched is None else among(matched, pool)
        seen = np.where(is_hidden, UNKNOWN, respondents)
        estimated, believed, true = self._versions(study, product)
        return (
            ThresholdAssignment(seen, estimated, pool),
            ThresholdAssignment(seen, believed, pool, error),
            ThresholdAssignment(respondents, true, pool, error),
        )

    def _versions(
        self, study: Study, product: str
    ) -> tuple[AdoptionParameters, AdoptionParameters, AdoptionParameters]:
        means = one_version(study.of_product(product))
        if self.survey:
            estimates, draws = (study.from_partworths(partworths, product) for partworths in self.survey)
            return one_version(estimates), draws, means
        if study.fit is None:
            return means, means, means
        draws = study.from_partworths(study.fit.draws, product)
        # Half of the posterior draws are for choosing, and the other half for scoring.
        return means, draws.take(slice(0, None, 2)), draws.take(slice(1, None, 2))
