"""`workbench diffusion`."""

from dataclasses import dataclass
from typing import Literal

from workbench.analyses.declaration import Analysis, Need
from workbench.analyses.diffusion.tables import TABLES
from workbench.analyses.parameters import ABSENT, FINE_TUNING, allow_holes_option, option, random_seed_option
from workbench.data.periods import When
from workbench.data.traits import TRAIT_NAMES

Period = Literal["day", "week", "month", "quarter", "year"]
MOST_PERIODS = 1000


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of `diffusion`."""

    item: tuple[str, ...] = option(
        "The items, which are pooled. Default: the most adopted.", (), suggestions="SELECT item_id FROM items"
    )
    category: str | None = option(
        "Pool the most adopted items of this category.",
        None,
        suggestions="SELECT DISTINCT category FROM items WHERE category IS NOT NULL",
        applies={"item": ABSENT},
    )
    most_items: int | None = option(
        "How many of the most adopted items to pool. Default: 20, or as many as fit.",
        None,
        minimum=1,
        maximum=1000,
        group=FINE_TUNING,
        applies={"item": ABSENT},
    )
    network: tuple[str, ...] = option(
        "The network, or those to pool. Default: the only one, or all with --pool.",
        (),
        suggestions="SELECT network FROM networks",
    )
    pool: bool = option("Fit several networks together, such as villages. They must share nobody.", False)
    period: Period | None = option(
        "The step of time. Default: the shortest of which 48 hold nine adoptions in ten.", None, group="Time"
    )
    from_: When | None = option(
        "The first period's first day. Default: that of the calendar period with the first adoption.",
        None,
        group="Time",
    )
    until: When | None = option(
        "The day after the last period. Default: the end of the last complete one.", None, group="Time"
    )
    traits: tuple[str, ...] = option(
        "Columns of `people` to allow for. Name only those that adopting cannot change.",
        (),
        suggestions=TRAIT_NAMES.format("people"),
    )
    horizon: int | None = option(
        "How many periods to forecast, and to hold out for the backtest. Default: a third of them, up to 12.",
        None,
        minimum=1,
        maximum=MOST_PERIODS,
        group="Time",
    )
    allow_holes: bool = allow_holes_option()
    random_seed: int = random_seed_option()


ANALYSES = (
    Analysis(
        command="diffusion",
        question="Did it spread from person to person?",
        summary="Tell from who adopted when whether an item spread from person to person, and how strongly.",
        method=(
            "A discrete-time hazard model, as in Valente, “Network Models of the Diffusion of Innovations”: the log "
            "odds of adopting in a period rise with the share of a person's contacts who adopted before it. Friends "
            "also adopt together because they are alike, so the effect is estimated again given traits, and given "
            "how far adoption has gone two and three ties away. What remains is consistent with contagion, but only "
            "an experiment can prove it."
        ),
        options=Options,
        needs=(Need("edges"), Need("transactions")),
        tables=TABLES,
        headline="effects",
        action="people",
        action_columns=("person_id", "item_id", "chance", "adopting_contacts", "contacts"),
        read="diffusion.read:read",
        compute="diffusion.compute:compute",
        usage=(
            (
                "Ask whether one item spread, among people of the same age.",
                "workbench diffusion --item board_game --network town --traits age",
            ),
            (
                "Pool a category's items, month by month.",
                "workbench diffusion --category home --network town --period month",
            ),
        ),
        example={"item": ["board_game"], "network": "town", "traits": ["age"]},
        counterexample={"item": ["rain_barrel"], "network": "town", "traits": ["age"]},
    ),
)
