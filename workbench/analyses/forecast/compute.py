"""Backtests each kind of forecast, and gathers the result."""

from dataclasses import replace

import numpy as np
import polars as pl

from workbench import words
from workbench.analyses.charts import Chart
from workbench.analyses.declaration import Result
from workbench.analyses.forecast.backtest import SIMPLE_MODELS, Backtest, Scale
from workbench.analyses.forecast.chart_backtest import backtest_chart
from workbench.analyses.forecast.charts import (
    actual_and_predicted,
    actual_by_predicted,
    climbers,
    error_avoided,
    error_over_time,
    gain_by_lead,
    item_forecasts,
    series_forecast,
)
from workbench.analyses.forecast.declaration import ChartOptions, LaunchOptions, SeriesOptions
from workbench.analyses.forecast.launch_backtest import SPARE_ROWS, backtest_launches
from workbench.analyses.forecast.read import HOW_TO_MATCH, Entries, Launches, Study
from workbench.analyses.forecast.revisions import Revisions
from workbench.analyses.forecast.scoring import score, score_items, score_models
from workbench.analyses.forecast.series_backtest import backtest_series, revision_caveat
from workbench.analyses.forecast.series_models import MOST_PLAIN_TERMS, usable_rows
from workbench.analyses.forecast.series_plan import choose_scale, make_plans
from workbench.analyses.forecast.series_read import UNNAMED, Panel
from workbench.analyses.forecast.verdict import Said, Wording, conclude
from workbench.errors import DataError
from workbench.stats.arrays import Floats, round_for_ranking
from workbench.stats.forecast_errors import SIGNIFICANCE


def compute_series(inputs: tuple[Study, Panel], options: SeriesOptions) -> Result:
    """Backtest a series at each horizon, and forecast it."""
    study, panel = inputs
    scale, (plans, span), revisions = choose_scale(panel, options), make_plans(panel, options), Revisions(panel)
    backtests, moves = zip(
        *(backtest_series(panel, revisions, plan, span, scale, options.level) for plan in plans), strict=True
    )
    if panel.terms and not usable_rows(panel.inputs, plans[0])[:, panel.timeline.last].any():
        # The test stops where the searches do, but a real forecast that needs none must not.
        panel_without = replace(panel, terms=[], volumes=panel.volumes[:0])
        bare = _simple_forecasts(panel_without, revisions, scale, options)
        searched = [each.upcoming.filter(~pl.col("model").is_in(SIMPLE_MODELS)) for each in backtests]
        backtests = tuple(
            replace(each, upcoming=pl.concat(parts)) for each, *parts in zip(backtests, bare, searched, strict=True)
        )
    if options.regressors:
        backtests = _without_missing_regressors(backtests, study, panel, revisions, scale, options)
    first, unit = backtests[0], panel.timeline.frequency
    tables = study.tables | score(backtests, scale, panel.timeline) | {"completed": revisions.table(options.level[0])}
    tested, details = words.counted(first.rows["period"].n_unique(), unit), []
    if panel.item_ids.is_not_null().any():
        tables["items"] = pl.concat(map(score_items, backtests))
        items = tables["items"].filter(lead=first.lead)
        tested += f" of {words.counted(items.height, 'item')}"
        if first.broken_out:
            details.append(
                f"The latest figures jumped too far to give an interval for {words.counted(first.broken_out, 'item')}."
            )
        if first.contenders:
            details.append(
                f"Search lowers the error for {(items['relative_rmse'] < 1).sum():,} of {items.height:,} items."
            )
    if plans[0].has_many_terms:
        tables["terms"] = pl.concat(_terms(panel, *each) for each in zip(backtests, moves, strict=True))
        if first.preferred[0] == "many_terms":
            details.append(_leading_terms(tables["terms"].filter(lead=first.lead)))
    known = "past figures and known factors" if options.regressors else "past figures"
    wording = Wording(study.series, tested, unit, known, "repeating the last figure")
    charts = [*series_forecast(panel, first, tables["next"], study.series), error_avoided(first, wording)]
    charts += [actual_and_predicted(first, scale, study.series), error_over_time(first, scale)]
    if len(backtests) > 1:
        charts.append(gain_by_lead(backtests, unit))
    caveats = [*_what_was_tested(panel, first, span, options), *study.caveats, revision_caveat(panel, span)]
    said = conclude(backtests, tables, wording, has_few_revisions=revisions.are_too_few)
    return _result(said, tables, charts, study, [*said.notes, *details, *caveats])


def _result(said: Said, tables: dict[str, pl.DataFrame], charts: list[Chart], study: Study, notes: list[str]) -> Result:
    return Result(said.verdict, said.findings, tables, charts, study.series, notes, said.warnings, advice=said.advice)


def _simple_forecasts(panel: Panel, revisions: Revisions, scale: Scale, options: SeriesOptions) -> list[pl.DataFrame]:
    plans, span = make_plans(panel, options)
    return [backtest_series(panel, revisions, plan, span, scale, options.level)[0].upcoming for plan in plans]


def _without_missing_regressors(
    backtests: tuple[Backtest, ...],
    study: Study,
    panel: Panel,
    revisions: Revisions,
    scale: Scale,
    options: SeriesOptions,
) -> tuple[Backtest, ...]:
    """A period for which a regressor is not given gets the baseline without any, which is better than naive."""
    upcoming = pl.concat(each.upcoming for each in backtests)
    lacking = upcoming.filter(~(pl.col("model") == "baseline").any().over("item_id", "period"))
    if lacking.is_empty():
        return backtests
    study.caveats.insert(
        0, f"The regressors lack a value for {lacking['period'].sort()[0]}, so its forecast ignores them. Import it."
    )
    bare = replace(panel, terms=[], volumes=panel.volumes[:0], regressors=panel.regressors[:0])
    return tuple(
        replace(each, upcoming=pl.concat([each.upcoming, rows]).unique(["item_id", "period", "model"], keep="first"))
        for each, rows in zip(backtests, _simple_forecasts(bare, revisions, scale, options), strict=True)
    )


def _terms(panel: Panel, backtest: Backtest, moves: Floats) -> pl.DataFrame:
    columns = {"query": panel.terms, "lead": backtest.lead, "mean_move": round_for_ranking(moves)}
    terms = pl.DataFrame(columns).with_columns(share=pl.col("mean_move") / pl.col("mean_move").sum())
    return terms.sort("mean_move", descending=True, maintain_order=True)


def _leading_terms(terms: pl.DataFrame) -> str:
    top = terms.head(3)
    names = words.listed([repr(term) for term in top["query"]])
    return f"Of {words.counted(terms.height, 'term')}, {names} carry {top['share'].sum():.0%} of the signal."


def _what_was_tested(panel: Panel, backtest: Backtest, span: range, options: SeriesOptions) -> list[str]:
    periods = backtest.rows["period"].sort()
    note = f"The test ran from {periods[0]} to {periods[-1]}"
    if not options.query and 0 < len(panel.terms) <= MOST_PLAIN_TERMS and panel.terms != [UNNAMED]:
        note += f", on searches for {words.listed([repr(term) for term in panel.terms])}"
    note += "."
    if untested := int((~np.isnan(panel.values[:, span.start : span.stop])).sum()) - len(backtest.actual):
        lacks = "earlier figures, searches or a final value"
        note += f" {words.counted(untested, 'outcome')} went untested, for want of {lacks}."
    if panel.terms:
        return [note]
    return [f"No searches cover whole {panel.timeline.frequency}s of this series. Import some to test them.", note]


def compute_launch(inputs: tuple[Study, Launches], options: LaunchOptions) -> Result:
    """Test launches at each lead, leaving one out and in time order, and forecast the coming ones."""
    study, launches = inputs
    scale = Scale(options.log_shift, 0 if (launches.items["value"] >= 0).all() else -np.inf)
    outcome = scale.modelled(launches.items["value"].to_numpy())
    attempts = {lead: backtest_launches(launches, outcome, lead, options.level) for lead in launches.volumes}
    backtests = [each for each in attempts.values() if each]
    if not backtests:
        raise DataError(
            f"Too few launches have an outcome, every trait and a full week of searches: a fit needs {SPARE_ROWS} "
            "more than it has traits, in each group. Use fewer --traits, no --by or another --lead, or import more."
        )
    first, caveats = backtests[0], study.caveats
    if lacking := [str(lead) for lead, each in attempts.items() if not each]:
        caveats.append(f"Too few launches have searches {words.listed(lacking, 'or')} days before release.")
    if untested := launches.items["value"].count() - len(first.actual):
        caveats.append(f"{words.counted(untested, 'item')} went untested, for want of a trait, searches or peers.")
    in_order = [backtest_launches(launches, outcome, each.lead, options.level, in_order=True) for each in backtests]
    tables = study.tables | score(backtests, scale) | {"time_order": score_models([*filter(None, in_order)], scale)}
    tested = words.counted(len(first.actual), "launch", "launches")
    baseline = "the items' traits" if launches.traits else "the average launch"
    wording = Wording(study.series, tested, "day", baseline, "the average launch", untried=launches.unused_traits)
    concluded = conclude(backtests, tables, wording, in_order=in_order[0])
    said = list(concluded.notes)
    if options.by is not None:
        said.insert(0, _by_segment(tables["models"].filter(model="combined", lead=first.lead), options.by))
    if launches.unused_traits:
        unused = words.listed([repr(trait) for trait in launches.unused_traits[:5]])
        said.insert(0, f"The items have traits such as {unused}. Name those known before release with --traits.")
    charts = [*item_forecasts(tables["next"], study.series), error_avoided(first, wording)]
    charts += [actual_by_predicted(first, scale, study.series), error_over_time(first, scale)]
    if len(backtests) > 1:
        charts.append(gain_by_lead(backtests, "day"))
    return _result(concluded, tables, charts, study, [*said, *caveats])


def _by_segment(combined: pl.DataFrame, by: str) -> str:
    segments = combined.drop_nulls("segment").sort("n", descending=True, maintain_order=True).head(4)
    parts = [
        f"{words.change(ratio, 'larger', 'smaller')} for {label!r}" + " (which may be chance)" * (not p < SIGNIFICANCE)
        for label, ratio, p in segments.select("segment", "relative_rmse", "p_value").rows()
    ]
    return f"By {by!r}, errors with search data were {words.listed(parts)}."


def compute_chart(entries: Entries, options: ChartOptions) -> Result:
    """Backtest a chart at each horizon, and forecast the ranks to come."""
    study, unit = entries.study, entries.timeline.frequency
    backtests, (untested, *_) = zip(*(backtest_chart(entries, options, each) for each in entries.rows), strict=True)
    backtest = backtests[0]
    scale = Scale(lowest=1, highest=entries.rows[backtest.lead]["rank"].to_numpy().max() + 1)
    tables = study.tables | score(backtests, scale, entries.timeline)
    periods = backtest.rows["period"]
    tested = words.counted(periods.n_unique(), "chart")
    wording = Wording(study.series, tested, unit, "past ranks", "repeating the last rank", is_rank=True)
    concluded = conclude(backtests, tables, wording)
    said = [*concluded.notes, f"The test ran from {periods[0]} to {periods[-1]}."]
    if not backtest.contenders:
        said.insert(0, f"No searches belong to the chart's items. {HOW_TO_MATCH}")
    elif untested:
        said.append(f"{words.counted(untested, 'rank')} went untested, for want of earlier charts or searches.")
    charts = [
        *climbers(tables["next"], unit),
        error_avoided(backtest, wording),
        actual_by_predicted(backtest, scale, "rank"),
        error_over_time(backtest, scale),
    ]
    if len(backtests) > 1:
        charts.append(gain_by_lead(backtests, unit))
    return _result(concluded, tables, charts, study, [*said, *study.caveats])
