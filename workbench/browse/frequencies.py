"""How often each value of a column occurs, as rows to page through."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from workbench.browse.arrangement import Arrangement, Field
from workbench.browse.paging import Rows, Source, fields_of
from workbench.store.session import Session

_BAR_CELLS = 24


class Frequencies(Rows):
    """Counts the very rows that are shown, even those of a query that would give others if it ran again."""

    def __init__(self, counted: Rows, arrangement: Arrangement, field: Field) -> None:
        self._counted, self._arrangement, self._field = counted, replace(arrangement, sort=None), field
        source = counted.arranged(self._arrangement)
        super().__init__(counted.database, Source(self._select(f"({source.sql}\n)"), source.bindings))
        self._is_whole = True

    @contextmanager
    def visit(self, arrangement: Arrangement, *, in_order: bool = False) -> Iterator[tuple[Session, str]]:
        """A session, and what follows FROM for the counts that pass the filter and the search."""
        self._counted.read_to_end()
        with self._counted.visit(self._arrangement) as (session, relation):
            counts = f"({self._select(relation)})"
            self.fields = self.fields or fields_of(session, counts)
            yield session, self._checked(session, counts, arrangement)

    def _is_unordered(self, session: Session, rows: str) -> bool:
        return False

    def _select(self, relation: str) -> str:
        return f"""SELECT #1 AS {self._field.sql}, #2 AS "rows", 100 * #2 / sum(#2) OVER () AS percent,
                rtrim(bar(#2, 0, max(#2) OVER (), {_BAR_CELLS})) AS bar
            FROM (SELECT {self._field.sql}, count(*) FROM {relation} GROUP BY ALL) ORDER BY 2 DESC, 1"""
