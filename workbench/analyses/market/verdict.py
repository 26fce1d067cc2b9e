"""The answer, in words and as a chart."""

from collections.abc import Mapping
from math import expm1, isnan, log2

import polars as pl

from workbench.analyses.charts import Chart, Series
from workbench.analyses.findings import Estimate, Evidence, Finding
from workbench.words import whole_percent, with_minus

# A few life cycles only approximate how items differ, and what is left over can pass for an exponent up to this.
_SLACK = 0.1
# Twice the adopters bring under a fifth more new ones.
_SMALL = log2(1.2)


def verdict(tables: Mapping[str, pl.DataFrame]) -> str:
    """Whether sales follow popularity, and how strongly. A log cannot say why, so no cause is claimed."""
    more = _exponent(tables).mapped(lambda power: 2**power - 1)
    if isnan(more.value):
        answer = (
            "Sales follow popularity, but there are too few adopters per new item to say how strongly"
            if _does_follow(tables)
            else "There are too few adopters per new item to tell popularity from an item's own appeal"
        )
        span = f"{more.span(whole_percent)} more new ones ({more.interval_name})"
        return f"{answer}. An item with twice the buyers of a like one may gain {span}."

    effect = "an item with twice the buyers of a like one gains "
    effect += more.spelled(whole_percent, " more new ones", is_first=True, null=0)
    if _does_follow(tables):
        return f"Sales follow popularity: {effect}. Seasons and promotions can give this pattern, so test a push first."
    if _exponent(tables).lower > _SLACK:
        return (
            f"The evidence that sales follow popularity is mixed: {effect}, but that is not shown to help predict "
            "later sales. Seasons and promotions can give this pattern."
        )
    answer = (
        "hardly follow popularity, if at all"
        if _exponent(tables).upper < _SMALL
        else "are not shown to follow popularity"
    )
    doubt = f" Unseen differences between items can give {2**_SLACK - 1:.0%} by themselves." * (more.lower > 0)
    return f"Sales {answer}: {effect}.{doubt}"


def findings(tables: Mapping[str, pl.DataFrame], evidence: Evidence) -> list[Finding]:
    """The exponent of popularity, and what knowing it adds to predictions."""
    gain, baseline = _gain(tables), "items' own appeal and age"
    return [
        _exponent(tables).finding("exponent", evidence, baseline, "helps" if _does_follow(tables) else "not_shown"),
        gain.finding("prediction_gain", evidence, baseline, gain.against(0)),
    ]


def notes(tables: Mapping[str, pl.DataFrame]) -> list[str]:
    """The held-out gain, what a naive fit would say, and how well the fitted market replays."""
    found = [f"In the held-out period, the gain from knowing popularity was {_spelled(_gain(tables))}."]
    if isnan(_exponent(tables).value):
        found.append("The ranking by fitness is uncertain, since it depends on how much popularity explains.")
    else:
        naive = with_minus(f"{2 ** tables['models'].filter(model='popularity')['exponent'].item() - 1:.0%}")
        found.append(f"Ignoring how items differ in appeal and lifetime, twice the buyers would go with {naive} more.")
    top = tables["concentration"].filter(top_percent=10).row(0, named=True)
    misfit = "" if top["lower"] <= top["observed"] <= top["upper"] else ", so the model misses something"
    found.append(
        f"The top tenth of items hold {top['observed']:.1%} of adoptions, against {top['lower']:.1%} to "
        f"{top['upper']:.1%} in replays of the fitted market{misfit}."
    )
    return found


def _gain(tables: Mapping[str, pl.DataFrame]) -> Estimate:
    """In the chance given to the item that was chosen."""
    return Estimate.of(tables["models"].filter(model="both").row(0, named=True), "gain").mapped(expm1)


def _exponent(tables: Mapping[str, pl.DataFrame]) -> Estimate:
    return Estimate.of(tables["estimates"].row(0, named=True), "estimate")


def _does_follow(tables: Mapping[str, pl.DataFrame]) -> bool:
    return _exponent(tables).lower > _SLACK and _gain(tables).lower > 0


def _spelled(gain: Estimate) -> str:
    return gain.spelled(lambda value, extra=0: whole_percent(value, extra + 1), null=0)


def chart(tables: Mapping[str, pl.DataFrame]) -> Chart:
    """The top items' share of adoptions, observed and replayed."""
    rows = tables["concentration"]
    return Chart(
        "How concentrated the market is",
        "line",
        "percent of items, from the most popular",
        "share of adoptions",
        (
            Series("observed", rows["top_percent"], rows["observed"]),
            Series("fitted market", rows["top_percent"], rows["replayed"], rows["lower"], rows["upper"], "baseline"),
        ),
    )
