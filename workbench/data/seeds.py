"""What a campaign's simulation reads beside its thresholds: the ties that carry it, its seeds, and who would agree."""

import numpy as np
import polars as pl

from workbench.data.networks import Network, read_network
from workbench.data.people import read_people_view
from workbench.data.runs import named_parent, newest_parent
from workbench.data.traits import choose_traits, read_traits
from workbench.errors import DataError, UsageError
from workbench.stats.arrays import Flags, Floats
from workbench.store.lineage import Lineage
from workbench.store.session import Session

_NEWEST_PLAN = "latest.seed_plan"
# An undirected network's rows are nominations if this share of the ties between its sources are listed both ways.
_RETURNED_SHARE = 0.1


def read_carrying_ties(session: Session, name: str, *, with_chances: bool = False) -> Network:
    """The network of a campaign. With chances, each tie's weight must be one."""
    if with_chances:
        _require_chances(session, name)
    return read_network(session, name, with_weights=with_chances)


def _require_chances(session: Session, name: str) -> None:
    for one, other, weight, total in session.rows(
        """SELECT source_id, target_id, edges.weight, contacts.weight
        FROM edges JOIN contacts ON (contacts.network, person_id, contact_id) = (edges.network, source_id, target_id)
        WHERE edges.network = ? AND (edges.weight IS DISTINCT FROM contacts.weight OR edges.weight > 1)
            AND (contacts.weight > 0 OR edges.weight > 0)
        ORDER BY ALL LIMIT 1""",
        [name],
    ):
        if weight is None:
            problem = "has no weight. Import a weight for every tie"
        elif weight != total:
            problem = "is listed more than once. List it once, or import with --directed if each way has its own chance"
        else:
            problem = f"has the weight {weight:g}. Import weights from 0 to 1"
        raise DataError(f"--probability weight needs one chance for each tie, but {one!r} to {other!r} {problem}.")


def count_unasked(session: Session, network: Network) -> int:
    """How many people are named but name nobody.

    A list that has each undirected tie once puts people on either side by chance, and so tells nothing.
    """
    ties = network.ties
    if ties.is_directed:
        return int(((ties.contacts.lengths == 0) & (ties.audiences.lengths > 0)).sum())
    rows = f"""(SELECT source_key, target_key FROM store.edges
        WHERE network_key = {network.key:d} AND source_key <> target_key)"""
    if 2 * session.value(f"SELECT count(*) FROM {rows}") == len(ties.contacts.others):
        return 0
    unasked = session.value(
        f"SELECT count(*) FROM (SELECT target_key FROM {rows} EXCEPT SELECT source_key FROM {rows})"
    )
    is_nominated = unasked and session.value(
        f"""SELECT avg((lowest < highest)::INTEGER) >= {_RETURNED_SHARE} FROM (
            SELECT min(source_key) AS lowest, max(source_key) AS highest FROM {rows}
            WHERE target_key IN (SELECT source_key FROM {rows})
            GROUP BY least(source_key, target_key), greatest(source_key, target_key))"""
    )
    return int(unasked) if is_nominated else 0


def read_acceptance(session: Session, network: Network, accept: float | str, approached: Flags) -> Floats | None:
    """Each person's chance of agreeing to be a seed, from a number or a column of people. None where all would."""
    if not isinstance(accept, str):
        return None if accept == 1 else np.full(network.ties.size, accept)
    [column] = read_traits(session, "people", choose_traits(session, "people", [accept]), network.person_ids).values()
    chances = column.cast(pl.Float64, strict=False).to_numpy()
    if len(unusable := np.flatnonzero(approached & ~((chances >= 0) & (chances <= 1)))):
        raise DataError(
            f"--accept {accept} is missing, or not a chance from 0 to 1, for {network.person_ids[int(unusable[0])]!r} "
            f"({len(unusable):,} in all). Import it for everyone who may be a seed."
        )
    return np.where(approached, chances, 0)


def read_seeds(session: Session, given: tuple[str, ...], network: Network, product: str | None) -> tuple[str, ...]:
    """The ids that --seeds stands for. A single value may be a view, or `run:` and a seed run's id or label."""
    if len(given) > 1:
        return given
    [value] = given
    kind, _, name = value.partition(":")
    views = {each.key for each in Lineage(session).objects if each.kind in ("view", "table") and each.schema != "store"}
    is_view = value.lower().removeprefix("main.") in views
    if (network.person_ids == value).any():
        if is_view:
            raise UsageError(f"{value!r} is both a person and a view. Give --seeds person:{value} or view:{value}.")
        return given
    if kind == "person":
        return (name,)
    if kind == "run":
        return _planned(session, named_parent(session, "--seeds", name, "seed").run_id, network.name, product)
    if kind != "view" and not is_view:
        return given
    view = value if is_view else name
    # That view holds the reserves too.
    if view.lower() == _NEWEST_PLAN and (run := newest_parent(session, "seed")):
        return _planned(session, run.run_id, network.name, product)
    if not (people := tuple(read_people_view(session, "--seeds", view)["person_id"].sort())):
        raise DataError(f"--seeds {view} lists nobody.")
    return people


def _planned(session: Session, run_id: int, network: str, product: str | None) -> tuple[str, ...]:
    rows = session.frame(
        "SELECT person_id, product FROM results.seed_plan WHERE run_id = ? AND network = ? AND role = 'seed'",
        [run_id, network],
    )
    if rows["product"].n_unique() > 1:
        rows = rows.filter(pl.col("product").eq_missing(product))
        if rows.is_empty():
            raise UsageError(f"Run {run_id} has a plan for each of several products. Choose one with --product.")
    if rows.is_empty():
        raise DataError(f"Run {run_id} has no plan for the network {network!r}. Run `workbench seed` with --count.")
    return tuple(rows["person_id"].sort())
