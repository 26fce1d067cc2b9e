"""Finds imports that came from `workbench reduce`, which lack some of what the raw log held."""

from workbench.store.session import Session


def reduced_source(session: Session, kind: str) -> str | None:
    """The name of one such file of this kind, if there is any."""
    source: str | None = session.value("SELECT source FROM store.imports WHERE kind = ? AND is_reduced", [kind])
    return source
