"""The places of a network that can be drawn: its communities, the inside of one, and a person's neighbourhood.

Only the people are held in memory. Ties are read for one place at a time, so a large network opens at once.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from workbench import words
from workbench.analyses.charts import Graph, Node
from workbench.analyses.network.community_map import REST, community_map
from workbench.data.networks import network_key, network_names, read_members
from workbench.errors import DataError
from workbench.graph.communities import MOST_PEOPLE_TO_GROUP, communities, ties_between
from workbench.graph.layout import people_positions, ring_positions
from workbench.graph.ties import Rows, Ties
from workbench.stats.arrays import Integers
from workbench.store import erasures
from workbench.store.database import Database
from workbench.store.runs import list_runs
from workbench.store.session import Session

# More people than this are split into parts, or else the best connected are drawn.
MOST_PEOPLE = 400
_MOST_ON_A_RING = 40
NOBODY = -1


class NoCommunitiesError(DataError):
    """The network is too large to be divided while the user waits."""

    def __init__(self, network: str, people: int, names: list[str]) -> None:
        super().__init__(f"{network} has {words.people(people)}, whose communities are not known yet.")
        # With all of the file's networks, so that another can be chosen.
        self.network, self.names = network, names


@dataclass(frozen=True)
class Place:
    """A graph without colours, and the people behind its nodes."""

    name: str
    graph: Graph
    # The numbers of the people here, and the node of each.
    people: Integers
    nodes: Integers
    # What a disc is called, and each person's, since one disc may hold several.
    noun: str = "person"
    groups: Integers | None = None
    # Where nodes are people: who can influence whom here, and the numbers of each one's contacts, here or not.
    ties: Ties | None = None
    contacts: Rows | None = None
    # The first node is the person whom the others surround.
    is_neighbourhood: bool = False
    is_ring: bool = False
    omitted: str = ""

    def members(self, node: int) -> Integers:
        """The numbers of a node's people."""
        return self.people.compress(self.nodes == node)

    def node_of(self, person: int) -> int | None:
        """The node that holds someone, if they are here."""
        found = self.nodes[self.people == person]
        return int(found[0]) if len(found) else None

    def node_name(self, node: int) -> str:
        """`community 3`, or an id."""
        label = self.graph.nodes[node].label
        return label if self.graph.is_of_people else "the rest" if label == REST else f"{self.noun} {label}"


class NetworkMap:
    """One network's people, numbered in the order of their ids."""

    def __init__(self, database: Database, name: str) -> None:
        self._database, self.name = database, name
        with database.read() as session:
            self.revision, self._key = revision_of(session), network_key(session, name)
            self.is_directed = bool(session.value("SELECT is_directed FROM networks WHERE network = ?", [name]))
            members = read_members(session, self._key)
            self.ids, self.keys = members["person_id"], members["person_key"].to_numpy()
            everyone = np.arange(len(self.keys), dtype=np.int32)
            community, between = self._kept_communities(session), _stored_ties(session, name)
            if community is None and len(everyone) > MOST_PEOPLE_TO_GROUP:
                raise NoCommunitiesError(name, len(everyone), network_names(session))
        if community is None or between is None:
            ties = self._ties_among(everyone, *self._contacts_of(everyone))
            community = communities(ties) if community is None else community
            between = ties_between(ties, community)
        self.community = community
        self.top = _of_groups(name, "community", everyone, community, between)

    def numbers(self, keys: Integers) -> Integers:
        """The number of the person with each key, or NOBODY."""
        return self._number_of_key[np.minimum(keys, len(self._number_of_key) - 1)]

    def find(self, person_ids: tuple[str, ...]) -> Integers:
        """The number of the person with each id, or NOBODY."""
        asked = pl.Series(person_ids, dtype=pl.String)
        places = np.minimum(self.ids.search_sorted(asked).to_numpy(), len(self.ids) - 1).astype(np.int32)
        return np.where((self.ids[places] == asked).to_numpy(), places, NOBODY)

    def inside(self, place: Place, node: int, favoured: Integers) -> Place:
        """What a node holds. Where not everyone can be drawn, the `favoured` are."""
        people, name = place.members(node), place.node_name(node)
        if place.groups is None:
            return self.around(int(people[0]))
        owners, others = self._contacts_of(people)
        ties = self._ties_among(people, owners, others)
        noun, groups = place.noun, place.groups[place.nodes == node]
        if len(people) > MOST_PEOPLE and np.ptp(groups) == 0:
            noun, groups = "part", communities(ties)
        if np.count_nonzero(np.bincount(groups) > 1) > 1:
            return _of_groups(name, noun, people, groups, ties_between(ties, groups))
        contacts = np.bincount(owners, minlength=len(self.keys))[people]
        kept = np.sort(np.lexsort((-contacts, ~np.isin(people, favoured)))[:MOST_PEOPLE])
        omitted = f"the {len(kept):,} best connected of {len(people):,}" * (len(kept) < len(people))
        return replace(self._of_people(name, people[kept], is_ring=False), omitted=omitted)

    def around(self, person: int) -> Place:
        """Someone with their contacts and, in a directed network, those who name them."""
        with self._database.read() as session:
            inward, outward = (
                np.sort(self.numbers(self._contacts(session, f"{one} = {self.keys[person]:d}")[other].to_numpy()))
                for one, other in (("person_key", "contact_key"), ("contact_key", "person_key"))
            )
        others = np.concatenate([inward, np.setdiff1d(outward, inward)])
        kept = others[:MOST_PEOPLE]
        people = np.append(person, kept)
        place = self._of_people(self.ids[person], people, is_ring=len(kept) <= _MOST_ON_A_RING)
        omitted = f"the first {len(kept):,} of {len(others):,} contacts" * (len(kept) < len(others))
        return replace(place, is_neighbourhood=True, omitted=omitted)

    def _of_people(self, name: str, people: Integers, *, is_ring: bool) -> Place:
        owners, others = self._contacts_of(people)
        ties, each = self._ties_among(people, owners, others), [np.sort(others[owners == one]) for one in people]
        contacts = Rows(np.cumsum([0, *map(len, each)]), np.concatenate(each))
        pairs = np.unique(np.sort(np.column_stack([ties.contacts.owners, ties.contacts.others])), axis=0)
        positions = ring_positions(len(people) - 1) if is_ring else people_positions(len(people), *pairs.T)
        nodes = tuple(Node(id_, x, y) for id_, (x, y) in zip(self.ids[people], positions.tolist(), strict=True))
        graph = Graph(nodes, tuple((one, other, 1) for one, other in pairs.tolist()), is_of_people=True)
        return Place(name, graph, people, np.arange(len(people)), ties=ties, contacts=contacts, is_ring=is_ring)

    @cached_property
    def _number_of_key(self) -> Integers:
        # The last place stands for all higher keys.
        numbers = np.full(int(self.keys.max()) + 2, NOBODY, np.int32)
        numbers[self.keys] = np.arange(len(self.keys))
        return numbers

    def _kept_communities(self, session: Session) -> Integers | None:
        kept = session.frame(
            f"""SELECT person_key, value::INTEGER AS community FROM store.centralities
            WHERE network_key = {self._key:d} AND measure = 'community'"""
        )
        if kept.height != len(self.keys):
            return None
        community = np.empty(len(self.keys), np.int32)
        community[self.numbers(kept["person_key"].to_numpy())] = kept["community"].to_numpy()
        return community

    def _contacts(self, session: Session, condition: str) -> pl.DataFrame:
        return session.frame(
            f"""SELECT person_key, contact_key FROM store.contacts
            WHERE network_key = {self._key:d} AND weight > 0 AND {condition}"""
        )

    def _contacts_of(self, people: Integers) -> tuple[Integers, Integers]:
        """For each tie that can influence one of these people, their number and their contact's."""
        listed = pl.DataFrame({"key": self.keys[people]})
        with self._database.read() as session, session.lending("people_here", listed):
            owners, others = self._contacts(session, "person_key IN (FROM people_here)")
        return self.numbers(owners.to_numpy()), self.numbers(others.to_numpy())

    def _ties_among(self, people: Integers, owners: Integers, others: Integers) -> Ties:
        """With people numbered by their place in `people`."""
        is_inside = np.isin(others, people, kind="table")
        return Ties.from_keys(people, owners[is_inside], others[is_inside], None, is_directed=self.is_directed)


def revision_of(session: Session) -> tuple[int, int]:
    """Changes whenever a map may have."""
    return session.counter("edges"), session.counter(erasures.REVISION)


def open_map(database: Database, name: str | None, held: NetworkMap | None) -> tuple[list[str], NetworkMap | None]:
    """The file's networks, and the map of the named one or else of the largest. `held` is reused while it is true."""
    with database.read() as session:
        names = network_names(session)
        if name not in names:
            name = session.value(
                """SELECT network FROM store.networks JOIN store.members USING (network_key)
                GROUP BY network ORDER BY count(*) DESC, network LIMIT 1"""
            )
        is_true = held is not None and (held.name, held.revision) == (name, revision_of(session))
    return names, held if is_true else None if name is None else NetworkMap(database, name)


def _of_groups(name: str, noun: str, people: Integers, groups: Integers, between: Integers) -> Place:
    graph, discs = community_map(groups, between)
    return Place(name, graph, people, discs, noun, groups)


def _stored_ties(session: Session, network: str) -> Integers | None:
    """The ties between communities, from a run of `network` that still holds."""
    fresh = [run.run_id for run in list_runs(session) if run.command == "network" and not run.is_stale]
    rows = session.frame(
        """SELECT community, other_community, ties FROM results.network_community_ties
        WHERE network = $1 AND run_id IN $2 QUALIFY run_id = max(run_id) OVER ()""",
        [network, fresh or [0]],
    )
    return rows.to_numpy() if rows.height else None
