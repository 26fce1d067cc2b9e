"""Plays every trial, and gathers the tables."""

from functools import partial
from itertools import groupby

import numpy as np
import polars as pl

from workbench.analyses.declaration import Result
from workbench.analyses.seed.charts import draw_charts
from workbench.analyses.seed.inputs import Inputs
from workbench.analyses.seed.leads import leads_table
from workbench.analyses.seed.notes import notes
from workbench.analyses.seed.options import Options
from workbench.analyses.seed.play import Played, play
from workbench.analyses.seed.ranking import performance_ranks, summarise
from workbench.analyses.seed.rules import structural_scores
from workbench.analyses.seed.trial import Survey, Trial
from workbench.analyses.seed.verdict import verdict
from workbench.analyses.shared.centralities import keep_all
from workbench.errors import UsageError
from workbench.graph.cascade import adoption_curves
from workbench.parallel import map_tasks
from workbench.stats.arrays import random_stream


def compute(inputs: Inputs, options: Options) -> Result:
    _require_a_seed(inputs, options)
    surveys, recovery = _surveys(inputs, options)
    structure = {site.network.name: structural_scores(site, options) for site in inputs.sites}
    settings = [
        (site, product, assignment, surveys[assignment - 1])
        for site in inputs.sites
        for product in inputs.products
        for assignment in range(1, options.repeats + 1)
    ]
    # A trial holds large arrays, so each lives only while it is played.
    played = map_tasks(
        lambda setting: play(Trial(inputs, options, *setting), structure[setting[0].network.name]), settings, "Trials"
    )
    tables = {**_rankings(played, inputs, options), "curves": _curves(played, inputs, options), "recovery": recovery}
    for name in played[0].tables:
        tables[name] = pl.concat(_placed(each.tables[name], each) for each in played if each.tables)
    tables["leads"] = leads_table(tables["policies"], tables["trials"], options)
    said, further = verdict(tables, inputs, options)
    coverage = float(np.mean([each.coverage for each in played]))
    return Result(
        said,
        tables,
        draw_charts(tables, inputs, options),
        subject=inputs.study.name if inputs.study else inputs.sites[0].network.name,
        notes=[*further, *notes(tables, inputs, options, coverage)],
        headline="plan" if options.is_sized and "plan" in tables else None,
        keep=partial(keep_all, each_network=[site.centralities for site in inputs.sites]),
    )


def _require_a_seed(inputs: Inputs, options: Options) -> None:
    for site in inputs.sites if options.budget is not None else ():
        cheapest = (
            site.costs.get(inputs.costs[0], np.zeros(len(site.eligible)))[site.eligible].min() + options.base_cost
        )
        if cheapest > options.budget:
            raise UsageError(
                f"--budget {options.budget:g} buys nobody in {site.network.name!r}: the least is {cheapest:g}."
            )


def _surveys(inputs: Inputs, options: Options) -> tuple[list[Survey | None], pl.DataFrame]:
    """As in the paper, the study's respondents answer a simulated survey, anew for each assignment."""
    fit = inputs.study.fit if inputs.study and options.survey else None
    if fit is None:
        return [None] * options.repeats, pl.DataFrame()
    from workbench.analyses.shared.resurvey import resurvey

    everyone, assignments = np.arange(len(fit.partworths)), range(1, options.repeats + 1)
    estimates = [resurvey(fit, everyone, random_stream(options.random_seed, "survey", each)) for each in assignments]
    recovery = {
        "assignment": assignments,
        "correlation": [each.correlation for each in estimates],
        "coverage": [each.coverage for each in estimates],
    }
    return [(each.partworths, each.draws) for each in estimates], pl.DataFrame(recovery)


def _rankings(played: list[Played], inputs: Inputs, options: Options) -> dict[str, pl.DataFrame]:
    """The tables `policies` and `trials`."""
    adopters, spend = (
        np.concatenate([each.adopters for each in played]),
        np.concatenate([each.spend for each in played]),
    )
    draws = np.array([len(each.adopters) for each in played])
    owners = np.repeat(np.arange(len(played)), draws)
    policies = pl.concat(
        summarise(adopters[:, place], spend[:, place], 1 / draws[owners], options).with_columns(cost=pl.lit(cost))
        for place, cost in enumerate(inputs.costs)
    )
    width = len(options.policies)
    ranks, _ = performance_ranks(adopters.reshape(-1, width), spend.reshape(-1, width), options)
    rows, costs, columns = np.indices(adopters.shape).reshape(3, -1)
    settings = pl.DataFrame(
        [(each.network, each.product, each.assignment) for each in played],
        {"network": pl.String, "product": pl.String, "assignment": pl.Int32},
        orient="row",
    )
    trials = settings[owners[rows]].with_columns(
        draw=np.concatenate([np.arange(1, count + 1) for count in draws])[rows],
        cost=pl.Series(inputs.costs)[costs],
        policy=pl.Series(options.policies)[columns],
        seeds=np.array([each.seeds for each in played])[owners].ravel(),
        adopters=adopters.ravel(),
        spend=spend.ravel(),
        rank=ranks.ravel(),
    )
    return {"policies": policies, "trials": trials}


def _curves(played: list[Played], inputs: Inputs, options: Options) -> pl.DataFrame:
    frames = []
    for _, group in groupby(played, lambda each: (each.network, each.product)):
        repeats = list(group)
        new_by_step = [np.diff(curve, prepend=0) for each in repeats for curves in each.curves for curve in curves]
        means = adoption_curves(new_by_step).reshape(len(repeats), *repeats[0].seeds.shape, -1).mean(axis=0)
        costs, policies, steps = np.indices(means.shape).reshape(3, -1)
        names = {"cost": pl.Series(inputs.costs)[costs], "policy": pl.Series(options.policies)[policies]}
        frames.append(_placed(pl.DataFrame({**names, "step": steps, "adopters": means.ravel()}), repeats[0]))
    return pl.concat(frames)


def _placed(rows: pl.DataFrame, played: Played) -> pl.DataFrame:
    return rows.with_columns(network=pl.lit(played.network), product=pl.lit(played.product, pl.String))
