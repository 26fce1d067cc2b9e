"""The answer, in words and as a chart."""

from collections.abc import Mapping
from math import expm1, isnan, log2

import polars as pl

from workbench.analyses.charts import Chart, Series
from workbench.analyses.findings import Estimate, Evidence, Finding
from workbench.analyses.verdicts import Verdict, within_limit
from workbench.words import change, whole_percent, with_minus

# A few life cycles only approximate how items differ, and what is left over can pass for an exponent up to this.
_SLACK = 0.1
# Twice the adopters bring under a fifth more new ones.
_SMALL = log2(1.2)


def verdict(tables: Mapping[str, pl.DataFrame], *, is_simulated: bool) -> Verdict:
    """Whether sales follow popularity, and how strongly. A log cannot say why, so no cause is claimed."""
    more = _exponent(tables).mapped(lambda power: 2**power - 1)
    sales = "In the simulation, sales" if is_simulated else "Sales"
    advice = "Test a push on a few items first." if _does_follow(tables) else "Do not count on a push to snowball."
    if isnan(more.value):
        answer = (
            f"{sales} follow popularity, but new items have too few buyers to say how strongly."
            if _does_follow(tables)
            else f"{sales} are too few per new item to tell popularity from an item's own appeal."
        )
        span = f"{more.span(whole_percent)} more new ones ({more.interval_name})"
        return within_limit([answer, f"An item with twice as many buyers may gain {span}."], advice)

    effect = "an item with twice as many buyers gains "
    effect += more.spelled(whole_percent, " more new ones", is_first=True, null=0)
    other_causes = "Seasons and promotions can give this pattern."
    if _does_follow(tables):
        return within_limit([f"{sales} follow popularity: {effect}.", other_causes], advice)
    if _exponent(tables).lower > _SLACK:
        answer = f"{sales} may follow popularity: {effect}, but that is not shown to predict later sales."
        return within_limit([answer, other_causes], advice)
    is_small = _exponent(tables).upper < _SMALL
    answer = "hardly follow popularity, if at all" if is_small else "are not shown to follow popularity"
    doubt = f"Unseen differences between items can give {2**_SLACK - 1:.0%} by themselves." * (more.lower > 0)
    return within_limit([f"{sales} {answer}: {effect}.", doubt], advice)


def findings(tables: Mapping[str, pl.DataFrame], evidence: Evidence) -> list[Finding]:
    """The exponent of popularity, and what knowing it adds to predictions."""
    gain, baseline = _gain(tables), "items' own appeal and age"
    return [
        _exponent(tables).finding("exponent", evidence, baseline, "helps" if _does_follow(tables) else "not_shown"),
        gain.finding("prediction_gain", evidence, baseline, gain.against(0)),
    ]


def notes(tables: Mapping[str, pl.DataFrame]) -> list[str]:
    """The held-out gain, what a naive fit would say, and how well the fitted market replays."""
    found = [f"On later sales, knowing popularity improved predictions by {_spelled(_gain(tables))}."]
    if isnan(_exponent(tables).value):
        found.append("The ranking by appeal is uncertain, since it depends on how much popularity explains.")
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


def charts(tables: Mapping[str, pl.DataFrame]) -> list[Chart]:
    """What twice the buyers bring, and the top items' share of adoptions, observed and replayed."""
    rows = tables["concentration"]
    shares, top = rows["top_percent"] / 100, rows.filter(top_percent=10)["observed"].item()
    concentration = Chart(
        f"The top tenth of items hold {top:.0%} of first purchases",
        "line",
        "share of items, from the most popular",
        "share of first purchases",
        (
            Series("observed", shares, rows["observed"]),
            Series("fitted market", shares, rows["replayed"], rows["lower"], rows["upper"], "baseline"),
        ),
        x_unit="share",
        y_unit="share",
    )
    ratio = _exponent(tables).mapped(lambda power: 2**power)
    if isnan(ratio.value):
        return [concentration]
    naive = 2 ** tables["models"].filter(model="popularity")["exponent"].item()
    alike = "among like items"
    bars = sorted(
        [(alike, *ratio.numbers), ("as it seems, ignoring appeal", naive, naive, naive)], key=lambda bar: -bar[1]
    )
    series = Series(
        "more new buyers", *zip(*((name, *(each - 1 for each in ends)) for name, *ends in bars), strict=True)
    )
    title = f"Among like items, twice the buyers go with {change(ratio.value)} new ones"
    gain = Chart(title, "bar", "items compared", "more new buyers", (series,), y_unit="share", highlight=alike)
    return [gain, concentration]
