"""Validates each segment of the items, and gathers the tables."""

from collections import defaultdict
from functools import partial

import numpy as np
import polars as pl

from workbench import words
from workbench.analyses.declaration import Result
from workbench.analyses.discover import profiles
from workbench.analyses.discover.charts import charts
from workbench.analyses.discover.declaration import Options
from workbench.analyses.discover.groups import Groups
from workbench.analyses.discover.read import Inputs
from workbench.analyses.discover.settings import WINDOWS
from workbench.analyses.discover.validation import Validation
from workbench.analyses.discover.verdict import findings, signal_notes, small_cohorts, verdict, watchlist_notes
from workbench.analyses.discover.watchlist import watchlist_tables
from workbench.errors import DataError
from workbench.parallel import map_tasks
from workbench.stats.arrays import random_stream
from workbench.stats.hypothesis_tests import holm

_MAIN_WINDOWS = (5, 10, 20, 30)


def compute(inputs: Inputs, options: Options) -> Result:
    """The watchlist with its backtest, and the test of each signal."""
    parts: dict[str, list[pl.DataFrame]] = defaultdict(list)
    members, skipped = {}, []
    for segment, name in enumerate(inputs.segments):
        if not (inputs.trial.training.records["segment"] == segment).any():
            skipped.append(str(name))
            continue
        groups = Groups(inputs.trial, segment, len(inputs.person_ids))
        members[name] = groups.members
        steps = [partial(each, inputs, options, groups) for each in (watchlist_tables, _item_tables, _people_tables)]
        for found in map_tasks(lambda step: step(), steps):
            for table, rows in found.items():
                parts[table].append(
                    rows if table == "promises" else rows.with_columns(item_group=pl.lit(name, pl.String))
                )
    settings = inputs.trial.settings
    if not members:
        raise DataError(
            f"Nobody bought an item with {words.counted(options.min_customers, 'customer')} between "
            f"{settings.train_from} and {settings.tail_before(settings.validate_from)}, so there is nothing to learn "
            "from. Lower --min-customers, or move --train-from and --validate-from to where the purchases are."
        )
    tables = {table: pl.concat(frames) for table, frames in parts.items()}
    tables["signals"] = _judged(tables["signals"])
    tables["overlap"] = profiles.overlap_table(members)
    notes = [
        *watchlist_notes(tables, settings),
        *small_cohorts(inputs.trial.outcome),
        *signal_notes(tables, inputs.trial, options),
        *inputs.notes,
    ]
    if skipped:
        notes.append(f"Left out, with no item that counts in training: {words.listed(skipped)}.")
    said, claims = verdict(tables, settings, options), list(findings(tables, options))
    return Result(said.answer, claims, tables, charts(tables), options.by, notes, advice=said.advice)


def _item_tables(inputs: Inputs, options: Options, groups: Groups) -> dict[str, pl.DataFrame]:
    validation = Validation(inputs, groups, [*WINDOWS, options.earliest])
    segment, windows = groups.segment, sorted({*_MAIN_WINDOWS, options.earliest})
    scores, comparison = validation.scores(), validation.comparison(windows, options.random_seed)
    is_chosen = pl.col("earliest") == options.earliest
    p_values = validation.p_values(options.earliest)
    tables = {
        "signals": scores.filter(is_chosen)
        .select("signal", "flagged", "hits", "fold", "lower", "upper")
        .with_columns(p_value=pl.col("signal").replace_strict(p_values, default=None, return_dtype=pl.Float64)),
        "validation": scores,
        "comparison": comparison,
        "pairs": validation.pairs(),
    }
    if options.sweep:
        tables["sweep"] = pl.concat(
            Validation(inputs, Groups(trial, segment, len(inputs.person_ids)), windows)
            .scores()
            .with_columns(parameter=pl.lit(parameter), value=pl.lit(value, pl.String))
            for (parameter, value), trial in [(("none", None), inputs.trial), *inputs.sweep.items()]
        )
    return tables


def _people_tables(inputs: Inputs, options: Options, groups: Groups) -> dict[str, pl.DataFrame]:
    people = profiles.people_table(groups, inputs.person_ids)
    random = random_stream(options.random_seed, "null", str(inputs.segments[groups.segment]))
    return {
        "people": people,
        "groups": profiles.members_table(groups, inputs.person_ids),
        "bootstrap": profiles.bootstrap_table(groups.records, people["surprisal"], options.repeats, random),
        "profiles": profiles.profiles_table(groups, inputs.people_traits),
    }


def _judged(signals: pl.DataFrame) -> pl.DataFrame:
    """Allow for every group that flagged anything, in every segment, having been tried."""
    p_values = signals["p_value"].to_numpy(writable=True)
    is_tried = ~np.isnan(p_values) & (signals["flagged"].to_numpy() > 0)
    p_values[is_tried] = holm(p_values[is_tried])
    return signals.with_columns(p_value=p_values, predicts=(signals["lower"].to_numpy() > 1) & ~(p_values >= 0.05))
