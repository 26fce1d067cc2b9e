"""The options that `spread` and `seed` share."""

from dataclasses import dataclass
from typing import Any

from workbench import words
from workbench.analyses.parameters import ABSENT, GIVEN, option, random_seed_option
from workbench.data.diffusion_fits import DIFFUSION_RUNS
from workbench.errors import UsageError
from workbench.spreading.parameters import Model, ModelParameters

NETWORKS = "SELECT network FROM networks"
STUDIES = "SELECT study FROM thresholds UNION SELECT subject FROM runs WHERE analysis = 'conjoint'"
PRODUCTS = """SELECT DISTINCT product FROM (
    SELECT study, product FROM thresholds
    UNION SELECT subject, product FROM results.conjoint_products JOIN runs USING (run_id)
) WHERE study = coalesce($thresholds::VARCHAR, study)"""
# About what the surveys of Tanase, Algesheimer and Mariani recover.
DEFAULT_RELIABILITY = 0.7

MODELS_NOTE = (
    "In the threshold model a person adopts once a large enough share of their contacts has, and at least one. "
    "The logit model adds noise to each person's choice, bass gives a fresh chance at every step, and in cascade "
    "each adopter has one chance to persuade each contact. The hazard model is fitted to past adoption by diffusion."
)
ASSUMPTIONS, MODEL = "What is assumed of people", "How it spreads"
ASSIGNMENTS = {
    "id": "the respondents are the network's own people",
    "random": "they are other people, so give everyone the answers of a random one",
}
_MODELS = {
    "threshold": "people adopt once enough of their contacts have",
    "logit": "the same, with some chance in each choice",
    "bass": "a fresh chance at every step, which grows with adopting contacts",
    "cascade": "each adopter has one chance to persuade each contact",
    "hazard": "as in the past adoption that --diffusion-run measured",
}
# The models that each option shapes.
_USED_BY: dict[str, tuple[Model, ...]] = {
    "clarity": ("logit", "bass"),
    "p": ("bass",),
    "q": ("bass",),
    "steps": ("bass", "hazard"),
    "probability": ("cascade",),
    "aware": ("threshold", "logit"),
}
_THRESHOLD_MODELS = {"model": ("threshold", "logit", "bass")}


@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    """How adoption spreads, and what is assumed of the people."""

    threshold: float | None = option(
        "One threshold for all: the share of contacts who must adopt first.",
        None,
        group=ASSUMPTIONS,
        applies=_THRESHOLD_MODELS,
    )
    threshold_count: int | None = option(
        "One threshold for all, as a number of contacts.",
        None,
        minimum=1,
        maximum=10**9,
        group=ASSUMPTIONS,
        applies=_THRESHOLD_MODELS,
    )
    reliability: float | None = option(
        "How well imported thresholds correlate with the true ones, where they have no error of their own. "
        f"1 means exact. Default: {DEFAULT_RELIABILITY}, or 1 with --assign random.",
        None,
        minimum=0,
        maximum=1,
        group=ASSUMPTIONS,
        applies={"diffusion_run": ABSENT},
    )
    accept: str | None = option(
        "The chance that a seed agrees: a number, or a column of people. Default: 1.",
        None,
        metavar="X|COLUMN",
        group=ASSUMPTIONS,
    )
    aware: float | None = option(
        "The share who hear of the product with no contact, and adopt if their threshold is 0 or less. Default: 0.",
        None,
        minimum=0,
        maximum=1,
        group=ASSUMPTIONS,
        applies={"model": _USED_BY["aware"]},
    )
    diffusion_run: str | None = option(
        "Simulate from past adoption, as this run of diffusion measured it, in place of thresholds.",
        None,
        metavar="ID|LABEL",
        suggestions=DIFFUSION_RUNS,
        names_run=True,
    )
    new_product: bool = option(
        "Plan for a new product like that item, which nobody has yet.",
        False,
        group=MODEL,
        applies={"diffusion_run": GIVEN},
    )
    model: Model = option("How adoption spreads.", "threshold", group=MODEL, meanings=_MODELS)
    clarity: float | None = option(
        "How closely choices follow what people prefer. Default: 1.",
        None,
        minimum=1e-9,
        group=MODEL,
        applies={"model": _USED_BY["clarity"]},
    )
    p: float | None = option(
        "The chance per step of adopting unprompted. Default: from resistance.",
        None,
        minimum=0,
        maximum=1,
        group=MODEL,
        applies={"model": _USED_BY["p"]},
    )
    q: float | None = option(
        "What that chance gains when all contacts have adopted.",
        None,
        minimum=0,
        group=MODEL,
        applies={"model": _USED_BY["q"]},
    )
    steps: int | None = option(
        "How many steps to run. Default: 10, or the diffusion run's horizon.",
        None,
        minimum=1,
        maximum=10_000,
        group=MODEL,
        applies={"model": _USED_BY["steps"], "diffusion_run": GIVEN},
    )
    probability: str | None = option(
        "The chance that an adopter persuades a contact, or `weight` for each tie's own. "
        "Default: 1 over the listener's contacts.",
        None,
        metavar="X|weight",
        group=MODEL,
        applies={"model": _USED_BY["probability"]},
    )
    random_seed: int = random_seed_option()

    def __post_init__(self) -> None:
        self._choose_hazard()
        for name, models in _USED_BY.items():
            if getattr(self, name) is not None and self.model not in models:
                raise UsageError(
                    f"The {self.model} model does not use --{name}. "
                    f"Leave it out, or give --model {words.listed(models, 'or')}."
                )
        if (self.p is None) != (self.q is None):
            raise UsageError("Give --p and --q together, or neither.")
        if self.p is not None and self.clarity is not None:
            raise UsageError("With --p and --q, the bass model does not use --clarity. Leave it out.")
        if self.probability not in (None, "weight") and _chance("--probability", self.probability) is None:
            raise UsageError(f"--probability takes a number or the word weight, not {self.probability!r}.")
        _chance("--accept", self.accept)

    def _choose_hazard(self) -> None:
        if self.diffusion_run is None:
            if self.new_product or self.model == "hazard":
                flag = "--new-product" if self.new_product else "--model hazard"
                raise UsageError(f"{flag} needs a fit. Run `workbench diffusion`, and name it with --diffusion-run.")
        elif self.model in ("threshold", "hazard"):
            object.__setattr__(self, "model", "hazard")
        else:
            raise UsageError(f"--diffusion-run brings its own model. Leave out --model {self.model}.")

    def check_thresholds(self, study: str | None, *, has_study: bool) -> None:
        """Refuse two sources of thresholds, and any that would play no part."""
        if sum(value is not None for value in (self.threshold, self.threshold_count, study)) > 1:
            raise UsageError("Give one of --threshold, --threshold-count and --thresholds.")
        if (self.has_common_threshold and not self.uses_thresholds()) or (study is not None and self.model == "hazard"):
            raise self.unused_thresholds()
        if self.reliability is not None and not has_study:
            raise UsageError("--reliability is about imported thresholds. Name them with --thresholds.")

    def unused_thresholds(self) -> UsageError:
        """The error for thresholds that the model would ignore."""
        reason = {"bass": "with --p and --q", "hazard": "from --diffusion-run"}.get(
            self.model, "which takes --probability"
        )
        return UsageError(f"--model {self.model}, {reason}, uses no thresholds. Leave them out.")

    def uses_thresholds(self, model: Model | None = None) -> bool:
        """Whether the chosen model, or another, needs them."""
        model = model or self.model
        return model not in ("cascade", "hazard") and (model != "bass" or self.p is None)

    @property
    def has_common_threshold(self) -> bool:
        """Whether one threshold is given for all."""
        return self.threshold is not None or self.threshold_count is not None

    @property
    def acceptance(self) -> float | str:
        """The chance that a seed agrees, or the column that holds it."""
        chance = _chance("--accept", self.accept)
        return chance if chance is not None else 1.0 if self.accept is None else self.accept

    @property
    def settings(self) -> ModelParameters:
        """The model, with defaults for what was not given."""
        given: dict[str, Any] = {name: getattr(self, name) for name in _USED_BY if getattr(self, name) is not None}
        if self.probability not in (None, "weight"):
            given["probability"] = _chance("--probability", self.probability)
        return ModelParameters(self.model, **given)


def _chance(flag: str, text: str | None) -> float | None:
    """The number in `text`, or None if it is a word."""
    try:
        chance = float(text or "")
    except ValueError:
        return None
    if not 0 <= chance <= 1:
        raise UsageError(f"{flag} is a chance, from 0 to 1, not {text}.")
    return chance
