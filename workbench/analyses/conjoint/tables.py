"""The tables that a conjoint run stores."""

from workbench.analyses.declaration import Column, Table


def _number(name: str, help: str, *, is_share: bool = False) -> Column:
    return Column(name, "DOUBLE", help, is_share=is_share)


_RESPONDENT = Column("respondent_id", "VARCHAR", "The respondent.", names="person")
_PARAMETER = Column("parameter", "VARCHAR", "A numeric attribute, attribute=level, signal, none, or two joined by :.")
_PRODUCT = Column("product", "VARCHAR", "The product's name, or its levels joined by |.")
_DESCRIPTION = Column("description", "VARCHAR", "The product in words.")
_INTERVAL = (_number("lower", "The low end of its 95% interval."), _number("upper", "The high end."))

TABLES = (
    Table(
        "population",
        "The population's partworths.",
        (
            _PARAMETER,
            _number("mean", "The mean partworth."),
            _number("sd", "How much it varies between respondents."),
            _number("ess", "The effective sample size behind the mean."),
            _number("r_hat", "The chains' disagreement on the mean: 1 is none."),
            _number("lower", "The low end of the mean's 95% interval."),
            _number("upper", "The high end."),
            _number("sd_r_hat", "The chains' disagreement on how much it varies."),
        ),
    ),
    Table(
        "partworths",
        "Each respondent's partworths.",
        (_RESPONDENT, _PARAMETER, _number("mean", "The posterior mean."), _number("sd", "Its uncertainty.")),
    ),
    Table(
        "importance",
        "How much each attribute sways choices, the most first.",
        (
            Column("attribute", "VARCHAR", "The attribute, or signal."),
            _number(
                "importance",
                "Its range of utility as a share of all attributes', averaged over respondents.",
                is_share=True,
            ),
            *_INTERVAL,
        ),
    ),
    Table(
        "respondents",
        "How well the model fits each respondent, the worst first.",
        (
            _RESPONDENT,
            Column("tasks", "INTEGER", "The tasks that they answered."),
            _number("root_likelihood", "The geometric mean of the fitted probabilities of their choices."),
            _number("chance", "The same for guessing. Careless answers come out little above it."),
            _number("none_share", "The share of tasks in which they chose none.", is_share=True),
            _number("repeat_agreement", "The share of repeated tasks that they answered as before.", is_share=True),
            _number("signal_weight", "γ, their partworth for the signal, on average over products."),
            Column("has_threshold", "BOOLEAN", "Whether γ is above zero. Null in a study without thresholds."),
            _number("weight", "How much they count in shares. The mean is 1."),
        ),
    ),
    Table(
        "thresholds",
        "Each respondent's threshold for each product.",
        (
            _RESPONDENT,
            _PRODUCT,
            _number("resistance", "The utility of none less the product's with no signal."),
            _number("threshold", "Resistance over γ, unclipped. Null where γ is not above zero."),
            _number("lower", "The low end of its 95% interval. Null if they may adopt whatever friends do."),
            _number("upper", "The high end. Null if no share of friends may be enough."),
            Column("kind", "VARCHAR", "innovator, susceptible, never or no_threshold."),
            _number("signal_weight", "γ for this product."),
        ),
    ),
    Table(
        "products",
        "The products, the easiest to adopt first. Shares are expected ones, among those who have a threshold.",
        (
            _PRODUCT,
            _number("mean_threshold", "The expected mean of thresholds clipped to between 0 and 1.", is_share=True),
            _number("lower", "The low end of the mean threshold's 95% interval."),
            _number("upper", "The high end."),
            _number("innovators", "The share who adopt with no signal.", is_share=True),
            _number("susceptible", "The share who adopt once enough friends have.", is_share=True),
            _number("never", "The share who do not adopt even when all have.", is_share=True),
            _number("mean_utility", "The mean utility with no signal, less that of none if the study has it."),
            _DESCRIPTION,
            _number("innovators_lower", "The low end of the innovators' 95% interval.", is_share=True),
            _number("innovators_upper", "The high end.", is_share=True),
        ),
    ),
    Table(
        "holdout",
        "Predictions of held-out tasks, beside the baselines.",
        (
            Column("measure", "VARCHAR", "hit_rate, or accuracy: how often signal less threshold ranks a pair right."),
            Column("model", "VARCHAR", "hierarchical, pooled_logit, random_thresholds or chance."),
            _number("value", "The score."),
            *_INTERVAL,
            _number("gain", "The hierarchical model's score less this one."),
            _number("gain_lower", "The low end of the gain's 95% interval."),
            _number("gain_upper", "The high end."),
            Column("tasks", "INTEGER", "The tasks scored."),
        ),
    ),
    Table(
        "willingness_to_pay",
        "With --price: what each level, or one more unit, is worth in the price's units.",
        (
            _PARAMETER,
            Column("compared_with", "VARCHAR", "The least liked level, or brand column. Null for another number."),
            _number("amount", "The ratio of the population's mean partworths."),
            *_INTERVAL,
            _number("median_respondent", "The median among respondents who prefer a lower price."),
        ),
    ),
    Table(
        "shares",
        "With --compete or --products: the share who would choose each product, or none.",
        (
            _PRODUCT,
            _number("signal", "The share of friends who have it."),
            _number("share", "Its share.", is_share=True),
            *_INTERVAL,
            _DESCRIPTION,
        ),
    ),
    Table(
        "covariates",
        "With --covariates: how each shifts the mean partworths.",
        (
            Column(
                "covariate",
                "VARCHAR",
                "A numeric column, or column=value against its commonest value.",
                quotes_traits=True,
            ),
            _PARAMETER,
            _number("effect", "The shift per unit. For a constrained partworth, before the constraint applies."),
            *_INTERVAL,
        ),
    ),
    Table(
        "draws",
        "Thinned posterior draws, which carry the uncertainty into seeding.",
        (_RESPONDENT, _PARAMETER, Column("draws", "FLOAT[]", "The same place in every list is the same draw.")),
    ),
    Table(
        "model",
        "What other analyses need to use the fit.",
        (Column("model", "VARCHAR", "The parameters, coding, prior and products, as JSON."),),
    ),
)
