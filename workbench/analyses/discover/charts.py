"""The watchlist's hits, the folds, and the surprisals against chance."""

import polars as pl

from workbench import words
from workbench.analyses.charts import Chart, Series
from workbench.analyses.discover.verdict import Tables, largest_segments

_MOST_CHARTED = 3


def charts(tables: Tables) -> list[Chart]:
    """The watchlist's hits beside the sort's, and two charts for each of the largest segments."""
    drawn = _backtest(tables["backtest"]) if "backtest" in tables else []
    for name, own in largest_segments(tables, _MOST_CHARTED):
        where = "" if name is None else f" in {words.named(name)}"
        drawn += [_signals(own, where), _against_luck(own["bootstrap"], where)]
    return drawn


def _backtest(rows: pl.DataFrame) -> list[Chart]:
    by_chance = (pl.col("listed") * pl.col("successes") / pl.col("items")).alias("by_chance")
    totals = rows.group_by("cut_off").agg(pl.sum("hits", "rival_hits", "promised"), by_chance.sum()).sort("cut_off")
    hits, rival, promised, chance = (round(float(each.sum()), 6) for each in totals.drop("cut_off"))
    found = {"the watchlist": hits, "most customers so far": rival, "at random": chance}
    names = sorted(found, key=lambda name: -found[name])
    title = f"Earlier watchlists held {words.counted(int(hits), 'hit')}, against {rival:,.0f} for a plain sort"
    bars = (Series("hits", names, [found[name] for name in names]),)
    days = totals["cut_off"].cast(pl.String)
    kept = Series("held", days, totals["hits"]), Series("promised", days, totals["promised"].round(6), style="baseline")
    return [
        Chart(title, "bar", "how items were picked", "hits", bars, highlight="the watchlist"),
        Chart(f"The lists promised {promised:,.0f} and held {hits:,.0f}", "bar", "date of the list", "hits", kept),
    ]


def _signals(tables: Tables, where: str) -> Chart:
    predicting = tables["signals"].filter("predicts")["signal"]
    shown = dict.fromkeys(["discoverers", "model", "pace", "explorers", *predicting])
    return Chart(
        f"Discoverers {'foretell' if 'discoverers' in predicting else 'are not shown to foretell'} hits{where}",
        "line",
        "first customers looked at",
        "how often the flagged items succeeded",
        tuple(_folds(tables["validation"].filter(signal=signal), signal) for signal in shown),
        baseline=1,
        baseline_label="all that got that far",
        y_unit="times",
    )


def _against_luck(rows: pl.DataFrame, where: str) -> Chart:
    is_beyond = bool(rows.height) and rows["surprisal"][0] > rows["upper"][0]
    return Chart(
        f"The best record of early buying{where} is {'beyond' if is_beyond else 'within the reach of'} luck",
        "line",
        "buyers, from the best record down",
        "how unlikely the record is (surprisal)",
        (
            Series("observed", rows["rank"], rows["surprisal"]),
            Series("by luck", rows["rank"], rows["by_chance"], rows["lower"], rows["upper"], "baseline"),
        ),
        log_x=True,
    )


def _folds(rows: pl.DataFrame, signal: str) -> Series:
    bounds = (rows["lower"], rows["upper"]) if signal == "discoverers" else ()
    return Series(signal.replace("_", " "), rows["earliest"], rows["fold"], *bounds)
