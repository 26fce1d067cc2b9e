"""The currency of a file's amounts. All transactions have one, since analyses add their amounts up."""

import re
from itertools import combinations

from workbench.ingest.table import Table
from workbench.ingest.values.numbers import CODES
from workbench.store.session import Session

# The codes that each sign may stand for.
_SIGNS = {
    "US$": "USD",
    "CA$": "CAD",
    "C$": "CAD",
    "AU$": "AUD",
    "A$": "AUD",
    "NZ$": "NZD",
    "HK$": "HKD",
    "R$": "BRL",
    "$": "USD CAD AUD NZD HKD SGD TWD MXN BRL ARS CLP COP",
    "€": "EUR",
    "£": "GBP",
    "₹": "INR",
    "₩": "KRW",
    "¥": "JPY CNY",
    "zł": "PLN",
    "Kč": "CZK",
    "kr": "SEK NOK DKK ISK",
}
_MENTION = re.compile(rf"(?<![^\W\d_])((?i:{CODES})|{'|'.join(map(re.escape, _SIGNS))})(?![^\W\d_])")


def agree(one: str, other: str) -> bool:
    """Whether two codes or signs can mean the same currency."""
    return not set(_SIGNS.get(one, one).split()).isdisjoint(_SIGNS.get(other, other).split())


def named_in(session: Session, table: Table, indexes: list[int]) -> str | None:
    """The code or sign in these columns' names, as in `Total (EUR)`, or else in their first values."""
    texts = [table.name(index) for index in indexes]
    texts += [text for index in indexes if index not in table.types for text in table.sample(session, index)]
    mention = next((found[1] for text in texts if (found := _MENTION.search(text))), None)
    return mention if mention is None or mention in _SIGNS else mention.upper()


def clash(session: Session, new: str | None = None) -> str | None:
    """Say which stored transactions are in another currency than `new`, or than each other, if any are."""
    stored = session.rows(
        """SELECT currency, min(import_id) FROM store.imports WHERE currency IS NOT NULL AND rows > 0
        GROUP BY currency ORDER BY 2"""
    )
    owners = [(new, "its amounts are")] if new else []
    owners += [(currency, f"those of import {import_id} are") for currency, import_id in stored]
    for (one, first), (other, second) in combinations(owners, 2):
        if not agree(one, other):
            return f"{first} in {one}, and {second} in {other}"
    return None
