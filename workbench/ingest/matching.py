"""Finds the column of each field."""

import re
from collections.abc import Sequence

from workbench.errors import Fix, UsageError, describe_unknown
from workbench.ingest.job import Job, shown, some
from workbench.ingest.kinds import Field, plain_name
from workbench.ingest.table import Table
from workbench.words import listed

NO_AMOUNT = "There is no amount"


def field_named(job: Job, name: str, option: str) -> Field:
    """The field that an option calls `name`, by its own name or a usual one."""
    for is_fallback in (False, True):
        for field in job.kind.fields:
            if plain_name(name) in (field.fallbacks.split() if is_fallback else field.names):
                return field
    known = [field.name for field in job.kind.fields]
    raise UsageError(f"{option}: {describe_unknown(f'field of {job.request.kind} called', name, known)}")


def column_named(columns: Sequence[str], name: str) -> int | None:
    """The column with this name: exactly, or else apart from case and spacing."""
    names = [column or f"column{place}" for place, column in enumerate(columns, 1)]
    for form in (str, lambda text: "".join(text.strip('"').casefold().replace("_", " ").split())):
        if len(places := [index for index, column in enumerate(names) if form(column) == form(name)]) == 1:
            return places[0]
    return None


def column_matching(table: Table, pattern: str) -> int | None:
    """The first of the file's own columns whose plain name fits the pattern."""
    named = (index for index, name in enumerate(table.columns) if re.fullmatch(pattern, plain_name(name)))
    return next((index for index in named if index not in table.computed), None)


def recognised(job: Job, cells: Sequence[str]) -> int:
    """How many names of fields, and of columns in the options, a possible header has."""
    names = {plain_name(text) for text in cells}
    asked = {plain_name(text) for text in (*job.request.map.values(), *job.request.columns)}
    return len(names & asked - {""}) + sum(
        not names.isdisjoint([*field.names, *(name for name in field.fallbacks.split() if len(name) > 1)])
        for field in job.kind.fields
    )


def find_fields(job: Job, table: Table) -> dict[str, int]:
    """The fields that have a column. Some that are required may be absent. Stops where one has two candidates."""
    found, doubtful = propose_fields(job, table)
    for name, places in doubtful.items():
        candidates = [table.name(index) for index in places]
        message = f"{name} could be the column {listed([shown(each) for each in candidates], 'or')}. "
        if len(set(candidates)) == 1:
            raise job.error(f"{message}Rename one.")
        fixes = choice_of_columns(name, candidates)
        if set(map(plain_name, candidates)) == {"date", "time"}:
            message += """To join a date and a time of day, use --map "time=date || ' ' || time". """
            fixes.insert(0, Fix("Join the date and the time of day", map={name: "date || ' ' || time"}))
        raise job.error(f"{message}Choose, as in --map '{name}={candidates[0]}'.", fixes=fixes)
    return found


def choice_of_columns(field: str, columns: Sequence[str]) -> list[Fix]:
    """A fix for each column that may be the field."""
    return [Fix(f"Take {field} from {column}", map={field: column}) for column in columns]


def propose_fields(job: Job, table: Table) -> tuple[dict[str, int], dict[str, list[int]]]:
    """The fields that have one column, and those that have several candidates."""
    found, doubtful = dict(table.fields), dict[str, list[int]]()
    wanted = [field for field in job.kind.fields if not (field.name == job.kind.subject and job.request.name)]
    kept = {column_named(table.columns, name) for name in job.request.columns} if job.kind.keeps_others else set()
    plain = [plain_name(column) for column in table.columns]
    for is_fallback in (False, True):
        for field in wanted:
            if field.name in found or field.name in doubtful:
                continue
            names = field.fallbacks.split() if is_fallback else field.names
            taken = {*found.values(), *table.computed, *(kept if is_fallback and not field.is_required else ())}
            places = [index for index, name in enumerate(plain) if name in names and index not in taken]
            # A name such as person_id is this product's own, and no other column can compete with it.
            own = [index for index in places if plain[index] == field.names[0] and "_" in field.name]
            places = own or places
            # A list of people or items has its own `id`, and `client_id` or `sku` beside it may be another's.
            if places and not own and field.is_required and "traits" in job.kind.stored_in:
                places = sorted({*places, *(at for at, name in enumerate(plain) if name == "id" and at not in taken)})
            if places and is_fallback and field.name == "amount" and "quantity" in found:
                price, quantity = (f'"{table.name(index)}"' for index in (places[0], found["quantity"]))
                job.note(
                    f"{NO_AMOUNT}: {price} may be per unit. If it is, import the file again with "
                    f"--map 'amount={quantity}*{price}' --on-overlap replace."
                )
            elif len(places) > 1:
                doubtful[field.name] = places
            elif places:
                found[field.name] = places[0]
    return found, doubtful


def describe_fields(job: Job, table: Table, found: dict[str, int]) -> str:
    """The summary's line on which column became which field."""
    sources = {field.name: table.name(found[field.name]) for field in job.kind.fields if field.name in found}
    fields = [
        field if field == column else f"{field} from {column.removeprefix('# ')}" for field, column in sources.items()
    ]
    return f"Fields: {', '.join(fields)}."


def require_fields(job: Job, table: Table, found: dict[str, int]) -> None:
    """Stop unless every field that the kind needs has a column."""
    require(job, table, found, [field.name for field in job.kind.fields if field.is_required])
    if found.keys().isdisjoint(job.kind.needs_one_of):
        require(job, table, found, job.kind.needs_one_of[:1])


def require(job: Job, table: Table, found: dict[str, int], names: Sequence[str]) -> None:
    """Stop unless these fields have a column, and list the columns that there are."""
    if missing := [name for name in names if name not in found]:
        columns = [table.name(index) for index in range(len(table.columns)) if index not in table.computed]
        raise job.error(
            f"there is no column for {listed(missing)}. The columns are {some(columns, 30)}. "
            f"Name one with --map {missing[0]}=COLUMN, or give a constant with --set {missing[0]}=VALUE."
        )


def other_columns(job: Job, table: Table, found: dict[str, int], labels: Sequence[str] = ()) -> list[int]:
    """The columns that are no field: those of --columns, or else all that have a name. `labels` are other names."""
    if not job.request.columns:
        taken = {*found.values(), *table.computed}
        return [index for index, name in enumerate(table.columns) if name and index not in taken]
    picked = set()
    for entry in job.request.columns:
        # A name may itself hold a comma.
        for name in [entry] if column_named(table.columns, entry) is not None else entry.split(","):
            places = [column_named(names, name.strip()) for names in (table.columns, labels)]
            if places == [None, None]:
                raise UsageError(f"--columns: {describe_unknown('column', name, table.columns)}")
            picked.add(next(place for place in places if place is not None))
    return sorted(picked - set(found.values()))


def distinct_names(names: Sequence[str], reserved: Sequence[str] = ()) -> list[str]:
    """Names that SQL can tell apart, which it does without case."""
    seen, distinct = {name.casefold() for name in reserved}, []
    for name in names:
        candidate, copy = name, 1
        while candidate.casefold() in seen:
            copy += 1
            candidate = f"{name}_{copy}"
        seen.add(candidate.casefold())
        distinct.append(candidate)
    return distinct
