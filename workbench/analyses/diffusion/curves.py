"""What happened, described: adopters by period, rates by exposure, and adopter categories."""

import numpy as np
import polars as pl

from workbench.analyses.diffusion.history import History
from workbench.analyses.diffusion.panel import Panel, RiskSet
from workbench.parallel import map_tasks
from workbench.stats.arrays import Floats, Integers
from workbench.stats.bass import Bass, fit_bass
from workbench.stats.intervals import wilson

_BANDS = {
    "share": ["none", "up to 25%", "25% to 50%", "50% to 75%", "over 75%"],
    "count": ["0", "1", "2", "3", "4 or more"],
}
_CATEGORIES = ["innovator", "early_adopter", "early_majority", "late_majority", "laggard", "non_adopter"]


def counts_by_period(history: History, item: int) -> Integers:
    """The adopters before the first period, and then the new ones in each."""
    return np.bincount(history.adopted[item] + 1, minlength=history.periods.count + 2)[:-1]


def bass_curve(history: History, item: int, horizon: int) -> tuple[Bass | None, Floats]:
    """Bass's fit from the item's first adoption on, with its adopters in every period and `horizon` more, or NaN."""
    counts = counts_by_period(history, item)
    totals, first = counts.cumsum(), max(int(np.argmax(counts > 0)), 1)
    values = np.full(history.periods.count + horizon, np.nan)
    if fit := fit_bass(counts[first:], int(counts[0]), len(history.person_ids)) if counts.any() else None:
        values[first - 1 :] = np.r_[
            fit.adopters(totals[first - 1 : -1].astype(float)), fit.forecast(totals[-1], horizon)
        ]
    return fit, values


def curve_table(history: History, item: int, bass: Floats) -> pl.DataFrame:
    """One item's rows of `curve`."""
    counts = counts_by_period(history, item)
    totals = counts.cumsum()
    left = len(history.person_ids) - totals[:-1]
    past = pl.DataFrame(
        {"adopters": counts[1:], "cumulative": totals[1:], "hazard": counts[1:] / np.where(left > 0, left, np.nan)}
    )
    table = pl.DataFrame({"period": list(map(history.periods.start, range(len(bass)))), "bass": bass})
    return (
        table.with_row_index()
        .join(past.with_row_index(), "index", "left", maintain_order="left")
        .drop("index")
        .with_columns(item_id=pl.lit(history.item_ids[item]), is_forecast=pl.col("adopters").is_null())
    )


def rates_table(panel: Panel) -> pl.DataFrame:
    """The rate of adoption in each band of exposure, beside what the periods alone would give."""

    def tally(risk_set: RiskSet) -> Floats:
        tallies = []
        for bands in (np.ceil(risk_set.columns["share"] * 4), np.minimum(risk_set.columns["count"], 4)):
            cells = np.bincount(bands.astype(np.uint8) * 2 + risk_set.adopts, minlength=10).reshape(5, 2)
            tallies.append([cells.sum(axis=1), cells[:, 1], cells.sum(axis=1) * risk_set.adopts.mean()])
        return np.concatenate(tallies, axis=1)

    rows, adoptions, expected = np.sum(map_tasks(tally, panel.risk_sets), axis=0)
    lower, upper = wilson(adoptions, rows)
    columns = {
        "measure": np.repeat(list(_BANDS), 5),
        "exposure": [band for bands in _BANDS.values() for band in bands],
        "person_periods": rows.astype(int),
        "adoptions": adoptions.astype(int),
        "rate": adoptions / np.maximum(rows, 1),
        "lower": lower,
        "upper": upper,
        "expected_rate": expected / np.maximum(rows, 1),
    }
    return pl.DataFrame(columns).filter(pl.col("person_periods") > 0)


def adopter_categories(adopted: Integers, never: int) -> pl.Series:
    """Rogers's five, cut at 2 and 1 standard deviations before the mean period of adoption, at it, and 1 after."""
    times = adopted[adopted < never]
    cuts = times.mean() + times.std() * np.array([-2, -1, 0, 1]) if len(times) else np.zeros(4)
    # Where all adopted in one period, they are at the mean.
    places = np.searchsorted(cuts, adopted) if cuts[0] < cuts[-1] else 2
    return pl.Series(_CATEGORIES)[np.where(adopted < never, places, 5)]
