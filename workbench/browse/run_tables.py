"""Tables, views and runs' results as sources of rows to page through."""

from workbench.analyses.registry import find_analysis
from workbench.browse.paging import Source
from workbench.querying.catalog import Entry
from workbench.querying.runs import filled_tables, without_empty_columns
from workbench.store.database import Database
from workbench.store.runs import Run

# Views that only put ids beside the keys of the table of their name.
_ROW_FOR_ROW = ("transactions", "edges", "calls", "adoptions", "contacts")


def rows_of(entry: Entry) -> Source:
    """All the rows of a table or view."""
    # These are joins that would come in no order that a reader could follow.
    order = " ORDER BY 1" if entry.name in ("people", "items") else ""
    count = f"SELECT count(*) FROM store.{entry.name}" if entry.name in _ROW_FOR_ROW else ""
    meanings = {column.name: column.comment for column in entry.columns if column.comment}
    return Source(f"FROM {entry.quoted}{order}", is_stored=True, count_sql=count, meanings=meanings)


def tables_of(database: Database, run: Run) -> tuple[dict[str, Source], str]:
    """The run's tables that have rows, and the name of its headline table."""
    analysis = find_analysis(run.command)
    with database.read() as session:
        filled = filled_tables(session, run) or {run.headline: analysis.table(run.headline).select(run.run_id)}
        selects = {name: without_empty_columns(session, select) for name, select in filled.items()}
    meanings = {table.name: {column.name: column.help for column in table.columns} for table in analysis.tables}
    sources = {name: Source(select, is_stored=True, meanings=meanings[name]) for name, select in selects.items()}
    return sources, run.headline
