"""`workbench spread`."""

from dataclasses import dataclass
from typing import Literal

from workbench.analyses.declaration import Analysis, Column, Need, Table
from workbench.analyses.parameters import FINE_TUNING, GIVEN, option
from workbench.analyses.spreading_options import (
    ASSIGNMENTS,
    ASSUMPTIONS,
    MODELS_NOTE,
    NETWORKS,
    PRODUCTS,
    STUDIES,
    ModelOptions,
)
from workbench.errors import UsageError


@dataclass(frozen=True, kw_only=True)
class _Own:
    seeds: tuple[str, ...] = option(
        "The people to seed: their ids, a view with a column person_id, or run:ID for the plan of a seed run.",
        metavar="ID",
        names_people=True,
    )
    network: str | None = option("The network. Default: the only one.", None, suggestions=NETWORKS)
    thresholds: str | None = option(
        "Each person's threshold from this study: its newest conjoint fit, or else its import.",
        None,
        metavar="STUDY",
        suggestions=STUDIES,
    )
    product: str | None = option(
        "The study's product, or the diffusion run's item. Default: the only one.",
        None,
        suggestions=PRODUCTS,
        applies={"thresholds": GIVEN, "diffusion_run": GIVEN},
    )
    assign: Literal["id", "random"] = option(
        "Who answered the study.", "id", group=ASSUMPTIONS, applies={"thresholds": GIVEN}, meanings=ASSIGNMENTS
    )
    runs: int | None = option(
        "How many simulations, where anything is left to chance. Default: up to 200.",
        None,
        minimum=1,
        maximum=100_000,
        group=FINE_TUNING,
    )


@dataclass(frozen=True, kw_only=True)
class Options(ModelOptions, _Own):
    """The options of `spread`."""

    def __post_init__(self) -> None:
        super().__post_init__()
        has_study = self.thresholds is not None
        self.check_thresholds(self.thresholds, has_study=has_study)
        if self.uses_thresholds() and not (has_study or self.has_common_threshold):
            raise UsageError("Give one of --threshold, --threshold-count and --thresholds.")
        if has_study and not self.uses_thresholds():
            raise self.unused_thresholds()
        if self.assign == "random" and self.reliability is not None:
            raise UsageError("With --assign random nobody has their own threshold. Leave out --reliability.")


CURVE = Table(
    "curve",
    "The adopters so far at each step, seeds included.",
    (
        Column("step", "INTEGER", "The step. Seeds adopt at 0."),
        Column("adopters", "INTEGER", "The adopters so far: the median over runs."),
        Column("mean", "DOUBLE", "Their mean over runs."),
        Column("lower", "DOUBLE", "The low end of the band that holds 95% of runs."),
        Column("upper", "DOUBLE", "Its high end."),
    ),
)
PEOPLE = Table(
    "people",
    "Everyone's chance of adopting. The adopters of the median run come first, in order.",
    (
        Column("person_id", "VARCHAR", "The person.", names="person"),
        Column("step", "INTEGER", "When they adopt in the median run. Null if they do not."),
        Column("chance", "DOUBLE", "The share of runs in which they adopt.", is_share=True),
    ),
)
SUMMARY = Table(
    "summary",
    "The cascade in one row.",
    (
        Column("network", "VARCHAR", "The network."),
        Column("people", "INTEGER", "Its members."),
        Column("seeds", "INTEGER", "How many were seeded."),
        Column("runs", "INTEGER", "How many runs were made."),
        Column("adopters", "INTEGER", "The final adopters of the median run."),
        Column("depth", "INTEGER", "Its longest chain of influence, in ties."),
        Column("breadth", "INTEGER", "The most adopters at one depth."),
        Column("random_adopters", "DOUBLE", "The mean adopters from as many random seeds."),
        Column("added", "DOUBLE", "The mean adopters added to those with no seeds, seeds included."),
        Column("coverage", "DOUBLE", "The share of people with a threshold of their own.", is_share=True),
        Column("unseeded", "DOUBLE", "The mean adopters with no seeds."),
    ),
)

ANALYSES = (
    Analysis(
        command="spread",
        question="How far would it spread from these people?",
        summary="Simulate how far a product spreads from the people you name.",
        method=(
            f"{MODELS_NOTE} People without a threshold are given a random respondent's, anew in each run. "
            "The baseline is the same number of seeds, chosen at random."
        ),
        options=Options,
        needs=(Need("edges"),),
        tables=(CURVE, PEOPLE, SUMMARY),
        headline="curve",
        action="people",
        read="spread.read:read",
        compute="spread.compute:compute",
        usage=(
            (
                "Try three people, if everyone needs a fifth of their contacts.",
                "workbench spread --seeds p1301,p1302,p1303 --network town --threshold 0.2",
            ),
            (
                "The same, with each person's threshold from a study.",
                "workbench spread --seeds p1301,p1302,p1303 --network town --thresholds green_products --product "
                "bike_share",
            ),
        ),
        example={
            "seeds": "p1301,p1302,p1303,p1304,p1305,p1306",
            "network": "town",
            "thresholds": "green_products",
            "product": "bike_share",
            "model": "logit",
            "clarity": 3,
        },
    ),
)
