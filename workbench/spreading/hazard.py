"""A hazard of adoption that was fitted to the past, as a process to run forward."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from workbench.graph.likeness import adjacency
from workbench.graph.ties import Ties
from workbench.spreading.bits import draw_key
from workbench.spreading.cascade import Bass
from workbench.stats.arrays import Flags, Floats
from workbench.stats.logistic import expit


@dataclass(frozen=True)
class Level:
    """The intercept α at which the model gives the adoptions that some periods had."""

    log_odds: float
    standard_error: float
    # The mean exposure of those periods, by which α must fall for each unit that β rises.
    exposure: float


@dataclass(frozen=True)
class Hazard:
    """logit P(i adopts in a period) = α + propensity_i + β·(the share of i's contacts who have adopted)."""

    has_adopted: Flags
    propensities: Floats
    level: Level
    contagion: float
    contagion_error: float

    def unprompted(self, contagion: float) -> Floats:
        """Each person's log odds with no adopting contact, were β this and the level of adoption still as seen."""
        return self.propensities + (self.level.log_odds - (contagion - self.contagion) * self.level.exposure)

    def draw_contagion(self, random: np.random.Generator) -> float:
        """β from its sampling distribution, cut at 0."""
        return max(random.normal(self.contagion, self.contagion_error), 0)

    def process(
        self,
        ties: Ties,
        periods: int,
        contagion: float,
        random: np.random.Generator,
        fit_luck: np.random.Generator | None = None,
    ) -> Bass:
        """One run at this β, with α drawn from its sampling distribution, by `fit_luck` if that is given."""
        unprompted = self.unprompted(contagion) + (fit_luck or random).normal(0, self.level.standard_error)
        return Bass(ties, unprompted, np.full(ties.size, contagion), periods, draw_key(random), is_logit=True)

    def mean_field(self, ties: Ties, periods: int) -> Iterator[tuple[Floats, Floats]]:
        """Each period's exposures, and the chances of having adopted after it, if all meet their expected exposure."""
        contagion, contacts = max(self.contagion, 0), adjacency(ties.contacts)
        unprompted, degrees = self.unprompted(contagion), np.maximum(ties.contacts.lengths, 1)
        chances = self.has_adopted.astype(float)
        for _ in range(periods):
            exposures = contacts @ chances.astype(np.float32) / degrees
            chances = chances + (1 - chances) * expit(unprompted + contagion * exposures)
            yield exposures, chances

    def linear_rates(self, ties: Ties, periods: int) -> tuple[Floats, Floats]:
        """The p and q of a line p + q·s that stands in for each person's hazard in the search for seeds.

        It passes through the hazard at their mean exposure without seeds, and with one more adopting contact.
        """
        contagion, step = max(self.contagion, 0), 1 / np.maximum(ties.contacts.lengths, 1)
        usual = np.minimum(sum(exposures for exposures, _ in self.mean_field(ties, periods)) / periods, 1 - step)
        low, high = (expit(self.unprompted(contagion) + contagion * share) for share in (usual, usual + step))
        slopes = (high - low) / step
        return np.maximum(low - slopes * usual, 0), slopes
