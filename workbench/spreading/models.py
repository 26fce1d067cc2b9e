"""The four spreading models: single runs of each, and the objective that seeds are searched on."""

from dataclasses import dataclass

import numpy as np

from workbench.graph.ties import Ties
from workbench.spreading.bitparallel_cascade import LANES
from workbench.spreading.bits import draw_key
from workbench.spreading.cascade import Bass, Contagion, Process, needed_contacts
from workbench.spreading.objectives import Objective, ThresholdObjective
from workbench.spreading.parameters import Model, ModelParameters
from workbench.spreading.reverse_reachable_sets import bass_objective, cascade_objective
from workbench.spreading.thresholds import AdoptionParameters, ThresholdAssignment
from workbench.stats.arrays import Floats, Integers

# People plus ties, times runs, that a default number of runs may come to.
_RUN_WORK = 400_000_000


def affordable_runs(ties: Ties, most: int) -> int:
    return int(np.clip(_RUN_WORK // (ties.size + len(ties.contacts.others)), min(most, 20), most))


@dataclass(frozen=True)
class Spreading:
    """A model on a network. The assigned is None where the model needs no thresholds."""

    model: Model
    options: ModelParameters
    ties: Ties
    assigned: ThresholdAssignment | None

    @property
    def is_certain(self) -> bool:
        return self.model == "threshold" and self.assigned is not None and self.assigned.is_certain

    def draw(self, random: np.random.Generator) -> tuple[Process, AdoptionParameters | None]:
        """One run, and the people that it has."""
        parameters = self.assigned.draw(random) if self.assigned else None
        if self.model == "cascade":
            return Contagion(
                self.ties, np.ones(self.ties.size, np.int32), self._chances(), draw_key(random)
            ), parameters
        if self.model == "bass":
            return Bass(self.ties, *self._bass_rates(parameters), self.options.steps, draw_key(random)), parameters
        assert parameters is not None
        return Contagion(self.ties, self._needs(parameters, random)), parameters

    def objective(self, given: Integers, random: np.random.Generator) -> Objective:
        if self.model == "cascade":
            return cascade_objective(self.ties, self._chances(), given, random)
        if self.model == "bass":
            expected = AdoptionParameters(*map(self.assigned.mean, self.assigned.versions)) if self.assigned else None
            return bass_objective(self.ties, *self._bass_rates(expected), self.options.steps, given, random)
        assert self.assigned is not None
        needs = np.empty((1 if self.is_certain else LANES, self.ties.size), np.int32)
        for world, parameters in zip(needs, self.assigned.spanning_draws(len(needs), random), strict=True):
            world[:] = self._needs(parameters, random)
        return ThresholdObjective(self.ties, needs, given)

    def _needs(self, parameters: AdoptionParameters, random: np.random.Generator) -> Integers:
        if self.model == "logit":
            # Noise drawn once per person: at a signal s they have adopted with chance 1 / (1 + exp(c·(R − γ·s))).
            noise = random.logistic(size=self.ties.size) / self.options.clarity
            resistance = parameters.resistance - noise
            parameters = AdoptionParameters.from_utilities(resistance, parameters.social_weight)
        return needed_contacts(parameters.threshold, self.ties.contacts.lengths)

    def _chances(self) -> Floats:
        if self.options.probability is None:
            return 1 / np.maximum(self.ties.contacts.lengths, 1)
        return np.full(self.ties.size, self.options.probability)

    def _bass_rates(self, parameters: AdoptionParameters | None) -> tuple[Floats, Floats]:
        if self.options.p is not None:
            return np.full(self.ties.size, self.options.p), np.full(self.ties.size, self.options.q)
        assert parameters is not None
        clarity = self.options.clarity
        return 0.5 - clarity * parameters.resistance / 4, clarity * parameters.social_weight / 4
