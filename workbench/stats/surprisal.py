"""How unlikely a number of discoveries is by chance (Mariani and others, appendices A and B)."""

import numpy as np

from workbench.stats.arrays import Floats, Integers, round_for_ranking

# The bootstrap never draws an outcome whose chance is below e to this power.
_NEGLIGIBLE = -35


def log_hypergeometric(total: int, marked: int, drawn: int) -> Floats:
    """ln P(X = x) for x from 0 to `drawn`.

    Built from the ratios of neighbouring terms: differences of log-factorials lose digits in a large urn.
    """
    least, most = max(0, drawn - (total - marked)), min(drawn, marked)
    x = np.arange(least, most, dtype=float)
    ratios = (marked - x) * (drawn - x) / ((x + 1) * (total - marked - drawn + x + 1))
    terms = np.concatenate([[0], np.cumsum(np.log(ratios))])
    logs = np.full(drawn + 1, -np.inf)
    logs[least : most + 1] = terms - np.logaddexp.reduce(terms)
    return logs


class Urn:
    """`total` purchases, of which `marked` are discoveries."""

    def __init__(self, total: int, marked: int) -> None:
        self.total, self.marked = total, marked
        self.rate = marked / max(total, 1)
        self._tails: dict[int, Floats] = {}

    def surprisal(self, visited: Integers, discoveries: Integers) -> Floats:
        """−ln P(X ≥ discoveries), where X is hypergeometric with `visited` draws."""
        sizes = np.flatnonzero(np.bincount(visited.ravel(), minlength=1))
        if not len(sizes):
            return np.zeros(visited.shape)
        starts = np.zeros(sizes[-1] + 1, np.int64)
        starts[sizes] = np.cumsum(sizes + 1) - (sizes + 1)
        table = np.concatenate([self._tail(int(size)) for size in sizes])
        found: Floats = table[starts[visited] + discoveries]
        return found

    def null_ranks(self, visited: Integers, ranks: Integers, repeats: int, random: np.random.Generator) -> Floats:
        """The surprisal at each rank, from 1, in each of `repeats` worlds where discoveries fall by chance.

        People with as many visits are alike, so only how many get each outcome is drawn.
        """
        people = np.bincount(visited)
        values, counts = [], []
        for size in map(int, np.flatnonzero(people)):
            logs = log_hypergeometric(self.total, self.marked, size)
            possible = logs > _NEGLIGIBLE
            chances = np.exp(logs[possible])
            values.append(self._tail(size)[possible])
            counts.append(random.multinomial(people[size], chances / chances.sum(), repeats).astype(np.int32))
        outcomes, tallies = np.concatenate(values), np.concatenate(counts, axis=1)
        order = np.argsort(-outcomes, kind="stable")
        order = order[tallies.sum(axis=0)[order] > 0]
        return np.array([outcomes[order[np.searchsorted(np.cumsum(tally[order]), ranks)]] for tally in tallies])

    def _tail(self, drawn: int) -> Floats:
        if drawn not in self._tails:
            tails = np.logaddexp.accumulate(log_hypergeometric(self.total, self.marked, drawn)[::-1])[::-1]
            self._tails[drawn] = round_for_ranking(np.round(tails[0] - tails, 12))
        return self._tails[drawn]
