"""`workbench market`."""

from dataclasses import dataclass

from workbench.analyses.declaration import Analysis, Column, Table, Want
from workbench.analyses.parameters import ABSENT, FINE_TUNING, GIVEN, option, random_seed_option
from workbench.data.periods import When
from workbench.errors import UsageError

# The fit holds a cell for each item and step, and solves for a level in each step.
MOST_STEPS = 750
MOST_CELLS = 400_000
_SIMULATING = "A simulated market"


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of `workbench market`."""

    from_: When | None = option(
        "Study the items that first sold from this day. Default: a sixth of the way into the log.",
        None,
        applies={"simulate": ABSENT},
    )
    validate_from: When | None = option(
        "Test on the sales from this day. Default: the last quarter of the time.", None, applies={"simulate": ABSENT}
    )
    until: When | None = option(
        "The end of that test. Default: the end of the log.", None, applies={"simulate": ABSENT}
    )
    step_days: int | None = option(
        "Count adoptions in steps of so many days. Default: daily, or in the fewest weeks that make at most 200 steps.",
        None,
        minimum=1,
        maximum=366,
        applies={"simulate": ABSENT},
        group=FINE_TUNING,
    )
    simulate: bool = option("Study a simulated market in place of the file's transactions.", False)
    exponent: float = option(
        "How strongly buyers follow popularity: 0 is not at all, and 1 is in proportion.",
        1.0,
        minimum=-3,
        maximum=3,
        group=_SIMULATING,
        applies={"simulate": GIVEN},
    )
    aging: float = option(
        "The rate at which an item's appeal decays, per year.",
        6.0,
        minimum=-10,
        maximum=100,
        group=_SIMULATING,
        applies={"simulate": GIVEN},
    )
    aging_power: float = option(
        "Appeal also decays as this power of age.",
        0.0,
        minimum=-3,
        maximum=5,
        group=_SIMULATING,
        applies={"simulate": GIVEN},
    )
    fitness: float = option(
        "The standard deviation of items' own appeal, whose mean is 1.",
        0.3,
        minimum=0,
        maximum=3,
        group=_SIMULATING,
        applies={"simulate": GIVEN},
    )
    homophily: float = option(
        "How many times as attractive an item of one's own kind is.",
        1.0,
        minimum=0.01,
        maximum=1000,
        group=_SIMULATING,
        applies={"simulate": GIVEN},
    )
    items: int = option(
        "How many items there are, launched at an even rate.",
        500,
        minimum=30,
        maximum=20_000,
        group=_SIMULATING,
        applies={"simulate": GIVEN},
    )
    days: int = option(
        "How long the market runs.", 180, minimum=20, maximum=MOST_STEPS, group=_SIMULATING, applies={"simulate": GIVEN}
    )
    adoptions: int = option(
        "The purchases made in all.",
        20_000,
        minimum=1000,
        maximum=10**9,
        group=_SIMULATING,
        applies={"simulate": GIVEN},
    )
    repeats: int = option(
        "Replays of the fitted market, for its band of concentration.", 40, minimum=10, maximum=1000, group=FINE_TUNING
    )
    allow_holes: bool = option(
        "Accept weeks without any transaction as real, and not as a missed export.",
        False,
        group=FINE_TUNING,
        applies={"simulate": ABSENT},
    )
    random_seed: int = random_seed_option()

    def __post_init__(self) -> None:
        if self.items * self.days > MOST_CELLS:
            raise UsageError(f"--items times --days must be at most {MOST_CELLS:,}. Lower one of them.")


_BOUNDS = (Column("lower", "DOUBLE", "The lower 95% bound."), Column("upper", "DOUBLE", "The upper 95% bound."))

TABLES = (
    Table(
        "estimates",
        "The full model, fitted on the period before the held-out one.",
        (
            Column("parameter", "VARCHAR", "exponent, aging, aging_power or fitness, as in the options."),
            Column(
                "estimate",
                "DOUBLE",
                "Its fitted value, for aging the mean over life cycles. Null where the log cannot settle the exponent.",
            ),
            *_BOUNDS,
            Column("planted", "DOUBLE", "With --simulate, its true value."),
        ),
    ),
    Table(
        "models",
        "How well each model predicted the held-out choices.",
        (
            Column("model", "VARCHAR", "What it knows besides age: nothing (aging), popularity, fitness, or both."),
            Column("exponent", "DOUBLE", "Its exponent of popularity."),
            Column("life_cycles", "INTEGER", "How many ways of aging it tells apart."),
            Column("log_loss", "DOUBLE", "Minus the mean log chance that it gave to the item chosen."),
            Column("gain", "DOUBLE", "How much lower that is than for the baseline, fitness."),
            *_BOUNDS,
        ),
    ),
    Table(
        "items",
        "All the items born in the period, the fittest first.",
        (
            Column("item_id", "VARCHAR", "The item.", names="item"),
            Column("fitness", "DOUBLE", "Its appeal once popularity and life cycle are allowed for. 1 is usual."),
            Column("adopters", "BIGINT", "Its adopters at the end."),
            Column("age_days", "INTEGER", "Its age at the end of the last step."),
            Column("planted_fitness", "DOUBLE", "With --simulate, its true fitness."),
        ),
    ),
    Table(
        "concentration",
        "The share of adoptions that the most popular items hold, as observed and in replays of the fitted market.",
        (
            Column("top_percent", "INTEGER", "The percent of items, from the most popular."),
            Column("observed", "DOUBLE", "Their share of adoptions.", is_share=True),
            Column("replayed", "DOUBLE", "Its mean over the replays.", is_share=True),
            *_BOUNDS,
        ),
    ),
)

ANALYSES = (
    Analysis(
        command="market",
        question="Do popular items sell more because they are popular?",
        summary="Say whether sales follow popularity, in the file's transactions or a simulated market.",
        method=(
            "Each adopter picks an item with a chance in proportion to its adopters raised to an exponent, times its "
            "fitness, times a decay with age (Tanase, Algesheimer and Mariani, S6.4). This is a conditional logit. "
            "Good items and long-lived items are popular even if nobody copies anybody, so each item has an unseen "
            "fitness and one of a few life cycles, and the exponent counts only if it predicts held-out choices "
            "better than those alone. Intervals allow for dependence within an item, and span all the "
            "exponents that fit about equally well. It shows no cause: an item's own season, or a promotion, gives "
            "the same pattern as buyers copying one another."
        ),
        options=Options,
        # A simulation needs no data, so `read` checks for transactions.
        needs=(),
        wants=Want(
            "FROM (FROM items OFFSET 19) WHERE EXISTS (FROM transactions)",
            "Only `--simulate`, until `workbench import transactions FILE` brings 20 items or more.",
        ),
        tables=TABLES,
        headline="estimates",
        action="items",
        action_columns=("item_id", "fitness", "adopters", "age_days"),
        usage=(
            ("Study the items in the file.", "workbench market"),
            ("See what it says of a market in which nobody copies.", "workbench market --simulate --exponent 0"),
        ),
        read="market.read:read",
        compute="market.compute:compute",
        example={},
    ),
)
