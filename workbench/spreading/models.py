"""The spreading models: single runs of each, and the objective that seeds are searched on.

A further model needs a `Process` from `Spreading.draw`, and an `Objective` from `Spreading.objective`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from workbench.graph.ties import Ties
from workbench.spreading.bitparallel_cascade import LANES
from workbench.spreading.bits import draw_key
from workbench.spreading.cascade import NEVER, Bass, Contagion, Process, needed_contacts
from workbench.spreading.hazard import Hazard
from workbench.spreading.objectives import MeanObjective, Objective, ThresholdObjective
from workbench.spreading.parameters import ModelParameters
from workbench.spreading.reverse_reachable_sets import Sampling, bass_objective, cascade_objective
from workbench.spreading.thresholds import AdoptionParameters, ThresholdAssignment
from workbench.stats.arrays import Flags, Floats, Integers

# People plus ties, times runs, that a default number of runs may come to.
_RUN_WORK = 400_000_000


def affordable_runs(ties: Ties, most: int, passes: int = 1) -> int:
    """`most`, falling towards 20 as the network grows. There are fewer where each run takes several passes over it."""
    fewest = min(most, max(40 // max(passes, 2), 5))
    return int(np.clip(_RUN_WORK // (passes * (ties.size + len(ties.contacts.others))), fewest, most))


@dataclass(frozen=True)
class Run:
    """One way that things could go, in which any seeds can be tried. Earlier adopters spread, but are not counted."""

    process: Process
    parameters: AdoptionParameters | None
    adopted: Integers
    # Who would agree to be a seed, or None for everyone. Those who refuse can still be won by their contacts.
    agrees: Flags | None

    def steps(self, seeds: Integers) -> Integers:
        """The step at which each person adopts, or NEVER."""
        steps = self.process.steps(np.concatenate([self.adopted, self._agreeing(seeds)]))
        steps[self.adopted] = NEVER
        return steps

    def totals(self, plans: Sequence[Integers]) -> Integers:
        """The final adopters of each plan."""
        return self.process.totals(self.adopted, [self._agreeing(seeds) for seeds in plans]) - len(self.adopted)

    def unseeded(self) -> int:
        """The final adopters with no seeds."""
        return int(np.count_nonzero(self.steps(self.adopted[:0]) != NEVER))

    def running_totals(self, seeds: Integers) -> Integers:
        """The final adopters with no seeds, and then after each further one."""
        totals = self.process.running_totals(self.adopted, self._agreeing(seeds)) - len(self.adopted)
        return totals if self.agrees is None else totals[np.concatenate([[0], self.agrees[seeds].cumsum()])]

    def _agreeing(self, seeds: Integers) -> Integers:
        return seeds if self.agrees is None else seeds[self.agrees[seeds]]


@dataclass(frozen=True)
class Spreading:
    """A model on a network."""

    settings: ModelParameters
    ties: Ties
    # None where the model needs no thresholds.
    assigned: ThresholdAssignment | None
    # Each person's chance of agreeing to be a seed, or None where all do.
    acceptance: Floats | None = None
    adopted: Integers = field(default_factory=lambda: np.zeros(0, np.int32))
    # For the hazard model.
    hazard: Hazard | None = None

    @property
    def is_certain(self) -> bool:
        """Whether every run is the same."""
        is_fixed = self.settings.model == "threshold" and self.settings.aware in (0, 1) and self.acceptance is None
        return is_fixed and self.assigned is not None and self.assigned.is_certain

    @property
    def may_spread_unseeded(self) -> bool:
        """Whether anyone can adopt with no seeds."""
        return self.settings.model in ("bass", "hazard") or self.settings.aware > 0 or len(self.adopted) > 0

    def draw(self, random: np.random.Generator, fit_luck: np.random.Generator | None = None) -> Run:
        """One run, with all of its luck fixed. `fit_luck`, if given, draws a fitted hazard's coefficients."""
        parameters = self.assigned.draw(random) if self.assigned else None
        process: Process
        if self.settings.model == "cascade":
            process = Contagion(self.ties, self._one_each, self._tie_chances, draw_key(random))
        elif self.settings.model == "bass":
            process = Bass(self.ties, *self._bass_rates(parameters), self.settings.steps, draw_key(random))
        elif self.settings.model == "hazard":
            assert self.hazard is not None
            contagion = self.hazard.draw_contagion(fit_luck or random)
            process = self.hazard.process(self.ties, self.settings.steps, contagion, random, fit_luck)
        else:
            assert parameters is not None
            process = Contagion(self.ties, self._needs(parameters, random))
        agrees = None if self.acceptance is None else random.random(self.ties.size) < self.acceptance
        return Run(process, parameters, self.adopted, agrees)

    def objective(self, random: np.random.Generator, count: int, boards: int = 1) -> Objective:
        """The mean adopters over runs of its own, to find `count` seeds on. Thresholds get 64 worlds a board."""
        ties, purpose = self.ties, Sampling(self.adopted, self.acceptance, count)
        if self.settings.model == "cascade":
            return cascade_objective(ties, self._listener_chances(), purpose, random)
        if self.settings.model in ("bass", "hazard"):
            return bass_objective(ties, *self._mean_bass_rates, self.settings.steps, purpose, random)
        if boards == 1 or self.is_certain:
            return self._board(random)
        return MeanObjective([self._board(random) for _ in range(boards)])

    def _board(self, random: np.random.Generator) -> ThresholdObjective:
        assert self.assigned is not None
        ties, adopted, acceptance = self.ties, self.adopted, self.acceptance
        # Short integers halve the memory of a large network's worlds.
        kind = np.int16 if ties.contacts.lengths.max() < np.iinfo(np.int16).max else np.int32
        needs = np.empty((1 if self.is_certain else LANES, ties.size), kind)
        for world, parameters in zip(needs, self.assigned.spanning_draws(len(needs), random), strict=True):
            world[:] = self._needs(parameters, random)
        return ThresholdObjective(ties, needs, adopted, None if acceptance is None else (acceptance, random))

    def direct_reach(self, thresholds: Floats) -> Floats:
        """How many people each adopter would win alone, in one step. NaN in `thresholds` marks the unknown."""
        contacts, audiences = self.ties.contacts.lengths, self.ties.audiences
        if self.settings.model in ("bass", "hazard"):
            return audiences.sums(self._mean_bass_rates[1] / np.maximum(contacts, 1))
        if self.settings.model != "cascade":
            return audiences.sums(needed_contacts(np.nan_to_num(thresholds, nan=np.inf), contacts) == 1)
        return np.bincount(audiences.owners, self._tie_chances, self.ties.size).astype(float)

    def _listener_chances(self) -> Floats | None:
        """For the cascade: the chance that an adopter persuades each person, unless each tie has its own."""
        if self.settings.probability is None:
            return 1 / np.maximum(self.ties.contacts.lengths, 1)
        return None if self.settings.probability == "weight" else np.full(self.ties.size, self.settings.probability)

    @cached_property
    def _tie_chances(self) -> Floats:
        """In the order of the audiences, where a run reads them without jumping about in memory."""
        if (chances := self._listener_chances()) is not None:
            return chances.astype(np.float32)[self.ties.audiences.others]
        assert self.ties.weights is not None
        # The weights come sorted by listener, and a stable sort by speaker gives that order.
        return self.ties.weights.astype(np.float32)[np.argsort(self.ties.contacts.others, kind="stable")]

    @cached_property
    def _one_each(self) -> Integers:
        return np.ones(self.ties.size, np.int32)

    def _needs(self, parameters: AdoptionParameters, random: np.random.Generator) -> Integers:
        if self.settings.model == "logit":
            # Noise drawn once per person: at a signal s they have adopted with chance 1 / (1 + exp(c·(R − γ·s))).
            noise = random.logistic(size=self.ties.size) / self.settings.clarity
            resistance = parameters.resistance - noise
            parameters = AdoptionParameters.from_utilities(resistance, parameters.social_weight)
        needs = needed_contacts(parameters.threshold, self.ties.contacts.lengths)
        if self.settings.aware:
            needs[(parameters.threshold <= 0) & (random.random(self.ties.size) < self.settings.aware)] = 0
        return needs

    @cached_property
    def _mean_bass_rates(self) -> tuple[Floats, Floats]:
        if self.hazard:
            return self.hazard.linear_rates(self.ties, self.settings.steps)
        if self.assigned is None:
            return self._bass_rates(None)
        resistance = self.assigned.mean(lambda each: each.resistance)
        return self._bass_rates(
            AdoptionParameters.from_utilities(resistance, self.assigned.mean(lambda each: each.social_weight))
        )

    def _bass_rates(self, parameters: AdoptionParameters | None) -> tuple[Floats, Floats]:
        if self.settings.p is not None:
            return np.full(self.ties.size, self.settings.p), np.full(self.ties.size, self.settings.q)
        assert parameters is not None
        clarity = self.settings.clarity
        return 0.5 - clarity * parameters.resistance / 4, clarity * np.maximum(parameters.social_weight, 0) / 4
