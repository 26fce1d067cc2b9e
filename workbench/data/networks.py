"""Reads a network from the file as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from workbench import words
from workbench.data.choosing import choose_one
from workbench.errors import DataError
from workbench.graph.ties import Ties
from workbench.stats.arrays import Flags, Integers
from workbench.store.session import Session


@dataclass(frozen=True)
class Network:
    """People are numbered in the order of their text ids, so the order of imports cannot matter."""

    name: str
    key: int
    person_ids: pl.Series
    person_keys: pl.Series
    ties: Ties


def network_names(session: Session) -> list[str]:
    """All of them, in order."""
    return session.column("SELECT network FROM networks ORDER BY network")


def choose_network(session: Session, asked: str | None) -> str:
    """The network that --network names, or the only one."""
    return choose_one("network", "--network", asked, network_names(session))


def network_key(session: Session, name: str) -> int:
    """The key by which the macros in `store` know a network."""
    session.depend_on("edges")
    return int(session.value("SELECT network_key FROM store.networks WHERE network = ?", [name]))


def network_keys(session: Session, names: Sequence[str]) -> str:
    """SQL for whether a row's network_key is that of one of these networks."""
    session.depend_on("edges")
    keys = session.column("SELECT network_key FROM store.networks WHERE list_contains(?, network)", [list(names)])
    return f"network_key IN ({', '.join(f'{key:d}' for key in keys)})"


def require_disjoint(session: Session, names: Sequence[str]) -> None:
    """Refuse to pool networks that have a member in common."""
    if len(names) > 1 and (
        shared := session.value(
            f"""SELECT min(person_id) FROM store.people SEMI JOIN (
            SELECT person_key FROM store.members WHERE {network_keys(session, names)}
            GROUP BY ALL HAVING min(network_key) < max(network_key)
        ) USING (person_key)"""
        )
    ):
        raise DataError(
            f"--pool would count {shared!r} twice, since that id is in more than one network. "
            "Choose networks that share nobody with --network, or give different people different ids."
        )


def read_members(session: Session, key: int) -> pl.DataFrame:
    """The person_id and person_key of a network's people, in the order of the ids."""
    return session.frame(
        f"""SELECT person_id, person_key FROM store.people
        SEMI JOIN (SELECT person_key FROM store.members WHERE network_key = {key:d}) USING (person_key)
        ORDER BY person_id"""
    )


def read_network(
    session: Session,
    name: str,
    *,
    with_weights: bool = False,
    people: pl.DataFrame | None = None,
    in_reverse: bool = False,
) -> Network:
    """A network's ties, among its members or among `people`, who must include them.

    Ties of weight 0 or less are left out, with a warning. In reverse, each person's contacts are those whom they can
    influence, which saves a model that needs only those from holding the ties both ways.
    """
    key = network_key(session, name)
    if idle := session.value(f"SELECT count(*) FROM store.edges WHERE network_key = {key:d} AND weight <= 0"):
        session.inputs.warnings.append(
            f"In {name}, ties of weight 0 or less carry nothing, and are left out ({words.counted(idle, 'edge')})."
        )
    is_directed = session.value(f"SELECT is_directed FROM store.networks WHERE network_key = {key:d}")
    people = read_members(session, key) if people is None else people
    columns = session.connection.sql(
        f"""SELECT person_key, contact_key {", weight" * with_weights} FROM store.contacts
        WHERE network_key = {key:d} AND weight > 0"""
    ).fetchnumpy()
    arrays = {column: np.asarray(values) for column, values in columns.items()}
    owners, others = (arrays[end] for end in ("person_key", "contact_key")[:: -1 if in_reverse else 1])
    keys = people["person_key"]
    ties = Ties.from_keys(keys.to_numpy(), owners, others, arrays.get("weight"), is_directed=is_directed)
    return Network(name, key, people["person_id"], keys, ties)


def require_trust_weights(session: Session, name: str) -> None:
    """Refuse a network without weights, or with a negative one, for a model that shares trust by weight."""
    key = network_key(session, name)
    if not session.value(f"SELECT count(weight) FROM store.edges WHERE network_key = {key:d}"):
        raise DataError("This network has no weights. Import it with a weight column, or drop --weighted.")
    for person, weight in session.rows(
        "SELECT person_id, weight FROM contacts WHERE network = ? AND weight < 0 ORDER BY ALL LIMIT 1", [name]
    ):
        raise DataError(
            f"Person {person!r} has a tie of weight {weight:g}, and the model knows no distrust. "
            "Import the ties of positive weight alone, or drop --weighted."
        )


def numbers_of(network: Network, person_ids: tuple[str, ...]) -> Integers:
    """The numbers of people who must all be in the network."""
    missing = pl.Series(person_ids).filter(~pl.Series(person_ids).is_in(network.person_ids.implode()))
    if len(missing):
        others = f", nor are {len(missing) - 1:,} more" if len(missing) > 1 else ""
        raise DataError(
            f"The person {missing[0]!r} is not in the network {network.name!r}{others}. "
            f"Ids are text, such as {network.person_ids[0]!r}; the view `members` lists them."
        )
    return np.flatnonzero(are_among(network, pl.Series(person_ids)))


def are_among(network: Network, person_ids: pl.Series) -> Flags:
    """Whether each of the network's people has one of these ids."""
    return network.person_ids.is_in(person_ids.implode()).to_numpy()
