"""The layouts of time series: a column per term, as from Google Trends and FRED, and those of statistical offices."""

import re
from collections import Counter
from dataclasses import replace

from workbench.errors import Fix
from workbench.ingest.formats import wide
from workbench.ingest.job import Job, shown, some
from workbench.ingest.kinds import plain_name
from workbench.ingest.matching import choice_of_columns, find_fields, other_columns
from workbench.ingest.table import Table
from workbench.ingest.values.periods import LENGTHS
from workbench.store.quoting import literal

_TRENDS_COLUMN = re.compile(r"(.+?)\s*[:：]\s*[(（](.+)[)）]")
_DATE = r"\d[-/. ]+\d|\d{4}[-/ ]?[QMW]\d|[a-z][- ]\d\d"
_PERIOD_NAMES = (*LENGTHS.values(), r"\d{4}-(\d\d-\d\d|W\d\d)|\d\d?[/.]\d\d?[/.]\d{2,4}")
_SINGLE_SEARCHES = Fix("Each row is one search", set={"volume": "1", "frequency": "event"})
# Plain names of columns that say what a figure is about.
_SUBJECT = re.compile(
    "(product|article|brand|title|film|movie|song|game|book|store|shop|branch|region|country|state|city|location|geo)"
    "(id|name|code|title)?|name|id"
)
_NUMBER = r"^[-<]?\s?[\d.,]+$"


def arrange_series(job: Job, table: Table) -> Table:
    """The table with a row per value."""
    is_search = job.kind.has_free_terms
    time, value = ("occurred_at", "volume") if is_search else ("period", "value")
    table = _as_published(job, table, time, value)
    is_chosen = value in table.fields
    if job.request.columns:
        picked = other_columns(job, table, dict(table.fields), _terms(table))
    else:
        picked = [index for index, name in enumerate(table.columns) if _TRENDS_COLUMN.fullmatch(name)]
    # Any word may be a term, so a picked column is no field, whatever its name.
    found = find_fields(job, replace(table, computed=table.computed | set(picked)))
    if picked and not is_chosen:
        found.pop(value, None)
    if time not in found:
        _refuse_periods_as_columns(job, table)
    # The first column may hold the dates under a name in any language.
    if time not in found and 0 not in found.values() and _is_mostly(job, table, 0, _DATE):
        found[time] = 0
    table = replace(table, fields=found)
    others = [index for index in other_columns(job, table, found, _terms(table)) if index not in table.used]
    if job.request.wide:
        return _with_row_names(job, table, others)
    if is_search and not is_chosen and not job.request.columns:
        _refuse_other_measures(job, table, others)
    is_named = is_search and bool({"query", "url", "item_id"} & found.keys())
    if value in found and is_search and not is_named:
        if is_chosen or not others or not all(_is_mostly(job, table, index, r"^[-<\d]") for index in others):
            return _named_by_file(job, table, others)
        # Among other terms, `interest` or `views` is one more.
        others = sorted([*others, found.pop(value)])
    if value in found and not is_search:
        _refuse_several_subjects(job, table, others)
    if time not in found or value in found or not others:
        return table
    if is_named and not picked and not (others := _volumes_beside_a_name(job, table, others)):
        return table
    if len(others) == 1 and (not is_search or "query" in found):
        return replace(table, fields={**found, value: others[0]})
    if "query" in found or not (is_search or job.request.columns):
        fix = "--map volume=COLUMN." if is_search else "--columns: each column that you name becomes a series."
        names = [table.name(index) for index in others]
        figures = [table.name(index) for index in others if _is_mostly(job, table, index, _NUMBER)]
        fixes = choice_of_columns(value, figures)
        if len(figures) > 1 and not is_search:
            fixes.insert(0, Fix("Each is a series", columns=figures))
        raise job.error(f"the value could be any of {some(names)}. Choose with {fix}", fixes=fixes)
    return _unpivoted(job, table, others, *(("query", "volume") if is_search else ("series", "value")))


def _as_published(job: Job, table: Table, time: str, value: str) -> Table:
    """Settle what a publisher's own layout says: SDMX's, Eurostat's, Google Analytics' and the CDC's."""
    names, fields = [plain_name(name) for name in table.columns], dict(table.fields)
    if {"TIME_PERIOD", "OBS_VALUE"} <= set(table.columns):
        fields = {time: table.columns.index("TIME_PERIOD"), value: table.columns.index("OBS_VALUE")} | fields
    if {"weightedili", "unweightedili"} <= set(names) and value not in fields and not job.request.columns:
        weighted = table.text(names.index("weightedili"))
        if not job.session.value(f"SELECT count(nullif({weighted}, 'X')) FROM ({table.sql()})"):
            fields[value] = names.index("unweightedili")
            job.note("States have no weighted ILI, so the value is the unweighted one.")
    table = replace(table, fields=fields)
    if job.request.wide and re.search(r"(?i)\\time", table.name(0)):
        # A letter after a figure flags it as provisional, estimated and so on. A colon is no figure.
        figure = rf"nullif(regexp_replace({table.text(fields[value])}, '\s*[a-z@]+$', ''), ':')"
        table = table.with_column("the figures", figure, for_field=value)
        table = replace(table, used=table.used | {fields[value]}, origins={})
    start = re.search(r"Start date: (\d{4})(\d\d)(\d\d)", table.facts.titles)
    if "nthday" in names and start and time not in fields:
        nth = table.text(index := names.index("nthday"))
        day = f"coalesce(try(DATE '{'-'.join(start.groups())}' + {nth}::INTEGER)::VARCHAR, {nth})"
        table = replace(table.with_column("Nth day", day, for_field=time), used=table.used | {index})
    return table


def _refuse_periods_as_columns(job: Job, table: Table) -> None:
    periods = [at for at, name in enumerate(table.columns) if any(re.fullmatch(form, name) for form in _PERIOD_NAMES)]
    if len(periods) < 2:
        return
    mapped = {}
    labels = [at for at, name in enumerate(table.columns) if name and at not in {*periods, *table.computed}]
    if len(labels) > 1:
        is_unique = ", ".join(f"count(DISTINCT {table.text(at)}) = count(*)" for at in labels)
        [answers] = job.session.rows(f"SELECT {is_unique} FROM ({table.sql()})")
        if unique := [at for at, answer in zip(labels, answers, strict=True) if answer]:
            mapped["query" if job.kind.has_free_terms else "item"] = table.name(unique[0])
    raise wide.stop(job, "the periods are columns. To read each cell as a row", wide.span_of(table, periods), **mapped)


def _refuse_other_measures(job: Job, table: Table, others: list[int]) -> None:
    """Figures that are not volumes of searches: Search Console's measures, and the hits that one search found."""
    names = [table.name(index) for index in others]
    if "volume" not in table.fields and {"ctr", "position"} <= set(map(plain_name, names)):
        raise job.error(
            f"{some(names)} are measures, not terms. Name the volume, as in --map volume=Impressions.",
            fixes=choice_of_columns("volume", names),
        )
    volume, time = table.fields.get("volume"), table.fields.get("occurred_at")
    if volume is None or time is None or plain_name(name := table.name(volume)) != "hits":
        return
    if _is_mostly(job, table, time, r":\d\d:(0[1-9]|[1-5]\d)"):
        raise job.error(
            f"each row seems to be one search, so {name} may be what it found. If so, add --set "
            f"volume=1,frequency=event. If it counts searches, add --map volume={name}.",
            fixes=[_SINGLE_SEARCHES, *choice_of_columns("volume", [name])],
        )


def _with_row_names(job: Job, table: Table, others: list[int]) -> Table:
    """Beside the periods, a lone column says what each row is about."""
    if len(others) != 1 or {"query", "url", "item_id", "series"} & table.fields.keys():
        return table
    return replace(table, fields={**table.fields, "query" if job.kind.has_free_terms else "item_id": others[0]})


def _refuse_several_subjects(job: Job, table: Table, others: list[int]) -> None:
    """Films that each opened in another week have one row per period too, and are no single series."""
    if not {"item_id", "series"}.isdisjoint(table.fields):
        return
    for index in others:
        name, text = table.name(index), table.text(index)
        if _SUBJECT.fullmatch(plain_name(name)) and job.session.value(
            f"SELECT min({text}) <> max({text}) FROM ({table.sql()})"
        ):
            raise job.error(
                f"{shown(name)} changes from row to row, so the figures may be about several things. If so, add "
                f"--map 'item={name}'. If they are one series, add --map item=NULL.",
                fixes=[*choice_of_columns("item_id", [name]), Fix("They are one series", map={"item_id": "NULL"})],
            )


def _named_by_file(job: Job, table: Table, others: list[int]) -> Table:
    """Volumes of one term. If a period comes twice, another column must tell the terms apart."""
    if others and "occurred_at" in table.fields:
        times = table.text(table.fields["occurred_at"])
        if job.session.value(f"SELECT count(DISTINCT {times}) < count({times}) FROM ({table.sql()})"):
            raise job.error(
                f"a period has several volumes, and no column names their terms. The others are "
                f"{some([table.name(index) for index in others])}. Name one with --map query=COLUMN, or add them up "
                "under one term with --set query=TERM.",
                fixes=choice_of_columns("query", [table.name(index) for index in others]),
            )
    _refuse_several_subjects(job, table, others)
    return table.with_column(repr(job.name), literal(job.name), for_field="query")


def _volumes_beside_a_name(job: Job, table: Table, others: list[int]) -> list[int]:
    """The columns of volumes, in a table that may also be a raw log, where each row is one search."""
    figures = [index for index in others if _is_mostly(job, table, index, _NUMBER)]
    if not figures or _is_mostly(job, table, table.fields["occurred_at"], r"[1-9]\d?:\d\d|:[1-9]|:0[1-9]|^\d{9}"):
        return []
    names = [table.fields[name] for name in ("query", "url", "item_id") if name in table.fields]
    if figures == others and set(names) <= table.computed:
        return figures
    raise job.error(
        f"no column is called a volume, but {shown(table.name(figures[0]))} may be one. Name it with "
        f"--map 'volume={table.name(figures[0])}'. If each row is one search, add --set volume=1,frequency=event.",
        fixes=[
            *choice_of_columns("volume", [table.name(index) for index in figures]),
            _SINGLE_SEARCHES,
        ],
    )


def _terms(table: Table) -> list[str]:
    return [found[1] if (found := _TRENDS_COLUMN.fullmatch(name)) else name for name in table.columns]


def _is_mostly(job: Job, table: Table, index: int, pattern: str) -> bool:
    values = table.sample(job.session, index)
    return sum(bool(re.search(pattern, text)) for text in values) * 2 > len(values)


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
    labels = dict(zip(indexes, regions, strict=True))
    table = wide.stacked(table.stating(terms=regions), labels, ("the columns' names", some(list(regions), 5)))
    return replace(table, fields={**table.fields, label: len(table.columns) - 2, value: len(table.columns) - 1})
