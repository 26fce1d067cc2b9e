"""Fits on the earlier periods, and scores forms of exposure and forecasts on the later ones."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from workbench.analyses.diffusion.curves import bass_curve, counts_by_period
from workbench.analyses.diffusion.model import Model, Term, all_controls, informative, personal_terms
from workbench.analyses.diffusion.panel import Panel, RiskSet, contacts_in
from workbench.graph.ties import Rows, Ties
from workbench.parallel import map_tasks
from workbench.spreading.hazard import Hazard
from workbench.spreading.models import affordable_runs
from workbench.stats.arrays import Flags, Floats, random_stream, round_for_ranking
from workbench.stats.intervals import percentile_interval
from workbench.stats.logistic import expit
from workbench.stats.stratified_logistic import fit_intercept

FEWEST_ADOPTIONS = 10
# Beyond this many rows, the earlier periods are fitted on a sample.
MOST_ROWS = 1_000_000
_OTHERS_PER_ADOPTER = 10
_FEWEST_RUNS = 20
_SHAPES: dict[str, list[Term]] = {
    "share": ["share"],
    "count": ["count"],
    "steps": ["at_least_one", "at_least_two", "each_further"],
}


@dataclass(frozen=True)
class Backtest:
    """The tables `shapes` and `backtest`."""

    shapes: pl.DataFrame
    forecasts: pl.DataFrame


def backtest(panel: Panel, cut: int, seed: int) -> Backtest | None:
    """Hold out the periods from `cut` on. None if too few adopted on either side of it."""
    earlier = informative([each for each in panel.risk_sets if each.period < cut])
    later = informative([each for each in panel.risk_sets if each.period >= cut])
    items = {each.item for each in earlier}
    states = [each for each in panel.risk_sets if each.period == cut and each.item in items]
    if not states or min(sum(each.adopts.sum() for each in part) for part in (earlier, later)) < FEWEST_ADOPTIONS:
        return None
    if sum(len(each.people) for each in earlier) > MOST_ROWS:
        earlier = map_tasks(_case_control_sample, earlier)
    controls = all_controls(panel)
    unexposed = Model.of(panel, earlier, controls)
    models = {shape: Model.of(panel, earlier, controls + terms, unexposed) for shape, terms in _SHAPES.items()}
    rows = [
        {"shape": shape, "term": term, **model.row(term), **gain}
        for (shape, model), gain in zip(models.items(), _gains(list(models.values()), unexposed, later), strict=True)
        for term in _SHAPES[shape]
    ]
    # Where the earlier periods cannot tell the effect of exposure, the network's forecast goes without it.
    network = unexposed if np.isnan(models["share"].error("share")) else models["share"]
    no_network = Model.of(panel, earlier, personal_terms(panel), unexposed)
    network, no_network = network.for_prediction(earlier), no_network.for_prediction(earlier)
    return Backtest(pl.DataFrame(rows), _forecasts(panel, network, no_network, states, seed))


def _case_control_sample(risk_set: RiskSet) -> RiskSet:
    """All who adopted, and some others at random. In a logistic model that moves only the intercept."""
    chance = _OTHERS_PER_ADOPTER * max(int(risk_set.adopts.sum()), 10) / len(risk_set.adopts)
    draws = random_stream(0, "case control", risk_set.item, risk_set.period).random(len(risk_set.adopts), np.float32)
    rows = np.flatnonzero(risk_set.adopts | (draws < chance))
    columns = {name: values[rows] for name, values in risk_set.columns.items()}
    return replace(risk_set, people=risk_set.people[rows], adopts=risk_set.adopts[rows], columns=columns)


def _gains(models: Sequence[Model], baseline: Model, later: Sequence[RiskSet]) -> list[dict[str, float]]:
    """Each model's log likelihood less the baseline's. Every period gets its own intercept, so only "who" is scored."""

    def likelihoods(model: Model, risk_set: RiskSet) -> Floats:
        logits = model.offsets(risk_set)
        logits += fit_intercept(logits, int(risk_set.adopts.sum()))
        logits[risk_set.adopts] *= -1
        return -np.log1p(np.exp(np.minimum(logits, 30)))

    def moments(risk_set: RiskSet) -> list[tuple[float, float]]:
        floor = likelihoods(baseline, risk_set)
        return [(gains.sum(), gains.var() * len(gains)) for gains in (likelihoods(m, risk_set) - floor for m in models)]

    totals = np.sum(map_tasks(moments, later), axis=0)
    return [{"gain": gain, "gain_error": variance**0.5} for gain, variance in totals.tolist()]


def _forecasts(panel: Panel, network: Model, no_network: Model, states: Sequence[RiskSet], seed: int) -> pl.DataFrame:
    """Nothing from the cut on is known, not even new ties."""
    history, cut = panel.history, states[0].period
    periods, contacts = history.periods.count - cut, contacts_in(history, cut)
    ties = Ties(Rows(contacts.indptr.astype(np.int64), contacts.indices), history.ties.is_directed)
    outcomes = [history.adopted[each.item, each.people] < history.periods.count for each in states]

    totals, chances, own_chances = (
        np.zeros(max(affordable_runs(ties, 200, len(states) * (periods + 1) // 2), _FEWEST_RUNS)),
        [],
        [],
    )
    for state in states:
        hazard, alone = network.hazard(state), no_network.hazard(state)
        assert hazard and alone
        run = partial(_new_adopters, hazard, ties, periods, seed, history.item_ids[state.item])
        totals += map_tasks(run, range(len(totals)))
        [(_, reached)] = deque(hazard.mean_field(ties, periods), maxlen=1)
        chances.append(reached[state.people])
        own_chances.append(1 - expit(-alone.unprompted(0)[state.people]) ** periods)
    lower, upper = map(float, percentile_interval(totals))

    known = replace(history, periods=replace(history.periods, count=cut))
    last_period = [min(counts_by_period(known, each.item)[-1] * periods, len(each.people)) for each in states]
    bass = np.array([bass_curve(known, each.item, periods)[1][-periods:].sum() for each in states])
    if not np.isnan(bass).all():
        # Items that are too young for a curve go on at their last rate.
        bass = np.where(np.isnan(bass), last_period, bass)
    rows = [
        {
            "model": "network",
            "predicted": totals.mean(),
            "lower": lower,
            "upper": upper,
            **_ranking_scores(chances, outcomes),
        },
        {"model": "no_network", "predicted": sum(map(np.sum, own_chances)), **_ranking_scores(own_chances, outcomes)},
        {"model": "bass", "predicted": float(bass.sum())},
        {"model": "last_period", "predicted": float(sum(last_period))},
        {"model": "exposure", **_ranking_scores([each.columns["share"] for each in states], outcomes)},
        {"model": "contacts", **_ranking_scores([each.columns["contacts"] for each in states], outcomes)},
    ]
    actual = int(sum(each.sum() for each in outcomes))
    return pl.DataFrame(rows).with_columns(cut_off=history.periods.start(cut), actual=actual)


def _new_adopters(hazard: Hazard, ties: Ties, periods: int, seed: int, item_id: str, run: int) -> int:
    """All items share a run's β."""
    contagion = hazard.draw_contagion(random_stream(seed, "contagion", run))
    process = hazard.process(ties, periods, contagion, random_stream(seed, "backtest", item_id, run))
    return int(np.count_nonzero(process.steps(np.flatnonzero(hazard.has_adopted)) > 0))


def _ranking_scores(scores: Sequence[Floats], outcomes: Sequence[Flags]) -> dict[str, float]:
    """The AUC and the top tenth's lift, over the lists of all items. People who tie share their places."""
    wins = pairs = hits = adoptions = 0.0
    for score, adopts in zip(scores, outcomes, strict=True):
        _, groups, sizes = np.unique(-round_for_ranking(score), return_inverse=True, return_counts=True)
        adopters = np.bincount(groups, adopts)
        others = sizes - adopters
        wins += adopters @ (others.sum() - others.cumsum() + others / 2)
        pairs += adopters.sum() * others.sum()
        hits += float(np.interp(len(score) / 10, np.r_[0, sizes.cumsum()], np.r_[0, adopters.cumsum()]))
        adoptions += adopters.sum()
    return {"auc": wins / pairs if pairs else np.nan, "lift": 10 * hits / adoptions if adoptions else np.nan}
