"""Says what comes next, whether search beats the baseline, by how much, and whether that lasts."""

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
from workbench.analyses.verdicts import within_limit
from workbench.stats.arrays import Flags
from workbench.stats.chain_ladder import FEWEST_LINKS
from workbench.stats.forecast_errors import SIGNIFICANCE, Comparison

_GAIN_LEVEL = 1 - 2 * SIGNIFICANCE
# Intervals have failed if they held this much less often than they should, and not by chance.
_SHORTFALL = 0.15
# Earlier runs are judged on this many latest periods, so that a failure that was mended is forgotten.
_RECENT_PERIODS = 26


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
    # Whether the outcome is a place on a chart, where less is better.
    is_rank: bool = False
    # Traits that the baseline could have had. Until it has some, a gain may be only what they would tell.
    untried: Sequence[str] = ()

    def model(self, name: str) -> str:
        """What a sentence calls this model."""
        return {
            "naive": self.naive,
            "seasonal_naive": f"repeating the figure of a {'week' if self.unit == 'day' else 'year'} before",
            "baseline": f"{self.baseline} alone",
            "search": "search data alone",
        }.get(name, f"{self.baseline} and search")


@dataclass(frozen=True)
class Said:
    """What a run says."""

    verdict: str
    advice: str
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
    tested, conclusion = _gain(first, wording, in_order) if first.contenders else _without_search(first, wording)
    gain, rival = first.gain if first.contenders else first.compare("baseline", "naive"), first.rival
    findings = [_ratio(gain).finding("relative_error", "predicted", wording.model(rival), conclusion)]
    if in_order:
        ordered = _ratio(in_order.gain)
        findings.append(ordered.finding("relative_error_in_time_order", "predicted", wording.model(rival)))

    doubts = _doubts(backtests, tables, has_few_revisions=has_few_revisions)
    if coming := _coming(first, forecasts):
        findings.append(_forecast(coming, first).finding("forecast", "predicted"))
    expected = _expected(first, forecasts, wording)
    # Only a verdict's first interval is named, unless the second has another level.
    name = f"({_ratio(gain).interval_name} "
    if name in expected:
        tested = tuple(each.replace(name, "(") for each in tested)
    advice = _advice(first, forecasts, conclusion, list(doubts))
    if wording.untried and first.does_search_help and not doubts:
        advice = "Run it again with --traits."
    said = within_limit([expected, tested], advice)
    found = [
        *said.left_over,
        _lately(first),
        _in_time_order(in_order),
        _completed(tables.get("completed"), wording.unit),
    ]
    found += [_next(backtests, forecasts, wording), _other_leads(backtests, wording.unit)]
    return Said(said.answer, said.advice, findings, [note for note in found if note], list(doubts.values()))


def _forecast(row: dict[str, Any], backtest: Backtest) -> Estimate:
    return replace(Estimate.of(row, "forecast", "prediction interval"), level=backtest.levels[0])


def _expected(backtest: Backtest, forecasts: pl.DataFrame, wording: Wording) -> str:
    """The forecast of a single series, or that of the leading item."""
    series = words.named(wording.series)
    if coming := _coming(backtest, forecasts):
        figure = _forecast(coming, backtest).spelled(words.amount, is_first=True)
        return f"Expect {series} to be {figure} for {_period(coming['period'], wording.unit)}."
    rows = forecasts.filter("is_recommended").drop_nulls("item_id").drop_nans("forecast")
    if rows.is_empty():
        return f"There is nothing to forecast in {series} yet."
    if backtest.overlap is not None:
        # As for a single series: the furthest period that the shortest lead reaches.
        reached = rows.filter(pl.col("period") == backtest.upcoming["period"].max())
        rows = rows if reached.is_empty() else reached
    order = pl.col("forecast").round(9) * (1 if wording.is_rank else -1)
    best = rows.sort(order, "item_id", "period").row(0, named=True)
    count, item = rows["item_id"].n_unique(), words.named(best["item_id"])
    subject = (
        f"Of {count:,} items in {series}, expect {item} to do best, at"
        if count > 1
        else f"In {series}, expect {item} at"
    )
    if wording.is_rank:
        return f"{subject} about number {_forecast(best, backtest).spelled(words.whole, is_first=True)}."
    when = "" if backtest.overlap is None else f" for {_period(best['period'], wording.unit)}"
    return f"{subject} {_forecast(best, backtest).spelled(words.amount, is_first=True)}{when}."


def _advice(backtest: Backtest, forecasts: pl.DataFrame, conclusion: Conclusion, doubts: list[str]) -> str:
    recommended = forecasts.filter("is_recommended")
    if recommended.is_empty():
        action = "Import newer data for a forecast"
    elif doubts:
        return f"Do not rely on it: {doubts[0]}."
    elif recommended["lower"].is_nan().all():
        action = "Treat it as a rough guide"
    else:
        action = "Plan for that range" if _coming(backtest, forecasts) else "Plan for each item's range"
    if not backtest.contenders:
        return f"{action}."
    if conclusion == "helps" or backtest.stand_in:
        return f"{action}, and keep the search data."
    return f"{action}, and {'drop the search data' if conclusion == 'hurts' else 'skip search data for now'}."


def _ratio(gain: Comparison) -> Estimate:
    return Estimate(gain.ratio, gain.lower, gain.upper, level=_GAIN_LEVEL)


def _gain(backtest: Backtest, wording: Wording, in_order: Backtest | None) -> tuple[tuple[str, ...], Conclusion]:
    """Whether search helps, in wordings from the fullest to the briefest, and the conclusion."""
    gain, test = backtest.gain, _test(backtest, wording)
    conclusion: Conclusion = "not_shown"
    if math.isnan(gain.ratio):
        return (f"Search data cannot help: over {test}, {wording.model('baseline')} left no error.",), conclusion
    if backtest.stand_in and (backtest.is_gain_gone or not backtest.does_search_help):
        answer = "It leans on search data, as recent figures are unfinished"
        return (f"{answer}. On finished ones, search made errors {_errors(gain)}.", f"{answer}."), conclusion
    if math.isnan(gain.p_value):
        answer = "The test is too short to judge search data"
    elif gain.lower > 1 + NEGLIGIBLE:
        answer, conclusion = "Search data does harm", "hurts"
    elif not backtest.does_search_help:
        answer = "Search data is not shown to help"
    elif backtest.is_gain_gone:
        answer = "Search data helped, but no longer does"
    else:
        # A gain over a baseline that is itself beaten by a simpler model may be no gain at all.
        simplest = next(model for model in backtest.preferred if model in SIMPLE_MODELS)
        if simplest != "baseline" and not backtest.compare(backtest.contenders[0], simplest).p_value < SIGNIFICANCE:
            answer = f"Search data may help, but is not shown to beat {wording.model(simplest)}"
        elif wording.untried:
            answer = f"Search data may help, but was not tested against {words.named(wording.untried[0])}"
        elif in_order and in_order.gain.ratio >= 1:
            answer = "Search data may help, but did not when learning only from earlier launches"
        else:
            answer, conclusion = "Search data helps", "helps"
    return (
        f"{answer}: over {test}, errors were {_errors(gain)} than with {wording.model('baseline')}.",
        f"{answer}: with it, past errors were {_errors(gain)}.",
        f"{answer}.",
    ), conclusion


def _without_search(backtest: Backtest, wording: Wording) -> tuple[tuple[str, ...], Conclusion]:
    gain, opening = backtest.compare("baseline", "naive"), f"With no search data, over {_test(backtest, wording)}"
    if math.isnan(gain.ratio):
        return (f"{opening}, {wording.naive} left no error.",), "not_shown"
    conclusion: Conclusion = "helps" if gain.upper < 1 else "hurts" if gain.lower > 1 + NEGLIGIBLE else "not_shown"
    comparison = f"errors were {_errors(gain)} than from {wording.naive}."
    return (f"{opening}, {comparison}", f"Past {comparison}"), conclusion


def _test(backtest: Backtest, wording: Wording) -> str:
    return wording.tested + (f", {words.counted(backtest.lead, wording.unit)} ahead" if backtest.lead else "")


def _doubts(
    backtests: Sequence[Backtest], tables: dict[str, pl.DataFrame], *, has_few_revisions: bool
) -> dict[str, str]:
    """Reasons to distrust the real forecasts, the weightiest first: as the verdict puts each, and in full."""
    first, forecasts, doubts = backtests[0], tables["next"], {}
    if has_few_revisions:
        doubts["recent figures may still be revised upwards"] = (
            "Too few revisions are stored to learn whether and how recent figures grow, so the forecasts may be far "
            f"too low. That takes {FEWEST_LINKS + 1} successive exports: import earlier ones with --as-of."
        )
    if first.broken_out and _coming(first, forecasts):
        doubts["the latest figures jumped too far"] = (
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
            doubts[f"only {tally} past ranges held the outcome"] = (
                f"In {source}, only {tally} ranges held the outcome. Allow for larger errors."
            )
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
        f"Learning only from earlier launches, errors with search data were {_errors(backtest.gain)} on "
        f"{words.counted(len(backtest.actual), 'launch', 'launches')}."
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
        return "Further ahead, no gain from search data is shown."
    longest = helped[-1]
    return (
        f"The gain reaches as far as {words.counted(longest.lead, unit)} ahead, where the error is "
        f"{_change(longest.gain.ratio)}."
    )


def _next(backtests: Sequence[Backtest], forecasts: pl.DataFrame, wording: Wording) -> str:
    first, recommended = backtests[0], forecasts.filter("is_recommended")
    if recommended.is_empty():
        return "Nothing that awaits an outcome has the data for a forecast."
    basis = _basis(backtests, forecasts)
    source = wording.model(basis["model"])
    if recommended["item_id"].is_null().all():
        note = f"The forecast comes from {source}"
    else:
        items = words.counted(recommended["item_id"].n_unique(), "item")
        mostly = "mostly " * (recommended["model"].n_unique() > 1)
        note = f"The forecasts for {items} come {mostly}from {source}"
    is_wanted = first.preferred[0] in first.contenders or bool(first.contenders and first.untested_losses)
    if is_wanted and basis["model"] in SIMPLE_MODELS and first.upcoming["model"].is_in(SIMPLE_MODELS).all():
        note += ", for want of the data that a forecast with search needs"
        if first.overlap is not None and first.lead == 0:
            note += ". If your searches end where the figures do, give --delay 0 --horizon 1"
    held = _held(backtests, forecasts)
    if not len(held) or recommended["lower"].is_nan().all():
        return f"{note}."
    return f"{note}. In the test, such {first.levels[0]:.0%} intervals held {held.mean():.0%} of outcomes."


def _period(start: date, unit: str) -> str:
    return {"day": f"{start}", "month": f"{start:%B %Y}"}.get(unit, f"the {unit} from {start}")


def _change(ratio: float) -> str:
    return words.change(ratio, "larger", "smaller")


def _errors(gain: Comparison) -> str:
    ratio = Estimate(gain.ratio) if math.isnan(gain.p_value) else _ratio(gain)
    return ratio.as_change("larger", "smaller", is_first=True)
