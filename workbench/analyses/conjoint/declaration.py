"""`workbench conjoint`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from workbench.analyses.conjoint.tables import TABLES
from workbench.analyses.declaration import Analysis, Need
from workbench.analyses.parameters import ABSENT, FINE_TUNING, option, random_seed_option
from workbench.data.traits import TRAIT_NAMES
from workbench.errors import UsageError

MOST_DRAWS = 400_000
_MODEL, _PRODUCTS = "The model", "Products and shares"
_ATTRIBUTES = "SELECT DISTINCT unnest(map_keys(attributes)) FROM choices"


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of `conjoint`."""

    study: str | None = option(
        "The survey to fit. Default: the only one.", None, suggestions="SELECT DISTINCT study FROM choices"
    )
    categorical: tuple[str, ...] = option(
        "Numeric attributes whose values are levels, each with its own partworth.",
        (),
        metavar="ATTRIBUTE",
        suggestions=_ATTRIBUTES,
        group=_MODEL,
    )
    ignore: tuple[str, ...] = option(
        "Columns to leave out of the model.", (), metavar="ATTRIBUTE", suggestions=_ATTRIBUTES, group=_MODEL
    )
    interactions: tuple[str, ...] = option(
        "Pairs of attributes whose worth depends on each other, such as brand:price or plan:signal.",
        (),
        metavar="PAIR",
        group=_MODEL,
    )
    constrain: tuple[str, ...] = option(
        "Signs and orders that hold for everyone, such as 'price<0', 'signal>0' or 'quality:low<mid<high'.",
        (),
        metavar="RULE",
        group=_MODEL,
    )
    covariates: tuple[str, ...] = option(
        "Columns of people that may shift partworths.",
        (),
        metavar="COLUMN",
        suggestions=TRAIT_NAMES.format("people"),
        group=_MODEL,
    )
    weights: str | None = option(
        "The column of people that weighs respondents in shares. Default: the answers' respondent_weight, if any.",
        None,
        metavar="COLUMN",
        suggestions=TRAIT_NAMES.format("people"),
        group=_PRODUCTS,
    )
    prior: Literal["adaptive", "choicemodelr", "bayesm"] = option(
        "What to assume about how much people differ.",
        "adaptive",
        group=FINE_TUNING,
        meanings={
            "adaptive": "learn it from the answers, in any units",
            "choicemodelr": "as in the R package ChoiceModelR, which assumes numbers near 1",
            "bayesm": "as in the R package bayesm",
        },
    )
    draws: int | None = option(
        "Run for this many draws over all chains. Default: until converged, or 80,000.",
        None,
        minimum=200,
        maximum=MOST_DRAWS,
        group=FINE_TUNING,
    )
    holdout: bool = option(
        "Hold out every task in turn, not only the fixed tasks or each respondent's last.", False, group=FINE_TUNING
    )
    products: Path | None = option(
        "A table of products: a column per attribute, and optionally product and signal. Default: all combinations.",
        None,
    )
    most_products: int = option(
        "With more combinations of levels than this, take a random sample of this many.",
        50,
        minimum=1,
        maximum=1000,
        group=_PRODUCTS,
        applies={"products": ABSENT},
    )
    price: str | None = option(
        "The attribute that is the price, to learn what people would pay for the others.",
        None,
        metavar="ATTRIBUTE",
        suggestions=_ATTRIBUTES,
    )
    compete: tuple[str, ...] = option(
        "Products whose shares to simulate, by name or as levels joined by |. Default: those of --products.",
        (),
        metavar="PRODUCT",
    )
    signal: float | None = option(
        "The share of friends who have adopted each competing product. Default: the file's, or 0.",
        None,
        minimum=0,
        maximum=1,
        group=_PRODUCTS,
    )
    random_seed: int = random_seed_option()

    def __post_init__(self) -> None:
        if self.signal is not None and not (self.compete or self.products):
            raise UsageError("--signal is for the share simulator. Name the products with --compete or --products.")
        if self.price in (*self.categorical, *self.ignore):
            raise UsageError(f"--price needs {self.price!r} as a number. Take it out of --categorical and --ignore.")


ANALYSES = (
    Analysis(
        command="conjoint",
        question="Which product will people take up most easily?",
        summary="Estimate each respondent's partworths and adoption thresholds from a choice survey.",
        method=(
            "A hierarchical Bayes multinomial logit, sampled by Hamiltonian Monte Carlo within Gibbs. A product's "
            "resistance is the utility of choosing none less the product's own with no social signal, and its "
            "threshold is that resistance over the signal's partworth (Tanase, Algesheimer and Mariani). "
            "Predictions are scored on tasks that a separate fit did not see. Intervals are 95%."
        ),
        options=Options,
        needs=(Need("choices", is_read_whole=False),),
        tables=TABLES,
        headline="population",
        action="products",
        action_columns=("description", "innovators", "susceptible", "never", "mean_threshold", "mean_utility"),
        read="conjoint.read:read",
        compute="conjoint.compute:compute",
        usage=(
            ("Find the easiest product to adopt.", "workbench conjoint --study app_survey"),
            ("Learn what people would pay for each feature.", "workbench conjoint --study app_survey --price price"),
            (
                "Set two products against each other.",
                "workbench conjoint --study app_survey --compete 'mobile|encrypted|2,web|basic|0'",
            ),
        ),
        example={"study": "app_survey"},
    ),
)
