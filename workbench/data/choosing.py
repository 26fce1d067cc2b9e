"""Picks networks, studies, series and products from those that the file holds."""

from collections.abc import Sequence

from workbench.errors import DataError, UsageError, describe_unknown


def choose_some(noun: str, asked: Sequence[str], known: Sequence[str]) -> list[str]:
    """The names asked for, or all of them."""
    for name in asked:
        if name not in known:
            raise DataError(describe_unknown(noun, name, known))
    return list(asked or known)


def choose_one(noun: str, flag: str, asked: str | None, known: Sequence[str]) -> str:
    """The name asked for, or the only one there is."""
    if asked is not None:
        return choose_some(noun, [asked], known)[0]
    if not known:
        raise DataError(f"The file holds no {noun}. See `workbench status` for what to import.")
    if len(known) > 1:
        examples = ", ".join(map(repr, known[:5])) + (f" and {len(known) - 5:,} more" if len(known) > 5 else "")
        raise UsageError(f"There is more than one {noun}. Choose with {flag}: {examples}.")
    return known[0]
