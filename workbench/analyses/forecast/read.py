"""Reads what each kind of forecast needs: the series, its searches, and earlier runs' record."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any

import duckdb
import numpy as np
import polars as pl

from workbench import words
from workbench.analyses.forecast.declaration import ChartOptions, Common, LaunchOptions, SeriesOptions
from workbench.analyses.forecast.timeline import Timeline
from workbench.data import Session
from workbench.data.choosing import choose_one, choose_some
from workbench.data.series import SERIES_NAMES, last_period, read_revisions
from workbench.data.traits import Levels, choose_traits, indicators, read_traits, trait_types
from workbench.errors import DataError, UsageError
from workbench.stats.arrays import Floats, Integers
from workbench.store.quoting import identifier

# The arguments that the macros on searches share, for `search_bindings`.
SEARCH_ARGUMENTS = "queries := $queries, url_pattern := $url_pattern, title := $title"
HOW_TO_MATCH = "Import searches with an item_id, or give them to items with --url-pattern or --title."
_MOST_MATCHES = 10_000

MOST_CELLS = 100_000_000
MOST_TERMS = 2000
UNNAMED = "all searches"

MOST_LEVELS = 50


@dataclass
class Study:
    series: str
    tables: dict[str, pl.DataFrame] = field(default_factory=dict)
    # Notes on what was left out or assumed.
    caveats: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Panel:
    timeline: Timeline
    # One null for a series without items.
    item_ids: pl.Series
    # Items × periods, at the newest revision, with NaN for gaps and for the periods to forecast.
    values: Floats
    # Every figure, as line, number, value and known_at, in the order in which they became known. None without dates.
    history: pl.DataFrame | None
    terms: list[str]
    # Terms × items × periods. The middle axis has length 1 where all items share the terms.
    volumes: Floats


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


@dataclass(frozen=True)
class Entries:
    study: Study
    timeline: Timeline
    # One per item and chart, in order of time: item_id, rank, search_now, search_before, and the period and outcome
    # to forecast. The outcome is null where that chart is not known.
    rows: pl.DataFrame


def open_study(session: Session, options: Common, kind: str) -> Study:
    session.depend_on("query_logs", "items")
    known = session.column(SERIES_NAMES)
    study = Study(choose_one("series", "--series", options.series, known))
    require_terms(session, options.query)
    if options.url_pattern is not None or options.title is not None:
        _read_matches(session, options, study)
    _read_record(session, f"forecast {kind}", study)
    return study


def search_bindings(options: Common) -> dict[str, Any]:
    return {"queries": list(options.query) or None, "url_pattern": options.url_pattern, "title": options.title}


def require_terms(session: Session, terms: tuple[str, ...]) -> None:
    stored = "SELECT DISTINCT query FROM query_logs WHERE query"
    if terms and len(session.rows(f"{stored} IN (SELECT unnest(?))", [list(terms)])) < len(terms):
        choose_some("search term", terms, session.column(f"{stored} IS NOT NULL ORDER BY query"))


def require_one_source(volumes: pl.DataFrame, *key: str) -> None:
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
    study.caveats.append(
        f"{matched:,} of {searches:,} distinct searches went to an item. The table matches lists them."
    )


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


def read_series(session: Session, options: SeriesOptions) -> tuple[Study, Panel]:
    study = open_study(session, options, "series")
    return study, read_panel(session, options, study)


def read_panel(session: Session, options: SeriesOptions, study: Study) -> Panel:
    rows = read_revisions(session, study.series)
    timeline = Timeline.of(study.series, rows)
    if timeline.last and (current := timeline.start(timeline.last)) <= date.today() < timeline.start(timeline.last + 1):
        study.caveats.append(f"The figure for {current} is left out, as that {timeline.frequency} is not over.")
        rows = rows.filter(pl.col("period") < current)
        timeline = Timeline.of(study.series, rows)
    item_ids = rows["item_id"].unique().sort()
    shape = (len(item_ids), timeline.last + 1 + options.delay + max(options.horizon))
    _require_room(study, timeline, shape[0] * shape[1])
    rows = rows.with_columns(line=_places(rows["item_id"], item_ids), number=timeline.numbers(rows["period"]))
    is_dated = rows["known_at"].is_not_null().any()
    if is_dated or rows["import_id"].n_unique() > 1:
        rows = rows.sort("known_at", "import_id")
    values = np.full(shape, np.nan)
    fill(values, rows)
    searches = _read_searches(session, options, timeline, item_ids)
    terms, volumes = _lay_out(searches, options, study, timeline, item_ids, shape[1])
    if timeline.frequency == "week" and terms and _has_other_weeks(session, terms, timeline.first):
        study.caveats.append("Search weeks start on another day than the outcome's, and count where they end.")
    return Panel(timeline, item_ids, values, rows if is_dated else None, terms, volumes)


def fill(grid: Floats, figures: pl.DataFrame) -> None:
    """Write figures into their cells. Of several for one cell, numpy keeps the last."""
    grid.reshape(-1)[(figures["line"] * grid.shape[1] + figures["number"]).to_numpy()] = figures["value"].to_numpy()


def _read_searches(session: Session, options: SeriesOptions, timeline: Timeline, item_ids: pl.Series) -> pl.DataFrame:
    def volumes(*, by_item: bool, by_query: bool, queries: list[str] | None) -> pl.DataFrame:
        return session.frame(
            f"""FROM search_volume('{timeline.frequency}', starts_on := $first, by_item := {by_item},
                by_query := {by_query}, {SEARCH_ARGUMENTS}) WHERE period >= $first""",
            search_bindings(options) | {"first": timeline.first, "queries": queries},
        ).filter(pl.col("item_id").is_null() | pl.col("item_id").is_in(item_ids.implode()))

    def kept(terms: list[str]) -> list[str]:
        return [term for term in terms if term not in options.skip_query]

    require_terms(session, options.skip_query)
    has_items, named = (
        item_ids.is_not_null().any(),
        "SELECT DISTINCT query FROM query_logs WHERE query IS NOT NULL",
    )
    if options.query:
        return volumes(by_item=has_items, by_query=True, queries=kept(list(options.query)))
    remaining = kept(session.column(named)) if options.skip_query else None
    if has_items and (own := volumes(by_item=True, by_query=False, queries=remaining).drop_nulls("item_id")).height:
        return own
    if shared := kept(session.column(f"{named} AND item_id IS NULL AND frequency <> 'event'")):
        _require_few(len(shared))
        return volumes(by_item=True, by_query=True, queries=shared)
    return volumes(by_item=True, by_query=False, queries=remaining)


def _has_other_weeks(session: Session, terms: list[str], first: date) -> bool:
    return bool(
        session.rows(
            """SELECT 1 FROM query_logs WHERE frequency = 'week' AND (occurred_at::DATE - $first) % 7 <> 0
            AND list_contains($terms, coalesce(query, $unnamed)) LIMIT 1""",
            {"first": first, "terms": terms, "unnamed": UNNAMED},
        )
    )


def _lay_out(
    searches: pl.DataFrame, options: SeriesOptions, study: Study, timeline: Timeline, item_ids: pl.Series, periods: int
) -> tuple[list[str], Floats]:
    require_one_source(searches, "item_id", "query", "period")
    searches = searches.with_columns(pl.col("query").fill_null(UNNAMED), number=timeline.numbers(searches["period"]))
    terms = searches.filter(pl.col("number") <= timeline.last)["query"].unique().sort()
    if lacking := [repr(term) for term in options.query if term not in (*terms, *options.skip_query)]:
        raise DataError(
            f"{words.listed(lacking[:5])} cover{'s' * (len(lacking) == 1)} no complete {timeline.frequency} of the "
            f"series {study.series!r}, which runs from {timeline.first} to {timeline.start(timeline.last)}. Import "
            f"searches for that time, by the {timeline.frequency} or finer and with no day missing."
        )
    _require_few(len(terms))
    searches = searches.filter(pl.col("number") < periods, pl.col("query").is_in(terms.implode()))
    own = searches.drop_nulls("item_id")
    # A term that has volumes per item is never mixed with its volume for no item.
    shared = searches.filter(pl.col("item_id").is_null(), ~pl.col("query").is_in(own["query"].unique().implode()))
    lines = len(item_ids) if own.height else 1
    _require_room(study, timeline, len(terms) * lines * periods)
    volumes = np.full((len(terms), lines, periods), np.nan)
    volumes[_places(shared["query"], terms), :, shared["number"].to_numpy()] = shared["volume"].to_numpy()[:, None]
    volumes[_places(own["query"], terms), _places(own["item_id"], item_ids), own["number"].to_numpy()] = own["volume"]
    return terms.to_list(), volumes


def _places(labels: pl.Series, ordered: pl.Series) -> Integers:
    """Each label's place in `ordered`, where a null comes first."""
    places = labels.cast(pl.Enum(ordered.drop_nulls())).to_physical().cast(pl.Int64) + ordered.null_count()
    return places.fill_null(0).to_numpy()


def _require_few(terms: int) -> None:
    if terms > MOST_TERMS:
        raise DataError(f"There are {terms:,} search terms, and the limit is {MOST_TERMS:,}. Choose some with --query.")


def _require_room(study: Study, timeline: Timeline, cells: int) -> None:
    if cells > MOST_CELLS:
        raise DataError(
            f"The series {study.series!r}, from {timeline.first} to {timeline.start(timeline.last)}, needs {cells:,} "
            f"cells of items × periods × terms, and the limit is {MOST_CELLS:,}. Use fewer terms, or split the series."
        )


def read_launch(session: Session, options: LaunchOptions) -> tuple[Study, Launches]:
    study = open_study(session, options, "launch")
    return study, read_launches(session, options, study)


def read_launches(session: Session, options: LaunchOptions, study: Study) -> Launches:
    types, traits = trait_types(session, "items"), choose_traits(session, "items", options.traits)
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
    unused = [name for name, type_ in types.items() if type_ in ("BIGINT", "DOUBLE") and name not in traits]
    return Launches(kept, encoded, _read_launch_volumes(session, options, kept), unused)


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
    study = open_study(session, options, "chart")
    stored = read_revisions(session, study.series)
    if stored["item_id"].has_nulls() or ((stored["value"] < 1) | (stored["value"] % 0.5 != 0)).any():
        raise DataError(
            f"The series {study.series!r} is not a chart, where every row has an item_id, and a rank of 1 or more "
            "as its value. For amounts, use `forecast series`."
        )
    if stored["known_at"].is_not_null().any():
        study.caveats.append("The test used final ranks, although revisions are stored.")
    timeline = Timeline.of(study.series, stored)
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
        FROM outcome_lags($series, [{-options.delay - options.horizon}])
        LEFT JOIN searched USING (item_id, period) LEFT JOIN charts USING (lagged_period)
        ORDER BY lagged_period, item_id""",
        bindings,
    )
    if len(doubled := rows.filter("is_doubled")["item_id"]):
        raise stored_twice(doubled[0])
    return Entries(study, timeline, rows)
