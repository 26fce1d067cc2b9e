"""Who adopted each item in which period, among a network's people, and when their ties were formed."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import polars as pl

from workbench.data.networks import network_keys
from workbench.data.transactions import Outcome
from workbench.graph.ties import Ties
from workbench.stats.arrays import Integers
from workbench.store.session import Session

# A network that shares nobody with the chosen ones maps another place, whose people are not known to be untied.
_ELSEWHERE = """(SELECT person_key FROM store.members WHERE NOT {0} AND network_key NOT IN (
    SELECT network_key FROM store.members
    WHERE NOT {0} AND person_key IN (SELECT person_key FROM store.members WHERE {0})))"""
_POPULATION = f"""(SELECT person_key FROM store.listed_people ANTI JOIN {_ELSEWHERE} USING (person_key)
    UNION ALL SELECT person_key FROM store.members WHERE {{0}})"""


def read_population(session: Session, networks: Sequence[str]) -> pl.DataFrame:
    """The person_id and person_key of the networks' members and of listed people not from elsewhere, in order of id."""
    session.depend_on("people")
    population = _POPULATION.format(network_keys(session, networks))
    return session.frame(
        f"SELECT person_id, person_key FROM store.people SEMI JOIN {population} USING (person_key) ORDER BY person_id"
    )


def most_adopted(session: Session, outcome: Outcome, networks: Sequence[str], until: date) -> pl.DataFrame:
    """The item_id, item_key, adopters in the population and `outsiders` of the chosen items, the most adopted first."""
    population, elsewhere = (each.format(network_keys(session, networks)) for each in (_POPULATION, _ELSEWHERE))
    return session.frame(
        f"""SELECT item_id, item_key, count(*) FILTER (is_inside) AS adopters,
            count(*) FILTER (NOT is_inside) AS outsiders
        FROM (SELECT item_key, person_key IN {population} AS is_inside
            FROM store.adoptions ANTI JOIN {elsewhere} USING (person_key) WHERE adopted_at < $until)
        SEMI JOIN store.chosen_items($items, $category) USING (item_key)
        JOIN store.items USING (item_key)
        GROUP BY ALL ORDER BY adopters DESC, item_id""",
        {"until": until, "items": list(outcome.items) or None, "category": outcome.category},
    )


def read_adoptions(session: Session, item_ids: Sequence[str]) -> pl.DataFrame:
    """The item's `place` in the list, person_key and `day` of every adoption of these items."""
    session.depend_on("transactions")
    return session.frame(
        """SELECT place, person_key, greatest(least(adopted_at::DATE, DATE '9999-12-31'), DATE '0001-01-01') AS day
        FROM store.adoptions
        JOIN (SELECT item_key, list_position($1, item_id) - 1 AS place FROM store.items) USING (item_key)
        WHERE place IS NOT NULL""",
        [list(item_ids)],
    )


def read_dated_ties(
    session: Session, networks: Sequence[str], people: pl.DataFrame, days: Sequence[date]
) -> tuple[Ties, Integers | None]:
    """The ties among `people` that were formed before the last of `days`, without those of weight 0 or less.

    Beside them stands the place of the first day by which each was formed, or None if all were by the very first.
    """
    chosen = network_keys(session, networks)
    where = f"WHERE {chosen} AND weight > 0 AND coalesce(formed_at < DATE '{days[-1]}', true)"
    is_directed = session.value(f"SELECT bool_or(is_directed) FROM store.networks WHERE {chosen}")
    is_growing = bool(session.rows(f"SELECT 1 FROM store.contacts {where} AND formed_at >= DATE '{days[0]}' LIMIT 1"))
    formed = f", greatest(formed_at::DATE, DATE '{days[0]}' - 1) - DATE '{days[0]}' AS day" * is_growing
    columns = session.connection.sql(f"SELECT person_key, contact_key {formed} FROM store.contacts {where}")
    owners, others, *day = map(np.asarray, columns.fetchnumpy().values())
    # They pass through as weights, to be sorted with their ties.
    places = np.searchsorted([(each - days[0]).days for each in days], day[0], "right") if is_growing else None
    weights = None if places is None else places.astype(np.float32)
    ties = Ties.from_keys(people["person_key"].to_numpy(), owners, others, weights, is_directed=is_directed)
    return Ties(ties.contacts, is_directed), None if ties.weights is None else ties.weights.astype(np.int16)
