"""What analyses read: the file as of a date, periods, people, traits, networks, folds and other runs."""

from workbench.store.session import Session

__all__ = ["Session"]
