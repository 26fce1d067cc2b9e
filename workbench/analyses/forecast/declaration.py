"""Forecast demand from search volume, and see whether that beats a baseline."""

from dataclasses import dataclass

from workbench.analyses.declaration import Analysis, Need
from workbench.analyses.forecast.tables import (
    COMPLETED,
    ITEMS,
    MATCHES,
    MODELS,
    NEXT,
    POINTS,
    QUANTILES,
    RECORD,
    TERMS,
    TIME_ORDER,
)
from workbench.analyses.parameters import FINE_TUNING, GIVEN, option
from workbench.data.periods import When
from workbench.data.series import SERIES_NAMES
from workbench.data.traits import TRAIT_NAMES
from workbench.errors import UsageError

_TERMS = (
    "SELECT query FROM query_logs WHERE query IS NOT NULL GROUP BY query ORDER BY sum(volume) DESC, query LIMIT 200"
)
_TRAITS = TRAIT_NAMES.format("items")
_SEARCHES, _TEST, _MODEL = "Which searches", "The test on the past", "The model"
_FURTHEST = 1000
MOST_LAGS = 30
MOST_REGRESSORS = 10
MOST_LEVELS = 12


@dataclass(frozen=True, kw_only=True)
class Common:
    """The options of every kind of forecast."""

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
        group=_SEARCHES,
    )
    title: str | None = option(
        "Give searches to items by finding this column of items, or item_id, in the query.",
        None,
        metavar="COLUMN",
        suggestions=_TRAITS,
        group=_SEARCHES,
    )
    level: tuple[float, ...] = option(
        "The shares of outcomes that intervals should hold. The first is the one shown.",
        (0.9,),
        minimum=0.01,
        maximum=0.99,
    )
    as_of: When | None = option("Replay a past day: use only what was known when it began.", None, group=_TEST)

    def __post_init__(self) -> None:
        if not 0 < len(self.level) <= MOST_LEVELS:
            raise UsageError(f"--level takes from 1 to {MOST_LEVELS} values, such as 0.9 or 0.9,0.5.")


@dataclass(frozen=True, kw_only=True)
class Rolling(Common):
    """The options of a test that rolls through time."""

    delay: int = option("The periods that pass before an outcome is reported.", 1, minimum=0, maximum=_FURTHEST)
    train_from: When | None = option("The first period to fit on. Default: the first there is.", None, group=_TEST)
    test_from: When | None = option(
        "The first period to test on. Default: the later half, at most 260 periods.", None, group=_TEST
    )
    until: When | None = option("The test stops before this date. Default: the end of the outcomes.", None, group=_TEST)


@dataclass(frozen=True, kw_only=True)
class SeriesOptions(Rolling):
    """The options of `forecast series`."""

    horizon: tuple[int, ...] = option(
        "How many periods ahead to forecast. 0 is the period that has just ended.", (0,), minimum=0, maximum=_FURTHEST
    )
    lags: tuple[int, ...] = option(
        "Use plain least squares on these lags, as in the paper. Default: recent and seasonal lags, with Theta.",
        (),
        minimum=1,
        maximum=4 * _FURTHEST,
        group=_MODEL,
    )
    regressors: tuple[str, ...] = option(
        "Series that are known in advance, such as price or holidays, for the models with and without search.",
        (),
        suggestions=SERIES_NAMES,
        group=_MODEL,
    )
    window: int | None = option("Fit on this many latest periods. Default: all.", None, minimum=3, group=_MODEL)
    log: bool = option("Model the outcome's logarithm, and measure errors on it.", False, group=_MODEL)
    log_shift: float = option(
        "Add this before the logarithm. Use 1 where outcomes can be 0.",
        0.0,
        minimum=0,
        group=_MODEL,
        applies={"log": GIVEN},
    )
    log_volume: bool = option("Use ln(1 + volume) in the search and combined models.", False, group=_MODEL)
    skip_query: tuple[str, ...] = option("Search terms to leave out.", (), suggestions=_TERMS, group=_SEARCHES)
    many_terms: bool = option("Add the model many_terms even with ten terms or fewer.", False, group=FINE_TUNING)

    def __post_init__(self) -> None:
        super().__post_init__()
        _require_gap(self.delay, self.horizon)
        if len(self.regressors) > MOST_REGRESSORS:
            raise UsageError(f"--regressors takes at most {MOST_REGRESSORS} series, not {len(self.regressors):,}.")
        gap = self.delay + max(self.horizon)
        if self.lags and min(self.lags) < gap:
            raise UsageError(
                f"With --delay {self.delay} and --horizon {max(self.horizon)}, the outcome at lag {min(self.lags)} is "
                f"not yet known when the forecast is made. Use --lags of {gap} or more, or a smaller --delay."
            )
        if len(self.lags) > MOST_LAGS:
            raise UsageError(f"--lags takes at most {MOST_LAGS} values, not {len(self.lags):,}.")


@dataclass(frozen=True, kw_only=True)
class LaunchOptions(Common):
    """The options of `forecast launch`."""

    traits: tuple[str, ...] = option("The columns of items that the baseline uses.", (), suggestions=_TRAITS)
    log_traits: tuple[str, ...] = option("Traits to use as logarithms.", (), suggestions=_TRAITS)
    lead: tuple[int, ...] = option(
        "How many days before release the forecast is made.", (1, 7, 14, 28), minimum=1, maximum=_FURTHEST
    )
    by: str | None = option(
        "Fit each value of this column of items apart, such as sequels.",
        None,
        metavar="COLUMN",
        suggestions=_TRAITS,
        group=_MODEL,
    )
    log_shift: float = option(
        "Add this to outcomes before their logarithm. Use 1 where they can be 0.", 0.0, minimum=0, group=_MODEL
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.lead:
            raise UsageError("--lead needs a value, such as 7.")


@dataclass(frozen=True, kw_only=True)
class ChartOptions(Rolling):
    """The options of `forecast chart`."""

    horizon: tuple[int, ...] = option("How many periods ahead to forecast.", (1,), minimum=0, maximum=_FURTHEST)
    window: int = option("Fit on this many latest charts.", 13, minimum=1, group=_MODEL)

    def __post_init__(self) -> None:
        super().__post_init__()
        _require_gap(self.delay, self.horizon)


def _require_gap(delay: int, horizons: tuple[int, ...]) -> None:
    if not horizons:
        raise UsageError("--horizon needs a value, such as 1.")
    if delay + min(horizons) == 0:
        raise UsageError("With --delay 0 and --horizon 0 the outcome is already known. Raise one of them.")


_AT_A_GLANCE = ("item_id", "period", "forecast", "lower", "upper", "model")
_JUDGING = (
    " The verdict rests on squared error (Diebold-Mariano), and intervals on the backtest's errors. After Goel, "
    'Hofman, Lahaie, Pennock and Watts, "Predicting consumer behavior with Web search".'
)

ANALYSES = (
    Analysis(
        command="forecast series",
        question="What will demand be?",
        summary="Forecast a daily, weekly, monthly or quarterly series, or one per item.",
        method=(
            "The baseline is the mean of a regression on the outcome's own lags and the Theta method. Search volume "
            "is tried alone (search) and added to that regression (combined). All are refitted at each period on what "
            "was known by then, with figures that are still growing completed by a chain ladder. With more than ten "
            "terms, search and combined take the best three of each window, and many_terms averages ridge "
            "regressions on all of them." + _JUDGING
        ),
        options=SeriesOptions,
        needs=(Need("outcomes"),),
        tables=(MODELS, POINTS, NEXT, QUANTILES, COMPLETED, ITEMS, TERMS, MATCHES, RECORD),
        headline="models",
        action="next",
        action_columns=_AT_A_GLANCE,
        action_filter="is_recommended",
        read="forecast.series_read:read_series",
        compute="forecast.compute:compute_series",
        usage=(
            (
                "Forecast the week that has just ended, before it is reported.",
                "workbench forecast series --series bike_sales",
            ),
            (
                "Forecast up to four weeks ahead, from one search term.",
                "workbench forecast series --series bike_sales --horizon 1,2,3,4 --query 'bike shop'",
            ),
        ),
        example={"series": "bike_sales"},
    ),
    Analysis(
        command="forecast launch",
        question="How well will new releases open?",
        summary="Forecast items' openings from the searches before their release.",
        method=(
            "Least squares for the log of each item's first outcome, on its traits (baseline), on the log of a week's "
            "search volume before release (search) and on both (combined). Each item is forecast by a fit to all the "
            "others, and again by a fit to the earlier ones." + _JUDGING
        ),
        options=LaunchOptions,
        needs=(Need("outcomes"), Need("searches")),
        tables=(MODELS, TIME_ORDER, POINTS, NEXT, QUANTILES, MATCHES, RECORD),
        headline="models",
        action="next",
        action_columns=_AT_A_GLANCE,
        action_filter="is_recommended",
        read="forecast.read:read_launch",
        compute="forecast.compute:compute_launch",
        usage=(
            (
                "Forecast openings from searches and the number of screens.",
                "workbench forecast launch --series opening_revenue --log-traits screens",
            ),
            (
                "Do so a week before release, with sequels apart.",
                "workbench forecast launch --series opening_revenue --log-traits screens --lead 7 --by is_sequel",
            ),
        ),
        example={"series": "opening_revenue", "traits": ["screens"], "log_traits": ["screens"]},
    ),
    Analysis(
        command="forecast chart",
        question="Where will each item be on the next chart?",
        summary="Forecast the ranks of the items on the last published chart.",
        method=(
            "Least squares for an item's rank, on its last published rank (baseline), on its rank by search volume in "
            "the two latest periods (search) and on both (combined), refitted for each chart. An item that drops out "
            "ranks one below the last place." + _JUDGING
        ),
        options=ChartOptions,
        needs=(Need("outcomes"),),
        tables=(MODELS, POINTS, NEXT, QUANTILES, MATCHES, RECORD),
        headline="models",
        action="next",
        action_columns=_AT_A_GLANCE,
        action_filter="is_recommended",
        action_order=("period", "forecast", "item_id"),
        read="forecast.read:read_chart",
        compute="forecast.compute:compute_chart",
        usage=(
            ("Forecast next week's ranks.", "workbench forecast chart --series song_chart"),
            ("Forecast the next two charts.", "workbench forecast chart --series song_chart --horizon 1,2"),
        ),
        example={"series": "song_chart"},
    ),
)
