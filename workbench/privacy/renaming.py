"""Stand-ins for names that mention someone, such as a network called after a person."""

import secrets
from collections.abc import Collection

from workbench.store.lineage import own_revision
from workbench.store.session import Session


def choose_stand_ins(session: Session, names: Collection[str], remaining: Collection[str]) -> None:
    """Give each name a random one. Revisions of tables and views that are not `remaining`, by key, get one too."""
    revisions = session.column("SELECT name FROM store.counters UNION SELECT name FROM store.run_inputs")
    gone = {name for name in revisions if name.startswith(own_revision(""))} - set(map(own_revision, remaining))
    replaced = sorted({*names, *gone})
    session.execute(
        """CREATE TEMP TABLE _privacy_stand_ins AS
        SELECT unnest(?::VARCHAR[]) AS _name, unnest(?::VARCHAR[]) AS _stand_in""",
        [replaced, [f"hidden_{secrets.token_hex(6)}" for _ in replaced]],
    )


def renamed(column: str) -> str:
    """SQL for a name, or its stand-in."""
    return f"coalesce((SELECT _stand_in FROM temp._privacy_stand_ins WHERE _name = {column}), {column})"
