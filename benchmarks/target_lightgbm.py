"""The lists that an analyst would make with LightGBM and with plain sorts, for benchmarks/target_lists.py."""

from dataclasses import dataclass
from datetime import date

import lightgbm
import numpy as np
import polars as pl
from scipy import sparse

from workbench.data.periods import add_months

CUT_OFFS = 6
WINDOWS = (7, 30, 91, 182, 365, 100_000)
SETTINGS = {
    "objective": "binary",
    "learning_rate": 0.04,
    "num_leaves": 8,
    "min_data_in_leaf": 50,
    "feature_fraction": 0.5,
    "lambda_l2": 10,
    "deterministic": True,
    "num_threads": 1,
    "verbose": -1,
}


@dataclass
class Task:
    """`log` has person, item, day, amount and is_chosen. `ties` has person and contact."""

    log: pl.DataFrame
    ties: pl.DataFrame | None
    months: int
    is_first_time: bool

    def __post_init__(self) -> None:
        self._rows: dict[date, pl.DataFrame] = {}

    def rows(self, cut: date) -> pl.DataFrame:
        """The customers at a cut-off, with their features and whether they went on to adopt."""
        if cut not in self._rows:
            rows = self._features(cut)
            rows = rows.with_columns(adopted=self.adopted(rows["person"], cut))
            self._rows[cut] = rows.filter(pl.col("own_trips_100000") == 0) if self.is_first_time else rows
        return self._rows[cut]

    def adopted(self, people: pl.Series, cut: date) -> pl.Series:
        later = self.log.filter("is_chosen", pl.col("day").is_between(cut, add_months(cut, self.months), "left"))
        return people.is_in(later["person"].implode())

    def _features(self, cut: date) -> pl.DataFrame:
        past = self.log.filter(pl.col("day") < cut).with_columns(ago=(cut - pl.col("day")).dt.total_days())
        trips = past.group_by("person", "ago").agg(pl.len(), pl.sum("amount"), pl.col("is_chosen").any())
        ago, columns = pl.col("ago"), {}
        for name, kept in {"any": ago > 0, "own": pl.col("is_chosen")}.items():
            gaps = ago.filter(kept).sort().diff()
            columns |= {f"{name}_trips_{days}": (kept & (ago <= days)).sum() for days in WINDOWS}
            columns |= {f"{name}_decayed_{days}": (kept * (-ago / days).exp()).sum() for days in (30, 180)}
            columns |= {
                f"{name}_last": ago.filter(kept).min(),
                f"{name}_first": ago.filter(kept).max(),
                f"{name}_gap": gaps.mean(),
                f"{name}_gap_spread": gaps.std(),
                f"{name}_overdue": ago.filter(kept).min() / gaps.mean(),
                f"{name}_last_year": (kept & ago.is_between(365 - 30 * self.months, 365)).sum(),
            }
        for days in (91, 100_000):
            columns |= {f"{name}_{days}": pl.col(name).filter(ago <= days).sum() for name in ("len", "amount")}
        rows = trips.group_by("person").agg(**columns).join(_neighbours(past), "person")
        if self.ties is not None:
            recent = rows.select(contact="person", is_active=pl.col("own_last") <= 30 * self.months)
            social = self.ties.join(recent, "contact", "left").group_by("person")
            rows = rows.join(social.agg(contacts=pl.len(), adopting=pl.sum("is_active")), "person", "left")
        return rows.sort("person")

    def lightgbm(self, cut: date) -> np.ndarray:
        """Chances from a model trained on the cut-offs before this one."""
        days = [add_months(cut, -self.months * back) for back in range(1, CUT_OFFS + 1)]
        training = pl.concat(self.rows(day) for day in days if day > self.log["day"].min())
        data = lightgbm.Dataset(_matrix(training), training["adopted"].to_numpy())
        return lightgbm.train(SETTINGS, data, 200).predict(_matrix(self.rows(cut)))

    def sorts(self, cut: date) -> dict[str, np.ndarray]:
        """By past trips for the chosen items, of all time or of the last year, or by recency."""
        rows, name = self.rows(cut).cast({pl.UInt32: pl.Float64}), "any" if self.is_first_time else "own"
        keys = {
            "trips": rows[f"{name}_trips_100000"],
            "trips_in_a_year": rows[f"{name}_trips_365"],
            "recency": -rows[f"{name}_last"].fill_null(100_000),
        }
        return {sort: (key + 0.5 / (1 + rows["any_last"])).to_numpy() for sort, key in keys.items()}


def _neighbours(past: pl.DataFrame) -> pl.DataFrame:
    """Item-based collaborative filtering: the cosine of each of a person's items with the chosen ones."""
    pairs = past.group_by("person", "item").agg(pl.col("is_chosen").any(), pl.min("ago"))
    people, row = np.unique(pairs["person"].to_numpy(), return_inverse=True)
    column = pairs["item"].rank("dense").to_numpy() - 1
    is_other = ~pairs["is_chosen"].to_numpy()
    bought = sparse.csr_array((is_other.astype(float), (row, column)))
    lately = sparse.csr_array(((is_other & (pairs["ago"] <= 91).to_numpy()).astype(float), (row, column)))
    has_adopted = (np.bincount(row, ~is_other) > 0).astype(float)
    cosine = has_adopted @ bought / np.sqrt((1 + bought.sum(axis=0)) * (1 + has_adopted.sum()))
    items = bought.sum(axis=1)
    total = bought @ cosine
    return pl.DataFrame(
        {"person": people, "items": items, "cosine": total, "mean": total / (1 + items), "lately": lately @ cosine}
    )


def _matrix(rows: pl.DataFrame) -> np.ndarray:
    return rows.drop("person", "adopted").cast(pl.Float64).to_numpy()


def top_sum(scores: np.ndarray, values: np.ndarray, wanted: float) -> float:
    """The sum of `values` over the `wanted` highest scores. A cut through tied scores takes the tie's mean."""
    cut = np.sort(scores)[::-1][int(wanted)]
    return float(values[scores > cut].sum() + (wanted - (scores > cut).sum()) * values[scores == cut].mean())
