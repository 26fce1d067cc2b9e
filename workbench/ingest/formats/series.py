"""The layouts of time series: a column per term, as from Google Trends and FRED, and CDC's years and weeks."""

import re
from collections import Counter
from dataclasses import replace

from workbench.ingest.job import Job, some
from workbench.ingest.kinds import plain_name
from workbench.ingest.matching import find_fields, other_columns
from workbench.ingest.table import Table, cell
from workbench.store.quoting import literal

_TRENDS_COLUMN = re.compile(r"(.+?)\s*[:：]\s*[(（](.+)[)）]")
_DATE = r"\d[-/. ]+\d|\d{4}[-/ ]?[QMW]\d|[a-z][- ]\d\d"


def arrange_series(job: Job, table: Table) -> Table:
    """The table with a row per value."""
    is_search = job.kind.has_free_terms
    time, value = ("occurred_at", "volume") if is_search else ("period", "value")
    table, is_chosen = _with_weeks(job, table, time), value in table.fields
    if job.request.columns:
        picked = other_columns(job, table, dict(table.fields), _terms(table))
    else:
        picked = [index for index, name in enumerate(table.columns) if _TRENDS_COLUMN.fullmatch(name)]
    # Any word may be a term, so a picked column is no field, whatever its name.
    found = find_fields(job, replace(table, computed=table.computed | set(picked)))
    if picked and not is_chosen:
        found.pop(value, None)
    # The first column may hold the dates under a name in any language.
    if time not in found and 0 not in found.values() and _is_mostly(job, table, 0, _DATE):
        found[time] = 0
    table = replace(table, fields=found)
    others = [index for index in other_columns(job, table, found, _terms(table)) if index not in table.used]
    # pytrends adds a column that marks an unfinished period.
    others = [index for index in others if table.columns[index] != "isPartial"]
    is_named = is_search and bool({"query", "url", "item_id"} & found.keys())
    if value in found and is_search and not is_named:
        if is_chosen or not others or not all(_is_mostly(job, table, index, r"^[-<\d]") for index in others):
            return table.with_column(repr(job.name), literal(job.name), for_field="query")
        # Among other terms, `interest` or `views` is one more.
        others = sorted([*others, found.pop(value)])
    if time not in found or value in found or not others or (is_named and not job.request.columns):
        return table
    if len(others) == 1 and (not is_search or "query" in found):
        return replace(table, fields={**found, value: others[0]})
    if not is_search and not job.request.columns:
        raise job.error(
            f"the value could be any of {some([table.name(index) for index in others])}. "
            "Choose with --columns: each column that you name becomes a series."
        )
    return _unpivoted(job, table, others, *(("query", "volume") if is_search else ("series", "value")))


def _terms(table: Table) -> list[str]:
    return [found[1] if (found := _TRENDS_COLUMN.fullmatch(name)) else name for name in table.columns]


def _is_mostly(job: Job, table: Table, index: int, pattern: str) -> bool:
    values = job.session.column(f"SELECT {table.text(index)} FROM ({table.sql()}) LIMIT 20")
    return sum(bool(re.search(pattern, text or "")) for text in values) * 2 > len(values)


def _with_weeks(job: Job, table: Table, time: str) -> Table:
    """CDC's weeks begin on Sunday, and the first of a year is the one that holds 4 January."""
    names = [plain_name(name) for name in table.columns]
    if time in table.fields or not {"year", "week"} <= set(names) or not any("ili" in name for name in names):
        return table
    year, week = (table.text(names.index(name)) for name in ("year", "week"))
    fourth = f"try_cast({year} || '-01-04' AS DATE)"
    start = f"{fourth} + (try_cast({week} AS TINYINT)::INTEGER * 7 - 7 - dayofweek({fourth}))::INTEGER"
    value = f"if(year({start} + 3) = year({fourth}), ({start})::VARCHAR, concat('week ', {week}, ' of ', {year}))"
    table = table.with_column("YEAR and WEEK", value, for_field=time)
    table = replace(table, used=table.used | {names.index("year"), names.index("week")})
    if "region" in names and "item_id" not in table.fields:
        region = table.text(names.index("region"))
        if job.session.value(f"SELECT count(nullif({region}, 'X')) FROM ({table.sql()})"):
            table = replace(table, fields={**table.fields, "item_id": names.index("region")})
    return table


def _unpivoted(job: Job, table: Table, indexes: list[int], label: str, value: str) -> Table:
    terms = _terms(table)
    copies = Counter(terms[index] for index in indexes)
    regions: dict[str, str | None] = {}
    for index in indexes:
        region = found[2] if (found := _TRENDS_COLUMN.fullmatch(table.columns[index])) else None
        name = f"{terms[index]} ({region})" if region and copies[terms[index]] > 1 else terms[index]
        if label == "series" and job.request.name:
            name = f"{job.name}_{name}"
        if name in regions:
            raise job.error(f"two columns are called {table.name(index)!r}. Rename one.")
        regions[name] = region
    labels, width = list(regions), len(table.columns)
    hidden = ", ".join(f"NULL AS {cell(index)}" for index in indexes)
    source = f"""SELECT * REPLACE ({hidden}), unnest([{", ".join(map(literal, labels))}]) AS {cell(width)},
        unnest([{", ".join(map(table.text, indexes))}]) AS {cell(width + 1)} FROM ({table.sql(numbered=True)})"""
    return replace(
        table.stating(terms=regions),
        columns=(*table.columns, "the columns' names", some(labels, 5)),
        types={**table.types, **dict.fromkeys(indexes, "INTEGER")},
        source=source,
        steps=(),
        is_numbered=True,
        fields={**table.fields, label: width, value: width + 1},
        used=table.used | set(indexes),
        origins={width + 1: width},
    )
