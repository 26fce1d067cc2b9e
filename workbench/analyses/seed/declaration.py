"""`workbench seed`."""

from dataclasses import dataclass
from typing import Literal, get_args

from workbench.analyses.declaration import Analysis, Need, Want
from workbench.analyses.parameters import option
from workbench.analyses.seed.tables import TABLES
from workbench.analyses.spreading_options import MODELS_NOTE, NETWORKS, PRODUCTS, STUDIES, ModelOptions
from workbench.errors import UsageError

Policy = Literal[
    "optimised",
    "optimised_cluster",
    "degree",
    "betweenness",
    "closeness",
    "collective_influence",
    "uncalibrated_cc",
    "calibrated_cc",
    "low_threshold",
    "susceptibility",
    "random",
]
POLICIES: tuple[Policy, ...] = get_args(Policy)
SEARCHED = POLICIES[:2]
PAPERS_NINE = POLICIES[2:]
THRESHOLD_AWARE = ("calibrated_cc", "low_threshold", "susceptibility")
BUILT_IN_COSTS = ("resistance", "degree", "unit")


@dataclass(frozen=True, kw_only=True)
class _Own:
    thresholds: str | None = option(
        "The study: its newest conjoint fit, or else its import. Default: the only one.",
        None,
        metavar="STUDY",
        suggestions=STUDIES,
    )
    assign: Literal["id", "random"] | None = option(
        "Match respondents to people by id, or draw them onto the network at random. Required with thresholds.", None
    )
    network: tuple[str, ...] = option("The networks. Default: all.", (), suggestions=NETWORKS)
    product: tuple[str, ...] = option("The products. Default: all.", (), suggestions=PRODUCTS)
    policy: tuple[Policy, ...] = option("The policies to compare. Default: all.", ())
    cost: tuple[str, ...] = option(
        "What a seed costs: resistance, degree, unit, or a column of people. "
        "Default: resistance and degree, or unit with --count or --budget.",
        (),
        suggestions="SELECT unnest(['resistance', 'degree', 'unit'])",
    )
    base_cost: float = option("A further cost for every seed.", 0.0, minimum=0)
    seed_share: float = option("The share of people to seed, and at least 4.", 0.025, minimum=0, maximum=1)
    count: int | None = option("How many people to seed, in place of a share.", None, minimum=1)
    budget: float | None = option("The most to spend. Policies are then ranked by adopters.", None, minimum=0)
    candidates: str | None = option(
        "A view or table whose person_id lists those who can be approached.", None, metavar="VIEW"
    )
    adopted: str | None = option(
        "A view or table whose person_id lists those who have adopted already.", None, metavar="VIEW"
    )
    reserves: int = option("How many people to list in the plan beyond the seeds.", 10, minimum=0, maximum=1000)
    survey: bool = option("Choose from a simulated survey's estimates, and spread on the study's own.", False)
    surveyed: float = option("The share of people whose thresholds the policies see.", 1.0, minimum=0.001, maximum=1)
    assignments: int | None = option(
        "How often to repeat with new random choices. Default: 5, or 1 with --assign id.",
        None,
        minimum=1,
        maximum=10_000,
    )
    draws: int | None = option(
        "The runs that score each plan, where chance plays a part. Default: up to 200, or 1 with --assign random.",
        None,
        minimum=1,
        maximum=100_000,
    )
    cc_draws: int = option("The draws that complex centrality is averaged over.", 4, minimum=1, maximum=1000)


@dataclass(frozen=True, kw_only=True)
class Options(ModelOptions, _Own):
    def __post_init__(self) -> None:
        super().__post_init__()
        if self.has_study and self.assign is None:
            raise UsageError(
                "Give --assign id if the study's respondents are the network's people, or --assign random to draw "
                "them onto it. Ids can match by accident, so there is no default."
            )
        if self.budget is not None and len(self.cost) > 1:
            raise UsageError("--budget is in the units of one cost. Give --cost once.")
        if not self.has_study:
            asked = [name for name in (*self.policy, *self.cost) if name in (*THRESHOLD_AWARE, "resistance")]
            asked += ["--product"] * bool(self.product) + ["--survey"] * self.survey
            if asked:
                raise UsageError(f"{asked[0]} needs a study. Name one with --thresholds.")

    @property
    def has_study(self) -> bool:
        return self.thresholds is not None or self.uses_thresholds()

    @property
    def is_about_real_people(self) -> bool:
        """Whether the chosen seeds are worth approaching: their thresholds are their own, or run_trial no part."""
        return self.assign == "id" or not self.has_study

    @property
    def is_sized(self) -> bool:
        return self.count is not None or self.budget is not None

    @property
    def repeats(self) -> int:
        return self.assignments or (1 if self.is_about_real_people else 5)

    @property
    def policies(self) -> tuple[Policy, ...]:
        asked = self.policy or [name for name in POLICIES if self.has_study or name not in THRESHOLD_AWARE]
        return tuple(name for name in POLICIES if name in asked)


ANALYSES = (
    Analysis(
        command="seed",
        summary="Compare ways to choose seeds, and list whom to approach.",
        method=(
            "Nine rules from Tanase, Algesheimer and Mariani, “Integrating behavioral experimental findings into "
            "dynamical models to inform social change interventions”, each pick one person and their nearest "
            "contacts. The optimised policy searches for any seeds, and optimised_cluster for the best such cluster. "
            f"Policies are ranked by adopters per unit spent, on runs that they did not see. {MODELS_NOTE}"
        ),
        options=Options,
        needs=(Need("edges"),),
        wants=Want(
            "SELECT 1 FROM thresholds UNION ALL SELECT 1 FROM runs WHERE analysis = 'conjoint'",
            "Only `--model cascade`, or bass with `--p` and `--q`, until `workbench conjoint` or "
            "`workbench import thresholds FILE` gives thresholds.",
        ),
        tables=TABLES,
        headline="policies",
        action="plan",
        read="seed.read:read",
        compute="seed.compute:compute",
        example={
            "thresholds": "green_products",
            "assign": "id",
            "network": "town",
            "product": "solar_panels",
            "count": 40,
        },
    ),
)
