"""Reads a series and its search terms onto one grid of items and periods."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl

from workbench import words
from workbench.analyses.forecast import study as studies
from workbench.analyses.forecast.options import SeriesOptions
from workbench.analyses.forecast.study import SEARCH_ARGUMENTS, Study
from workbench.analyses.forecast.timeline import Timeline
from workbench.errors import DataError
from workbench.stats.arrays import Floats, Integers
from workbench.store.session import Session

MOST_CELLS = 100_000_000
MOST_TERMS = 2000
UNNAMED = "all searches"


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


def read_panel(session: Session, options: SeriesOptions, study: Study) -> Panel:
    rows = session.frame(
        "SELECT item_id, period, value, known_at, import_id, frequency FROM store.outcomes WHERE series = ?",
        [study.series],
    )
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
            studies.search_bindings(options) | {"first": timeline.first, "queries": queries},
        ).filter(pl.col("item_id").is_null() | pl.col("item_id").is_in(item_ids.implode()))

    def kept(terms: list[str]) -> list[str]:
        return [term for term in terms if term not in options.skip_query]

    studies.require_terms(session, options.skip_query)
    has_items, named = (
        item_ids.is_not_null().any(),
        "SELECT DISTINCT query FROM store.query_logs WHERE query IS NOT NULL",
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
            """SELECT 1 FROM store.query_logs WHERE frequency = 'week' AND (occurred_at::DATE - $first) % 7 <> 0
            AND list_contains($terms, coalesce(query, $unnamed)) LIMIT 1""",
            {"first": first, "terms": terms, "unnamed": UNNAMED},
        )
    )


def _lay_out(
    searches: pl.DataFrame, options: SeriesOptions, study: Study, timeline: Timeline, item_ids: pl.Series, periods: int
) -> tuple[list[str], Floats]:
    studies.require_one_source(searches, "item_id", "query", "period")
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
