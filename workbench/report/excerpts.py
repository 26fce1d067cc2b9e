"""Takes rows and text from the file for a report, without local paths."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from uuid import uuid4

from workbench import words
from workbench.privacy import report_privacy as privacy
from workbench.privacy.rule import Rule
from workbench.render.cells import headings_of, text_batches
from workbench.render.report import Excerpt
from workbench.store.quoting import identifier, literal
from workbench.store.session import Bindings, Session

_MAY_HOLD_PATHS = {"varchar", "list", "array", "struct", "map", "union", "enum", "variant"}


@dataclass
class Excerpts:
    """Reads for one report, during one visit."""

    session: Session
    database_path: Path
    # None where people were asked for.
    rule: Rule | None
    # Most sections name the same files.
    _safe: dict[str, str] = field(default_factory=dict)

    def of(self, name: str, select: str, rows: int, bindings: Bindings = None) -> Excerpt:
        """The rows are copied first, so that what is checked for people is exactly what is written."""
        kept = f"excerpt_{uuid4().hex}"
        self.session.execute(f"CREATE TEMP TABLE {kept} AS FROM ({select}\n) LIMIT {rows + 1:d}", bindings)
        shape = self.session.connection.sql(f"FROM {kept}")
        columns = (
            f"{self._cut_paths(column + '::VARCHAR')} AS {column}" if type_.id in _MAY_HOLD_PATHS else column
            for column, type_ in zip(map(identifier, shape.columns), shape.types, strict=True)
        )
        select = f"SELECT {', '.join(columns)} FROM {kept} LIMIT {rows:d}"
        cells = [row for batch in text_batches(self.session, select, None) for row in batch]
        has_more = self.session.value(f"SELECT count(*) FROM {kept}") > rows
        return Excerpt(name, name, headings_of(self.session, select, None), cells, has_more, select)

    @cached_property
    def is_synthetic(self) -> bool:
        """Whether the file holds generated data."""
        return bool(self.session.value("SELECT bool_or(is_synthetic) FROM store.imports"))

    @cached_property
    def _folders(self) -> str:
        return privacy.folders_pattern(self.session, self.database_path)

    def _cut_paths(self, text_sql: str) -> str:
        return rf"regexp_replace({text_sql}, {literal(self._folders)}, '\1', 'g')"

    def without_paths(self, text: str) -> str:
        """With files by their name alone."""
        return words.printable(self.session.value(f"SELECT {self._cut_paths('?')}", [text]))

    def safe(self, text: str) -> str:
        """Without paths and, unless they were asked for, without people."""
        if text not in self._safe:
            cut = self.without_paths(text)
            self._safe[text] = privacy.without_people(self.rule, cut) if self.rule else cut
        return self._safe[text]
