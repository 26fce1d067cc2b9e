"""The values that point to a person, and the one search for them in text.

Text mentions a value if the value's words stand in it in a row. Punctuation between the words does not matter.
Nor does case, except in a single word of letters: the name Will is not the word will.
"""

import re
from collections.abc import Iterable
from enum import IntEnum

from workbench.store.quoting import literal
from workbench.store.session import Session

# A date, a time and a fraction are one word each, so that the id 12 is not found in 2024-12-01.
# So is a text of symbols alone.
_WORD = r"\d{4}-\d\d-\d\d|\d\d:\d\d(?::\d\d)?|\d+(?:\.\d+)+|[\pL\pM\pN]+|^[^\pL\pM\pN]+$"
_MOST_WORDS = 16
EMAIL_ADDRESS = r"[\pL\pN._%+-]+@[\pL\pN-]+(?:\.[\pL\pN-]+)+"
# Up to this many values, a plain search spares most texts the splitting.
_FEW = 200


class Strength(IntEnum):
    """How surely a mention is of the person, and not chance. Each search says how much it asks for."""

    # Counts only in text that also names the column that the value is from.
    BESIDE_ITS_COLUMN = -1
    # Up to six digits, or up to two letters.
    SHORT = 0
    # One word of letters.
    WORD = 1
    DISTINCTIVE = 2


def strength_of(text: str) -> str:
    """SQL for the strength that a value has by its form."""
    return rf"""CASE WHEN regexp_full_match({text}, '-?\d{{1,6}}(\.\d+)?|\pL{{1,2}}') THEN {Strength.SHORT}
        WHEN regexp_full_match({text}, '[\pL\pM]+') THEN {Strength.WORD} ELSE {Strength.DISTINCTIVE} END"""


def is_detail(text: str) -> str:
    """SQL for whether a value could be someone's own. Short numbers and dates recur by chance."""
    return f"""(trim({text}) <> '' AND {strength_of(text)} > {Strength.SHORT}
        AND NOT regexp_matches({text}, '^\\d{{4}}-\\d\\d-\\d\\d($|[ T])') AND lower({text}) NOT IN ('true', 'false')
        AND (contains({text}, '@') OR {text} NOT IN (SELECT item_id FROM store.items
            UNION ALL SELECT category FROM store.items_traits WHERE category IS NOT NULL)))"""


def _words(text: str) -> str:
    return rf"regexp_extract_all(regexp_replace(lower({text}), '(\d)\.0+\b', '\1', 'g'), '{_WORD}')"


class Identifiers:
    """Ids and details to look for, in a temporary table. With `any_address`, every email address counts too."""

    def __init__(self, session: Session, *, any_address: bool = False) -> None:
        self._session = session
        self._any_address = any_address
        self._sizes: list[int] = []
        # Whatever mentions anyone matches this, in lower case.
        self._pattern = re.compile("")
        session.execute(
            """CREATE OR REPLACE TEMP TABLE _privacy_identifiers
            (value VARCHAR, strength TINYINT, place VARCHAR, name VARCHAR, words VARCHAR, size INTEGER)"""
        )

    def add(self, *queries: str) -> None:
        """Each query gives a value, its strength, and the place and name of its column, or two nulls."""
        session = self._session
        session.execute(
            f"""INSERT INTO _privacy_identifiers
            SELECT value, strength, place, lower(name), array_to_string(words, ' '), len(words) FROM (
                SELECT *, {_words("value")}[:{_MOST_WORDS}] AS words
                FROM ({" UNION ALL ".join(queries)}) AS given(value, strength, place, name) WHERE trim(value) <> '')"""
        )
        self._sizes = session.column("SELECT DISTINCT size FROM _privacy_identifiers")
        some = session.column(f"SELECT words FROM _privacy_identifiers LIMIT {_FEW + 1}")
        longest = "|".join(re.escape(max(words.split() or [""], key=len)) for words in some)
        self._pattern = re.compile(longest if len(some) <= _FEW else "")

    @property
    def _filter(self) -> str:
        return f"regexp_matches(lower(text), {literal(self._pattern.pattern)})"

    def search(self, texts: str, least: Strength, *, besides: str = "") -> str:
        """SQL for each row of `texts` that mentions anyone, with the `value` found and its `strength`.

        `texts` has the columns `text` and `context`. A value also counts where the context names its column.
        Values from the column `besides` do not count.
        """
        found = f"""WITH texts AS MATERIALIZED (FROM ({texts}) WHERE text IS NOT NULL),
            starts AS (
                SELECT *, unnest(range(1, len(_words) + 1)) AS _start
                FROM (SELECT *, {_words("text")} AS _words FROM texts WHERE {self._filter})),
            phrases AS (
                SELECT * EXCLUDE (_words, _start, _size),
                    array_to_string(_words[_start : _start + _size - 1], ' ') AS _phrase
                FROM starts, unnest({self._sizes}::INTEGER[]) AS sizes(_size) WHERE _start + _size - 1 <= len(_words))
            SELECT DISTINCT phrases.* EXCLUDE (_phrase), known.value, known.strength
            FROM phrases JOIN _privacy_identifiers AS known ON known.words = _phrase
            WHERE (known.strength >= {least} OR contains(lower(context), known.name))
                AND (known.size > 1 OR regexp_matches(known.value, '[0-9]') OR contains(text, known.value))
                AND known.place IS DISTINCT FROM {literal(besides)}"""
        if self._any_address:
            found += f""" UNION SELECT *, unnest(regexp_extract_all(text, '{EMAIL_ADDRESS}')), {Strength.DISTINCTIVE}
                FROM texts WHERE contains(text, '@')"""
        return found

    def may_be_in(self, texts: str) -> bool:
        """A quick test of the column `text`, which spares most searches for a few people their planning."""
        return self._any_address or bool(self._session.rows(f"SELECT 1 FROM ({texts}) WHERE {self._filter} LIMIT 1"))

    def among(self, texts: Iterable[str], least: Strength = Strength.SHORT) -> dict[str, list[str]]:
        """The texts that mention anyone, each with the values that it mentions."""
        asked = [text for text in set(texts) if self._pattern.search(text.lower()) or "@" in text or not text.isascii()]
        if not asked:
            return {}
        found = self.search("SELECT unnest(?::VARCHAR[]) AS text, '' AS context", least)
        return dict(self._session.rows(f"SELECT text, list(value) FROM ({found}) GROUP BY text", [asked]))
