"""The answer, in words and as a chart."""

from collections.abc import Mapping
from math import expm1, log2

import polars as pl

from workbench import words
from workbench.analyses.charts import Chart, Series

# A few life cycles only approximate how items differ, and what is left over can pass for an exponent up to this.
_SLACK = 0.1
# Twice the adopters bring under a fifth more new ones.
_SMALL = log2(1.2)


def verdict(tables: Mapping[str, pl.DataFrame]) -> str:
    estimate, lower, upper = tables["estimates"].select("estimate", "lower", "upper").row(0)
    test = tables["models"].filter(model="both").row(0, named=True)
    does_breed = lower > _SLACK and test["lower"] > 0
    span = f"{2**lower:.2f} to {2**upper:.2f}"
    if estimate is None:
        answer = (
            "Popularity breeds popularity, but there are too few adopters per new item to say how strongly"
            if does_breed
            else "There are too few adopters per new item to tell popularity from an item's own appeal"
        )
        return f"{answer}. Among like items, twice the adopters may go with {span}× the new ones (95% interval)."
    effect = f"among like items, twice the adopters go with {2**estimate:.2f}× the new ones (95% interval {span})"
    if does_breed:
        gain = _gain(test)
        return f"Popularity breeds popularity: {effect}. Knowing it improves predictions of later choices by {gain}."
    if lower > _SLACK:
        return (
            f"The evidence that popularity breeds popularity is mixed: {effect}, but knowing that is not shown to "
            f"help predict later choices, with a gain of {_gain(test)}."
        )
    answer = "breeds little or no popularity" if upper < _SMALL else "is not shown to breed popularity"
    doubt = f" Unseen differences between items can produce {2**_SLACK:.2f}× by themselves." if lower > 0 else ""
    return f"Popularity {answer}: {effect}.{doubt}"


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
        found.append(f"In the held-out period, the gain from knowing popularity was {_gain(models['both'])}.")
    top = tables["concentration"].filter(top_percent=10).row(0, named=True)
    misfit = "" if top["lower"] <= top["observed"] <= top["upper"] else ", so the model misses something"
    found.append(
        f"The top tenth of items hold {top['observed']:.1%} of adoptions, against {top['lower']:.1%} to "
        f"{top['upper']:.1%} in replays of the fitted market{misfit}."
    )
    return found


def _gain(model: Mapping[str, float]) -> str:
    """In the chance given to the item that was chosen."""
    gains = [expm1(model[name]) for name in ("gain", "lower", "upper")]
    # The lower bound's sign decides the verdict, so it must not be rounded away.
    digits = 2 if abs(gains[1]) < 0.0005 else 1
    gain, lower, upper = (words.with_minus(f"{each:.{digits}%}") for each in gains)
    return f"{gain} ({lower} to {upper})"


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
