"""The FIELD=TEXT entries of --map and --set."""

from workbench.errors import UsageError


def field_pairs(option: str, entries: list[str] | None) -> dict[str, str]:
    """The FIELD=TEXT pairs given to an option such as --map."""
    pairs: dict[str, str] = {}
    for entry in entries or ():
        # Several plain pairs may share one option. A comma in SQL or in a value stays.
        parts = entry.split(",")
        is_list = all(part.count("=") == 1 and part.partition("=")[0].strip().isidentifier() for part in parts)
        for part in parts if is_list and "(" not in entry else [entry]:
            field, _, value = (text.strip() for text in part.partition("="))
            if not field or not value or field in pairs:
                raise UsageError(f"{option} {part!r}: give each field once, as in {option} item=sku.")
            pairs[field] = value
    return pairs
