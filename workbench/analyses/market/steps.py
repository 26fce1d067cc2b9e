"""Fits four models, tests them on the held-out period, and replays the full one."""

import numpy as np
import polars as pl

from workbench import progress
from workbench.analyses.declaration import Result
from workbench.analyses.market.declaration import Options
from workbench.analyses.market.markets import Market, simulated
from workbench.analyses.market.verdict import chart, verdict
from workbench.errors import DataError
from workbench.stats.arrays import Floats, random_stream, settled
from workbench.stats.attachment import Fit, fit_attachment, follow, with_life_cycles, with_popularity
from workbench.stats.attachment_panel import Panel
from workbench.stats.attachment_simulation import draw_fitness, grow_market
from workbench.stats.intervals import normal_margin, percentile_interval

_LEAST_ITEMS, _LEAST_STEPS, _LEAST_CHOICES = 20, 5, 200
_PERCENTS = np.array([1, 2, 5, *range(10, 101, 10)])


def compute(read: Market | None, options: Options) -> Result:
    market = read or simulated(options)
    panel, first = market.panel, market.first_held_out
    training = panel.before(first)
    _require_enough(training, int(panel.choices[:, first:].sum()), options)
    fits, rivals = _fits(training)
    followed = {name: follow(panel, fit, first) for name, fit in fits.items()}
    items = pl.DataFrame(
        {
            "item_id": market.item_ids,
            "fitness": settled(followed["both"][1]),
            "adopters": panel.adopters,
            "age_days": ((panel.choices.shape[1] - panel.births) * panel.step_days).astype(int),
            "planted_fitness": market.planted_fitness,
        }
    )
    tables = {
        "estimates": _estimates(fits["both"], rivals, options),
        "models": _models(fits, {name: parts for name, (parts, _) in followed.items()}, panel.choices[:, first:].sum()),
        "items": items.sort("fitness", descending=True, maintain_order=True),
        "concentration": _concentration(panel, fits["both"], options),
    }
    return Result(verdict(tables, market.origin), tables, [chart(tables)], "simulated" if options.simulate else None)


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


def _fits(training: Panel) -> tuple[dict[str, Fit], list[Fit]]:
    """The four models, and every fit of the full one that the data cannot tell from the best."""
    with progress.task("Fitting"):
        aging = fit_attachment(training, popularity=False, fitness=False)
        popularity = fit_attachment(training, popularity=True, fitness=False)
        fitness = with_life_cycles(training, fit_attachment(training, popularity=False, fitness=True), popularity=False)
        # Popularity can stand in for fitness and life cycles, so the likelihood may have a peak near each.
        near_popularity = fit_attachment(training, popularity=True, fitness=True, exponent=popularity.estimates[0])
        richer = with_life_cycles(training, near_popularity, popularity=True)
        peaks = near_popularity, richer, with_popularity(training, fitness)
    both = max(peaks, key=lambda fit: round(fit.merit, 3))
    rivals = [fit for fit in peaks if both.merit - fit.merit < normal_margin() ** 2 / 2]
    return {"aging": aging, "popularity": popularity, "fitness": fitness, "both": both}, rivals


def _estimates(fit: Fit, rivals: list[Fit], options: Options) -> pl.DataFrame:
    bounds = [each.estimates + side * normal_margin() * each.errors for each in rivals for side in (-1, 1)]
    values = np.array([fit.estimates, np.min(bounds, axis=0), np.max(bounds, axis=0)])
    # The standard deviation of a gamma with mean 1 falls as its shape rises.
    values[:, 3] = np.exp(-values[[0, 2, 1], 3] / 2)
    names = ["exponent", "aging", "aging_power", "fitness"]
    planted = [float(getattr(options, name)) if options.simulate else None for name in names]
    return pl.DataFrame(
        {"parameter": names, "estimate": values[0], "lower": values[1], "upper": values[2], "planted": planted}
    )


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

    replays, totals = [], panel.choices.sum(axis=0)
    with progress.task("Replaying", options.repeats) as advance:
        for repeat in range(options.repeats):
            random = random_stream(options.random_seed, "replay", repeat)
            cycles = random.choice(fit.cycles, len(panel.births), p=fit.shares)
            fitness = draw_fitness(np.exp(-fit.estimates[3] / 2), len(cycles), random) * np.exp(cycles[:, 3])
            replays.append(shares(grow_market(panel, totals, cycles[:, :3], fitness, random, rounds=3)[0]))
            advance(1)
    lower, upper = percentile_interval(replays)
    columns = {"observed": shares(panel), "replayed": np.mean(replays, axis=0), "lower": lower, "upper": upper}
    return pl.DataFrame({"top_percent": _PERCENTS, **columns})
