"""The likelihood of a market's choices, with each item's fitness and life cycle integrated out.

Each step's counts are taken as Poisson with a free level, which is the conditional logit's likelihood. The parameters
are, in order: the exponent, aging, the power of aging, the logarithm of the gamma fitness's shape, each step's level,
and four for each life cycle after the first: how its aging, power and level differ, and the log odds of having it.
"""

import numpy as np
from scipy.special import gammaln, polygamma, softmax

from workbench.stats.arrays import Floats
from workbench.stats.preferential_attachment.panel import Panel

# Weak normal priors keep the shape finite where items do not differ, and a life cycle's parameters where few have it.
_SHAPE_PRIOR = 4.0
_CYCLE_PRIORS = np.array([20.0, 2.0, 5.0, 2.0])


class Likelihood:
    """Of a panel's choices, where each item follows one of several life cycles."""

    def __init__(self, panel: Panel, cycles: int) -> None:
        has_choices = panel.choices.any(axis=0)
        self.choices, self.on_offer = panel.choices[:, has_choices].astype(float), panel.on_offer[:, has_choices]
        self.terms = np.ascontiguousarray(panel.terms[:, :, has_choices])
        self.growth = panel.growth[:, has_choices]
        self.chosen, self.chosen_terms = self.choices.sum(axis=1), np.einsum("kit,it->ik", self.terms, self.choices)
        # An item's choices were made when it had 1, 2, 3, … adopters.
        self.chosen_terms[:, 0] = gammaln(self.chosen + 1)
        self.shared = shared = 4 + self.choices.shape[1]
        self._precision = np.concatenate([np.zeros(shared), np.tile(_CYCLE_PRIORS**-2, cycles - 1)])
        self._precision[3] = _SHAPE_PRIOR**-2
        self._levels = slice(4, shared)
        self._others = np.r_[:4, shared : len(self._precision)]
        # From the parameters other than levels to each life cycle's exponent, aging, power, shape and change of level.
        self._maps = np.zeros((cycles, 5, len(self._others)))
        self._maps[:, :4, :4] = np.eye(4)
        for cycle in range(1, cycles):
            self._maps[cycle, [1, 2, 4], 4 * cycle + np.arange(3)] = 1
        # The optimiser asks for the value, gradient and Hessian apart, so the latest point's work is kept.
        self._at: Floats = np.empty(0)
        self._joint: Floats = np.empty((cycles, len(self.chosen)))
        self._rates = np.empty((cycles, *self.choices.shape))
        self._derived: tuple[Floats, Floats] | None = None

    def log_shares(self, values: Floats) -> Floats:
        """The logarithm of each life cycle's share of the items."""
        odds = np.append(0, values[self.shared + 3 :: 4])
        shares: Floats = odds - np.logaddexp.reduce(odds)
        return shares

    def value(self, values: Floats) -> float:
        """The log likelihood, less the prior's penalty."""
        self._move_to(values)
        return float(np.logaddexp.reduce(self._joint).sum() - self._precision @ values**2 / 2)

    def derivatives(self, values: Floats) -> tuple[Floats, Floats]:
        """Each item's gradient, and minus the Hessian."""
        self._move_to(values)
        self._derived = self._derived or self._derive(values)
        return self._derived

    def _move_to(self, values: Floats) -> None:
        """Find the rates under each life cycle, and its log chance together with each item's counts."""
        if np.array_equal(self._at, values):
            return
        shape, n, levels = np.exp(np.clip(values[3], -30, 30)), self.chosen, values[self._levels]
        cycles = self._maps @ values[self._others]
        common = values[0] * self.terms[0] + values[0] ** 2 * self.growth + levels
        for own, rates in zip(cycles, self._rates, strict=True):
            np.matmul(own[1:3], self.terms[1:].reshape(2, -1), out=rates.reshape(-1))
            rates += common
            rates += own[4]
            np.exp(np.clip(rates, -100, 100, out=rates), out=rates)
            rates *= self.on_offer
        constant = gammaln(shape + n) - gammaln(shape) - n * np.log(shape) + self.choices @ levels
        linear = cycles[:, :3] @ self.chosen_terms.T + cycles[:, 4:] * n + self.log_shares(values)[:, None]
        self._joint = constant + linear - (shape + n) * np.log1p(self._rates.sum(axis=2) / shape)
        self._at, self._derived = values.copy(), None

    def _derive(self, values: Floats) -> tuple[Floats, Floats]:
        """Louis's formula: the information given the life cycle, less the variance of the gradient over life cycles.

        The levels are many, so their blocks are kept apart and cost one product of the rates per life cycle.
        """
        shape, n, others, levels = np.exp(values[3]), self.chosen, self._others, self._levels
        shares, odds = np.exp(self.log_shares(values))[1:], np.arange(7, len(others), 4)
        chosen = np.column_stack([self.chosen_terms, np.zeros(len(n)), n])
        shape_slope, shape_curve = (polygamma(order, shape + n) - polygamma(order, shape) for order in (0, 1))
        # The slopes of the log rates.
        terms = self.terms.copy()
        terms[0] += 2 * values[0] * self.growth
        scores, information = np.zeros((len(n), len(values))), np.diag(self._precision)
        corner, edge = np.zeros((len(others), len(others))), np.zeros((len(others), self.choices.shape[1]))
        corner[np.ix_(odds, odds)] = len(n) * (np.diag(shares) - np.outer(shares, shares))
        for cycle, weights in enumerate(softmax(self._joint, 0)):
            matrix, rates = self._maps[cycle], self._rates[cycle]
            moved = terms * rates
            # How each item's expected choices move with the life cycle's five parameters.
            slopes = np.column_stack([*moved.sum(axis=2), np.zeros(len(n)), rates.sum(axis=1)])
            room = shape + slopes[:, 4]
            fitness = (shape + n) / room
            own_scores = chosen - fitness[:, None] * slopes
            own_scores[:, 3] = shape * (shape_slope + np.log(shape / room) + 1 - fitness)
            other_scores = own_scores @ matrix
            other_scores[:, odds] = (np.arange(1, len(self._maps)) == cycle) - shares

            weighted = weights * fitness
            expected = weighted[:, None] * rates
            # Integrating fitness out takes this much, times the slopes, from each parameter's information.
            shrinkage = slopes.T * (weighted / room)
            shrinkage[3] = shape * weights * (fitness - 1) / room
            own = np.zeros((5, 5))
            own[:3, :3] = np.einsum("ikl,i->kl", moved.transpose(1, 0, 2) @ terms.transpose(1, 2, 0), weighted)
            own[0, 0] += 2 * np.vdot(expected, self.growth)
            own[4] = own[:, 4] = weighted @ slopes
            own -= shrinkage @ slopes
            own[:, 3] = own[3]
            own[3, 3] = -weights @ (own_scores[:, 3] + shape**2 * (shape_curve + 1 / shape - (2 - fitness) / room))
            per_level = expected.sum(axis=0)

            corner += matrix.T @ own @ matrix - (other_scores.T * weights) @ other_scores
            edge += matrix[:3].T @ (weighted @ moved) + np.outer(matrix[4], per_level)
            edge += (other_scores.T * weighted - matrix.T @ shrinkage) @ rates
            scaled = rates * np.sqrt(weighted * (fitness + 1 / room))[:, None]
            information[levels, levels] += np.diag(per_level) - scaled.T @ scaled
            scores[:, others] += weights[:, None] * other_scores
            scores[:, levels] -= expected
        information[np.ix_(others, others)] += corner
        information[others, levels], information[levels, others] = edge, edge.T
        information += scores.T @ scores
        # The choices are the same under every life cycle, so they add nothing to that variance.
        scores[:, levels] += self.choices
        return scores - self._precision * values / len(n), information
