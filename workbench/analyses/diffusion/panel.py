"""The person-period table, as arrays."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from workbench.analyses.diffusion.history import History
from workbench.data.traits import Levels, indicators
from workbench.errors import DataError
from workbench.graph import likeness
from workbench.graph.likeness import Matrix
from workbench.parallel import map_tasks
from workbench.stats.arrays import Flags, Floats, Integers

# The multiplications that the likeness weights may cost. Beyond that, only the first of the two shares is used.
MOST_MULTIPLICATIONS = 3e8
LIKENESS = ("likeness", "near_likeness")
_MOST_LEVELS = 30
_FEWEST_IN_LEVEL = 5


@dataclass(frozen=True)
class RiskSet:
    """Those who had not adopted an item when a period began, and what was known of them then."""

    item: int
    period: int
    people: Integers
    adopts: Flags
    # contacts, count, share, one or both of LIKENESS and, with several items, other_items.
    columns: dict[str, Floats]


@dataclass(frozen=True)
class Panel:
    """The rows of the model, and the state at the end."""

    history: History
    # An item's first period with an adoption only supplies exposure, and has no risk set.
    risk_sets: list[RiskSet]
    # For each item, everyone after the last period, adopters too.
    ends: list[RiskSet]
    # By item and person: contacts and adopting contacts when the period of adoption began, or else at the end.
    contacts: Floats
    counts: Floats
    # Each trait's encoded columns, with a value for every person.
    traits: dict[str, list[Floats]]
    has_exact_likeness: bool

    @property
    def typical_exposure(self) -> float:
        """The mean share of contacts who had adopted, over the rows in which any had."""
        shares = [each.columns["share"] for each in self.risk_sets]
        return float(sum(each.sum(dtype=float) for each in shares) / max(sum(map(np.count_nonzero, shares)), 1))


def contacts_in(history: History, period: int) -> Matrix:
    """The ties that were formed before a period began."""
    ties = likeness.adjacency(history.ties.contacts)
    if history.formed is not None:
        ties = ties.copy()
        ties.data[history.formed > period] = 0
        ties.eliminate_zeros()
    return ties


def build_panel(history: History) -> Panel:
    """Every column of a period comes from adoptions and ties of before it began."""
    adopted, last = history.adopted, history.periods.count
    firsts = adopted.min(axis=1)
    changes = [] if history.formed is None else np.flatnonzero(np.bincount(history.formed)).tolist()
    eras = list(pairwise(sorted({0, *changes, last + 1})))
    is_exact = len(eras) * likeness.multiplications(_mutual(history, contacts_in(history, last))) < MOST_MULTIPLICATIONS

    risk_sets: list[RiskSet] = []
    contacts, counts = np.full((2, *adopted.shape), np.nan, np.float32)
    for start, end in eras:
        ties = contacts_in(history, start)
        cells = [(item, period) for item in range(len(adopted)) for period in range(start, end)]
        cells = [(item, period) for item, period in cells if period > firsts[item] or period == last]
        for each in _risk_sets(history, ties, cells, is_exact) if cells else ():
            risk_sets.append(each)
            counts[each.item, each.people[each.adopts]] = each.columns["count"][each.adopts]
        is_within = (adopted >= start) & (adopted < end)
        contacts[is_within] = np.broadcast_to(np.diff(ties.indptr), adopted.shape)[is_within]
    counts[(adopted == firsts[:, None]) & (adopted >= 0)] = 0

    risk_sets.sort(key=lambda each: (each.item, each.period))
    return Panel(
        history,
        [each for each in risk_sets if each.period < last and len(each.people)],
        [each for each in risk_sets if each.period == last],
        contacts,
        counts,
        {name: list(_encoded(name, values, history)) for name, values in history.traits.items()},
        is_exact,
    )


def _mutual(history: History, ties: Matrix) -> Matrix:
    """The ties without their direction."""
    return ties.maximum(ties.T) if history.ties.is_directed else ties


def _risk_sets(history: History, ties: Matrix, cells: list[tuple[int, int]], is_exact: bool) -> list[RiskSet]:
    """For pairs of item and period over which the ties stay the same."""
    adopted, last = history.adopted, history.periods.count
    items, periods = np.array(cells, np.int16).T
    had_adopted = (adopted.T[:, items] < periods).astype(np.float32, order="C")
    counts, mutual = likeness.neighbour_sums(ties, had_adopted), _mutual(history, ties)
    if is_exact:
        shares = list(likeness.weighted_shares(mutual, had_adopted))
    else:
        mutual_counts = counts if mutual is ties else likeness.neighbour_sums(mutual, had_adopted)
        shares = [likeness.walk_share(mutual, had_adopted, mutual_counts)]
    del had_adopted
    degrees = np.diff(ties.indptr).astype(np.float32)
    pooled = set(periods.tolist()) if len(adopted) > 1 else set()
    totals = {period: (adopted < period).sum(axis=0, dtype=np.float32) for period in pooled}

    def risk_set(place: int) -> RiskSet:
        item, period = cells[place]
        people = np.flatnonzero((adopted[item] >= period) | (period == last))
        contacts, count = degrees[people], counts[:, place][people]
        columns = {
            "contacts": np.log1p(contacts),
            "count": count,
            "share": count / np.maximum(contacts, 1),
            **{name: share[:, place][people] for name, share in zip(LIKENESS, shares, strict=False)},
        }
        if totals:
            columns["other_items"] = np.log1p(totals[period] - (adopted[item] < period))[people]
        return RiskSet(item, period, people.astype(np.int32), adopted[item, people] == period, columns)

    return map_tasks(risk_set, range(len(cells)))


def _encoded(name: str, values: pl.Series, history: History) -> Iterator[Floats]:
    """A standardised number or a flag for each level, and a flag for a missing value."""
    is_missing = values.is_null().to_numpy()
    if is_missing.all():
        raise DataError(f"The trait {name!r} has no value for any of these people. Leave it out of --traits.")
    if values.dtype.is_float():
        numbers = values.to_numpy()
        columns = [(numbers - np.nanmean(numbers)) / (np.nanstd(numbers) or 1)]
    else:
        levels = Levels.of(values, fewest_rows=_FEWEST_IN_LEVEL, most=_MOST_LEVELS)
        if not levels.kept:
            raise DataError(f"No value of the trait {name!r} is shared by five people. Leave it out of --traits.")
        columns = list(indicators(values, levels.contrasts).T)
    has_adopted = (history.adopted < history.periods.count).any(axis=0)
    for column in [*columns, is_missing] if is_missing.any() else columns:
        encoded = np.nan_to_num(column.astype(np.float32))
        theirs, others = encoded[has_adopted], encoded[~has_adopted]
        is_enough = min(len(theirs), len(others)) >= _FEWEST_IN_LEVEL
        if is_enough and (theirs.min() > others.max() or theirs.max() < others.min()):
            raise DataError(
                f"The trait {name!r} tells adopters from the others perfectly, so it may record the adoption itself, "
                "and leaves nothing for contacts to explain. Leave it out of --traits."
            )
        yield encoded
