"""Reads a series, its searches and its regressors into arrays of items × periods."""

from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import polars as pl

from workbench import words
from workbench.analyses.forecast.declaration import SeriesOptions
from workbench.analyses.forecast.read import (
    SEARCH_ARGUMENTS,
    Study,
    open_study,
    require_one_source,
    require_terms,
    search_bindings,
)
from workbench.analyses.forecast.series_models import MOST_PLAIN_TERMS, Inputs
from workbench.analyses.forecast.timeline import Timeline
from workbench.data import Session
from workbench.data.choosing import choose_some
from workbench.data.series import SERIES_NAMES, read_revisions
from workbench.errors import DataError, UsageError
from workbench.stats.arrays import Floats, Integers

MOST_CELLS = 100_000_000
MOST_TERMS = 2000
UNNAMED = "all searches"

# A copy of the outcome, even at an older revision, correlates above these: in level, in changes and in rank.
_COPY = (0.999, 0.98, 0.995)
_FEWEST_TO_COMPARE = 12


@dataclass(frozen=True)
class Panel:
    """A series with all that its forecasts may use."""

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
    # The same for the series that are known in advance.
    regressors: Floats

    @property
    def inputs(self) -> Inputs:
        """The arrays, for the models."""
        return Inputs(self.values, self.volumes, self.regressors)


def read_series(session: Session, options: SeriesOptions) -> tuple[Study, Panel]:
    """What `forecast series` needs."""
    with open_study(session, options, "series", options.regressors) as study:
        panel = _read_panel(session, options, study)
    # Outside the cut of --as-of, which would hide their future.
    panel = replace(panel, regressors=_read_regressors(session, options, study, panel))
    _refuse_copies(panel, options)
    panel.timeline.record_dates(session, options)
    return study, panel


def _read_panel(session: Session, options: SeriesOptions, study: Study) -> Panel:
    rows = read_revisions(session, study.series)
    timeline = Timeline.of(study.series, rows)
    today = study.as_of or date.today()
    if timeline.last and (current := timeline.start(timeline.last)) <= today < timeline.start(timeline.last + 1):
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
    return Panel(timeline, item_ids, values, rows if is_dated else None, terms, volumes, volumes[:0])


def _read_regressors(session: Session, options: SeriesOptions, study: Study, panel: Panel) -> Floats:
    """One without items holds for all items. A value with no known_at is taken to have always been known."""
    if study.series in options.regressors:
        raise UsageError(f"{study.series!r} is the series to forecast. Leave it out of --regressors.")
    if options.regressors:
        choose_some("series", options.regressors, session.column(SERIES_NAMES))
    timeline, (lines, periods) = panel.timeline, panel.values.shape
    _require_room(study, timeline, len(options.regressors) * lines * periods)
    grids = np.full((len(options.regressors), lines, periods), np.nan)
    for name, grid in zip(options.regressors, grids, strict=True):
        rows = read_revisions(session, name).sort("known_at", "import_id")
        own = Timeline.of(name, rows)
        if (
            own.frequency != timeline.frequency
            or timeline.starts(timeline.numbers(rows["period"][:1]))[0] != rows["period"][0]
        ):
            raise DataError(
                f"The regressor {name!r} runs by the {own.frequency} from {own.first}, and {study.series!r} by the "
                f"{timeline.frequency} from {timeline.first}. Import it with the same periods."
            )
        rows = rows.with_columns(number=timeline.numbers(rows["period"])).filter(
            pl.col("number").is_between(0, periods - 1),
            (pl.col("known_at") <= (study.as_of or date.max)).fill_null(True),
        )
        shared = rows.filter(pl.col("item_id").is_null()).unique("number", keep="last", maintain_order=True)
        grid[:, shared["number"].to_numpy()] = shared["value"].to_numpy()
        rows = rows.filter(pl.col("item_id").is_in(panel.item_ids.implode()))
        fill(grid, rows.with_columns(line=_places(rows["item_id"], panel.item_ids)))
        if np.isnan(grid + panel.values).all():
            raise DataError(
                f"The regressor {name!r} has no item and period in common with {study.series!r}. Import it for the "
                "same time, with the same item_id or with none."
            )
    return grids


def _refuse_copies(panel: Panel, options: SeriesOptions) -> None:
    """Google Correlate, for one, exports the outcome as its first term. It would seem to forecast perfectly."""
    for noun, fix, names, columns in (
        ("term", "with --skip-query", panel.terms, panel.volumes),
        ("regressor", "of --regressors", options.regressors, panel.regressors),
    ):
        for name, column in zip(names, columns, strict=True):
            pairs = np.where(np.isnan(column + panel.values), np.nan, np.broadcast_arrays(column, panel.values))
            for line in np.flatnonzero(_correlations(pairs) > _COPY[0]):
                pair = pairs[:, [line]][..., ~np.isnan(pairs[0, line])]
                ranks = pl.DataFrame(pair[:, 0].T, orient="row").select(pl.all().rank()).to_numpy().T[:, None]
                if _correlations(np.diff(pair)) > _COPY[1] and _correlations(ranks) > _COPY[2]:
                    raise DataError(
                        f"The {noun} {name!r} is the outcome itself, apart from its scale, so it would not be known "
                        f"when a forecast is made. Leave it out {fix}."
                    )


def _correlations(pairs: Floats) -> Floats:
    """For 2 × lines × periods, with the same gaps on both sides. 0 where there is too little to tell."""
    count = (~np.isnan(pairs[0])).sum(axis=1)
    one, other = np.nan_to_num(pairs - (np.nansum(pairs, axis=2) / np.maximum(count, 1))[..., None])
    spread = np.sqrt((one**2).sum(axis=1) * (other**2).sum(axis=1))
    return np.where(count >= _FEWEST_TO_COMPARE, (one * other).sum(axis=1) / np.maximum(spread, 1e-300), 0)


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
    if has_items and (alike := _terms_named_alike(session, item_ids, options.skip_query)):
        _require_few(len(alike))
        return volumes(by_item=True, by_query=True, queries=alike).drop_nulls("item_id")
    if has_items and (own := volumes(by_item=True, by_query=False, queries=remaining).drop_nulls("item_id")).height:
        return own
    if shared := kept(session.column(f"{named} AND item_id IS NULL AND frequency <> 'event'")):
        _require_few(len(shared))
        return volumes(by_item=True, by_query=True, queries=shared)
    return volumes(by_item=True, by_query=False, queries=remaining)


def _terms_named_alike(session: Session, item_ids: pl.Series, skipped: tuple[str, ...]) -> list[str]:
    """The items' own terms, if they are mostly the same ones, as for regions. Terms that differ by item are summed."""
    pairs = session.frame(
        "SELECT DISTINCT item_id, query FROM query_logs WHERE query IS NOT NULL AND frequency <> 'event'"
    ).filter(pl.col("item_id").is_in(item_ids.implode()), ~pl.col("query").is_in(list(skipped)))
    terms = pairs["query"].unique().sort().to_list()
    return terms if len(terms) > 1 and 2 * pairs.height > len(terms) * pairs["item_id"].n_unique() else []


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
    # A term that an item lacks altogether is a constant there, and drops out of its fits.
    is_lacking = np.isnan(volumes).all(axis=2, keepdims=True)
    volumes = np.where(is_lacking & ~np.isnan(volumes).all(axis=0), 0, volumes)
    if options.query or not 1 < len(terms) <= MOST_PLAIN_TERMS:
        return terms.to_list(), volumes
    return _without_ended(terms, volumes, study, timeline)


def _without_ended(terms: pl.Series, volumes: Floats, study: Study, timeline: Timeline) -> tuple[list[str], Floats]:
    """A few terms are fitted together, so one that later exports lack would stop all forecasts with search."""
    is_known = (~np.isnan(volumes)).sum(axis=1) > 0
    has_ended = ~is_known[:, np.flatnonzero(is_known.any(axis=0))[-1]]
    if not has_ended.any() or not is_known.all(axis=0).any():
        return terms.to_list(), volumes
    names = words.listed([repr(term) for term in terms.filter(has_ended)])
    study.caveats.append(f"Searches for {names} are left out, as they end before the others. Add them with --query.")
    return terms.filter(~has_ended).to_list(), volumes[~has_ended]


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
