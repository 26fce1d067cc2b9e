"""Says whether search beats the baseline, by how much, whether that lasts, and what comes next."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

import polars as pl

from workbench import words
from workbench.analyses.findings import Conclusion, Estimate, Finding
from workbench.analyses.forecast.backtest import SIMPLE_MODELS, Backtest
from workbench.analyses.forecast.scoring import coverage
from workbench.stats.forecast_errors import SIGNIFICANCE, Comparison

_GAIN_LEVEL = 1 - 2 * SIGNIFICANCE


@dataclass(frozen=True)
class Wording:
    # What was tested, as in "288 weeks".
    tested: str
    # What a lead counts: day, week and so on.
    unit: str
    level: float
    # What the baseline knows, and what the naive model does.
    baseline: str
    naive: str

    def model(self, name: str) -> str:
        return {
            "naive": self.naive,
            "seasonal_naive": f"repeating the figure of a {'week' if self.unit == 'day' else 'year'} before",
            "baseline": f"{self.baseline} alone",
        }.get(name, f"{self.baseline} and search")


def verdict(backtests: Sequence[Backtest], forecasts: pl.DataFrame, wording: Wording) -> tuple[str, list[Finding]]:
    """On the first backtest, which has the shortest lead."""
    first = backtests[0]
    answer, conclusion = _gain(first, wording) if first.contenders else _without_search(first, wording)
    gain, rival = (first.gain, "baseline") if first.contenders else (first.compare("baseline", "naive"), "naive")
    findings = [_ratio(gain).finding("relative_error", "predicted", wording.model(rival), conclusion)]
    if not (coming := _coming(first, forecasts)):
        return answer, findings
    forecast = replace(Estimate.of(coming, "forecast", "prediction interval"), level=wording.level)
    findings.append(forecast.finding("forecast", "predicted"))
    sentence = f"The forecast for {_period(coming['period'], wording.unit)} is"
    if first.broken_out:
        doubt = "but the latest figures jumped too far for it to be trusted"
        return f"{answer} {sentence} {words.amount(forecast.value)}, {doubt}.", findings
    figure = forecast.spelled(words.amount, is_first=forecast.interval_name not in answer)
    return f"{answer} {sentence} {figure}.", findings


def _ratio(gain: Comparison) -> Estimate:
    return Estimate(gain.ratio, gain.lower, gain.upper, level=_GAIN_LEVEL)


def notes(backtests: Sequence[Backtest], tables: dict[str, pl.DataFrame], wording: Wording) -> list[str]:
    first = backtests[0]
    found = [_lately(first), _next(backtests, tables["next"], wording), _other_leads(backtests, wording.unit)]
    return [note for note in (*found, _record(tables.get("record"))) if note]


def _gain(backtest: Backtest, wording: Wording) -> tuple[str, Conclusion]:
    gain, doubt = backtest.gain, ""
    conclusion: Conclusion = "not_shown"
    if math.isnan(gain.ratio):
        reason = f"over {_test(backtest, wording)}, {wording.model('baseline')} left no error"
        return f"Search cannot help: {reason}.", conclusion
    if math.isnan(gain.p_value):
        answer = "The test is too short to tell whether search helps"
    elif gain.lower > 1:
        answer, conclusion = "Search makes the forecast worse", "hurts"
    elif not backtest.does_search_help:
        answer = "Search is not shown to help"
    elif backtest.is_gain_gone:
        answer = "Search helped, but no longer does"
    else:
        # A gain over a baseline that is itself beaten by a simpler model may be no gain at all.
        simplest = next(model for model in backtest.preferred if model in SIMPLE_MODELS)
        if simplest != "baseline" and not backtest.compare(backtest.contenders[0], simplest).p_value < SIGNIFICANCE:
            answer, doubt = "Search may help", f", but it is not shown to beat {wording.model(simplest)}"
        else:
            answer, conclusion = "Search helps", "helps"
    return (
        f"{answer}: over {_test(backtest, wording)}, the error with it was {_change(gain.ratio)} than with "
        f"{wording.model('baseline')}{_interval(gain)}{doubt}."
    ), conclusion


def _without_search(backtest: Backtest, wording: Wording) -> tuple[str, Conclusion]:
    gain, opening = backtest.compare("baseline", "naive"), f"With no search data, over {_test(backtest, wording)}"
    if math.isnan(gain.ratio):
        return f"{opening}, {wording.naive} left no error.", "not_shown"
    return (
        f"{opening}, the error of a fit to {wording.baseline} was {_change(gain.ratio)} than that of "
        f"{wording.naive}{_interval(gain)}."
    ), "helps" if gain.upper < 1 else "hurts" if gain.lower > 1 else "not_shown"


def _test(backtest: Backtest, wording: Wording) -> str:
    return wording.tested + (f" forecast {words.counted(backtest.lead, wording.unit)} ahead" if backtest.lead else "")


def _coming(backtest: Backtest, forecasts: pl.DataFrame) -> dict[str, Any] | None:
    """For a series without items, the recommended forecast of the furthest period that this lead reaches."""
    is_reached = pl.col("period").is_in(backtest.upcoming["period"].implode())
    rows = forecasts.filter("is_recommended", is_reached, pl.col("item_id").is_null())
    return rows.row(-1, named=True) if rows.height else None


def _lately(backtest: Backtest) -> str:
    if not backtest.early_and_late:
        return "The test is too short to tell whether the gain has faded." if backtest.does_search_help else ""
    early, late = backtest.early_and_late
    if math.isnan(early.ratio + late.ratio) or not (backtest.does_search_help or backtest.has_faded):
        return ""
    if backtest.has_faded:
        answer = "The gain has shrunk" if backtest.does_search_help and late.ratio < 1 else "An early gain has faded"
    elif late.p_value < SIGNIFICANCE or late.ratio <= early.ratio:
        answer = "The gain has held"
    else:
        answer = "The gain may be fading" if late.ratio >= 1 else "The gain has not clearly faded"
    return (
        f"{answer}: the error was {_change(late.ratio)} in the last third of the test, and {_change(early.ratio)} "
        "before."
    )


def _other_leads(backtests: Sequence[Backtest], unit: str) -> str:
    others = [each for each in backtests[1:] if each.contenders]
    if not others:
        return ""
    if not (helped := [each for each in others if each.does_search_help]):
        return "Further ahead, search is not shown to help."
    longest = helped[-1]
    return (
        f"Search helps as far as {words.counted(longest.lead, unit)} ahead, where the error is "
        f"{_change(longest.gain.ratio)}."
    )


def _next(backtests: Sequence[Backtest], forecasts: pl.DataFrame, wording: Wording) -> str:
    first, recommended = backtests[0], forecasts.filter("is_recommended")
    if recommended.is_empty():
        return "The table next is empty: nothing that awaits an outcome has the data for a forecast."
    # The commonest, and of equals the earliest.
    used = recommended.group_by("model", "lead", maintain_order=True).len()
    basis = _coming(first, forecasts) or used.row(used["len"].arg_max() or 0, named=True)
    source = wording.model(basis["model"])
    if recommended["item_id"].is_null().all():
        note = f"The forecast comes from {source}"
        if first.preferred[0] in first.contenders and basis["model"] in SIMPLE_MODELS:
            note += ", for want of the data that a forecast with search needs"
    else:
        items = words.counted(recommended["item_id"].n_unique(), "item")
        note = f"The table next has forecasts for {items}, {'mostly ' * (used['model'].n_unique() > 1)}from {source}"
    [held] = [coverage(each.held[basis["model"]]) for each in backtests if each.lead == basis["lead"]]
    if math.isnan(held) or recommended["lower"].is_nan().all():
        return f"{note}."
    return f"{note}. In the test, such {wording.level:.0%} intervals held {held:.0%} of outcomes."


def _record(record: pl.DataFrame | None) -> str:
    if record is None or record.is_empty():
        return ""
    error = record.select((pl.col("forecast") - pl.col("actual")).abs().mean()).item()
    note = f"Earlier runs made {words.counted(record.height, 'forecast')} since reported, off by {words.amount(error)}"
    covered = record["is_covered"].drop_nulls()
    return f"{note} on average" + (f"; {covered.sum():,} of {len(covered):,} intervals held." if len(covered) else ".")


def _period(start: date, unit: str) -> str:
    return {"day": f"{start}", "month": f"{start:%B %Y}"}.get(unit, f"the {unit} from {start}")


def _change(ratio: float) -> str:
    size = abs(ratio - 1)
    return f"{size:,.{1 if size < 0.095 else 0}%} {'lower' if ratio < 1 else 'higher'}"


def _interval(gain: Comparison) -> str:
    if math.isnan(gain.p_value):
        return ""
    if gain.upper < 1:
        ends = _change(gain.upper).removesuffix(" lower"), _change(gain.lower)
    else:
        ends = _change(gain.lower).removesuffix(" higher"), _change(gain.upper)
    return f" ({_ratio(gain).interval_name} {' to '.join(ends)})"
