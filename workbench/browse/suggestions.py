"""What the file offers to someone who is filling in a form or writing SQL."""

import re
from collections.abc import Mapping

from workbench.analyses.declaration import Analysis
from workbench.store.database import Database
from workbench.store.tokens import tokens_of

MOST_VALUES = 5_000


def narrowing_values(analysis: Analysis, given: Mapping[str, object]) -> dict[str, object]:
    """Of the values given, those on which another parameter's suggestions depend."""
    return {name: given.get(name) for each in analysis.parameters for name in _named_in(each.suggestions or "")}


def _named_in(sql: str) -> list[str]:
    return re.findall(r"\$(\w+)", sql)


def parameter_values(database: Database, analysis: Analysis, given: Mapping[str, object]) -> dict[str, list[str]]:
    """The values on offer, for each parameter that declares where to find them."""
    with database.read() as session:
        return {
            parameter.name: session.column(
                f"""SELECT #1::VARCHAR FROM ({parameter.suggestions})
                WHERE #1 IS NOT NULL ORDER BY 1 LIMIT {MOST_VALUES}""",
                {name: given.get(name) for name in _named_in(parameter.suggestions)},
            )
            for parameter in analysis.parameters
            if parameter.suggestions
        }


def statement_at(sql: str, offset: int) -> str:
    """Of the statements in an editor, the last that starts at or before the cursor, or else the first."""
    spans: list[list[int]] = []
    is_open = False
    for token in tokens_of(sql):
        if token.text != ";":
            spans += [] if is_open else [[token.start, 0]]
            spans[-1][1] = token.start + len(token.text)
        is_open = token.text != ";"
    start, end = next((span for span in reversed(spans) if span[0] <= offset), spans[0] if spans else (0, len(sql)))
    # The first keeps the comments above it, which describe a view and give parameters their defaults.
    return sql[0 if spans and start == spans[0][0] else start : end].strip()
