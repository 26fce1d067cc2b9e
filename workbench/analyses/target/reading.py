"""Reads a campaign's features through the macros that analysts call. All work on ties is done here, in SQL."""

from datetime import date

import polars as pl

from workbench import words
from workbench.analyses.shared.choosing import choose_some
from workbench.analyses.shared.networks import choose_network, network_names
from workbench.analyses.shared.reduced import reduced_source
from workbench.analyses.target.analysts_sql import read_own_features, read_population, read_traits
from workbench.analyses.target.declaration import Options
from workbench.analyses.target.inputs import Campaign, History, Inputs, Snapshot
from workbench.analyses.target.periods import Periods, choose_periods
from workbench.errors import DataError, UsageError
from workbench.store.quoting import literal
from workbench.store.session import Session

MOST_CAMPAIGNS = 50


def read(session: Session, options: Options) -> Inputs:
    session.depend_on("people", "items", "edges")
    if reduced := reduced_source(session, "transactions"):
        raise DataError(
            f"target counts repeat purchases and spending, which `workbench reduce` dropped from {reduced}. "
            "Import the raw transactions of the two periods into another file."
        )
    [days] = session.rows("SELECT min(occurred_at)::DATE, max(occurred_at)::DATE FROM store.transactions")
    periods = choose_periods(options, *days)
    item_lists = _choose_items(session, options)
    network, key = _choose_network(session, options)
    key_sql = "NULL" if key is None else key
    people, traits, unused_traits = read_traits(session, options)
    chosen = read_population(session, options.population) if options.population is not None else None
    totals = [] if key is None else [session.frame(f"FROM store.contact_totals({key})")]
    snapshots, own_features = [], dict[str, str]()
    for start, end in ((periods.start, periods.split), (periods.newest_start, periods.until)):
        own = None
        if options.features is not None:
            own, own_features = read_own_features(session, options.features, start, end)
        known = f"store.known_people('{end}', {key_sql})"
        spending = session.frame(f"FROM store.period_spending('{start}', '{end}')")
        snapshots.append(Snapshot(_keys(session, known) if chosen is None else chosen, [*totals, spending], own))
    campaigns = [_read_campaign(session, options, periods, items, key) for items in item_lists]
    only_in_network = _keys(
        session,
        f"""(FROM store.members WHERE network_key = {key_sql})
        ANTI JOIN store.known_people('{periods.split}', NULL) USING (person_key)""",
    )
    at_split, at_until = snapshots
    return Inputs(
        periods, network, people, traits, own_features, unused_traits, only_in_network, at_split, at_until, campaigns
    )


def _choose_items(session: Session, options: Options) -> list[tuple[str, ...]]:
    """Each campaign's items. None at all stands for any."""
    for noun, column, asked in (
        ("item", "item_id", options.item),
        ("category", "category", () if options.category is None else (options.category,)),
    ):
        if asked:
            known = session.column(f"SELECT DISTINCT {column} FROM items WHERE {column} IS NOT NULL ORDER BY 1")
            choose_some(noun, asked, known)
    if not options.each:
        return [options.item]
    items = options.item or session.column(
        "SELECT item_id FROM items WHERE $1::VARCHAR IS NULL OR category = $1 ORDER BY item_id", [options.category]
    )
    if len(items) > MOST_CAMPAIGNS:
        raise UsageError(
            f"--each would run {words.counted(len(items), 'campaign')}, and the limit is {MOST_CAMPAIGNS}. "
            "Choose fewer items with --item or --category."
        )
    return [(item,) for item in items]


def _choose_network(session: Session, options: Options) -> tuple[str | None, int | None]:
    if options.without_network or (options.network is None and not network_names(session)):
        return None, None
    name = choose_network(session, options.network)
    key = int(session.value("SELECT network_key FROM store.networks WHERE network = ?", [name]))
    if not session.rows(
        f"""SELECT 1 FROM store.transactions
        SEMI JOIN (FROM store.members WHERE network_key = {key}) USING (person_key) LIMIT 1"""
    ):
        raise DataError(
            f"The network {name!r} shares no id with the transactions. If the files write ids differently, import "
            "one again with --id-prefix or --id-map. To run the baselines alone, add --without-network."
        )
    return name, key


def _read_campaign(
    session: Session, options: Options, periods: Periods, items: tuple[str, ...], network_key: int | None
) -> Campaign:
    listed = f"[{', '.join(map(literal, items))}]" if items else "NULL"
    outcome = f"{listed}, {'NULL' if options.category is None else literal(options.category)}"

    def adopters(start: date, end: date) -> str:
        return f"store.period_adopters('{start}', '{end}', {outcome})"

    def history(start: date, end: date) -> History:
        features = [session.frame(f"SELECT person_key, adoptions FROM {adopters(start, end)}")]
        if network_key is not None:
            features.append(session.frame(f"FROM store.social_features('{start}', '{end}', {outcome}, {network_key})"))
        earlier = _keys(session, adopters(date.min, end)) if options.first_time else pl.Series(dtype=pl.Int32)
        return History(earlier, features)

    ties = f"store.adopter_ties('{periods.split}', '{periods.halfway}', {outcome}, {network_key})"
    return Campaign(
        item_id=items[0] if options.each else None,
        at_split=history(periods.start, periods.split),
        at_until=history(periods.newest_start, periods.until),
        early_adopters=_keys(session, adopters(periods.split, periods.halfway)),
        late_adopters=_keys(session, adopters(periods.halfway, periods.until)),
        early_ties=None if network_key is None else session.frame(f"SELECT person_key, contact_key FROM {ties}"),
    )


def _keys(session: Session, source: str) -> pl.Series:
    return session.frame(f"SELECT person_key FROM {source}").to_series()
