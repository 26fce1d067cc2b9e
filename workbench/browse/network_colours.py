"""What a map can be coloured by: a trait, a score, real adoption or a simulated cascade.

Each sorts the people into a few classes, so that a community can show its share of each.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Literal

import numpy as np
import polars as pl

from workbench import words
from workbench.analyses.registry import result_tables
from workbench.browse.network_places import NOBODY, NetworkMap
from workbench.browse.what_if import Outcome
from workbench.data.traits import finite, trait_types
from workbench.errors import DataError
from workbench.stats.arrays import Floats, Integers
from workbench.store.database import Database
from workbench.store.quoting import identifier
from workbench.store.runs import Run, list_runs
from workbench.store.session import Bindings, Session

# In no class, or never adopting; and having adopted before a plan starts.
NONE, BEFORE = -1, -2
_MOST_CATEGORIES, _MOST_ORDERED, _MOST_PERIODS, _MOST_OFFERED = 6, 4, 48, 200
# Polars' name for each length of period, the shortest first, and how to write one.
_PERIODS = {"1d": "%Y-%m-%d", "1w": "week of %Y-%m-%d", "1mo": "%Y-%m", "1q": "%Y Q%q", "1y": "%Y"}


@dataclass(frozen=True)
class Colouring:
    """A class for each person or, over time, the moment at which each adopts. NONE is neither."""

    name: str
    scale: Literal["categories", "ordered", "adoption"]
    codes: Integers
    # The names of the classes, or of the moments.
    labels: tuple[str, ...]
    # What each person's class came from.
    values: pl.Series | None = None
    is_share: bool = False
    # Of a cascade: its seeds and, where they are known, each person's chance, threshold and contacts needed.
    seeds: Integers | None = None
    chance: Floats | None = None
    thresholds: Floats | None = None
    needs: Integers | None = None

    @property
    def is_simulated(self) -> bool:
        """Whether this is a cascade."""
        return self.seeds is not None

    def spell(self, value: object) -> str:
        """One of the values, briefly."""
        return words.share(value) if self.is_share and isinstance(value, float) else _spelled(value)

    def classes_at(self, moment: int, people: Integers) -> tuple[tuple[str, ...], Integers]:
        """The classes' names, and the class of each of these people."""
        codes = self.codes[people]
        if self.scale != "adoption":
            return self.labels, codes
        names = ("adopted", "new", "had it before")[: 2 + bool((codes == BEFORE).any())]
        return names, np.select(
            [codes == BEFORE, codes == NONE, codes < moment, codes == moment], [2, NONE, 0, 1], NONE
        )


Reader = Callable[[Database, NetworkMap], Colouring | None]


def colourings_on_offer(database: Database, network: str) -> dict[str, Reader]:
    """How to read each colouring that the file can give, by its name."""
    with database.read() as session:
        runs = list_runs(session)
        return dict([*_traits(session), *_cascades(session, runs, network), *_scores(session, runs), *_items(session)])


def cascade_of(outcome: Outcome, network: NetworkMap) -> Colouring:
    """The run of a plan that is pictured."""
    numbers, seeds = network.numbers(outcome.person_keys), network.find(outcome.seeds)
    order = np.argsort(numbers)[np.count_nonzero(numbers == NOBODY) :]
    if len(order) != len(network.keys):
        raise DataError("The network changed while the plan was being scored. Open the plan again.")
    steps = outcome.steps.copy()
    steps[outcome.adopted] = BEFORE
    cascade = _cascade(outcome.run_name, steps[order], seeds)
    needs = None if outcome.needs is None else outcome.needs[order]
    return replace(cascade, chance=outcome.chance[order], thresholds=outcome.thresholds[order], needs=needs)


def chances_of(cascade: Colouring) -> Colouring:
    """Each person's chance of adopting, over all of a cascade's runs."""
    assert cascade.chance is not None
    codes = np.digitize(cascade.chance, (0.25, 0.5, 0.75))
    labels = ("under 25%", "25–50%", "50–75%", "75% up")
    return Colouring("chance of adopting", "ordered", codes, labels, pl.Series(cascade.chance), is_share=True)


def _cascade(name: str, steps: Integers, seeds: Integers) -> Colouring:
    labels = tuple(f"step {step}" for step in range(int(steps.max(initial=0)) + 1))
    return Colouring(name, "adoption", steps, labels, seeds=seeds[seeds != NOBODY])


def _traits(session: Session) -> Iterator[tuple[str, Reader]]:
    for name, type_ in trait_types(session, "people").items():
        value = identifier(name) + ("" if type_ in ("BIGINT", "DOUBLE", "DATE") else "::VARCHAR")
        yield f"trait: {name}", partial(_read, name, f"SELECT _key, {value} FROM store.people_traits", None)
    for study, product in session.rows(
        f"SELECT DISTINCT study, product FROM thresholds ORDER BY ALL LIMIT {_MOST_OFFERED}"
    ):
        select = _by_key("threshold", "thresholds WHERE study = ? AND product = ?")
        yield f"threshold: {product} ({study})", partial(_read, "threshold", select, [study, product])


def _scores(session: Session, runs: list[Run]) -> Iterator[tuple[str, Reader]]:
    """Each number in the table `people` of each analysis's newest run, for each case that the table covers."""
    newest = {run.analysis: run.run_id for run in reversed(runs)}
    for result in result_tables():
        if result.table.name != "people" or result.analysis not in newest:
            continue
        columns = [each for each in result.table.columns if each.name not in ("person_id", "network")]
        about = [identifier(each.name) for each in columns if each.type == "VARCHAR"]
        numbers = [each.name for each in columns if each.type in ("DOUBLE", "INTEGER", "BIGINT")]
        rows = f"results.{result.name} WHERE run_id = {newest[result.analysis]:d}"
        case = _case(session, rows, about if numbers else [])
        here = " AND network = $network" * any(each.name == "network" for each in result.table.columns)
        for text in session.column(f"SELECT DISTINCT {case} FROM {rows} ORDER BY ALL LIMIT 20") if numbers else ():
            for name in numbers:
                select = _by_key(identifier(name), f"{rows} AND {case} = $case{here}")
                source = f"{result.analysis} #{newest[result.analysis]} {text}".strip()
                yield f"score: {name} ({source})", partial(_read, name, select, {"case": text})


def _case(session: Session, rows: str, columns: list[str]) -> str:
    """SQL for as few of the first columns as tell one person's rows apart, such as the item."""
    for count in range(len(columns)):
        key = ", ".join(["person_id", *columns[:count]])
        if not session.rows(f"SELECT 1 FROM {rows} GROUP BY {key} HAVING count(*) > 1 LIMIT 1"):
            columns = columns[:count]
            break
    return f"concat_ws(' ', {', '.join(columns) or 'NULL'})"


def _items(session: Session) -> Iterator[tuple[str, Reader]]:
    for key, item in session.rows(
        f"""SELECT item_key, item_id FROM (SELECT item_key, count(*) AS adopters FROM store.adoptions GROUP BY ALL)
        JOIN store.items USING (item_key) ORDER BY adopters DESC, item_id LIMIT {25 * _MOST_OFFERED}"""
    ):
        yield f"adoption: {item}", partial(_read_adoption, item, key)


def _cascades(session: Session, runs: list[Run], network: str) -> Iterator[tuple[str, Reader]]:
    counts = dict(session.rows("SELECT run_id, seeds FROM results.spread_summary WHERE network = ?", [network]))
    for run in (each for each in runs if each.run_id in counts):
        # A run on a fit does not store who had adopted before it, so it cannot be pictured.
        if run.parameters.get("diffusion_run") and not run.parameters.get("new_product"):
            continue
        yield (
            f"cascade: spread #{run.run_id} {run.label or ''}".strip(),
            partial(_read_cascade, run, counts[run.run_id]),
        )


def _by_key(value: str, rows: str) -> str:
    return f"""SELECT person_key, value FROM (SELECT person_id, {value} AS value FROM {rows})
        JOIN store.people USING (person_id)"""


def _values(database: Database, network: NetworkMap, select: str, bindings: Bindings) -> pl.Series:
    """A value or a null for each of the network's people, from rows of a key and a value."""
    if isinstance(bindings, dict) and "$network" in select:
        bindings = {**bindings, "network": network.name}
    with database.read() as session:
        keys, values = session.frame(f"FROM ({select}) AS rows (key, value)", bindings)
    numbers, rows = network.numbers(keys.to_numpy()), np.full(len(network.keys), len(values))
    rows[numbers[numbers != NOBODY]] = np.flatnonzero(numbers != NOBODY)
    return finite(values.extend_constant(None, 1)[rows])


def _read(name: str, select: str, bindings: Bindings, database: Database, network: NetworkMap) -> Colouring:
    values = _values(database, network, select, bindings)
    known = values.drop_nulls()
    if known.is_empty():
        raise DataError(f"Nobody in {network.name} has a value of {name}.")
    if values.dtype == pl.String or (
        _MOST_ORDERED < known.n_unique() <= _MOST_CATEGORIES and values.dtype.is_integer()
    ):
        return _categories(name, values)
    # Quartiles, or the values themselves where there are few. Equal values always share a class.
    ordered = known.sort()
    lows = ordered.unique(maintain_order=True)
    if len(lows) > _MOST_ORDERED:
        cuts = ordered[[len(ordered) * part // _MOST_ORDERED for part in range(_MOST_ORDERED)]]
        lows = pl.concat([cuts, lows[1:2]] if cuts[0] == cuts[1] else [cuts]).unique().sort()
    ends = pairwise([*ordered.search_sorted(lows, "left"), len(ordered)])
    spans = [dict.fromkeys(map(_spelled, (ordered[first], ordered[end - 1]))) for first, end in ends]
    labels = tuple((" to " if {"-", "−"} & set("".join(span)) else "–").join(span) for span in spans)
    codes = np.where(values.is_null(), NONE, lows.search_sorted(values, "right").to_numpy().astype(np.int8) - 1)
    return Colouring(name, "ordered", codes, labels, values)


def _categories(name: str, values: pl.Series) -> Colouring:
    """The commonest values, and one class for any others."""
    counts = values.drop_nulls().rename("level").value_counts().sort("count", "level", descending=[True, False])
    has_others = counts.height > _MOST_CATEGORIES
    levels = counts["level"][: _MOST_CATEGORIES - has_others].sort()
    codes = values.replace_strict(levels, range(len(levels)), default=len(levels), return_dtype=pl.Int8).to_numpy()
    labels = (*map(_spelled, levels), *["others"] * has_others)
    return Colouring(name, "categories", np.where(values.is_null(), NONE, codes), labels, values)


def _read_adoption(item: str, key: int, database: Database, network: NetworkMap) -> Colouring:
    """In the longest periods that tell as many days apart as the shortest that are few enough."""
    day = "greatest(least(adopted_at::DATE, DATE '9000-01-01'), DATE '1000-01-01')"
    days = _values(database, network, f"SELECT person_key, {day} FROM store.adoptions WHERE item_key = {key:d}", None)
    known = days.drop_nulls().unique().sort()
    if known.is_empty():
        raise DataError(f"Nobody in {network.name} has adopted {item}.")
    starts = {length: known.dt.truncate(length).unique().sort() for length in _PERIODS}
    every = {length: pl.date_range(each[0], each[-1], length, eager=True) for length, each in starts.items()}
    few = [length for length in _PERIODS if len(every[length]) <= _MOST_PERIODS]
    length = max(reversed(few), key=lambda each: len(starts[each]), default="1y")
    periods = every[length] if few else starts[length]
    codes = np.where(days.is_null(), NONE, periods.search_sorted(days, "right").to_numpy().astype(np.int32) - 1)
    return Colouring(item, "adoption", codes, tuple(periods.dt.strftime(_PERIODS[length])), days)


def _read_cascade(run: Run, count: int, database: Database, network: NetworkMap) -> Colouring:
    """The median run of `spread`."""
    rows = f"results.spread_people WHERE run_id = {run.run_id:d}"
    steps, chance = (_values(database, network, _by_key(name, rows), None) for name in ("step", "chance"))
    codes = steps.fill_null(NONE).to_numpy()
    # Step 0 may also hold those who needed nobody, and lack seeds who refused.
    named, first = network.find(tuple(run.parameters["seeds"])), np.flatnonzero(codes == 0)
    seeds = first if (named == NOBODY).any() and len(first) <= count else named
    return replace(_cascade(f"simulated, spread #{run.run_id}", codes, seeds), chance=chance.fill_null(0).to_numpy())


def _spelled(value: object) -> str:
    return words.amount(value) if isinstance(value, float) else "–" if value is None else str(value)
