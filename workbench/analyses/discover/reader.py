"""Turns the table macros' rows into arrays. Everything that touches each purchase happens in SQL."""

from collections.abc import Callable
from datetime import date
from functools import cache

import numpy as np
import polars as pl

from workbench.analyses.discover.columns import select_traits
from workbench.analyses.discover.declaration import Options
from workbench.analyses.discover.inputs import NEVER, Judgement, Launches, Training, Trial
from workbench.analyses.discover.measures import read_measures
from workbench.analyses.discover.settings import WINDOWS, Settings
from workbench.errors import UsageError
from workbench.stats.arrays import Floats, Integers, settled
from workbench.store.quoting import identifier, literal
from workbench.store.session import Session
from workbench.store.traits import trait_types

MOST_SEGMENTS = 100


def _numbering(keys: pl.Series) -> Callable[[pl.Series], Integers]:
    """Turns keys into their places in `keys`."""
    places = np.zeros(int(keys.to_numpy().max(initial=0)) + 1, np.int32)
    places[keys.to_numpy()] = np.arange(len(keys))
    return lambda asked: places[asked.to_numpy()]


class Reader:
    """Each query runs once, however many of a sweep's trials need it."""

    def __init__(self, session: Session, options: Options, settings: Settings) -> None:
        self.session, self.options, self.settings = session, options, settings
        self.notes: list[str] = []
        self._counts, self._cohorts = cache(self._count), cache(self._rank)
        self._records, self._measures = cache(self._read_records), cache(self._read_measures)
        self._judgement = cache(self._read_judgement)
        self.segments = self._list_segments()

        names = list(trait_types(session, "people"))
        people = session.frame(
            f"""SELECT * EXCLUDE (_key)
            FROM store.people LEFT JOIN {select_traits(session, "people", names)} ON _key = person_key
            ORDER BY person_id"""
        ).rechunk()
        self._person = _numbering(people.drop_in_place("person_key"))
        self.person_ids = people.drop_in_place("person_id")
        self.people_traits = dict(zip(names, people, strict=True))

        names = list(dict.fromkeys(["category", *options.traits]))
        items = session.frame(
            f"""SELECT item_key, item_id, category, born_at, customers, segment, traits.* EXCLUDE (_key)
            FROM {self._cohorts(settings.train_from, settings.until, settings.success_percent)} AS cohorts
            LEFT JOIN {select_traits(session, "items", names)} AS traits ON _key = item_key
            WHERE born_at >= ? ORDER BY item_id""",
            [settings.train_from],
        )
        self._item = _numbering(items.drop_in_place("item_key"))
        self._items, self._traits = items[:, :5], dict(zip(names, items[:, 5:], strict=True))

    def launches(self) -> Launches:
        width = max(WINDOWS[-1], self.options.earliest)
        earliest = self.session.frame(
            f"FROM store.earliest_customers({width:d}, ?, ?)", [self.settings.train_from, self.settings.until]
        )
        cells = self._item(earliest["item_key"]), earliest["position"].to_numpy() - 1
        buyers = np.full((self._items.height, width), -1, np.int32)
        times = np.full(buyers.shape, NEVER)
        buyers[cells], times[cells] = self._person(earliest["person_key"]), earliest["adopted_at"].dt.epoch("us")
        return Launches(self._items, self._traits, buyers, times)

    def trial(self, settings: Settings) -> Trial:
        outcome = self._judgement(settings.validate_from, settings.until, settings.success_percent)
        training = self.training(settings, settings.validate_from)
        return Trial(settings, training, self._measures(settings.validate_from), outcome)

    def training(self, settings: Settings, end: date) -> Training:
        return Training(
            end,
            self._records(end, settings.discovery_percent, settings.discovery_days),
            self._judgement(settings.train_from, end, settings.discovery_percent),
            self._judgement(settings.train_from, end, settings.success_percent),
        )

    def _list_segments(self) -> list[str | None]:
        by = self.options.by
        if by is None:
            return [None]
        self.session.execute(
            f"""CREATE TEMP TABLE discover_segments AS
            SELECT item_group, (row_number() OVER (ORDER BY item_group) - 1)::INTEGER AS segment
            FROM (
                SELECT DISTINCT traits.{identifier(by)}::VARCHAR AS item_group
                FROM store.items AS known LEFT JOIN store.items_traits AS traits ON traits._key = known.item_key
            )"""
        )
        segments = self.session.column("SELECT coalesce(item_group, '(blank)') FROM discover_segments ORDER BY segment")
        if len(segments) > MOST_SEGMENTS:
            raise UsageError(
                f"The column {by!r} has {len(segments):,} values, and --by takes at most {MOST_SEGMENTS}. "
                "Choose a coarser column."
            )
        return segments

    def _count(self, until: date) -> str:
        name = f"discover_counts_{until.toordinal()}"
        self.session.execute(f"CREATE TEMP TABLE {name} AS FROM store.item_customers(?)", [until])
        return name

    def _rank(self, start: date, until: date, percent: float) -> str:
        options = self.options
        name = f"discover_cohorts_{self._cohorts.cache_info().misses}"
        segment = "SELECT segment FROM discover_segments WHERE item_group IS NOT DISTINCT FROM cohorts.item_group"
        self.session.execute(
            f"""CREATE TEMP TABLE {name} AS SELECT *, ({segment if options.by else 0}) AS segment
            FROM store.item_cohorts('{self._counts(until)}', ?, ?, ?, ?, ?, {literal(options.by or "category")})
                AS cohorts""",
            [start, until, percent, options.min_customers, options.tail_months],
        )
        return name

    def _read_judgement(self, start: date, until: date, percent: float) -> Judgement:
        rows = self.session.frame(
            f"""SELECT item_key, is_new, is_counted, is_success, customers, coalesce(cohort_size, 0) AS cohort_size,
                dense_rank() OVER (ORDER BY item_group, category, cohort_month) AS cohort
            FROM {self._cohorts(start, until, percent)} WHERE is_new"""
        )
        places, columns = self._item(rows.drop_in_place("item_key")), {}
        for column in rows:
            columns[column.name] = np.zeros(self._items.height, column.to_numpy().dtype)
            columns[column.name][places] = column.to_numpy()
        return Judgement(**columns)

    def _read_records(self, end: date, percent: float, days: int) -> pl.DataFrame:
        start = self.settings.train_from
        records = self.session.frame(
            f"FROM store.surprisal_inputs('{self._cohorts(start, end, percent)}', ?, ?, ?, ?)",
            [start, end, days, self.options.tail_months],
        )
        return records.with_columns(person=self._person(records["person_key"])).drop("person_key")

    def _read_measures(self, end: date) -> dict[str, Floats]:
        frames, note = read_measures(self.session, self.options.network, self.settings.train_from, end)
        self.notes += [note] if note else []
        measures: dict[str, Floats] = {}
        for frame in frames:
            people = self._person(frame.drop_in_place("person_key"))
            for column in frame:
                if column.count():
                    measures[column.name] = np.full(len(self.person_ids), np.nan)
                    measures[column.name][people] = settled(column.to_numpy())
        return measures
