"""Richardson and Domingos's linear model of influence: P = β·P0 + A·P, where A_ij = (1 − β_i)·w_ij."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from workbench.graph.neumann_series import sum_of_powers
from workbench.graph.ties import Rows
from workbench.parallel import map_tasks
from workbench.stats.arrays import Floats, Integers

# Alternatives to a model are only quoted to a few digits.
_TOLERANCE, _ROUGH_TOLERANCE = 1e-11, 1e-5
_TIES_PER_TASK = 400_000


class Influence:
    """How much each person's chance of buying rests on each of their contacts' chances."""

    def __init__(self, reach: Any, self_reliance: Floats, scale: float = 1.0) -> None:
        # Times `scale`, this is Aᵀ: row i holds how much each person in i's audience leans on i.
        self.reach = reach
        self.scale = scale
        self.self_reliance = self_reliance

    @classmethod
    def from_audiences(cls, audiences: Rows, weights: Floats | None, self_reliance: Floats) -> "Influence":
        """Trust is shared equally, or by `weights`. Someone who trusts nobody relies on themselves alone."""
        size = len(self_reliance)
        trust = np.zeros(size)
        # Unlike bincount, this makes no 64-bit copy of the ties.
        np.add.at(trust, audiences.others, 1.0 if weights is None else weights)
        self_reliance = np.where(trust > 0, self_reliance, 1.0)
        shares = _gathered((1 - self_reliance) / np.where(trust > 0, trust, 1), audiences.others)
        if weights is not None:
            shares *= weights
        starts = audiences.starts.astype(np.int32 if len(shares) < 2**31 else np.int64)
        return cls(csr_array((shares, audiences.others, starts), shape=(size, size)), self_reliance)

    @property
    def audiences(self) -> Rows:
        """Those who lean on each person."""
        return Rows(self.reach.indptr, self.reach.indices)

    @cached_property
    def network_effects(self) -> Floats:
        """Δ_i = 1 + Σ_j (1 − β_j)·w_ji·Δ_j: all the sales that follow from one of i's own."""
        return self.effects_of(np.ones(len(self.self_reliance)))

    def effects_of(self, worth: Floats) -> Floats:
        """(I − Aᵀ)⁻¹·worth: like Δ, where a sale to each person has this worth, which is not negative."""
        return sum_of_powers(self.reach, worth, {self.scale: _TOLERANCE})[0]

    def probabilities(self, own: Floats) -> Floats:
        """(I − A)⁻¹·own, where `own` is β·P0."""
        return sum_of_powers(self._leaning, own, {self.scale: _TOLERANCE})[0]

    def with_alternatives(self, scales: Sequence[float]) -> list["Influence"]:
        """Models in which everyone's 1 − β is multiplied by each scale. One series gives their Δ and this one's."""
        tolerances = {1.0: _TOLERANCE, **dict.fromkeys(scales, _ROUGH_TOLERANCE)}
        models = [self, *(Influence(self.reach, 1 - scale * (1 - self.self_reliance), scale) for scale in scales)]
        each_effects = sum_of_powers(self.reach, np.ones(len(self.self_reliance)), tolerances)
        for model, effects in zip(models, each_effects, strict=True):
            model.network_effects = effects
        return models[1:]

    def knowing(self, places: Integers) -> "Influence":
        """The model that a planner would build from the ties at these places, in rising order, alone."""
        places = places[self.reach.data[places] > 0]
        starts = np.bincount(self._owners[places] + 1, minlength=len(self.reach.indptr)).cumsum()
        audiences = Rows(starts, self.reach.indices[places])
        return Influence.from_audiences(audiences, self.reach.data[places], self.self_reliance)

    @cached_property
    def _owners(self) -> Integers:
        """The row of each tie."""
        return np.repeat(np.arange(len(self.self_reliance), dtype=np.int32), np.diff(self.reach.indptr))

    @cached_property
    def _leaning(self) -> Any:
        return self.reach.T.tocsr()


def _gathered(values: Floats, places: Integers) -> Floats:
    """`values[places]`, in pieces, which spares a 64-bit copy of the places and uses every core."""
    found = np.empty(len(places))
    pieces = [slice(first, first + _TIES_PER_TASK) for first in range(0, len(places), _TIES_PER_TASK)]
    map_tasks(lambda piece: values.take(places[piece], out=found[piece], mode="clip"), pieces)
    return found
