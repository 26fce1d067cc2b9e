"""`workbench conjoint`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from workbench.analyses.conjoint.tables import TABLES
from workbench.analyses.declaration import Analysis, Need
from workbench.analyses.parameters import option, random_seed_option
from workbench.data.traits import TRAIT_NAMES
from workbench.errors import UsageError

MOST_DRAWS = 400_000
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
    )
    ignore: tuple[str, ...] = option(
        "Columns to leave out of the model.", (), metavar="ATTRIBUTE", suggestions=_ATTRIBUTES
    )
    interactions: tuple[str, ...] = option(
        "Pairs of attributes whose worth depends on each other, such as brand:price or plan:signal.", (), metavar="PAIR"
    )
    constrain: tuple[str, ...] = option(
        "Signs and orders that hold for everyone, such as 'price<0', 'signal>0' or 'quality:low<mid<high'.",
        (),
        metavar="RULE",
    )
    covariates: tuple[str, ...] = option(
        "Columns of people that may shift partworths.",
        (),
        metavar="COLUMN",
        suggestions=TRAIT_NAMES.format("people"),
    )
    weights: str | None = option(
        "The column of people that weighs respondents in shares. Default: the answers' respondent_weight, if any.",
        None,
        metavar="COLUMN",
        suggestions=TRAIT_NAMES.format("people"),
    )
    prior: Literal["adaptive", "choicemodelr", "bayesm"] = option(
        "The default learns how much people differ, in any units. The others are the R packages'.", "adaptive"
    )
    draws: int | None = option(
        "Run for this many draws over all chains. Default: until converged, or 80,000.",
        None,
        minimum=200,
        maximum=MOST_DRAWS,
    )
    holdout: bool = option("Hold out every task in turn, not only the fixed tasks or each respondent's last.", False)
    products: Path | None = option(
        "A table of products: a column per attribute, and optionally product and signal. Default: all combinations.",
        None,
    )
    most_products: int = option(
        "With more combinations of levels than this, take a random sample of this many.", 50, minimum=1, maximum=1000
    )
    price: str | None = option(
        "The attribute in whose units to give willingness to pay.", None, metavar="ATTRIBUTE", suggestions=_ATTRIBUTES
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
        read="conjoint.read:read",
        compute="conjoint.compute:compute",
        example={"study": "app_survey"},
    ),
)
