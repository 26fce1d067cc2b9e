"""The tables of `workbench discover`."""

from workbench.analyses.declaration import Column, Table
from workbench.analyses.promises import PROMISES

_GROUP = Column("item_group", "VARCHAR", "The items' value in the --by column. Null without --by.")
_PERSON = Column("person_id", "VARCHAR", "The person.", names="person")
_SIGNAL = Column("signal", "VARCHAR", "A group of people, pace, or the model.")
_PEOPLE = Column("signal", "VARCHAR", "The group of people.")
_OTHER = Column("other_signal", "VARCHAR", "The second group of people.")
_EARLIEST = Column("earliest", "INTEGER", "How many of each item's first customers were looked at.")
_ITEMS = (
    Column("items", "INTEGER", "The validation period's new items that reached that many customers."),
    Column("successes", "INTEGER", "Those that ended in the top of their cohort."),
)
_FOLD = (
    Column("flagged", "INTEGER", "The items that the signal picked."),
    Column("hits", "INTEGER", "The successes among them."),
    Column("fold", "DOUBLE", "The success rate of flagged items over that of all that reached as many customers."),
    Column("lower", "DOUBLE", "The fold's lower 95% bound."),
    Column("upper", "DOUBLE", "The fold's upper 95% bound."),
)
_SCORES = (
    _EARLIEST,
    *_ITEMS,
    *_FOLD,
    Column("recall", "DOUBLE", "The share of successes that were flagged."),
    Column("likelihood_ratio", "DOUBLE", "Recall over the share of failures that were flagged."),
    Column("mcc", "DOUBLE", "Matthews' correlation between flag and success."),
    Column("customer_fold", "DOUBLE", "The flagged items' customers, as a mean multiple of their cohort's mean."),
    _GROUP,
)
_RANK = Column("rank", "INTEGER", "Its place among its group of items.")
_ITEM = Column("item_id", "VARCHAR", "The item.", names="item")
_CHANCE = Column(
    "chance", "DOUBLE", "Its chance of being in the top of its cohort after --horizon-months.", is_share=True
)
_CUSTOMERS = Column("customers", "INTEGER", "Its customers so far.")
_AGE = Column("age_days", "INTEGER", "The whole days since its first purchase.")
_RIVAL_RANK = Column("rival_rank", "INTEGER", "Its place in a sort by customers so far.")
_CUT_OFF = Column("cut_off", "DATE", "The list was made from the purchases before this day.")

TABLES = (
    Table(
        "signals",
        "How well each signal picked the later successes from their first customers.",
        (
            _SIGNAL,
            *_FOLD,
            Column("p_value", "DOUBLE", "A group's chance of as many hits by luck, allowing for all groups tried."),
            Column("predicts", "BOOLEAN", "Whether the lower bound is above 1, and a group's p-value below 0.05."),
            _GROUP,
        ),
    ),
    Table(
        "watchlist",
        "The items too young to judge, the likeliest success first.",
        (
            _RANK,
            _ITEM,
            _CHANCE,
            _CUSTOMERS,
            Column("reason", "VARCHAR", "What the chance rests on."),
            Column("category", "VARCHAR", "Its category."),
            Column("born_at", "TIMESTAMP", "Its first purchase."),
            _GROUP,
            Column("name", "VARCHAR", "Its value in the --item-name column."),
            Column("expected_customers", "DOUBLE", "The customers to expect in all after --horizon-months."),
            _AGE,
            _RIVAL_RANK,
        ),
    ),
    Table(
        "backtest",
        "How the top 20 of the watchlist did at earlier cut-offs, against a sort by customers so far.",
        (
            _CUT_OFF,
            Column("items", "INTEGER", "The young items then."),
            Column("successes", "INTEGER", "Those in the top of their cohort after --horizon-months."),
            Column("listed", "INTEGER", "The length of each list."),
            Column("promised", "DOUBLE", "The sum of the listed items' chances."),
            Column("hits", "INTEGER", "The successes on the watchlist."),
            Column("rival_hits", "INTEGER", "The successes on the sort's list."),
            Column("shared", "INTEGER", "The items on both lists."),
            Column("shared_hits", "INTEGER", "The successes among them."),
            _GROUP,
        ),
    ),
    Table(
        "past_watchlists",
        "The watchlists of those cut-offs in full, with what became of each item.",
        (
            _CUT_OFF,
            _RANK,
            _ITEM,
            _CHANCE,
            _CUSTOMERS,
            _AGE,
            _RIVAL_RANK,
            Column("is_hit", "BOOLEAN", "Whether it was in the top of its cohort after --horizon-months."),
            _GROUP,
        ),
    ),
    PROMISES,
    Table("validation", "Each signal's scores, for 5 to 30 first customers.", (_SIGNAL, *_SCORES)),
    Table(
        "comparison",
        "The model and the discoverers against pace, on the same items, for 5, 10, 20 and 30 first customers.",
        (
            _SIGNAL,
            _EARLIEST,
            Column("difference", "DOUBLE", "Its fold minus that of pace."),
            Column("lower", "DOUBLE", "The lower 95% bound, from a paired bootstrap of items."),
            Column("upper", "DOUBLE", "The upper 95% bound."),
            _GROUP,
        ),
    ),
    Table("pairs", "The scores of flagging an item only when both of two groups do.", (_PEOPLE, _OTHER, *_SCORES)),
    Table(
        "people",
        "Everyone who bought in the training period, the most surprising first.",
        (
            _PERSON,
            Column("visited", "INTEGER", "Their first purchases of items that count."),
            Column("discoveries", "INTEGER", "Those made early in a new item that succeeded."),
            Column("expected", "DOUBLE", "The discoveries that chance would give them."),
            Column("surprisal", "DOUBLE", "Minus the logarithm of the chance of so many discoveries."),
            Column("is_discoverer", "BOOLEAN", "Whether they are in the top group by surprisal."),
            _GROUP,
        ),
    ),
    Table(
        "groups",
        "The members of each group, the highest score first.",
        (_PEOPLE, _PERSON, Column("score", "DOUBLE", "The measure that the group is picked by."), _GROUP),
    ),
    Table(
        "bootstrap",
        "The top surprisals, against worlds where discoveries fall by chance.",
        (
            Column("rank", "INTEGER", "The place by surprisal."),
            Column("surprisal", "DOUBLE", "The surprisal at that place."),
            Column("by_chance", "DOUBLE", "Its mean in those worlds."),
            Column("lower", "DOUBLE", "The lower bound of 95% of them."),
            Column("upper", "DOUBLE", "The upper bound."),
            _GROUP,
        ),
    ),
    Table(
        "profiles",
        "Each group's traits, against everyone who bought in the training period.",
        (
            _PEOPLE,
            Column("trait", "VARCHAR", "A column of people, or a measure that a group is picked by."),
            Column("level", "VARCHAR", "The value whose share is compared. Null for a number.", quotes_traits=True),
            Column("people", "INTEGER", "The members whose trait is known."),
            Column("in_group", "DOUBLE", "The group's median, or its share."),
            Column("in_population", "DOUBLE", "Everyone's median, or share."),
            Column("relative_difference", "DOUBLE", "The difference, as a share of everyone's figure."),
            Column("test", "VARCHAR", "mood for medians, binomial for shares."),
            Column("p_value", "DOUBLE", "Two-sided, with no allowance for the number of tests."),
            _GROUP,
        ),
    ),
    Table(
        "overlap",
        "The people whom two groups share.",
        (
            _PEOPLE,
            _OTHER,
            Column("shared", "INTEGER", "The people in both."),
            Column("jaccard", "DOUBLE", "Those in both, over those in either."),
            _GROUP,
            Column("other_item_group", "VARCHAR", "The second group's value in the --by column."),
        ),
    ),
    Table(
        "sweep",
        "With --sweep, the scores as each parameter is varied in turn.",
        (
            Column("parameter", "VARCHAR", "The option that was varied, or none for the run's own settings."),
            Column("value", "VARCHAR", "Its value."),
            _SIGNAL,
            *_SCORES,
        ),
    ),
)
