"""One network, product and assignment: what the policies believe, and what is true."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.analyses.seed.declaration import Options
from workbench.analyses.seed.read import Inputs, SeedNetwork
from workbench.data.studies import Study
from workbench.graph.ties import Ties
from workbench.spreading.models import Spreading, affordable_runs
from workbench.spreading.search import Goal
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
    inputs: Inputs
    options: Options
    network: SeedNetwork
    product: str | None
    assignment: int
    survey: Survey | None

    @property
    def ties(self) -> Ties:
        return self.network.ties

    def random(self, *purpose: str | int) -> np.random.Generator:
        names = self.network.name, self.product or "", self.assignment
        return random_stream(self.options.random_seed, *names, *purpose)

    @property
    def belief(self) -> Spreading:
        """All that a policy may look at."""
        return Spreading(self.options.model, self.options, self.ties, self._accounts[1])

    @property
    def truth(self) -> Spreading:
        return Spreading(self.options.model, self.options, self.ties, self._accounts[2])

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
        return self.estimates.is_known if self.estimates else np.zeros(self.ties.size, bool)

    @property
    def draws(self) -> int:
        if self.truth.is_certain:
            return 1
        return self.options.draws or (affordable_runs(self.ties, 200) if self.options.is_about_real_people else 1)

    def costs(self, name: str, parameters: AdoptionParameters | None) -> Floats:
        """What each person costs in a run that has these parameters."""
        own = np.maximum(parameters.resistance, 0) if parameters and name == "resistance" else self.network.costs[name]
        return own + self.options.base_cost

    def goal(self, cost: str) -> Goal:
        assigned, options = self.belief.assigned, self.options
        if assigned and cost == "resistance":
            costs = assigned.mean(np.maximum(assigned.versions.resistance, 0)) + options.base_cost
        else:
            costs = self.costs(cost, None)
        count = options.count or max(SMALLEST_SEED_SET, round(options.seed_share * self.ties.size))
        if options.budget is not None:
            affordable = np.sort(costs[self.network.eligible]).cumsum() <= options.budget * (1 + 1e-12)
            count = min(options.count or self.ties.size, int(affordable.sum()))
        return Goal(min(count, int(self.network.eligible.sum())), costs, options.budget)

    @cached_property
    def _accounts(
        self,
    ) -> tuple[ThresholdAssignment, ThresholdAssignment, ThresholdAssignment] | tuple[None, None, None]:
        study, product = self.inputs.study, self.product
        if study is None or product is None:
            return None, None, None
        pool = answering(study.of_product(product))
        # The same people sit in the same places for every product.
        random = random_stream(self.options.random_seed, self.network.name, self.assignment)
        places, is_hidden = random.random(self.ties.size), random.random(self.ties.size) >= self.options.surveyed
        matched = self.network.matched
        respondents: Integers = pool[(places * len(pool)).astype(int)] if matched is None else among(matched, pool)
        seen = np.where(is_hidden, UNKNOWN, respondents)
        estimated, believed, true = self._versions(study, product)
        return (
            ThresholdAssignment(seen, estimated, pool),
            ThresholdAssignment(seen, believed, pool),
            ThresholdAssignment(respondents, true, pool),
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
