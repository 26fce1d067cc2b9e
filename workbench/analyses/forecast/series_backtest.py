"""Replays a series origin by origin, with the figures that were known at each."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import polars as pl

from workbench import progress
from workbench.analyses.forecast.backtest import Backtest, Scale, upcoming_rows
from workbench.analyses.forecast.revisions import Completion, Revisions
from workbench.analyses.forecast.series_models import Plan, predict
from workbench.analyses.forecast.series_plan import refuse_as_too_short
from workbench.analyses.forecast.series_read import Panel, fill
from workbench.parallel import map_tasks
from workbench.stats.arrays import Flags, Floats, Integers
from workbench.stats.conformal import MEMORY, half_widths, has_jumped, widths_by_series
from workbench.stats.transforms import CUSHION

Forecaster = Callable[[Floats, Integers], dict[str, Floats]]


def backtest_series(
    panel: Panel, revisions: Revisions, plan: Plan, span: range, scale: Scale, levels: tuple[float, ...]
) -> tuple[Backtest, Floats]:
    """Also returns how far each term moved many_terms' forecasts, on average."""
    last, tests, now = panel.timeline.last, len(span), revisions.now
    # These start early enough for an item whose last report lags behind the others'.
    ahead = np.arange(max(last + 1 - plan.gap, plan.gap), last + 1 + plan.gap)
    origins = np.concatenate([np.arange(span.start, span.stop), ahead])
    fits = len(panel.values) * (len(origins) + len(ahead) * bool(revisions.likely_errors.any()))
    with progress.task("Fitting many_terms", fits) if plan.has_many_terms else nullcontext(lambda _: None) as advance:

        def forecast(values: Floats, at: Integers) -> dict[str, Floats]:
            return predict(replace(panel.inputs, values=scale.modelled(values)), plan, at, advance)

        found = _replay(panel, revisions, plan, origins, tests, forecast)
        likely_errors, is_mature = revisions.likely_errors.copy(), revisions.is_mature
        if "search" in found and revisions.are_too_few and not likely_errors.any() and last in ahead:
            implied = scale.in_units(found["search"][:, tests + last - ahead[0]])
            likely_errors[:, last] = _shortfalls(panel.values[:, last], implied)
            is_mature &= likely_errors == 0
        # What the real forecasts would be if all the unfinished figures were higher by their likely error.
        raised = forecast(now.values * np.exp(likely_errors), ahead) if likely_errors.any() else {}
    if "search" in raised:
        # The two err for different reasons, so their mean is steadier than a choice between them (Bates and Granger).
        for each in (found, raised):
            each["averaged"] = (each["baseline"] + each["search"]) / 2
    moves = found.pop("moves", np.zeros((tests, 0)))[:tests].sum(axis=0)
    is_blind, was_completed = (found.pop(name)[:, :tests] > 0 for name in ("is_blind", "was_completed"))
    usual = found.pop("usual")

    actual = scale.modelled(np.where(is_mature, panel.values, np.nan)[:, span.start : span.stop])
    is_tested = ~np.isnan(actual + sum(each[:, :tests] for model, each in found.items() if model != "seasonal_naive"))
    is_tested &= ~is_blind
    if not is_tested.any():
        refuse_as_too_short(panel, plan)
    sizes = {model: _size(each, found["naive"], usual, scale) for model, each in found.items()}
    errors = {
        model: np.where(is_tested, np.abs(each[:, :tests] - actual) / sizes[model][:, :tests], np.nan)
        for model, each in found.items()
    }
    past_widths = map_tasks(
        lambda model: (widths_by_series(errors[model], plan.gap, levels) * sizes[model][:, :tests])[:, is_tested],
        list(found),
    )

    last_reports = panel.values.shape[1] - 1 - np.isnan(panel.values[:, ::-1]).argmin(axis=1)
    # Without a recent outcome, an item may be off the market, and only untested models could forecast it.
    is_unreported = (ahead > last_reports[:, None]) & ~np.isnan(found["naive"][:, tests:])
    jumped = has_jumped(scale.modelled(now.values[:, : last + 1][:, -MEMORY:])) & is_unreported.any(axis=1)
    latest = np.flatnonzero(is_tested.any(axis=0))[-MEMORY:]
    # Errors that were made from completed figures hold the error of completing already.
    unseen = 1 - (was_completed & is_tested)[:, latest].sum(axis=1) / np.maximum(is_tested[:, latest].sum(axis=1), 1)
    shifts = {
        model: np.sqrt(unseen)[:, None] * (raised[model] - found[model][:, tests:]) for model in raised & found.keys()
    }

    def untested_loss(model: str) -> float:
        """Each item's shift, as a share of its forecast, on the scale of its tested errors."""
        shares = np.nan_to_num(np.abs(shifts[model]) / sizes[model][:, tests:]) * is_unreported
        return float(((shares.max(axis=1, keepdims=True) * sizes[model][:, :tests])[is_tested] ** 2).mean())

    def is_search_informed() -> bool:
        """Search alone escapes the unfinished figures even if it is noise, so it must explain half of the variance."""
        means = np.where(is_tested, actual, 0).sum(axis=1) / np.maximum(is_tested.sum(axis=1), 1)
        missed, varied = (
            ((each - actual)[is_tested] ** 2).sum() for each in (found["search"][:, :tests], means[:, None])
        )
        return bool(missed < varied / 2)

    def next_widths(model: str) -> Floats:
        widths = half_widths(errors[model][:, latest], levels)[..., None] * sizes[model][:, tests:]
        if shifts:
            widths = np.hypot(widths, now.spread(levels)[..., None] * shifts[model])
        return np.where((jumped | revisions.is_unlearnt)[:, None], np.nan, widths)[:, is_unreported]

    backtest = Backtest(
        lead=plan.horizon,
        rows=_labels(panel, is_tested, origins),
        steps=np.nonzero(is_tested)[1],
        overlap=plan.gap,
        actual=actual[is_tested],
        predicted={model: each[:, :tests][is_tested] for model, each in found.items()},
        levels=levels,
        widths=dict(zip(found, past_widths, strict=True)),
        upcoming=upcoming_rows(
            _labels(panel, is_unreported, ahead),
            {model: each[:, tests:][is_unreported] for model, each in found.items()},
            {model: next_widths(model) for model in found},
        ),
        broken_out=int(jumped.sum()),
        untested_losses={
            model: untested_loss(model)
            for model in shifts
            if model not in ("search", "averaged") or is_search_informed()
        },
    )
    return backtest, moves / is_tested.sum()


def revision_caveat(panel: Panel, span: range) -> str:
    """Says which figures the test used."""
    if panel.history is None:
        return "The test used final figures, as no revisions are stored."
    first = panel.history["known_at"].drop_nulls()[0].date()
    if first <= panel.timeline.start(span.start):
        return "The test used the figures known at the time of each forecast."
    return f"The test used the figures known at the time from {first}, and the first stored ones before."


def _replay(
    panel: Panel, revisions: Revisions, plan: Plan, origins: Integers, tests: int, forecast: Forecaster
) -> dict[str, Floats]:
    """Items × origins: the forecasts, and what the figures behind them were like."""
    parts = []
    for then, at in _vintages(panel, revisions, plan, origins, tests):
        ends, is_known = at - plan.gap, ~np.isnan(then.values)
        usual = np.nancumsum(np.abs(then.values), axis=1) / np.maximum(np.cumsum(is_known, axis=1), 1)
        is_signed = np.logical_or.accumulate(then.values < 0, axis=1)
        figures = {
            "usual": np.where(is_signed, -usual, usual)[:, ends],
            "is_blind": revisions.is_blind(then, ends) * 1.0,
            "was_completed": then.errors[:, ends],
        }
        parts.append(forecast(then.values, at) | figures)
    return {name: np.concatenate([part[name] for part in parts], axis=int(name != "moves")) for name in parts[0]}


def _shortfalls(reported: Floats, implied: Floats) -> Floats:
    """ln(implied / reported) for figures under half of what their searches imply, and 0 for the others.

    Before any revision has been seen, that is the only sign that a figure is unfinished.
    """
    is_short = (reported > 0) & (implied > 2 * reported)
    return np.log(np.divide(implied, reported, out=np.ones(len(reported)), where=is_short))


def _size(forecasts: Floats, naive: Floats, usual: Floats, scale: Scale) -> Floats:
    """What errors are taken to be proportional to. `usual` is the mean size so far, negated once there is a minus."""
    if scale.log_shift is not None:
        return np.ones(forecasts.shape)
    return np.where(usual > 0, np.maximum(forecasts, 0) + CUSHION * usual, np.where(usual < 0, -usual, 1))


def _vintages(
    panel: Panel, revisions: Revisions, plan: Plan, origins: Integers, tests: int
) -> Iterator[tuple[Completion, Integers]]:
    """The outcomes as they stood, with each run of origins that saw them so. Real forecasts see the newest."""
    if panel.history is None:
        yield revisions.now, origins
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
        yield revisions.at(values, made_at[counts == count][0]), origins[:tests][counts == count]
    yield revisions.now, origins[tests:]


def _labels(panel: Panel, cells: Flags, origins: Integers) -> pl.DataFrame:
    lines, places = np.nonzero(cells)
    return pl.DataFrame([panel.item_ids.gather(lines), panel.timeline.starts(origins).gather(places)])
