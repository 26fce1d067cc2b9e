"""The plans that `seed` has stored, and a draft of changes to one."""

from dataclasses import dataclass, replace
from typing import Any

from workbench import words
from workbench.errors import DataError
from workbench.store.database import Database
from workbench.store.runs import Run, list_runs
from workbench.store.session import Session

# What a run's tables call its networks when they are taken as one.
_POOLED = "pooled"


@dataclass(frozen=True)
class Draft:
    """Seeds by id. The search keeps the pinned, and never brings back the barred."""

    seeds: tuple[str, ...]
    pinned: frozenset[str] = frozenset()
    barred: frozenset[str] = frozenset()

    def without(self, person: str) -> "Draft":
        """With this seed dropped."""
        seeds = tuple(each for each in self.seeds if each != person)
        return Draft(seeds, self.pinned - {person}, self.barred | {person})

    def adding(self, person: str, in_place_of: str | None = None) -> "Draft":
        """With this person as a pinned seed, last or in another's place."""
        if person in self.seeds:
            raise DataError(f"{person!r} is a seed already.")
        rest = self if in_place_of is None else self.without(in_place_of)
        place = len(rest.seeds) if in_place_of is None else self.seeds.index(in_place_of)
        return Draft((*rest.seeds[:place], person, *rest.seeds[place:]), rest.pinned | {person}, rest.barred - {person})

    def toggling_pin(self, person: str) -> "Draft":
        """With this seed pinned, or no longer."""
        return replace(self, pinned=self.pinned ^ {person})


@dataclass(frozen=True)
class Plan:
    """One policy's seeds in one run, for one product."""

    run: Run
    # The network as the run's tables name it, and those of the file that this stands for.
    case: str
    networks: tuple[str, ...]
    product: str | None
    policy: str
    cost: str
    seeds: tuple[str, ...]

    @property
    def title(self) -> str:
        """`#3 solar_panels (40 seeds)`."""
        name = " ".join(filter(None, (f"#{self.run.run_id}", self.run.label, self.product)))
        return f"{name} ({words.counted(len(self.seeds), 'seed')})"

    @property
    def draft(self) -> Draft:
        """The plan as it stands. One that was saved from a draft has every seed pinned, and opens with none."""
        pinned = frozenset(self.run.parameters.get("pin") or ()) & set(self.seeds)
        return Draft(self.seeds, pinned if len(pinned) < len(self.seeds) else frozenset())

    @property
    def values(self) -> dict[str, Any]:
        """The run's options, narrowed to this plan."""
        values = {**self.run.parameters, "network": list(self.networks), "cost": [self.cost], "pin": None}
        return values if self.product is None else values | {"thresholds": self.run.subject, "product": [self.product]}


def plans_on(database: Database, network: str) -> list[Plan]:
    """The leading policy's plan for each run and product that names people in this network, the newest first."""
    with database.read() as session:
        runs = {run.run_id: run for run in list_runs(session) if run.command == "seed"}
        cases = session.rows(
            """SELECT DISTINCT run_id, network, product FROM results.seed_people WHERE network IN ($1, $2)
            ORDER BY run_id DESC, product LIMIT 200""",
            [network, _POOLED],
        )
        plans = [_plan(session, runs[run_id], case, product, None, None) for run_id, case, product in cases]
    return [plan for plan in plans if network in plan.networks]


def read_plan(database: Database, run: Run, case: str, product: str | None, policy: str, cost: str) -> Plan:
    """One policy's seeds under one cost."""
    with database.read() as session:
        return _plan(session, run, case, product, policy, cost)


def _plan(session: Session, run: Run, case: str, product: str | None, policy: str | None, cost: str | None) -> Plan:
    this_run = f"run_id = {run.run_id:d}"
    listed = f"FROM results.seed_plan WHERE {this_run} AND product IS NOT DISTINCT FROM $product AND role = 'seed'"
    where = {"case": case, "product": product}
    if policy is None or cost is None:
        [(cost, leader)] = session.rows(f"SELECT cost, policy FROM results.seed_policies WHERE {this_run} LIMIT 1")
        policy = session.value(f"SELECT policy {listed} AND $case IN (network, '{_POOLED}') LIMIT 1", where) or leader
    seeds = session.column(
        f"""SELECT person_id FROM (
            SELECT person_id, row_number() OVER () AS place FROM results.seed_people
            WHERE {this_run} AND network = $case AND product IS NOT DISTINCT FROM $product
                AND policy = $policy AND coalesce(cost, $cost) = $cost
        ) LEFT JOIN (
            SELECT person_id, min(rank) AS rank {listed} AND policy = $policy AND $case IN (network, '{_POOLED}')
            GROUP BY person_id
        ) USING (person_id) ORDER BY rank, place""",
        where | {"policy": policy, "cost": cost},
    )
    networks = [case]
    if case == _POOLED and run.parameters.get("pool"):
        networks = run.parameters["network"] or session.column("SELECT network FROM networks ORDER BY network")
    return Plan(run, case, tuple(networks), product, policy, cost, tuple(seeds))
