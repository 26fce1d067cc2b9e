"""The charts of a `target` run, after the paper's figures."""

import polars as pl

from workbench.analyses.charts import Chart, Series
from workbench.analyses.target.findings import Findings
from workbench.analyses.target.verdict import BASELINES

_MODELS = {"baseline": "baseline", "social": "+ adopting contacts", "degree": "+ contacts", "richer": "+ richer"}


def campaign_charts(findings: Findings) -> list[Chart]:
    """The top-k chart of the baseline that the verdict judges comes first."""
    summary, tables = findings.summary, findings.tables
    average, judged = summary["adopters"] / summary["people"], summary.get("helps_over") or findings.baselines[-1]
    others = [each for each in tables["lift"]["baseline"].unique(maintain_order=True) if each != judged]
    charts = [_top_k(tables["lift"], baseline, average) for baseline in (judged, *others)]
    if "rates" in tables:
        rates = tables["rates"]
        series = Series("period 2", ["0", "1", "2", "3", "4+"], rates["rate"], rates["lower"], rates["upper"])
        title = "Adoption by adopting contacts"
        charts.insert(1, Chart(title, "bar", "adopting contacts", "adoption rate", (series,), average, "everyone"))
    if "profit" in tables:
        series = Series("expected", tables["profit"]["people"], tables["profit"]["profit"])
        charts.append(Chart("Profit by length of the list", "line", "people reached", "profit", (series,), 0, "even"))
    return charts


def overall_charts(campaigns: pl.DataFrame) -> list[Chart]:
    if "gain" not in campaigns.columns:
        return []
    judged = campaigns.drop_nulls("gain")
    series = Series("adopting contacts", judged["item_id"], judged["gain"], judged["lower"], judged["upper"])
    return [Chart("Gain by campaign", "bar", "item", "gain in lift", (series,), 0, "no gain")]


def _top_k(lift: pl.DataFrame, baseline: str, average: float) -> Chart:
    curves = {label: lift.filter(baseline=baseline, model=model) for model, label in _MODELS.items()}
    if baseline != "constant":
        curves["adopting contacts alone"] = lift.filter(baseline="constant", model="social")
    series = tuple(
        Series(label, rows["share"], rows["rate"], style="baseline" if label == "baseline" else None)
        for label, rows in curves.items()
        if rows.height
    )
    title = f"The top of the list, over {BASELINES.get(baseline, baseline)}"
    return Chart(title, "line", "share of people", "adoption rate", series, average, "everyone")
