"""The answer in words."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import polars as pl

from workbench import words
from workbench.analyses.discover.declaration import Options
from workbench.analyses.discover.groups import GROUPS
from workbench.analyses.discover.inputs import Judgement
from workbench.analyses.discover.settings import Settings

Tables = Mapping[str, pl.DataFrame]
_MOST_TOLD = 3
_SMALL_COHORT = 10
# With fewer flagged items, two lucky swaps can put a bootstrap interval above 0.
_LEAST_FLAGGED = 20


def largest_segments(tables: Tables, most: int) -> list[tuple[str | None, dict[str, pl.DataFrame]]]:
    """The segments with the most items to validate on, each with its own rows of the small tables."""
    sizes = tables["validation"].group_by("item_group").agg(pl.col("items").max())
    names = sizes.sort("items", "item_group", descending=[True, False])["item_group"].head(most)
    small = {table: rows for table, rows in tables.items() if table not in ("people", "groups")}
    return [
        (name, {table: rows.filter(pl.col("item_group").eq_missing(name)) for table, rows in small.items()})
        for name in names
    ]


def verdict(tables: Tables, settings: Settings, options: Options, notes: list[str]) -> str:
    sentences = []
    for name, own in largest_segments(tables, _MOST_TOLD):
        sentences += [f"Where {options.by} is {name}:"] * (name is not None) + list(_segment(own, options))
    if (count := tables["signals"]["item_group"].n_unique()) > _MOST_TOLD:
        found = tables["signals"].filter("predicts", pl.col("signal").is_in(list(GROUPS)))["item_group"].n_unique()
        sentences.append(f"Of all {count} groups of items, {found} have a group of people that predicts.")
    if "watchlist" in tables and tables["watchlist"].height:
        young = words.counted(tables["watchlist"].height, "item")
        sentences.append(f"The watchlist ranks the {young} born since {settings.tail_before(settings.until)}.")
    sentences.append(
        f"Trained from {settings.train_from}, and tested on items born from {settings.validate_from} "
        f"with purchases until {settings.until}."
    )
    return " ".join([*sentences, *notes])


def _segment(tables: Tables, options: Options) -> Iterator[str]:
    earliest = options.earliest
    scores = tables["validation"].filter(earliest=earliest).row(0, named=True)
    if not 0 < scores["successes"] < scores["items"]:
        yield (
            f"No signal can be tested: {words.counted(scores['items'], 'new item')} reached {earliest} customers in "
            f"the validation period, and {scores['successes']:,} succeeded. "
            "Lower --earliest and --min-customers, or choose other dates."
        )
        return
    signals = {row["signal"]: row for row in tables["signals"].rows(named=True)}
    discoverers, pace, model = (signals.pop(name) for name in ("discoverers", "pace", "model"))
    among = f"new items with one among their first {earliest} customers succeeded"
    if not discoverers["flagged"]:
        yield f"No discoverer was among the first {earliest} customers of a new item, so they tell nothing."
    elif discoverers["predicts"]:
        yield f"Discoverers predict hits: {among} {_fold(discoverers, ' as often as all new items')}."
    else:
        yield f"Discoverers are not shown to predict hits: {among} {_fold(discoverers, ' as often as all new items')}."
        if discoverers["lower"] > 1:
            yield "That could be luck, given the items' cohorts and the number of groups tried."
    found = [f"{name.replace('_', ' ')} at {_fold(row)}" for name, row in signals.items() if row["predicts"]]
    if found:
        yield f"Among other groups, these predict: {words.listed(found)}."
    else:
        yield f"No other group is shown to ({len(signals)} tried)."

    gain = tables["comparison"].filter(signal="model", earliest=earliest).row(0, named=True)
    interval = f"{gain['difference']:+.2f}, {gain['lower']:+.2f} to {gain['upper']:+.2f}"
    baseline = f"Picking {'as many' if discoverers['flagged'] else 'the top'} items by pace alone gives {_fold(pace)}"
    blend = "a model that adds who bought and item traits"
    if model["flagged"] < _LEAST_FLAGGED and not gain["upper"] < 0:
        yield f"{baseline}; {blend} gives {model['fold']:.2f}×, but too few items were flagged to compare the two."
    elif gain["lower"] > 0:
        yield f"{baseline}, and {blend} beats it with {model['fold']:.2f}× ({interval})."
    elif gain["upper"] < 0:
        yield f"{baseline}; {blend} does worse, at {model['fold']:.2f}× ({interval}), so the watchlist uses pace alone."
    else:
        yield f"{baseline}; {blend} gives {model['fold']:.2f}×, no clear difference ({interval})."
    if "sweep" in tables:
        varied = tables["sweep"].filter(pl.col("parameter") != "none", signal="discoverers", earliest=earliest)
        if len(folds := varied["fold"].drop_nans()):
            yield (
                f"Over {varied.height} variations of the settings, the discoverers' fold runs from {min(folds):.2f} "
                f"to {max(folds):.2f}, with its interval above 1 in {(varied['lower'].drop_nans() > 1).sum()}."
            )


def _fold(row: dict[str, Any], against: str = "") -> str:
    return f"{row['fold']:.2f}×{against} ({'95% interval ' * bool(against)}{row['lower']:.2f} to {row['upper']:.2f})"


def small_cohorts(outcome: Judgement) -> Iterator[str]:
    """In a small cohort success comes easily: the best of three is in the top tenth."""
    counted = outcome.is_new & outcome.is_counted
    sizes = outcome.cohort_size[counted][np.unique(outcome.cohort[counted], return_index=True)[1]]
    if 2 * (sizes < _SMALL_COHORT).sum() > len(sizes):
        yield (
            f"Most cohorts have under {_SMALL_COHORT} items, where success comes easily: "
            f"the base rate is {outcome.is_success[counted].mean():.0%}."
        )
