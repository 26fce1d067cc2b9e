"""`workbench forecast series`, `launch` and `chart`."""

from workbench.analyses.declaration import Analysis, Need
from workbench.analyses.forecast.options import ChartOptions, LaunchOptions, SeriesOptions
from workbench.analyses.forecast.tables import ITEMS, MATCHES, MODELS, NEXT, POINTS, RECORD, TERMS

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
        read="forecast.series:read",
        compute="forecast.series:compute",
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
        read="forecast.launch:read",
        compute="forecast.launch:compute",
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
        read="forecast.chart:read",
        compute="forecast.chart:compute",
        example={"series": "song_chart"},
    ),
)
