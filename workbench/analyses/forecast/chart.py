"""`forecast chart`: the coming ranks of the items on the last published chart."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from workbench import words
from workbench.analyses.declaration import Result
from workbench.analyses.forecast import figures
from workbench.analyses.forecast import study as studies
from workbench.analyses.forecast.backtest import Backtest, Scale, upcoming_rows
from workbench.analyses.forecast.options import ChartOptions
from workbench.analyses.forecast.scoring import score
from workbench.analyses.forecast.study import HOW_TO_MATCH, SEARCH_ARGUMENTS, Study
from workbench.analyses.forecast.timeline import Timeline
from workbench.analyses.forecast.verdict import Wording, notes, verdict
from workbench.errors import DataError
from workbench.stats.conformal import half_widths, held_in_pool
from workbench.stats.least_squares import fit_and_predict
from workbench.store.session import Session

_FEATURES = {"baseline": [0], "search": [1, 2], "combined": [0, 1, 2]}
_FEWEST_ROWS = 10


@dataclass(frozen=True)
class Entries:
    study: Study
    timeline: Timeline
    # One per item and chart, in order of time: item_id, rank, search_now, search_before, and the period and outcome
    # to forecast. The outcome is null where that chart is not known.
    rows: pl.DataFrame


def read(session: Session, options: ChartOptions) -> Entries:
    study = studies.open_study(session, options, "chart")
    stored = session.frame("FROM store.outcomes WHERE series = ? ORDER BY period, item_id", [study.series])
    if stored["item_id"].has_nulls() or ((stored["value"] < 1) | (stored["value"] % 0.5 != 0)).any():
        raise DataError(
            f"The series {study.series!r} is not a chart, where every row has an item_id, and a rank of 1 or more "
            "as its value. For amounts, use `forecast series`."
        )
    if stored["known_at"].is_not_null().any():
        study.caveats.append("The test used final ranks, although revisions are stored.")
    timeline = Timeline.of(study.series, stored)
    bindings = studies.search_bindings(options) | {"series": study.series, "first": timeline.first}
    rows = session.frame(
        f"""WITH searched AS (
            SELECT item_id, period, count(*) > count(DISTINCT shift) AS is_doubled,
                any_value(search_rank) FILTER (shift = {options.delay}) AS search_now,
                any_value(search_rank) FILTER (shift < {options.delay}) AS search_before
            FROM search_ranks($series, '{timeline.frequency}', $first, shifts := [{options.delay}, {options.delay - 1}],
                {SEARCH_ARGUMENTS})
            GROUP BY ALL
        ), charts AS (
            SELECT period AS lagged_period, max(value) + 1 AS off_chart
            FROM outcomes WHERE series = $series GROUP BY ALL
        )
        SELECT item_id, lagged_period AS period, value AS rank, search_now, search_before, is_doubled,
            coalesce(lagged_value, off_chart) AS outcome
        FROM outcome_lags($series, [{-options.delay - options.horizon}])
        LEFT JOIN searched USING (item_id, period) LEFT JOIN charts USING (lagged_period)
        ORDER BY lagged_period, item_id""",
        bindings,
    )
    if len(doubled := rows.filter("is_doubled")["item_id"]):
        raise studies.stored_twice(doubled[0])
    return Entries(study, timeline, rows)


def compute(entries: Entries, options: ChartOptions) -> Result:
    study, unit = entries.study, entries.timeline.frequency
    backtest, untested = _backtest(entries, options)
    scale = Scale(lowest=1, highest=entries.rows["rank"].to_numpy().max() + 1)
    tables = study.tables | score([backtest], scale)
    periods = backtest.rows["period"]
    tested = words.counted(periods.n_unique(), "chart")
    wording = Wording(tested, unit, options.level, "past ranks", "repeating the last rank")
    said = [*notes([backtest], tables, wording), f"The test ran from {periods[0]} to {periods[-1]}."]
    if not backtest.contenders:
        said.insert(0, f"No searches belong to the chart's items. {HOW_TO_MATCH}")
    elif untested:
        said.append(f"{words.counted(untested, 'rank')} went untested, for want of earlier charts or searches.")
    charts = [figures.actual_by_predicted(backtest, scale, "rank"), figures.error_over_time(backtest, scale)]
    return Result(verdict([backtest], tables["next"], wording), tables, charts, study.series, [*said, *study.caveats])


def _backtest(entries: Entries, options: ChartOptions) -> tuple[Backtest, int]:
    """Also returns how many ranks of the test period could not be forecast."""
    rows, timeline, gap = entries.rows, entries.timeline, options.delay + options.horizon
    features, outcome = rows.select("rank", "search_now", "search_before").to_numpy(), rows["outcome"].to_numpy()
    models = ["baseline"] if np.isnan(features).any(axis=1).all() else list(_FEATURES)
    steps = timeline.numbers(rows["period"])
    is_usable = ~np.isnan(outcome + features[:, _FEATURES[models[-1]]].sum(axis=1))
    is_usable &= steps >= timeline.first_from(options.train_from)
    span = timeline.test_span(options, np.unique(steps[is_usable]), gap)
    is_in_span, is_new = (steps >= span.start) & (steps < span.stop), steps > timeline.last
    predicted = {"naive": features[:, 0]} | {model: np.full(len(steps), np.nan) for model in models}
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
        lead=options.horizon,
        rows=rows.filter(is_tested).select("item_id", "period"),
        steps=steps[is_tested],
        overlap=gap,
        actual=outcome[is_tested],
        predicted={model: each[is_tested] for model, each in predicted.items()},
        held={
            model: held_in_pool(each, steps[is_tested], gap, options.level, options.window)
            for model, each in errors.items()
        },
        upcoming=upcoming_rows(
            rows.filter(is_new),
            {model: each[is_new] for model, each in predicted.items()},
            {model: half_widths(each[is_recent], options.level) for model, each in errors.items()},
        ),
    )
    return backtest, int((is_in_span & ~np.isnan(outcome) & ~is_tested).sum())
