"""The tables that the three kinds of forecast share."""

from workbench.analyses.declaration import Column, Table

MODEL_HELP = {
    "naive": "the last known outcome, or the other launches' mean",
    "seasonal_naive": "the outcome a year earlier, or a week for daily data",
    "baseline": "the outcome's own past and any regressors, or the item's traits",
    "search": "search volume alone",
    "combined": "the baseline with search volume",
    "many_terms": "the baseline with every term, regularised",
    "averaged": "the mean of the baseline and search alone, while recent figures are unfinished",
}

_MODEL = Column("model", "VARCHAR", "The model: " + ", ".join(MODEL_HELP) + ".")
_LEAD = Column("lead", "INTEGER", "How far ahead: the horizon in periods, or the days before a launch.")
_ITEM = Column("item_id", "VARCHAR", "The item, where the series has items.", names="item")
_PERIOD = Column("period", "DATE", "The period's first day, or the day of the launch.")
_N = Column("n", "INTEGER", "The forecasts that were tested.")
_RELATIVE = Column("relative_rmse", "DOUBLE", "Its RMSE over the baseline's, on the same rows.")
_ACTUAL = Column("actual", "DOUBLE", "The outcome, at its newest revision.")
_FORECAST = (
    Column("forecast", "DOUBLE", "The forecast, in the outcome's units."),
    Column("lower", "DOUBLE", "The lower end of its interval. Null where earlier errors are too few, or are no guide."),
    Column("upper", "DOUBLE", "The upper end."),
)

MODELS = Table(
    "models",
    "Each model's accuracy out of sample. Errors are in logs for launches and logged series.",
    (
        _MODEL,
        _LEAD,
        _N,
        Column("correlation", "DOUBLE", "Between forecast and outcome."),
        Column("rmse", "DOUBLE", "The root of the mean squared error."),
        Column("mae", "DOUBLE", "The mean absolute error."),
        _RELATIVE,
        Column("p_value", "DOUBLE", "Diebold-Mariano, one-sided: small where it beats the baseline."),
        Column("relative_to_naive", "DOUBLE", "Its RMSE over the naive model's, on the same rows."),
        Column(
            "coverage", "DOUBLE", "The share of outcomes inside the interval made from earlier errors.", is_share=True
        ),
        Column("segment", "VARCHAR", "The value of --by. Null for all items together."),
        Column("wis", "DOUBLE", "The mean weighted interval score over the values of --level. Less is better."),
    ),
)
TIME_ORDER = Table(
    "time_order",
    "For launches: as `models`, but each item is forecast only from those that were out when its forecast was due.",
    MODELS.columns,
)
POINTS = Table(
    "points",
    "Every forecast of the backtest, in the outcome's units.",
    (
        _ITEM,
        _PERIOD,
        _LEAD,
        _ACTUAL,
        *(Column(model, "DOUBLE", f"The forecast from {basis}.") for model, basis in MODEL_HELP.items()),
        Column("segment", "VARCHAR", "The value of --by."),
    ),
)
NEXT = Table(
    "next",
    "The real forecasts, for unreported periods or unreleased items, the recommended ones first.",
    (
        _ITEM,
        _PERIOD,
        _LEAD,
        _MODEL,
        *_FORECAST,
        Column("is_recommended", "BOOLEAN", "True for one row per item and period: the one to act on."),
        Column("is_rival", "BOOLEAN", "True for the model that the verdict compares with: baseline, or else naive."),
    ),
)
QUANTILES = Table(
    "quantiles",
    "The recommended forecasts as quantiles: the median, and both ends of the interval for each --level.",
    (
        _ITEM,
        _PERIOD,
        Column("horizon", "INTEGER", "The periods from the one that the run stands in. For a launch, the lead."),
        _MODEL,
        Column("quantile", "DOUBLE", "The chance that the outcome is lower."),
        Column("value", "DOUBLE", "The quantile, in the outcome's units."),
        Column("reference_date", "DATE", "The first day of the period at horizon 0, or the launch less the lead."),
        Column("last_day", "DATE", "The period's last day."),
    ),
)
COMPLETED = Table(
    "completed",
    "For a series whose figures grow as reports come in: the recent ones, with their expected final values.",
    (
        _ITEM,
        _PERIOD,
        Column("age", "INTEGER", "The periods since it was first reported."),
        Column("reported", "DOUBLE", "The figure so far."),
        Column("estimate", "DOUBLE", "Its expected final value, which the forecasts start from."),
        Column("lower", "DOUBLE", "The lower end of that estimate's interval."),
        Column("upper", "DOUBLE", "The upper end."),
        Column(
            "share_reported",
            "DOUBLE",
            "The share of its final value that a figure of this age usually has.",
            is_share=True,
        ),
        Column("is_mature", "BOOLEAN", "Whether that share is 95% or more, so that forecasts are scored against it."),
    ),
)
ITEMS = Table(
    "items",
    "For a series with items: where search helps, the greatest gain first.",
    (
        _ITEM,
        _LEAD,
        _N,
        _MODEL,
        Column("rmse", "DOUBLE", "That model's RMSE."),
        Column("baseline_rmse", "DOUBLE", "The baseline's."),
        _RELATIVE,
    ),
)
TERMS = Table(
    "terms",
    "The terms that carry many_terms, the strongest first.",
    (
        Column("query", "VARCHAR", "The search term."),
        _LEAD,
        Column("share", "DOUBLE", "Its share of all the terms' movement.", is_share=True),
        Column("mean_move", "DOUBLE", "How far it moved the regression's forecast, up or down, on average."),
    ),
)
MATCHES = Table(
    "matches",
    "With --url-pattern or --title: the 10,000 largest searches, and the items that they went to.",
    (
        Column("query", "VARCHAR", "The search term."),
        Column("url", "VARCHAR", "The top result."),
        Column("item_id", "VARCHAR", "The item. Null where none matched.", names="item"),
        Column("matched_by", "VARCHAR", "url, title, ambiguous or none."),
        Column("volume", "DOUBLE", "All the searching for it."),
    ),
)
RECORD = Table(
    "record",
    "What earlier runs last recommended for this series, where the outcome has since arrived.",
    (
        Column("made_by", "INTEGER", "The run that made the forecast."),
        _ITEM,
        _PERIOD,
        _LEAD,
        _MODEL,
        *_FORECAST,
        _ACTUAL,
        Column("is_covered", "BOOLEAN", "Whether the interval held the outcome."),
    ),
)
