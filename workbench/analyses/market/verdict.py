"""The answer, in words and as a chart."""

from collections.abc import Mapping
from math import expm1, isnan, log2

import polars as pl

from workbench.analyses.charts import Chart, Series
from workbench.analyses.findings import Estimate, Evidence, Finding
from workbench.words import multiple, whole_percent

# A few life cycles only approximate how items differ, and what is left over can pass for an exponent up to this.
_SLACK = 0.1
# Twice the adopters bring under a fifth more new ones.
_SMALL = log2(1.2)


def verdict(tables: Mapping[str, pl.DataFrame]) -> str:
    """Whether popularity breeds popularity, and how strongly."""
    doubling, gain = _exponent(tables).mapped(lambda power: 2**power), _gain(tables)
    if isnan(doubling.value):
        answer = (
            "Popularity breeds popularity, but there are too few adopters per new item to say how strongly"
            if _does_breed(tables)
            else "There are too few adopters per new item to tell popularity from an item's own appeal"
        )
        span = f"{doubling.span(multiple)}× the new ones ({doubling.interval_name})"
        return f"{answer}. Among like items, twice the adopters may go with {span}."

    effect = "among like items, twice the adopters go with "
    effect += doubling.spelled(multiple, "× the new ones", is_first=True)
    if _does_breed(tables):
        return (
            f"Popularity breeds popularity: {effect}. "
            f"Knowing it improves predictions of later choices by {_spelled(gain)}."
        )
    if doubling.lower > 2**_SLACK:
        return (
            f"The evidence that popularity breeds popularity is mixed: {effect}, but knowing that is not shown to "
            f"help predict later choices, with a gain of {_spelled(gain)}."
        )
    answer = "breeds little or no popularity" if doubling.upper < 2**_SMALL else "is not shown to breed popularity"
    doubt = f" Unseen differences between items can produce {2**_SLACK:.2f}× by themselves." * (doubling.lower > 1)
    return f"Popularity {answer}: {effect}.{doubt}"


def findings(tables: Mapping[str, pl.DataFrame], evidence: Evidence) -> list[Finding]:
    """The exponent of popularity, and what knowing it adds to predictions."""
    gain, baseline = _gain(tables), "items' own appeal and age"
    return [
        _exponent(tables).finding("exponent", evidence, baseline, "helps" if _does_breed(tables) else "not_shown"),
        gain.finding("prediction_gain", evidence, baseline, gain.against(0)),
    ]


def notes(tables: Mapping[str, pl.DataFrame]) -> list[str]:
    estimate, lower = tables["estimates"].select("estimate", "lower").row(0)
    models = {row["model"]: row for row in tables["models"].rows(named=True)}
    found = []
    if estimate is None:
        found.append("The ranking by fitness is as uncertain, since it depends on how much popularity explains.")
    else:
        naive = 2 ** models["popularity"]["exponent"]
        found.append(f"Ignoring how items differ in appeal and lifetime would put that multiple at {naive:.2f}×.")
    if estimate is None or lower <= _SLACK:
        found.append(f"In the held-out period, the gain from knowing popularity was {_spelled(_gain(tables))}.")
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


def _does_breed(tables: Mapping[str, pl.DataFrame]) -> bool:
    return _exponent(tables).lower > _SLACK and _gain(tables).lower > 0


def _spelled(gain: Estimate) -> str:
    return gain.spelled(lambda value, extra=0: whole_percent(value, extra + 1), null=0)


def chart(tables: Mapping[str, pl.DataFrame]) -> Chart:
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
