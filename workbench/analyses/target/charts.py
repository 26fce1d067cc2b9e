"""The charts of a `target` run. The first shows the verdict, and the top-k charts follow the paper's figures."""

import polars as pl

from workbench.analyses.charts import Chart, Series
from workbench.analyses.target.campaign import CampaignResult, campaign_name
from workbench.analyses.target.verdict import BASELINES
from workbench.words import percent

_MODELS = {"baseline": "baseline", "social": "+ adopting contacts", "degree": "+ all contacts", "richer": "+ richer"}


def campaign_charts(result: CampaignResult) -> list[Chart]:
    """The gains or the lifts, the rates, the profit, and a top-k chart for each baseline."""
    summary, tables = result.summary, result.tables
    average = summary["adopters"] / summary["people"]
    charts = [_gains(result) if result.is_network_tested else _lifts(result)]
    if "rates" in tables:
        rates = tables["rates"]
        series = Series("adoption rate", ["0", "1", "2", "3", "4+"], rates["rate"], rates["lower"], rates["upper"])
        title = "Adoption by adopting contacts"
        charts.append(Chart(title, "bar", "adopting contacts", "adoption rate", (series,), average, "everyone"))
    if "profit" in tables:
        series = Series("expected", tables["profit"]["people"], tables["profit"]["profit"])
        title = "Profit by length of the list"
        charts.append(Chart(title, "line", "people reached", "profit", (series,), 0, "break-even"))
    baselines = tables["lift"]["baseline"].unique(maintain_order=True).reverse()
    return charts + [_top_k(tables["lift"], baseline) for baseline in baselines if baseline != "sort"]


def overall_charts(studied: list[CampaignResult], noun: str) -> list[Chart]:
    """The network's gain in each campaign, where it was tested."""
    tested = [each for each in studied if each.is_network_tested]
    if not tested:
        return []
    gains = pl.DataFrame(
        [each.at_share("gains", baseline=each.baselines[-1], model="social", against="baseline") for each in tested]
    )
    series = Series(
        "adopting contacts", [campaign_name(each.outcome) for each in tested], *gains["gain", "lower", "upper"]
    )
    return [Chart("Gain over each campaign's strongest baseline", "bar", noun, "gain in lift", (series,), 0, "no gain")]


def _gains(result: CampaignResult) -> Chart:
    gains = result.tables["gains"].filter(pl.col("baseline") != "segments", share=result.share, against="baseline")
    series = tuple(_by_baseline(_MODELS[model], gains.filter(model=model), "gain") for model in ("social", "degree"))
    title = f"What the network adds to the top {percent(result.share)}"
    return Chart(title, "bar", "baseline", "gain in lift", series, 0, "no gain")


def _lifts(result: CampaignResult) -> Chart:
    series = _by_baseline("lift", result.tables["lift"].filter(share=result.share, model="baseline"), "lift")
    return Chart(f"The lift of the top {percent(result.share)}", "bar", "baseline", "lift", (series,), 1, "everyone")


def _by_baseline(name: str, rows: pl.DataFrame, column: str) -> Series:
    return Series(name, [BASELINES[each] for each in rows["baseline"]], rows[column], rows["lower"], rows["upper"])


def _top_k(lift: pl.DataFrame, baseline: str) -> Chart:
    """Only the model that the verdict judges gets a band, since more would hide each other."""
    series = []
    banded = "social" if "social" in lift["model"] else "baseline"
    for model, label in _MODELS.items():
        if (rows := lift.filter(baseline=baseline, model=model)).height:
            band = {end: rows[end] for end in ("lower", "upper") if model == banded}
            is_reference = model == "baseline" != banded
            series.append(
                Series(label, rows["share"], rows["lift"], style="baseline" if is_reference else None, **band)
            )
    if baseline != "constant" and (alone := lift.filter(baseline="constant", model="social")).height:
        series.append(Series("adopting contacts alone", alone["share"], alone["lift"]))
    if baseline == "history" and (sort := lift.filter(baseline="sort")).height:
        series.append(Series(BASELINES["sort"], sort["share"], sort["lift"]))
    title = f"The top of the list, over {BASELINES[baseline]}"
    return Chart(title, "line", "share of people", "lift", tuple(series), 1, "everyone", log_x=True)
