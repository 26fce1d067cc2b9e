"""Charts of partworths and thresholds."""

from collections.abc import Callable

import numpy as np
import polars as pl

from workbench.analyses.charts import Chart, Series
from workbench.stats.arrays import Floats
from workbench.words import amount, whole_percent

# From a product and some signals to the share who adopt at each.
Curve = Callable[[str, Floats], Floats]
_MOST_DOTS = 600
_MOST_PRODUCTS = 4
_IN_WORDS = {"signal": "friends' adoption", "none": "choosing none"}


def draw_charts(tables: dict[str, pl.DataFrame], curve: Curve, *, has_thresholds: bool) -> list[Chart]:
    """What was asked for first, then what sways choices, and where there are thresholds, how they are spread."""
    charts = [_shares(tables["shares"])] if "shares" in tables else []
    if "willingness_to_pay" in tables and tables["willingness_to_pay"].height:
        charts.append(_worth(tables["willingness_to_pay"]))
    products = tables["products"]
    if has_thresholds and "mean_threshold" in products.columns:
        charts.append(_easiest(products))
    charts += [_importance(tables["importance"]), _partworths(tables["population"])]
    if "mean_threshold" in products.columns:
        ranked = products.drop_nulls("mean_threshold")["product"]
        names = {ranked[-1]: "the hardest", ranked[len(ranked) // 2]: "a middling one", ranked[0]: "the easiest"}
        own = tables["thresholds"].filter(product=ranked[len(ranked) // 2])
        own = own.join(tables["respondents"].select("respondent_id", "weight"), "respondent_id", maintain_order="left")
        charts += [_distributions(curve, names), _stripe(own)]
    return charts


def _shares(shares: pl.DataFrame) -> Chart:

    rows = shares.sort("share", descending=True, maintain_order=True)
    labels = rows["description" if rows["description"].is_unique().all() else "product"].replace("none", "none of them")
    at = next(at for at, product in enumerate(rows["product"]) if product != "none")
    bars = Series("share", labels, rows["share"], rows["lower"], rows["upper"])
    title = f"The leading product would be chosen by {whole_percent(rows['share'][at])}"
    return Chart(title, "bar", "", "share who would choose it", (bars,), y_unit="share", highlight=labels[at])


def _worth(amounts: pl.DataFrame) -> Chart:
    rows = amounts.sort("amount", descending=True, maintain_order=True)
    bars = Series("worth", rows["parameter"].replace(_IN_WORDS), rows["amount"], rows["lower"], rows["upper"])
    name, worth = max(rows.select("parameter", "amount").rows(), key=lambda row: (row[0] != "signal", abs(row[1])))
    title = f"People would pay {amount(abs(worth))} {'for' if worth >= 0 else 'to avoid'} {_IN_WORDS.get(name, name)}"
    return Chart(title, "bar", "", "what a level, or one more unit, is worth in the price's units", (bars,), 0)


def _easiest(products: pl.DataFrame) -> Chart:
    rows = products.head(_MOST_PRODUCTS).with_columns(in_all=pl.col("innovators") + pl.col("susceptible"))
    unprompted, in_all = (whole_percent(rows[name][0]) for name in ("innovators", "in_all"))
    among = f": the {rows.height} easiest of {products.height:,} products" * (rows.height < products.height)
    return Chart(
        f"{unprompted} would adopt the easiest product unprompted, and {in_all} once their friends have",
        "bar",
        "",
        f"share who would adopt{among}",
        (
            Series("unprompted", rows["description"], rows["innovators"]),
            Series("once all their friends have", rows["description"], rows["in_all"], style="baseline"),
        ),
        y_unit="share",
    )


def _importance(rows: pl.DataFrame) -> Chart:
    labels = rows["attribute"].replace(_IN_WORDS)
    bars = Series("importance", labels, rows["importance"], rows["lower"], rows["upper"])
    title = f"Choices turn most on {labels[0]}, with {whole_percent(rows['importance'][0])} of the sway"
    return Chart(title, "bar", "", "share of the sway over choices", (bars,), y_unit="share", highlight=labels[0])


def _partworths(population: pl.DataFrame) -> Chart:
    rows = population.sort("mean", descending=True, maintain_order=True)
    labels = rows["parameter"].replace(_IN_WORDS)
    means = Series("mean", labels, rows["mean"], rows["lower"], rows["upper"])
    title = f"Appeal is highest for {labels[0]}, and lowest for {labels[-1]}"
    return Chart(title, "bar", "", "appeal of a level, or of one more unit (mean partworth)", (means,), baseline=0)


def _distributions(curve: Curve, names: dict[str, str]) -> Chart:
    signals = np.linspace(0, 1, 51)
    series = [Series(names[name], signals, curve(name, signals)) for name in reversed(names)]
    halfway = [whole_percent(each.y[len(signals) // 2]) for each in series]
    title = f"Once half of their friends have, {halfway[0]} would adopt the easiest product"
    title += f", and {halfway[-1]} the hardest" * (len(series) > 1)
    return Chart(
        title,
        "line",
        "share of friends who adopted",
        "share who would adopt",
        tuple(series),
        x_unit="share",
        y_unit="share",
    )


def _stripe(thresholds: pl.DataFrame) -> Chart:
    """The susceptible lie between the lines R = 0 and R = γ."""
    dots = thresholds.sort("signal_weight", "resistance").gather_every(-(-thresholds.height // _MOST_DOTS))
    top = thresholds["signal_weight"].max()
    is_inside = pl.col("kind") == "susceptible"
    groups = {"friends decide it": dots.filter(is_inside), "friends do not": dots.filter(~is_inside)}
    series = [Series(name, rows["signal_weight"], rows["resistance"]) for name, rows in groups.items() if rows.height]
    series += [
        Series("above this, nobody adopts", (0, top), (0, top), style="baseline"),
        Series("below this, all adopt unprompted", (0, top), (0, 0), style="baseline"),
    ]
    swayed = thresholds.select(pl.col("weight").filter(is_inside).sum() / pl.sum("weight")).item()
    title = f"Friends decide it for {whole_percent(swayed)} of respondents, for a middling product"
    return Chart(title, "scatter", "weight given to friends", "resistance", tuple(series))
