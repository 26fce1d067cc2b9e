"""The chance of success, from an item's pace, its first buyers and its traits."""

from dataclasses import dataclass

import numpy as np

from workbench.analyses.discover.groups import Records
from workbench.analyses.discover.read import DAY, Launches, Training, Traits, instant
from workbench.analyses.discover.settings import Settings
from workbench.data.traits import Levels
from workbench.stats.arrays import Flags, Floats, Integers, round_for_ranking
from workbench.stats.logistic import fit_logistic

# Ridge penalties. Buyers and traits must earn their weight, so that the model stays near pace where they tell nothing.
_INTERCEPT, _PACE, _BUYERS, _NUMBER, _LEVEL = 0.01, 1.0, 4.0, 16.0, 4.0
_MOST_LEVELS = 30
_LEAST_ITEMS_PER_LEVEL = 10


class Features:
    """What can be known of some items from their first customers."""

    def __init__(
        self, launches: Launches, rows: Integers, records: Records, training: Training, settings: Settings
    ) -> None:
        buyers, times = launches.buyers[rows], launches.times[rows]
        # Each customer's wait since the birth, in days. Infinite past the last.
        self.waits = np.where(buyers >= 0, (times - times[:, :1]) / DAY, np.inf)
        self.times, self.traits = times, {name: values.gather(rows) for name, values in launches.traits.items()}
        # An item must not vouch for its own buyers, or the fit would trust them far too much.
        is_visit = training.discovered.is_counted[rows, None] & (times < instant(settings.tail_before(training.end)))
        is_discovery = is_visit & training.discovered.is_success[rows, None] & (self.waits <= settings.discovery_days)
        visited, discoveries = records.visited[buyers] - is_visit, records.discoveries[buyers] - is_discovery
        self.discoverers = np.cumsum(records.urn.surprisal(visited, discoveries) >= records.cutoff, axis=1)
        self.record = np.cumsum(np.log((discoveries + 1) / (visited * records.urn.rate + 1)), axis=1)

    def buyers(self, items: Integers, seen: Integers | int) -> Floats:
        """The discoverers among the first `seen` customers of these items, and those customers' mean record."""
        cells = items, np.subtract(seen, 1)
        return np.column_stack([np.log1p(self.discoverers[cells]), self.record[cells] / seen])


class TraitCoding:
    """Numbers become centred ranks, so that outliers and units do not matter. Common levels of text get a column."""

    def __init__(self, traits: Traits) -> None:
        self._numbers: dict[str, Floats] = {}
        self._levels: list[tuple[str, str]] = []
        for name, values in traits.items():
            known = values.drop_nulls()
            if values.dtype.is_float():
                self._numbers[name] = known.sort().to_numpy()
            else:
                levels = Levels.of(values, fewest_rows=_LEAST_ITEMS_PER_LEVEL, most=_MOST_LEVELS).kept
                self._levels += [(name, level) for level in levels if not values.eq_missing(level).all()]
        self.names = [*self._numbers, *(name for name, _ in self._levels)]
        self.penalties = [_NUMBER] * len(self._numbers) + [_LEVEL] * len(self._levels)

    def code(self, traits: Traits) -> Floats:
        """A row per item, and a column for each of `names`."""
        coded = np.zeros((len(traits["category"]), len(self.names)))
        for place, (name, known) in enumerate(self._numbers.items()):
            values = traits[name].to_numpy()
            ranks = np.searchsorted(known, values) + np.searchsorted(known, values, side="right") - len(known)
            coded[:, place] = np.where(np.isnan(values), 0, 3**0.5 * ranks / max(len(known), 1))
        for place, (name, level) in enumerate(self._levels, len(self._numbers)):
            coded[:, place] = traits[name].eq_missing(level).to_numpy()
        return coded


@dataclass(frozen=True)
class Evidence:
    """A row per item. Pace is in days, so less is faster."""

    pace: Floats
    buyers: Floats
    traits: Floats


@dataclass(frozen=True)
class Forecast:
    """The new items' log odds of success, and the fit that gave them."""

    logits: Floats
    coefficients: Floats


def forecast(
    past: Evidence, is_success: Flags, coding: TraitCoding, new: Evidence, similar: Forecast | None
) -> Forecast:
    """Fit on the past items, and score the new. Starting from a similar fit saves steps."""
    # The offset keeps a pace of 0 finite, at whatever speed the market moves.
    offset = max(float(np.median(past.pace)) / 10, 1e-5)
    # Stacked as rows, so that each column lies together in memory.
    known, asked = (np.vstack([np.log(each.pace + offset), *each.buyers.T, *each.traits.T]).T for each in (past, new))
    centre, scale = known.mean(axis=0), np.ones(known.shape[1])
    spread = known[:, :3].std(axis=0)
    scale[:3] = np.where(spread > 1e-9, spread, np.inf)
    design = np.vstack([np.ones(len(known)), *((known - centre) / scale).T]).T
    ridge = np.array([_INTERCEPT, _PACE, _BUYERS, _BUYERS, *coding.penalties])
    start = similar.coefficients if similar else None
    coefficients = fit_logistic(
        design, is_success.astype(float), ridge=ridge, start=start, with_covariance=False
    ).coefficients
    logits = coefficients[0] + ((asked - centre) / scale * coefficients[1:]).sum(axis=1)
    return Forecast(round_for_ranking(logits), coefficients)
