"""`forecast series`: one series, or one per item, with a rolling origin."""

from dataclasses import replace

import numpy as np
import polars as pl

from workbench import words
from workbench.analyses.declaration import Result
from workbench.analyses.forecast import figures
from workbench.analyses.forecast.backtest import SIMPLE_MODELS, Backtest, Scale
from workbench.analyses.forecast.options import SeriesOptions
from workbench.analyses.forecast.panel import UNNAMED, Panel, read_panel
from workbench.analyses.forecast.scoring import score, score_items
from workbench.analyses.forecast.series_backtest import backtest_series, revision_caveat
from workbench.analyses.forecast.series_models import MOST_PLAIN_TERMS, usable_rows
from workbench.analyses.forecast.series_plan import choose_scale, make_plans
from workbench.analyses.forecast.study import Study, open_study
from workbench.analyses.forecast.verdict import Wording, notes, verdict
from workbench.stats.arrays import Floats, settled
from workbench.store.session import Session


def read(session: Session, options: SeriesOptions) -> tuple[Study, Panel]:
    study = open_study(session, options, "series")
    return study, read_panel(session, options, study)


def compute(inputs: tuple[Study, Panel], options: SeriesOptions) -> Result:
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
    charts = [figures.actual_and_predicted(first, scale, study.series), figures.error_over_time(first, scale)]
    if len(backtests) > 1:
        charts.append(figures.error_by_lead(backtests, scale, unit))
    caveats = [*_what_was_tested(panel, first, span, options), *study.caveats, revision_caveat(panel, span)]
    said = [*notes(backtests, tables, wording), *details, *caveats]
    return Result(verdict(backtests, tables["next"], wording), tables, charts, study.series, said)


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
    columns = {"query": panel.terms, "lead": backtest.lead, "mean_move": settled(moves)}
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
