"""`forecast series`: one series, or one per item, with a rolling origin."""

import numpy as np
import polars as pl

from workbench import words
from workbench.analyses.declaration import Result
from workbench.analyses.forecast import figures
from workbench.analyses.forecast.backtest import Backtest
from workbench.analyses.forecast.options import SeriesOptions
from workbench.analyses.forecast.panel import UNNAMED, Panel, read_panel
from workbench.analyses.forecast.scoring import score, score_items
from workbench.analyses.forecast.series_backtest import backtest_series, revision_caveat
from workbench.analyses.forecast.series_models import MOST_PLAIN_TERMS
from workbench.analyses.forecast.series_plan import choose_scale, make_plans
from workbench.analyses.forecast.study import Study, open_study
from workbench.analyses.forecast.verdict import Wording, verdict
from workbench.stats.arrays import Floats, settled
from workbench.store.session import Session


def read(session: Session, options: SeriesOptions) -> tuple[Study, Panel]:
    study = open_study(session, options, "series")
    return study, read_panel(session, options, study)


def compute(inputs: tuple[Study, Panel], options: SeriesOptions) -> Result:
    study, panel = inputs
    scale, (plans, span) = choose_scale(panel, options), make_plans(panel, options)
    backtests, moves = zip(*(backtest_series(panel, plan, span, scale, options.level) for plan in plans), strict=True)
    first, unit = backtests[0], panel.timeline.frequency
    tables = study.tables | score(backtests, scale)
    tested = f"{words.counted(first.rows['period'].n_unique(), unit)} from {first.rows['period'].sort()[0]}"
    details = []
    if panel.item_ids.is_not_null().any():
        tables["items"] = pl.concat(map(score_items, backtests))
        items = tables["items"].filter(lead=first.lead)
        tested += f" and {words.counted(items.height, 'item')}"
        if first.contenders:
            details.append(f"Search lowers the error for {(items['relative_rmse'] < 1).sum():,} of those items.")
    if not options.query and 0 < len(panel.terms) <= MOST_PLAIN_TERMS and panel.terms != [UNNAMED]:
        details.append(f"It used {words.listed([repr(term) for term in panel.terms])}: choose with --query.")
    if plans[0].has_many_terms:
        tables["terms"] = pl.concat(_terms(panel, *each) for each in zip(backtests, moves, strict=True))
        if first.preferred[0] == "many_terms":
            details.append(_leading_terms(tables["terms"].filter(lead=first.lead)))
    sentences = verdict(backtests, tables, Wording(tested, unit, options.level))
    charts = [figures.actual_and_predicted(first, scale, study.series), figures.error_over_time(first, scale)]
    if len(backtests) > 1:
        charts.append(figures.error_by_lead(backtests, scale, unit))
    caveats = [*_left_out(panel, first, span), *study.caveats, revision_caveat(panel, span)]
    return Result(" ".join([*sentences, *details, *caveats]), tables, charts, study.series)


def _terms(panel: Panel, backtest: Backtest, moves: Floats) -> pl.DataFrame:
    columns = {"query": panel.terms, "lead": backtest.lead, "mean_move": settled(moves)}
    terms = pl.DataFrame(columns).with_columns(share=pl.col("mean_move") / pl.col("mean_move").sum())
    return terms.sort("mean_move", descending=True, maintain_order=True)


def _leading_terms(terms: pl.DataFrame) -> str:
    top = terms.head(3)
    names = words.listed([repr(term) for term in top["query"]])
    return f"Of {words.counted(terms.height, 'term')}, {names} carry {top['share'].sum():.0%} of the signal."


def _left_out(panel: Panel, backtest: Backtest, span: range) -> list[str]:
    unit = panel.timeline.frequency
    if not panel.terms:
        return [f"No searches cover complete {unit}s of this series: import some, or see --query and --title."]
    untested = int((~np.isnan(panel.values[:, span.start : span.stop])).sum()) - len(backtest.actual)
    if not untested:
        return []
    return [f"{words.counted(untested, 'outcome')} went untested, for want of a lag, search volume or history."]
