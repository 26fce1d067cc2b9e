"""Design a randomised trial, and measure what a campaign added."""

from dataclasses import dataclass
from statistics import fmean

from workbench.analyses.declaration import Analysis, Need, Want
from workbench.analyses.experiment.tables import ARMS, CHECKS, DESIGN, EFFECTS, PEOPLE, RANKINGS, SEEDS
from workbench.analyses.parameters import ABSENT, FINE_TUNING, GIVEN, allow_holes_option, option, random_seed_option
from workbench.data.periods import When
from workbench.data.traits import TRAIT_NAMES
from workbench.errors import UsageError, describe_unknown

MOST_ARMS = 20
# The chance of a false claim at a look that was planned, and at one of many. Pocock's boundary for a hundred looks
# is near 0.004.
ONE_LOOK, ANY_LOOK = 0.05, 0.003
_OUTCOME, _WHO, _GROUPS = "Other outcomes", "Who takes part", "Balancing and assigning whole groups"
_TRAITS = TRAIT_NAMES.format("people")


@dataclass(frozen=True, kw_only=True)
class _Outcome:
    item: tuple[str, ...] = option(
        "The outcome is buying any of these items. Default: as designed, or any item.",
        (),
        suggestions="SELECT item_id FROM items",
    )
    category: str | None = option(
        "The outcome is buying in this category.",
        None,
        suggestions="SELECT DISTINCT category FROM items WHERE category IS NOT NULL",
        group=_OUTCOME,
    )
    spending: bool = option(
        "The outcome is what people spent on those items, less returns.",
        False,
        group=_OUTCOME,
        applies={"outcome": ABSENT},
    )
    outcome: str | None = option(
        "The outcome is this column of people.", None, metavar="COLUMN", suggestions=_TRAITS, group=_OUTCOME
    )

    def __post_init__(self) -> None:
        if bool(self.item) + (self.category is not None) + (self.outcome is not None) > 1:
            raise UsageError("--item, --category and --outcome each choose the outcome. Give one of them.")


@dataclass(frozen=True, kw_only=True)
class _Design:
    name: str = option("The experiment's name.", metavar="NAME")
    start: When = option("The day on which the campaign begins.")
    until: When | None = option(
        "The day after its outcomes end. Fixing this now makes the trial more sensitive. Default: left open.", None
    )
    arms: tuple[str, ...] = option(
        "Each group of the trial (an arm), with its share of people.",
        ("control=0.5", "treated=0.5"),
        metavar="ARM=SHARE",
    )
    population: str | None = option(
        "A view whose person_id column says who takes part. Default: everyone.", None, metavar="VIEW", group=_WHO
    )
    run: str | None = option(
        "Take the people from this target, viral or seed run's list.", None, metavar="ID|LABEL", group=_WHO
    )
    top: int | None = option(
        "Only the first so many of that list.", None, minimum=2, group=_WHO, applies={"run": GIVEN}
    )
    blocks: tuple[str, ...] = option(
        "Balance the arms on these columns of people, or on score: the order of the list of --run.",
        (),
        metavar="COLUMN",
        suggestions=_TRAITS,
        group=_GROUPS,
    )
    cluster: str | None = option(
        "Assign whole groups: by a column of people, by network, or by community.",
        None,
        metavar="COLUMN",
        group=_GROUPS,
    )
    network: str | None = option(
        "The network whose communities to assign. Default: the only one.",
        None,
        suggestions="SELECT network FROM networks",
        group=_GROUPS,
        applies={"cluster": ("community",)},
    )
    treated_shares: tuple[float, ...] = option(
        "Give each cluster one of these shares at random, and treat that share of its people.",
        (),
        minimum=0,
        maximum=1,
        group=_GROUPS,
        applies={"cluster": GIVEN},
    )
    seeds: tuple[str, ...] = option(
        "The seed run, or RUN:POLICY, that lists whom an arm approaches.",
        (),
        metavar="ARM=RUN",
        group=_GROUPS,
        applies={"cluster": ("network",)},
    )
    rate: float | None = option(
        "The share who would adopt anyway, for the detectable effect. Default: as before the start.",
        None,
        minimum=1e-6,
        maximum=1 - 1e-6,
        group=FINE_TUNING,
    )
    icc: float = option(
        "How alike people in a cluster are, from 0 to 1.",
        0.05,
        minimum=0,
        maximum=1,
        group=FINE_TUNING,
        applies={"rate": GIVEN},
    )
    dry_run: bool = option("Say what the trial could detect, and store nothing.", False)
    random_seed: int = random_seed_option()


@dataclass(frozen=True, kw_only=True)
class DesignOptions(_Outcome, _Design):
    """The options of `experiment design`."""

    def __post_init__(self) -> None:
        super().__post_init__()
        shares = self.shares
        if not self.name.strip():
            raise UsageError("--name is empty. Give the experiment a name.")
        if not 2 <= len(shares) <= MOST_ARMS or not all(share > 0 for share in shares.values()):
            raise UsageError(f"--arms takes 2 to {MOST_ARMS} arms with shares above 0, as in control=0.2,mail=0.8.")
        if abs((total := sum(shares.values())) - 1) > 0.0015:
            raise UsageError(f"The shares of --arms sum to {total:g}. Make them sum to 1, as in control=0.2,mail=0.8.")
        if unknown := sorted(self.seed_runs.keys() - shares.keys()):
            raise UsageError(f"--seeds: {describe_unknown('arm', unknown[0], shares)}")
        for is_given, is_met, message in (
            (self.population, self.run is None, "--population and --run both say who takes part. Give one of them."),
            (self.treated_shares, len(self.treated_shares) > 1, "--treated-shares takes two or more shares."),
            (self.treated_shares, not (self.blocks or self.seeds), "--treated-shares takes no --blocks or --seeds."),
            (self.icc != 0.05, self.rate and self.cluster, "--icc is for --rate with --cluster. Add them, or drop it."),
            (
                self.rate,
                not (self.item or self.category or self.outcome or self.spending),
                "--rate stands in for the outcome's past. Give it or the outcome, not both.",
            ),
        ):
            if is_given and not is_met:
                raise UsageError(message)
        if self.treated_shares and (len(shares) > 2 or abs(fmean(self.treated_shares) - [*shares.values()][1]) > 0.01):
            raise UsageError(
                "--treated-shares is for two arms, and its mean must be the treated arm's share in --arms."
            )

    @property
    def shares(self) -> dict[str, float]:
        """By arm, with the one called control first."""
        try:
            shares = {arm: float(share) for arm, share in _pairs("--arms", self.arms).items()}
        except ValueError:
            raise UsageError("--arms takes shares from 0 to 1, as in control=0.2,mail=0.8.") from None
        return dict(sorted(shares.items(), key=lambda each: each[0] != "control"))

    @property
    def seed_runs(self) -> dict[str, str]:
        """By arm."""
        return _pairs("--seeds", self.seeds)


def _pairs(flag: str, texts: tuple[str, ...]) -> dict[str, str]:
    pairs = {arm.strip(): value.strip() for arm, _, value in (text.partition("=") for text in texts)}
    if len(pairs) < len(texts) or not all(arm and value for arm, value in pairs.items()):
        raise UsageError(f"{flag} takes ARM=VALUE, once for each arm, not {','.join(texts)!r}.")
    return pairs


@dataclass(frozen=True, kw_only=True)
class _Named:
    name: str | None = option(
        "The experiment. Default: the only one.",
        None,
        metavar="NAME",
        suggestions="SELECT DISTINCT experiment FROM assignments",
    )


@dataclass(frozen=True, kw_only=True)
class MeasureOptions(_Outcome, _Named):
    """The options of `experiment measure`."""

    any_item: bool = option("The outcome is buying anything, whatever the design named.", False, group=_OUTCOME)
    start: When | None = option(
        "The day on which the campaign began, if the assignments do not say.", None, group="The comparison"
    )
    until: When | None = option(
        "The day after the outcomes end. Default: as designed, or the end of the data.",
        None,
        applies={"outcome": ABSENT},
    )
    control: str = option(
        "The arm that the others are compared with.", "control", metavar="ARM", group="The comparison"
    )
    traits: tuple[str, ...] = option(
        "Columns of people to adjust for, and to rank people by. Name only those known before the start.",
        (),
        suggestions=_TRAITS,
        group="The comparison",
    )
    past_purchases: bool = option(
        "Also adjust for people's purchases in the year before the start.", False, group="The comparison"
    )
    population: str | None = option(
        "A view whose person_id column says whom to measure.", None, metavar="VIEW", group="The comparison"
    )
    network: str | None = option(
        "Also measure the effect on people's contacts in this network (spillover).",
        None,
        suggestions="SELECT network FROM networks",
    )
    revenue: float | None = option(
        "What one unit of the outcome earns. With --spending, 1 unless given.", None, minimum=0, applies={"cost": GIVEN}
    )
    cost: float | None = option("What it costs to reach one person in an arm other than the control.", None, minimum=0)
    redraws: int = option(
        "How often the test of spillover redraws the arms.",
        2000,
        minimum=1000,
        maximum=100_000,
        group=FINE_TUNING,
        applies={"network": GIVEN},
    )
    allow_holes: bool = allow_holes_option()
    random_seed: int = random_seed_option()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.any_item and (self.item or self.category or self.outcome):
            raise UsageError("--any-item chooses the outcome too. Drop it, or --item, --category and --outcome.")
        if self.outcome is not None and (self.until or self.allow_holes):
            raise UsageError("--outcome reads a column, which has no dates. Drop --until and --allow-holes.")
        if self.outcome is not None and self.outcome.lower() in map(str.lower, self.traits):
            raise UsageError(f"{self.outcome!r} is the outcome. Take it out of --traits.")


ANALYSES = (
    Analysis(
        command="experiment design",
        question="How small an effect could this trial detect?",
        summary="Assign people to a campaign and a control group at random, and say what that can detect.",
        method=(
            "People, or whole clusters, are randomised within blocks, with exact arm sizes. The detectable effect is "
            "the one that the trial would find four times in five, given how outcomes varied before the start."
        ),
        options=DesignOptions,
        needs=(),
        wants=Want("FROM people", "Needs people: `workbench import people FILE`."),
        tables=(DESIGN, SEEDS),
        headline="design",
        action="seeds",
        read="experiment.read:read_design",
        compute="experiment.design:compute",
        usage=(
            (
                "See what a trial on everyone could detect, and store nothing.",
                "workbench experiment design --name spring --item meal_kit --start 2025-01-01 --until 2025-03-01 "
                "--dry-run",
            ),
            (
                "Keep a fifth of people back as the control group.",
                "workbench experiment design --name spring --item meal_kit --start 2025-01-01 --until 2025-03-01 "
                "--arms control=0.2,mail=0.8",
            ),
        ),
    ),
    Analysis(
        command="experiment measure",
        question="Did our campaign work?",
        summary="Measure what a campaign added, against its randomised control group.",
        method=(
            "People are analysed as assigned. The direct effect is a difference in means with blocks weighted by "
            "size, adjusted for any traits by Lin's regression, with HC2 errors, or CR2 with clusters. Spillover is "
            "the effect of having more treated contacts than the design expects (Borusyak and Hull), tested by "
            "redrawing the arms (Athey, Eckles and Imbens). Each person's effect comes from fits that left them out."
        ),
        options=MeasureOptions,
        needs=(Need("assignments"),),
        tables=(EFFECTS, ARMS, CHECKS, PEOPLE, RANKINGS),
        headline="effects",
        action="people",
        action_filter="beats_everyone",
        read="experiment.read:read_trial",
        compute="experiment.compute:compute",
        usage=(
            (
                "Count the buyers that a campaign added.",
                "workbench experiment measure --name autumn_leaflet --item veg_box --until 2025-01-01",
            ),
            (
                "Add its profit, and its effect on people's contacts.",
                "workbench experiment measure --name autumn_leaflet --item veg_box --until 2025-01-01 --revenue 40 "
                "--cost 1 --network town",
            ),
        ),
        example={
            "name": "autumn_leaflet",
            "item": ["veg_box"],
            "until": "2025-01-01",
            "network": "town",
            "revenue": 40,
            "cost": 1,
        },
    ),
)
