"""The steps that end in temporary tables. They need no library but DuckDB, so they run while the others load."""

from datetime import date
from functools import cache

from workbench.analyses.discover.declaration import Options
from workbench.analyses.discover.settings import WINDOWS, Settings
from workbench.errors import UsageError
from workbench.store.quoting import identifier, literal
from workbench.store.session import Session

MOST_SEGMENTS = 100


class Staging:
    """Each table is made once, however many of a sweep's trials need it."""

    def __init__(self, session: Session, options: Options, settings: Settings) -> None:
        self.session, self.options, self.settings = session, options, settings
        self.cohorts, self._counts = cache(self._rank), cache(self._count)
        self.segments = self._list_segments()
        self.width = max(WINDOWS[-1], options.earliest)
        session.execute(
            f"CREATE TEMP TABLE discover_earliest AS FROM store.earliest_customers({self.width:d}, ?, ?)",
            [settings.train_from, settings.until],
        )
        self.launches = self.cohorts(settings.train_from, settings.until, settings.success_percent)
        self.cohorts(settings.train_from, settings.validate_from, settings.success_percent)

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
        name = f"discover_cohorts_{self.cohorts.cache_info().misses}"
        segment = "SELECT segment FROM discover_segments WHERE item_group IS NOT DISTINCT FROM cohorts.item_group"
        self.session.execute(
            f"""CREATE TEMP TABLE {name} AS SELECT *, ({segment if options.by else 0}) AS segment
            FROM store.item_cohorts('{self._counts(until)}', ?, ?, ?, ?, ?, {literal(options.by or "category")})
                AS cohorts""",
            [start, until, percent, options.min_customers, options.tail_months],
        )
        return name
