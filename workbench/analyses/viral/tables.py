"""The tables of a `viral` run."""

from workbench.analyses.declaration import Column, Table

_PERSON = Column("person_id", "VARCHAR", "The person.", names="person")
_EFFECT = Column("network_effect", "DOUBLE", "All the sales that follow from one of their own, itself included.")
_LIFT = Column("lift", "DOUBLE", "The mean lift in profit, scored on the whole network.")
_RANGE = (
    Column("lower", "DOUBLE", "The lower end of the central 95% of the draws' lifts."),
    Column("upper", "DOUBLE", "The upper end."),
)
_KEPT = (
    Column("share_of_lift", "DOUBLE", "The lift, as a share of that with full knowledge.", is_share=True),
    Column("share_of_gain", "DOUBLE", "The share that it keeps of the gain over direct marketing.", is_share=True),
)

TABLES = (
    Table(
        "plans",
        "What each plan would earn.",
        (
            Column("plan", "VARCHAR", "None, mass, direct or viral marketing."),
            Column("people", "INTEGER", "How many it markets to."),
            Column("spend", "DOUBLE", "What that costs."),
            Column("profit", "DOUBLE", "Expected revenue, less the spend."),
            Column("lift", "DOUBLE", "Its profit above that of no marketing."),
            Column("cost", "DOUBLE", "The cost per person, or per unit of effort."),
        ),
    ),
    Table(
        "people",
        "What marketing to each person is worth at the first cost, the most valuable first.",
        (
            _PERSON,
            _EFFECT,
            Column("intrinsic_value", "DOUBLE", "The lift from their own purchases, less the cost."),
            Column("network_value", "DOUBLE", "The lift from the purchases that follow."),
            Column("total_value", "DOUBLE", "The lift from marketing to them alone."),
            Column("is_marketed", "BOOLEAN", "Whether the viral plan includes them."),
            Column("intrinsic", "DOUBLE", "Their chance of buying without influence or marketing.", is_share=True),
            Column("spend", "DOUBLE", "What a continuous plan spends on them."),
        ),
    ),
    Table(
        "sources",
        "For the people of highest network value, the ten followers through whom most of it comes.",
        (
            _PERSON,
            Column("follower_id", "VARCHAR", "Someone who trusts them.", names="person"),
            Column("network_value", "DOUBLE", "The value of this follower's purchases, and of those that follow."),
            Column("share", "DOUBLE", "Its share of the person's network value.", is_share=True),
            Column(
                "own_share",
                "DOUBLE",
                "The part of that share that is this follower's first-hand response.",
                is_share=True,
            ),
        ),
    ),
    Table(
        "sensitivity",
        "The lifts at the first cost, were people more or less self-reliant.",
        (
            Column("self_reliance", "DOUBLE", "The mean among people whom others influence.", is_share=True),
            Column("mass_lift", "DOUBLE", "The lift of mass marketing."),
            Column("direct_lift", "DOUBLE", "The lift of direct marketing."),
            Column("viral_lift", "DOUBLE", "The lift of viral marketing, planned for this self-reliance."),
            Column("chosen_lift", "DOUBLE", "The lift of this run's own viral plan."),
        ),
    ),
    Table(
        "knowledge",
        "The lift of plans made from a random share of the ties.",
        (
            Column("known_edges", "DOUBLE", "The share of ties that the planner knows.", is_share=True),
            _LIFT,
            *_RANGE,
            *_KEPT,
        ),
    ),
    Table(
        "acquisition",
        "The lift of plans made by asking people whom they trust, starting from no ties.",
        (
            Column("strategy", "VARCHAR", "Whom to ask: expected value, network effect or random."),
            Column("asked", "INTEGER", "How many were asked."),
            _LIFT,
            *_RANGE,
            *_KEPT,
        ),
    ),
    Table(
        "ask",
        "Whom to ask about their contacts next: by expected value where that beat chance, and otherwise at random.",
        (
            Column("rank", "INTEGER", "The order to ask in."),
            _PERSON,
            _EFFECT,
            Column(
                "answer_value", "DOUBLE", "The profit to expect from what their answer changes in the plan for them."
            ),
        ),
    ),
)
