"""`workbench target`."""

from dataclasses import dataclass

from workbench.analyses.declaration import Analysis, Need
from workbench.analyses.parameters import allow_holes_option, option, random_seed_option
from workbench.analyses.target.tables import TABLES
from workbench.data.periods import When
from workbench.data.traits import TRAIT_NAMES
from workbench.data.trial_results import EXPERIMENTS
from workbench.errors import UsageError

_CATEGORIES = "SELECT DISTINCT category FROM items WHERE category IS NOT NULL"


@dataclass(frozen=True, kw_only=True)
class Options:
    item: tuple[str, ...] = option(
        "Adoption is a transaction of any of these items. Default: of any item.",
        (),
        suggestions="SELECT item_id FROM items",
    )
    category: str | None = option(
        "Adoption is a transaction of any item in this category.",
        None,
        suggestions=_CATEGORIES,
    )
    each: bool = option("Run one campaign for each of the chosen items.", False)
    categories: tuple[str, ...] = option(
        "Run one campaign for each of these categories, or with '*' for all, and give each person's likeliest.",
        (),
        suggestions=_CATEGORIES,
    )
    from_: When | None = option(
        "The start of period 1, which gives the features. Default: so that it is as long as period 2.", None
    )
    split: When | None = option(
        "The start of period 2, which gives the outcome. Default: six months before --until, or else a yearly "
        "log's last year.",
        None,
    )
    until: When | None = option(
        "The day after period 2, and the list's date. Default: the end of the last complete month, with a list "
        "from all the data.",
        None,
    )
    cut_offs: int = option(
        "Learn from up to this many cut-offs: the split, and earlier ones a period 2 apart.", 6, minimum=1, maximum=24
    )
    first_time: bool = option("Leave out those who have adopted before.", False)
    traits: tuple[str, ...] = option(
        "Columns of `people` for the baselines. Name only those that were known before the split.",
        (),
        suggestions=TRAIT_NAMES.format("people"),
    )
    features: str | None = option(
        "A table macro of (from, until) that gives person_id and your own columns, for one more baseline.",
        None,
        metavar="MACRO",
    )
    population: str | None = option(
        "A view whose person_id column says who can be targeted, read as of each cut-off. Default: all known by then.",
        None,
        metavar="VIEW",
    )
    network: str | None = option(
        "The network. Default: the only one.", None, suggestions="SELECT network FROM networks"
    )
    without_network: bool = option("Run the baselines alone.", False)
    share: float = option("The top of the list that the verdict judges, as a share.", 0.1, minimum=0.0001, maximum=0.9)
    revenue: float | None = option("What an adoption by someone on the list earns.", None, minimum=0)
    cost: float | None = option("What it costs to reach one person.", None, minimum=0)
    experiment: str | None = option(
        "Rank people by what this measured trial says that reaching them adds, and count only that as profit.",
        None,
        metavar="NAME[:ARM]",
        suggestions=EXPERIMENTS,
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
        summary="List who will adopt, and tell whether network data helps.",
        method=(
            "What was known at a cut-off predicts adoption after it. Each baseline, from a constant to traits, past "
            "adoption, past spending and the whole purchase history, is fitted by logistic regression with and "
            "without the count of adopting contacts, and with the plain number of contacts as a control. Models are "
            "compared on five held-out folds, by the adoption rate at the top of their lists and by log loss, and "
            "the best with the best plain sort. After Goel and Goldstein, Predicting "
            "Individual Behavior with Social Networks."
        ),
        options=Options,
        needs=(Need("transactions"),),
        tables=TABLES,
        headline="models",
        action="people",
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
