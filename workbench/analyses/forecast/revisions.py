"""A revised series as it stood at each time, with its newest figures completed."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

import numpy as np
import polars as pl
from scipy.special import stdtrit

from workbench.analyses.forecast.series_read import Panel
from workbench.stats.arrays import Flags, Floats, Integers
from workbench.stats.chain_ladder import AGES, FEWEST_LINKS, Ladders, complete, learn_ladders

# A figure is scored only once it has reached this share of its final value.
MATURE = 0.95
# A figure closer than this to its final value is not listed.
_COMPLETE = 0.005
_DAYS = {"day": 1, "week": 7, "month": 30.44, "quarter": 91.3, "year": 365.25}
# An export may come this share of a period later than usual, and still count as on time.
_SLACK = 0.15


@dataclass(frozen=True)
class Completion:
    """Items × periods: the figures known at one time, completed."""

    values: Floats
    # The share of its final value that each had reached, and the standard error of its log.
    shares: Floats
    errors: Floats
    # For each item: the period that its reporting had reached, and the links that its ladder rests on.
    clocks: Integers
    links: Integers

    def spread(self, levels: tuple[float, ...]) -> Floats:
        """Levels × items: how many standard errors an interval spans, by Student's t."""
        spread: Floats = stdtrit(np.maximum(self.links - 1, 1), (1 + np.array(levels)[:, None]) / 2)
        return spread


class Revisions:
    """The ladder of each revised item, as it could be learnt at each time."""

    def __init__(self, panel: Panel) -> None:
        self._panel = panel
        # For each item: when each snapshot began and ended, its clock, and the ladders.
        self._learnt: dict[int, tuple[np.ndarray, np.ndarray, Integers, Ladders]] = {}
        if panel.history is not None:
            revised = panel.history.filter(pl.len().over("line") > pl.col("number").n_unique().over("line"))
            for (line,), rows in _with_clocks(revised, panel).partition_by("line", as_dict=True).items():
                times = rows.group_by("clock", maintain_order=True).agg(began=pl.min("time"), ended=pl.max("time"))
                clocks = times["clock"].to_numpy()
                ladders = learn_ladders(_triangle(rows, clocks), clocks)
                self._learnt[line] = times["began"].to_numpy(), times["ended"].to_numpy(), clocks, ladders
        self.now = self.at(panel.values, None)

    def at(self, values: Floats, moment: np.datetime64 | None) -> Completion:
        """Complete `values`, the figures known before `moment`, by what their revisions had shown. None is now."""
        clocks, links = np.full(len(values), self._panel.timeline.last), np.zeros(len(values), int)
        by_age = np.ones((len(values), AGES)), np.zeros((len(values), AGES))
        for line, (began, ended, own_clocks, ladders) in self._learnt.items():
            newest, whole = (
                (-1, -1) if moment is None else (max(int((t < moment).sum()) - 1, 0) for t in (began, ended))
            )
            clocks[line], links[line] = own_clocks[newest], ladders.links[whole]
            by_age[0][line], by_age[1][line] = ladders.shares[whole], ladders.errors[whole]
        shares, errors = np.ones(values.shape), np.zeros(values.shape)
        if (by_age[0] == 1).all():
            return Completion(values, shares, errors, clocks, links)
        numbers = clocks[:, None] - np.arange(AGES)
        is_inside = (numbers >= 0) & (numbers < values.shape[1])
        cells, reported = (np.nonzero(is_inside)[0], numbers[is_inside]), np.full(numbers.shape, np.nan)
        reported[is_inside], values = values[cells], values.copy()
        values[cells], shares[cells], errors[cells] = (
            each[is_inside] for each in (complete(reported, *by_age), *by_age)
        )
        return Completion(values, shares, errors, clocks, links)

    def is_blind(self, then: Completion, ends: Integers) -> Flags:
        """Items × ends: whether the figure there was still growing, when nobody could yet know by how much."""
        ages, young = then.clocks[:, None] - ends, (self.now.shares < MATURE).sum(axis=1, keepdims=True)
        is_blind: Flags = (young > 0) & ((ages < 0) | ((then.links[:, None] < FEWEST_LINKS) & (ages < young)))
        return is_blind

    @property
    def is_unlearnt(self) -> Flags:
        """For each item: whether its figures seem to grow, but too few revisions show by how much."""
        flags = np.zeros(len(self.now.links), bool)
        for line, (*_, ladders) in self._learnt.items():
            flags[line] = ladders.seems_to_grow[-1] and ladders.links[-1] < FEWEST_LINKS
        return flags

    @cached_property
    def likely_errors(self) -> Floats:
        """Items × periods: how far off today's figures may be, in logs. If not completed, by the growth seen so far."""
        errors = self.now.errors.copy()
        for line in np.flatnonzero(self.is_unlearnt).tolist():
            numbers = self.now.clocks[line] - np.arange(AGES)
            is_inside = (numbers >= 0) & (numbers < errors.shape[1])
            errors[line, numbers[is_inside]] = self._learnt[line][-1].unused_growth[-1, is_inside]
        return errors

    @property
    def is_mature(self) -> Flags:
        """Items × periods: whether today's figure is near enough to its final value to score a forecast."""
        shares = np.where(self.is_unlearnt[:, None], np.exp(-self.likely_errors), self.now.shares)
        is_mature: Flags = shares >= MATURE
        return is_mature

    @property
    def are_too_few(self) -> bool:
        """Also where the figures came with the day on which they were known, but only from a few recent days."""
        history = self._panel.history
        if history is None or self.is_unlearnt.any():
            return history is not None
        return not history["known_at"].has_nulls() and history["known_at"].n_unique() <= FEWEST_LINKS

    def table(self, level: float) -> pl.DataFrame:
        """The table `completed`."""
        now, panel = self.now, self._panel
        lines, numbers = cells = np.nonzero((np.abs(now.shares - 1) > _COMPLETE) & ~np.isnan(panel.values))
        factor = np.exp(now.spread((level,))[0, lines] * now.errors[cells])
        reported, estimate = panel.values[cells], now.values[cells]
        return pl.DataFrame([panel.item_ids.gather(lines), panel.timeline.starts(numbers)]).with_columns(
            age=now.clocks[lines] - numbers,
            reported=reported,
            estimate=estimate,
            lower=np.maximum(estimate / factor, np.minimum(reported, estimate)),
            upper=estimate * factor,
            share_reported=now.shares[cells],
            is_mature=now.shares[cells] >= MATURE,
        )


def _with_clocks(history: pl.DataFrame, panel: Panel) -> pl.DataFrame:
    """Add `time`, and `clock`: the item's newest period then, plus the periods that have passed with no newer one.

    Ages count from the clock, so they hold whether or not the imports were dated. Each clock ends at the point in the
    period at which the newest figures came, so that a Monday's figures are compared with earlier Mondays'.
    """
    # A first report has no date unless its import gave one, but the revisions that came with it have.
    imports = history.group_by("import_id").agg(time=pl.min("known_at")).sort("import_id")
    imports = imports.with_columns(pl.col("time").forward_fill())
    rows = history.join(imports, "import_id", maintain_order="left").with_columns(time=pl.coalesce("known_at", "time"))
    vintages = rows.group_by("line", "time", "import_id").agg(newest=pl.max("number")).sort("line", "time", "import_id")
    length = timedelta(days=_DAYS[panel.timeline.frequency])
    waited = ((pl.col("time") - pl.col("time").min().over("line", "newest")) / length).fill_null(0)
    phase = (pl.col("waited").last().over("line") + _SLACK) % 1
    vintages = (
        vintages.with_columns(pl.col("newest").cum_max().over("line"))
        .with_columns(waited=waited)
        .with_columns(clock=pl.col("newest") + (pl.col("waited") - pl.max_horizontal(phase, _SLACK) - 1e-9).ceil())
        .with_columns(pl.col("clock").cast(pl.Int64).cum_max().over("line"))
    )
    rows = rows.join(vintages, ["line", "time", "import_id"], nulls_equal=True, maintain_order="left")
    return rows.sort("clock", maintain_order=True).with_columns(pl.col("time").fill_null(pl.datetime(1, 1, 1)))


def _triangle(rows: pl.DataFrame, clocks: Integers) -> Floats:
    """Snapshots × ages, for one item's figures in the order in which they came."""
    numbers, count = rows["number"].to_numpy(), len(clocks)
    keys = numbers * count + np.searchsorted(clocks, rows["clock"].to_numpy())
    order, wanted = np.argsort(keys, kind="stable"), clocks[:, None] - np.arange(AGES)
    places = np.searchsorted(keys[order], wanted * count + np.arange(count)[:, None], side="right") - 1
    return np.where((places >= 0) & (numbers[order][places] == wanted), rows["value"].to_numpy()[order][places], np.nan)
