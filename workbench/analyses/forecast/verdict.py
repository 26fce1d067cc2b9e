"""Says whether search beats the baseline, by how much, whether that lasts, and what comes next."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from workbench import words
from workbench.analyses.forecast.backtest import SIMPLE_MODELS, Backtest
from workbench.analyses.forecast.scoring import coverage
from workbench.stats.forecast_errors import SIGNIFICANCE


@dataclass(frozen=True)
class Wording:
    # What was tested, as in "288 weeks from 2004-09-26".
    tested: str
    # What a lead counts: day, week and so on.
    lead_unit: str
    level: float


def verdict(backtests: Sequence[Backtest], tables: dict[str, pl.DataFrame], wording: Wording) -> list[str]:
    """The sentences on the first backtest, which has the shortest lead, and a word on the others."""
    first = backtests[0]
    sentences = [_gain(first, wording), _lately(first), _other_leads(backtests, wording.lead_unit)]
    if (best := first.preferred[0]) in SIMPLE_MODELS[1:]:
        ratio = first.compare(best).ratio
        sentences.append(f"The {best.replace('_', ' ')} model's error is {_change(ratio)} than the baseline's.")
    sentences += [_next(backtests, tables["next"], wording.level), _record(tables.get("record"))]
    return [sentence for sentence in sentences if sentence]


def _gain(backtest: Backtest, wording: Wording) -> str:
    ahead = f", {words.counted(backtest.lead, wording.lead_unit)} ahead" if backtest.lead else ""
    has_search = bool(backtest.contenders)
    model, rival = (backtest.contenders[0], "baseline") if has_search else ("baseline", "naive")
    gain = backtest.gain if has_search else backtest.compare(model, rival)
    if math.isnan(gain.ratio):
        return f"Over {wording.tested}{ahead}, the {rival} model makes no error, so nothing can beat it."
    if not has_search:
        answer = "No search volume was used"
    elif math.isnan(gain.p_value):
        answer = "The test is too short to tell whether search helps"
    elif backtest.does_search_help:
        answer = "Search beats the baseline"
    elif gain.lower > 1:
        answer = "Search makes the forecast worse"
    else:
        answer = "Search does not clearly beat the baseline" if gain.ratio < 1 else "Search does not beat the baseline"
    interval = f"{1 - 2 * SIGNIFICANCE:.0%} interval {_between(gain.lower, gain.upper)}"
    doubt = "" if math.isnan(gain.p_value) else f" ({interval}; {words.p_value(gain.p_value)})"
    return (
        f"{answer}: over {wording.tested}{ahead}, the {model} model's error (RMSE) is {_change(gain.ratio)} than the "
        f"{rival} model's{doubt}."
    )


def _lately(backtest: Backtest) -> str:
    if not backtest.early_and_late:
        return "The test is too short to tell whether the gain has faded." if backtest.does_search_help else ""
    early, late = backtest.early_and_late
    if math.isnan(early.ratio + late.ratio) or not (backtest.does_search_help or backtest.has_faded):
        return ""
    if backtest.has_faded:
        answer = "The gain has faded" if backtest.does_search_help else "An early gain has faded"
    else:
        answer = "The gain may be fading" if late.ratio >= 1 else "The gain has not clearly faded"
        answer = "The gain has held" if late.p_value < SIGNIFICANCE or late.ratio <= early.ratio else answer
    return f"{answer}: the error was {_change(late.ratio)} in the last third, and {_change(early.ratio)} before."


def _other_leads(backtests: Sequence[Backtest], unit: str) -> str:
    others = [each for each in backtests[1:] if each.contenders]
    if not others:
        return ""
    if not (helped := [each for each in others if each.does_search_help]):
        return "At the longer leads, search does not clearly help."
    longest = helped[-1]
    return (
        f"The longest lead at which search helps is {words.counted(longest.lead, unit)}, "
        f"where the error is {_change(longest.gain.ratio)}."
    )


def _next(backtests: Sequence[Backtest], forecasts: pl.DataFrame, level: float) -> str:
    recommended = forecasts.filter("is_recommended")
    if recommended.is_empty():
        return ""
    latest = recommended.row(-1, named=True)
    [backtest] = [each for each in backtests if each.lead == latest["lead"]]
    if latest["item_id"] is None:
        interval = f"{level:.0%} interval {_amount(latest['lower'])} to {_amount(latest['upper'])}"
        sentence = f"The {latest['model']} forecast for {latest['period']} is {_amount(latest['forecast'])}"
        sentence += "" if math.isnan(latest["lower"]) else f" ({interval})"
        held = coverage(backtest.held[latest["model"]])
    else:
        sentence = f"--show next has forecasts for {words.counted(recommended['item_id'].n_unique(), 'item')}"
        sentence += f", with {level:.0%} intervals" if recommended["lower"].is_not_nan().any() else ""
        held = coverage(backtests[0].held[backtests[0].preferred[0]])
    sentence += "." if math.isnan(held) else f"; in the backtest such intervals held {held:.0%} of outcomes."
    if latest["item_id"] is None and latest["model"] != backtest.preferred[0]:
        sentence += f" The data for a {backtest.preferred[0]} forecast of that period is not in yet."
    return sentence


def _record(record: pl.DataFrame | None) -> str:
    if record is None or record.is_empty():
        return ""
    error = float(np.abs((record["forecast"] - record["actual"]).to_numpy()).mean())
    sentence = f"Earlier runs made {words.counted(record.height, 'forecast')} since reported, off by {_amount(error)}"
    covered = record["is_covered"].drop_nulls()
    return f"{sentence} on average" + (
        f"; {covered.sum():,} of {len(covered):,} intervals held." if len(covered) else "."
    )


def _change(ratio: float) -> str:
    size = abs(ratio - 1)
    return f"{size:,.{1 if size < 0.095 else 0}%} {'lower' if ratio < 1 else 'higher'}"


def _between(lower: float, upper: float) -> str:
    if upper < 1:
        return f"{_change(upper).removesuffix(' lower')} to {_change(lower)}"
    return f"{_change(lower).removesuffix(' higher')} to {_change(upper)}"


def _amount(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
