"""Makes room for this release's built-ins without losing anything of the analyst's."""

from workbench import progress
from workbench.store import built_ins
from workbench.store.lineage import Lineage
from workbench.store.objects import StoredObject
from workbench.store.own import rendered
from workbench.store.quoting import identifier
from workbench.store.session import Session
from workbench.words import listed


def clear_built_in_names(session: Session) -> None:
    """Drop the old built-in views and macros, and rename whatever of the analyst's has a new one's name."""
    were_built_in = set(session.column("SELECT name FROM store.definitions WHERE is_built_in"))
    lineage = Lineage(session)
    taken = {each.key for each in lineage.objects}
    for each in lineage.objects:
        is_ours = each.schema == "store" or each.key in (were_built_in or built_ins.files())
        if each.kind != "table" and is_ours:
            session.execute(f"DROP {each.sql_kind} {each.quoted}")
        elif each.key in built_ins.files():
            name = f"my_{each.name}"
            while name.lower() in taken:
                name = f"my_{name}"
            users = [
                user.full_name for user in lineage.objects if not user.is_built_in and each in lineage.read_by(user)
            ]
            _rename(session, each, name)
            fix = f" Change {listed(users)} to use that name." if users else ""
            progress.note(f"{each.name} is now a built-in name, so your {each.kind} is now {name}.{fix}")
    session.execute("DELETE FROM store.definitions WHERE is_built_in")
    session.execute(
        "INSERT INTO store.definitions (name, is_built_in) SELECT unnest(?), true", [list(built_ins.files())]
    )


def _rename(session: Session, stored: StoredObject, name: str) -> None:
    if stored.is_macro:
        session.execute(rendered(session, stored).replace(identifier(stored.name), identifier(name), 1))
        session.execute(f"DROP {stored.sql_kind} {stored.quoted}")
    else:
        session.execute(f"ALTER {stored.sql_kind} {stored.quoted} RENAME TO {identifier(name)}")
    session.execute("DELETE FROM store.definitions WHERE name = ?", [stored.key])
