"""Reads one item's hazard from a `diffusion` run, for a network's people as they are today."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from workbench import words
from workbench.data.adoptions import read_adoptions
from workbench.data.choosing import choose_one
from workbench.data.diffusion_fits import DiffusionFit
from workbench.data.networks import Network
from workbench.spreading.hazard import Hazard, Level
from workbench.store.session import Session

_DAYS = {"day": 1, "week": 7, "month": 365.25 / 12, "quarter": 365.25 / 4, "year": 365.25}


@dataclass(frozen=True)
class FittedHazard:
    """What a plan is simulated on."""

    fit: DiffusionFit
    hazard: Hazard
    # What a sentence calls the product.
    subject: str
    periods: int

    @property
    def duration(self) -> str:
        """`8 months`."""
        return words.counted(self.periods, self.fit.period)

    @property
    def days(self) -> int:
        """The same, to the nearest day."""
        return round(self.periods * _DAYS[self.fit.period])


def read_hazard(
    session: Session, fit: DiffusionFit, network: Network, item: str | None, periods: int | None, *, is_new: bool
) -> FittedHazard:
    """The item at its recent level, from all its adopters so far; or a new one at its launch's level, from none."""
    run = f"run_id = {fit.run_id:d}"
    rows = session.rows(
        f"""SELECT item_id, log_odds, standard_error, exposure FROM results.diffusion_levels
        WHERE {run} AND stage = ? ORDER BY item_id""",
        ["launch" if is_new else "recent"],
    )
    levels = {item_id: Level(*numbers) for item_id, *numbers in rows}
    item = choose_one(f"item of run {fit.run_id}", "--product", item, list(levels))
    [(contagion, error)] = session.rows(
        f"SELECT estimate, standard_error FROM results.diffusion_effects WHERE {run} AND control = 'likeness'"
    )
    stored = session.frame(
        f"SELECT person_id, propensity FROM results.diffusion_people WHERE {run} AND item_id = ?", [item]
    )
    people = pl.DataFrame({"person_id": network.person_ids}).join(stored, "person_id", "left", maintain_order="left")
    # Those who have joined the network since are taken to be typical.
    propensities = people["propensity"].fill_null(stored["propensity"].median() or 0).to_numpy()
    has_adopted = np.zeros(network.ties.size, bool)
    if not is_new:
        has_adopted = network.person_keys.is_in(read_adoptions(session, [item])["person_key"].implode()).to_numpy()
    hazard = Hazard(has_adopted, propensities, levels[item], contagion, error)
    return FittedHazard(fit, hazard, f"a product like {item}" if is_new else item, periods or fit.horizon)
