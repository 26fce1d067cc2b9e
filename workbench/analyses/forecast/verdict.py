"""Says whether search beats the baseline, by how much, whether that lasts, and what comes next."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

import numpy as np
import polars as pl
from scipy.special import bdtr

from workbench import words
from workbench.analyses.findings import Conclusion, Estimate, Finding
from workbench.analyses.forecast.backtest import NEGLIGIBLE, SIMPLE_MODELS, Backtest
from workbench.stats.arrays import Flags
from workbench.stats.chain_ladder import FEWEST_LINKS
from workbench.stats.forecast_errors import SIGNIFICANCE, Comparison

_GAIN_LEVEL = 1 - 2 * SIGNIFICANCE
# Intervals have failed if they held this much less often than they should, and not by chance.
_SHORTFALL = 0.15
# Earlier runs are judged on this many latest periods, so that a failure that was mended is forgotten.
_RECENT_PERIODS = 26
_MOST_WORDS = 50


@dataclass(frozen=True)
class Wording:
    """The words in which the kinds differ."""

    series: str
    # What was tested, as in "288 weeks".
    tested: str
    # What a lead counts: day, week and so on.
    unit: str
    # What the baseline knows, and what the naive model does.
    baseline: str
    naive: str

    def model(self, name: str) -> str:
        """What a sentence calls this model."""
        return {
            "naive": self.naive,
            "seasonal_naive": f"repeating the figure of a {'week' if self.unit == 'day' else 'year'} before",
            "baseline": f"{self.baseline} alone",
        }.get(name, f"{self.baseline} and search")


@dataclass(frozen=True)
class Said:
    """What a run says."""

    verdict: str
    findings: list[Finding]
    notes: list[str]
    warnings: list[str]


def conclude(
    backtests: Sequence[Backtest],
    tables: dict[str, pl.DataFrame],
    wording: Wording,
    *,
    has_few_revisions: bool = False,
    in_order: Backtest | None = None,
) -> Said:
    """The verdict is on the first backtest, which has the shortest lead. `in_order` is its twin in time order."""
    first, forecasts = backtests[0], tables["next"]
    answer, reason, conclusion = (
        _gain(first, wording, in_order) if first.contenders else _without_search(first, wording)
    )
    gain, rival = first.gain if first.contenders else first.compare("baseline", "naive"), first.rival
    findings = [_ratio(gain).finding("relative_error", "predicted", wording.model(rival), conclusion)]
    if in_order:
        ordered = _ratio(in_order.gain)
        findings.append(ordered.finding("relative_error_in_time_order", "predicted", wording.model(rival)))

    doubts = _doubts(backtests, tables, has_few_revisions=has_few_revisions)
    action, items = "", forecasts["item_id"].drop_nulls().n_unique()
    if coming := _coming(first, forecasts):
        forecast = replace(Estimate.of(coming, "forecast", "prediction interval"), level=first.levels[0])
        findings.append(forecast.finding("forecast", "predicted"))
        figure = forecast.spelled(words.amount, is_first=forecast.interval_name not in answer)
        action = f"Expect {figure} for {_period(coming['period'], wording.unit)}"
    elif items:
        action = f"Forecasts for {words.counted(items, 'item')} are ready"
    if action:
        action = f" {action}" + "".join(f", but {doubt}" for doubt in list(doubts)[:1]) + "."
    text = f"{answer}, but {reason}.{action}" if reason else f"{answer}.{action}"
    found = [_lately(first), _in_time_order(in_order), _completed(tables.get("completed"), wording.unit)]
    if reason and len(text.split()) > _MOST_WORDS:
        text, found = f"{answer}.{action}", [f"With search the error is lower, but {reason}.", *found]
    found += [_next(backtests, forecasts, wording), _other_leads(backtests, wording.unit)]
    return Said(text, findings, [note for note in found if note], list(doubts.values()))


def _ratio(gain: Comparison) -> Estimate:
    return Estimate(gain.ratio, gain.lower, gain.upper, level=_GAIN_LEVEL)


def _gain(backtest: Backtest, wording: Wording, in_order: Backtest | None) -> tuple[str, str, Conclusion]:
    """The answer, any reason to doubt a gain, and the conclusion."""
    gain, reason = backtest.gain, ""
    conclusion: Conclusion = "not_shown"
    if math.isnan(gain.ratio):
        return (
            f"Search cannot help: over {_test(backtest, wording)}, {wording.model('baseline')} left no error",
            "",
            conclusion,
        )
    if math.isnan(gain.p_value):
        answer = "The test is too short to judge search"
    elif gain.lower > 1 + NEGLIGIBLE:
        answer, conclusion = "Search makes the forecast worse", "hurts"
    elif not backtest.does_search_help:
        answer = "Search is not shown to help"
    elif backtest.is_gain_gone:
        answer = "Search helped, but no longer does"
    else:
        # A gain over a baseline that is itself beaten by a simpler model may be no gain at all.
        simplest = next(model for model in backtest.preferred if model in SIMPLE_MODELS)
        if simplest != "baseline" and not backtest.compare(backtest.contenders[0], simplest).p_value < SIGNIFICANCE:
            answer, reason = "Search may help", f"it is not shown to beat {wording.model(simplest)}"
        elif in_order and in_order.gain.ratio >= 1:
            answer, reason = "Search may help", "not when only earlier launches are fitted"
        else:
            answer, conclusion = "Search helps", "helps"
    comparison = f"its error was {_change(gain.ratio)} than with {wording.model('baseline')}{_interval(gain)}"
    return f"{answer}: over {_test(backtest, wording)}, {comparison}", reason, conclusion


def _without_search(backtest: Backtest, wording: Wording) -> tuple[str, str, Conclusion]:
    gain, opening = backtest.compare("baseline", "naive"), f"With no search data, over {_test(backtest, wording)}"
    if math.isnan(gain.ratio):
        return f"{opening}, {wording.naive} left no error", "", "not_shown"
    conclusion: Conclusion = "helps" if gain.upper < 1 else "hurts" if gain.lower > 1 + NEGLIGIBLE else "not_shown"
    comparison = f"the error was {_change(gain.ratio)} than from {wording.naive}{_interval(gain)}"
    return f"{opening}, {comparison}", "", conclusion


def _test(backtest: Backtest, wording: Wording) -> str:
    ahead = f", {words.counted(backtest.lead, wording.unit)} ahead" if backtest.lead else ""
    return f"{wording.tested} {'in' if ' of ' in wording.tested else 'of'} {wording.series!r}{ahead}"


def _doubts(
    backtests: Sequence[Backtest], tables: dict[str, pl.DataFrame], *, has_few_revisions: bool
) -> dict[str, str]:
    """Reasons to distrust the real forecasts, the weightiest first: as the verdict puts each, and in full."""
    first, forecasts, doubts = backtests[0], tables["next"], {}
    if has_few_revisions:
        doubts["too few revisions exist to complete recent figures"] = (
            "Too few revisions are stored to learn whether and how recent figures grow, so the forecasts may be far "
            f"too low. That takes {FEWEST_LINKS + 1} successive exports: import earlier ones with --as-of."
        )
    if first.broken_out and _coming(first, forecasts):
        doubts["the latest figures jumped too far to trust"] = (
            "The latest figures jumped too far for earlier errors to be a guide, so the forecast has no interval."
        )
    record = np.zeros(0, bool)
    if "record" in tables:
        recent = tables["record"].filter(pl.col("period").rank("dense", descending=True) <= _RECENT_PERIODS)
        record = recent["is_covered"].drop_nulls().to_numpy()
    for source, held in (("earlier runs' forecasts", record), ("the test", _held(backtests, forecasts))):
        count, level = len(held), first.levels[0]
        if count and held.mean() < level - _SHORTFALL and bdtr(held.sum(), count, level) < SIGNIFICANCE:
            tally = f"{held.sum():,} of {count:,}"
            doubts[f"only {tally} past intervals held"] = f"In {source}, only {tally} intervals held. Allow for more."
    return doubts


def _basis(backtests: Sequence[Backtest], forecasts: pl.DataFrame) -> dict[str, Any]:
    """The model and lead of the verdict's forecast. With items the commonest, and of equals the earliest."""
    used = forecasts.filter("is_recommended").group_by("model", "lead", maintain_order=True).len()
    return _coming(backtests[0], forecasts) or used.row(used["len"].arg_max() or 0, named=True)


def _held(backtests: Sequence[Backtest], forecasts: pl.DataFrame) -> Flags:
    if forecasts.is_empty():
        return np.zeros(0, bool)
    basis = _basis(backtests, forecasts)
    return next(each.held(basis["model"]) for each in backtests if each.lead == basis["lead"])


def _in_time_order(backtest: Backtest | None) -> str:
    if backtest is None or math.isnan(backtest.gain.ratio):
        return ""
    return (
        f"In time order, fitting only earlier launches, the error with search was {_change(backtest.gain.ratio)} on "
        f"{words.counted(len(backtest.actual), 'launch', 'launches')}{_interval(backtest.gain)}."
    )


def _completed(completed: pl.DataFrame | None, unit: str) -> str:
    if completed is None or completed.is_empty():
        return ""
    share = completed.filter(pl.col("age") == pl.col("age").min())["share_reported"].to_numpy().mean()
    return (
        f"Figures grow after they are first reported: the newest {unit} has about {words.share(share)} of its final "
        "value. The forecasts start from completed figures, and allow for their error: see `--show completed`."
    )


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
    basis = _basis(backtests, forecasts)
    source = wording.model(basis["model"])
    if recommended["item_id"].is_null().all():
        note = f"The forecast comes from {source}"
        if first.preferred[0] in first.contenders and basis["model"] in SIMPLE_MODELS:
            note += ", for want of the data that a forecast with search needs"
    else:
        items = words.counted(recommended["item_id"].n_unique(), "item")
        mostly = "mostly " * (recommended["model"].n_unique() > 1)
        note = f"The table next has forecasts for {items}, {mostly}from {source}"
    held = _held(backtests, forecasts)
    if not len(held) or recommended["lower"].is_nan().all():
        return f"{note}."
    return f"{note}. In the test, such {first.levels[0]:.0%} intervals held {held.mean():.0%} of outcomes."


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
