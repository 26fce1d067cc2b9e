"""Orders a copy's result tables by what they hold, since an analysis breaks ties by the real ids."""

from dataclasses import dataclass

from workbench.privacy.built_in_tables import BuiltInTable, Holds, is_number
from workbench.store.quoting import identifier
from workbench.store.session import Session

RANK = "rank"


@dataclass(frozen=True)
class RowOrder:
    """What a table of people is sorted by, apart from their ids."""

    # The columns that tell its lists apart, such as the item.
    lists: list[str]
    # What each list is sorted by, as SQL, if anything.
    score: str | None = None


def row_order(session: Session, table: BuiltInTable) -> RowOrder:
    """Read from the stored rows. A mistake here can put a list out of order, but can give nobody away."""

    def neighbours(columns: list[str], tests: list[str], condition: str = "true") -> tuple[float | None, ...]:
        before = "".join(f", {sql} AS now{at}, lag({sql}) OVER () AS before{at}" for at, sql in enumerate(columns))
        return session.rows(
            f"""SELECT {", ".join(tests)} FROM (SELECT run_id, lag(run_id) OVER () AS run_before {before}
            FROM {table.quoted}) WHERE run_id = run_before AND {condition}"""
        )[0]

    texts = list(map(identifier, table.having(Holds.RUN_TEXT)))
    repeats = [f"avg((now{at} IS NOT DISTINCT FROM before{at})::INTEGER)" for at in range(len(texts))]
    shares = neighbours(texts, repeats) if texts else ()
    lists = [column for column, share in zip(texts, shares, strict=True) if (share or 0) > 0.8]
    # Single precision, because scores are rounded before they are ranked.
    scores = [
        f"try_cast({identifier(name)} AS FLOAT)"
        for name in table.having(Holds.NEUTRAL)
        if is_number(table.types[name]) and "[" not in table.types[name] and name not in ("run_id", RANK)
    ]
    if not scores:
        return RowOrder(lists)
    steps = [f"count(*) FILTER (now{at} {sign} before{at})" for at in range(len(scores)) for sign in "<>"]
    same = [f"now{at} IS NOT DISTINCT FROM before{at}" for at in range(len(scores), len(scores) + len(lists))]
    counts = neighbours([*scores, *lists], steps, " AND ".join(["true", *same]))
    sorted_by = [
        (falls or rises, score if rises else f"-{score}")
        for score, falls, rises in zip(scores, counts[::2], counts[1::2], strict=True)
        if bool(falls) != bool(rises)
    ]
    return RowOrder(lists, max(sorted_by, key=lambda each: each[0] or 0)[1] if sorted_by else None)
