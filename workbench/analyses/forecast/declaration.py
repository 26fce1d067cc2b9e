"""Forecast demand from search volume, and see whether that beats a baseline."""

from dataclasses import dataclass

from workbench.analyses.declaration import Analysis, Need
from workbench.analyses.forecast.tables import ITEMS, MATCHES, MODELS, NEXT, POINTS, RECORD, TERMS
from workbench.analyses.parameters import option
from workbench.data.periods import When
from workbench.data.series import SERIES_NAMES
from workbench.data.traits import TRAIT_NAMES
from workbench.errors import UsageError

_TERMS = (
    "SELECT query FROM query_logs WHERE query IS NOT NULL GROUP BY query ORDER BY sum(volume) DESC, query LIMIT 200"
)
_TRAITS = TRAIT_NAMES.format("items")
_FURTHEST = 1000
MOST_LAGS = 30


@dataclass(frozen=True, kw_only=True)
class Common:
    series: str | None = option(
        "The outcomes to forecast. Default: the only series.",
        None,
        metavar="NAME",
        suggestions=SERIES_NAMES,
    )
    query: tuple[str, ...] = option(
        "The search terms to use. Default: each item's own searches, or else every term.", (), suggestions=_TERMS
    )
    url_pattern: str | None = option(
        "Give searches to items by their top result: a regular expression with the item's id in brackets.",
        None,
        metavar="REGEX",
    )
    title: str | None = option(
        "Give searches to items by finding this column of items, or item_id, in the query.",
        None,
        metavar="COLUMN",
        suggestions=_TRAITS,
    )
    level: float = option("The share of outcomes that intervals should hold.", 0.9, minimum=0.5, maximum=0.99)


@dataclass(frozen=True, kw_only=True)
class Rolling(Common):
    delay: int = option("The periods that pass before an outcome is reported.", 1, minimum=0, maximum=_FURTHEST)
    train_from: When | None = option("The first period to fit on. Default: the first there is.", None)
    test_from: When | None = option("The first period to test on. Default: the later half, at most 260 periods.", None)
    until: When | None = option("The test stops before this date. Default: the end of the outcomes.", None)


@dataclass(frozen=True, kw_only=True)
class SeriesOptions(Rolling):
    horizon: tuple[int, ...] = option(
        "How many periods ahead to forecast. 0 is the period that has just ended.", (0,), minimum=0, maximum=_FURTHEST
    )
    lags: tuple[int, ...] = option(
        "The baseline's lags, in periods. Default: the latest known, and seasonal ones where history allows.",
        (),
        minimum=1,
        maximum=4 * _FURTHEST,
    )
    window: int | None = option("Fit on this many latest periods. Default: all.", None, minimum=3)
    log: bool = option("Model the outcome's logarithm, and measure errors on it.", False)
    log_shift: float = option("With --log, add this first. Use 1 where outcomes can be 0.", 0.0, minimum=0)
    log_volume: bool = option("Use ln(1 + volume) in the search and combined models.", False)
    skip_query: tuple[str, ...] = option("Search terms to leave out.", (), suggestions=_TERMS)
    many_terms: bool = option("Add the model many_terms even with ten terms or fewer.", False)

    def __post_init__(self) -> None:
        if not self.horizon:
            raise UsageError("--horizon needs a value, such as 0.")
        _require_gap(self.delay, min(self.horizon))
        gap = self.delay + max(self.horizon)
        if self.lags and min(self.lags) < gap:
            raise UsageError(
                f"With --delay {self.delay} and --horizon {max(self.horizon)}, the outcome at lag {min(self.lags)} is "
                f"not yet known when the forecast is made. Use --lags of {gap} or more, or a smaller --delay."
            )
        if len(self.lags) > MOST_LAGS:
            raise UsageError(f"--lags takes at most {MOST_LAGS} values, not {len(self.lags):,}.")
        if self.log_shift and not self.log:
            raise UsageError("--log-shift has no effect without --log. Add --log, or leave it out.")


@dataclass(frozen=True, kw_only=True)
class LaunchOptions(Common):
    traits: tuple[str, ...] = option("The columns of items that the baseline uses.", (), suggestions=_TRAITS)
    log_traits: tuple[str, ...] = option("Traits to use as logarithms.", (), suggestions=_TRAITS)
    lead: tuple[int, ...] = option(
        "How many days before release the forecast is made.", (1, 7, 14, 28), minimum=1, maximum=_FURTHEST
    )
    by: str | None = option(
        "Fit each value of this column of items apart, such as sequels.", None, metavar="COLUMN", suggestions=_TRAITS
    )
    log_shift: float = option("Add this to outcomes before their logarithm. Use 1 where they can be 0.", 0.0, minimum=0)

    def __post_init__(self) -> None:
        if not self.lead:
            raise UsageError("--lead needs a value, such as 7.")


@dataclass(frozen=True, kw_only=True)
class ChartOptions(Rolling):
    horizon: int = option("How many periods ahead to forecast.", 1, minimum=0, maximum=_FURTHEST)
    window: int = option("Fit on this many latest charts.", 13, minimum=1)

    def __post_init__(self) -> None:
        _require_gap(self.delay, self.horizon)


def _require_gap(delay: int, horizon: int) -> None:
    if delay + horizon == 0:
        raise UsageError("With --delay 0 and --horizon 0 the outcome is already known. Raise one of them.")


_JUDGING = (
    " The verdict rests on squared error (Diebold-Mariano), and intervals on the backtest's errors. After Goel, "
    'Hofman, Lahaie, Pennock and Watts, "Predicting consumer behavior with Web search".'
)

ANALYSES = (
    Analysis(
        command="forecast series",
        summary="Forecast a daily, weekly, monthly or quarterly series, or one per item.",
        method=(
            "Least squares on the outcome's own lags (baseline), on search volume (search) and on both (combined), "
            "refitted at each period on what was known by then. With more than ten terms, search and combined take "
            "the best three of each window, and many_terms averages ridge regressions on all of them." + _JUDGING
        ),
        options=SeriesOptions,
        needs=(Need("outcomes"),),
        tables=(MODELS, POINTS, NEXT, ITEMS, TERMS, MATCHES, RECORD),
        headline="models",
        action="next",
        read="forecast.read:read_series",
        compute="forecast.compute:compute_series",
        example={"series": "bike_sales"},
    ),
    Analysis(
        command="forecast launch",
        summary="Forecast items' openings from the searches before their release.",
        method=(
            "Least squares for the log of each item's first outcome, on its traits (baseline), on the log of a week's "
            "search volume before release (search) and on both (combined). Each item is forecast by a fit to all the "
            "others." + _JUDGING
        ),
        options=LaunchOptions,
        needs=(Need("outcomes"), Need("searches")),
        tables=(MODELS, POINTS, NEXT, MATCHES, RECORD),
        headline="models",
        action="next",
        read="forecast.read:read_launch",
        compute="forecast.compute:compute_launch",
        example={"series": "opening_revenue", "traits": ["screens"], "log_traits": ["screens"]},
    ),
    Analysis(
        command="forecast chart",
        summary="Forecast the ranks of the items on the last published chart.",
        method=(
            "Least squares for an item's rank, on its last published rank (baseline), on its rank by search volume in "
            "the two latest periods (search) and on both (combined), refitted for each chart. An item that drops out "
            "ranks one below the last place." + _JUDGING
        ),
        options=ChartOptions,
        needs=(Need("outcomes"),),
        tables=(MODELS, POINTS, NEXT, MATCHES, RECORD),
        headline="models",
        action="next",
        read="forecast.read:read_chart",
        compute="forecast.compute:compute_chart",
        example={"series": "song_chart"},
    ),
)
