"""Chooses the items and the periods, and reads the history."""

from datetime import date
from typing import get_args

import numpy as np
import polars as pl

from workbench import words
from workbench.analyses.diffusion.declaration import MOST_PERIODS, Options, Period
from workbench.analyses.diffusion.history import MONTHS, NEVER, History, Periods, calendar_start
from workbench.data import Session
from workbench.data.adoptions import most_adopted, read_adoptions, read_dated_ties, read_population
from workbench.data.choosing import choose_one, choose_some
from workbench.data.networks import network_names, require_disjoint
from workbench.data.people import RowIndex
from workbench.data.periods import require_covered, require_order, resolve_date
from workbench.data.span import Span, read_span, use_period
from workbench.data.traits import choose_traits, read_traits
from workbench.data.transactions import Outcome
from workbench.errors import DataError, UsageError

# People times items times periods. A cell takes about 50 bytes.
MOST_CELLS = 60_000_000
_DEFAULT_ITEMS = 20
_DEFAULT_PERIODS = 48


def read(session: Session, options: Options) -> History:
    """The networks' members and everyone from an import of people, tied or not."""
    networks = _choose_networks(session, options)
    outcome = Outcome(options.item, options.category)
    outcome.require_known(session)
    traits = choose_traits(session, "people", options.traits)
    span, people = read_span(session), read_population(session, networks)
    start = options.from_ and resolve_date(options.from_, span.last_day)
    until = resolve_date(options.until, span.last_day) if options.until else span.end
    if start:
        require_order(("--from", start), ("--until", until))

    ranked = most_adopted(session, outcome, networks, until)
    _require_adopters(ranked, options, networks, until)
    ranked = ranked.filter(pl.col("adopters") > 0)
    items = ranked if options.item else ranked.head(options.most_items or _DEFAULT_ITEMS)
    adoptions = read_adoptions(session, items["item_id"].to_list())
    adoptions = adoptions.with_columns(person=RowIndex(people["person_key"]).rows(adoptions["person_key"]))
    adoptions = adoptions.filter(pl.col("person") >= 0, pl.col("day") < until)

    periods = _periods(options.period, span, adoptions["day"], start or None, until, people.height)
    end = periods.start(periods.count)
    require_covered(periods.start(periods.count - 1), end, span.last_day)
    use_period(session, span, {"from": periods.first_day, "until": end}, allow_holes=options.allow_holes)
    items = items.head(_affordable_items(items.height, people.height, periods, options))
    adoptions = adoptions.filter(pl.col("place") < items.height, pl.col("day") < end)
    days = np.full((items.height, people.height), NEVER, np.int32)
    days[adoptions["place"], adoptions["person"]] = (adoptions["day"] - periods.first_day).dt.total_days()

    notes = []
    if items.height < ranked.height:
        notes.append(f"This takes the {items.height:,} most adopted of {ranked.height:,} items. See --most-items.")
    if options.until and end < until:
        notes.append(f"The {periods.length} from {end} is cut short by --until, and is left out.")
    return History(
        networks,
        people["person_id"],
        items["item_id"].to_list(),
        periods,
        days,
        *read_dated_ties(session, networks, people, periods.bounds),
        read_traits(session, "people", traits, people["person_id"]),
        items["outsiders"].to_list(),
        notes,
    )


def _choose_networks(session: Session, options: Options) -> list[str]:
    names = sorted(set(choose_some("network", options.network, network_names(session))))
    if not options.pool or not names:
        return [choose_one("network", "--network, or fit them together with --pool", None, names)]
    require_disjoint(session, names)
    return names


def _require_adopters(ranked: pl.DataFrame, options: Options, networks: list[str], until: date) -> None:
    adopted = ranked.filter(pl.col("adopters") > 0)["item_id"].to_list()
    missing = [item for item in options.item if item not in adopted]
    if adopted and not missing:
        return
    what = repr(missing[0]) if missing else "any of these items"
    where = f"the network {networks[0]!r}" if len(networks) == 1 else "these networks"
    if outsiders := (ranked.filter(item_id=missing[0]) if missing else ranked)["outsiders"].sum():
        raise DataError(
            f"{words.people(int(outsiders))} adopted {what}, but none is in {where} or in an import "
            "of people. Check that the transactions and the edges use the same ids."
        )
    raise DataError(f"Nobody adopted {what} before {until} in {where}. Choose another --item, or a later --until.")


def _periods(asked: Period | None, span: Span, days: pl.Series, start: date | None, until: date, size: int) -> Periods:
    """Whole periods, of the length asked for or else of the shortest that suits the adoptions and fits in memory."""
    lengths: list[Period] = [length for length in get_args(Period) if MONTHS[length] >= span.grain_months]
    if asked and asked not in lengths:
        raise UsageError(f"The log is dated by the {lengths[0]}, so --period {asked} is too short. Use {lengths[0]}.")
    # Strays set no default.
    days = days.clip(span.first_day).sort()
    early, late = days[len(days) // 20], days[len(days) * 19 // 20]
    for length in [asked] if asked else lengths:
        periods = Periods.between(length, start or calendar_start(length, days[0]), until)
        is_affordable = periods.count <= MOST_PERIODS and size * periods.count <= MOST_CELLS
        if is_affordable and Periods.between(length, max(early, start or early), late).count < _DEFAULT_PERIODS:
            break
    if periods.count < 2:
        raise DataError(
            f"From {periods.first_day} until {until} there are fewer than two whole {periods.length}s. Contagion "
            "shows only from one period to the next: give a shorter --period, an earlier --from or a later --until."
        )
    if periods.count > MOST_PERIODS:
        raise DataError(
            f"{periods.count:,} {periods.length}s are more than the limit of {MOST_PERIODS:,}. "
            "Give a longer --period or a later --from."
        )
    return periods


def _affordable_items(items: int, size: int, periods: Periods, options: Options) -> int:
    fitting = MOST_CELLS // (size * periods.count)
    if fitting < (items if options.item or options.most_items else 1):
        raise DataError(
            f"{words.people(size)}, {words.counted(items, 'item')} and {periods.count:,} {periods.length}s are more "
            f"than the limit of {MOST_CELLS:,} when multiplied. Give fewer items, a longer --period or a later --from."
        )
    return min(items, fitting)
