"""Reads the networks, the study, and who can be approached at what cost."""

from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import polars as pl

from workbench.analyses.seed.declaration import BUILT_IN_COSTS, SLOW_POLICIES, Options, Policy
from workbench.analyses.spreading_assumptions import reliability_of
from workbench.data import Session
from workbench.data.centralities import Centralities
from workbench.data.choosing import choose_some
from workbench.data.diffusion_fits import read_fit
from workbench.data.fitted_hazards import FittedHazard, read_hazard
from workbench.data.networks import Network, are_among, network_names, require_disjoint
from workbench.data.people import read_people_view
from workbench.data.seeds import count_unasked, read_acceptance, read_carrying_ties
from workbench.data.span import transaction_span
from workbench.data.studies import Study, match_ids, read_study
from workbench.data.traits import trait_types
from workbench.errors import DataError, describe_unknown
from workbench.graph.measures import default_pivots
from workbench.graph.ties import Rows, Ties
from workbench.spreading.hazard import Hazard
from workbench.stats.arrays import Flags, Floats, Integers

# What the tables call the networks when they are taken as one.
POOLED = "pooled"


@dataclass(frozen=True)
class SeedNetwork(Network):
    """A network, or several pooled, with all that is known of its people whatever the product."""

    # The networks that it is made of, and each person's place in that list.
    parts: list[Centralities]
    groups: Integers
    # Each person's respondent, with --assign id.
    matched: Integers | None
    eligible: Flags
    adopted: Integers
    pinned: Integers
    acceptance: Floats | None
    # Every cost but resistance, which depends on the product. The base cost is not included.
    costs: dict[str, Floats]
    hazard: Hazard | None

    def measure(self, name: str) -> Floats:
        """Each person's centrality or community, within their own network."""
        return np.concatenate([part[name] for part in self.parts])


@dataclass(frozen=True)
class Inputs:
    """All that the trials need."""

    networks: list[SeedNetwork]
    study: Study | None
    # One None where there is no study.
    products: list[str] | list[None]
    costs: tuple[str, ...]
    policies: tuple[Policy, ...]
    reliability: float | None
    # The view `people`, where a plan is to be made.
    traits: pl.DataFrame | None
    # With --item, the first day that a plan's promise is about.
    starts_on: date | None
    # For its subject and horizon. Each network has its own hazard.
    fitted: FittedHazard | None
    # How many of the networks' people are named but name nobody, where that matters.
    unasked: int

    @property
    def makes_plans(self) -> bool:
        """Whether each network and product gets a list to act on."""
        return self.traits is not None

    @property
    def has_one_plan(self) -> bool:
        """Whether there is one such list in all."""
        return self.makes_plans and len(self.networks) * len(self.products) == 1

    @property
    def parts(self) -> list[Centralities]:
        """The file's networks that were read, pooled or not."""
        return [part for network in self.networks for part in network.parts]


def read(session: Session, options: Options) -> Inputs:
    """Read the networks one by one, or pooled."""
    fit = None if options.diffusion_run is None else read_fit(session, options.diffusion_run, *options.network)
    names = choose_some("network", fit.networks if fit else options.network, network_names(session))
    if options.pool:
        require_disjoint(session, names)
    study = read_study(session, options.thresholds) if options.has_study else None
    products = choose_some("product", [*map(study.product_name, options.product)], study.products) if study else [None]
    if study and options.survey and study.fit is None:
        raise DataError(
            f"--survey simulates answers from partworths, and {study.name!r} has only imported thresholds. "
            "Import its choices and run `workbench conjoint`."
        )
    reliability = reliability_of(study, options, is_by_id=options.assign == "id")
    costs = _cost_names(session, options, study)
    candidates, adopted = (
        None if view is None else read_people_view(session, flag, view)["person_id"]
        for flag, view in (("--candidates", options.candidates), ("--adopted", options.adopted))
    )
    columns = [name for name in costs if name not in BUILT_IN_COSTS]
    cases = (1 if options.pool else len(names)) * len(products)
    makes_plan = options.is_about_real_people and (options.is_sized or cases == 1)
    traits = None
    if makes_plan or columns:
        session.depend_on("people")
        traits = session.frame("FROM people")
    each = [read_carrying_ties(session, name, with_chances=options.probability == "weight") for name in names]
    item = options.product[0] if options.product else None
    networks, pinned, fitted = [], _pinned(options, each), None
    for parts in [sorted(each, key=lambda part: part.name)] if options.pool else [[network] for network in each]:
        network = _pooled(parts)
        has_adopted = are_among(network, adopted) if adopted is not None else np.zeros(network.ties.size, bool)
        if fit:
            fitted = read_hazard(session, fit, network, item, options.steps, is_new=options.new_product)
            has_adopted = has_adopted | fitted.hazard.has_adopted
        eligible = ~has_adopted & (are_among(network, candidates) if candidates is not None else True)
        if not eligible.any():
            raise DataError(
                f"Nobody in the network {network.name!r} is left to approach. Check --candidates and --adopted."
            )
        prices = {"degree": network.ties.audiences.lengths.astype(float), "unit": np.ones(network.ties.size)}
        if traits is not None:
            prices |= {column: _cost_column(traits, network, column, eligible) for column in columns}
        networks.append(
            SeedNetwork(
                **{name: getattr(network, name) for name in network.__dataclass_fields__},
                parts=[Centralities(session, part) for part in parts],
                groups=np.repeat(np.arange(len(parts), dtype=np.int32), [part.ties.size for part in parts]),
                matched=match_ids(network, study) if study and options.assign == "id" else None,
                eligible=eligible,
                adopted=np.flatnonzero(has_adopted),
                pinned=np.flatnonzero(are_among(network, pinned)) if options.pin else np.zeros(0, np.int32),
                acceptance=read_acceptance(session, network, options.acceptance, eligible),
                costs=prices,
                hazard=fitted.hazard if fitted else None,
            )
        )
    policies = options.policies
    if options.is_about_real_people and not options.policy and any(default_pivots(one.ties) for one in networks):
        policies = tuple(policy for policy in policies if policy not in SLOW_POLICIES)
    starts_on = _first_day(session, len(products)) if options.item else None
    unasked = sum(count_unasked(session, part) for part in each) if options.is_about_real_people and not fit else 0
    return Inputs(
        networks,
        study,
        products,
        costs,
        policies,
        reliability,
        traits if makes_plan else None,
        starts_on,
        fitted,
        unasked,
    )


def _pinned(options: Options, networks: list[Network]) -> pl.Series:
    pinned = strangers = pl.Series(options.pin, dtype=pl.String)
    for network in networks if options.pin else ():
        strangers = strangers.filter(~strangers.is_in(network.person_ids.implode()))
    if len(strangers):
        raise DataError(
            f"--pin {strangers[0]!r} is in none of the plan's networks. The view `members` lists their ids."
        )
    return pinned


def _pooled(parts: list[Network]) -> Network:
    """The networks side by side, with no tie between them."""
    if len(parts) == 1:
        return parts[0]
    ids = pl.concat([part.person_ids for part in parts])
    ties = [part.ties for part in parts]
    firsts = np.cumsum([0, *(each.size for each in ties)]).tolist()
    contacts = Rows(
        np.concatenate([[0], *(each.contacts.lengths for each in ties)]).cumsum(),
        np.concatenate([each.contacts.others + first for each, first in zip(ties, firsts, strict=False)]),
    )
    weights = [each.weights for each in ties if each.weights is not None]
    joined = Ties(contacts, any(each.is_directed for each in ties), np.concatenate(weights) if weights else None)
    keys = pl.concat([part.person_keys for part in parts])
    return replace(parts[0], name=POOLED, person_ids=ids, person_keys=keys, ties=joined)


def _first_day(session: Session, products: int) -> date:
    if products > 1:
        raise DataError("--item shows who adopted one product, and the study has several. Choose with --product.")
    session.depend_on("transactions")
    span = transaction_span(session)
    return span.end if span else date.today()


def _cost_names(session: Session, options: Options, study: Study | None) -> tuple[str, ...]:
    has_resistance = study is not None and study.has_resistance
    if not options.cost:
        if options.is_sized or options.is_about_real_people:
            return ("unit",)
        return ("resistance", "degree") if has_resistance else ("degree",)
    numeric = [name for name, type_ in trait_types(session, "people").items() if type_ in ("BIGINT", "DOUBLE")]
    for name in options.cost:
        if name not in (*BUILT_IN_COSTS, *numeric):
            raise DataError(describe_unknown("cost or numeric column of people", name, (*BUILT_IN_COSTS, *numeric)))
        if name == "resistance" and not has_resistance:
            raise DataError("--cost resistance needs everyone's resistance, which the study lacks. Use --cost degree.")
    return options.cost


def _cost_column(traits: pl.DataFrame, network: Network, column: str, eligible: Flags) -> Floats:
    people = pl.DataFrame({"person_id": network.person_ids}).join(traits, on="person_id", maintain_order="left")
    costs = people[column].cast(pl.Float64).to_numpy()
    unusable = np.flatnonzero(eligible & ~(np.isfinite(costs) & (costs >= 0)))
    if len(unusable):
        raise DataError(
            f"The cost {column!r} is missing or negative for {network.person_ids[int(unusable[0])]!r} "
            f"({len(unusable):,} in all). Import it for everyone, or leave them out with --candidates."
        )
    return np.where(eligible, costs, 0)
