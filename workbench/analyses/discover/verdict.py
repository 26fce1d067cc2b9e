"""The answer in words."""

from collections.abc import Iterator, Mapping
from math import ceil
from typing import Any

import numpy as np
import polars as pl

from workbench import words
from workbench.analyses.discover.declaration import GROUPS, Options
from workbench.analyses.discover.read import Judgement, Trial
from workbench.analyses.discover.settings import Settings
from workbench.analyses.discover.watchlist import LISTED, RIVAL
from workbench.analyses.findings import Conclusion, Estimate, Finding
from workbench.analyses.verdicts import Verdict, within_limit
from workbench.stats.intervals import normal_margin
from workbench.words import multiple, whole

Tables = Mapping[str, pl.DataFrame]
Row = dict[str, Any]
_MOST_TOLD = 3
_SMALL_COHORT = 10
_AS_OFTEN = " times as often as all that got that far"
# With fewer flagged items, two lucky swaps can put a bootstrap interval above 0.
_LEAST_FLAGGED = 20


def largest_segments(tables: Tables, most: int) -> list[tuple[str | None, dict[str, pl.DataFrame]]]:
    """The segments with the most items to validate on, each with its own rows of the small tables."""
    sizes = tables["validation"].group_by("item_group").agg(pl.col("items").max())
    names = sizes.sort("items", "item_group", descending=[True, False])["item_group"].head(most)
    small = {table: rows for table, rows in tables.items() if table not in ("people", "groups", "promises")}
    return [
        (name, {table: rows.filter(pl.col("item_group").eq_missing(name)) for table, rows in small.items()})
        for name in names
    ]


def verdict(tables: Tables, settings: Settings, options: Options) -> Verdict:
    """Whether the watchlist beat the plain sort at earlier cut-offs, and what to expect of today's."""
    advice = _advice(tables, settings, options)
    if "backtest" not in tables:
        answer = (
            "The watchlist of new items could not be tested: no earlier date has enough items before it and "
            f"{words.counted(options.horizon_months, 'month')} of purchases after it."
        )
        return within_limit([answer], advice)
    totals, lead = _totals(tables), _lead(tables)
    outcome = {"helps": "beats", "hurts": "loses to", "not_shown": "is not shown to beat"}[lead.against(0)]
    answer = (
        f"The watchlist of new items {outcome} {RIVAL}: {words.counted(totals['hits'], 'hit')} against "
        f"{totals['rival_hits']:,} in {words.counted(tables['backtest'].height, 'earlier list')}, a lead of "
        f"{lead.spelled(whole, is_first=True)}."
    )
    return within_limit([answer], "Watch the items with the most customers instead." if lead.upper < 0 else advice)


def _advice(tables: Tables, settings: Settings, options: Options) -> str:
    if not tables["watchlist"].height:
        return f"Wait for new items: none came since {settings.tail_before(settings.until)}."
    if "promises" not in tables:
        return "Watch those with most customers, since too few went before to give chances."
    listed, promised = tables["promises"]["listed"].sum(), float(tables["promises"]["promised"].sum())
    top = f"top {listed}" if options.by is None else f"top {LISTED} per group"
    hits = f"about {words.counted(round(promised), 'hit')}" if promised >= 0.5 else "no hit"
    return f"Watch today's {top}, and expect {hits} by {settings.due_on}."


def _totals(tables: Tables) -> Row:
    return tables["backtest"].drop("cut_off", "item_group").sum().row(0, named=True)


def _lead(tables: Tables) -> Estimate:
    """The items that only one list held decide it, as in a test of two proportions.

    With h hits among the n such items, the margin is z·√(h·(1 − h/n)), rounded up to whole hits.
    """
    totals = _totals(tables)
    lead = totals["hits"] - totals["rival_hits"]
    hits, items = (
        totals["hits"] + totals["rival_hits"] - 2 * totals["shared_hits"],
        2 * (totals["listed"] - totals["shared"]),
    )
    margin = max(ceil(normal_margin() * (hits * (1 - hits / max(items, 1))) ** 0.5), 1)
    return Estimate(lead, lead - margin, lead + margin)


def watchlist_notes(tables: Tables, settings: Settings) -> Iterator[str]:
    """What the list holds, and how well the earlier ones kept their promises."""
    if young := tables["watchlist"].height:
        yield (
            f"`workbench query watchlist` shows the best of the {words.counted(young, 'item')} born since "
            f"{settings.tail_before(settings.until)}. A hit is in the top {settings.success_percent:g}% of its "
            "category and month of birth."
        )
    if "backtest" in tables:
        totals = _totals(tables)
        yield (
            f"The earlier lists promised {totals['promised']:,.0f} hits among {totals['listed']:,} items, "
            f"and held {totals['hits']:,} of the {totals['successes']:,} that there were."
        )


def signal_notes(tables: Tables, trial: Trial, options: Options) -> Iterator[str]:
    """Whether the discoverers, or any other group, foretell hits."""
    largest, settings = largest_segments(tables, _MOST_TOLD), trial.settings
    if options.by is None:
        yield from _sentences(largest[0][1], options.earliest)
    else:
        yield _across_segments(tables["signals"], options.by)
        yield from (f"Where {options.by} is {name}: {next(_sentences(own, options.earliest))}" for name, own in largest)
    is_success = trial.outcome.is_success[trial.outcome.is_new]
    has_reached = trial.outcome.customers[trial.outcome.is_new] >= options.earliest
    if has_reached.any():
        yield (
            f"The signals are judged on the {has_reached.sum():,} of {words.counted(len(is_success), 'new item')} that "
            f"reached {options.earliest} customers. Of those, {words.percent(is_success[has_reached].mean())} "
            f"succeeded, and of all new items {words.percent(is_success.mean())}."
        )
    yield (
        f"Trained from {settings.train_from}, and tested on items born from {settings.validate_from} "
        f"with purchases until {settings.until}."
    )


def _across_segments(signals: pl.DataFrame, by: str) -> str:
    def count(*names: str) -> int:
        return signals.filter("predicts", pl.col("signal").is_in(names))["item_group"].n_unique()

    return (
        f"Discoverers are shown to predict hits in {count('discoverers')} of the {signals['item_group'].n_unique()} "
        f"groups of items by {by}, and some group of people in {count(*GROUPS)}. "
        f"The pace of early sales alone does in {count('pace')}."
    )


def _sentences(tables: Tables, earliest: int) -> Iterator[str]:
    """One segment's findings, those on the discoverers first."""
    scores = tables["validation"].filter(earliest=earliest).row(0, named=True)
    if not 0 < scores["successes"] < scores["items"]:
        yield (
            f"No signal can be tested: {words.counted(scores['items'], 'new item')} reached {earliest} customers in "
            f"the validation period, and {scores['successes']:,} succeeded."
        )
        yield "Look at fewer first customers, count smaller items, or choose other dates."
        return
    signals = {row["signal"]: row for row in tables["signals"].rows(named=True)}
    discoverers, pace, model = (signals.pop(name) for name in ("discoverers", "pace", "model"))
    gains = {row["signal"]: row for row in tables["comparison"].filter(earliest=earliest).rows(named=True)}
    if discoverers["flagged"]:
        yield (
            f"Discoverers {'predict' if discoverers['predicts'] else 'are not shown to predict'} hits: new items with "
            f"one among their first {earliest} customers succeeded "
            f"{_fold(discoverers, _AS_OFTEN, is_first=True)}. "
            f"Picking as many by the pace of their early sales {_pace_against(discoverers, gains['discoverers'])} "
            f"{_fold(pace)}."
        )
        if discoverers["lower"] > 1 and not discoverers["predicts"]:
            yield "The discoverers' lead could be luck, given the items' cohorts and the number of groups tried."
    else:
        yield (
            f"No discoverer was among the first {earliest} customers of a new item, so they tell nothing. The new "
            f"items that sold fastest at first succeeded {_fold(pace, _AS_OFTEN, is_first=True)}."
        )
    yield _model_against_pace(model, gains["model"])
    if found := [f"{name.replace('_', ' ')} at {_fold(row)}" for name, row in signals.items() if row["predicts"]]:
        yield f"Among other groups of people, these predict: {words.listed(found)}."
    elif signals:
        yield f"No other group of people is shown to predict hits ({len(signals)} tried)."
    if "sweep" in tables:
        varied = tables["sweep"].filter(pl.col("parameter") != "none", signal="discoverers", earliest=earliest)
        if len(folds := varied["fold"].drop_nans()):
            yield (
                f"Over {varied.height} variations of the settings, the discoverers' multiple runs from "
                f"{min(folds):.2f} to {max(folds):.2f}, "
                f"with its interval above 1 in {(varied['lower'].drop_nans() > 1).sum()}."
            )


def _pace_against(discoverers: Row, gain: Row) -> str:
    if gain["upper"] < 0:
        return "does better, at"
    return "does worse, at" if gain["lower"] > 0 and discoverers["flagged"] >= _LEAST_FLAGGED else "gives"


def _model_against_pace(model: Row, gain: Row) -> str:
    opening = f"A model that adds who bought and item traits gives {model['fold']:.2f} times"
    interval = f"a gain of {Estimate.of(gain, 'difference').spelled(multiple, null=0)}"
    if gain["upper"] < 0:
        return f"{opening}, which is worse than pace, with {interval}."
    if model["flagged"] < _LEAST_FLAGGED:
        return f"{opening}, but too few items were flagged to compare it with pace."
    return f"{opening}, which {'beats' if gain['lower'] > 0 else 'is not shown to beat'} pace: {interval}."


def _fold(row: Row, unit: str = " times", *, is_first: bool = False) -> str:
    return Estimate.of(row, "fold").spelled(multiple, unit, is_first=is_first, null=1)


def findings(tables: Tables, options: Options) -> Iterator[Finding]:
    """The watchlist's lead in hits over the sort, and then each signal against its base and against pace."""
    lead = _lead(tables) if "backtest" in tables else Estimate(np.nan)
    yield lead.finding("watchlist_lead", "predicted", RIVAL, lead.against(0))
    signals = tables["signals"]
    if options.by is not None:
        count = signals.filter("predicts", signal="discoverers").height
        yield Estimate(count).finding("groups_predicted", "predicted", "chance", "helps" if count else "not_shown")
        return
    rows = {row["signal"]: row for row in signals.rows(named=True)}
    for signal in ("discoverers", "pace", "model"):
        conclusion: Conclusion = "helps" if rows[signal]["predicts"] else "not_shown"
        base = f"new items that reached {options.earliest} customers"
        yield Estimate.of(rows[signal], "fold").finding(f"{signal}_lift", "predicted", base, conclusion)
    for row in tables["comparison"].filter(earliest=options.earliest).rows(named=True):
        gain = Estimate.of(row, "difference")
        is_testable = rows[row["signal"]]["flagged"] >= _LEAST_FLAGGED or gain.upper < 0
        yield gain.finding(
            f"{row['signal']}_gain", "predicted", "pace", gain.against(0) if is_testable else "not_shown"
        )


def small_cohorts(outcome: Judgement) -> Iterator[str]:
    """In a small cohort success comes easily: the best of three is in the top tenth."""
    counted = outcome.is_new & outcome.is_counted
    sizes = outcome.cohort_size[counted][np.unique(outcome.cohort[counted], return_index=True)[1]]
    if 2 * (sizes < _SMALL_COHORT).sum() > len(sizes):
        yield (
            f"Most categories launch under {_SMALL_COHORT} items a month, where success comes easily: "
            f"{outcome.is_success[counted].mean():.0%} of the items with enough customers to count succeeded."
        )
