"""The likelihood of a market's choices, with each item's fitness and life cycle integrated out.

Each step's counts are taken as Poisson with a free level, which is the conditional logit's likelihood. The parameters
are, in order: the exponent, aging, the power of aging, the logarithm of the gamma fitness's shape, each step's level,
and four for each life cycle after the first: how its aging, power and level differ, and the log odds of having it.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import digamma, gammaln, log_softmax, polygamma, softmax

from workbench.stats.arrays import Floats
from workbench.stats.attachment_panel import Panel

# Weak normal priors keep the shape finite where items do not differ, and a life cycle's parameters where few have it.
_SHAPE_PRIOR = 4.0
_CYCLE_PRIORS = np.array([20.0, 2.0, 5.0, 2.0])


class Likelihood:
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
        # From all the parameters to the shared ones as each life cycle has them.
        self._maps = []
        for cycle in range(cycles):
            matrix, own = np.eye(shared, len(self._precision)), shared + 4 * (cycle - 1)
            if cycle:
                matrix[1, own] = matrix[2, own + 1] = matrix[4:, own + 2] = 1
            self._maps.append(csr_array(matrix))
        self._at: Floats = np.empty(0)
        self._derived: tuple[Floats, Floats] = self._at, self._at

    def log_shares(self, values: Floats) -> Floats:
        shares: Floats = log_softmax(np.append(0, values[self.shared + 3 :: 4]))
        return shares

    def value(self, values: Floats) -> float:
        return float(np.logaddexp.reduce(self._joint(values)[0]).sum() - self._precision @ values**2 / 2)

    def derivatives(self, values: Floats) -> tuple[Floats, Floats]:
        """Each item's gradient, and minus the Hessian (Louis's formula for a mixture)."""
        if np.array_equal(self._at, values):
            return self._derived
        joint, all_rates = self._joint(values)
        items, odds = len(self.chosen), np.arange(self.shared + 3, len(values), 4)
        shares = np.exp(self.log_shares(values))[1:]
        mean, information = np.zeros((items, len(values))), np.diag(self._precision)
        information[np.ix_(odds, odds)] += items * (np.diag(shares) - np.outer(shares, shares))
        terms = self.terms.copy()
        terms[0] += 2 * values[0] * self.growth
        for cycle, (matrix, rates, weights) in enumerate(zip(self._maps, all_rates, softmax(joint, 0), strict=True)):
            own_scores, own_information = self._derive(np.exp(values[3]), terms, rates, weights)
            scores = own_scores @ matrix
            scores[:, odds] = (np.arange(1, len(self._maps)) == cycle) - shares
            mean += weights[:, None] * scores
            information += matrix.T @ own_information @ matrix - (weights[:, None] * scores).T @ scores
        self._at = values.copy()
        self._derived = mean - self._precision * values / items, information + mean.T @ mean
        return self._derived

    def _joint(self, values: Floats) -> tuple[Floats, list[Floats]]:
        """The log chance of each life cycle together with each item's counts, and the rates under each."""
        shape, n = np.exp(np.clip(values[3], -30, 30)), self.chosen
        constant = gammaln(shape + n) - gammaln(shape) - n * np.log(shape)
        joint, all_rates = [], []
        for matrix, log_share in zip(self._maps, self.log_shares(values), strict=True):
            own = matrix @ values
            utilities = np.tensordot(own[:3], self.terms, 1) + own[0] ** 2 * self.growth + own[4:]
            rates = np.exp(np.clip(utilities, -100, 100)) * self.on_offer
            linear = self.chosen_terms @ own[:3] + self.choices @ own[4:]
            joint.append(log_share + constant + linear - (shape + n) * np.log1p(rates.sum(axis=1) / shape))
            all_rates.append(rates)
        return np.array(joint), all_rates

    def _derive(self, shape: float, terms: Floats, rates: Floats, weights: Floats) -> tuple[Floats, Floats]:
        """Under one life cycle, with the items weighted in the Hessian. `terms` are the slopes of the log rates."""
        n, room = self.chosen, shape + rates.sum(axis=1)
        fitness = (shape + n) / room
        # How each item's expected choices move with each parameter.
        slopes = np.column_stack([np.einsum("kit,it->ik", terms, rates), np.zeros(len(n)), rates])
        scores = np.column_stack([self.chosen_terms, np.zeros(len(n)), self.choices]) - fitness[:, None] * slopes
        scores[:, 3] = shape * (digamma(shape + n) - digamma(shape) + np.log(shape / room) + 1 - fitness)

        expected = (weights * fitness)[:, None] * rates
        weighted = terms * expected
        information = np.diag(np.concatenate([np.zeros(4), expected.sum(axis=0)]))
        information[:3, :3] = weighted.reshape(3, -1) @ terms.reshape(3, -1).T
        information[0, 0] += 2 * np.vdot(expected, self.growth)
        information[:3, 4:] = weighted.sum(axis=1)
        information[4:, :3] = information[:3, 4:].T
        scaled = slopes * np.sqrt(weights * fitness / room)[:, None]
        information -= scaled.T @ scaled
        information[3] = information[:, 3] = shape * (weights * (1 - fitness) / room) @ slopes
        curvature = polygamma(1, shape + n) - polygamma(1, shape) + 1 / shape - (2 - fitness) / room
        information[3, 3] = -weights @ (scores[:, 3] + shape**2 * curvature)
        return scores, information
