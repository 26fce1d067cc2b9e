"""`workbench target`."""

from dataclasses import dataclass

from workbench.analyses.declaration import Analysis, Need
from workbench.analyses.parameters import FINE_TUNING, allow_holes_option, option, random_seed_option
from workbench.analyses.target.tables import TABLES
from workbench.data.periods import When
from workbench.data.traits import TRAIT_NAMES
from workbench.data.trial_results import EXPERIMENTS
from workbench.errors import UsageError

_DATES, _SEVERAL, _DATA = "Dates", "Several campaigns at once", "Who counts, and what is known of them"
_CATEGORIES = "SELECT DISTINCT category FROM items WHERE category IS NOT NULL"


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of `workbench target`."""

    item: tuple[str, ...] = option(
        "Predict who buys any of these items. Default: any item at all.", (), suggestions="SELECT item_id FROM items"
    )
    category: str | None = option("Predict who buys anything in this category.", None, suggestions=_CATEGORIES)
    each: bool = option("Make a list for each of the chosen items.", False, group=_SEVERAL)
    categories: tuple[str, ...] = option(
        "Make a list for each of these categories, or with '*' for all, and give each person's likeliest.",
        (),
        suggestions=_CATEGORIES,
        group=_SEVERAL,
    )
    from_: When | None = option(
        "Purchases from this day until --split count as recent. Default: as long before --split as --until is "
        "after it.",
        None,
        group=_DATES,
    )
    split: When | None = option(
        "The day from which the test's purchases count. What came before must predict them. Default: six months "
        "before --until, a year in a yearly log, or the middle of a new item's life.",
        None,
        group=_DATES,
    )
    until: When | None = option(
        "The day after the test ends, and the list's date. Default: the end of the last complete month, with a "
        "list from all the data.",
        None,
        group=_DATES,
    )
    cut_offs: int = option(
        "Learn from up to this many dates: --split, and earlier ones a test's length apart.",
        6,
        minimum=1,
        maximum=24,
        group=FINE_TUNING,
    )
    first_time: bool = option("List only those who have never bought it.", False)
    traits: tuple[str, ...] = option(
        "Columns of people that may tell who buys, such as age. Name only those that were known before --split.",
        (),
        suggestions=TRAIT_NAMES.format("people"),
    )
    features: str | None = option(
        "A table macro of (from, until) that gives person_id and your own columns to predict from.",
        None,
        metavar="MACRO",
        group=_DATA,
    )
    population: str | None = option(
        "A view whose person_id column says who can be reached, read as of each date. Default: everyone known by then.",
        None,
        metavar="VIEW",
        group=_DATA,
    )
    network: str | None = option(
        "The network. Default: the only one.", None, suggestions="SELECT network FROM networks"
    )
    without_network: bool = option("Use no network, even if the file has one.", False, group=_DATA)
    share: float = option(
        "The top of the list that the verdict judges: 0.1 is the top tenth.",
        0.1,
        minimum=0.0001,
        maximum=0.9,
        group=FINE_TUNING,
    )
    revenue: float | None = option(
        "What a sale brings. With --cost, it gives the most profitable length of the list.", None, minimum=0
    )
    cost: float | None = option("What it costs to reach one person.", None, minimum=0)
    experiment: str | None = option(
        "Rank people by what this measured trial says that reaching them adds, and count only that as profit.",
        None,
        metavar="NAME[:ARM]",
        suggestions=EXPERIMENTS,
        group=_DATA,
    )
    allow_holes: bool = allow_holes_option()
    random_seed: int = random_seed_option()

    def __post_init__(self) -> None:
        if self.item and self.category is not None:
            raise UsageError("--item and --category both choose the outcome. Give one of them.")
        if self.categories and (self.item or self.category is not None or self.each):
            raise UsageError("--categories chooses the campaigns by itself. Drop --item, --category and --each.")
        if self.experiment is not None and self.has_several:
            raise UsageError("--experiment gives the effect on one outcome. Drop --each and --categories.")
        if self.network is not None and self.without_network:
            raise UsageError("--network and --without-network are at odds. Give one of them.")
        if (self.revenue is None) != (self.cost is None):
            raise UsageError("The most profitable list needs both --revenue and --cost. Give both or neither.")

    @property
    def has_several(self) -> bool:
        """Whether there is one campaign for each item or category."""
        return self.each or bool(self.categories)


ANALYSES = (
    Analysis(
        command="target",
        question="Who is most likely to adopt next?",
        summary="List who is likely to buy next, and tell whether network data helps.",
        method=(
            "What was known at a cut-off predicts adoption after it. Each baseline, from a constant to traits, past "
            "adoption, past spending and the whole purchase history, is fitted by logistic regression with and "
            "without the count of adopting contacts, and with the plain number of contacts as a control. Models are "
            "compared on five held-out folds, by the adoption rate at the top of their lists and by log loss, and "
            "the list with the best plain sort. The list's own model is shrunk, to hold at a later date. A gain in "
            "prediction is no proof of influence. After Goel and Goldstein, Predicting "
            "Individual Behavior with Social Networks."
        ),
        options=Options,
        needs=(Need("transactions"),),
        tables=TABLES,
        headline="models",
        action="people",
        action_columns=("rank", "person_id", "score"),
        usage=(
            (
                "List who is likely to try meal_kit next, and test whether the network helps.",
                "workbench target --item meal_kit --first-time --network town --traits age,gender",
            ),
            (
                "Find how many people it pays to reach, at 10 each, if a sale brings 40.",
                "workbench target --item meal_kit --without-network --revenue 40 --cost 10",
            ),
        ),
        read="target.read:read",
        compute="target.compute:compute",
        example={
            "item": ["meal_kit"],
            "network": "town",
            "split": "2024-07-01",
            "until": "2025-01-01",
            "first_time": True,
            "traits": ["age", "gender"],
            "revenue": 40,
            "cost": 10,
        },
    ),
)
