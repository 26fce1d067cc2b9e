"""The four spreading models: single runs of each, and the objective that seeds are searched on."""

from dataclasses import dataclass

import numpy as np

from workbench.analyses.shared.crowds import Crowd
from workbench.analyses.shared.spread_options import Model, ModelOptions
from workbench.analyses.shared.studies import Leanings
from workbench.graph.bits import draw_key
from workbench.graph.cascade import Bass, Contagion, Process, needed_contacts
from workbench.graph.lanes import LANES
from workbench.graph.objectives import Objective, ThresholdObjective
from workbench.graph.reverse_sets import bass_objective, cascade_objective
from workbench.graph.ties import Ties
from workbench.stats.arrays import Floats, Integers

# People plus ties, times runs, that a default number of runs may come to.
_RUN_WORK = 400_000_000


def affordable_runs(ties: Ties, most: int) -> int:
    return int(np.clip(_RUN_WORK // (ties.size + len(ties.contacts.others)), min(most, 20), most))


@dataclass(frozen=True)
class Spreading:
    """A model on a network. The crowd is None where the model needs no thresholds."""

    model: Model
    options: ModelOptions
    ties: Ties
    crowd: Crowd | None

    @property
    def is_certain(self) -> bool:
        return self.model == "threshold" and self.crowd is not None and self.crowd.is_certain

    def draw(self, random: np.random.Generator) -> tuple[Process, Leanings | None]:
        """One run, and the people that it has."""
        leanings = self.crowd.draw(random) if self.crowd else None
        if self.model == "cascade":
            return Contagion(self.ties, np.ones(self.ties.size, np.int32), self._chances(), draw_key(random)), leanings
        if self.model == "bass":
            return Bass(self.ties, *self._bass_rates(leanings), self.options.steps, draw_key(random)), leanings
        assert leanings is not None
        return Contagion(self.ties, self._needs(leanings, random)), leanings

    def objective(self, given: Integers, random: np.random.Generator) -> Objective:
        if self.model == "cascade":
            return cascade_objective(self.ties, self._chances(), given, random)
        if self.model == "bass":
            expected = Leanings(*map(self.crowd.mean, self.crowd.versions)) if self.crowd else None
            return bass_objective(self.ties, *self._bass_rates(expected), self.options.steps, given, random)
        assert self.crowd is not None
        needs = np.empty((1 if self.is_certain else LANES, self.ties.size), np.int32)
        for world, leanings in zip(needs, self.crowd.spanning_draws(len(needs), random), strict=True):
            world[:] = self._needs(leanings, random)
        return ThresholdObjective(self.ties, needs, given)

    def _needs(self, leanings: Leanings, random: np.random.Generator) -> Integers:
        if self.model == "logit":
            # Noise drawn once per person: at a signal s they have adopted with chance 1 / (1 + exp(c·(R − γ·s))).
            noise = random.logistic(size=self.ties.size) / self.options.clarity
            resistance = leanings.resistance - noise
            leanings = Leanings.from_utilities(resistance, leanings.social_weight)
        return needed_contacts(leanings.threshold, self.ties.contacts.lengths)

    def _chances(self) -> Floats:
        if self.options.probability is None:
            return 1 / np.maximum(self.ties.contacts.lengths, 1)
        return np.full(self.ties.size, self.options.probability)

    def _bass_rates(self, leanings: Leanings | None) -> tuple[Floats, Floats]:
        if self.options.p is not None:
            return np.full(self.ties.size, self.options.p), np.full(self.ties.size, self.options.q)
        assert leanings is not None
        clarity = self.options.clarity
        return 0.5 - clarity * leanings.resistance / 4, clarity * leanings.social_weight / 4
