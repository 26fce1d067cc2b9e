"""Hierarchical Bayes for the multinomial logit: runs chains on all cores until they agree."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from workbench import progress
from workbench.parallel import map_tasks
from workbench.stats.arrays import Floats
from workbench.stats.convergence import effective_size, r_hat
from workbench.stats.hierarchical_logit.chain import STRIDE, WARM_UP_STRIDES, Chain
from workbench.stats.hierarchical_logit.layout import by_respondent, lay_out
from workbench.stats.hierarchical_logit.model import SOFTNESS, Answers, Model

_FIRST_STRIDES = 25
# Chains that disagree by this much were still warming up, and start their count again.
_UNSETTLED_R_HAT, _MOST_RESTARTS = 1.3, 3
# The spreads mix more slowly than the means, and no table depends on them as closely.
_SPREAD_R_HAT = 1.05
_MOST_KEPT_VALUES = 30_000_000
_CELLS_PER_CALL, _CELLS_BEFORE_CHECK = 100_000_000, 1_200_000_000


@dataclass(frozen=True)
class Effort:
    """When to stop. It never depends on the clock or the cores, so that results do not either."""

    chains: int = 4
    # For every population mean.
    effective_size: float = 1000
    r_hat: float = 1.01
    # Over all chains. With `is_fixed`, run this long whatever the diagnostics say.
    most_draws: int = 80_000
    is_fixed: bool = False
    # A small study takes this many draws before the first check: they cost little, and steady the diagnostics.
    first_draws: int = 4000

    def shortfalls(self, sizes: Floats, r_hats: Floats, spread_r_hats: Floats) -> Floats:
        """For each of the three diagnostics and each parameter, about how many times as many draws it would need."""
        limit = max(_SPREAD_R_HAT, self.r_hat)
        return np.array(
            [self.effective_size / sizes, (r_hats - 1) / (self.r_hat - 1), (spread_r_hats - 1) / (limit - 1)]
        )


# Enough for respondents' posterior means, where nothing is said about the population.
QUICK = Effort(chains=2, effective_size=40, r_hat=1.1, most_draws=4000, first_draws=0)


@dataclass(frozen=True)
class Posterior:
    """What all chains drew, with their diagnostics."""

    # Respondents × parameters.
    means: Floats
    sds: Floats
    # Thinned draws × respondents × parameters.
    draws: Floats
    # All draws × parameters, of the population's mean; and all draws × covariates × parameters.
    population: Floats
    effects: Floats
    effective_sizes: Floats
    r_hats: Floats
    spread_r_hats: Floats
    is_converged: bool


def sample_posterior(
    answers: Answers,
    model: Model,
    effort: Effort,
    random: np.random.Generator,
    covariates: Floats | None = None,
    label: str = "Sampling",
) -> Posterior:
    """Sample until `effort` is met. `covariates` are respondents × terms, each centred."""
    data, places = lay_out(answers, model, covariates)
    chains = [Chain(data, answers.respondent_count, stream) for stream in random.spawn(effort.chains)]
    kept = int(np.clip(_MOST_KEPT_VALUES // (chains[0].state.sums.size * effort.chains), 10, 100))
    cells = data.differences.size + chains[0].state.information.size
    per_call = int(np.clip(_CELLS_PER_CALL // (STRIDE * cells), 1, 25))
    first = min(effort.first_draws, _CELLS_BEFORE_CHECK // cells) // (effort.chains * STRIDE)
    most = math.ceil(effort.most_draws / effort.chains / STRIDE)

    with progress.task(label) as advance:

        def run(work: Callable[[Chain, int], None], strides: int) -> None:
            for done in range(0, strides, per_call):
                now = min(per_call, strides - done)
                map_tasks(lambda chain, now=now: work(chain, now), chains)  # type: ignore[misc]
                advance(now * STRIDE * len(chains))

        run(Chain.warm_up, WARM_UP_STRIDES)
        wanted, restarts = min(max(first, _FIRST_STRIDES), most), 0
        while True:
            run(lambda chain, strides: chain.sample(strides, kept), wanted - len(chains[0].traces))
            trace = np.array([np.concatenate(chain.traces) for chain in chains])
            population = _population_means(trace, model, covariates)
            sizes, r_hats = effective_size(population), r_hat(population)
            spread_r_hats = r_hat(np.log([np.concatenate(chain.spreads) for chain in chains]))
            is_converged = bool(effort.shortfalls(sizes, r_hats, spread_r_hats).max() <= 1)
            if (
                max(r_hats.max(), spread_r_hats.max()) > _UNSETTLED_R_HAT
                and restarts < _MOST_RESTARTS
                and wanted < most
            ):
                restarts += 1
                run(Chain.warm_up, WARM_UP_STRIDES)
                for chain in chains:
                    chain.forget()
            elif wanted == most or (is_converged and not effort.is_fixed):
                break
            growth = np.clip(np.nan_to_num(1.1 * effort.effective_size / sizes.min()), 1.25, 4)
            wanted = min(math.ceil(wanted * growth), most)

    count = len(chains) * trace.shape[1]
    means = by_respondent(np.sum([chain.sums for chain in chains], axis=0) / count, places)
    squares = by_respondent(np.sum([chain.squares for chain in chains], axis=0) / count, places)
    draws = np.empty((len(chains) * len(chains[0].draws), *means.shape), np.float32)
    for number, draw in enumerate(draw for chain in chains for draw in chain.draws):
        draws[number] = by_respondent(draw, places)
    effects = trace.reshape(count, *trace.shape[2:])[:, 1:-1] @ model.coding.T
    sds = np.sqrt((squares - means**2).clip(0))
    return Posterior(
        means, sds, draws, population.reshape(count, -1), effects, sizes, r_hats, spread_r_hats, is_converged
    )


def _population_means(trace: Floats, model: Model, covariates: Floats | None) -> Floats:
    """Chains × draws × parameters. A constrained coefficient is averaged over its normal by quadrature."""
    means = trace[:, :, 0].copy()
    if model.is_positive.any():
        bound = trace[..., model.is_positive]
        variances = bound[:, :, -1]
        if covariates is not None:
            effects = bound[:, :, 1:-1]
            variances = variances + (effects * (covariates.T @ covariates / len(covariates) @ effects)).sum(axis=2)
        nodes, weights = np.polynomial.hermite_e.hermegauss(40)
        total = np.zeros_like(variances)
        for node, weight in zip(nodes, weights / weights.sum(), strict=True):
            z = bound[:, :, 0] + node * np.sqrt(variances)
            total += weight * (z + np.sqrt(z * z + SOFTNESS)) / 2
        means[..., model.is_positive] = total
    partworths: Floats = means @ model.coding.T
    return partworths
