"""The names of the spreading models, and what each can be told."""

from typing import Literal, Protocol

Model = Literal["threshold", "logit", "bass", "cascade"]


class ModelParameters(Protocol):
    """The options of `spread` and `seed` that shape a model."""

    @property
    def clarity(self) -> float: ...
    @property
    def p(self) -> float | None: ...
    @property
    def q(self) -> float | None: ...
    @property
    def steps(self) -> int: ...
    @property
    def probability(self) -> float | None: ...
