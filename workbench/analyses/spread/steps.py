"""Runs the cascade, many times where anything is left to chance."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from workbench.analyses.charts import Chart, Series
from workbench.analyses.declaration import Result
from workbench.analyses.shared.choosing import choose_one
from workbench.analyses.shared.crowds import UNKNOWN, Crowd, among, answering, match_ids, one_version
from workbench.analyses.shared.members import numbers_of
from workbench.analyses.shared.models import Spreading, affordable_runs
from workbench.analyses.shared.networks import Network, choose_network, read_network
from workbench.analyses.shared.studies import Leanings, Study, read_study
from workbench.analyses.spread.declaration import Options
from workbench.analyses.spread.verdict import notes, verdict
from workbench.graph.cascade import NEVER, adoption_curves
from workbench.graph.cascade_shape import depth_and_breadth
from workbench.parallel import map_tasks
from workbench.stats.arrays import Integers, random_stream
from workbench.stats.intervals import percentile_interval
from workbench.store.session import Session


@dataclass(frozen=True)
class Inputs:
    network: Network
    seeds: Integers
    crowd: Crowd | None
    study: Study | None


def read(session: Session, options: Options) -> Inputs:
    network = read_network(session, choose_network(session, options.network))
    seeds = numbers_of(network, options.seeds)
    study = None if options.thresholds is None else read_study(session, options.thresholds)
    return Inputs(network, seeds, _crowd(network, study, options), study)


def _crowd(network: Network, study: Study | None, options: Options) -> Crowd | None:
    size = network.ties.size
    if study is not None:
        product = choose_one("product", "--product", options.product, study.products)
        leanings = study.of_product(product)
        matched = match_ids(network, study) if options.assign == "id" else np.full(size, UNKNOWN)
        pool = answering(leanings)
        versions = study.from_partworths(study.fit.draws, product) if study.fit else one_version(leanings)
        return Crowd(among(matched, pool), versions, pool)
    if options.threshold is not None:
        thresholds = np.full(size, options.threshold)
    elif options.threshold_count is not None:
        thresholds = options.threshold_count / np.maximum(network.ties.contacts.lengths, 1)
    else:
        return None
    return Crowd(np.arange(size), one_version(Leanings.from_thresholds(thresholds)), np.arange(size))


def compute(inputs: Inputs, options: Options) -> Result:
    network, ties = inputs.network, inputs.network.ties
    spreading = Spreading(options.model, options, ties, inputs.crowd)
    runs = 1 if spreading.is_certain else options.runs or affordable_runs(ties, 200)

    def run(number: int, *, at_random: bool = False) -> Integers:
        random = random_stream(options.random_seed, "spread", number)
        process, _ = spreading.draw(random)
        return process.steps(random.choice(ties.size, len(inputs.seeds), replace=False) if at_random else inputs.seeds)

    adoptions, new_by_step = np.zeros(ties.size), []

    def record(steps: Integers) -> None:
        adoptions[steps != NEVER] += 1
        new_by_step.append(np.bincount(steps[steps != NEVER]))

    map_tasks(run, range(runs), "Spreading", then=record)
    curves = adoption_curves(new_by_step, options.steps if options.model == "bass" else 0)
    median_run = run(int(np.argsort(curves[:, -1], kind="stable")[(runs - 1) // 2]))
    by_chance = map_tasks(
        lambda number: int(np.count_nonzero(run(number, at_random=True) != NEVER)),
        range(affordable_runs(ties, 200)),
        "Random seeds",
    )

    lower, upper = percentile_interval(curves)
    curve = pl.DataFrame(
        {
            "step": np.arange(curves.shape[1]),
            "adopters": np.sort(curves, axis=0)[(runs - 1) // 2],
            "mean": curves.mean(axis=0),
            "lower": lower,
            "upper": upper,
        }
    )
    people = pl.DataFrame({"person_id": network.person_ids, "step": median_run, "chance": adoptions / runs})
    depth, breadth = depth_and_breadth(ties, median_run)
    summary = {
        "network": network.name,
        "people": ties.size,
        "seeds": len(inputs.seeds),
        "runs": runs,
        "adopters": curve["adopters"][-1],
        "depth": depth,
        "breadth": breadth,
        "random_adopters": float(np.mean(by_chance)),
        "coverage": float(inputs.crowd.is_known.mean()) if inputs.crowd else None,
    }
    tables = {
        "curve": curve,
        "people": people.filter(pl.col("step") != NEVER).sort("step", maintain_order=True),
        "summary": pl.DataFrame([summary]),
    }
    said = verdict(curves[:, -1], np.array(by_chance), tables["summary"])
    return Result(said, tables, [_chart(tables)], network.name, notes(tables["summary"], inputs.study, options))


def _chart(tables: dict[str, pl.DataFrame]) -> Chart:
    curve, summary = tables["curve"], tables["summary"].row(0, named=True)
    band = (curve["lower"], curve["upper"]) if summary["runs"] > 1 else (None, None)
    series = Series("these seeds", curve["step"], curve["adopters"], *band)
    return Chart(
        "Adopters by step",
        "line",
        "step",
        "adopters",
        (series,),
        baseline=summary["random_adopters"],
        baseline_label="random seeds, in the end",
    )
