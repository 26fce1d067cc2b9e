"""The tables of `experiment design` and `experiment measure`."""

from workbench.analyses.declaration import Column, Table

_ARM = Column("arm", "VARCHAR", "The arm.")
_PERSON = Column("person_id", "VARCHAR", "The person.", names="person")
_BOUNDS = (
    Column("lower", "DOUBLE", "The lower end of its interval: 95%, or 99.7% where the trial may be looked at again."),
    Column("upper", "DOUBLE", "The upper end."),
)

DESIGN = Table(
    "design",
    "The arms as they were drawn.",
    (
        _ARM,
        Column("people", "BIGINT", "How many it has."),
        Column("clusters", "BIGINT", "How many clusters it has, where whole clusters were assigned."),
        Column("detectable_effect", "DOUBLE", "The effect per person that the trial would find four times in five."),
    ),
)
SEEDS = Table(
    "seeds",
    "With --seeds: whom to approach in each network, by the policy of its arm.",
    (_ARM, Column("network", "VARCHAR", "The network."), _PERSON),
)
EFFECTS = Table(
    "effects",
    "What each arm added per person, against the control.",
    (
        _ARM,
        Column("effect", "VARCHAR", "direct, or spillover: that of all of a person's contacts being in the arm."),
        Column("estimate", "DOUBLE", "The effect on one person's outcome."),
        Column("standard_error", "DOUBLE", "HC2, or CR2 with clusters."),
        *_BOUNDS,
        Column("p_value", "DOUBLE", "Two-sided, allowing for all arms (Holm). For spillover, by randomisation."),
    ),
)
ARMS = Table(
    "arms",
    "Each arm's outcome, and its totals against the control.",
    (
        _ARM,
        Column("people", "BIGINT", "How many were measured."),
        Column("mean", "DOUBLE", "Their mean outcome."),
        Column("added", "DOUBLE", "The direct effect times those people."),
        *_BOUNDS,
        Column("added_by_spillover", "DOUBLE", "What the arm added among contacts in any arm, with --network."),
        Column("profit", "DOUBLE", "From the direct effect, with --cost."),
    ),
)
CHECKS = Table(
    "checks",
    "Whether the trial ran as it was designed.",
    (
        Column("check_name", "VARCHAR", "arm_sizes, balance or attrition."),
        _ARM,
        Column("trait", "VARCHAR", "For balance: what the arms are compared on.", quotes_traits=True),
        Column("observed", "DOUBLE", "The arm's units, its mean of the trait, or its number without an outcome."),
        Column("expected", "DOUBLE", "The same by the design, or as in the control."),
        Column("p_value", "DOUBLE", "The chance of as large a gap, allowing for all checks of its kind."),
        Column("has_passed", "BOOLEAN", "Whether that chance is 1 in 200 or more."),
    ),
)
PEOPLE = Table(
    "people",
    "Each person's estimated effect, the largest first, by the best of the rankings.",
    (
        _PERSON,
        _ARM,
        Column("effect", "DOUBLE", "What that arm would add to their outcome."),
        Column("beats_everyone", "BOOLEAN", "Whether this ranking was shown to beat treating everyone."),
    ),
)
RANKINGS = Table(
    "rankings",
    "The effect measured in the better half of people, on held-out folds.",
    (
        _ARM,
        Column("ranking", "VARCHAR", "By the modelled effect, the outcome expected in that arm, or one trait."),
        Column("trait", "VARCHAR", "That trait, as most folds chose it.", quotes_traits=True),
        Column("estimate", "DOUBLE", "The effect per person in that half."),
        Column("gain", "DOUBLE", "How much more that is than among everyone."),
        *_BOUNDS,
        Column("is_chosen", "BOOLEAN", "Whether it gains the most, and so orders the table people."),
    ),
)
