"""How well held-out scores rank people: the lift of the top of the list, and paired gains between two lists.

Each fold is ranked by itself. Pooled, a fold with few adopters would get high scores from the other folds, and
even a constant would seem worse than chance. A cut through tied scores takes an equal part of everyone tied.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.parallel import map_tasks
from workbench.stats.arrays import Flags, Floats, Integers
from workbench.stats.intervals import wilson


@dataclass(frozen=True)
class Ranking:
    """People fall in a few strata, within which every cut treats all alike. Later sums run over those."""

    shares: Floats
    outcomes: Flags
    strata: Integers
    counts: Floats
    """People by outcome and stratum."""
    taken: Floats
    """The part of each stratum that each share takes."""
    marginal_rates: Floats
    """The adoption rate of those close to each cut."""
    auc: float

    @property
    def adopters(self) -> float:
        """How many of those ranked adopted."""
        return float(self.counts[1].sum())

    @property
    def captured(self) -> Floats:
        """The part of all adopters that each share holds."""
        return np.asarray(self.counts[1] @ self.taken / self.adopters)

    @property
    def lifts(self) -> Floats:
        """At each share, how many times as often as everyone the top adopts."""
        return self.captured / self.shares

    @property
    def rates(self) -> Floats:
        """At each share, the top's rate of adoption."""
        return self.lifts * self.adopters / len(self.outcomes)

    @property
    def influences(self) -> Floats:
        """What one more person, by outcome and stratum, adds to `captured`, given whom they push over the cut."""
        displaced = self.marginal_rates * (self.taken - self.shares)
        return np.stack([-displaced, self.taken - self.captured - displaced]) / self.adopters

    def lift_interval(self) -> tuple[Floats, Floats]:
        """Wilson's interval for `captured`, with as many trials as give it its variance."""
        captured = np.clip(self.captured, 0, 1)
        variance = np.einsum("ys,ysc->c", self.counts, self.influences**2)
        is_extreme = captured * (1 - captured) < 1e-12
        trials = np.where(is_extreme, self.adopters, captured * (1 - captured) / np.maximum(variance, 1e-30))
        lower, upper = wilson(captured * trials, trials)
        return np.where(self.shares < 1, lower / self.shares, 1), upper / self.shares


def rank(scores: Floats, outcomes: Flags, folds: Sequence[slice], shares: Floats) -> Ranking:
    """Rank each fold's people, the highest score first, and cut the list at each share."""
    width = 2 * len(shares) + 1
    strata = np.zeros(len(scores), dtype=np.uint16)
    reach = np.minimum(shares / 4, 0.05)

    def cut(index: int) -> tuple[Integers, Integers, float, int]:
        """Fills the fold's strata. Gives the adopters and people near each cut, and the concordant and all pairs."""
        fold = folds[index]
        places = -scores[fold]
        everyone, adopters = np.sort(places), np.sort(places[outcomes[fold]])
        cuts = _at(everyone, shares)
        # With so few cuts, comparing with each is quicker than a binary search.
        passed = np.zeros(len(places), dtype=np.min_scalar_type(width))
        for edge in np.union1d(cuts, np.nextafter(cuts, np.inf)):
            passed += (places >= edge).view(np.uint8)
        strata[fold] = passed + np.uint16(index * width)
        low, high = _at(everyone, shares - reach), _at(everyone, shares + reach)
        near = [np.searchsorted(each, high, "right") - np.searchsorted(each, low) for each in (adopters, everyone)]
        # Mann and Whitney's count, from the adopters' mid-ranks.
        ahead = (np.searchsorted(everyone, adopters).sum() + np.searchsorted(everyone, adopters, "right").sum()) / 2
        pairs = len(adopters) * (len(everyone) - len(adopters))
        return near[0], near[1], pairs - (ahead - len(adopters) ** 2 / 2), pairs

    filled = [index for index, fold in enumerate(folds) if len(scores[fold])]
    near_adopters, near_people, concordant, pairs = map(sum, zip(*map_tasks(cut, filled), strict=True))
    counts = np.bincount(strata * 2 + outcomes, minlength=2 * width * len(folds)).reshape(-1, 2).T.astype(float)
    sizes = counts.sum(axis=0).reshape(len(folds), width, 1)
    room = shares * sizes.sum(axis=1, keepdims=True) - (sizes.cumsum(axis=1) - sizes)
    taken = np.clip(room / np.maximum(sizes, 1), 0, 1).reshape(-1, len(shares))
    # Half an adopter at the overall rate keeps a band that has none from seeming certain.
    marginal_rates = (near_adopters + 0.5) / (near_people + 0.5 / outcomes.mean())
    return Ranking(shares, outcomes, strata, counts, taken, marginal_rates, concordant / pairs if pairs else np.nan)


def _at(ordered: Floats, shares: Floats) -> Floats:
    return np.asarray(ordered[np.clip((shares * len(ordered)).astype(int), 0, len(ordered) - 1)])


def gain(ours: Ranking, theirs: Ranking) -> tuple[Floats, Floats]:
    """How much higher our lift is at each share, on the same people, and the standard error of that."""
    width = len(ours.taken)
    joint = np.bincount((ours.strata.astype(np.intp) * width + theirs.strata) * 2 + ours.outcomes)
    seen = np.flatnonzero(joint)
    (our, their), outcome = np.divmod(seen // 2, width), seen % 2
    observed = joint[seen] @ (ours.influences[outcome, our] - theirs.influences[outcome, their]) ** 2
    # Where the lists differ in few adopters, that variance can be near 0 by luck. Chance alone would give this one.
    rate = (ours.marginal_rates + theirs.marginal_rates) / 2
    expected = rate * (1 - rate) * (joint[seen] @ (ours.taken[our] - theirs.taken[their]) ** 2) / ours.adopters**2
    return np.round(ours.lifts - theirs.lifts, 12), np.sqrt(np.maximum(observed, expected)) / ours.shares
