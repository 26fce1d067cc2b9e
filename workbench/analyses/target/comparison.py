"""Runs every model on the same folds, and compares their lists."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from workbench import progress
from workbench.analyses.target.fitting import Grouping, Model, cross_validate
from workbench.analyses.target.ladder import Ladder
from workbench.analyses.target.population import Population, feature
from workbench.analyses.target.segments import RARE, segment_models
from workbench.stats.arrays import Flags, Floats
from workbench.stats.intervals import LEVEL, normal_margin
from workbench.stats.ranking import Ranking, gain, rank

_SHARES = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)
_SHORTEST_LIST = 25
# With no baseline to add to, these models rank by their one count.
_COUNTS = {("constant", "social"): "adopting_contacts", ("constant", "degree"): "contacts"}
# Besides each model against its baseline.
_RIVALS = {"social": ["degree"], "social_and_degree": ["degree"], "richer": ["social"]}

Name = tuple[str, str]


@dataclass(frozen=True)
class Leader:
    name: Name
    held_out: Floats
    log_loss: float


@dataclass
class Comparison:
    population: Population
    adopted: Flags
    shares: Floats
    rankings: dict[Name, Ranking] = field(default_factory=dict)
    errors: dict[Name, dict[str, float]] = field(default_factory=dict)
    models: dict[Name, Model] = field(default_factory=dict)
    # The logistic models with the least held-out log loss: of "all", and of the "baselines".
    leaders: dict[str, Leader] = field(default_factory=dict)

    def enter(self, name: Name, held_out: Floats, scores: Floats) -> None:
        ranking = self.rankings[name] = rank(scores, self.adopted, self.population.folds, self.shares)
        misses = np.abs(self.adopted - held_out)
        log_loss = -float(np.log(np.maximum(1 - misses, 1e-15)).mean())
        self.errors[name] = {"rmse": float(np.sqrt(np.mean(misses**2))), "auc": ranking.auc, "log_loss": log_loss}
        for group in ("all", "baselines") if name[1] == "baseline" else ("all",):
            is_better = group not in self.leaders or log_loss < self.leaders[group].log_loss - 1e-9
            if is_better and name in self.models:
                self.leaders[group] = Leader(name, held_out, log_loss)

    def lifts(self) -> pl.DataFrame:
        return pl.concat(
            self._rows(name, each.lift_interval(), rate=each.rates, lift=each.lifts)
            for name, each in self.rankings.items()
        )

    def gains(self) -> pl.DataFrame | None:
        """Any baseline could give the verdict its claim, so the intervals are widened to hold for all (Bonferroni)."""
        baselines = len({baseline for baseline, _ in self.rankings})
        margin, frames = normal_margin(1 - (1 - LEVEL) / baselines), []
        for (baseline, model), ours in self.rankings.items():
            for rival in ["baseline", *_RIVALS.get(model, [])]:
                if rival != model and (baseline, rival) in self.rankings:
                    gains, errors = gain(ours, self.rankings[baseline, rival])
                    bounds = gains - margin * errors, gains + margin * errors
                    frames.append(self._rows((baseline, model), bounds, against=rival, gain=gains))
        return pl.concat(frames) if frames else None

    def coefficients(self) -> pl.DataFrame:
        return pl.concat(
            pl.DataFrame(
                {
                    "baseline": baseline,
                    "model": name,
                    "term": [term.name for term in model.terms],
                    "coefficient": np.where(model.fit.is_estimated, model.fit.coefficients, np.nan),
                    "standard_error": model.fit.standard_errors,
                    "is_penalised": model.is_penalised,
                    "sql": [term.sql for term in model.terms],
                }
            )
            for (baseline, name), model in self.models.items()
        )

    def _rows(self, name: Name, bounds: tuple[Floats, Floats], **columns: Any) -> pl.DataFrame:
        described = {"baseline": name[0], "model": name[1], "share": self.shares}
        return pl.DataFrame(described | columns | {"lower": bounds[0].round(12), "upper": bounds[1].round(12)})


def compare_models(
    population: Population, adopted: Flags, ladder: Ladder, traits: list[str], share: float
) -> Comparison:
    shares = {share, 1.0, *(each for each in _SHARES if each * len(population) >= _SHORTEST_LIST)}
    comparison, grouping = Comparison(population, adopted, np.array(sorted(shares))), Grouping(population.frame)
    with progress.task("Fitting", sum(map(len, ladder.rungs.values()))) as advance:
        for baseline, models in ladder.rungs.items():
            for model, terms in models.items():
                name = baseline, model
                nested = [each for each in comparison.models.values() if set(each.terms) <= set(terms)]
                simpler = max(nested, key=lambda each: each.fit.log_likelihood, default=None)
                comparison.models[name], held_out = cross_validate(population, adopted, grouping, terms, simpler)
                count = population.frame[feature(_COUNTS[name])].cast(float).to_numpy() if name in _COUNTS else None
                comparison.enter(name, held_out, held_out if count is None else count)
                advance(1)
    traits = [trait for trait in traits if population.varies(trait)]
    if traits and adopted.mean() < RARE:
        has_social = ("constant", "social") in comparison.models
        for model, held_out, scores in segment_models(population, adopted, traits, has_social=has_social):
            comparison.enter(("segments", model), held_out, scores)
    return comparison
