"""One network, product and assignment: what the policies believe, and what is true."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.analyses.seed.inputs import Inputs, Site
from workbench.analyses.seed.options import Options
from workbench.analyses.shared.crowds import UNKNOWN, Crowd, among, answering, one_version
from workbench.analyses.shared.models import Spreading, affordable_runs
from workbench.analyses.shared.studies import Leanings, Study
from workbench.graph.search import Goal
from workbench.graph.ties import Ties
from workbench.stats.arrays import Flags, Floats, Integers, random_stream

SMALLEST_SEED_SET = 4
# Posterior means, and then draws, of the partworths that a simulated survey gave.
Survey = tuple[Floats, Floats]


@dataclass(frozen=True)
class Trial:
    inputs: Inputs
    options: Options
    site: Site
    product: str | None
    assignment: int
    survey: Survey | None

    @property
    def ties(self) -> Ties:
        return self.site.network.ties

    def random(self, *purpose: str | int) -> np.random.Generator:
        names = self.site.network.name, self.product or "", self.assignment
        return random_stream(self.options.random_seed, *names, *purpose)

    @property
    def belief(self) -> Spreading:
        """All that a policy may look at."""
        return Spreading(self.options.model, self.options, self.ties, self._accounts[1])

    @property
    def truth(self) -> Spreading:
        return Spreading(self.options.model, self.options, self.ties, self._accounts[2])

    @property
    def estimates(self) -> Crowd | None:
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

    def costs(self, name: str, leanings: Leanings | None) -> Floats:
        """What each person costs in a run that has these leanings."""
        own = np.maximum(leanings.resistance, 0) if leanings and name == "resistance" else self.site.costs[name]
        return own + self.options.base_cost

    def goal(self, cost: str) -> Goal:
        crowd, options = self.belief.crowd, self.options
        if crowd and cost == "resistance":
            costs = crowd.mean(np.maximum(crowd.versions.resistance, 0)) + options.base_cost
        else:
            costs = self.costs(cost, None)
        count = options.count or max(SMALLEST_SEED_SET, round(options.seed_share * self.ties.size))
        if options.budget is not None:
            affordable = np.sort(costs[self.site.eligible]).cumsum() <= options.budget * (1 + 1e-12)
            count = min(options.count or self.ties.size, int(affordable.sum()))
        return Goal(min(count, int(self.site.eligible.sum())), costs, options.budget)

    @cached_property
    def _accounts(self) -> tuple[Crowd, Crowd, Crowd] | tuple[None, None, None]:
        study, product = self.inputs.study, self.product
        if study is None or product is None:
            return None, None, None
        pool = answering(study.of_product(product))
        # The same people sit in the same places for every product.
        random = random_stream(self.options.random_seed, self.site.network.name, self.assignment)
        places, is_hidden = random.random(self.ties.size), random.random(self.ties.size) >= self.options.surveyed
        matched = self.site.matched
        respondents: Integers = pool[(places * len(pool)).astype(int)] if matched is None else among(matched, pool)
        seen = np.where(is_hidden, UNKNOWN, respondents)
        estimated, believed, true = self._versions(study, product)
        return Crowd(seen, estimated, pool), Crowd(seen, believed, pool), Crowd(respondents, true, pool)

    def _versions(self, study: Study, product: str) -> tuple[Leanings, Leanings, Leanings]:
        means = one_version(study.of_product(product))
        if self.survey:
            estimates, draws = (study.from_partworths(partworths, product) for partworths in self.survey)
            return one_version(estimates), draws, means
        if study.fit is None:
            return means, means, means
        draws = study.from_partworths(study.fit.draws, product)
        # Half of the posterior draws are for choosing, and the other half for scoring.
        return means, draws.take(slice(0, None, 2)), draws.take(slice(1, None, 2))
