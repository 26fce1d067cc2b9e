"""`workbench homophily`."""

import math
from dataclasses import dataclass

from workbench.analyses.declaration import Analysis, Column, Table
from workbench.analyses.parameters import FINE_TUNING, option, random_seed_option, split_commas
from workbench.errors import UsageError

MOST_BLOCKS = 100
_TWO_STAGES = "A campaign that goes on to adopters' contacts"


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of `workbench homophily`."""

    blocks: int = option("How many equal groups (blocks) people fall in.", 10, minimum=2, maximum=MOST_BLOCKS)
    within: float = option("A person's expected contacts within their block.", 10.0, minimum=0, maximum=300)
    between: float = option("Their expected contacts in all other blocks.", 10.0, minimum=0, maximum=300)
    mean_rate: float = option("The share of all people who adopt.", 0.01, minimum=0, maximum=1)
    high_rate: float = option("The share who adopt in the one keen block.", 0.06, minimum=0, maximum=1)
    # Text, because an option with several values drops those that repeat.
    rates: str | None = option(
        "Every block's adoption rate, in place of --blocks, --mean-rate and --high-rate.", None, metavar="X,…"
    )
    contacts: float | None = option(
        "How many contacts of each adopter a second stage reaches. Default: --within plus --between.",
        None,
        minimum=0,
        group=_TWO_STAGES,
    )
    social_rate: float | None = option(
        "The share of those contacts who adopt. Default: the rate with an adopting contact.",
        None,
        minimum=0,
        maximum=1,
        group=_TWO_STAGES,
    )
    people: int = option("The size of each simulated network.", 2000, minimum=100, maximum=20_000, group=FINE_TUNING)
    random_seed: int = random_seed_option()

    def __post_init__(self) -> None:
        rates = self.block_rates
        if not 2 <= len(rates) <= MOST_BLOCKS or not all(0 <= rate <= 1 for rate in rates):
            raise UsageError(
                f"--rates takes 2 to {MOST_BLOCKS} shares between 0 and 1, such as 0.06,0.01,0.01."
                if self.rates is not None
                else f"With {self.blocks} blocks and --high-rate {self.high_rate:g}, --mean-rate must be from "
                f"{self.high_rate / self.blocks:g} to {(self.high_rate + self.blocks - 1) / self.blocks:g}."
            )
        if max(rates) < 1e-9 or self.within + self.between < 1e-3:
            raise UsageError("Nobody would have an adopting contact. Raise the rates, or --within or --between.")
        if self.people // len(rates) - 1 < max(self.within, self.between / (len(rates) - 1), 1):
            raise UsageError(
                f"{self.people:,} people in {len(rates)} blocks cannot have that many contacts. "
                "Raise --people, or lower --within, --between or the number of blocks."
            )

    @property
    def block_rates(self) -> list[float]:
        """Each block's adoption rate."""
        if self.rates is None:
            return one_keen_block(self.blocks, self.mean_rate, self.high_rate)
        try:
            return [float(rate) for rate in split_commas(self.rates)]
        except ValueError:
            return [math.nan]


def one_keen_block(blocks: int, mean_rate: float, high_rate: float) -> list[float]:
    """The rates of one keen block, and of the others, which are alike and make up the mean."""
    return [high_rate] + [round((blocks * mean_rate - high_rate) / (blocks - 1), 15)] * (blocks - 1)


_RATE = Column("rate", "DOUBLE", "The adoption rate in theory.", is_share=True)
_LIFT = Column("lift", "DOUBLE", "That rate over the mean rate.")

TABLES = (
    Table(
        "theory",
        "The theorems for the given parameters, beside simulated networks.",
        (
            Column("group", "VARCHAR", "Whose adoption rate this is."),
            _RATE,
            _LIFT,
            Column("simulated", "DOUBLE", "The rate in simulated block models.", is_share=True),
            Column("lower", "DOUBLE", "The lower end of a 95% interval that holds for all rows."),
            Column("upper", "DOUBLE", "The upper end."),
            Column("agrees", "BOOLEAN", "Whether it covers the theory. Null where the group was too rare to tell."),
        ),
    ),
    Table(
        "grid",
        "Theorem 1 over the paper's grid: 10 blocks, 20 contacts and a mean rate of 1%.",
        (
            Column("homophily", "DOUBLE", "The share of a person's contacts who are in their block."),
            Column("skew", "DOUBLE", "The keen block's rate over the mean rate."),
            Column("rate", "DOUBLE", "The adoption rate with at least one adopting contact.", is_share=True),
            _LIFT,
            Column("two_stage_rate", "DOUBLE", "The rate of a two-stage campaign, by Theorem 2.", is_share=True),
        ),
    ),
    Table(
        "two_stage",
        "Theorem 2 for the given parameters, by the contacts reached.",
        (Column("contacts", "DOUBLE", "How many contacts of each adopter the second stage reaches."), _RATE, _LIFT),
    ),
)

ANALYSES = (
    Analysis(
        command="homophily",
        question="Would network data be worth getting?",
        summary="Work out how much network data could help, before you have any.",
        method=(
            "People fall in equal blocks, each with its own adoption rate, and have contacts at random within and "
            "between blocks. Nobody influences anybody, yet an adopting contact hints at a keen block. Theorem 1 "
            "gives the adoption rate by adopting contacts, and Theorem 2 that of a campaign that goes on to "
            "adopters' contacts. Both are checked on simulated networks. After Goel and Goldstein, Predicting "
            "Individual Behavior with Social Networks."
        ),
        options=Options,
        needs=(),
        tables=TABLES,
        headline="theory",
        usage=(
            (
                "1% adopt, but 6% in one group of ten, and half of all ties stay within a group.",
                "workbench homophily --mean-rate 0.01 --high-rate 0.06 --within 10 --between 10",
            ),
            (
                "See what going on to 100 contacts of each adopter would win.",
                "workbench homophily --contacts 100 --social-rate 0.02",
            ),
        ),
        read="homophily.read:read",
        compute="homophily.compute:compute",
        example={},
    ),
)
