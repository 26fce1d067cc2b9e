"""The charts of a `target` run. The first shows the verdict, and the last follows the paper's top-k figures."""

import polars as pl

from workbench import words
from workbench.analyses.charts import Chart, Series
from workbench.analyses.target.campaign import CampaignResult, campaign_name
from workbench.analyses.target.verdict import BASELINES
from workbench.words import amount, percent, whole_percent

_MODELS = {"baseline": "without the network", "social": "with adopting contacts", "degree": "with all contacts"}
_BUYING = "share who bought"
_MOST_CAMPAIGNS = 12


def campaign_charts(result: CampaignResult) -> list[Chart]:
    """The top of each list, then the profit, the rates by contacts, and the lists at every length."""
    charts = [_tops(result)]
    if "profit" in result.tables:
        charts.append(_profit(result))
    if "rates" in result.tables:
        charts.append(_by_contacts(result))
    return [*charts, _by_length(result)]


def overall_charts(studied: list[CampaignResult], noun: str) -> list[Chart]:
    """How much more often the top of each campaign's list bought than everyone, the best campaigns first."""
    rows = pl.DataFrame(
        [_of_list(each) | {"name": campaign_name(each.outcome)} for each in studied], infer_schema_length=None
    )
    rows = rows.sort("lift", "name", descending=[True, False]).head(_MOST_CAMPAIGNS)
    top, best = f"top {percent(studied[0].share)}", rows.row(0, named=True)
    title = f"The list is sharpest for {words.named(best['name'])}: {best['lift']:.1f} times the average rate"
    series = Series(top, *rows["name", "lift", "lower", "upper"])
    return [Chart(title, "bar", noun, f"how often the {top} bought", (series,), 1, "everyone", y_unit="times")]


def _of_list(result: CampaignResult) -> dict[str, float]:
    summary = result.summary
    row = result.at_share("lift", baseline=summary["list_baseline"], model=summary["list_model"])
    return {name: row[name] for name in ("lift", "lower", "upper")}


def _average(result: CampaignResult) -> float:
    return float(result.summary["adopters"] / result.summary["people"])


def _tops(result: CampaignResult) -> Chart:
    average, strongest, top = _average(result), result.baselines[-1], f"top {percent(result.share)}"
    if result.is_network_tested:
        ours, rival = "with network data", "without it"
        rows = {ours: result.at_share("lift", baseline=strongest, model="social")}
        rows[rival] = result.at_share("lift", baseline=strongest, model="baseline")
    else:
        ours, rival = "the list", "by a plain sort" if result.summary["rival"] else "at random"
        rows = {ours: _of_list(result)}
    if result.summary["rival"]:
        rows["by a plain sort"] = result.at_share("lift", baseline="sort")
    rows["at random"] = {"lift": 1, "lower": 1, "upper": 1}
    names = sorted(rows, key=lambda name: -rows[name]["lift"])
    rates, lower, upper = ([rows[name][column] * average for name in names] for column in ("lift", "lower", "upper"))
    first, second = (_rate(rows[name]["lift"] * average) for name in (ours, rival))
    title = f"{'With network data, ' * result.is_network_tested}{first} of the {top} bought, against {second} {rival}"
    series = (Series(_BUYING, names, rates, lower, upper),)
    return Chart(title, "bar", f"how the {top} were picked", _BUYING, series, y_unit="share", highlight=ours)


def _rate(share: float) -> str:
    return whole_percent(share) if share >= 0.095 else percent(share, -1)


def _profit(result: CampaignResult) -> Chart:
    table = result.tables["profit"]
    best, expected = table.filter("is_best").select("people", "profit").row(0)
    series = [Series("expected next period", table["people"], table["profit"])]
    if result.profit:
        series.append(Series("would have earned last period", *result.profit.replayed_by_length, style="baseline"))
    title = f"Reaching the first {words.people(best)} should earn most: {amount(expected)}"
    return Chart(title if best else "Reaching nobody pays best", "line", "people reached", "profit", tuple(series), 0)


def _by_contacts(result: CampaignResult) -> Chart:
    rates = result.tables["rates"]
    series = Series(_BUYING, ["0", "1", "2", "3", "4+"], rates["rate"], rates["lower"], rates["upper"])
    shares = [
        _rate(float(rows["adopters"].sum()) / float(rows["people"].sum()))
        for rows in (rates[1:], rates[:1])
        if rows["people"].sum()
    ]
    if len(shares) == 2:
        title = f"Where a contact had bought, {shares[0]} followed, against {shares[1]} of the rest"
    else:
        title = f"{'Everyone' if rates['people'][1:].sum() else 'Nobody'} had a contact who had bought"
    return Chart(title, "bar", "contacts who had bought", _BUYING, (series,), y_unit="share")


def _by_length(result: CampaignResult) -> Chart:
    """Only the model that the verdict judges gets a band, since more would hide each other."""
    lift, strongest, summary = result.tables["lift"], result.baselines[-1], result.summary
    if result.is_network_tested:
        names = {(strongest, model): _MODELS[model] for model in ("social", "baseline", "degree")}
    else:
        names = {(summary["list_baseline"], summary["list_model"]): "the list"}
    names["sort", "baseline"] = BASELINES["sort"]
    series: list[Series] = []
    for (baseline, model), label in names.items():
        if (rows := lift.filter(baseline=baseline, model=model)).height:
            band = () if series else (rows["lower"], rows["upper"])
            series.append(Series(label, rows["share"], rows["lift"], *band))
    at_share = series[0].y.filter(series[0].x == result.share).item()
    title = f"The top {percent(result.share)} bought {at_share:.1f} times as often as everyone"
    labels = "share of people reached", "how often they bought"
    return Chart(title, "line", *labels, tuple(series), 1, "everyone", log_x=True, x_unit="share", y_unit="times")
