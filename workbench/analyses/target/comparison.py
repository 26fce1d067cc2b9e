"""Runs every model on the same folds, and compares their lists."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from workbench import progress
from workbench.analyses.target.fitting import Grouping, Model, Regression
from workbench.analyses.target.ladder import Ladder
from workbench.analyses.target.population import Population, Training, feature
from workbench.analyses.target.segments import RARE, segment_models
from workbench.analyses.target.sorts import SORTS, Sort
from workbench.analyses.target.terms import Term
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
SORT = ("sort", "baseline")
# The baseline of the model that is made for the list.
LIST = "list"


@dataclass(frozen=True)
class Leader:
    """The best model of a group so far."""

    name: Name
    held_out: Floats
    log_loss: float


@dataclass
class Comparison:
    """How each model did on the held-out folds at the split."""

    population: Population
    adopted: Flags
    shares: Floats
    rankings: dict[Name, Ranking] = field(default_factory=dict)
    errors: dict[Name, dict[str, float]] = field(default_factory=dict)
    models: dict[Name, Model] = field(default_factory=dict)
    # The logistic models with the least held-out log loss: of "all", and of the "baselines". In the end, that of "all"
    # is the one that scores the list.
    leaders: dict[str, Leader] = field(default_factory=dict)
    # The mean fall in log loss from a rival on the same baseline, with its standard error.
    loss_gains: dict[tuple[Name, str], tuple[float, float]] = field(default_factory=dict)
    # The plain sort with the highest lift, where any tells people apart.
    sort: Sort | None = None
    # Each person's log loss under the models of the baseline in hand.
    _losses: dict[str, Floats] = field(default_factory=dict)

    def fit(self, name: Name, regression: Regression) -> Model:
        """Fit a model on everyone, starting from the best of those that it holds."""
        nested = [each for each in self.models.values() if set(each.terms) <= set(regression.terms)]
        self.models[name] = regression.fit(max(nested, key=lambda each: each.fit.log_likelihood, default=None))
        return self.models[name]

    def cross_validate(self, name: Name, regression: Regression) -> Floats:
        """Fit a model, and give each person's held-out probability."""
        return regression.held_out(self.fit(name, regression))

    def enter(self, name: Name, held_out: Floats, scores: Floats) -> None:
        """Add a model, after those on its baseline that it is compared with. It ranks by `scores`."""
        ranking = self.rankings[name] = rank(scores, self.adopted, self.population.folds, self.shares)
        misses = np.abs(self.adopted - held_out)
        losses = -np.log(np.maximum(1 - misses, 1e-15))
        log_loss = float(losses.mean())
        self.errors[name] = {"rmse": float(np.sqrt(np.mean(misses**2))), "auc": ranking.auc, "log_loss": log_loss}
        if name[1] == "baseline":
            self._losses.clear()
        for rival in ["baseline", *_RIVALS.get(name[1], [])]:
            if rival in self._losses and name[0] != LIST:
                falls = self._losses[rival] - losses
                self.loss_gains[name, rival] = float(falls.mean()), float(falls.std()) / len(falls) ** 0.5
        self._losses[name[1]] = losses
        for group in ("all", "baselines") if name[1] == "baseline" else ("all",):
            is_better = group not in self.leaders or log_loss < self.leaders[group].log_loss - 1e-9
            if (group == "all" if name[0] == LIST else is_better) and name in self.models:
                self.leaders[group] = Leader(name, held_out, log_loss)

    def enter_best_sort(self, share: float) -> None:
        """Add the sort with the highest lift at `share`. Choosing it on these same people can only favour it."""
        place = int(np.searchsorted(self.shares, share))
        for sort in SORTS:
            if feature(sort.first) not in self.population.frame:
                continue
            scores = sort.scores(self.population)
            if scores.min() < scores.max():
                ranking = rank(scores, self.adopted, self.population.folds, self.shares)
                if self.sort is None or ranking.lifts[place] > self.rankings[SORT].lifts[place] + 1e-9:
                    self.sort, self.rankings[SORT], self.errors[SORT] = sort, ranking, {"auc": ranking.auc}

    def lifts(self) -> pl.DataFrame:
        """The table `lift`."""
        return pl.concat(
            self._rows(name, each.lift_interval(), rate=each.rates, lift=each.lifts)
            for name, each in self.rankings.items()
        )

    def gains(self) -> pl.DataFrame | None:
        """The table `gains`: each model against its rivals on one baseline, and the list's model against the sort."""
        pairs = [
            ((baseline, model), (baseline, rival), rival, self._joint_margin())
            for baseline, model in self.rankings
            for rival in ["baseline", *_RIVALS.get(model, [])]
            if rival != model and (baseline, rival) in self.rankings
        ]
        if self.sort:
            pairs.append((self.leaders["all"].name, SORT, "sort", normal_margin()))
        frames = []
        for ours, theirs, against, margin in pairs:
            gains, errors = gain(self.rankings[ours], self.rankings[theirs])
            bounds = gains - margin * errors, gains + margin * errors
            frames.append(self._rows(ours, bounds, against=against, gain=gains))
        return pl.concat(frames) if frames else None

    def whole_list(self) -> pl.DataFrame | None:
        """The table `whole_list`: the fall in log loss, as a share of the rival's, by a paired z test."""
        rows, margin = [], self._joint_margin()
        for ((baseline, model), rival), (fall, error) in self.loss_gains.items():
            loss = self.errors[baseline, rival]["log_loss"]
            ends = {"gain": fall, "lower": fall - margin * error, "upper": fall + margin * error}
            shares = {name: round(value / loss, 9) for name, value in ends.items()}
            rows.append({"baseline": baseline, "model": model, "against": rival, **shares})
        return pl.DataFrame(rows) if rows else None

    def _joint_margin(self) -> float:
        """Any baseline could give the verdict a claim, so intervals are widened to hold for all (Bonferroni)."""
        return normal_margin(1 - (1 - LEVEL) / len({name[0] for name in self.rankings} - {SORT[0], LIST}))

    def coefficients(self) -> pl.DataFrame:
        """The table `coefficients`."""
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
    population: Population,
    training: Training,
    ladder: Ladder,
    for_list: dict[str, list[Term]],
    traits: list[str],
    share: float,
) -> Comparison:
    """Fit the ladder on `training`, and judge it on `population`, the people at the split.

    Where a person's own past helps, the list gets a model of its own: that one of `for_list` which has the network
    terms of the ladder's best.
    """
    adopted = training.adopted[: len(population)]
    shares = {share, 1.0, *(each for each in _SHARES if each * len(population) >= _SHORTEST_LIST)}
    comparison, grouping = Comparison(population, adopted, np.array(sorted(shares))), Grouping(training.frame)
    with progress.task("Fitting", sum(map(len, ladder.rungs.values())) + 1) as advance:
        for baseline, models in ladder.rungs.items():
            for model, terms in models.items():
                name = baseline, model
                held_out = comparison.cross_validate(name, Regression(training, grouping, terms))
                count = population.frame[feature(_COUNTS[name])].cast(float).to_numpy() if name in _COUNTS else None
                comparison.enter(name, held_out, held_out if count is None else count)
                advance(1)
        baseline, model = comparison.leaders["all"].name
        if baseline not in ("constant", "traits"):
            if model != "baseline":
                comparison.fit((LIST, "baseline"), Regression(training, grouping, for_list["baseline"], is_shrunk=True))
            name = LIST, model
            held_out = comparison.cross_validate(name, Regression(training, grouping, for_list[model], is_shrunk=True))
            comparison.enter(name, held_out, held_out)
        advance(1)
    traits = [trait for trait in traits if population.varies(trait)]
    if traits and adopted.mean() < RARE:
        has_social = ("constant", "social") in comparison.models
        for model, held_out, scores in segment_models(population, adopted, traits, has_social=has_social):
            comparison.enter(("segments", model), held_out, scores)
    comparison.enter_best_sort(share)
    return comparison
