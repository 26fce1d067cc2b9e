"""One Markov chain of the hierarchical logit, advanced in short calls so that Ctrl-C is heard."""

import numpy as np

from workbench.stats.arrays import Floats
from workbench.stats.hierarchical_logit.gibbs import draw_population, tally
from workbench.stats.hierarchical_logit.hamiltonian import move
from workbench.stats.hierarchical_logit.interweaving import move_together, tune
from workbench.stats.hierarchical_logit.layout import Layout
from workbench.stats.hierarchical_logit.likelihood import measure
from workbench.stats.hierarchical_logit.state import State, first_state
from workbench.stats.kernel import kernel

# Chains advance by strides of this many sweeps. Warm-up adapts, and sampling may keep a draw, after each.
STRIDE = 10
WARM_UP_STRIDES = 15


class Chain:
    """Keeps a trace of the population, and sums and thinned draws of the respondents."""

    def __init__(self, data: Layout, count: int, random: np.random.Generator) -> None:
        self._data, self._count, self._random = data, count, random
        self.state = first_state(data, random)
        self._warm_strides = 0
        self.forget()
        measure(data, self.state, 1.0)
        tune(data, self.state)

    def forget(self) -> None:
        """Count all that has been drawn so far as warm-up."""
        self.traces: list[Floats] = []
        self.spreads: list[Floats] = []
        self.draws: list[Floats] = []
        self.sums, self.squares = np.zeros(self.state.sums.shape), np.zeros(self.state.sums.shape)
        self._draw_gap = 1

    def warm_up(self, strides: int) -> None:
        """Advance while adapting the step sizes and the mass matrices."""
        for _ in range(strides):
            self._warm_strides += 1
            self._stride(rate=0.5 / self._warm_strides**0.7)
            # Recent curvature counts for more, since the chain starts far from where it settles.
            measure(self._data, self.state, 3 / (self._warm_strides + 2))
            tune(self._data, self.state)

    def sample(self, strides: int, most_draws: int) -> None:
        """Keep between half of `most_draws` and all of them, evenly spaced however long the chain grows."""
        self.state.sums[:] = self.state.squares[:] = 0
        for _ in range(strides):
            trace, spreads = self._stride(rate=0.0)
            self.traces.append(trace)
            self.spreads.append(spreads)
            if len(self.traces) % self._draw_gap == 0:
                self.draws.append(self.state.partworths.copy())
            if len(self.draws) > most_draws:
                self.draws, self._draw_gap = self.draws[1::2], self._draw_gap * 2
        self.sums += self.state.sums
        self.squares += self.state.squares

    def _stride(self, rate: float) -> tuple[Floats, Floats]:
        terms, size = self.state.effects.shape
        trace, spreads = np.empty((STRIDE, terms + 1, size)), np.empty((STRIDE, len(self._data.coding)))
        _sweep(self._data, self.state, self._count, self._random, rate, trace, spreads)
        return trace, spreads


@kernel
def _sweep(
    data: Layout, state: State, count: int, random: np.random.Generator, rate: float, trace: Floats, spreads: Floats
) -> None:
    """Sweep over `count` respondents once for each row of `trace`."""
    for row in range(len(trace)):
        for block in range(len(state.position)):
            move(data, state, block, state.precision, random, rate)
        move_together(data, state, random, rate)
        for block in range(len(state.position)):
            tally(data, state, block)
        draw_population(data, state, count, random, trace[row], spreads[row])
