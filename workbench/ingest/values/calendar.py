"""SQL that reads a written date, time of day and zone, once the order of day and month is known."""

from typing import Literal

from workbench.store.quoting import literal

Order = Literal["day", "month", "year"]

# Only abbreviations with one meaning: CST, IST and BST have several.
_OFFSETS = {"Z": 0, "UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9}
_OFFSETS |= {"EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_CLOCK = r"(\d{1,2}):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?(?:([AaPp])\.?[Mm]\.?)?"
_ZONE = rf"(?:(?:GMT|UTC)?([-+])(\d\d?):?(\d\d)?|({'|'.join(_OFFSETS)})|([A-Z][A-Za-z]+/[\w/+-]+))?"
_MOMENT = rf"^(.*?)(?:(?:,? at |,? |T|_){_CLOCK} ?{_ZONE})?$"
_PARTS = ["day", "hour", "minute", "second", "half", "sign", "zone_hours", "zone_minutes", "abbreviation", "place"]

_NAMED = [
    pattern.replace("M", month).replace("Y", year)
    for year in ("%y", "%Y")
    for month in ("%b", "%B")
    for pattern in ("%d M Y", "M %d Y", "M Y")
]
_UNAMBIGUOUS = [*_NAMED, "%Y %b %d", "%Y %B %d", "%Y %b", "%Y %B"]
_NUMERIC = {"day": ["%d %m %y", "%d %m %Y"], "month": ["%m %d %y", "%m %d %Y"], "year": ["%y %m %d"]}


def let(name: str, value: str, body: str) -> str:
    """`body` with `value` computed once: DuckDB shares no subexpression between the branches of a CASE."""
    return f"list_transform([{value}], lambda {name}: {body})[1]"


def week_start(year: str, week: str, system: str) -> str:
    """SQL for a numbered week's first day, or null if the year has no such week.

    ISO's weeks begin on Monday and the CDC's MMWR weeks on Sunday. In both, the first is the one that holds 4 January.
    """
    since_start = "isodow(fourth) - 1" if system == "iso" else "dayofweek(fourth)"
    start = f"fourth + (try_cast({week} AS TINYINT)::INTEGER * 7 - 7 - ({since_start}))::INTEGER"
    checked = let("start", start, "CASE WHEN year(start + 3) = year(fourth) THEN start END")
    return let("fourth", f"try_cast({year} || '-01-04' AS DATE)", checked)


def parts(text: str) -> str:
    """SQL for a struct of the written day, time of day and zone."""
    return rf"regexp_extract(regexp_replace({text}, '[\s\x{{a0}}\x{{202f}}]+', ' ', 'g'), '{_MOMENT}', {_PARTS})"


def day(text: str, order: Order | None) -> str:
    """SQL for the midnight of a date without a time."""
    words = f"lower({text})"
    for pattern, replacement in (
        (r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(\d)(?:st|nd|rd|th)\b| of ", r"\2 "),
        (r"(\d)([a-z])", r"\1 \2"),
        (r"([a-z])(\d)", r"\1 \2"),
        (r"\bsept\b", "sep"),
        (r"[-/., 年月日]+", " "),
    ):
        words = f"regexp_replace({words}, '{pattern}', '{replacement}', 'g')"
    quarter = r"regexp_extract(words, '\d{4}') || ' ' || (regexp_extract(words, 'q (\d)', 1)::INTEGER * 3 - 2)"
    numeric = f"try_strptime(words, {_NUMERIC[order]})" if order else "NULL"
    iso_week = week_start("words[:4]", "words[8:]", "iso")
    return let(
        "words",
        f"trim({words})",
        rf"""CASE
        WHEN regexp_full_match(words, '\d{{4}}( m)? \d\d?( \d\d?)?')
            THEN try_strptime(words, ['%Y %m %d', '%Y %m', '%Y m %m'])
        WHEN regexp_full_match(words, '\d\d? \d\d? (\d\d|\d{{4}})') THEN {numeric}
        WHEN regexp_full_match(words, '\d\d? \d{{4}}') THEN try_strptime(words, '%m %Y')
        WHEN regexp_full_match(words, '\d{{4}} q [1-4]|q [1-4] \d{{4}}') THEN try_strptime({quarter}, '%Y %m')
        WHEN regexp_full_match(words, '\d{{4}} w \d\d?') THEN {iso_week}::TIMESTAMP
        WHEN regexp_full_match(words, '\d{{8}}( t \d{{6}})?') THEN try_strptime(words, ['%Y%m%d', '%Y%m%d t %H%M%S'])
        WHEN regexp_matches(words, '\d\d$|^\d{{4}}') THEN try_strptime(words, {_UNAMBIGUOUS}) END""",
    )


def moment(text: str, order: Order | None, zone: str | None, *, as_written: bool) -> str:
    """SQL for the time in UTC, or on the clock where it was written. `zone` is for times that name none."""
    hour = "CASE WHEN p.half = '' THEN p.hour::INTEGER WHEN p.hour::INTEGER <= 12 THEN p.hour::INTEGER % 12 "
    hour += "+ if(lower(p.half) = 'p', 12, 0) END"
    clock = (
        f"try_cast(({hour}) || ':' || p.minute || ':' || if(p.second = '', '00', replace(p.second, ',', '.')) AS TIME)"
    )
    local = f"{day('p.day', order)} + CASE WHEN p.hour = '' THEN INTERVAL 0 SECOND "
    local += f"ELSE to_microseconds(epoch_us({clock})) END"
    if as_written:
        return let("p", parts(text), local)
    known = " ".join(f"WHEN '{name}' THEN {hours}" for name, hours in _OFFSETS.items())
    in_utc = f"""CASE
        WHEN p.sign <> '' THEN wall - to_minutes(
            (p.sign || '1')::INTEGER * (p.zone_hours::INTEGER * 60 + ('0' || p.zone_minutes)::INTEGER))
        WHEN p.abbreviation <> '' THEN wall - to_hours(CASE p.abbreviation {known} END)
        WHEN p.place <> '' THEN try(timezone(p.place, wall))::TIMESTAMP
        ELSE {from_zone("wall", zone)} END"""
    return let("p", parts(text), let("wall", local, in_utc))


def from_zone(time: str, zone: str | None) -> str:
    """SQL for a zone's local time in UTC."""
    return f"timezone({literal(zone)}, {time})::TIMESTAMP" if zone else time
