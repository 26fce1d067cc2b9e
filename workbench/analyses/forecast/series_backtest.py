"""Replays a series origin by origin, with the figures that were known at each."""

from collections.abc import Iterator
from contextlib import nullcontext

import numpy as np
import polars as pl

from workbench import progress
from workbench.analyses.forecast.backtest import Backtest, Scale, upcoming_rows
from workbench.analyses.forecast.read import Panel, fill
from workbench.analyses.forecast.series_models import Plan, predict
from workbench.analyses.forecast.series_plan import refuse_as_too_short
from workbench.stats.arrays import Flags, Floats, Integers
from workbench.stats.conformal import MEMORY, half_widths, has_jumped, held_by_series


def backtest_series(panel: Panel, plan: Plan, span: range, scale: Scale, level: float) -> tuple[Backtest, Floats]:
    """Also returns how far each term moved many_terms' forecasts, on average."""
    last, tests = panel.timeline.last, len(span)
    # These start early enough for an item whose last report lags behind the others'.
    ahead = np.arange(max(last + 1 - plan.gap, plan.gap), last + 1 + plan.gap)
    origins = np.concatenate([np.arange(span.start, span.stop), ahead])
    fits = len(panel.values) * len(origins)
    with progress.task("Fitting many_terms", fits) if plan.has_many_terms else nullcontext(lambda _: None) as advance:
        parts = [
            predict(scale.modelled(values), panel.volumes, plan, each, advance)
            for values, each in _vintages(panel, plan, origins, tests)
        ]
    found = {name: np.concatenate([part[name] for part in parts], axis=int(name != "moves")) for name in parts[0]}
    moves = found.pop("moves", np.zeros((tests, 0)))[:tests].sum(axis=0)
    actual = scale.modelled(panel.values[:, span.start : span.stop])
    is_tested = ~np.isnan(actual + sum(each[:, :tests] for model, each in found.items() if model != "seasonal_naive"))
    if not is_tested.any():
        refuse_as_too_short(panel, plan)
    errors = {model: np.where(is_tested, np.abs(each[:, :tests] - actual), np.nan) for model, each in found.items()}
    last_reports = panel.values.shape[1] - 1 - np.isnan(panel.values[:, ::-1]).argmin(axis=1)
    # Without a recent outcome, an item may be off the market, and only untested models could forecast it.
    is_unreported = (ahead > last_reports[:, None]) & ~np.isnan(found["naive"][:, tests:])
    jumped = has_jumped(scale.modelled(panel.values[:, : last + 1][:, -MEMORY:])) & is_unreported.any(axis=1)
    lines, latest = np.nonzero(is_unreported)[0], np.flatnonzero(is_tested.any(axis=0))[-MEMORY:]
    backtest = Backtest(
        lead=plan.horizon,
        rows=_labels(panel, is_tested, origins),
        steps=np.nonzero(is_tested)[1],
        overlap=plan.gap,
        actual=actual[is_tested],
        predicted={model: each[:, :tests][is_tested] for model, each in found.items()},
        held={model: held_by_series(each, plan.gap, level)[is_tested] for model, each in errors.items()},
        upcoming=upcoming_rows(
            _labels(panel, is_unreported, ahead),
            {model: each[:, tests:][is_unreported] for model, each in found.items()},
            {
                model: np.where(jumped, np.nan, half_widths(each[:, latest], level))[lines]
                for model, each in errors.items()
            },
        ),
        broken_out=int(jumped.sum()),
    )
    return backtest, moves / is_tested.sum()


def revision_caveat(panel: Panel, span: range) -> str:
    if panel.history is None:
        return "The test used final figures, as no revisions are stored."
    first = panel.history["known_at"].drop_nulls()[0].date()
    if first <= panel.timeline.start(span.start):
        return "The test used the figures known at the time of each forecast."
    return f"The test used the figures known at the time from {first}, and the first stored ones before."


def _vintages(panel: Panel, plan: Plan, origins: Integers, tests: int) -> Iterator[tuple[Floats, Integers]]:
    """The outcomes as they stood, with each run of origins that saw them so. Real forecasts see the newest."""
    if panel.history is None:
        yield panel.values, origins
        return
    stamps = panel.history["known_at"]
    # Figures from before any dated one are the best there is for the origins before that.
    first_load = stamps.null_count() or int((stamps == stamps[0]).sum())
    made_at = panel.timeline.starts(origins[:tests] - plan.horizon + 1).to_numpy()
    counts = first_load + np.searchsorted(stamps[first_load:].to_numpy(), made_at)
    values, applied = np.full(panel.values.shape, np.nan), 0
    for count in np.unique(counts):
        fill(values, panel.history[applied : int(count)])
        applied = int(count)
        yield values, origins[:tests][counts == count]
    yield panel.values, origins[tests:]


def _labels(panel: Panel, cells: Flags, origins: Integers) -> pl.DataFrame:
    lines, places = np.nonzero(cells)
    return pl.DataFrame([panel.item_ids.gather(lines), panel.timeline.starts(origins).gather(places)])
