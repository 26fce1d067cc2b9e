"""The names of the spreading models, and what each can be told."""

from dataclasses import dataclass
from typing import Literal

Model = Literal["threshold", "logit", "bass", "cascade", "hazard"]


@dataclass(frozen=True)
class ModelParameters:
    """A model, with all that shapes it apart from the people."""

    model: Model = "threshold"
    # For logit and bass: how closely choices follow utility.
    clarity: float = 1.0
    # For bass: the rates of innovation and imitation, unless they come from the people, and the horizon.
    # The hazard model has a horizon too.
    p: float | None = None
    q: float | None = None
    steps: int = 10
    # For cascade. None stands for one over the listener's contacts.
    probability: float | Literal["weight"] | None = None
    # For threshold and logit: the share who hear of the product with no contact.
    aware: float = 0.0
