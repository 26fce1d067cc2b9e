"""Chooses a campaign's periods, and reads its features through the macros that analysts call."""

from dataclasses import dataclass
from datetime import date

import polars as pl

from workbench import words
from workbench.analyses.target.declaration import Options
from workbench.data import Session
from workbench.data.networks import choose_network, network_key, network_names
from workbench.data.people import known_people, read_lottery, read_own_features, read_people_view
from workbench.data.periods import When, add_months, require_covered, require_order, resolve_date
from workbench.data.runs import reduced_source
from workbench.data.span import Span, read_span, use_period
from workbench.data.traits import as_feature, choose_traits, trait_types
from workbench.data.transactions import (
    Outcome,
    adopter_ties,
    contact_totals,
    has_customers,
    known_only_by_network,
    period_adopters,
    period_spending,
    social_features,
)
from workbench.errors import DataError, UsageError
from workbench.store.quoting import identifier

MOST_CAMPAIGNS = 50


@dataclass(frozen=True)
class Periods:
    """One period for the features, one for the outcome, and the newest one for the list."""

    start: date
    split: date
    until: date
    # Of all transactions.
    first_day: date
    last_day: date

    @property
    def newest_start(self) -> date:
        """The list's features cover as long a time as those that the models learnt from."""
        return _earlier_by(self.until, self.start, self.split)

    @property
    def halfway(self) -> date:
        return self.split + (self.until - self.split) // 2


@dataclass(frozen=True)
class Snapshot:
    """What was known at the end of a period, whichever the items."""

    population: pl.Series
    features: list[pl.DataFrame]
    own_features: pl.DataFrame | None


@dataclass(frozen=True)
class History:
    """What was known of one campaign's items at the end of a period."""

    left_out: pl.Series
    features: list[pl.DataFrame]


@dataclass(frozen=True)
class Campaign:
    item_id: str | None
    at_split: History
    at_until: History
    # Who adopted in each half of period 2.
    early_adopters: pl.Series
    late_adopters: pl.Series
    # The ties whose contact is an early adopter.
    early_ties: pl.DataFrame | None


@dataclass(frozen=True)
class Inputs:
    periods: Periods
    network: str | None
    # person_key, person_id and lottery, in the order of the lottery, then the traits.
    people: pl.DataFrame
    # Each trait and own feature, from the SQL that gives it, which is also its column's name, to its plain name.
    traits: dict[str, str]
    own_features: dict[str, str]
    unused_traits: list[str]
    # The network's members who are in no import of people, and had no transaction before the split.
    only_in_network: pl.Series
    at_split: Snapshot
    at_until: Snapshot
    campaigns: list[Campaign]


def read(session: Session, options: Options) -> Inputs:
    """All work on ties is done here, in SQL. Frames are keyed by `person_key`, and leave out rows of zeros."""
    session.depend_on("people", "items", "edges")
    if reduced := reduced_source(session, "transactions"):
        raise DataError(
            f"target counts repeat purchases and spending, which `workbench reduce` dropped from {reduced}. "
            "Import the raw transactions of the two periods into another file."
        )
    span = read_span(session)
    periods = choose_periods(options, span)
    dates = {"from": periods.start, "split": periods.split, "until": periods.until}
    use_period(session, span, dates, allow_holes=options.allow_holes)
    outcomes = _choose_outcomes(session, options)
    network, key = _choose_network(session, options)

    types, chosen_traits = trait_types(session, "people"), choose_traits(session, "people", options.traits)
    traits = {as_feature(f"people.{identifier(name)}", types[name]): name for name in chosen_traits}
    population = None if options.population is None else _read_population(session, options.population)
    totals = [] if key is None else [contact_totals(session, key)]
    snapshots, own_features = [], dict[str, str]()
    for start, end in ((periods.start, periods.split), (periods.newest_start, periods.until)):
        own = None
        if options.features is not None:
            own, own_features = read_own_features(session, options.features, start, end)
        people = known_people(session, end, key) if population is None else population
        snapshots.append(Snapshot(people, [*totals, period_spending(session, start, end)], own))

    return Inputs(
        periods=periods,
        network=network,
        people=read_lottery(session, options.random_seed, list(traits)),
        traits=traits,
        own_features=own_features,
        unused_traits=[name for name in types if name not in chosen_traits],
        only_in_network=known_only_by_network(session, key, periods.split),
        at_split=snapshots[0],
        at_until=snapshots[1],
        campaigns=[_read_campaign(session, options, periods, outcome, key) for outcome in outcomes],
    )


def _read_population(session: Session, view: str) -> pl.Series:
    keys = read_people_view(session, "--population", view)["person_key"]
    if keys.null_count():
        raise DataError(
            f"--population {view} names {words.people(keys.null_count())} whom the file does not know. "
            "Add them with `workbench import people`, or join the view to `people`."
        )
    return keys


def _choose_outcomes(session: Session, options: Options) -> list[Outcome]:
    """One for each campaign."""
    outcome = Outcome(options.item, options.category)
    outcome.require_known(session)
    if not options.each:
        return [outcome]
    items = options.item or session.column(
        "SELECT item_id FROM items WHERE $1::VARCHAR IS NULL OR category = $1 ORDER BY item_id", [options.category]
    )
    if len(items) > MOST_CAMPAIGNS:
        raise UsageError(
            f"--each would run {words.counted(len(items), 'campaign')}, and the limit is {MOST_CAMPAIGNS}. "
            "Choose fewer items with --item or --category."
        )
    return [Outcome((item,)) for item in items]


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


def _read_campaign(session: Session, options: Options, periods: Periods, outcome: Outcome, key: int | None) -> Campaign:
    def adopters(start: date, end: date) -> pl.Series:
        return period_adopters(session, outcome, start, end)["person_key"]

    def history(start: date, end: date) -> History:
        features = [period_adopters(session, outcome, start, end)]
        if key is not None:
            features.append(social_features(session, outcome, start, end, key))
        return History(adopters(date.min, end) if options.first_time else pl.Series(dtype=pl.Int32), features)

    return Campaign(
        item_id=outcome.items[0] if options.each else None,
        at_split=history(periods.start, periods.split),
        at_until=history(periods.newest_start, periods.until),
        early_adopters=adopters(periods.split, periods.halfway),
        late_adopters=adopters(periods.halfway, periods.until),
        early_ties=None if key is None else adopter_ties(session, outcome, periods.split, periods.halfway, key),
    )


def choose_periods(options: Options, span: Span) -> Periods:
    """By default the outcome is that of the last six complete months, or of the last year in a yearly log."""
    first_day, last_day, months = span.first_day, span.last_day, max(6, span.grain_months)
    until = resolve_date(options.until or When("0m"), last_day)
    split = resolve_date(options.split, last_day) if options.split else add_months(max(until, date(2, 1, 1)), -months)
    require_order(("--split", split), ("--until", until))
    if split <= first_day:
        raise DataError(
            f"The transactions run from {first_day} to {last_day}, so there are none to learn from before the "
            f"split on {split}. Give --split and --until within them."
        )
    require_covered(split, until, last_day)
    if options.from_:
        start = resolve_date(options.from_, last_day)
    else:
        start = _earlier_by(split, split, until)
        # A period that is largely empty would count less than the newest one, and inflate the list's scores.
        if first_day - start > (split - start) / 4:
            start = first_day
    require_order(("--from", start), ("--split", split))
    return Periods(start, split, until, first_day, last_day)


def _earlier_by(day: date, start: date, end: date) -> date:
    """`day` less the time from `start` to `end`, in months where that is whole months."""
    if day - date.min <= end - start:
        return date.min
    if start.day == end.day:
        return add_months(day, (start.year - end.year) * 12 + start.month - end.month)
    return day - (end - start)
