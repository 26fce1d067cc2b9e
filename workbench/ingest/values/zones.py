"""What a file says of its time zone, apart from the offsets in its times."""

import re

from workbench.errors import Fix
from workbench.ingest.job import Job, shown
from workbench.ingest.kinds import plain_name
from workbench.ingest.table import Table

_PLACES = {
    "Europe/London": "BST",
    "Europe/Paris": "CET CEST",
    "America/New_York": "ET EST EDT Eastern",
    "America/Chicago": "CT CST CDT Central",
    "America/Denver": "MT MST MDT Mountain",
    "America/Los_Angeles": "PT PST PDT Pacific",
    "America/Halifax": "AST ADT",
    "Asia/Kolkata": "IST",
    "Asia/Tokyo": "JST",
    "Australia/Sydney": "AEST AEDT",
}
_ZONE = re.compile(
    rf"(?<![A-Za-z])({'|'.join(' '.join(_PLACES.values()).split())}|[A-Z]\w+/[A-Z]\w+|(UTC|GMT) ?[-+]\d+)(?![A-Za-z])"
)
_BARE_CLOCK = re.compile(r"\d:\d\d(:\d\d(\.\d+)?)?( ?[AaPp][Mm])?$")
_OFFSET = re.compile(r"\d:\d\d.*[-+]\d\d:\d\d$")


def likely_place(zone: str) -> str:
    """The place that an abbreviation most often means."""
    return next((place for place, short in _PLACES.items() if zone in short.split()), "Europe/Paris")


def refuse_unheeded_zone(job: Job, table: Table, index: int) -> None:
    """Stop where times without an offset would be taken as UTC, though their column's name or another names a zone."""
    if job.request.timezone or "ZONE" in table.types.get(index, ""):
        return
    in_name = None if index in table.computed else _ZONE.search(table.name(index).replace("Date/Time", ""))
    zones = [in_name[0]] if in_name else []
    if not re.search("utc|gmt", plain_name(table.name(index))):
        for at, name in enumerate(table.columns):
            if plain_name(name) in ("timezone", "tz") and at not in table.used:
                zones += [text for text in table.sample(job.session, at) if _ZONE.search(text)]
    if zones and any(
        _BARE_CLOCK.search(text) and not _OFFSET.search(text) for text in table.sample(job.session, index)
    ):
        place = zones[0] if "/" in zones[0] else likely_place(zones[0].split()[0])
        raise job.error(
            f"it names the zone {shown(zones[0])}, and its times have no offset. Say where they were taken, as in "
            f"--timezone {place}, or add --timezone UTC.",
            fixes=[Fix(f"The times are those of {each}", timezone=each) for each in (place, "UTC")],
        )
