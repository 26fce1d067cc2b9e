"""Reads the items of a launch forecast: their openings, traits and searches before release."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from workbench import words
from workbench.analyses.forecast import study as studies
from workbench.analyses.forecast.options import LaunchOptions
from workbench.analyses.forecast.study import HOW_TO_MATCH, SEARCH_ARGUMENTS, Study
from workbench.analyses.shared.choosing import choose_some
from workbench.errors import DataError
from workbench.stats.arrays import Floats
from workbench.store.quoting import identifier
from workbench.store.session import Session
from workbench.store.traits import trait_types

MOST_LEVELS = 50


@dataclass(frozen=True)
class Launches:
    # In order of release: item_id, period (the release), value (null until reported), and segment with --by.
    items: pl.DataFrame
    # Each trait as items × columns, one column per level for text, with NaN where it is missing.
    traits: dict[str, Floats]
    # For each lead, ln(1 + volume) per item.
    volumes: dict[int, Floats]
    # The items' numeric columns that the baseline was not given.
    unused_traits: list[str]


def read_launches(session: Session, options: LaunchOptions, study: Study) -> Launches:
    types, traits = trait_types(session, "items"), list(dict.fromkeys((*options.traits, *options.log_traits)))
    choose_some("column of items", [*traits, *([] if options.by is None else [options.by])], list(types))
    columns = [f"{_as_feature(trait, types[trait])} AS trait_{place}" for place, trait in enumerate(traits)]
    if options.by is not None:
        columns.append(f"coalesce(items.{identifier(options.by)}::VARCHAR, '(none)') AS segment")
    items = session.frame(
        f"""WITH openings AS (
            SELECT item_id, arg_min(value, period) AS value, count(*) AS figures
            FROM outcomes WHERE series = ? GROUP BY ALL
        ), reported AS (
            SELECT items.category, items.released_on FROM items SEMI JOIN openings USING (item_id)
        )
        SELECT {", ".join(["item_id", "items.released_on AS period", "openings.value", "openings.figures", *columns])}
        FROM openings FULL JOIN items USING (item_id)
        WHERE openings.value IS NOT NULL OR (
            items.released_on >= (SELECT max(released_on) FROM reported)
            AND EXISTS (FROM reported WHERE reported.category IS NOT DISTINCT FROM items.category)
        )
        ORDER BY 2, 1""",
        [study.series],
    )
    items = _dated(items, options, study)
    encoded = {
        trait: _encode(trait, items[f"trait_{place}"], items["item_id"], is_logged=trait in options.log_traits)
        for place, trait in enumerate(traits)
    }
    kept = items.select("item_id", "period", "value", *([] if options.by is None else ["segment"]))
    unused = [name for name, type_ in types.items() if type_ in ("BIGINT", "DOUBLE") and name not in traits]
    return Launches(kept, encoded, _read_volumes(session, options, kept), unused)


def _as_feature(trait: str, type_: str) -> str:
    column = f"items.{identifier(trait)}"
    if type_ in ("DATE", "TIMESTAMP"):
        return f"epoch({column})"
    return column if type_ == "VARCHAR" else f"{column}::DOUBLE"


def _dated(items: pl.DataFrame, options: LaunchOptions, study: Study) -> pl.DataFrame:
    dated = items.drop_nulls("period")
    if dated.is_empty():
        raise DataError(
            f"No outcome of the series {study.series!r} belongs to an item with a release date. Import outcomes with "
            "an item_id, and items with released_on. For a series over time, use `forecast series`."
        )
    if undated := items.height - dated.height:
        study.caveats.append(f"{words.counted(undated, 'item')} had no release date and went untested.")
    if (dated["figures"] > 1).any():
        study.caveats.append("Where an item has outcomes for several periods, its first is forecast.")
    if (bad := dated.filter(pl.col("value") + options.log_shift <= 0).sort("value", "item_id")).height:
        item, value = bad["item_id"][0], bad["value"][0]
        raise DataError(
            f"The outcome of item {item!r} is {value:g}, which has no logarithm. Add --log-shift {1 - value:g}."
        )
    return dated


def _encode(trait: str, values: pl.Series, item_ids: pl.Series, *, is_logged: bool) -> Floats:
    if values.is_null().all():
        raise DataError(f"The trait {trait!r} is empty for all these items. Import it, or leave it out.")
    if values.dtype != pl.String:
        if is_logged and len(bad := item_ids.filter(values <= 0)):
            raise DataError(
                f"The trait {trait!r} is 0 or less for item {bad[0]!r}, and has no logarithm. "
                "Correct it, or move it from --log-traits to --traits."
            )
        return (values.log() if is_logged else values).to_numpy()[:, None]
    levels = values.drop_nulls().unique().sort()
    if is_logged or len(levels) > MOST_LEVELS:
        problem = "has no logarithm" if is_logged else f"has {len(levels):,} values, where the limit is {MOST_LEVELS}"
        raise DataError(
            f"The trait {trait!r} is text, such as {levels[-1]!r}, and {problem}. "
            "Import it as numbers, or leave it out."
        )
    return np.column_stack([(values == level).cast(pl.Float64).to_numpy() for level in levels])


def _read_volumes(session: Session, options: LaunchOptions, items: pl.DataFrame) -> dict[int, Floats]:
    volumes = session.frame(
        f"FROM pre_release_volume($leads, {SEARCH_ARGUMENTS})",
        studies.search_bindings(options) | {"leads": list(options.lead)},
    ).join(items, "item_id", how="semi")
    studies.require_one_source(volumes, "item_id", "lead")
    if volumes.is_empty():
        raise DataError(f"No item has searches for seven days in a row before its release. {HOW_TO_MATCH}")
    if len(negative := volumes.filter(pl.col("volume") < 0)["item_id"].sort()):
        raise DataError(f"Item {negative[0]!r} has a negative volume, which has no logarithm. Import counts instead.")
    return {
        lead: items.join(volumes.filter(lead=lead), "item_id", "left", maintain_order="left")["volume"]
        .log1p()
        .to_numpy()
        for lead in sorted(options.lead)
    }
