"""How accurate `forecast series` is on real series, and how often it finds a gain where there is none.

Name the parts to run: accuracy, unseen, placebos, noise, flu, dengue. The default is all.
"""

import argparse
import subprocess
import tempfile
from collections.abc import Iterator
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl
from scipy.stats import gmean

import workbench
from benchmarks.forecast import PEER_PYTHON
from benchmarks.harness import DATA, ROOT, SHARED
from workbench.analyses.forecast.backtest import Backtest
from workbench.analyses.forecast.declaration import SeriesOptions
from workbench.analyses.forecast.revisions import Revisions
from workbench.analyses.forecast.series_backtest import backtest_series
from workbench.analyses.forecast.series_plan import choose_scale, make_plans
from workbench.analyses.forecast.series_read import Panel
from workbench.analyses.forecast.timeline import Timeline

WEEKS = 208
SEARCH = SHARED / "data" / "search"
FREQUENCIES = {7: "day", 52: "week", 12: "month", 4: "quarter"}


def backtest(
    value: np.ndarray,
    volumes: np.ndarray | None = None,
    first: date = date(2020, 1, 5),
    frequency: str = "week",
    **given: object,
) -> Backtest:
    options = SeriesOptions(**given)
    padding = [(0, 0), (0, 1 + options.horizon[0])]
    volumes = np.pad(value[None][:0] if volumes is None else volumes, padding, constant_values=np.nan)[:, None]
    panel = Panel(
        Timeline(frequency, first, len(value) - 1),
        pl.Series("item_id", [None], pl.String),
        np.pad(value[None], padding, constant_values=np.nan),
        None,
        [str(term) for term in range(len(volumes))],
        volumes,
        volumes[:0],
    )
    [plan], span = make_plans(panel, options)
    return backtest_series(panel, Revisions(panel), plan, span, choose_scale(panel, options), options.level)[0]


def aligned(periods: pl.DataFrame, wide: pl.DataFrame) -> np.ndarray:
    """Terms × periods, from a table whose first column has the dates."""
    joined = periods.select("period").join(wide, left_on="period", right_on=wide.columns[0], how="left")
    return joined.sort("period").drop("period").cast(pl.Float64).to_numpy().T


def benchmark_series() -> Iterator[tuple[np.ndarray, np.ndarray | None, dict]]:
    outcomes = pl.read_csv(SEARCH / "benchmark/outcomes.csv", try_parse_dates=True)
    for name, test_from in pl.read_csv(SEARCH / "benchmark/test_periods.csv").rows():
        rows, volumes = outcomes.filter(series=name), None
        if (file := SEARCH / f"benchmark/{name}_searches.parquet").exists():
            volumes = aligned(rows, pl.read_parquet(file).cast({"time": pl.Date}).pivot("query", index="time"))
        first, second = rows["period"][:2]
        frequency = "week" if (second - first).days == 7 else "month"
        yield rows["value"].to_numpy(), volumes, {"first": first, "frequency": frequency, "test_from": test_from}


def over_naive(each: Backtest, model: str) -> float:
    return each.compare(model, "naive").ratio


def accuracy() -> None:
    for steps in (1, 4):
        runs = [backtest(*data, horizon=(steps - 1,), **setting) for *data, setting in benchmark_series()]
        searched, bare = ([each for each in runs if bool(each.contenders) == has] for has in (True, False))
        chosen = [over_naive(each, "many_terms" if "many_terms" in each.predicted else "combined") for each in searched]
        is_high = [each.predicted["baseline"] > np.quantile(each.predicted["baseline"], 0.75) for each in runs]
        held = [(each.held("baseline"), each.held("baseline", high)) for each, high in zip(runs, is_high, strict=True)]
        print(
            f"{steps} ahead, RMSE over naive: baseline {gmean([over_naive(each, 'baseline') for each in bare]):.3f} on "
            f"{len(bare)} series without search, {gmean([over_naive(each, 'baseline') for each in searched]):.3f} on "
            f"{len(searched)} with; with search {gmean(chosen):.3f}, or as the verdict picks "
            f"{gmean([over_naive(each, each.contenders[0]) for each in searched]):.3f}. 90% intervals hold "
            f"{np.mean([each.mean() for each, _ in held]):.0%}, and {np.mean([each.mean() for _, each in held]):.0%} "
            "in the top quarter of forecasts",
            flush=True,
        )


def unseen() -> None:
    file = DATA / "forecast_unseen.parquet"
    if not file.exists():
        subprocess.run([PEER_PYTHON, "-P", ROOT / "benchmarks/forecast_peer.py", "unseen", file], check=True)
    for steps in (1, 4):
        ratios = []
        for rows in pl.read_parquet(file).partition_by("series"):
            timeline, value = Timeline(FREQUENCIES[rows["season"][0]], date(2000, 1, 1)), rows["value"].to_numpy()
            theirs = rows[f"at_{steps}"].drop_nulls().to_numpy()
            setting = {"horizon": (steps - 1,), "test_from": str(timeline.start(len(value) - len(theirs)))}
            ours = backtest(value, None, timeline.first, timeline.frequency, **setting)
            ratios.append(np.sqrt(ours.losses["baseline"].mean() / np.mean((theirs - ours.actual) ** 2)))
        print(
            f"{steps} ahead, on {len(ratios)} unseen series: the baseline's RMSE is {gmean(ratios):.3f} of "
            f"statsforecast's, from {min(ratios):.2f} to {max(ratios):.2f}, and lower on {sum(np.less(ratios, 1))}"
        )


def placebos() -> None:
    """A term that is a calendar pattern plus noise: a sine wave, or the series' own mean pattern before the test."""
    random, claims = np.random.default_rng(3), {"sine wave": [], "own pattern": []}
    for value, _, setting in benchmark_series():
        season = 52 if setting["frequency"] == "week" else 12
        places = np.arange(len(value)) % season
        known = Timeline(setting["frequency"], setting["first"]).first_from(setting["test_from"]) // season * season
        years = np.log(value[:known]).reshape(-1, season)
        own = (years - years.mean(axis=1, keepdims=True)).mean(axis=0)[places]
        for _ in range(5):
            wave = np.sin(2 * np.pi * (places / season + random.random()))
            for kind, pattern in zip(claims, (wave, own / own.std()), strict=True):
                term = 50 + 10 * pattern + random.normal(0, 2, len(value))
                claims[kind].append(backtest(value, term[None], **setting).does_search_help)
    for kind, found in claims.items():
        print(f"calendar placebo, {kind}: a gain is claimed in {sum(found)} of {len(found)} runs", flush=True)


def flu() -> None:
    rows = pl.read_csv(SEARCH / "flu_ili.csv", try_parse_dates=True).filter(pl.col("period") >= date(2004, 1, 4))
    value, setting = rows["value"].to_numpy(), {"first": rows["period"][0], "window": 104}
    terms = aligned(rows, pl.read_csv(SEARCH / "flu_terms.csv", try_parse_dates=True, infer_schema_length=None))
    found = backtest(value, terms, test_from="2009-03-29", until="2015-07-12", **setting)
    ratios = [f"{model} {over_naive(found, model):.3f}" for model in ("baseline", "many_terms")]
    print(f"flu, 86 Trends terms, {len(found.actual)} weeks, RMSE over naive: {', '.join(ratios)}")
    parts = []
    for year, start, until in ((2009, "2009-03-29", "2010-05-23"), (2010, "2010-05-23", "2015-03-15")):
        wide = pl.read_csv(SEARCH / f"downloads/correlate_flu_{year}.csv", skip_lines=11, try_parse_dates=True)
        terms = aligned(rows, wide.drop(wide.columns[1]))
        parts.append(backtest(value, terms, test_from=start, until=until, **setting))
    ours, naive = (np.concatenate([each.losses[model] for each in parts]) for model in ("many_terms", "naive"))
    print(f"flu, Correlate's terms, {len(ours)} weeks: many_terms {np.sqrt(ours.sum() / naive.sum()):.3f} of naive")


def dengue() -> None:
    """The weekly job, from the raw exports."""
    folder, coming, completed = SEARCH / "dengue", [], []
    with tempfile.TemporaryDirectory() as scratch:
        file = workbench.open(Path(scratch) / "dengue.duckdb")
        for week, day in enumerate(sorted(path.name.split("_")[1] for path in folder.glob("SP_*_cases.csv"))):
            for state in ("SP", "MG"):
                region = {"item_id": state}
                file.import_files("outcomes", folder / f"{state}_{day}_cases.csv", name="dengue", as_of=day, set=region)
                file.import_files("searches", folder / f"{state}_{day}_trends.csv", set=region)
            if week >= 4:
                result = file.run("forecast series")
                coming.append(result.table("next").filter("is_recommended"))
                completed.append(result.table("completed").filter(age=0))
    final = pl.concat(
        pl.read_csv(folder / f"{state}_final.csv", try_parse_dates=True).with_columns(item_id=pl.lit(state))
        for state in ("SP", "MG")
    )
    for name, column, parts in (("next week", "forecast", coming), ("last reported week", "estimate", completed)):
        rows = pl.concat(parts).join(final, ["item_id", "period"])
        ratio, held = rows[column] / rows["value"], rows["value"].is_between(rows["lower"], rows["upper"])
        print(
            f"dengue, {name}: median {ratio.median():.2f} of the truth, median error {(ratio - 1).abs().median():.0%}, "
            f"MAPE {(ratio - 1).abs().mean():.0%}; {held.sum()} of {rows.height} 90% intervals held"
        )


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
        f"90% intervals hold {np.mean([each.held(each.preferred[0]).mean() for each in backtests]):.1%}",
        flush=True,
    )


def noise() -> None:
    random = np.random.default_rng(2)
    for terms, worlds in ((1, 200), (50, 10)):
        for kind, memory, spread in (("white noise", 0, 0.3), ("random walks", 1, 0.1)):
            pairs = [
                (wander(random, 1, WEEKS, 0.8, 0.1)[0], wander(random, terms, WEEKS, memory, spread))
                for _ in range(worlds)
            ]
            report(f"{terms} of {kind}", [backtest(*pair) for pair in pairs])


def main() -> None:
    parts = {part.__name__: part for part in (accuracy, unseen, placebos, noise, flu, dengue)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    DATA.mkdir(exist_ok=True)
    for name in parser.parse_args().parts:
        parts[name]()


if __name__ == "__main__":
    main()
