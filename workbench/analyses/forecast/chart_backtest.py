"""Forecasts each chart's ranks from a fit to the charts before it."""

import numpy as np

from workbench import words
from workbench.analyses.forecast.backtest import Backtest, upcoming_rows
from workbench.analyses.forecast.declaration import ChartOptions
from workbench.analyses.forecast.read import Entries
from workbench.errors import DataError
from workbench.stats.conformal import half_widths, widths_in_pool
from workbench.stats.least_squares import fit_and_predict

_FEATURES = {"baseline": [0], "search": [1, 2], "combined": [0, 1, 2]}
_FEWEST_ROWS = 10


def backtest_chart(entries: Entries, options: ChartOptions, horizon: int) -> tuple[Backtest, int]:
    """Also returns how many ranks of the test period could not be forecast."""
    rows, timeline, gap = entries.rows[horizon], entries.timeline, options.delay + horizon
    features, outcome = rows.select("rank", "search_now", "search_before").to_numpy(), rows["outcome"].to_numpy()
    models = ["baseline"] if np.isnan(features).any(axis=1).all() else list(_FEATURES)
    steps = timeline.numbers(rows["period"])
    is_usable = ~np.isnan(outcome + features[:, _FEATURES[models[-1]]].sum(axis=1))
    is_usable &= steps >= timeline.first_from(options.train_from)
    span = timeline.test_span(options, np.unique(steps[is_usable]), gap)
    is_in_span, is_new = (steps >= span.start) & (steps < span.stop), steps > timeline.last
    predicted = {"naive": features[:, 0]} | {model: np.full(len(steps), np.nan) for model in models}
    # Nearer charts are left to a shorter horizon, which starts from a newer chart.
    is_new &= steps > timeline.last + max((options.delay + each for each in entries.rows if each < horizon), default=0)
    for step in np.unique(steps[is_in_span | is_new]):
        is_fitted, is_now = is_usable & (steps <= step - gap) & (steps > step - gap - options.window), steps == step
        for model in models if is_fitted.sum() >= _FEWEST_ROWS else ():
            known, new = (features[each][:, _FEATURES[model]] for each in (is_fitted, is_now))
            predicted[model][is_now] = fit_and_predict(known, outcome[is_fitted], new)
    is_tested = is_in_span & ~np.isnan(outcome + predicted[models[-1]])
    if not is_tested.any():
        raise DataError(
            f"The chart is too short to test: a forecast needs {_FEWEST_ROWS} earlier ranks, each with the item's rank "
            f"{words.counted(gap, timeline.frequency)} before and its searches. Widen --window, --train-from, "
            "--test-from or --until, or import more history."
        )
    errors = {model: np.abs(each - outcome)[is_tested] for model, each in predicted.items()}
    is_recent = steps[is_tested] > steps[is_tested][-1] - options.window
    backtest = Backtest(
        lead=horizon,
        rows=rows.filter(is_tested).select("item_id", "period"),
        steps=steps[is_tested],
        overlap=gap,
        actual=outcome[is_tested],
        predicted={model: each[is_tested] for model, each in predicted.items()},
        levels=options.level,
        widths={
            model: widths_in_pool(each, steps[is_tested], gap, options.level, options.window)
            for model, each in errors.items()
        },
        upcoming=upcoming_rows(
            rows.filter(is_new),
            {model: each[is_new] for model, each in predicted.items()},
            {
                model: half_widths(each[is_recent], options.level)[:, None].repeat(is_new.sum(), 1)
                for model, each in errors.items()
            },
        ),
    )
    return backtest, int((is_in_span & ~np.isnan(outcome) & ~is_tested).sum())
