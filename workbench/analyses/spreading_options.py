"""The options that `spread` and `seed` share."""

from dataclasses import dataclass

from workbench.analyses.parameters import option, random_seed_option
from workbench.errors import UsageError
from workbench.spreading.parameters import Model

NETWORKS = "SELECT network FROM networks"
STUDIES = "SELECT study FROM thresholds UNION SELECT subject FROM runs WHERE analysis = 'conjoint'"
PRODUCTS = "SELECT product FROM thresholds UNION SELECT product FROM results.conjoint_products"

MODELS_NOTE = (
    "In the threshold model a person adopts once a large enough share of their contacts has, and at least one. "
    "The logit model adds noise to each person's choice, bass gives a fresh chance at every step, and in cascade "
    "each adopter has one chance to persuade each contact."
)


@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    model: Model = option("How adoption spreads.", "threshold")
    clarity: float = option("For logit and bass: how closely choices follow utility.", 1.0, minimum=1e-9)
    p: float | None = option(
        "For bass: the chance per step of adopting unprompted. Default: from resistance.", None, minimum=0, maximum=1
    )
    q: float | None = option("For bass: what that chance gains when all contacts have adopted.", None, minimum=0)
    steps: int = option("For bass: how many steps to run.", 10, minimum=1, maximum=10_000)
    probability: float | None = option(
        "For cascade: the chance that an adopter persuades a contact. Default: 1 over the listener's contacts.",
        None,
        minimum=0,
        maximum=1,
    )
    random_seed: int = random_seed_option()

    def __post_init__(self) -> None:
        if (self.p is None) != (self.q is None):
            raise UsageError("Give --p and --q together, or neither.")

    def uses_thresholds(self, model: Model | None = None) -> bool:
        model = model or self.model
        return model != "cascade" and (model != "bass" or self.p is None)
