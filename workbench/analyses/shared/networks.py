"""Reads a network from the file as arrays."""

from dataclasses import dataclass

import polars as pl

from workbench.analyses.shared.choosing import choose_one
from workbench.graph.ties import Ties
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
    return session.column("SELECT network FROM networks ORDER BY network")


def choose_network(session: Session, asked: str | None) -> str:
    return choose_one("network", "--network", asked, network_names(session))


def read_network(session: Session, name: str, *, with_weights: bool = False) -> Network:
    session.depend_on("edges")
    [(key, is_directed)] = session.rows("SELECT network_key, is_directed FROM store.networks WHERE network = ?", [name])
    members = session.frame(
        f"""SELECT person_id, person_key FROM store.people
        SEMI JOIN (SELECT person_key FROM store.members WHERE network_key = {key:d}) USING (person_key)
        ORDER BY person_id"""
    )
    contacts = session.frame(
        f"""SELECT person_key, contact_key {", weight" if with_weights else ""}
        FROM store.contacts WHERE network_key = {key:d}"""
    )
    ties = Ties.from_keys(
        members["person_key"].to_numpy(),
        contacts["person_key"].to_numpy(),
        contacts["contact_key"].to_numpy(),
        contacts["weight"].to_numpy() if with_weights else None,
        is_directed=is_directed,
    )
    return Network(name, key, members["person_id"], members["person_key"], ties)
