"""What a planner earns who knows only some of the ties: at random, or from asking people whom they trust."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from workbench import progress
from workbench.analyses.viral.market import Market, least_value
from workbench.graph.influence import Influence
from workbench.stats.arrays import Flags, Floats, Integers, random_stream, round_for_ranking
from workbench.stats.intervals import percentile_interval

BY_EFFECT, AT_RANDOM = "network effect", "random"
_BATCH, _FEWEST_ROUNDS, _MOST_ROUNDS, _MOST_CHECKS = 100, 10, 50, 10


@dataclass(frozen=True)
class Planner:
    """The file's network stands for the truth. Plans are made on a part of it, and scored on all of it."""

    market: Market
    is_directed: bool
    direct_lift: float
    viral_lift: float

    def with_random_ties(self) -> pl.DataFrame:
        options = self.market.options
        shares = sorted(options.known_edges)
        lifts = np.empty((options.draws, len(shares)))
        with progress.task("Planning on some of the ties", lifts.size) as advance:
            for draw in range(options.draws):
                lots = self._lots(draw)
                for place, share in enumerate(shares):
                    lifts[draw, place] = self._lift(self._knowing(lots < share))
                    advance(1)
        return pl.DataFrame({"known_edges": shares, **self._summary(lifts)})

    def by_asking(self, most: int) -> tuple[pl.DataFrame, Floats]:
        """The lifts as people are asked, and each draw's final gain over asking at random."""
        most, draws = min(most, self.market.size), self.market.options.draws
        batch = max(min(_BATCH, math.ceil(most / _FEWEST_ROUNDS)), math.ceil(most / _MOST_ROUNDS))
        counts = [*range(batch, most, batch), most]
        checks = counts[:: -math.ceil(len(counts) / _MOST_CHECKS)][::-1]
        lifts = {strategy: np.empty((draws, len(checks))) for strategy in (BY_EFFECT, AT_RANDOM)}
        with progress.task("Asking people", draws) as advance:
            for draw in range(draws):
                order = random_stream(self.market.options.random_seed, "viral", "ask", draw).permutation(
                    self.market.size
                )
                lifts[BY_EFFECT][draw] = list(self._ask_by_effect(order, counts, checks))
                lifts[AT_RANDOM][draw] = [self._lift(self._having_asked(order[:count])) for count in checks]
                advance(1)
        tables = (
            pl.DataFrame({"strategy": name, "asked": checks, **self._summary(each)}) for name, each in lifts.items()
        )
        return pl.concat(tables), lifts[BY_EFFECT][:, -1] - lifts[AT_RANDOM][:, -1]

    def _ask_by_effect(self, order: Integers, counts: list[int], checks: list[int]) -> Iterator[float]:
        """The random `order` settles ties, as at the start, when nothing is known."""
        asked, waiting = order[:0], order
        for count in counts:
            asked, waiting = np.concatenate([asked, waiting[: count - len(asked)]]), waiting[count - len(asked) :]
            known = self._having_asked(asked)
            if count in checks:
                yield self._lift(known)
            effects = known.influence.network_effects[waiting]
            is_trusted = effects > 1
            by_effect = np.argsort(-round_for_ranking(effects[is_trusted]), kind="stable")
            waiting = np.concatenate([waiting[is_trusted][by_effect], waiting[~is_trusted]])

    def _having_asked(self, people: Integers) -> Market:
        is_known = np.zeros(self.market.influence.reach.nnz, bool)
        for ties in self._ties_by_person:
            is_known[ties[people].data] = True
        return self._knowing(is_known)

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

    def _knowing(self, is_known: Flags) -> Market:
        known = self.market.influence.knowing(is_known)
        # Whoever is not known to be trusted has an effect of 1, which leaves a smaller system for the rest.
        is_trusted = known.audiences.lengths > 0
        effects = np.ones(self.market.size)
        if len(trusted := np.flatnonzero(is_trusted)):
            rows = known.reach[trusted]
            among_them = Influence(rows[:, trusted], known.self_reliance[trusted])
            effects[trusted] = among_them.effects_of(1 + rows @ ~is_trusted)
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
