"""The tables of a `seed` run."""

from workbench.analyses.declaration import Column, Table

_WHERE = (Column("network", "VARCHAR", "The network."), Column("product", "VARCHAR", "The product."))
_COST = Column("cost", "VARCHAR", "How seeds are paid for.")
_POLICY = Column("policy", "VARCHAR", "How seeds are chosen.")
_PERSON = Column("person_id", "VARCHAR", "The person.", names="person")
_SURVEYED = Column("is_surveyed", "BOOLEAN", "Whether their own threshold was known.")
_EXPECTED = (
    Column("adopters", "DOUBLE", "The mean adopters, seeds included, over runs that no choice was based on."),
    Column("lower", "DOUBLE", "The low end of the band that holds 95% of those runs."),
    Column("upper", "DOUBLE", "Its high end."),
)
_LEAD = "adopters per unit spent over the rule's, or adopters under a budget. Null where either plan is free."

TABLES = (
    Table(
        "policies",
        "The policies under each cost, the best first.",
        (
            _COST,
            _POLICY,
            Column(
                "mean_rank", "DOUBLE", "The mean rank by adopters per unit spent. 1 is best, and ties are averaged."
            ),
            Column("ratio_to_best", "DOUBLE", "The mean of its performance over the best policy's in the same trial."),
            Column("adopters", "DOUBLE", "The mean adopters, seeds included."),
            Column("spend", "DOUBLE", "The mean cost of the seeds."),
            Column("p_value", "DOUBLE", "One-sided Wilcoxon test that the leader ranks better. Null for the leader."),
            Column("rank_among_nine", "DOUBLE", "The mean rank among the paper's policies alone."),
            Column("ratio_among_nine", "DOUBLE", "The ratio to the best of those."),
            Column("p_among_nine", "DOUBLE", "The test against the leader of those."),
            Column("lower", "DOUBLE", "The low end of the band that holds the adopters of 95% of trials."),
            Column("upper", "DOUBLE", "Its high end."),
        ),
    ),
    Table(
        "leads",
        "Under each cost, the leading policy against the best other rule of thumb.",
        (
            _COST,
            _POLICY,
            Column("rival", "VARCHAR", "That rule."),
            Column("lead", "DOUBLE", f"The leader's {_LEAD}"),
            Column("lead_lower", "DOUBLE", "The low end of its 95% interval. Null after one trial."),
            Column("lead_upper", "DOUBLE", "Its high end."),
        ),
    ),
    Table(
        "trials",
        "Every policy's outcome in every trial.",
        (
            *_WHERE,
            Column("assignment", "INTEGER", "The repeat, from 1."),
            Column("draw", "INTEGER", "The run within it, from 1."),
            _COST,
            _POLICY,
            Column("seeds", "INTEGER", "How many were seeded."),
            Column("adopters", "INTEGER", "The adopters, with the seeds and without those who had adopted already."),
            Column("spend", "DOUBLE", "The cost of the seeds."),
            Column("rank", "DOUBLE", "The policy's rank in this trial."),
        ),
    ),
    Table(
        "people",
        "Whom each policy would approach, with --assign id.",
        (
            *_WHERE,
            _POLICY,
            _PERSON,
            _SURVEYED,
            Column("cost", "VARCHAR", "The cost that the list is for. Null where it is the same under every cost."),
        ),
    ),
    Table(
        "curves",
        "The mean adopters so far at each step.",
        (
            *_WHERE,
            _COST,
            _POLICY,
            Column("step", "INTEGER", "The step."),
            Column("adopters", "DOUBLE", "The adopters."),
        ),
    ),
    Table(
        "plan",
        "The leading policy's seeds in order of use, and then reserves.",
        (
            Column("rank", "INTEGER", "The place in the plan."),
            _PERSON,
            Column("role", "VARCHAR", "seed or reserve."),
            Column("marginal_gain", "DOUBLE", "The mean adopters that they add to those above them."),
            Column("cost", "DOUBLE", "What they are expected to cost."),
            Column("degree", "INTEGER", "How many people they can influence."),
            Column("threshold", "DOUBLE", "Their estimated threshold, if they were surveyed."),
            _SURVEYED,
            Column("traits", "JSON", "Their columns in `people`.", quotes_traits=True),
            *_WHERE,
            _POLICY,
        ),
    ),
    Table(
        "budget",
        "Adopters against spend, as the plan's people are seeded one by one.",
        (
            *_WHERE,
            _POLICY,
            Column("seeds", "INTEGER", "How many are seeded."),
            Column("spend", "DOUBLE", "What they are expected to cost."),
            *_EXPECTED,
        ),
    ),
    Table(
        "models",
        "How the plan, and the best other rule of thumb, fare under each spreading model.",
        (
            *_WHERE,
            Column("model", "VARCHAR", "The model."),
            _POLICY,
            *_EXPECTED,
            Column("spend", "DOUBLE", "The mean cost of the seeds in those runs."),
            Column("lead", "DOUBLE", f"On the rule's row: the plan's {_LEAD}"),
            Column("lead_lower", "DOUBLE", "The low end of the band that holds 95% of runs."),
            Column("lead_upper", "DOUBLE", "Its high end."),
        ),
    ),
    Table(
        "recovery",
        "With --survey, how well each simulated survey recovered the partworths.",
        (
            Column("assignment", "INTEGER", "The repeat, from 1."),
            Column("correlation", "DOUBLE", "The mean correlation of a partworth with its estimate."),
            Column("coverage", "DOUBLE", "The share of true partworths inside their 95% intervals."),
        ),
    ),
)
