"""Reads the market: its people, who can influence whom, and what is known of each person."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from workbench import words
from workbench.analyses.shared.networks import choose_network
from workbench.analyses.viral.declaration import Options, as_number
from workbench.analyses.viral.intrinsic import Estimate, by_key, read_category, read_target
from workbench.errors import DataError, describe_unknown
from workbench.graph.ties import Rows, Ties
from workbench.stats.arrays import Floats
from workbench.store.quoting import identifier
from workbench.store.session import Session
from workbench.store.traits import trait_types


@dataclass(frozen=True)
class Inputs:
    """People are numbered in the order of their text ids."""

    network: str
    is_directed: bool
    person_ids: pl.Series
    audiences: Rows
    weights: Floats | None
    self_reliance: Floats
    # Called with the file closed, since it may fit a model.
    intrinsic: Callable[[], Estimate]


def read(session: Session, options: Options) -> Inputs:
    name = choose_network(session, options.network)
    [(key, is_directed)] = session.rows("SELECT network_key, is_directed FROM store.networks WHERE network = ?", [name])
    people = _people(session, key)
    intrinsic = _intrinsic(session, people, options)
    self_reliance = _per_person(session, people, "--self-reliance", options.self_reliance)
    ties = _reversed_ties(session, people, key, options.weighted)
    return Inputs(name, is_directed, people["person_id"], ties.contacts, ties.weights, self_reliance, intrinsic)


def _people(session: Session, network_key: int) -> pl.DataFrame:
    """The network's members, and the customers who are in no network, since they too can be marketed to."""
    session.depend_on("edges", "people", "transactions")
    market = f"""WHERE person_key IN (SELECT person_key FROM store.members WHERE network_key = {network_key:d})
        OR (person_key IN (FROM store.known_people('infinity', NULL))
            AND person_key NOT IN (SELECT person_key FROM store.members))"""
    has_others = session.value("SELECT count(*) > 1 OR EXISTS (FROM store.calls) FROM store.networks")
    return session.frame(f"SELECT person_id, person_key FROM store.people {market if has_others else ''} ORDER BY 1")


def _reversed_ties(session: Session, people: pl.DataFrame, network_key: int, is_weighted: bool) -> Ties:
    """The model needs only audiences. Reading ties in reverse saves sorting and holding them both ways."""
    ties = f"FROM store.contacts WHERE network_key = {network_key:d}"
    if is_weighted:
        if not session.value(f"SELECT count(weight) FROM store.edges WHERE network_key = {network_key:d}"):
            raise DataError("This network has no weights. Import it with a weight column, or drop --weighted.")
        for person, weight in session.rows(
            f"""SELECT person_id, weight FROM (SELECT person_key, weight {ties} AND weight < 0)
            JOIN store.people USING (person_key) ORDER BY ALL LIMIT 1"""
        ):
            raise DataError(
                f"Person {person!r} has a tie of weight {weight:g}, and the model knows no distrust. "
                "Import the ties of positive weight alone, or drop --weighted."
            )
    columns = session.connection.sql(
        f"SELECT contact_key, person_key, weight {ties} AND weight > 0"
        if is_weighted
        else f"SELECT contact_key, person_key {ties}"
    ).fetchnumpy()
    arrays = {name: np.asarray(values) for name, values in columns.items()}
    keys = people["person_key"].to_numpy()
    return Ties.from_keys(keys, arrays["contact_key"], arrays["person_key"], arrays.get("weight"), is_directed=True)


def _intrinsic(session: Session, people: pl.DataFrame, options: Options) -> Callable[[], Estimate]:
    if options.category is not None:
        return read_category(session, people, options.category, options.random_seed)
    if options.intrinsic is None:
        estimate = read_target(session, people, options.target_run)
    else:
        estimate = Estimate(_per_person(session, people, "--intrinsic", options.intrinsic))
    return lambda: estimate


def _per_person(session: Session, people: pl.DataFrame, flag: str, given: str) -> Floats:
    """A share for each person, from a number or a column of `people`."""
    if (number := as_number(given)) is not None:
        return np.full(people.height, number)
    traits = list(trait_types(session, "people"))
    column = next((trait for trait in traits if trait.lower() == given.lower()), None)
    if column is None:
        raise DataError(f"{flag} takes a number or a column. {describe_unknown('column of people', given, traits)}")
    trait = identifier(column)
    stored = session.frame(f"SELECT _key AS person_key, try_cast({trait} AS DOUBLE) AS value FROM store.people_traits")
    values = by_key(people, stored, np.nan)
    if len(bad := np.flatnonzero(~((values >= 0) & (values <= 1)))):
        person = people["person_id"][int(bad[0])]
        value = session.value(f"SELECT {trait}::VARCHAR FROM people WHERE person_id = ?", [person])
        others = f", and {words.counted(len(bad) - 1, 'other')} cannot be used either" if len(bad) > 1 else ""
        raise DataError(
            f"{flag} must be from 0 to 1, but person {person!r} has {'no value' if value is None else repr(value)} "
            f"in {column!r}{others}. Import people with corrected values, or give {flag} a number."
        )
    return values
