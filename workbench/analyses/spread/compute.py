"""Runs the cascade, many times where anything is left to chance."""

import numpy as np
import polars as pl

from workbench.analyses.declaration import Result
from workbench.analyses.spread.charts import adopters_by_step
from workbench.analyses.spread.declaration import Options
from workbench.analyses.spread.read import Inputs
from workbench.analyses.spread.verdict import notes, verdict
from workbench.analyses.spreading_assumptions import settings_of
from workbench.parallel import map_tasks
from workbench.spreading.cascade import NEVER, adoption_curves
from workbench.spreading.cascade_shape import depth_and_breadth
from workbench.spreading.models import Spreading, affordable_runs
from workbench.stats.arrays import Integers, random_stream
from workbench.stats.intervals import percentile_interval


def compute(inputs: Inputs, options: Options) -> Result:
    """Run the seeds, and as many random ones with the same luck."""
    network, ties = inputs.network, inputs.network.ties
    settings, hazard = settings_of(options, inputs.fitted), inputs.fitted.hazard if inputs.fitted else None
    has_adopted = hazard.has_adopted if hazard else np.zeros(ties.size, bool)
    spreading = Spreading(settings, ties, inputs.assigned, inputs.acceptance, np.flatnonzero(has_adopted), hazard)
    left = np.flatnonzero(~has_adopted)
    runs = 1 if spreading.is_certain else options.runs or affordable_runs(ties, 200)

    def run(number: int, *, at_random: bool = False) -> Integers:
        random = random_stream(options.random_seed, "spread", number)
        drawn = spreading.draw(random)
        return drawn.steps(random.choice(left, len(inputs.seeds), replace=False) if at_random else inputs.seeds)

    adoptions, new_by_step = np.zeros(ties.size), []

    def record(steps: Integers) -> None:
        adoptions[steps != NEVER] += 1
        new_by_step.append(np.bincount(steps[steps != NEVER], minlength=1))

    map_tasks(run, range(runs), "Spreading", then=record)
    curves = adoption_curves(new_by_step, settings.steps if options.model in ("bass", "hazard") else 0)
    median_run = run(int(np.argsort(curves[:, -1], kind="stable")[(runs - 1) // 2]))
    by_chance = map_tasks(
        lambda number: int(np.count_nonzero(run(number, at_random=True) != NEVER)),
        range(affordable_runs(ties, 200)),
        "Random seeds",
    )

    ours, theirs = curves[:, -1], np.array(by_chance)
    unseeded = np.zeros(max(runs, len(theirs)), int)
    if spreading.may_spread_unseeded:
        streams = [random_stream(options.random_seed, "spread", number) for number in range(len(unseeded))]
        unseeded = np.array(map_tasks(lambda random: spreading.draw(random).unseeded(), streams))
    # The seeds are credited only with those whom they add to the same run without seeds.
    ours, theirs = ours - unseeded[:runs], theirs - unseeded[: len(theirs)]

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
        "added": float(ours.mean()),
        "coverage": float(inputs.assigned.is_known.mean()) if inputs.assigned else None,
        "unseeded": float(unseeded[:runs].mean()),
    }
    tables = {
        "curve": curve,
        "people": people.with_columns(pl.col("step").replace(NEVER, None)).sort(
            "step", "chance", descending=[False, True], nulls_last=True, maintain_order=True
        ),
        "summary": pl.DataFrame([summary]),
    }
    said, findings = verdict(ours, theirs, float(unseeded[:runs].mean()), inputs, options)
    further = [*said.left_over, *notes(tables["summary"], inputs, options)]
    chart = adopters_by_step(tables, has_total=not inputs.partial)
    return Result(said.answer, findings, tables, [chart], network.name, further, advice=said.advice)
