"""The tables of `workbench diffusion`."""

from workbench.analyses.declaration import Column, Table

_ITEM = Column("item_id", "VARCHAR", "The item.", names="item")
_BOUNDS = (
    Column("lower", "DOUBLE", "The lower end of its 95% interval."),
    Column("upper", "DOUBLE", "The upper end."),
)
_ERROR = Column("standard_error", "DOUBLE", "Its standard error, clustered by person where items are pooled.")

EFFECTS = Table(
    "effects",
    "The effect of contacts who adopted, under three nested controls.",
    (
        Column("control", "VARCHAR", "raw, traits or likeness. Each adds to the one before."),
        Column("estimate", "DOUBLE", "β: the log odds of adopting once all contacts have, against none."),
        _ERROR,
        *_BOUNDS,
    ),
)
RATES = Table(
    "rates",
    "How often people adopted at each exposure, with nothing allowed for.",
    (
        Column("measure", "VARCHAR", "Whether exposure is the share or the count of contacts who had adopted."),
        Column("exposure", "VARCHAR", "That share or count."),
        Column("person_periods", "BIGINT", "The periods that people spent at it, before they adopted."),
        Column("adoptions", "BIGINT", "Those that ended in adoption."),
        Column("rate", "DOUBLE", "Their share.", is_share=True),
        *_BOUNDS,
        Column("expected_rate", "DOUBLE", "The rate if only the item and the period mattered.", is_share=True),
    ),
)
SHAPES = Table(
    "shapes",
    "Forms of exposure, fitted under the likeness control on earlier periods, and scored on the later ones.",
    (
        Column(
            "shape", "VARCHAR", "share, count, or steps, in which the first and second contact have their own terms."
        ),
        Column("term", "VARCHAR", "share, count, at_least_one, at_least_two or each_further."),
        Column("estimate", "DOUBLE", "What the term adds to the log odds. Null where the data cannot tell."),
        _ERROR,
        *_BOUNDS,
        Column("gain", "DOUBLE", "The shape's log likelihood on the later periods, less that without exposure."),
        Column("gain_error", "DOUBLE", "Its standard error."),
    ),
)
PEOPLE = Table(
    "people",
    "Each person and item: first those yet to adopt, the likeliest on top, and then the adopters in order.",
    (
        Column("person_id", "VARCHAR", "The person.", names="person"),
        _ITEM,
        Column("chance", "DOUBLE", "Their chance of adopting in the next period. Null for adopters.", is_share=True),
        Column("adopted_on", "DATE", "The day on which they adopted."),
        Column(
            "category", "VARCHAR", "innovator, early_adopter, early_majority, late_majority, laggard or non_adopter."
        ),
        Column("contacts", "INTEGER", "Their contacts when the period of their adoption began, or else at the end."),
        Column("adopting_contacts", "INTEGER", "Those who had adopted by then. Null if that was before --from."),
        Column("exposure", "DOUBLE", "Their share. For an adopter, this is Valente's threshold.", is_share=True),
        Column("propensity", "DOUBLE", "What all but exposure adds to their log odds at the end."),
    ),
)
CURVE = Table(
    "curve",
    "Each item's adopters by period, with Bass's fit and its forecast.",
    (
        _ITEM,
        Column("period", "DATE", "The period's first day."),
        Column("adopters", "INTEGER", "The new adopters. Null in the forecast."),
        Column("cumulative", "INTEGER", "The adopters by the period's end."),
        Column("hazard", "DOUBLE", "The new adopters, as a share of those yet to adopt.", is_share=True),
        Column("bass", "DOUBLE", "The new adopters on Bass's curve. Null with fewer than four periods."),
        Column("is_forecast", "BOOLEAN", "Whether the period lies after those fitted."),
    ),
)
BACKTEST = Table(
    "backtest",
    "Forecasts from an earlier cut-off, against what happened.",
    (
        Column("model", "VARCHAR", "network, no_network, bass, last_period, or a ranking by exposure or by contacts."),
        Column("cut_off", "DATE", "The first day that the model did not see."),
        Column("actual", "INTEGER", "The adoptions from then on."),
        Column("predicted", "DOUBLE", "The model's forecast of them."),
        Column("lower", "DOUBLE", "The low end of the range that holds 95% of the network model's runs."),
        Column("upper", "DOUBLE", "The high end."),
        Column("auc", "DOUBLE", "The chance that it ranked an adopter above someone who did not adopt the same item."),
        Column("lift", "DOUBLE", "The adoption rate in the top tenth of each item's list, over that of all."),
    ),
)
ITEMS = Table(
    "items",
    "Each item's totals, and the parameters of its Bass curve.",
    (
        _ITEM,
        Column("period", "VARCHAR", "The step of time."),
        Column("horizon", "INTEGER", "The periods that are forecast."),
        Column("adopters", "INTEGER", "Its adopters in the population."),
        Column(
            "outsiders", "INTEGER", "Its adopters in neither the network nor an import of people, who are left out."
        ),
        Column("person_periods", "BIGINT", "Its rows in the model."),
        Column("adoptions", "INTEGER", "The adoptions among those rows."),
        Column("p", "DOUBLE", "Bass's coefficient of innovation, per period."),
        Column("q", "DOUBLE", "Bass's coefficient of imitation. Likeness raises it, too."),
        Column("m", "DOUBLE", "Bass's market: the adopters in the end."),
    ),
)
LEVELS = Table(
    "levels",
    "The intercepts from which each item is simulated.",
    (
        _ITEM,
        Column("stage", "VARCHAR", "recent, from its last three periods, or launch, from its first horizon."),
        Column("log_odds", "DOUBLE", "The log odds of adopting in a period, at no propensity and no exposure."),
        Column("standard_error", "DOUBLE", "Its standard error, given the other coefficients."),
        Column("exposure", "DOUBLE", "The mean exposure in those periods, weighted by information."),
    ),
)
NETWORKS = Table("networks", "The networks that were fitted.", (Column("network", "VARCHAR", "The network."),))

TABLES = (EFFECTS, RATES, SHAPES, PEOPLE, CURVE, BACKTEST, ITEMS, LEVELS, NETWORKS)
