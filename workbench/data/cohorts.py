"""New items in their cohorts, with their first customers and those customers' records."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from datetime import date, timedelta
from functools import cache
from typing import TYPE_CHECKING

from workbench.errors import UsageError
from workbench.store.quoting import identifier, literal
from workbench.store.session import Session

if TYPE_CHECKING:
    import polars as pl

MOST_SEGMENTS = 100


class Cohorts:
    """Judges items in temporary tables, each made once however often it is asked for.

    A segment is the items with one value in the column `by`. Making the tables needs no library but DuckDB.
    """

    def __init__(self, session: Session, by: str | None, min_customers: int, tail_months: int) -> None:
        self._session, self._by = session, by
        self._min_customers, self._tail_months = min_customers, tail_months
        self.judge, self._counts = cache(self._judge), cache(self._count)
        self.segments = self._list_segments()

    def find_first_customers(self, most: int, born_from: date, until: date) -> None:
        """Make the table that `first_customers` reads."""
        sql = f"CREATE TEMP TABLE first_customers AS FROM store.earliest_customers({most:d}, ?, ?)"
        self._session.execute(sql, [born_from, until])

    def first_customers(self) -> pl.DataFrame:
        """item_key, position, person_key and adopted_at."""
        return self._session.frame("FROM first_customers")

    def count_growth(self, days: Sequence[date], born_from: date, months: int) -> None:
        """Make the table that `growth` reads, over each item's first `months`. The last of the sorted days ends it."""
        calendar = (born_from + timedelta(days=day) for day in range((days[-1] - born_from).days))
        periods = ",".join(str(bisect_right(days, day)) for day in calendar)
        self._session.execute(
            f"""CREATE TEMP TABLE item_growth AS
            WITH launches AS (
                SELECT item_key, least(born_at + to_months({months:d}), $until::TIMESTAMP) AS followed_until
                FROM {self._counts(days[-1])} WHERE born_at >= $start
            )
            SELECT
                item_key, ([{periods}]::SMALLINT[])[adopted_at::DATE - $start + 1] AS period,
                count(*) AS customers, max(adopted_at) AS last_at
            FROM store.adoptions JOIN launches USING (item_key)
            WHERE adopted_at >= $start AND adopted_at < followed_until
            GROUP BY ALL""",
            {"start": born_from, "until": days[-1]},
        )

    def growth(self) -> pl.DataFrame:
        """item_key, period, the customers gained in it, and last_at. Period n ends as the nth day, from 0, begins."""
        return self._session.frame("FROM item_growth")

    def items(self, start: date, until: date, percent: float) -> pl.DataFrame:
        """The items born since `start`, in the order of their ids."""
        return self._session.frame(
            f"""SELECT item_key, item_id, category, born_at, customers, segment
            FROM {self.judge(start, until, percent)} WHERE born_at >= ? ORDER BY item_id""",
            [start],
        )

    def names(self, column: str | None, item_ids: pl.Series) -> pl.Series:
        """These items' values in a column, as text. All null without one."""
        sql = f"SELECT item_id, {identifier(column) if column else 'NULL'}::VARCHAR AS name FROM items"
        return item_ids.to_frame().join(self._session.frame(sql), "item_id", "left", maintain_order="left")["name"]

    def standings(self, start: date, until: date, percent: float) -> pl.DataFrame:
        """How each new item stood at `until`, where success is the top `percent` of a cohort."""
        return self._session.frame(
            f"""SELECT item_key, is_new, is_counted, is_success, customers, coalesce(cohort_size, 0) AS cohort_size,
                dense_rank() OVER (ORDER BY item_group, category, cohort_month) AS cohort
            FROM {self.judge(start, until, percent)} WHERE is_new"""
        )

    def records(self, start: date, until: date, percent: float, discovery_days: int) -> pl.DataFrame:
        """segment, person_key, visited and discoveries, as in the macro `surprisal_inputs`."""
        return self._session.frame(
            f"FROM store.surprisal_inputs('{self.judge(start, until, percent)}', {len(self.segments)}, ?, ?, ?, ?)",
            [start, until, discovery_days, self._tail_months],
        )

    def _list_segments(self) -> list[str | None]:
        if self._by is None:
            return [None]
        self._session.execute(
            f"""CREATE TEMP TABLE item_segments AS
            SELECT item_group, (row_number() OVER (ORDER BY item_group) - 1)::INTEGER AS segment
            FROM (SELECT DISTINCT {identifier(self._by)}::VARCHAR AS item_group FROM items)"""
        )
        segments = self._session.column("SELECT coalesce(item_group, '(blank)') FROM item_segments ORDER BY segment")
        if len(segments) > MOST_SEGMENTS:
            raise UsageError(
                f"The column {self._by!r} has {len(segments):,} values, and --by takes at most {MOST_SEGMENTS}. "
                "Choose a coarser column."
            )
        return segments

    def _count(self, until: date) -> str:
        name = f"item_counts_{until.toordinal()}"
        self._session.execute(f"CREATE TEMP TABLE {name} AS FROM store.item_customers(?)", [until])
        return name

    def _judge(self, start: date, until: date, percent: float) -> str:
        name = f"judged_items_{self.judge.cache_info().misses}"
        segment = "SELECT segment FROM item_segments WHERE item_group IS NOT DISTINCT FROM cohorts.item_group"
        self._session.execute(
            f"""CREATE TEMP TABLE {name} AS SELECT *, ({segment if self._by else 0}) AS segment
            FROM store.item_cohorts('{self._counts(until)}', ?, ?, ?, ?, ?, {literal(self._by or "category")})
                AS cohorts""",
            [start, until, percent, self._min_customers, self._tail_months],
        )
        return name


def new_item_adoptions(
    session: Session, start: date, until: date, step_days: int, random_seed: int
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The items born in a period, and their adopters in each step.

    The items have item_id, their day of birth from `start`, and their lot in a random order, from 1. The counts have
    the item's place among them, step and adopters.
    """
    session.execute(
        """CREATE TEMP TABLE new_items AS
        SELECT item_key, item_id, born_at, row_number() OVER (ORDER BY md5($seed || ' ' || item_id), item_id) AS lot
        FROM store.item_customers($until) JOIN store.items USING (item_key)
        WHERE born_at >= $start""",
        {"start": start, "until": until, "seed": str(random_seed)},
    )
    items = session.frame(
        "SELECT item_id, lot, epoch(born_at - ?::TIMESTAMP) / 86400 AS day FROM new_items ORDER BY item_id", [start]
    )
    return items, session.frame(
        """SELECT place, step, adopters FROM store.adoption_steps('new_items', ?, ?, ?)
        JOIN (SELECT item_key, row_number() OVER (ORDER BY item_id) - 1 AS place FROM new_items) USING (item_key)""",
        [start, until, step_days],
    )
