"""A survey's answers as an input of a run."""

from workbench.store.refresh import study_revision
from workbench.store.session import Session


def depend_on_study(session: Session, study: str) -> None:
    """Record that the run in hand is stale once this study's answers change."""
    session.depend_on(study_revision(study))
