"""`workbench discover`."""

from dataclasses import dataclass
from typing import Literal

from workbench import words
from workbench.analyses.declaration import Analysis, Need, Want
from workbench.analyses.discover.tables import TABLES
from workbench.analyses.parameters import FINE_TUNING, allow_holes_option, option, random_seed_option
from workbench.data.periods import When
from workbench.data.traits import TRAIT_NAMES
from workbench.errors import UsageError

# Each group, and the measure that it is the top of.
GROUPS = {
    "discoverers": "surprisal",
    "explorers": "visited",
    "high_spenders": "spent",
    "hubs_by_degree": "degree",
    "hubs_by_influence": "collective_influence",
    "hubs_by_diversity": "social_diversity",
    "explorers_by_mobility": "mobility_diversity",
    "explorers_by_radius": "radius_of_gyration",
}
OptionalGroup = Literal[
    "high_spenders",
    "hubs_by_degree",
    "hubs_by_influence",
    "hubs_by_diversity",
    "explorers_by_mobility",
    "explorers_by_radius",
]
NAME_COLUMNS = ("name", "item_name", "product_name", "title", "description")
_DATES, _PEOPLE = "Dates", "Whose purchases foretell hits"
_ITEM_COLUMNS = TRAIT_NAMES.format("items")


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of `workbench discover`."""

    train_from: When | None = option(
        "Learn from items that first sold from this day. Default: a sixth of the way into the log.", None, group=_DATES
    )
    validate_from: When | None = option(
        "Test on items that first sold from this day. Default: two thirds of the way into the log.", None, group=_DATES
    )
    until: When | None = option(
        "The end of the test, and the watchlist's date. Default: the end of the last complete month.",
        None,
        group=_DATES,
    )
    by: str | None = option(
        "A column of items. Each of its values is analysed apart.", None, metavar="COLUMN", suggestions=_ITEM_COLUMNS
    )
    earliest: int = option(
        "A group of people flags an item if one of them is among this many first customers.",
        10,
        minimum=2,
        maximum=100,
        group=_PEOPLE,
    )
    discovery_days: int = option(
        "A purchase counts as early up to this many days after an item's first sale.",
        90,
        minimum=0,
        maximum=100_000,
        group=_PEOPLE,
    )
    discovery_percent: float = option(
        "Early purchases count in items that reached this top percent of their category and month.",
        10.0,
        minimum=0.001,
        maximum=100,
        group=_PEOPLE,
    )
    success_percent: float = option(
        "A hit is in this top percent, by customers, of the items of its category and first month.",
        10.0,
        minimum=0.001,
        maximum=99,
    )
    group_percent: float = option(
        "A group, such as the discoverers, is this top percent of people.",
        1.0,
        minimum=0.001,
        maximum=100,
        group=_PEOPLE,
    )
    min_customers: int = option("An item needs this many customers to be a hit.", 10, minimum=1)
    tail_months: int = option(
        "Items that first sold in this many last months are too young to judge, and make up the watchlist.",
        2,
        minimum=1,
        maximum=120,
        group=_DATES,
    )
    horizon_months: int = option(
        "The watchlist gives the chance of being a hit this many months later.", 3, minimum=1, maximum=120
    )
    item_name: str | None = option(
        "The column of items that names them on the watchlist. Default: the one that is called "
        f"{words.listed(NAME_COLUMNS, 'or')}.",
        None,
        metavar="COLUMN",
        suggestions=_ITEM_COLUMNS,
    )
    network: str | None = option(
        "Find hubs in this network. Default: in the calls of the training period, or else the only network.",
        None,
        suggestions="SELECT network FROM networks",
        group=_PEOPLE,
    )
    traits: tuple[str, ...] = option(
        "Columns of items for the model to use besides category. Name only what was known at an item's launch.",
        (),
        metavar="COLUMN",
        suggestions=_ITEM_COLUMNS,
    )
    without: tuple[OptionalGroup, ...] = option(
        "Groups of people not to try.",
        (),
        metavar="GROUP",
        meanings={
            "high_spenders": "those who spend most",
            "hubs_by_degree": "those with the most contacts",
            "hubs_by_influence": "those whose contacts have the most contacts",
            "hubs_by_diversity": "those who spread their calls most evenly",
            "explorers_by_mobility": "those who call from the most varied places",
            "explorers_by_radius": "those who travel furthest",
        },
        group=_PEOPLE,
    )
    sweep: bool = option("Also vary each of the paper's parameters in turn.", False, group=_PEOPLE)
    repeats: int = option(
        "How many lucky draws people's records are compared with.", 200, minimum=20, maximum=2000, group=FINE_TUNING
    )
    allow_holes: bool = allow_holes_option()
    random_seed: int = random_seed_option()

    def __post_init__(self) -> None:
        if "item_id" in (self.by, *self.traits):
            raise UsageError("item_id differs for every item. Give --by and --traits columns such as category.")


ANALYSES = (
    Analysis(
        command="discover",
        question="Which new items will be hits?",
        summary="Forecast which new items will be hits, and find whose purchases tell.",
        method=(
            "An item succeeds if its customers rank in the top tenth of its category and month of birth. The "
            "watchlist predicts each young item's new customers from its sales, buyers and traits, and simulates the "
            "race within its cohort. It is also made at earlier cut-offs, and its hits are counted against those of a "
            "sort by customers so far. Discoverers are the people who bought successes early far more often than "
            "chance would have it, in a training period (Mariani and others, on the wisdom of the few). They and "
            "seven other groups flag the later items whose first customers they are among. The fold is the success "
            "rate of flagged items over that of all that reached as many customers. Its baseline is pace: how soon "
            "an item reached them."
        ),
        options=Options,
        needs=(Need("transactions"),),
        wants=Want("FROM (FROM items OFFSET 9)", "It ranks new items, and tells little with under 10."),
        tables=TABLES,
        headline="signals",
        action="watchlist",
        action_columns=("rank", "item_id", "chance", "reason"),
        usage=(
            ("Rank the newest items by their chance of becoming hits.", "workbench discover"),
            (
                "Let price count too, and look six months ahead.",
                "workbench discover --traits price --horizon-months 6",
            ),
        ),
        read="discover.read:read",
        compute="discover.compute:compute",
        example={"traits": ("price",)},
    ),
)
