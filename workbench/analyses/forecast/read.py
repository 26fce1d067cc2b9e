"""Reads what every kind of forecast needs, and the launches and charts. Series are in `series_read`."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from datetime import date
from typing import Any

import duckdb
import polars as pl

from workbench import words
from workbench.analyses.forecast.declaration import ChartOptions, Common, LaunchOptions
from workbench.analyses.forecast.timeline import Timeline
from workbench.data import Session
from workbench.data.as_of import as_of
from workbench.data.choosing import choose_one, choose_some
from workbench.data.periods import resolve_date
from workbench.data.series import SERIES_NAMES, last_period, read_revisions
from workbench.data.traits import Levels, choose_traits, indicators, read_traits, trait_types
from workbench.errors import DataError, UsageError
from workbench.stats.arrays import Floats
from workbench.store.quoting import identifier

# The arguments that the macros on searches share, for `search_bindings`.
SEARCH_ARGUMENTS = "queries := $queries, url_pattern := $url_pattern, title := $title"
HOW_TO_MATCH = "Import searches with an item_id, or give them to items with --url-pattern or --title."
_MOST_MATCHES = 10_000

MOST_LEVELS = 50


@dataclass
class Study:
    """What the kinds share: the series' name, and what reading it turned up."""

    series: str
    # The day that the run replays.
    as_of: date | None = None
    tables: dict[str, pl.DataFrame] = field(default_factory=dict)
    # Notes on what was left out or assumed.
    caveats: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Launches:
    """The items to test or forecast, with their traits and searches."""

    # In order of release: item_id, period (the release), value (null until reported), and segment with --by.
    items: pl.DataFrame
    # Each trait as items × columns, one column per level for text, with NaN where it is missing.
    traits: dict[str, Floats]
    # For each lead, ln(1 + volume) per item.
    volumes: dict[int, Floats]
    # Where the baseline was given no traits, the items' columns that it could have had.
    unused_traits: list[str]


@dataclass(frozen=True)
class Entries:
    """The entries of every chart."""

    study: Study
    timeline: Timeline
    # For each horizon, a row per item and chart, in order of time: item_id, rank, search_now, search_before, and the
    # period and outcome to forecast. The outcome is null where that chart is not known.
    rows: dict[int, pl.DataFrame]


@contextmanager
def open_study(session: Session, options: Common, kind: str, regressors: tuple[str, ...] = ()) -> Iterator[Study]:
    """Choose the series. With --as-of, the block sees the file as it stood on that day."""
    session.depend_on("query_logs", "items")
    known = [name for name in session.column(SERIES_NAMES) if name not in regressors or name == options.series]
    study = Study(choose_one("series", "--series", options.series, known))
    if options.as_of:
        study.as_of = session.inputs.dates["as_of"] = resolve_date(options.as_of, last_period(session, study.series))
        study.caveats.append(f"This run saw only what was known by {study.as_of}.")
    with as_of(session, study.as_of) if study.as_of else nullcontext():
        if study.as_of and study.series not in session.column(SERIES_NAMES):
            raise DataError(f"No figure of {study.series!r} was known by {study.as_of}. Give a later --as-of.")
        require_terms(session, options.query)
        if options.url_pattern is not None or options.title is not None:
            _read_matches(session, options, study)
        _read_record(session, f"forecast {kind}", study)
        yield study


def search_bindings(options: Common) -> dict[str, Any]:
    """The values for `SEARCH_ARGUMENTS`."""
    return {"queries": list(options.query) or None, "url_pattern": options.url_pattern, "title": options.title}


def require_terms(session: Session, terms: tuple[str, ...]) -> None:
    """Refuse a term that is not stored."""
    stored = "SELECT DISTINCT query FROM query_logs WHERE query"
    if terms and len(session.rows(f"{stored} IN (SELECT unnest(?))", [list(terms)])) < len(terms):
        choose_some("search term", terms, session.column(f"{stored} IS NOT NULL ORDER BY query"))


def require_one_source(volumes: pl.DataFrame, *key: str) -> None:
    """Refuse volumes that are stored at two frequencies."""
    if volumes["frequency"].n_unique() > 1 and (twice := volumes.filter(pl.len().over(key) > 1).sort(key)).height:
        first = twice.row(0, named=True)
        raise stored_twice(first.get("query") or first["item_id"] or "all terms")


def stored_twice(name: str) -> DataError:
    """The two may be one count, or on two scales, so neither a sum nor a choice is safe."""
    return DataError(
        f"The searches for {name!r} are stored in two ways over the same time, such as by day and by week. "
        "Keep one with --query, or undo an import: see `workbench imports`."
    )


def _read_matches(session: Session, options: Common, study: Study) -> None:
    if options.title is not None:
        choose_some("column of items", [options.title], ["item_id", *trait_types(session, "items")])
    if options.url_pattern is not None:
        _require_pattern(session, options.url_pattern)
    matches = session.frame(
        f"""SELECT *, count(item_id) OVER () AS matched, count(*) OVER () AS searches
        FROM query_matches(url_pattern := ?, title := ?) ORDER BY volume DESC, query, url LIMIT {_MOST_MATCHES}""",
        [options.url_pattern, options.title],
    )
    study.tables["matches"] = matches.drop("matched", "searches")
    matched, searches = matches.select("matched", "searches").row(0) if matches.height else (0, 0)
    study.caveats.append(f"{matched:,} of {searches:,} distinct searches went to an item. `--show matches` lists them.")


def _require_pattern(session: Session, pattern: str) -> None:
    example = "Put the item's id in brackets, as in 'imdb.com/title/(tt[0-9]+)'."
    try:
        session.value("SELECT regexp_matches('', ?)", [pattern])
    except duckdb.Error as error:
        raise UsageError(f"--url-pattern is not a regular expression ({error}). {example}") from None
    if "(" not in pattern:
        raise UsageError(f"--url-pattern does not say where the item's id is. {example}")


def _read_record(session: Session, command: str, study: Study) -> None:
    bindings: dict[str, object] = {"command": command, "series": study.series}
    # Scoring reads every outcome, so look first whether any can have arrived.
    if session.value(
        """SELECT min(period) <= $last OR (count(*) > 0 AND $command = 'forecast launch')
        FROM results.forecast_next JOIN runs USING (run_id) WHERE command = $command AND subject = $series""",
        bindings | {"last": last_period(session, study.series)},
    ):
        study.tables["record"] = session.frame(
            """SELECT run_id AS made_by, item_id, period, lead, model, forecast, lower, upper, actual, is_covered
            FROM forecast_record WHERE command = $command AND series = $series AND is_recommended
            QUALIFY run_id = max(run_id) OVER (PARTITION BY item_id, period) ORDER BY period, item_id""",
            bindings,
        )


def read_launch(session: Session, options: LaunchOptions) -> tuple[Study, Launches]:
    """What `forecast launch` needs."""
    with open_study(session, options, "launch") as study:
        return study, _read_launches(session, options, study)


def _read_launches(session: Session, options: LaunchOptions, study: Study) -> Launches:
    traits = choose_traits(session, "items", options.traits)
    logged = choose_traits(session, "items", options.log_traits)
    traits = list(dict.fromkeys((*traits, *logged)))
    by = choose_traits(session, "items", [] if options.by is None else [options.by])
    columns = [f"coalesce(items.{identifier(name)}::VARCHAR, '(none)') AS segment" for name in by]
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
        trait: _encode(trait, values, items["item_id"], is_logged=trait in logged)
        for trait, values in read_traits(session, "items", traits, items["item_id"]).items()
    }
    kept = items.select("item_id", "period", "value", *([] if options.by is None else ["segment"]))
    unused = [] if traits else _usable_traits(session, kept.drop_nulls("value")["item_id"], [*by, "released_on"])
    return Launches(kept, encoded, _read_launch_volumes(session, options, kept), unused)


def _usable_traits(session: Session, item_ids: pl.Series, apart_from: list[str]) -> list[str]:
    """The columns on which these items differ: numbers, and then text whose values recur, unlike a title's."""
    names = [name for name in trait_types(session, "items") if name not in apart_from]
    numbers, texts = [], []
    for name, values in read_traits(session, "items", names, item_ids).items():
        distinct = values.drop_nulls().n_unique()
        if distinct > 1 and values.dtype != pl.String:
            numbers.append(name)
        elif 1 < distinct <= min(MOST_LEVELS, values.count() / 2):
            texts.append(name)
    return [*numbers, *texts]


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
    levels = sorted(Levels.of(values).kept)
    if is_logged or len(levels) > MOST_LEVELS:
        problem = "has no logarithm" if is_logged else f"has {len(levels):,} values, where the limit is {MOST_LEVELS}"
        raise DataError(
            f"The trait {trait!r} is text, such as {levels[-1]!r}, and {problem}. "
            "Import it as numbers, or leave it out."
        )
    return indicators(values, levels)


def _read_launch_volumes(session: Session, options: LaunchOptions, items: pl.DataFrame) -> dict[int, Floats]:
    volumes = session.frame(
        f"FROM pre_release_volume($leads, {SEARCH_ARGUMENTS})",
        search_bindings(options) | {"leads": list(options.lead)},
    ).join(items, "item_id", how="semi")
    require_one_source(volumes, "item_id", "lead")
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


def read_chart(session: Session, options: ChartOptions) -> Entries:
    """What `forecast chart` needs."""
    with open_study(session, options, "chart") as study:
        timeline = _read_chart_timeline(session, study)
        timeline.record_dates(session, options)
        rows = {horizon: _read_ranks(session, options, study, timeline, horizon) for horizon in sorted(options.horizon)}
        return Entries(study, timeline, rows)


def _read_chart_timeline(session: Session, study: Study) -> Timeline:
    stored = read_revisions(session, study.series)
    if stored["item_id"].has_nulls() or ((stored["value"] < 1) | (stored["value"] % 0.5 != 0)).any():
        raise DataError(
            f"The series {study.series!r} is not a chart, where every row has an item_id, and a rank of 1 or more "
            "as its value. For amounts, use `forecast series`."
        )
    if stored["known_at"].is_not_null().any():
        study.caveats.append("The test used final ranks, although revisions are stored.")
    return Timeline.of(study.series, stored)


def _read_ranks(
    session: Session, options: ChartOptions, study: Study, timeline: Timeline, horizon: int
) -> pl.DataFrame:
    bindings = search_bindings(options) | {"series": study.series, "first": timeline.first}
    rows = session.frame(
        f"""WITH searched AS (
            SELECT item_id, period, count(*) > count(DISTINCT shift) AS is_doubled,
                any_value(search_rank) FILTER (shift = {options.delay}) AS search_now,
                any_value(search_rank) FILTER (shift < {options.delay}) AS search_before
            FROM search_ranks($series, '{timeline.frequency}', $first, shifts := [{options.delay}, {options.delay - 1}],
                {SEARCH_ARGUMENTS})
            GROUP BY ALL
        ), charts AS (
            SELECT period AS lagged_period, max(value) + 1 AS off_chart
            FROM outcomes WHERE series = $series GROUP BY ALL
        )
        SELECT item_id, lagged_period AS period, value AS rank, search_now, search_before, is_doubled,
            coalesce(lagged_value, off_chart) AS outcome
        FROM outcome_lags($series, [{-options.delay - horizon}])
        LEFT JOIN searched USING (item_id, period) LEFT JOIN charts USING (lagged_period)
        ORDER BY lagged_period, item_id""",
        bindings,
    )
    if len(doubled := rows.filter("is_doubled")["item_id"]):
        raise stored_twice(doubled[0])
    return rows
