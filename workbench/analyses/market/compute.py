"""Tests four models on the held-out period, and replays the full one."""

import numpy as np
import polars as pl

from workbench.analyses.declaration import Result
from workbench.analyses.market.declaration import MOST_CELLS, Options
from workbench.analyses.market.fitting import fit_models
from workbench.analyses.market.read import Market
from workbench.analyses.market.simulation import simulated
from workbench.analyses.market.verdict import charts, findings, notes, verdict
from workbench.errors import DataError
from workbench.parallel import map_tasks
from workbench.stats.arrays import Floats, random_stream, round_for_ranking
from workbench.stats.intervals import normal_margin, percentile_interval
from workbench.stats.preferential_attachment.fitting import Fit, follow, item_fitness
from workbench.stats.preferential_attachment.panel import Panel
from workbench.stats.preferential_attachment.simulation import draw_fitness, grow_market

_LEAST_ITEMS, _LEAST_STEPS, _LEAST_CHOICES = 20, 5, 200
# Where the exponent's interval is wider, the best fit is an accident of the sample, and is not given.
_WIDEST_INTERVAL = 0.5
_PERCENTS = np.array([1, 2, 5, *range(10, 101, 10)])


def compute(read: Market | None, options: Options) -> Result:
    """The exponent of popularity, its worth in predicting, and each item's own appeal."""
    market = read or simulated(options)
    panel, first = market.panel, market.first_held_out
    training = panel.before(first)
    _require_enough(training, int(panel.choices[:, first:].sum()), options)
    fits, bounds = fit_models(training)
    followed = {name: follow(panel, fit, first) for name, fit in fits.items()}
    tables = {
        "estimates": _estimates(fits["both"], bounds, options),
        "models": _models(fits, {name: parts for name, (parts, _) in followed.items()}, panel.choices[:, first:].sum()),
        "items": _items(market, fits["both"], followed["both"][1]),
        "concentration": _concentration(panel, fits["both"], options),
    }
    said = verdict(tables, is_simulated=options.simulate)
    return Result(
        said.answer,
        findings(tables, "simulated" if options.simulate else "predicted"),
        tables,
        charts(tables),
        subject="simulated" if options.simulate else None,
        notes=[*said.left_over, *notes(tables), *market.origin],
        advice=said.advice,
    )


def _require_enough(training: Panel, held_out: int, options: Options) -> None:
    items, choices = int(training.choices.any(axis=1).sum()), int(training.choices.sum())
    steps = int(training.choices.any(axis=0).sum())
    if items < _LEAST_ITEMS or steps < _LEAST_STEPS or choices < _LEAST_CHOICES or not held_out:
        fix = (
            "Lower --exponent or --fitness, or raise --adoptions."
            if options.simulate
            else "Move --from earlier, lower --step-days, or import a longer log."
        )
        raise DataError(
            f"The fit needs {_LEAST_CHOICES} adoptions of {_LEAST_ITEMS} new items in {_LEAST_STEPS} steps, not "
            f"counting an item's first, and some adoptions to hold out. There are {choices:,} of {items:,} in "
            f"{steps:,}, and {held_out:,} held out. {fix}"
        )


def _items(market: Market, fit: Fit, levels: Floats) -> pl.DataFrame:
    """Every new item, whether or not it was in the sample that was fitted."""
    step_days, block = market.panel.step_days, MOST_CELLS // len(levels)

    def fitness(first: int) -> Floats:
        rows = slice(first, first + block)
        return item_fitness(Panel(market.choices[rows].toarray(), market.births[rows], step_days), fit, levels)

    columns = {
        "item_id": market.item_ids,
        "fitness": round_for_ranking(np.concatenate(map_tasks(fitness, range(0, len(market.births), block)))),
        "adopters": 1 + market.choices.sum(axis=1),
        "age_days": ((len(levels) - market.births) * step_days).astype(int),
        "planted_fitness": market.planted_fitness,
    }
    return pl.DataFrame(columns).sort("fitness", descending=True, maintain_order=True)


def _estimates(fit: Fit, bounds: Floats, options: Options) -> pl.DataFrame:
    values = np.array([fit.estimates, *bounds])
    # The standard deviation of a gamma with mean 1 falls as its shape rises.
    values[:, 3] = np.exp(-values[[0, 2, 1], 3] / 2)
    if np.ptp(bounds[:, 0]) > _WIDEST_INTERVAL:
        values[0] = np.nan
    names = ["exponent", "aging", "aging_power", "fitness"]
    planted = [float(getattr(options, name)) if options.simulate else None for name in names]
    return pl.DataFrame(
        {"parameter": names, "estimate": values[0], "lower": values[1], "upper": values[2], "planted": planted}
    ).fill_nan(None)


def _models(fits: dict[str, Fit], parts: dict[str, Floats], choices: int) -> pl.DataFrame:
    rows = []
    for name, fit in fits.items():
        gains = (parts[name] - parts["fitness"]) / choices
        gain, margin = gains.sum(), normal_margin() * gains.std() * len(gains) ** 0.5
        loss = -parts[name].sum() / choices
        rows.append((name, fit.estimates[0], len(fit.shares), loss, gain, gain - margin, gain + margin))
    return pl.DataFrame(rows, ["model", "exponent", "life_cycles", "log_loss", "gain", "lower", "upper"], orient="row")


def _concentration(panel: Panel, fit: Fit, options: Options) -> pl.DataFrame:
    def shares(market: Panel) -> Floats:
        held = np.cumsum(np.sort(market.adopters)[::-1])
        found: Floats = held[(len(held) * _PERCENTS + 99) // 100 - 1] / held[-1]
        return found

    def replay(repeat: int) -> Floats:
        random = random_stream(options.random_seed, "replay", repeat)
        cycles = random.choice(fit.cycles, len(panel.births), p=fit.shares)
        fitness = draw_fitness(np.exp(-fit.estimates[3] / 2), len(cycles), random) * np.exp(cycles[:, 3])
        return shares(grow_market(panel, panel.choices.sum(axis=0), cycles[:, :3], fitness, random, rounds=3)[0])

    replays = map_tasks(replay, range(options.repeats), "Replaying")
    lower, upper = percentile_interval(replays)
    columns = {"observed": shares(panel), "replayed": np.mean(replays, axis=0), "lower": lower, "upper": upper}
    return pl.DataFrame({"top_percent": _PERCENTS, **columns})
