"""The discrete-time hazard model: logit P(i adopts in t) = α_item,t + β·exposure + controls."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.special import logsumexp

from workbench.analyses.diffusion.panel import LIKENESS, Panel, RiskSet
from workbench.analyses.findings import Estimate
from workbench.parallel import map_tasks
from workbench.spreading.hazard import Hazard, Level
from workbench.stats.arrays import Flags, Floats
from workbench.stats.intervals import normal_margin
from workbench.stats.logistic import expit
from workbench.stats.stratified_logistic import StratifiedFit, Stratum, fit_intercept, fit_stratified

# A column of the risk sets, a form of their count, or a trait with the place of one of its columns.
Term = str | tuple[str, int]

_RECENT_PERIODS = 3
# A trait's coefficient with a smaller standard error would be shrunk by under a tenth, which is not worth a refit.
_PRECISE = 0.3
_FORMS_OF_COUNT: dict[Term, Callable[[Floats], Floats | Flags]] = {
    "at_least_one": lambda count: count >= 1,
    "at_least_two": lambda count: count >= 2,
    "each_further": lambda count: np.maximum(count - 2, 0),
}


def personal_terms(panel: Panel) -> list[Term]:
    """What is known without a network: traits and, with several items, the person's adoption of the others."""
    traits: list[Term] = [(name, place) for name, columns in panel.traits.items() for place in range(len(columns))]
    return [*traits, "other_items"] if len(panel.ends) > 1 else traits


def all_controls(panel: Panel) -> list[Term]:
    """The terms of the `likeness` control."""
    return ["contacts", *personal_terms(panel), *(name for name in LIKENESS if name in panel.ends[0].columns)]


def informative(risk_sets: Sequence[RiskSet]) -> list[RiskSet]:
    """Those in which some adopted and some did not. The others' intercepts explain them wholly."""
    return [each for each in risk_sets if each.adopts.any() and not each.adopts.all()]


@dataclass(frozen=True)
class Model:
    """A fit. Exposure comes last among the terms, so that it is the one left out if the others explain it."""

    panel: Panel
    terms: list[Term]
    fit: StratifiedFit

    @classmethod
    def of(cls, panel: Panel, risk_sets: Sequence[RiskSet], terms: list[Term], like: "Model | None" = None) -> "Model":
        """Fit to some risk sets. Starting from a model that it is `like` saves steps."""
        strata = _strata(panel, risk_sets, terms)
        start = np.array([like.coefficient(term) if like and not like.fit.is_unbounded.any() else 0 for term in terms])
        # A person's rows for different items are not independent.
        clusters = len(panel.history.person_ids) if len(panel.ends) > 1 else None
        return cls(panel, terms, fit_stratified(strata, start.astype(float), clusters=clusters))

    def for_prediction(self, risk_sets: Sequence[RiskSet]) -> "Model":
        """Refitted with a standard normal prior on each trait's coefficient. β and the errors stay as estimated.

        Without it, a value that a few people share, none of whom adopted, would give them no chance at all.
        """
        fit, is_trait = self.fit, np.array([isinstance(term, tuple) for term in self.terms], bool)
        if not (is_trait & (fit.is_unbounded | (fit.standard_errors > _PRECISE))).any():
            return self
        strata = _strata(self.panel, risk_sets, self.terms)
        shrunk = fit_stratified(strata, np.zeros(len(self.terms)), ridge=is_trait.astype(float)).coefficients
        is_exposure = np.array([term == "share" for term in self.terms])
        return replace(self, fit=replace(fit, coefficients=np.where(is_exposure, fit.coefficients, shrunk)))

    def coefficient(self, term: Term) -> float:
        """0 for a term that the model lacks."""
        return float(self.fit.coefficients[self.terms.index(term)]) if term in self.terms else 0.0

    def error(self, term: Term) -> float:
        """The standard error. NaN where the data cannot give the coefficient."""
        place = self.terms.index(term)
        return np.nan if self.fit.is_unbounded[place] else float(self.fit.standard_errors[place])

    def estimate(self, term: Term) -> Estimate:
        """The coefficient, with Wald's interval."""
        margin = normal_margin() * self.error(term)
        value = np.nan if np.isnan(margin) else self.coefficient(term)
        return Estimate(value, value - margin, value + margin)

    def row(self, term: Term) -> dict[str, float]:
        """The coefficient, as the tables give it."""
        value, lower, upper = self.estimate(term).numbers
        return {"estimate": value, "standard_error": self.error(term), "lower": lower, "upper": upper}

    def offsets(self, risk_set: RiskSet) -> Floats:
        """Each row's log odds, apart from the intercept."""
        total = np.zeros(len(risk_set.people))
        for coefficient, term in zip(self.fit.coefficients, self.terms, strict=True):
            total += coefficient * _values(self.panel, [term], risk_set, slice(None))[0]
        return total

    def propensities(self, risk_set: RiskSet) -> Floats:
        """For everyone, what all but exposure adds to the log odds. It is 0 for those outside the risk set."""
        values = np.zeros(len(self.panel.history.person_ids))
        values[risk_set.people] = self.offsets(risk_set) - self.coefficient("share") * _shares(risk_set)
        return values

    def launch_level(self, risk_sets: Sequence[RiskSet], propensities: Floats) -> Level:
        """The one intercept that suits these periods, had people always had these propensities."""
        return self._level(risk_sets, [propensities[each.people] for each in risk_sets])

    def hazard(self, state: RiskSet) -> Hazard | None:
        """The process from the start of `state`'s period on, at the level of the periods just before, if any."""
        earlier = [each for each in self.panel.risk_sets if each.item == state.item and each.period < state.period]
        if not earlier:
            return None
        has_adopted = self.panel.history.adopted[state.item] < state.period
        propensities, recent = self.propensities(state), earlier[-_RECENT_PERIODS:]

        # The likeness terms grow with time and α falls to match, so earlier propensities are put on today's scale.
        def rescaled(risk_set: RiskSet) -> Floats:
            then = self.propensities(risk_set)
            rise = 0 if has_adopted.all() else logsumexp(propensities[~has_adopted]) - logsumexp(then[~has_adopted])
            return then[risk_set.people] + float(rise)

        level = self._level(recent, map_tasks(rescaled, recent))
        error = float(np.nan_to_num(self.error("share"))) if "share" in self.terms else 0.0
        return Hazard(has_adopted, propensities, level, self.coefficient("share"), error)

    def _level(self, risk_sets: Sequence[RiskSet], propensities: Sequence[Floats]) -> Level:
        shares = np.concatenate([_shares(each) for each in risk_sets])
        offsets = np.concatenate(propensities) + self.coefficient("share") * shares
        intercept = fit_intercept(offsets, sum(int(each.adopts.sum()) for each in risk_sets))
        chances = expit(intercept + offsets)
        weights = chances * (1 - chances)
        information = max(float(weights.sum()), 0.25)
        return Level(intercept, information**-0.5, float(weights @ shares / information))


def _strata(panel: Panel, risk_sets: Sequence[RiskSet], terms: list[Term]) -> list[Stratum]:
    return [Stratum(each.adopts, partial(_values, panel, terms, each), each.people) for each in informative(risk_sets)]


def _shares(risk_set: RiskSet) -> Floats:
    return risk_set.columns["share"].astype(float)


def _values(panel: Panel, terms: Sequence[Term], risk_set: RiskSet, rows: slice) -> list[Floats | Flags]:
    def of(term: Term) -> Floats | Flags:
        if isinstance(term, tuple):
            return panel.traits[term[0]][term[1]].take(risk_set.people[rows])
        if term in _FORMS_OF_COUNT:
            return _FORMS_OF_COUNT[term](risk_set.columns["count"][rows])
        return risk_set.columns[term][rows]

    return [of(term) for term in terms]
