"""What every kind of forecast reads first: the series, how searches map to items, and earlier runs' record."""

from dataclasses import dataclass, field
from typing import Any

import duckdb
import polars as pl

from workbench.analyses.forecast.options import Common
from workbench.analyses.shared.choosing import choose_one, choose_some
from workbench.errors import DataError, UsageError
from workbench.store.session import Session
from workbench.store.traits import trait_types

# The arguments that the macros on searches share, for `search_bindings`.
SEARCH_ARGUMENTS = "queries := $queries, url_pattern := $url_pattern, title := $title"
HOW_TO_MATCH = "Import searches with an item_id, or give them to items with --url-pattern or --title."
_MOST_MATCHES = 10_000


@dataclass
class Study:
    series: str
    tables: dict[str, pl.DataFrame] = field(default_factory=dict)
    # Notes on what was left out or assumed.
    caveats: list[str] = field(default_factory=list)


def open_study(session: Session, options: Common, kind: str) -> Study:
    session.depend_on("query_logs", "items")
    known = session.column("SELECT DISTINCT series FROM store.outcomes ORDER BY series")
    study = Study(choose_one("series", "--series", options.series, known))
    require_terms(session, options.query)
    if options.url_pattern is not None or options.title is not None:
        _read_matches(session, options, study)
    _read_record(session, f"forecast {kind}", study)
    return study


def search_bindings(options: Common) -> dict[str, Any]:
    return {"queries": list(options.query) or None, "url_pattern": options.url_pattern, "title": options.title}


def require_terms(session: Session, terms: tuple[str, ...]) -> None:
    stored = "SELECT DISTINCT query FROM store.query_logs WHERE query"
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
    bindings = {"command": command, "series": study.series}
    # Scoring reads every outcome, so look first whether any can have arrived.
    if session.value(
        """SELECT min(period) <= (SELECT max(period) FROM store.outcomes WHERE series = $series)
            OR (count(*) > 0 AND $command = 'forecast launch')
        FROM results.forecast_next JOIN store.runs USING (run_id) WHERE command = $command AND subject = $series""",
        bindings,
    ):
        study.tables["record"] = session.frame(
            """SELECT run_id AS made_by, item_id, period, lead, model, forecast, lower, upper, actual, is_covered
            FROM forecast_record WHERE command = $command AND series = $series AND is_recommended
            QUALIFY run_id = max(run_id) OVER (PARTITION BY item_id, period) ORDER BY period, item_id""",
            bindings,
        )
