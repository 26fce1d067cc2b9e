"""Builds the model, and fills the tables."""

from dataclasses import replace

import numpy as np
import polars as pl

from workbench import progress, words
from workbench.analyses.declaration import Result
from workbench.analyses.findings import Estimate
from workbench.analyses.viral.charts import charts
from workbench.analyses.viral.continuous import ContinuousMarket
from workbench.analyses.viral.declaration import Options
from workbench.analyses.viral.knowledge import Planner, answer_values
from workbench.analyses.viral.market import Market, Plan, highest_first, least_value
from workbench.analyses.viral.read import Inputs
from workbench.analyses.viral.verdict import findings, notes, verdict
from workbench.data.trial_results import TrialResult
from workbench.errors import DataError
from workbench.graph.influence import Influence
from workbench.graph.neumann_series import UnsettledError
from workbench.stats.arrays import Floats, random_stream

_SOURCES_EACH = 10


def compute(inputs: Inputs, options: Options) -> Result:
    """Each person's value, the plans, and what they rest on."""
    if inputs.trial:
        options = replace(options, experiment=None, boost=_boosts(inputs, inputs.trial).value)
    try:
        return _compute(inputs, options)
    except UnsettledError as error:
        least = int(inputs.self_reliance.argmin())
        is_column = bool(np.ptp(inputs.self_reliance))
        whose = f", as for person {inputs.person_ids[least]!r}" if is_column else ""
        raise DataError(
            f"{error} With self-reliance as low as {inputs.self_reliance[least]:g}{whose}, people who trust only "
            "each other pass it round almost without end. Raise --self-reliance to 0.05 or more."
        ) from None


def _boosts(inputs: Inputs, trial: TrialResult) -> Estimate:
    """The boost γ at which the model gives the trial's effect, with its interval.

    Marketing adds β (γ − 1) p₀ to a person's chance, and people buy at about p₀ without it. So
    γ = 1 + effect / (β × the control's rate), with β the mean self-reliance of those who have not bought.
    """
    # Someone who trusts nobody relies on themselves alone.
    each = np.ones(len(inputs.self_reliance))
    each[inputs.audiences.others] = inputs.self_reliance[inputs.audiences.others]
    self_reliance = np.delete(each, inputs.adopters).mean()
    scale = float(self_reliance) * trial.control_rate
    return Estimate(trial.estimate, trial.lower, trial.upper).mapped(lambda effect: 1 + effect / scale)


def _compute(inputs: Inputs, options: Options) -> Result:
    estimate, cost = inputs.intrinsic(), options.cost[0]
    with progress.task("Following influence"):
        influence = Influence.from_audiences(inputs.audiences, inputs.weights, inputs.self_reliance)
        if inputs.fit:
            bounds = inputs.fitted_bounds
            alternatives = [Influence.from_audiences(inputs.audiences, inputs.weights, each) for each in bounds]
        else:
            alternatives = influence.with_alternatives(_scales(influence))
    with progress.task("Planning"):
        market = _market_type(options)(influence, estimate.probabilities, inputs.adopters, options)
        chosen = market.viral(cost)
        plans = pl.concat(_plans(market, each, chosen if each == cost else market.viral(each)) for each in options.cost)
        mass_lift, direct_lift, viral_lift = plans["lift"][1:4]
        others = [_lifts(market.on(each), chosen) for each in alternatives]
    assumed = _mean_self_reliance(influence)
    sensitivity = pl.DataFrame(
        sorted([(assumed, mass_lift, direct_lift, viral_lift, viral_lift), *others]),
        ["self_reliance", "mass_lift", "direct_lift", "viral_lift", "chosen_lift"],
        orient="row",
    )
    del alternatives
    people = _people(market, inputs.person_ids, chosen)
    network_values = market.total_values(cost) - market.intrinsic_values(cost)
    tables = {
        "plans": plans,
        "people": people,
        "sources": _sources(influence, inputs.person_ids, network_values, options.explain),
        "sensitivity": sensitivity,
    }
    planner, gain = Planner(market, inputs.is_directed, inputs.self_reliance, direct_lift, viral_lift), None
    if options.known_edges:
        tables["knowledge"] = planner.with_random_ties()
    if options.acquire:
        tables["acquisition"], gain = planner.by_asking(options.acquire)
        tables["ask"] = _to_ask(inputs, market, options.acquire, by_value=gain.lower > 0)
    said = verdict(tables, options, inputs.network, assumed, inputs.fit)
    on_model = notes(tables, options, assumed, estimate.account, gain, inputs.fit)
    return Result(
        said.answer,
        findings(tables, inputs.fit),
        tables,
        charts(tables),
        subject=inputs.network,
        notes=[*said.left_over, *_trial_notes(inputs), *on_model],
        advice=said.advice,
    )


def _trial_notes(inputs: Inputs) -> list[str]:
    if not (trial := inputs.trial):
        return []
    boost = _boosts(inputs, trial).spelled(words.multiple)
    return [f"The boost is {boost}. At this self-reliance, that gives the effect measured for {trial.name}."]


def _market_type(options: Options) -> type[Market]:
    if options.discount:
        # Only discounts need compiled code, which is slow to load.
        from workbench.analyses.viral.discounts import DiscountMarket

        return DiscountMarket
    return ContinuousMarket if options.continuous else Market


def _scales(influence: Influence) -> list[float]:
    """Factors on 1 − β that halve the lowest self-reliance, and that take everyone's halfway to 1."""
    least = float(influence.self_reliance.min())
    if least == 1:
        return []
    return [scale for scale in ((1 - least / 2) / (1 - least), 0.5) if abs(scale - 1) > 1e-3]


def _mean_self_reliance(influence: Influence) -> float:
    influenced = influence.self_reliance[influence.self_reliance < 1]
    return round(float(influenced.mean()), 12) if len(influenced) else 1.0


def _lifts(market: Market, chosen: Plan) -> tuple[float, ...]:
    cost = market.options.cost[0]
    plans = market.mass(cost), market.direct(cost), market.viral(cost), chosen
    return _mean_self_reliance(market.influence), *(market.lift(plan, cost) for plan in plans)


def _plans(market: Market, cost: float, viral: Plan) -> pl.DataFrame:
    rows = [("none", 0, 0.0, market.base_profit, 0.0, cost)]
    for name, plan in (("mass", market.mass(cost)), ("direct", market.direct(cost)), ("viral", viral)):
        lift = market.lift(plan, cost)
        lift = lift if abs(lift) > least_value(market.base_profit) else 0.0
        rows.append(
            (name, int(np.count_nonzero(plan)), cost * float(plan.sum()), market.base_profit + lift, lift, cost)
        )
    return pl.DataFrame(rows, ["plan", "people", "spend", "profit", "lift", "cost"], orient="row")


def _people(market: Market, person_ids: pl.Series, chosen: Plan) -> pl.DataFrame:
    cost = market.options.cost[0]
    own, total = market.intrinsic_values(cost), market.total_values(cost)
    columns = {
        "person_id": person_ids,
        "network_effect": market.influence.network_effects,
        "intrinsic_value": own,
        "network_value": total - own,
        "total_value": total,
        "is_marketed": chosen > 0,
        "intrinsic": market.intrinsic,
    }
    spend = {"spend": cost * chosen} if market.options.continuous else {}
    return pl.DataFrame(columns | spend)[highest_first(total)]


def _sources(influence: Influence, person_ids: pl.Series, network_values: Floats, most: int) -> pl.DataFrame:
    """Δ_i − 1 is a sum over i's followers, so their terms share out the network value exactly."""
    reach, effects, rows = influence.reach, influence.network_effects, []
    for person in map(int, highest_first(network_values, most)):
        entries = slice(reach.indptr[person], reach.indptr[person + 1])
        followers, weights = reach.indices[entries], reach.data[entries]
        through = weights * effects[followers]
        if network_values[person] <= 0 or (whole := through.sum()) == 0:
            continue
        for place in highest_first(through, _SOURCES_EACH):
            share, follower = through[place] / whole, person_ids[int(followers[place])]
            rows.append((person_ids[person], follower, share * network_values[person], share, weights[place] / whole))
    return pl.DataFrame(rows, ["person_id", "follower_id", "network_value", "share", "own_share"], orient="row")


def _to_ask(inputs: Inputs, market: Market, most: int, *, by_value: bool) -> pl.DataFrame:
    """In a directed network, whoever names a contact has been asked. An undirected one does not say who has."""
    is_waiting = np.ones(market.size, bool)
    if inputs.is_directed:
        is_waiting[inputs.audiences.others] = False
    waiting = random_stream(market.options.random_seed, "viral", "to ask").permutation(np.flatnonzero(is_waiting))
    values = answer_values(market, inputs.self_reliance, 1 - len(waiting) / market.size)
    people = waiting[highest_first(values[waiting], most)] if by_value else waiting[:most]
    columns = {"network_effect": market.influence.network_effects[people], "answer_value": values[people]}
    return pl.DataFrame({"person_id": inputs.person_ids[people], **columns}).with_row_index("rank", 1)
