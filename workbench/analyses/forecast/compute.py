"""Backtests each kind of forecast, and gathers the result."""

from dataclasses import replace

import numpy as np
import polars as pl

from workbench import words
from workbench.analyses.declaration import Result
from workbench.analyses.forecast.backtest import SIMPLE_MODELS, Backtest, Scale
from workbench.analyses.forecast.chart_backtest import backtest_chart
from workbench.analyses.forecast.charts import actual_and_predicted, actual_by_predicted, error_by_lead, error_over_time
from workbench.analyses.forecast.declaration import ChartOptions, LaunchOptions, SeriesOptions
from workbench.analyses.forecast.launch_backtest import _SPARE_ROWS, backtest_launches
from workbench.analyses.forecast.read import (
    HOW_TO_MATCH,
    UNNAMED,
    Entries,
    Launches,
    Panel,
    Study,
)
from workbench.analyses.forecast.scoring import score, score_items
from workbench.analyses.forecast.series_backtest import backtest_series, revision_caveat
from workbench.analyses.forecast.series_models import MOST_PLAIN_TERMS, usable_rows
from workbench.analyses.forecast.series_plan import choose_scale, make_plans
from workbench.analyses.forecast.verdict import Wording, notes, verdict
from workbench.errors import DataError
from workbench.stats.arrays import Floats, round_for_ranking


def compute_series(inputs: tuple[Study, Panel], options: SeriesOptions) -> Result:
    study, panel = inputs
    scale, (plans, span) = choose_scale(panel, options), make_plans(panel, options)
    backtests, moves = zip(*(backtest_series(panel, plan, span, scale, options.level) for plan in plans), strict=True)
    if panel.terms and not usable_rows(panel.values, panel.volumes, plans[0])[:, panel.timeline.last].any():
        backtests = _with_whole_history(backtests, panel, scale, options)
    first, unit = backtests[0], panel.timeline.frequency
    tables = study.tables | score(backtests, scale)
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
    wording = Wording(tested, unit, options.level, "past figures", "repeating the last figure")
    charts = [actual_and_predicted(first, scale, study.series), error_over_time(first, scale)]
    if len(backtests) > 1:
        charts.append(error_by_lead(backtests, scale, unit))
    caveats = [*_what_was_tested(panel, first, span, options), *study.caveats, revision_caveat(panel, span)]
    said = [*notes(backtests, tables, wording), *details, *caveats]
    return Result(*verdict(backtests, tables["next"], wording), tables, charts, study.series, said)


def _with_whole_history(
    backtests: tuple[Backtest, ...], panel: Panel, scale: Scale, options: SeriesOptions
) -> tuple[Backtest, ...]:
    """The test stops where the searches do, but a real forecast that needs none must not."""
    bare = replace(panel, terms=[], volumes=panel.volumes[:0])
    plans, span = make_plans(bare, options)
    renewed = []
    for backtest, plan in zip(backtests, plans, strict=True):
        simple = backtest_series(bare, plan, span, scale, options.level)[0].upcoming
        searched = backtest.upcoming.filter(~pl.col("model").is_in(SIMPLE_MODELS))
        renewed.append(replace(backtest, upcoming=pl.concat([simple, searched])))
    return tuple(renewed)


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
        note += f" {words.counted(untested, 'outcome')} went untested, for want of earlier figures or searches."
    if panel.terms:
        return [note]
    return [f"No searches cover whole {panel.timeline.frequency}s of this series. Import some to test them.", note]


def compute_launch(inputs: tuple[Study, Launches], options: LaunchOptions) -> Result:
    study, launches = inputs
    scale = Scale(options.log_shift, 0 if (launches.items["value"] >= 0).all() else -np.inf)
    outcome = scale.modelled(launches.items["value"].to_numpy())
    attempts = {lead: backtest_launches(launches, outcome, lead, options.level) for lead in launches.volumes}
    backtests = [each for each in attempts.values() if each]
    if not backtests:
        raise DataError(
            f"Too few launches have an outcome, every trait and a full week of searches: a fit needs {_SPARE_ROWS} "
            "more than it has traits, in each group. Use fewer --traits, no --by or another --lead, or import more."
        )
    first, caveats = backtests[0], study.caveats
    if lacking := [str(lead) for lead, each in attempts.items() if not each]:
        caveats.append(f"Too few launches have searches {words.listed(lacking, 'or')} days before release.")
    if untested := launches.items["value"].count() - len(first.actual):
        caveats.append(f"{words.counted(untested, 'item')} went untested, for want of a trait, searches or peers.")
    tables = study.tables | score(backtests, scale)
    tested = words.counted(len(first.actual), "launch", "launches")
    baseline = "the items' traits" if launches.traits else "the average launch"
    wording = Wording(tested, "day", options.level, baseline, "the average launch")
    said = notes(backtests, tables, wording)
    if options.by is not None:
        said.insert(0, _by_segment(tables["models"].filter(model="combined", lead=first.lead), options.by))
    if not launches.traits and launches.unused_traits:
        unused = words.listed([repr(trait) for trait in launches.unused_traits[:3]], "or")
        said.insert(
            0, f"The baseline knows nothing of the items. Traits such as {unused} may leave search less to add."
        )
    charts = [actual_by_predicted(first, scale, study.series), error_over_time(first, scale)]
    if len(backtests) > 1:
        charts.insert(0, error_by_lead(backtests, scale, "day"))
    return Result(*verdict(backtests, tables["next"], wording), tables, charts, study.series, [*said, *caveats])


def _by_segment(combined: pl.DataFrame, by: str) -> str:
    segments = combined.drop_nulls("segment").sort("n", descending=True, maintain_order=True).head(4)
    parts = [
        f"{ratio:.2f} for {label!r}" + ("" if np.isnan(p) else f" ({words.p_value(p)})")
        for label, ratio, p in segments.select("segment", "relative_rmse", "p_value").rows()
    ]
    return f"By {by!r}, search multiplies the error by {words.listed(parts)}."


def compute_chart(entries: Entries, options: ChartOptions) -> Result:
    study, unit = entries.study, entries.timeline.frequency
    backtest, untested = backtest_chart(entries, options)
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
    charts = [actual_by_predicted(backtest, scale, "rank"), error_over_time(backtest, scale)]
    return Result(*verdict([backtest], tables["next"], wording), tables, charts, study.series, [*said, *study.caveats])
