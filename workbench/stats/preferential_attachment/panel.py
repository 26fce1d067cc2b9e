"""A market as counts of new adopters, and the terms that an item's appeal is made of."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import gammaln

from workbench.stats.arrays import Floats, Integers


@dataclass(frozen=True)
class Panel:
    """An item is born with its first adopter. Every later adopter made a choice."""

    # The choices, with a row per item and a column per step.
    choices: Integers
    # When each item was born, in steps from the start: 2.5 is halfway through the third.
    births: Floats
    step_days: int

    @property
    def adopters(self) -> Integers:
        """Each item's adopters in the end, with its first."""
        adopters: Integers = 1 + self.choices.sum(axis=1)
        return adopters

    @cached_property
    def earlier(self) -> Integers:
        """Each item's adopters as each step opens."""
        earlier: Integers = 1 + np.cumsum(self.choices, axis=1) - self.choices
        return earlier

    @cached_property
    def on_offer(self) -> Floats:
        """The share of each step for which each item could be chosen."""
        return np.clip(self._ages_at_end, 0, 1)

    @cached_property
    def terms(self) -> Floats:
        """What the exponent, aging and the power of aging multiply, as means over each step.

        Popularity grows within a step. Holding it at its opening value would bias the exponent towards 0.
        """
        popularity = (gammaln(self.earlier + self.choices + 1) - gammaln(self.earlier)) / (self.choices + 1)
        days = np.maximum(self._ages_at_end - self.on_offer / 2, 0) * self.step_days
        return np.stack([popularity, -days / 365.25, -np.log1p(days)])

    @cached_property
    def growth(self) -> Floats:
        """The mean of adopters^γ over a step is near exp(γ·terms[0] + γ²·growth), and exactly so for γ of 0 and 1."""
        growth: Floats = np.log(self.earlier + self.choices / 2) - self.terms[0]
        return growth

    @property
    def _ages_at_end(self) -> Floats:
        return np.arange(1, self.choices.shape[1] + 1) - self.births[:, None]

    def before(self, step: int) -> "Panel":
        """The panel as it stood when this step began."""
        is_born = self.births < step
        return Panel(self.choices[is_born, :step], self.births[is_born], self.step_days)
