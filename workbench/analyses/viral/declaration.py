"""`workbench viral`."""

from dataclasses import dataclass

from workbench.analyses.declaration import Analysis, Need
from workbench.analyses.parameters import FINE_TUNING, GIVEN, option, random_seed_option
from workbench.analyses.viral.tables import TABLES
from workbench.data.diffusion_fits import DIFFUSION_RUNS
from workbench.data.trial_results import EXPERIMENTS
from workbench.errors import UsageError

_CHANCES, _INFLUENCE = "Other sources for the chance of buying", "Influence"
_OFFER, _KNOWLEDGE = "The offer", "If you know only part of the network"
_NUMERIC_TRAITS = """SELECT column_name FROM (DESCRIBE people) WHERE column_type = 'DOUBLE' ORDER BY column_name"""


def as_number(text: str) -> float | None:
    """The number that an option gives, or None where it names a column."""
    try:
        return float(text)
    except ValueError:
        return None


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of `workbench viral`."""

    network: str | None = option(
        "The network. Default: the only one.", None, suggestions="SELECT network FROM networks"
    )
    intrinsic: str | None = option(
        "Each person's chance of buying if nobody swayed them: a number from 0 to 1, or a column of people. "
        "Default: from the newest target run.",
        None,
        metavar="X|COLUMN",
        suggestions=_NUMERIC_TRAITS,
    )
    category: str | None = option(
        "Estimate the chance of buying in this category from each person's purchases in the others.",
        None,
        suggestions="SELECT DISTINCT category FROM items WHERE category IS NOT NULL ORDER BY category",
        group=_CHANCES,
    )
    target_run: str | None = option(
        "Take the chance of buying from this target run.", None, metavar="ID|LABEL", names_run=True, group=_CHANCES
    )
    self_reliance: str | None = option(
        "The share of a decision that is a person's own: a number from 0 to 1, or a column of people. Default: 0.5.",
        None,
        metavar="X|COLUMN",
        suggestions=_NUMERIC_TRAITS,
    )
    diffusion_run: str | None = option(
        "Take the self-reliance, and its range, from this diffusion run.",
        None,
        metavar="ID|LABEL",
        suggestions=DIFFUSION_RUNS,
        names_run=True,
        group=_INFLUENCE,
    )
    weighted: bool = option("Share each person's trust by edge weight, instead of equally.", False, group=_INFLUENCE)
    boost: float = option("Marketing to someone multiplies their own chance of buying by this.", 2.0, minimum=1)
    experiment: str | None = option(
        "Take the boost from this measured trial.", None, metavar="NAME[:ARM]", suggestions=EXPERIMENTS, group=_OFFER
    )
    revenue: float = option("What a sale brings.", 1.0, minimum=0)
    marketed_revenue: float | None = option(
        "What a sale to a marketed person brings, after their discount. Default: --revenue.",
        None,
        minimum=0,
        group=_OFFER,
    )
    cost: tuple[float, ...] = option(
        "What marketing to one person costs. Plans are made for each cost; the rest is for the first.",
        (0.1,),
        minimum=0,
    )
    budget: float | None = option("The most that a plan may spend.", None, minimum=0)
    continuous: bool = option(
        "Choose how much to spend on each person. --cost is then per unit of effort.", False, group=_OFFER
    )
    response: float = option(
        "How fast a unit of effort approaches the full boost.",
        1.0,
        minimum=0,
        applies={"continuous": GIVEN},
        group=_OFFER,
    )
    known_edges: tuple[float, ...] = option(
        "Also plan on these random shares of the ties, such as 0.05,0.25, and show the profit that is kept.",
        (),
        minimum=0,
        maximum=1,
        group=_KNOWLEDGE,
    )
    acquire: int | None = option(
        "List this many people to ask about their contacts, and test that against asking at random.",
        None,
        minimum=1,
        group=_KNOWLEDGE,
    )
    draws: int = option(
        "How often the tests of --known-edges and --acquire are repeated.",
        10,
        minimum=2,
        maximum=1000,
        group=_KNOWLEDGE,
    )
    explain: int = option(
        "Show where the value of this many top people comes from.", 20, minimum=0, maximum=10_000, group=FINE_TUNING
    )
    random_seed: int = random_seed_option()

    def __post_init__(self) -> None:
        if sum(each is not None for each in (self.intrinsic, self.category, self.target_run)) > 1:
            raise UsageError("--intrinsic, --category and --target-run each set the chance of buying. Give one.")
        if self.self_reliance is not None and self.diffusion_run is not None:
            raise UsageError("--self-reliance and --diffusion-run each set the self-reliance. Give one.")
        if self.boost != 2 and self.experiment is not None:
            raise UsageError("--boost and --experiment each set the boost. Give one.")
        for flag, text in (("--intrinsic", self.intrinsic), ("--self-reliance", self.self_reliance)):
            if text is not None and (number := as_number(text)) is not None and not 0 <= number <= 1:
                raise UsageError(f"{flag} must be from 0 to 1, or name a column of people, not {text}.")
        if not 1 <= len(self.cost) <= 50 or len(self.known_edges) > 50:
            raise UsageError("--cost takes from 1 to 50 values, and --known-edges at most 50.")
        if self.discount < 0:
            raise UsageError(
                f"--marketed-revenue is what is left after a discount: at most --revenue ({self.revenue})."
            )
        if self.continuous and self.discount:
            raise UsageError("--continuous has no model of a discount. Drop it, or drop --marketed-revenue.")
        if self.continuous and min(*self.cost, self.response) == 0:
            raise UsageError("With --continuous, --cost and --response must be above 0.")

    @property
    def discount(self) -> float:
        """What a marketed buyer pays less."""
        return 0.0 if self.marketed_revenue is None else self.revenue - self.marketed_revenue


ANALYSES = (
    Analysis(
        command="viral",
        question="Whom does it pay to market to?",
        summary="Value each customer with those they influence, and find whom it pays to market to.",
        method=(
            "The linear model of Richardson and Domingos (2002): a person's chance of buying mixes their own "
            "inclination with the mean chance of those they trust, and marketing raises the inclination. Direct "
            "marketing picks people by their own purchases, viral marketing by all the purchases that follow, and "
            "mass marketing picks everyone. Each plan is scored on the full model. Self-reliance and the boost are "
            "assumptions, so the lifts are a model's estimates and not measurements."
        ),
        options=Options,
        needs=(Need("edges"),),
        tables=TABLES,
        headline="plans",
        action="people",
        action_columns=("person_id", "total_value", "intrinsic_value", "network_value"),
        action_filter="is_marketed",
        usage=(
            (
                "Spend up to 300, where a sale brings 40 and one person in ten would buy anyway.",
                "workbench viral --network town --intrinsic 0.1 --revenue 40 --cost 1 --budget 300",
            ),
            (
                "Take each person's chance of buying from the newest target run.",
                "workbench viral --network town --revenue 40 --cost 5",
            ),
        ),
        read="viral.read:read",
        compute="viral.compute:compute",
        example={
            "intrinsic": "0.1",
            "revenue": 40,
            "cost": (1, 3, 5),
            "budget": 300,
            "known_edges": (0.05, 0.25, 0.5),
            "acquire": 200,
        },
    ),
)
