"""The tables of a `seed` run."""

from workbench.analyses.declaration import Column, Table
from workbench.analyses.promises import PROMISES

_PRODUCT = Column("product", "VARCHAR", "The product.")
_WHERE = (Column("network", "VARCHAR", "The network, or pooled for all of them under --pool."), _PRODUCT)
_OWN_NETWORK = (Column("network", "VARCHAR", "The network."), _PRODUCT)
_COST = Column("cost", "VARCHAR", "How seeds are paid for.")
_POLICY = Column("policy", "VARCHAR", "How seeds are chosen.")
_PERSON = Column("person_id", "VARCHAR", "The person.", names="person")
_SURVEYED = Column("is_surveyed", "BOOLEAN", "Whether their own threshold was known.")
_EXPECTED = (
    Column("adopters", "DOUBLE", "The mean adopters, seeds included, over runs that no choice was based on."),
    Column("lower", "DOUBLE", "The low end of the band that holds 95% of those runs."),
    Column("upper", "DOUBLE", "Its high end."),
)
_ADDED = (
    Column("added", "DOUBLE", "The mean adopters added to those with no seeds, seeds included."),
    Column("added_lower", "DOUBLE", "The low end of the band that holds 95% of runs."),
    Column("added_upper", "DOUBLE", "Its high end."),
)
_LEAD = "added adopters over the rule's: per unit spent, where that is the aim. Null where either plan is free."

_LEAD_RANGE = (
    Column("lead_lower", "DOUBLE", "The low end of the band that holds 95% of runs."),
    Column("lead_upper", "DOUBLE", "Its high end."),
)

TABLES = (
    Table(
        "summary",
        "Each product's plan, added up over the networks, against the best simple rule.",
        (
            _PRODUCT,
            Column("policy", "VARCHAR", "How the plan's seeds were chosen. Null if that differs by network."),
            Column("seeds", "INTEGER", "How many are approached."),
            Column("spend", "DOUBLE", "Their mean cost."),
            *_EXPECTED,
            Column("rival", "VARCHAR", "The best simple rule. The table people has its seeds."),
            Column("rival_adopters", "DOUBLE", "Its mean adopters in the same runs."),
            Column("rival_spend", "DOUBLE", "Its mean cost."),
            Column("lead", "DOUBLE", f"The plan's {_LEAD}"),
            *_LEAD_RANGE,
            Column("wins", "DOUBLE", "The share of runs in which the plan does better than the rule.", is_share=True),
            Column("unseeded", "DOUBLE", "The mean adopters with no seeds."),
            *_ADDED,
            Column("random_seeds", "INTEGER", "How many random seeds would bring as many adopters as the plan."),
        ),
    ),
    Table(
        "policies",
        "The policies under each cost, the best first.",
        (
            _COST,
            _POLICY,
            Column("mean_rank", "DOUBLE", "The mean rank by added adopters, or by those per unit spent. 1 is best."),
            Column(
                "ratio_to_best",
                "DOUBLE",
                "The mean of its performance over the best policy's in the same trial.",
                is_share=True,
            ),
            Column("adopters", "DOUBLE", "The mean adopters, seeds included."),
            Column("spend", "DOUBLE", "The mean cost of the seeds."),
            Column("p_value", "DOUBLE", "One-sided Wilcoxon test that the leader ranks better. Null for the leader."),
            Column("rank_among_nine", "DOUBLE", "The mean rank among the paper's policies alone."),
            Column("ratio_among_nine", "DOUBLE", "The ratio to the best of those.", is_share=True),
            Column("p_among_nine", "DOUBLE", "The test against the leader of those."),
            Column("lower", "DOUBLE", "The low end of the band that holds the adopters of 95% of trials."),
            Column("upper", "DOUBLE", "Its high end."),
            *_ADDED,
        ),
    ),
    Table(
        "leads",
        "Under each cost, the leading policy against the best other simple rule.",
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
            Column("added", "INTEGER", "The adopters added to those of the same run with no seeds."),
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
            Column(
                "marginal_gain",
                "DOUBLE",
                "The mean adopters that they add to those above them. See loss for their worth.",
            ),
            Column("cost", "DOUBLE", "What they are expected to cost."),
            Column("degree", "INTEGER", "How many people they can influence."),
            Column(
                "threshold",
                "DOUBLE",
                "Their estimated threshold, if they were surveyed and friends can win them.",
                is_share=True,
            ),
            _SURVEYED,
            Column("traits", "JSON", "Their columns in `people`.", quotes_traits=True),
            *_OWN_NETWORK,
            _POLICY,
            Column("loss", "DOUBLE", "A seed's worth: the mean adopters lost if they alone are dropped."),
            Column("stand_in", "VARCHAR", "The best person found to take their place.", names="person"),
            Column("loss_with_stand_in", "DOUBLE", "The mean adopters lost by that one exchange."),
            Column("is_replaceable", "BOOLEAN", "Whether that is at most a tenth of loss, or half an adopter."),
            Column("community", "INTEGER", "Their community."),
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
            *_ADDED,
        ),
    ),
    Table(
        "models",
        "How the plan, and the best simple rule, fare under each spreading model and under other assumptions.",
        (
            *_WHERE,
            Column("model", "VARCHAR", "The model, or half_refuse or everyone_hears for the chosen one so changed."),
            _POLICY,
            *_EXPECTED,
            Column("spend", "DOUBLE", "The mean cost of the seeds in those runs."),
            Column("lead", "DOUBLE", f"On the rule's row: the plan's {_LEAD}"),
            *_LEAD_RANGE,
            *_ADDED,
        ),
    ),
    Table(
        "networks",
        "The plan in each network.",
        (
            *_OWN_NETWORK,
            Column("people", "INTEGER", "Its members."),
            Column("seeds", "INTEGER", "How many of them are approached."),
            Column("spend", "DOUBLE", "What they are expected to cost."),
            *_EXPECTED,
        ),
    ),
    Table(
        "communities",
        "Which communities the plan reaches, and which it misses.",
        (
            *_OWN_NETWORK,
            Column("community", "INTEGER", "Its number, as `network` gives it."),
            Column("people", "INTEGER", "Its members."),
            Column("seeds", "INTEGER", "How many of them are approached."),
            _EXPECTED[0],
            Column("is_reached", "BOOLEAN", "Whether it has a seed, or the plan wins a further 5% of its people."),
        ),
    ),
    PROMISES,
    Table(
        "recovery",
        "With --survey, how well each simulated survey recovered the partworths.",
        (
            Column("assignment", "INTEGER", "The repeat, from 1."),
            Column("correlation", "DOUBLE", "The mean correlation of a partworth with its estimate."),
            Column("coverage", "DOUBLE", "The share of true partworths inside their 95% intervals.", is_share=True),
        ),
    ),
)
