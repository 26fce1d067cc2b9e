"""Reads the networks, the study, and who can be approached at what cost."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from workbench.analyses.seed.options import BUILT_IN_COSTS, Options
from workbench.analyses.shared.centralities import Centralities
from workbench.analyses.shared.choosing import choose_some
from workbench.analyses.shared.crowds import match_ids
from workbench.analyses.shared.members import are_among
from workbench.analyses.shared.networks import Network, network_names, read_network
from workbench.analyses.shared.studies import Study, read_study
from workbench.errors import DataError, describe_unknown
from workbench.stats.arrays import Flags, Floats, Integers
from workbench.store.objects import stored_objects
from workbench.store.session import Session
from workbench.store.traits import trait_types


@dataclass(frozen=True)
class Site:
    """A network, with all that is known of its people whatever the product."""

    network: Network
    centralities: Centralities
    # Each person's respondent, with --assign id.
    matched: Integers | None
    eligible: Flags
    adopted: Integers
    # Every cost but resistance, which depends on the product. The base cost is not included.
    costs: dict[str, Floats]


@dataclass(frozen=True)
class Inputs:
    sites: list[Site]
    study: Study | None
    # One None where there is no study.
    products: list[str] | list[None]
    costs: tuple[str, ...]
    # The view `people`, where a plan is to be made.
    traits: pl.DataFrame | None

    @property
    def has_one_plan(self) -> bool:
        return self.traits is not None and len(self.sites) * len(self.products) == 1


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
        _people_of(session, flag, getattr(options, flag[2:])) for flag in ("--candidates", "--adopted")
    )
    columns = [name for name in costs if name not in BUILT_IN_COSTS]
    makes_plan = options.is_about_real_people and (options.is_sized or len(names) * len(products) == 1)
    traits = None
    if makes_plan or columns:
        session.depend_on("people")
        traits = session.frame("FROM people")
    sites = []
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
        sites.append(
            Site(network, Centralities(session, network), matched, eligible, np.flatnonzero(has_adopted), prices)
        )
    return Inputs(sites, study, products, costs, traits if makes_plan else None)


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


def _people_of(session: Session, flag: str, view: str | None) -> pl.Series | None:
    if view is None:
        return None
    tables = {each.key: each.quoted for each in stored_objects(session) if not each.is_macro}
    source = tables.get(view.lower().removeprefix("main."))
    if source is None:
        raise DataError(describe_unknown("view or table", view, tables, shown=3))
    if "person_id" not in map(str.lower, session.connection.sql(f"FROM {source}").columns):
        raise DataError(f"{flag} {view} has no column person_id. Name the column of ids so.")
    session.depend_on_view(view)
    return session.frame(f"SELECT DISTINCT person_id::VARCHAR FROM {source}").to_series()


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
