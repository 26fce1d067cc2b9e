"""Reads the networks, the study, and who can be approached at what cost."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from workbench.analyses.seed.declaration import BUILT_IN_COSTS, Options
from workbench.data import Session
from workbench.data.centralities import Centralities
from workbench.data.choosing import choose_some
from workbench.data.networks import Network, are_among, network_names, read_network
from workbench.data.people import read_people_view
from workbench.data.studies import Study, match_ids, read_study
from workbench.data.traits import trait_types
from workbench.errors import DataError, describe_unknown
from workbench.stats.arrays import Flags, Floats, Integers


@dataclass(frozen=True)
class SeedNetwork(Network):
    """A network, with all that is known of its people whatever the product."""

    centralities: Centralities
    # Each person's respondent, with --assign id.
    matched: Integers | None
    eligible: Flags
    adopted: Integers
    # Every cost but resistance, which depends on the product. The base cost is not included.
    costs: dict[str, Floats]


@dataclass(frozen=True)
class Inputs:
    networks: list[SeedNetwork]
    study: Study | None
    # One None where there is no study.
    products: list[str] | list[None]
    costs: tuple[str, ...]
    # The view `people`, where a plan is to be made.
    traits: pl.DataFrame | None

    @property
    def has_one_plan(self) -> bool:
        return self.traits is not None and len(self.networks) * len(self.products) == 1


def read(session: Session, options: Options) -> Inputs:
    names = choose_some("network", options.network, network_names(session))
    study = read_study(session, options.thresholds) if options.has_study else None
    products = choose_some("product", options.product, study.products) if study else [None]
    if study and options.survey and study.fit is None:
        raise DataError(
            f"--survey simulates answers from partworths, and {study.name!r} has only imported thresholds. "
            "Import its choices and run `workbench conjoint`."
        )
    costs = _cost_names(session, options, study)
    candidates, adopted = (
        None if view is None else read_people_view(session, flag, view)["person_id"]
        for flag, view in (("--candidates", options.candidates), ("--adopted", options.adopted))
    )
    columns = [name for name in costs if name not in BUILT_IN_COSTS]
    makes_plan = options.is_about_real_people and (options.is_sized or len(names) * len(products) == 1)
    traits = None
    if makes_plan or columns:
        session.depend_on("people")
        traits = session.frame("FROM people")
    networks = []
    for name in names:
        network = read_network(session, name)
        has_adopted = are_among(network, adopted) if adopted is not None else np.zeros(network.ties.size, bool)
        eligible = ~has_adopted & (are_among(network, candidates) if candidates is not None else True)
        if not eligible.any():
            raise DataError(f"Nobody in the network {name!r} is left to approach. Check --candidates and --adopted.")
        prices = {"degree": network.ties.audiences.lengths.astype(float), "unit": np.ones(network.ties.size)}
        if traits is not None:
            prices |= {column: _cost_column(traits, network, column, eligible) for column in columns}
        matched = match_ids(network, study) if study and options.assign == "id" else None
        networks.append(
            SeedNetwork(
                **vars(network),
                centralities=Centralities(session, network),
                matched=matched,
                eligible=eligible,
                adopted=np.flatnonzero(has_adopted),
                costs=prices,
            )
        )
    return Inputs(networks, study, products, costs, traits if makes_plan else None)


def _cost_names(session: Session, options: Options, study: Study | None) -> tuple[str, ...]:
    has_resistance = study is not None and study.has_resistance
    if not options.cost:
        return ("unit",) if options.is_sized else ("resistance", "degree") if has_resistance else ("degree",)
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
