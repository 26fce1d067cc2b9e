"""A network's costly measures, computed once and then kept in the file."""

import numpy as np
import polars as pl

from workbench import progress
from workbench.data.networks import Network
from workbench.graph.measures import Measures, default_pivots
from workbench.stats.arrays import Floats, round_for_ranking
from workbench.store.session import Session

_SAMPLED = ("betweenness", "closeness")
_WHOLE_NETWORK = ("transitivity",)


class Centralities:
    """Made in an analysis's `read` step, asked in `compute`, and saved through the result's `keep`."""

    def __init__(self, session: Session, network: Network, pivots: int | None = None) -> None:
        self.network = network
        pivots = pivots or default_pivots(network.ties)
        self.pivots = pivots if pivots and pivots < network.ties.size else None
        self._measures = Measures(network.ties, self.pivots)
        stored = session.frame(
            """SELECT measure, value FROM store.centralities LEFT JOIN store.people USING (person_key)
            WHERE network_key = $1 AND (measure NOT IN $2 OR pivots IS NOT DISTINCT FROM $3::INTEGER)
            ORDER BY measure, person_id""",
            [network.key, list(_SAMPLED), self.pivots],
        )
        self._stored = {str(name): rows["value"].to_numpy() for (name,), rows in stored.group_by("measure")}
        self._computed: dict[str, Floats] = {}

    def __getitem__(self, measure: str) -> Floats:
        """The result of the `Measures` method of this name."""
        if measure in self._stored:
            return self._stored[measure]
        if measure not in self._computed:
            with progress.blocking_task(f"{self.network.name}: {measure.replace('_', ' ')}"):
                self._computed[measure] = round_for_ranking(np.asarray(getattr(self._measures, measure)()))
        return self._computed[measure]

    def is_kept(self, measure: str) -> bool:
        """Whether the file had it already."""
        return measure in self._stored

    def keep(self, session: Session) -> None:
        """Save the measures that were computed."""
        for measure, values in self._computed.items():
            pivots = self.pivots if measure in _SAMPLED else None
            keys = pl.Series([None], dtype=pl.Int32) if measure in _WHOLE_NETWORK else self.network.person_keys
            bindings = [self.network.key, measure, pivots]
            session.execute(
                """DELETE FROM store.centralities
                WHERE network_key = ? AND measure = ? AND pivots IS NOT DISTINCT FROM ?::INTEGER""",
                bindings,
            )
            with session.lending("measured", pl.DataFrame({"person_key": keys, "value": values})):
                session.execute(
                    "INSERT INTO store.centralities SELECT ?, person_key, ?, ?, value FROM measured", bindings
                )


def keep_all(session: Session, each_network: list[Centralities]) -> None:
    """Save each network's new measures."""
    for centralities in each_network:
        centralities.keep(session)
