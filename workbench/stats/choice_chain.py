"""One Markov chain of the hierarchical logit, advanced in short calls so that Ctrl-C is heard."""

import numpy as np

from workbench.stats.arrays import Floats
from workbench.stats.choice_kernels import VECTORS, State, measure, sweep
from workbench.stats.choice_layout import Layout, lane_zeros

# Chains advance by strides of this many sweeps. Warm-up adapts, and sampling may keep a draw, after each.
STRIDE = 10
WARM_UP_STRIDES = 25


class Chain:
    def __init__(self, data: Layout, count: int, random: np.random.Generator) -> None:
        self._data, self._count, self._random = data, count, random
        self.state = _first_state(data, random)
        self._warm_strides = 0
        self.forget()
        measure(data, self.state, 1.0)

    def forget(self) -> None:
        """Count all that has been drawn so far as warm-up."""
        self.traces: list[Floats] = []
        self.draws: list[Floats] = []
        self.sums, self.squares = np.zeros(self.state.sums.shape), np.zeros(self.state.sums.shape)
        self._draw_gap = 1

    def warm_up(self, strides: int) -> None:
        for _ in range(strides):
            self._warm_strides += 1
            self._stride(rate=0.5 / self._warm_strides**0.7)
            # Recent curvature counts for more, since the chain starts far from where it settles.
            measure(self._data, self.state, 3 / (self._warm_strides + 2))

    def sample(self, strides: int, most_draws: int) -> None:
        """Keep between half of `most_draws` and all of them, evenly spaced however long the chain grows."""
        self.state.sums[:] = self.state.squares[:] = 0
        for _ in range(strides):
            self.traces.append(self._stride(rate=0.0))
            if len(self.traces) % self._draw_gap == 0:
                self.draws.append(self.state.partworths.copy())
            if len(self.draws) > most_draws:
                self.draws, self._draw_gap = self.draws[1::2], self._draw_gap * 2
        self.sums += self.state.sums
        self.squares += self.state.squares

    def _stride(self, rate: float) -> Floats:
        terms, size = self.state.effects.shape
        trace = np.empty((STRIDE, terms + 1, size))
        sweep(self._data, self.state, self._count, self._random, rate, trace)
        return trace


def _first_state(data: Layout, random: np.random.Generator) -> State:
    (blocks, terms, _), (parameters, size) = data.covariates.shape, data.coding.shape
    # Chains start apart, by about a unit of utility in each coefficient, so that their agreement means something.
    reach = np.maximum(np.abs(data.differences).max(axis=(0, 2), initial=0), 1)
    effects = np.zeros((terms, size))
    effects[0] = random.normal(size=size) / reach
    precision = np.linalg.inv(data.scale / data.degrees)
    state = State(
        position=lane_zeros(blocks, size),
        fit=lane_zeros(blocks),
        slope=lane_zeros(blocks, size),
        information=lane_zeros(blocks, size, size),
        step=lane_zeros(blocks),
        effects=effects,
        precision=precision.astype(np.float32),
        precision_root=np.linalg.cholesky(precision),
        partworths=lane_zeros(blocks, parameters),
        sums=lane_zeros(blocks, parameters),
        squares=lane_zeros(blocks, parameters),
        vectors=lane_zeros(VECTORS, size),
        root=lane_zeros(size, size),
        weights=lane_zeros(int(np.diff(data.block_rows).max())),
        products=lane_zeros(size + terms, size),
    )
    state.position[:] = effects[0][:, None]
    state.step[:] = 0.3
    return state
