"""The record of who was erased. It holds salted hashes, which can confirm a guess but cannot be read back."""

import secrets
from collections.abc import Collection, Mapping

from workbench.store.quoting import literal
from workbench.store.session import Session

# Moves with every erasure, so that a run can tell that it read people who are gone.
REVISION = "erasures"


class Erasures:
    """Writes and tests the record. Ids match exactly, and details, such as an address, in any case."""

    def __init__(self, session: Session) -> None:
        self._session = session
        salt = session.value("SELECT any_value(salt) FROM store.erasures")
        self.is_empty = salt is None
        self._salt = salt or secrets.token_hex(16)

    def has_id(self, text: str) -> str:
        """SQL for whether `text`, which is SQL too, is the id of someone erased."""
        return f"coalesce({self._hash(text)} IN (SELECT id_hash FROM store.erasures), false)"

    def has_detail(self, text: str) -> str:
        """SQL for whether `text` is a detail that only someone erased had."""
        return f"coalesce({self._hash(f'lower({text})')} IN (SELECT unnest(detail_hashes) FROM store.erasures), false)"

    def among(self, ids: Collection[str]) -> list[str]:
        """Those of `ids` who were erased."""
        sql = f"SELECT id FROM unnest(?::VARCHAR[]) AS given(id) WHERE {self.has_id('id')} ORDER BY id"
        return self._session.column(sql, [list(ids)])

    def add(self, details: Mapping[str, list[str]]) -> None:
        """Record these people, by id, each with their details."""
        known = self.among(details)
        rows = [{"id": person, "details": values} for person, values in details.items() if person not in known]
        self._session.execute(
            f"""INSERT INTO store.erasures
            SELECT {literal(self._salt)}, {self._hash("id")}, [{self._hash("lower(detail)")} FOR detail IN details]
            FROM (SELECT unnest(?::STRUCT(id VARCHAR, details VARCHAR[])[], max_depth := 2)) ORDER BY ALL""",
            [rows],
        )
        self._session.bump(REVISION)

    def lift(self, ids: Collection[str]) -> None:
        """Let imports bring these people in again."""
        hashes = f"SELECT {self._hash('id')} FROM unnest(?::VARCHAR[]) AS given(id)"
        self._session.execute(f"DELETE FROM store.erasures WHERE id_hash IN ({hashes})", [list(ids)])

    def _hash(self, text: str) -> str:
        return f"sha256({literal(self._salt)} || {text})"
