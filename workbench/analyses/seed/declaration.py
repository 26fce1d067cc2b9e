"""`workbench seed`."""

from dataclasses import dataclass
from typing import Literal, get_args

from workbench.analyses.declaration import Analysis, Need, Want
from workbench.analyses.parameters import ABSENT, FINE_TUNING, GIVEN, option
from workbench.analyses.seed.tables import TABLES
from workbench.analyses.spreading_options import ASSIGNMENTS, MODELS_NOTE, NETWORKS, PRODUCTS, STUDIES, ModelOptions
from workbench.errors import UsageError

Policy = Literal[
    "optimised",
    "optimised_cluster",
    "top_degree",
    "degree_discount",
    "top_pagerank",
    "top_susceptibility",
    "least_likely",
    "nominated",
    "scattered",
    "degree",
    "betweenness",
    "closeness",
    "collective_influence",
    "uncalibrated_cc",
    "calibrated_cc",
    "low_threshold",
    "susceptibility",
    "random",
    "none",
]
POLICIES: tuple[Policy, ...] = get_args(Policy)
SEARCHED = POLICIES[:2]
SCATTERED = POLICIES[2 : POLICIES.index("degree")]
PAPERS_NINE = POLICIES[POLICIES.index("degree") : -1]
SIMPLE_RULES = (*SCATTERED, *PAPERS_NINE)
# These choose anew for each cost.
COST_AWARE = (*SEARCHED, "degree_discount", "top_susceptibility", "least_likely")
# A plan for a large network leaves these out unless they are named.
SLOW_POLICIES = ("optimised_cluster", "top_pagerank", "betweenness", "closeness", "uncalibrated_cc", "calibrated_cc")
THRESHOLD_AWARE = ("calibrated_cc", "low_threshold", "susceptibility")
BUILT_IN_COSTS = ("resistance", "degree", "unit")
DEFAULT_HORIZON = 90
_MEANINGS = {
    "optimised": "search for the best people",
    "optimised_cluster": "search for the best cluster, which is one person and their nearest contacts",
    "top_degree": "the best connected",
    "degree_discount": "the best connected, spaced apart",
    "top_pagerank": "the most central, by PageRank",
    "top_susceptibility": "those with the most easily swayed contacts",
    "least_likely": "those least likely to adopt anyway, with --diffusion-run",
    "nominated": "random people's contacts",
    "scattered": "random people",
    "degree": "a cluster at the best connected",
    "betweenness": "a cluster at the main go-between",
    "closeness": "a cluster closest to everyone",
    "collective_influence": "a cluster with the most second-hand reach",
    "uncalibrated_cc": "a cluster at the most central person for a typical product",
    "calibrated_cc": "the same, for this product",
    "low_threshold": "a cluster at the readiest adopter",
    "susceptibility": "a cluster with the most easily swayed contacts",
    "random": "a cluster at a random person",
    "none": "nobody",
}
_WHO, _COSTS, _COMPARING, _RECORD = "Whom to choose from", "Costs and shares", "Comparing policies", "Track record"


@dataclass(frozen=True, kw_only=True)
class _Own:
    thresholds: str | None = option(
        "The study that says how easily people are swayed: its newest conjoint fit, or its import. "
        "Default: the only one.",
        None,
        metavar="STUDY",
        suggestions=STUDIES,
    )
    assign: Literal["id", "random"] | None = option(
        "Who answered the study. Required with thresholds.", None, meanings=ASSIGNMENTS
    )
    network: tuple[str, ...] = option("The networks. Default: all.", (), suggestions=NETWORKS)
    product: tuple[str, ...] = option(
        "The products, or one item of a diffusion run. Default: all.", (), suggestions=PRODUCTS
    )
    policy: tuple[Policy, ...] = option(
        "The ways of choosing people to compare. Default: all, but for the slowest on a large network.",
        (),
        group=_COMPARING,
        meanings=_MEANINGS,
    )
    cost: tuple[str, ...] = option(
        "What a seed costs: unit (all alike), degree (their contacts), resistance (their reluctance), or a column "
        "of people. "
        "Default: unit, but resistance and degree for a share of seeds under --assign random.",
        (),
        suggestions="SELECT unnest(['resistance', 'degree', 'unit'])",
        group=_COSTS,
    )
    base_cost: float = option("A further cost for every seed.", 0.0, minimum=0, group=_COSTS)
    seed_share: float = option(
        "The share of people to seed, and at least 4.",
        0.025,
        minimum=0,
        maximum=1,
        group=_COSTS,
        applies={"count": ABSENT},
    )
    count: int | None = option("How many people to approach. Default: a share, as --seed-share says.", None, minimum=1)
    budget: float | None = option("The most to spend. Policies are then ranked by adopters.", None, minimum=0)
    pool: bool = option(
        "Share one count or budget among the networks. Otherwise each has its own.", False, group=_COSTS
    )
    least: int | None = option(
        "The fewest seeds in each network.", None, minimum=0, group=_COSTS, applies={"pool": GIVEN}
    )
    most: int | None = option("The most seeds in each network.", None, minimum=1, group=_COSTS, applies={"pool": GIVEN})
    candidates: str | None = option(
        "A view or table whose person_id lists those who can be approached.", None, metavar="VIEW", group=_WHO
    )
    pin: tuple[str, ...] = option(
        "Seeds that the plan must have. The search fills the rest, and simple rules ignore them.",
        (),
        metavar="ID",
        names_people=True,
        group=_WHO,
    )
    adopted: str | None = option(
        "A view or table whose person_id lists those who have adopted already.", None, metavar="VIEW", group=_WHO
    )
    reserves: int = option(
        "How many people to list in the plan beyond the seeds.", 10, minimum=0, maximum=1000, group=_WHO
    )
    item: tuple[str, ...] = option(
        "The items whose purchase shows that someone adopted, so that the track record can score the plan.",
        (),
        group=_RECORD,
    )
    horizon: int | None = option(
        f"The days that the plan has to deliver. Default: {DEFAULT_HORIZON}.",
        None,
        minimum=1,
        maximum=36_500,
        group=_RECORD,
        applies={"item": GIVEN},
    )
    survey: bool = option(
        "Choose from a simulated survey's estimates, and spread on the study's own.", False, group=_COMPARING
    )
    surveyed: float = option(
        "The share of people whose thresholds the policies see.", 1.0, minimum=0.001, maximum=1, group=_COMPARING
    )
    assignments: int | None = option(
        "How often to repeat with new random choices. Default: 5, or 1 with --assign id.",
        None,
        minimum=1,
        maximum=10_000,
        group=_COMPARING,
    )
    draws: int | None = option(
        "The runs that score each plan, where chance plays a part. Default: up to 200, or 1 with --assign random.",
        None,
        minimum=1,
        maximum=100_000,
        group=FINE_TUNING,
    )
    cc_draws: int = option(
        "The draws that complex centrality is averaged over.", 4, minimum=1, maximum=1000, group=FINE_TUNING
    )


@dataclass(frozen=True, kw_only=True)
class Options(ModelOptions, _Own):
    """The options of `seed`."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.check_thresholds(self.thresholds, has_study=self.has_study)
        if self.has_study and self.assign is None:
            raise UsageError(
                "Give --assign id if the study's respondents are the network's people, or --assign random to draw "
                "them onto it. Ids can match by accident, so there is no default."
            )
        if self.budget is not None and len(self.cost) > 1:
            raise UsageError("--budget is in the units of one cost. Give --cost once.")
        if not self.has_study:
            asked = [name for name in (*self.policy, *self.cost) if name in (*THRESHOLD_AWARE, "resistance")]
            asked += (
                ["--product"] * (bool(self.product) and self.diffusion_run is None)
                + ["--survey"] * self.survey
                + ["--surveyed"] * (self.surveyed < 1)
            )
            asked += ["--assign"] * (self.assign is not None)
            if asked:
                raise UsageError(f"{asked[0]} needs a study. Name one with --thresholds.")
        if self.diffusion_run is not None and len(self.product) > 1:
            raise UsageError("With --diffusion-run, --product picks one of that run's items. Give it once.")
        if self.diffusion_run is not None and self.horizon is not None:
            raise UsageError("With --diffusion-run, --steps sets the horizon. Leave out --horizon.")
        if self.policy and self.cc_draws != _Own.cc_draws and not {"calibrated_cc", "uncalibrated_cc"} & {*self.policy}:
            raise UsageError("--cc-draws is for the policies calibrated_cc and uncalibrated_cc. Leave it out.")
        if self.reserves != _Own.reserves and not self.is_about_real_people:
            raise UsageError("--reserves lengthens a plan, and --assign random makes none. Leave it out.")
        if self.budget is not None and self.seed_share != _Own.seed_share:
            raise UsageError("--budget and --seed-share both size the plan. Give one of them.")
        if self.policy == ("none",):
            raise UsageError("The policy none seeds nobody. Name another beside it.")
        if self.pin and not (self.is_about_real_people and "optimised" in self.policies):
            raise UsageError(
                "--pin starts the search for a plan. Keep the policy optimised, and give no --assign random."
            )
        if "least_likely" in self.policy and not self.diffusion_run:
            raise UsageError("The policy least_likely needs a fit to past adoption. Give --diffusion-run, or drop it.")
        self._check_pool()
        if self.item and not (self.is_about_real_people and self.is_sized):
            raise UsageError("--item scores a plan for real people. Give --count or --budget, and no --assign random.")

    def _check_pool(self) -> None:
        if self.most is not None and (self.least or 0) > self.most:
            raise UsageError(f"--least {self.least} is more than --most {self.most}.")
        if self.pool and "optimised_cluster" in self.policy:
            raise UsageError("The policy optimised_cluster stays in one network. Leave it out, or --pool.")

    @property
    def has_study(self) -> bool:
        """Whether thresholds come from an import or a fit."""
        return self.thresholds is not None or (self.uses_thresholds() and not self.has_common_threshold)

    def is_by_adopters(self, cost: str) -> bool:
        """Whether the aim is adopters, rather than adopters per unit spent."""
        return self.budget is not None or cost == "unit"

    @property
    def is_about_real_people(self) -> bool:
        """Whether the chosen seeds are worth approaching: their thresholds are their own, or play no part."""
        return self.assign == "id" or not self.has_study

    @property
    def is_sized(self) -> bool:
        """Whether a count or a budget was given."""
        return self.count is not None or self.budget is not None

    @property
    def repeats(self) -> int:
        """How many assignments each network and product gets."""
        return self.assignments or (1 if self.is_about_real_people else 5)

    @property
    def policies(self) -> tuple[Policy, ...]:
        """Those asked for, or all that can be run, in a fixed order."""
        lacking = (() if self.has_study else THRESHOLD_AWARE) + (() if self.diffusion_run else ("least_likely",))
        asked = self.policy or [name for name in POLICIES if name not in lacking]
        return tuple(name for name in POLICIES if name in asked and not (self.pool and name == "optimised_cluster"))


ANALYSES = (
    Analysis(
        command="seed",
        question="Whom should we approach first?",
        summary="Compare ways to choose seeds, and list whom to approach.",
        method=(
            "The optimised policy searches for any seeds, and is judged against the best simple rule, on runs that "
            "neither saw. Some rules scatter their seeds, as in taking the best connected. Nine, from Tanase, "
            "Algesheimer and Mariani, “Integrating behavioral experimental findings into dynamical models to inform "
            "social change interventions”, each take one person and their nearest contacts. The aim is adopters, or "
            f"adopters per unit spent where seeds have different costs and there is no budget. {MODELS_NOTE}"
        ),
        options=Options,
        needs=(Need("edges"),),
        wants=Want(
            "SELECT 1 FROM thresholds UNION ALL SELECT 1 FROM runs WHERE analysis = 'conjoint'",
            "Only with `--diffusion-run`, `--threshold`, `--model cascade`, or bass with `--p` and `--q`, until "
            "`workbench conjoint` or `workbench import thresholds FILE` gives thresholds.",
        ),
        tables=TABLES,
        headline="policies",
        action="plan",
        action_columns=("rank", "person_id", "role", "marginal_gain", "loss", "degree", "stand_in", "network"),
        read="seed.read:read",
        compute="seed.compute:compute",
        usage=(
            (
                "Choose 40 people, from a study of the network's own people.",
                "workbench seed --thresholds green_products --assign id --network town --product solar_panels "
                "--count 40",
            ),
            (
                "Choose 10 from past adoption, as run 4 of diffusion measured it.",
                "workbench seed --diffusion-run 4 --count 10",
            ),
            (
                "With only a network, assume that people need a fifth of their contacts.",
                "workbench seed --network town --threshold 0.2 --count 20",
            ),
        ),
        example={
            "thresholds": "green_products",
            "assign": "id",
            "network": "town",
            "product": "solar_panels",
            "count": 40,
        },
    ),
)
