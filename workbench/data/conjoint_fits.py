"""A study's newest conjoint fit, as other analyses read it from the file."""

import json
from dataclasses import dataclass

import numpy as np
import polars as pl

from workbench.data.runs import newest_parent
from workbench.stats.arrays import Floats, Integers
from workbench.stats.hierarchical_logit.model import Model
from workbench.store.session import Session


@dataclass(frozen=True)
class Fit:
    """A stored conjoint run's posterior."""

    # In text order.
    respondent_ids: pl.Series
    products: list[str]
    # Respondents × parameters: posterior means. Draws have one more axis in front.
    partworths: Floats
    draws: Floats
    # Products × parameters, so that resistance = partworths @ resistance_weights.T.
    resistance_weights: Floats
    # The column of γ, or None where the study lacks a signal or a none option and so has no thresholds.
    signal_index: int | None
    # What it takes to survey again: the coding and prior, and the resistance weights of all that can be asked about.
    model: Model
    survey_weights: Floats
    # Like the two kinds of weights above, so that γ = partworths @ signal_weights.T. Where the signal interacts with
    # an attribute, γ differs from product to product, and `signal_index` gives only its average.
    signal_weights: Floats
    survey_signal_weights: Floats
    # Each product in words, such as "mobile, encrypted, price 0".
    descriptions: list[str]


def fitted_studies(session: Session) -> list[str]:
    """The studies that have a conjoint run."""
    return session.column("SELECT DISTINCT subject FROM store.runs WHERE analysis = 'conjoint' ORDER BY subject")


def read_fit(session: Session, study: str) -> Fit | None:
    """The study's newest fit, which becomes a parent of the run that reads it."""
    run = newest_parent(session, "conjoint", study)
    if run is None:
        return None
    stored = json.loads(session.value("SELECT model FROM results.conjoint_model WHERE run_id = ?", [run.run_id]))
    rows = session.frame(
        """SELECT respondent_id, mean, draws
        FROM results.conjoint_partworths JOIN results.conjoint_draws USING (run_id, respondent_id, parameter)
        WHERE run_id = ? ORDER BY respondent_id, list_position(?, parameter)""",
        [run.run_id, stored["parameters"]],
    )
    if rows.is_empty():
        return None
    size = len(stored["parameters"])
    draws = rows["draws"].list.to_array(len(rows["draws"][0])).to_numpy()
    plain = np.arange(size) == stored["signal_index"]

    def signal_weights(key: str, count: int) -> Floats:
        return np.array(stored.get(key, [plain] * count), float)

    return Fit(
        respondent_ids=rows["respondent_id"].gather_every(size),
        products=stored["products"],
        partworths=rows["mean"].to_numpy().reshape(-1, size),
        draws=np.ascontiguousarray(draws.T).reshape(draws.shape[1], -1, size),
        resistance_weights=np.array(stored["resistance_weights"]),
        signal_index=stored["signal_index"],
        model=Model.from_json(stored),
        survey_weights=np.array(stored["survey_weights"]),
        signal_weights=signal_weights("signal_weights", len(stored["products"])),
        survey_signal_weights=signal_weights("survey_signal_weights", len(stored["survey_weights"])),
        descriptions=stored.get("descriptions", stored["products"]),
    )


def evenly(draws: Floats, most: int) -> Floats:
    """At most this many draws, spread over all chains."""
    places: Integers = np.linspace(0, len(draws) - 1, min(most, len(draws))).round().astype(int)
    return draws[places]
