"""How often forecast's verdict finds a gain in pure noise, what noise costs many_terms, and how intervals hold."""

from datetime import date

import numpy as np
import polars as pl

from benchmarks.harness import SHARED, arguments
from workbench.analyses.forecast.backtest import Backtest
from workbench.analyses.forecast.declaration import SeriesOptions
from workbench.analyses.forecast.read import Panel
from workbench.analyses.forecast.series_backtest import backtest_series
from workbench.analyses.forecast.series_plan import choose_scale, make_plans
from workbench.analyses.forecast.timeline import Timeline

WEEKS = 208


def backtest(value: np.ndarray, volumes: np.ndarray, first: date = date(2020, 1, 5), **given: object) -> Backtest:
    options, padding = SeriesOptions(**given), [(0, 0), (0, 1)]
    panel = Panel(
        Timeline("week", first, len(value) - 1),
        pl.Series("item_id", [None], pl.String),
        np.pad(value[None], padding, constant_values=np.nan),
        None,
        [str(term) for term in range(len(volumes))],
        np.pad(volumes, padding, constant_values=np.nan)[:, None],
    )
    [plan], span = make_plans(panel, options)
    return backtest_series(panel, plan, span, choose_scale(panel, options), options.level)[0]


def wander(random: np.random.Generator, lines: int, steps: int, memory: float, spread: float) -> np.ndarray:
    values = random.normal(0, spread, (lines, steps))
    for step in range(1, steps):
        values[:, step] += memory * values[:, step - 1]
    return 100 * np.exp(values)


def report(name: str, backtests: list[Backtest]) -> None:
    ratios = [each.compare("many_terms" if "many_terms" in each.predicted else "combined").ratio for each in backtests]
    print(
        f"{name}: {len(backtests)} worlds; a gain is claimed in {sum(each.does_search_help for each in backtests)}; "
        f"RMSE over the baseline's is {np.mean(ratios):.3f} on average and {max(ratios):.3f} at worst; "
        f"90% intervals hold {np.mean([np.nanmean(each.held[each.preferred[0]]) for each in backtests]):.1%}",
        flush=True,
    )


def main() -> None:
    size, random = arguments(__doc__).size, np.random.default_rng(2)
    for terms, worlds in ((1, 200), (50, 20)):
        for kind, memory, spread in (("white noise", 0, 0.3), ("random walks", 1, 0.1)):
            pairs = [
                (wander(random, 1, WEEKS, 0.8, 0.1)[0], wander(random, terms, WEEKS, memory, spread))
                for _ in range(max(round(worlds * size), 1))
            ]
            report(f"{terms} of {kind}", [backtest(*pair) for pair in pairs])
    if (file := SHARED / "data/search/flu_ili.csv").exists():
        flu = pl.read_csv(file, try_parse_dates=True).filter(pl.col("period") >= date(2004, 1, 4))
        setting = {"window": 104, "test_from": "2009-03-29", "until": "2015-07-12"}
        for kind, memory, spread in (("white noise", 0, 0.3), ("random walks", 1, 0.1)):
            noise = [wander(random, 86, flu.height, memory, spread) for _ in range(max(round(3 * size), 1))]
            report(
                f"flu, 86 of {kind}",
                [backtest(flu["value"].to_numpy(), each, flu["period"][0], **setting) for each in noise],
            )


if __name__ == "__main__":
    main()
