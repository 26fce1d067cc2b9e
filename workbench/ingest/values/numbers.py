"""Numbers as people write them. A column has one decimal mark, which all of its values decide together."""

import re

from workbench.errors import Fix
from workbench.ingest.job import Job, shown
from workbench.ingest.table import Table

PLAIN = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
# The start of what may be a number or a date, perhaps after a sign or a currency.
FIGURE = re.compile(r"(\W*|[A-Z]{3} )\d")
CODES = "USD|EUR|GBP|CHF|JPY|CNY|CAD|AUD|NZD|INR|BRL|MXN|SEK|NOK|DKK|PLN|CZK|ZAR|KRW"
CURRENCY = rf"(?:US|R|C|CA|A|AU|NZ|HK)?\p{{Sc}}|{CODES}|kr\.?|zł|Kč|Fr\."
_SIGNS = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹", "BRL": "R$"}
# Where decimal commas are at home, so that 1.234 may be a whole number.
DOUBTFUL_DELIMITERS = (";", "\t")
_SPACES = r"\s\x{a0}\x{202f}\x{2009}"
_GROUPED_ONCE = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"


def _pattern(mark: str, grouping: str) -> str:
    """Groups are of three digits, or of two and then three as in India."""
    whole = rf"\d+|[1-9]\d{{0,2}}([{grouping} ]\d{{3}})+|[1-9]\d?([{grouping}]\d\d)+[{grouping}]\d{{3}}"
    return rf"[-+]?(({whole})([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?"


_PATTERNS = {"point": _pattern(".", ","), "comma": _pattern(",", ".")}


def _bare(text: str) -> str:
    """Without currency and percent signs, with a space for any neutral group mark and a leading minus for any other."""
    text = f"translate({text}, '０１２３４５６７８９．，－', '0123456789.,-')"
    for pattern, replacement in (
        (f"[{_SPACES}]*({CURRENCY}|%$)[{_SPACES}]*", ""),
        (f"[{_SPACES}''’]+", " "),
        (r"^(?:\( ?(.*?) ?\)|[−–-] ?(.*)|(.*\d)-)$", r"-\1\2\3"),
        ("^ ", ""),
    ):
        text = f"regexp_replace({text}, '{pattern}', '{replacement}', 'g')"
    return text


def is_number(text: str) -> str:
    """SQL for whether the text is a number, with either decimal mark."""
    return f"regexp_full_match({_bare(text)}, '{_PATTERNS['point']}|{_PATTERNS['comma']}')"


def plain_number(text: str, table: Table) -> str:
    """SQL for the text where a cast reads it rightly or not at all, else null."""
    # A cast would also take `inf`, `1_000` and `1e2.5`. Ruling those out is quicker than the match.
    is_odd = " OR ".join(f"contains({text}, '{mark}')" for mark in "_eE")
    is_usual = f"{text} >= '0' AND {text} < ':' AND NOT ({is_odd})"
    condition = f"CASE WHEN {is_usual} THEN true ELSE regexp_full_match({text}, '{PLAIN}') END"
    if table.delimiter in DOUBTFUL_DELIMITERS:
        condition += f" AND NOT regexp_full_match({text}, '{_GROUPED_ONCE}')"
    return f"CASE WHEN {condition} THEN {text} END"


def written_number(text: str, mark: str) -> str:
    """SQL for the number as plain text, or null where it is none."""
    grouping, decimal = (",", ".") if mark == "point" else (".", ",")
    digits = f"translate(bare, '{decimal}{grouping} ', '.') || if(suffix({text}, '%'), 'e-2', '')"
    checked = f"CASE WHEN regexp_full_match(bare, '{_PATTERNS[mark]}') THEN {digits} END"
    return f"list_transform([{_bare(text)}], lambda bare: {checked})[1]"


def decimal_mark(job: Job, table: Table, index: int) -> str:
    """`point` or `comma`, as the column's values show. Stops where they do not."""
    if index in table.computed or index in table.types:
        return "point"
    if job.request.decimal:
        return job.request.decimal
    points, commas, unclear, currencies = _evidence(job, table, [index])
    if len(currencies) > 1:
        raise job.error(
            f"the column {table.name(index)} mixes the currencies {' and '.join(currencies)}. "
            + job.fix("Convert them to one, or pick one with --where.", "Convert them to one.")
        )
    if unclear and not points and not commas:
        if table.delimiter in (",", None):
            points = 1
        else:
            points, commas, _, _ = _evidence(job, table, [i for i in range(len(table.columns)) if i not in table.types])
        if table.delimiter != ";" and "." in unclear and not commas:
            points = 1
        if bool(points) == bool(commas):
            raise job.error(
                f"{shown(unclear)} in the column {table.name(index)} may hold a decimal mark or a thousands separator. "
                + job.fix(
                    "Say which mark is decimal, with --decimal point or --decimal comma.",
                    "Write it with another number of decimals, or with no separator.",
                ),
                fixes=[Fix(f"The decimal mark is a {mark}", decimal=mark) for mark in _PATTERNS],
            )
    mark = "comma" if commas > points else "point"
    if mark == "comma" or (unclear and "," in unclear):
        job.note(f"In {table.name(index)}, a comma {'is the decimal mark' if mark == 'comma' else 'parts thousands'}.")
    return mark


def _evidence(job: Job, table: Table, indexes: list[int]) -> tuple[int, int, str | None, list[str]]:
    """How many values fit only a point and only a comma, one that fits both with two meanings, and the currencies."""
    point, comma = (f"regexp_full_match(bare, '{pattern}')" for pattern in _PATTERNS.values())
    [(points, commas, unclear, currencies)] = job.session.rows(
        f"""SELECT count(*) FILTER ({point} AND NOT {comma}), count(*) FILTER ({comma} AND NOT {point}),
            max(text) FILTER (regexp_full_match(bare, '{_GROUPED_ONCE}')),
            list(DISTINCT currency) FILTER (currency <> '' AND ({point} OR {comma}))
        FROM (
            SELECT text, {_bare("text")} AS bare, regexp_extract(text, '{CURRENCY}') AS currency
            FROM (SELECT DISTINCT unnest([{", ".join(map(table.text, indexes))}]) AS text FROM ({table.sql()}))
        )"""
    )
    return points, commas, unclear, sorted({_SIGNS.get(name, name) for name in currencies or ()})
