"""A market as counts of new adopters, and the terms that an item's appeal is made of."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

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
        adopters: Integers = 1 + self.choices.sum(axis=1)
        return adopters

    @cached_property
    def on_offer(self) -> Floats:
        """The share of each step for which each item could be chosen."""
        return np.clip(self._ages_at_end, 0, 1)

    @cached_property
    def terms(self) -> Floats:
        """What the exponent, aging and the power of aging multiply: adopters before each step, and age midway."""
        earlier = 1 + np.cumsum(self.choices, axis=1) - self.choices
        days = np.maximum(self._ages_at_end - self.on_offer / 2, 0) * self.step_days
        return np.stack([np.log(earlier), -days / 365.25, -np.log1p(days)])

    @property
    def _ages_at_end(self) -> Floats:
        return np.arange(1, self.choices.shape[1] + 1) - self.births[:, None]

    def before(self, step: int) -> "Panel":
        is_born = self.births < step
        return Panel(self.choices[is_born, :step], self.births[is_born], self.step_days)
