"""Reads what `discover` needs as arrays. People and items are numbered in the order of their text ids."""

from __future__ import annotations

import math
from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import TYPE_CHECKING

from workbench import words
from workbench.analyses.discover.declaration import GROUPS, NAME_COLUMNS, Options
from workbench.analyses.discover.settings import RECENT_DAYS, WINDOWS, Settings, resolve_settings, variations
from workbench.data import Session
from workbench.data.calls import has_calls, hubs_by_calls, hubs_by_ties, mobility_scores
from workbench.data.cohorts import Cohorts
from workbench.data.periods import end_of_complete_months
from workbench.data.runs import has_rows, reduced_source
from workbench.data.span import read_span, use_period
from workbench.data.traits import choose_traits, read_traits, trait_types
from workbench.data.transactions import period_spending
from workbench.errors import DataError
from workbench.parallel import loading_meanwhile

if TYPE_CHECKING:
    import polars as pl

    from workbench.stats.arrays import Flags, Floats, Integers


DAY = 86_400_000_000

NEVER = 2**62 - 1

# The user's own columns. Their names stay out of polars, which reads some as patterns.
Traits = dict[str, "pl.Series"]

_HUBS = {"degree", "collective_influence", "social_diversity"}
_MOBILITY = {"mobility_diversity", "radius_of_gyration"}


def instant(day: date) -> int:
    """In microseconds since 1970, as all times here are."""
    return (day - date(1970, 1, 1)).days * DAY


@dataclass(frozen=True)
class Launches:
    """The items born since training began, with a row of first customers for each."""

    # item_id, category, born_at, customers, segment, name. A segment is a group of items under --by.
    items: pl.DataFrame
    traits: Traits
    # Past an item's last customer, the buyer is −1 and the time is NEVER.
    buyers: Integers
    times: Integers


@dataclass(frozen=True)
class Growth:
    """The launches' customers over time, with an entry for each launch and period in which it gained some."""

    # The days that end the periods.
    days: list[date]
    # The launch's row times the number of periods, plus the period. In order.
    cells: Integers
    # The customers of all entries before this one, and the time of the last in the entry before it.
    totals: Integers
    last_times: Integers

    def before(self, rows: Integers, day: date) -> tuple[Integers, Integers]:
        """These launches' customers before one of the days and, where they had any, the time of the last."""
        start = self.cells.searchsorted(rows * len(self.days))
        end = self.cells.searchsorted(rows * len(self.days) + self.days.index(day), side="right")
        return self.totals[end] - self.totals[start], self.last_times[end]


@dataclass(frozen=True)
class Judgement:
    """How each launch stood at the end of a period."""

    is_new: Flags
    is_counted: Flags
    is_success: Flags
    customers: Integers
    cohort: Integers
    cohort_size: Integers


@dataclass(frozen=True)
class Training:
    """Everything known before `end`."""

    end: date
    # segment, person, visited, discoveries.
    records: pl.DataFrame
    # Success as discoveries are counted, and as it is to be predicted.
    discovered: Judgement
    judged: Judgement


@dataclass(frozen=True)
class Trial:
    """A training period, and what became of the items born after it."""

    settings: Settings
    training: Training
    # Spending, centrality and mobility, where there is data: a value per person, NaN if unknown.
    measures: dict[str, Floats]
    outcome: Judgement


@dataclass(frozen=True)
class Inputs:
    """All that `compute` works from."""

    person_ids: pl.Series
    people_traits: Traits
    # Each segment's value in the --by column.
    segments: list[str | None]
    launches: Launches
    trial: Trial
    growth: Growth
    # A list for today is scored on what follows the log. One for an earlier day is never scored.
    unseen_from: date
    sweep: dict[tuple[str, str], Trial]
    # What the notes should say about the data.
    notes: list[str]


def read(session: Session, options: Options) -> Inputs:
    """Everything that touches each purchase happens in SQL, and the first of it while numpy and polars load."""
    with loading_meanwhile("workbench.analyses.discover.compute"):
        session.depend_on("people", "items")
        traits = choose_traits(session, "items", options.traits)
        by = options.by and choose_traits(session, "items", [options.by])[0]
        span = read_span(session)
        settings = resolve_settings(options, span.first_day, span.last_day)
        dates = {"train_from": settings.train_from, "validate_from": settings.validate_from, "until": settings.until}
        use_period(session, span, dates, allow_holes=options.allow_holes)
        cohorts = Cohorts(session, by, options.min_customers, options.tail_months)
        width = max(WINDOWS[-1], options.earliest)
        cohorts.find_first_customers(width, settings.train_from, settings.until)
        for end in (settings.until, settings.validate_from):
            cohorts.judge(settings.train_from, end, settings.success_percent)
        days = sorted({*settings.cut_offs, *(day - RECENT_DAYS for day in settings.cut_offs)})
        # One month more, since months differ in length.
        cohorts.count_growth(days, settings.train_from, options.tail_months + options.horizon_months + 1)

    reader = _Reader(session, options, settings, cohorts)
    trial = reader.trial(settings)
    notes = list(reader.notes)
    if settings.train_from <= span.first_day:
        notes.append("Training starts with the log, so items that were already on sale count as new.")
    names = _name_columns(session, options)
    if len(names) > 1:
        notes.append(f"Items could be named by {words.listed(list(map(repr, names)), 'or')}. Choose with --item-name.")
    unused = [name for name in trait_types(session, "items") if name not in ("category", "released_on", by, *names)]
    if unused and not traits:
        notes.append(f"If known at launch, columns of items such as {unused[0]!r} can join the model as traits.")
    people_traits = list(trait_types(session, "people"))
    return Inputs(
        person_ids=reader.person_ids,
        people_traits=read_traits(session, "people", people_traits, reader.person_ids, numbers_only=True),
        segments=cohorts.segments,
        launches=reader.launches(traits, names[0] if len(names) == 1 else None, width),
        trial=trial,
        growth=reader.growth(days),
        unseen_from=span.end if settings.until >= end_of_complete_months(span.last_day) else settings.until,
        sweep={name: reader.trial(each) for name, each in variations(settings).items()} if options.sweep else {},
        notes=notes,
    )


def _name_columns(session: Session, options: Options) -> list[str]:
    if options.item_name is not None:
        return choose_traits(session, "items", [options.item_name])
    return [name for name in trait_types(session, "items") if name.lower().replace(" ", "_") in NAME_COLUMNS]


class _Reader:
    """Each query runs once, however many of a sweep's trials need it."""

    def __init__(self, session: Session, options: Options, settings: Settings, cohorts: Cohorts) -> None:
        from workbench.data.people import RowIndex, read_people

        self._session, self._options, self._cohorts, self._start = session, options, cohorts, settings.train_from
        self._records, self._measures = cache(self._read_records), cache(self._read_measures)
        self._judgement = cache(self._read_judgement)
        self.notes: list[str] = []
        people = read_people(session)
        self.person_ids, self._people = people["person_id"], RowIndex(people["person_key"])
        self._item_rows = cohorts.items(settings.train_from, settings.until, settings.success_percent)
        self._items = RowIndex(self._item_rows.drop_in_place("item_key"))

    def launches(self, traits: list[str], name_column: str | None, width: int) -> Launches:
        import numpy as np

        first = self._cohorts.first_customers()
        cells = self._items.rows(first["item_key"]), first["position"].to_numpy() - 1
        buyers = np.full((self._items.size, width), -1, np.int32)
        times = np.full(buyers.shape, NEVER)
        buyers[cells], times[cells] = self._people.rows(first["person_key"]), first["adopted_at"].dt.epoch("us")
        names = list(dict.fromkeys(["category", *traits]))
        values = read_traits(self._session, "items", names, self._item_rows["item_id"], numbers_only=True)
        items = self._item_rows.with_columns(name=self._cohorts.names(name_column, self._item_rows["item_id"]))
        return Launches(items, values, buyers, times)

    def growth(self, days: list[date]) -> Growth:
        import numpy as np

        rows = self._cohorts.growth()
        cells = self._items.rows(rows["item_key"]).astype(np.int64) * len(days) + rows["period"].to_numpy()
        order = np.argsort(cells)
        gains, times = (
            np.append(0, each.to_numpy()[order]) for each in (rows["customers"], rows["last_at"].dt.epoch())
        )
        return Growth(days, cells[order], gains.cumsum(), times)

    def trial(self, settings: Settings) -> Trial:
        outcome = self._judgement(settings.validate_from, settings.until, settings.success_percent)
        end = settings.validate_from
        training = Training(
            end,
            self._records(end, settings.discovery_percent, settings.discovery_days),
            self._judgement(self._start, end, settings.discovery_percent),
            self._judgement(self._start, end, settings.success_percent),
        )
        return Trial(settings, training, self._measures(end), outcome)

    def _read_judgement(self, start: date, until: date, percent: float) -> Judgement:
        rows = self._cohorts.standings(start, until, percent)
        keys = rows.drop_in_place("item_key")
        return Judgement(**{column.name: self._items.spread(keys, column.to_numpy(), 0) for column in rows})

    def _read_records(self, end: date, percent: float, days: int) -> pl.DataFrame:
        records = self._cohorts.records(self._start, end, percent, days)
        return records.with_columns(person=self._people.rows(records["person_key"])).drop("person_key")

    def _read_measures(self, end: date) -> dict[str, Floats]:
        """The measures behind the groups that do not come from first purchases."""
        from workbench.stats.arrays import round_for_ranking

        session, unwanted = self._session, {GROUPS[group] for group in self._options.without}
        session.depend_on("calls", "edges")
        frames = [] if "spent" in unwanted else [self._spending(end)]
        if _MOBILITY - unwanted and has_calls(session, self._start, end):
            frames.append(mobility_scores(session, self._start, end))
        if _HUBS - unwanted and (hubs := self._hubs(end)) is not None:
            frames.append(hubs)
        return {
            column.name: self._people.spread(frame["person_key"], round_for_ranking(column.to_numpy()), math.nan)
            for frame in frames
            for column in frame.drop("person_key", *unwanted, strict=False)
            if column.count()
        }

    def _spending(self, end: date) -> pl.DataFrame:
        if reduced := reduced_source(self._session, "transactions"):
            raise DataError(
                f"{reduced} is a reduced log, which lacks the amounts that high spenders are found by. "
                "Add --without high_spenders, or import the raw log."
            )
        return period_spending(self._session, self._start, end).select("person_key", spent="spending")

    def _hubs(self, end: date) -> pl.DataFrame | None:
        from workbench.data.networks import choose_network, network_key, network_names

        session, named, names = self._session, self._options.network, network_names(self._session)
        if named is None and has_calls(session, self._start, end):
            return hubs_by_calls(session, self._start, end)
        if named is None and len(names) != 1:
            if names:
                self.notes.append("Hubs were not tried, since there are several networks and none was named.")
            elif has_rows(session, "calls"):
                self.notes.append("Hubs and mobility were not tried, since no call falls in the training period.")
            return None
        network = choose_network(session, named)
        if named is None and (reduced := reduced_source(session, "edges")):
            raise DataError(
                f"{reduced} is a reduced log, which lacks the times and places that monthly hubs and mobility are "
                f"found by. Add --network {network} to find hubs in its undated ties, or import the raw calls."
            )
        self.notes.append("Hubs come from undated ties, which flatters them if ties were made after training.")
        return hubs_by_ties(session, network_key(session, network))
