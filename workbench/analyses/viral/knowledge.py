"""What a planner earns who knows only some of the ties: at random, or from asking people whom they trust."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from workbench.analyses.findings import Estimate
from workbench.analyses.viral.market import Market, highest_first, least_value
from workbench.graph.neumann_series import sum_of_powers
from workbench.parallel import map_tasks
from workbench.stats.arrays import Floats, Integers, random_stream, round_for_ranking
from workbench.stats.intervals import LEVEL, percentile_interval

BY_VALUE, BY_EFFECT, AT_RANDOM = "expected value", "network effect", "random"
_BATCH, _FEWEST_ROUNDS, _MOST_ROUNDS, _MOST_CHECKS = 100, 10, 50, 10
# The mean network effect weighs as much as answers from this share of people.
_PRIOR_SHARE = 0.1
# A planner's network effects only rank people. Each plan's lift is then exact.
_PLANNING_TOLERANCE = 1e-6


def answer_values(known: Market, self_reliance: Floats, share_asked: float) -> Floats:
    """The profit to expect from asking each person whom they trust, through what it changes in the plan for them.

    Someone with no known tie is planned for as wholly self-reliant. An answer puts their `self_reliance` in its place,
    which can drop them from the plan. That saves the cost and loses r·Δ·β·δP0. Only `share_asked` of their followers
    have been heard. The rest of their Δ is extrapolated from those, and shrunk towards the mean Δ of 1/β.
    """
    effects, cost = known.influence.network_effects, known.options.cost[0]
    own = known.options.revenue * known.boosts
    is_dropped = (effects * known.influence.self_reliance * own > cost) & (effects * self_reliance * own <= cost)
    prior = _PRIOR_SHARE * (1 / (self_reliance.mean() or 1) - 1)
    true_effects = effects + (1 - share_asked) * (effects - 1 + prior) / (share_asked + _PRIOR_SHARE)
    return round_for_ranking(np.where(is_dropped, cost - true_effects * self_reliance * own, 0))


@dataclass(frozen=True)
class Planner:
    """The file's network stands for the truth. Plans are made on a part of it, and scored on all of it."""

    market: Market
    is_directed: bool
    # As given, since a planner cannot know who trusts nobody.
    self_reliance: Floats
    direct_lift: float
    viral_lift: float

    def with_random_ties(self) -> pl.DataFrame:
        """The lift for each share of --known-edges."""
        options = self.market.options
        shares = sorted(options.known_edges)

        def one_draw(draw: int) -> list[float]:
            lots = self._lots(draw)
            return [self._lift(self._knowing(np.flatnonzero(lots < share))) for share in shares]

        lifts = np.array(map_tasks(one_draw, range(options.draws), "Planning on some of the ties"))
        return pl.DataFrame({"known_edges": shares, **self._summary(lifts)})

    def by_asking(self, most: int) -> tuple[pl.DataFrame, Estimate]:
        """The lifts as people are asked, and the mean final gain of asking by expected value over at random."""
        # Loaded late, since few runs need it.
        from scipy.special import stdtrit

        most, draws = min(most, self.market.size), self.market.options.draws
        batch = max(min(_BATCH, math.ceil(most / _FEWEST_ROUNDS)), math.ceil(most / _MOST_ROUNDS))
        counts = [*range(batch, most, batch), most]
        checks = counts[:: -math.ceil(len(counts) / _MOST_CHECKS)][::-1]
        rules: dict[str, Callable[[Market, float], Floats]] = {
            BY_VALUE: lambda known, share_asked: answer_values(known, self.self_reliance, share_asked),
            BY_EFFECT: lambda known, _: round_for_ranking(known.influence.network_effects),
        }

        def one_draw(draw: int) -> list[list[float]]:
            order = random_stream(self.market.options.random_seed, "viral", "ask", draw).permutation(self.market.size)
            at_random = [self._lift(self._having_asked(order[:count])) for count in checks]
            return [*(list(self._ask(rule, order, counts, checks)) for rule in rules.values()), at_random]

        by_draw = np.array(map_tasks(one_draw, range(draws), "Asking people"))
        lifts = dict(zip((*rules, AT_RANDOM), by_draw.swapaxes(0, 1), strict=True))
        tables = (
            pl.DataFrame({"strategy": name, "asked": checks, **self._summary(each)}) for name, each in lifts.items()
        )
        gains = (lifts[BY_VALUE][:, -1] - lifts[AT_RANDOM][:, -1]).round(9)
        gain, margin = float(gains.mean()), float(stdtrit(draws - 1, (1 + LEVEL) / 2) * gains.std(ddof=1) / draws**0.5)
        return pl.concat(tables), Estimate(gain, gain - margin, gain + margin)

    def _ask(
        self, rule: Callable[[Market, float], Floats], order: Integers, counts: list[int], checks: list[int]
    ) -> Iterator[float]:
        """Each round asks those whom the rule scores highest. The random `order` settles ties."""
        asked, waiting = order[:0], order
        known = self._having_asked(asked)
        for count in counts:
            scores = rule(known, len(asked) / len(order))[waiting]
            chosen = highest_first(scores, count - len(asked))
            asked, waiting = np.concatenate([asked, waiting[chosen]]), np.delete(waiting, chosen)
            known = self._having_asked(asked)
            if count in checks:
                yield self._lift(known)

    def _having_asked(self, people: Integers) -> Market:
        places = np.sort(np.concatenate([ties[people].data for ties in self._ties_by_person]))
        return self._knowing(places[np.diff(places, prepend=-1) > 0])

    @cached_property
    def _ties_by_person(self) -> list[Any]:
        """Row i of each holds the places, among all ties, of some that person i can tell of."""
        reach = self.market.influence.reach
        places = csr_array((np.arange(reach.nnz, dtype=reach.indptr.dtype), reach.indices, reach.indptr), reach.shape)
        return [places.T.tocsr(), *([] if self.is_directed else [places])]

    def _lots(self, draw: int) -> Floats:
        """A uniform number for each tie. Both directions of an undirected tie get the same."""
        audiences = self.market.influence.audiences
        random = random_stream(self.market.options.random_seed, "viral", "known", draw)
        lots = random.random(len(audiences.others), np.float32)
        if self.is_directed:
            return lots
        # The sum of a tie's two lots is uniform again, once wrapped around.
        lots += csr_array((lots, audiences.others, audiences.starts), (self.market.size,) * 2).tocsc().data
        return lots % 1

    def _knowing(self, places: Integers) -> Market:
        known = self.market.influence.knowing(places)
        # Whoever is not known to be trusted has an effect of 1, which leaves a smaller system for the rest.
        is_trusted = known.audiences.lengths > 0
        effects = np.ones(self.market.size)
        if len(trusted := np.flatnonzero(is_trusted)):
            rows = known.reach[trusted]
            [effects[trusted]] = sum_of_powers(rows[:, trusted], 1 + rows @ ~is_trusted, {1.0: _PLANNING_TOLERANCE})
        known.network_effects = effects
        return self.market.on(known)

    def _lift(self, known: Market) -> float:
        cost = self.market.options.cost[0]
        return self.market.lift(known.viral(cost), cost)

    def _summary(self, lifts: Floats) -> dict[str, Floats]:
        mean: Floats = lifts.mean(axis=0)
        lower, upper = percentile_interval(lifts)

        def share(baseline: float) -> Floats:
            whole = self.viral_lift - baseline
            return (mean - baseline) / (whole if whole > least_value(abs(self.viral_lift)) else np.nan)

        shares = {"share_of_lift": share(0), "share_of_gain": share(self.direct_lift)}
        return {"lift": mean, "lower": lower, "upper": upper, **shares}
