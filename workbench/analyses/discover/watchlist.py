"""Ranks the youngest items, and does the same at earlier cut-offs to count its hits against a plain sort's."""

import numpy as np
import polars as pl

from workbench import words
from workbench.analyses.discover.chances import Prospects, prospects
from workbench.analyses.discover.declaration import Options
from workbench.analyses.discover.groups import Groups
from workbench.analyses.discover.read import Inputs
from workbench.analyses.discover.settings import RECENT_DAYS
from workbench.analyses.discover.snapshots import BUYERS, DISCOVERERS, TRAITS, Snapshot, Snapshots, successes
from workbench.analyses.promises import Promise
from workbench.stats.arrays import Floats

# The top of the list that is judged.
LISTED = 20
RIVAL = "a sort by customers so far"
_MOST_BACKTESTS = 12
# The least change in the logarithm of expected new customers that a reason mentions.
_NOTABLE = 0.1


def watchlist_tables(inputs: Inputs, options: Options, groups: Groups) -> dict[str, pl.DataFrame]:
    """One segment's watchlist with its promise, and the lists of earlier cut-offs with their outcomes."""
    settings, snapshots = inputs.trial.settings, Snapshots(inputs, groups, options.earliest)

    def forecast(months: int) -> tuple[Snapshot, Prospects | None]:
        now, past = snapshots.by_month[months], snapshots.by_month[months + options.horizon_months :]
        return now, prospects(past, now, snapshots.coding, options)

    now, found = forecast(0)
    reasons = _reasons(now, found, snapshots.coding.names, options.earliest)
    watchlist = _ranked(inputs, now, found, reason=pl.Series(reasons, dtype=pl.String))
    tables = {"watchlist": watchlist}
    if found and watchlist.height:
        top = watchlist.head(LISTED)
        promise = Promise(
            list=inputs.segments[groups.segment],
            starts_on=inputs.unseen_from,
            due_on=settings.due_on,
            listed=top.height,
            promised=float(top["chance"].sum()),
            rival=RIVAL,
        )
        tables["promises"] = pl.DataFrame([vars(promise)])

    # A tail apart, so that no item is counted twice. Before validation, buyers' records would know the outcome.
    months = range(options.horizon_months, len(settings.cut_offs), options.tail_months)
    tested = [each for each in months if settings.cut_offs[each] >= settings.validate_from][:_MOST_BACKTESTS]
    lists = [
        _ranked(inputs, then, found, is_hit=_hits(then, options)).with_columns(cut_off=pl.lit(then.cut_off))
        for then, found in map(forecast, reversed(tested))
        if found and len(then.rows)
    ]
    if lists:
        tables["past_watchlists"] = pl.concat(lists).drop("name", "category", "born_at", "expected_customers")
        tables["backtest"] = _backtest(tables["past_watchlists"])
    return tables


def _ranked(inputs: Inputs, now: Snapshot, found: Prospects | None, **columns: pl.Series) -> pl.DataFrame:
    """By chance, then by expected customers, then as the sort has them. Without chances it is the sort."""
    unknown = pl.lit(None, pl.Float64)
    return (
        inputs.launches.items[now.rows]
        .drop("segment")
        .with_columns(
            chance=found.chance if found else unknown,
            expected_customers=found.expected_customers if found else unknown,
            customers=now.customers,
            age_days=now.age.astype(int),
            **columns,
        )
        .with_columns(rival_rank=pl.col("customers").rank("ordinal", descending=True))
        .sort("chance", "expected_customers", "rival_rank", descending=[True, True, False])
        .with_row_index("rank", 1)
    )


def _hits(then: Snapshot, options: Options) -> pl.Series:
    assert then.later is not None
    is_hit = np.zeros(len(then.rows), bool)
    for cohort in then.cohorts:
        is_hit[cohort] = successes(then.later[None, cohort], options.min_customers, options.success_percent)[0]
    return pl.Series(is_hit)


def _backtest(lists: pl.DataFrame) -> pl.DataFrame:
    is_listed, is_hit = pl.col("rank") <= LISTED, pl.col("is_hit")
    return lists.group_by("cut_off", maintain_order=True).agg(
        items=pl.len(),
        successes=is_hit.sum(),
        listed=is_listed.sum(),
        promised=pl.col("chance").filter(is_listed).sum().round(6),
        hits=(is_hit & is_listed).sum(),
        rival_hits=(is_hit & (pl.col("rival_rank") <= LISTED)).sum(),
        shared=(is_listed & (pl.col("rival_rank") <= LISTED)).sum(),
        shared_hits=(is_hit & is_listed & (pl.col("rival_rank") <= LISTED)).sum(),
    )


def _reasons(now: Snapshot, found: Prospects | None, trait_names: list[str], earliest: int) -> list[str]:
    cohorts = pl.DataFrame({"cohort": now.cohort, "rate": now.rate})
    standings = cohorts.select(pl.col("rate").rank("min", descending=True).over("cohort"), pl.len().over("cohort"))
    reasons = []
    for row, (place, size) in enumerate(standings.iter_rows()):
        customers, age = int(now.customers[row]), max(round(now.age[row]), 1)
        sales = f"{words.counted(customers, 'customer')} in {words.counted(age, 'day')}"
        if age > RECENT_DAYS.days:
            sales += f", {now.recent[row]:,} in the last {RECENT_DAYS.days}"
        clauses = [sales, f"number {place:,} by pace of {size:,} in its cohort" if size > 1 else "alone in its cohort"]
        if found:
            clauses += _other_causes(found.parts[row], int(now.discoverers[row]), min(customers, earliest), trait_names)
        reasons.append("; ".join(clauses))
    return reasons


def _other_causes(parts: Floats, discoverers: int, seen: int, trait_names: list[str]) -> list[str]:
    clauses, effects = [], dict.fromkeys(trait_names, 0.0)
    if discoverers and parts[DISCOVERERS] > _NOTABLE:
        clauses.append(f"{words.counted(discoverers, 'discoverer')} among its first {seen}")
    elif abs(buyers := parts[BUYERS].sum()) > _NOTABLE:
        clauses.append(f"its first buyers' record counts {'for' if buyers > 0 else 'against'} it")
    for name, part in zip(trait_names, parts[TRAITS].tolist(), strict=True):
        effects[name] += part
    # An item shares its category with all that it competes with.
    return clauses + [
        f"its {name} counts {'for' if effect > 0 else 'against'} it"
        for name, effect in effects.items()
        if abs(effect) > _NOTABLE and name != "category"
    ]
