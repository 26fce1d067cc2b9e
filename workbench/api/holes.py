"""Words for the holes in the log, for an import's summary and for `status`."""

from workbench.data.span import transaction_span
from workbench.store.session import Session
from workbench.words import counted, listed


def describe_holes(session: Session) -> str:
    """The stretches that the transactions leave out, or nothing if there are none."""
    span = transaction_span(session)
    holes = [f"from {first} to {last}" for first, last in span.holes] if span else []
    if not holes:
        return ""
    rest = f", and {counted(len(holes) - 3, 'more hole')}" if len(holes) > 3 else ""
    return f"no transactions {listed(holes[:3], 'or')}{rest}"
