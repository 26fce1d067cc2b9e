"""Reads what was known at each cut-off, through the macros that analysts call."""

from dataclasses import dataclass
from datetime import date

import polars as pl

from workbench import words
from workbench.analyses.target.added import Uplift, read_uplift
from workbench.analyses.target.declaration import Options
from workbench.analyses.target.late_joiners import LateJoiners, find_late_joiners
from workbench.analyses.target.periods import (
    Periods,
    choose_periods,
    choose_until,
    earlier_periods,
    list_periods,
    middle_of_life,
)
from workbench.data import Session
from workbench.data.choosing import choose_some
from workbench.data.networks import choose_network, network_key, network_names
from workbench.data.people import read_lottery, read_own_features
from workbench.data.runs import reduced_source
from workbench.data.span import Span, read_span, use_period
from workbench.data.targeting import (
    has_undated_ties,
    item_affinity,
    later_buyers,
    purchase_history,
    read_population,
    require_population,
    selling_days,
    ways_known,
)
from workbench.data.traits import as_feature, choose_traits, trait_types
from workbench.data.transactions import (
    Outcome,
    adopter_ties,
    category_names,
    contact_totals,
    has_customers,
    period_adopters,
    period_spending,
    social_features,
)
from workbench.errors import DataError, UsageError
from workbench.store.quoting import identifier

MOST_CAMPAIGNS = 50
# Earlier cut-offs make up for having few people, so they are added only while people × cut-offs stays within this.
MOST_POOLED_ROWS = 100_000


@dataclass(frozen=True)
class Snapshot:
    """What was known at a cut-off, whichever the items."""

    periods: Periods
    # person_key, and each way in which they were known.
    known: pl.DataFrame
    features: list[pl.DataFrame]
    own_features: pl.DataFrame | None


@dataclass(frozen=True)
class History:
    """What was known of one campaign's items at a cut-off, and who then adopted."""

    snapshot: Snapshot
    left_out: pl.Series
    features: list[pl.DataFrame]
    adopters: pl.Series


@dataclass(frozen=True)
class Campaign:
    """One outcome's data at each cut-off."""

    outcome: Outcome
    at_split: History
    earlier: list[History]
    newest: History
    # Who adopted in each half of period 2.
    early_adopters: pl.Series
    late_adopters: pl.Series
    # The ties whose contact is an early adopter.
    early_ties: pl.DataFrame | None


@dataclass(frozen=True)
class Inputs:
    """All that `compute` needs."""

    span: Span
    periods: Periods
    network: str | None
    has_undated_ties: bool
    # person_key, person_id and lottery, in the order of the lottery, then the traits.
    people: pl.DataFrame
    # Each trait and own feature, from the SQL that gives it, which is also its column's name, to its plain name.
    traits: dict[str, str]
    own_features: dict[str, str]
    unused_traits: list[str]
    late_joiners: list[LateJoiners]
    campaigns: list[Campaign]
    uplift: Uplift | None


def read(session: Session, options: Options) -> Inputs:
    """All work on ties is done here, in SQL. Frames are keyed by `person_key`, and leave out rows of zeros."""
    session.depend_on("people", "items", "edges")
    if reduced := reduced_source(session, "transactions"):
        raise DataError(
            f"target counts repeat purchases and spending, which `workbench reduce` dropped from {reduced}. "
            "Import the raw transactions of the two periods into another file."
        )
    span = read_span(session)
    outcomes, sold = _choose_outcomes(session, options), None
    if (options.item or options.category is not None) and not options.has_several:
        sold = selling_days(session, outcomes[0], span.first_day, choose_until(options, span))
    periods = choose_periods(options, span, sold)
    newest = list_periods(periods, options, span)
    dates = {"from": periods.start, "split": periods.split, "until": periods.until}
    if newest.split != periods.until:
        dates["list"] = newest.split
    use_period(session, span, dates, allow_holes=options.allow_holes)
    network, key = _choose_network(session, options)
    if key is not None and sold and periods.split <= sold[0] < middle_of_life(sold):
        raise DataError(
            f"Nobody had bought it by the split on {periods.split}, so the list could not learn what adopting contacts "
            f"tell. Give --split {middle_of_life(sold)}, in the middle of its sales, or add --without-network."
        )
    uplift = None if options.experiment is None else read_uplift(session, options.experiment, outcomes[0])

    types, chosen_traits = trait_types(session, "people"), choose_traits(session, "people", options.traits)
    traits = {as_feature(f"people.{identifier(name)}", types[name]): name for name in chosen_traits}
    people = read_lottery(session, options.random_seed, list(traits))
    late_joiners = []
    if options.population is None:
        late_joiners = find_late_joiners(later_buyers(session, periods.split, periods.until, key))
    else:
        require_population(session, options.population)

    earlier = earlier_periods(periods, span, min(options.cut_offs, MOST_POOLED_ROWS // people.height) - 1)
    snapshots, own_features = [], dict[str, str]()
    for each in (periods, newest, *earlier):
        own = None
        if options.features is not None:
            own, names = read_own_features(session, options.features, each.start, each.split)
            own_features |= names
        if options.population is None:
            known = ways_known(session, each.split, key)
        else:
            known = read_population(session, options.population, each.split)
        totals = [] if key is None else [contact_totals(session, each.split, key)]
        snapshots.append(Snapshot(each, known, [*totals, period_spending(session, each.start, each.split)], own))

    return Inputs(
        span=span,
        periods=periods,
        network=network,
        has_undated_ties=key is not None and has_undated_ties(session, key),
        people=people,
        traits=traits,
        own_features=own_features,
        unused_traits=[name for name in types if name not in chosen_traits],
        late_joiners=late_joiners,
        campaigns=[_read_campaign(session, options, snapshots, outcome, key) for outcome in outcomes],
        uplift=uplift,
    )


def _choose_outcomes(session: Session, options: Options) -> list[Outcome]:
    """One for each campaign."""
    outcome = Outcome(options.item, options.category)
    outcome.require_known(session)
    if options.categories:
        known = category_names(session)
        if not known:
            raise DataError("--categories needs items with a category. Import transactions or items that have one.")
        names = known if options.categories == ("*",) else choose_some("category", options.categories, known)
        outcomes, flag, fix = [Outcome(category=name) for name in names], "--categories", "Name fewer."
    elif options.each:
        items = options.item or session.column(
            "SELECT item_id FROM items WHERE $1::VARCHAR IS NULL OR category = $1 ORDER BY item_id", [options.category]
        )
        outcomes, flag = [Outcome((item,)) for item in items], "--each"
        fix = "Choose fewer items with --item or --category."
    else:
        return [outcome]
    if len(outcomes) > MOST_CAMPAIGNS:
        raise UsageError(
            f"{flag} would run {words.counted(len(outcomes), 'campaign')}, and the limit is {MOST_CAMPAIGNS}. {fix}"
        )
    return outcomes


def _choose_network(session: Session, options: Options) -> tuple[str | None, int | None]:
    if options.without_network or (options.network is None and not network_names(session)):
        return None, None
    name = choose_network(session, options.network)
    key = network_key(session, name)
    if not has_customers(session, key):
        raise DataError(
            f"The network {name!r} shares no id with the transactions. If the files write ids differently, import "
            "one again with --id-prefix or --id-map. To run the baselines alone, add --without-network."
        )
    return name, key


def _read_campaign(
    session: Session, options: Options, snapshots: list[Snapshot], outcome: Outcome, key: int | None
) -> Campaign:
    nobody = pl.Series(dtype=pl.Int32)

    def adopters(start: date, end: date) -> pl.Series:
        return period_adopters(session, outcome, start, end)["person_key"]

    def history(snapshot: Snapshot, later_adopters: pl.Series) -> History:
        start, cut_off = snapshot.periods.start, snapshot.periods.split
        features = [
            period_adopters(session, outcome, start, cut_off),
            purchase_history(session, outcome, start, cut_off),
        ]
        if options.first_time:
            features.append(item_affinity(session, outcome, cut_off))
        if key is not None:
            features.append(social_features(session, outcome, start, cut_off, key))
        return History(
            snapshot, adopters(date.min, cut_off) if options.first_time else nobody, features, later_adopters
        )

    at_split, newest, *earlier = snapshots
    periods = at_split.periods
    early, late = adopters(periods.split, periods.halfway), adopters(periods.halfway, periods.until)
    return Campaign(
        outcome=outcome,
        at_split=history(at_split, pl.concat([early, late])),
        earlier=[history(each, adopters(each.periods.split, each.periods.until)) for each in earlier],
        newest=history(newest, nobody),
        early_adopters=early,
        late_adopters=late,
        early_ties=None if key is None else adopter_ties(session, outcome, periods.split, periods.halfway, key),
    )
