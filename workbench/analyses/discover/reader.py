"""Turns the table macros' rows into arrays. Everything that touches each purchase happens in SQL."""

from collections.abc import Callable
from datetime import date
from functools import cache

import numpy as np
import polars as pl

from workbench.analyses.discover.columns import select_traits
from workbench.analyses.discover.inputs import NEVER, Judgement, Launches, Training, Trial
from workbench.analyses.discover.measures import read_measures
from workbench.analyses.discover.settings import Settings
from workbench.analyses.discover.staging import Staging
from workbench.stats.arrays import Floats, Integers, settled
from workbench.store.traits import trait_types


def _numbering(keys: pl.Series) -> Callable[[pl.Series], Integers]:
    """Turns keys into their places in `keys`."""
    places = np.zeros(int(keys.to_numpy().max(initial=0)) + 1, np.int32)
    places[keys.to_numpy()] = np.arange(len(keys))
    return lambda asked: places[asked.to_numpy()]


class Reader:
    """Each query runs once, however many of a sweep's trials need it."""

    def __init__(self, staging: Staging) -> None:
        session = self.session = staging.session
        self.options, self.settings = staging.options, staging.settings
        self.notes: list[str] = []
        self._cohorts, self._width, self._segments = staging.cohorts, staging.width, len(staging.segments)
        self._records, self._measures = cache(self._read_records), cache(self._read_measures)
        self._judgement = cache(self._read_judgement)

        names = list(trait_types(session, "people"))
        people = session.frame(
            f"""SELECT * EXCLUDE (_key)
            FROM store.people LEFT JOIN {select_traits(session, "people", names)} ON _key = person_key
            ORDER BY person_id"""
        ).rechunk()
        self._person = _numbering(people.drop_in_place("person_key"))
        self.person_ids = people.drop_in_place("person_id")
        self.people_traits = dict(zip(names, people, strict=True))

        names = list(dict.fromkeys(["category", *self.options.traits]))
        items = session.frame(
            f"""SELECT item_key, item_id, category, born_at, customers, segment, traits.* EXCLUDE (_key)
            FROM {staging.launches} AS cohorts
            LEFT JOIN {select_traits(session, "items", names)} AS traits ON _key = item_key
            WHERE born_at >= ? ORDER BY item_id""",
            [self.settings.train_from],
        )
        self._item = _numbering(items.drop_in_place("item_key"))
        self._items, self._traits = items[:, :5], dict(zip(names, items[:, 5:], strict=True))

    def launches(self) -> Launches:
        earliest = self.session.frame("FROM discover_earliest")
        cells = self._item(earliest["item_key"]), earliest["position"].to_numpy() - 1
        buyers = np.full((self._items.height, self._width), -1, np.int32)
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
            f"FROM store.surprisal_inputs('{self._cohorts(start, end, percent)}', {self._segments:d}, ?, ?, ?, ?)",
            [start, end, days, self.options.tail_months],
        )
        return records.with_columns(person=self._person(records["person_key"])).drop("person_key")

    def _read_measures(self, end: date) -> dict[str, Floats]:
        frames, notes = read_measures(self.session, self.options, self.settings.train_from, end)
        self.notes += notes
        measures: dict[str, Floats] = {}
        for frame in frames:
            people = self._person(frame.drop_in_place("person_key"))
            for column in frame:
                if column.count():
                    measures[column.name] = np.full(len(self.person_ids), np.nan)
                    measures[column.name][people] = settled(column.to_numpy())
        return measures
