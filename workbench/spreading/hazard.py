"""Simulates a fitted hazard of adoption forward, and finds the seeds that add most to it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.graph.likeness import Matrix
from workbench.parallel import map_tasks, stop_if_abandoned
from workbench.stats.arrays import Flags, Floats, Integers, random_stream, round_for_ranking
from workbench.stats.logistic import expit

NOBODY: Integers = np.zeros(0, np.intp)
# People times runs that are simulated at once, and people times runs times periods in all.
_BATCH, _WORK = 2**18, 10**8


@dataclass(frozen=True)
class Level:
    """The intercept α at which the model gives the adoptions that some periods had."""

    log_odds: float
    standard_error: float
    # The mean exposure of those periods, by which α must fall for each unit that β rises.
    exposure: float


@dataclass(frozen=True)
class Runs:
    """The outcomes of one plan."""

    # The adopters of each run after each period, from period 0. Seeds count, and those who had adopted before do not.
    curves: Integers
    # Each person's chance of being among them.
    chances: Floats


@dataclass(frozen=True)
class Hazard:
    """logit P(i adopts in a period) = α + propensity_i + β·(the share of i's contacts who have adopted)."""

    # Row i has a 1 for each person who can influence i.
    contacts: Matrix
    has_adopted: Flags
    propensities: Floats
    level: Level
    contagion: float
    contagion_error: float

    @cached_property
    def audiences(self) -> Matrix:
        """Row i has a 1 for each person whom i can influence."""
        return self.contacts.T.tocsr()

    @cached_property
    def _contact_share(self) -> Floats:
        shares: Floats = 1 / np.maximum(np.diff(self.contacts.indptr), 1)
        return shares

    def unprompted(self, contagion: float) -> Floats:
        """Each person's log odds with no adopting contact, were β this and the level of adoption still as seen."""
        return self.propensities + self.level.log_odds - (contagion - self.contagion) * self.level.exposure

    def simulate(self, plans: Sequence[Integers], periods: int, runs: int, seed: int, task: str = "") -> list[Runs]:
        """Run each plan's seeds forward. Runs of the same number have the same luck, whatever their plan.

        Each run draws α and β from their sampling distributions, with β cut at 0. β's draws do not depend on `task`.
        """
        size = len(self.has_adopted)
        drawn = random_stream(seed, "contagion").normal(self.contagion, self.contagion_error, runs).clip(0)
        shifts = random_stream(seed, "level", task).normal(0, self.level.standard_error, runs)
        states = [self._state(seeds) for seeds in plans]
        audiences = self.audiences
        width = max(1, _BATCH // size)
        curves, escaped = np.zeros((len(plans), runs, periods + 1), np.int64), np.zeros((len(plans), size))

        def run_batch(first: int) -> Floats:
            batch = slice(first, first + width)
            unprompted = np.array([self.unprompted(each) for each in drawn[batch]]) + shifts[batch, None]
            # Single precision halves the time. The limits keep the odds within its range.
            unprompted = unprompted.clip(-50, 30).astype(np.float32)
            pull = np.outer(drawn[batch].clip(0, 50), self._contact_share).astype(np.float32)
            escapes = np.zeros((len(plans), size))
            for plan, (has_adopted, exposed) in enumerate(states):
                random = random_stream(seed, "hazard", task, first)
                is_left, counts = np.tile(~has_adopted, (len(pull), 1)), np.tile(exposed, (len(pull), 1))
                escape = is_left.astype(np.float32)
                curves[plan, batch, 0] = has_adopted.sum() - self.has_adopted.sum()
                for period in range(1, periods + 1):
                    staying = 1 / (1 + np.exp(unprompted + pull * counts))
                    escape *= staying
                    new = np.flatnonzero((random.random(staying.shape, np.float32) >= staying) & is_left)
                    is_left.flat[new] = False
                    runs_of, people = np.divmod(new, size)
                    reached = audiences[people]
                    np.add.at(
                        counts.ravel(),
                        np.repeat(runs_of * size, np.diff(reached.indptr)) + reached.indices,
                        reached.data,
                    )
                    curves[plan, batch, period] = np.bincount(runs_of, minlength=len(pull))
                    stop_if_abandoned()
                escapes[plan] = escape.sum(axis=0, dtype=float)
            return escapes

        def record(escapes: Floats) -> None:
            escaped[:] += escapes

        map_tasks(run_batch, range(0, runs, width), then=record)
        return [
            Runs(curve.cumsum(axis=1), (1 - escape / runs) * ~self.has_adopted)
            for curve, escape in zip(curves, escaped, strict=True)
        ]

    def _state(self, seeds: Integers) -> tuple[Flags, Floats]:
        """Who has adopted once `seeds` have, and each person's count of adopting contacts."""
        has_adopted = self.has_adopted.copy()
        has_adopted[seeds] = True
        return has_adopted, self.contacts @ has_adopted.astype(np.float32)

    def gains(self, seeds: Integers, periods: int) -> Floats:
        """About how many adopters each person would add to `seeds`, themselves included.

        This is the gradient of the mean-field recursion a' = a + (1 − a)·expit(unprompted + β·W·a), taken backwards.
        """
        contagion = max(self.contagion, 0)
        unprompted, pull = self.unprompted(contagion), contagion * self._contact_share
        has_adopted, _ = self._state(seeds)
        left, history = 1.0 - has_adopted, []
        for _ in range(periods):
            hazards = expit(unprompted + pull * (self.contacts @ (1 - left)))
            history.append((left, hazards))
            left = left * (1 - hazards)
        worth = np.ones(len(left))
        for left, hazards in reversed(history):
            worth = worth * (1 - hazards) + self.audiences @ (pull * worth * left * hazards * (1 - hazards))
        return round_for_ranking(worth * ~has_adopted)


def affordable_runs(cells: int) -> int:
    """From 20 to 200 runs, for a simulation of this many people times periods."""
    return int(np.clip(_WORK // cells, 20, 200))
