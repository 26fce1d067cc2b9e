"""Columns that say that some rows are not what the kind means: a view among sales, or a pair without a tie.

Only the user knows which rows count, so each stops the import until --where or --map names the column.
"""

import re
from collections.abc import Mapping

from workbench.errors import DataError, Fix
from workbench.ingest.expressions import is_mentioned
from workbench.ingest.job import Job, in_shell, shown
from workbench.ingest.kinds import plain_name
from workbench.ingest.matching import find_fields
from workbench.ingest.table import Table
from workbench.ingest.values.meanings import NO
from workbench.store.quoting import identifier, literal
from workbench.words import listed

_ANY = ".*"
_NO_SALE = "(page|product)?view|click|(addto)?cart|wishlist|refund|return|credit(note|memo)|adjustment|.*fee|quote"
# For each kind: what a row is, and columns' plain names with the values that raise the doubt, if there are others too.
_QUALIFIERS = {
    "transactions": (
        "a sale",
        {
            "(event|action|behaviou?r|activity|interaction)(type|name)?": _ANY,
            "(transaction|order|line|record|document|sale)?(type|kind)": _NO_SALE,
        },
    ),
    "edges": (
        "a tie",
        {
            "(friendship|request|relationship)?status": _ANY,
            "(is|has)?(tie|link|edge|friends?|connected|accepted|confirmed|exists|nominated)|value|label": "|".join(NO),
        },
    ),
}
_MOST_VALUES = 12
_INCOMING = ("in", "incoming", "inbound", "received", "mt", "mtc")


def refuse_mixed_rows(job: Job, table: Table, found: Mapping[str, int]) -> None:
    """Stop if a column that no option uses tells rows of this kind from others."""
    noun, qualifiers = _QUALIFIERS[job.request.kind]
    # A negative figure already marks a return.
    signs = [
        f"{table.text(found[name])} SIMILAR TO '[^0-9]*[-(].*'" for name in ("amount", "quantity") if name in found
    ]
    rows = f"FROM ({table.sql()}) WHERE ({' OR '.join([*signs, 'false'])}) IS NOT TRUE"
    for index, name in enumerate(table.columns):
        doubtful = next((words for names, words in qualifiers.items() if re.fullmatch(names, plain_name(name))), None)
        if not doubtful or index in {*found.values(), *table.used, *table.computed} or is_mentioned(job, name):
            continue
        values = job.session.column(
            f"""SELECT {table.text(index)} AS text {rows} AND text IS NOT NULL
            GROUP BY ALL ORDER BY count(*) DESC, text LIMIT {_MOST_VALUES}"""
        )
        odd = [value for value in values if re.fullmatch(doubtful, re.sub(r"[\s_-]", "", value.lower()))]
        if len(values) > 1 and odd:
            raise _which_rows(job, name, noun, values, [] if doubtful == _ANY else odd)


def _which_rows(job: Job, name: str, noun: str, values: list[str], odd: list[str]) -> DataError:
    column = identifier(name)
    if odd:
        condition = f"coalesce({column} NOT IN ({', '.join(map(literal, odd))}), true)"
        fixes = [Fix(f"Leave out {listed(odd)}", where=condition)]
    else:
        fixes = [Fix(f"Keep {value}", where=f"{column} = {literal(value)}") for value in values]
    example = f"<> {literal(odd[0])}" if odd else "= 'VALUE'"
    return job.error(
        f"the column {name} holds {listed([shown(value) for value in values])}, so not every row may be {noun}. Pick "
        f'rows, as in --where "{in_shell(name)} {example}", or take all with --where "{in_shell(name)} IS NOT NULL".',
        fixes=[*fixes, Fix("Keep all rows", where=f"({column} IS NULL OR true)")],
    )


def arrange_calls(job: Job, table: Table) -> Table:
    """Stop where a row is a phone's owner and the other party, and a column says which of them called."""
    found, names = find_fields(job, table), [plain_name(name) for name in table.columns]
    index = next((at for at, name in enumerate(names) if name in ("direction", "calldirection", "calltype")), None)
    if index is None or not {"caller_id", "callee_id"} <= found.keys() or found["caller_id"] in table.computed:
        return table
    if re.match("caller|calling|from|source|src|sender", names[found["caller_id"]]):
        return table
    words = job.session.column(f"SELECT DISTINCT lower({table.text(index)}) FROM ({table.sql()}) LIMIT 100")
    if incoming := sorted(set(words) & set(_INCOMING)):
        own, other, direction = (identifier(table.name(at)) for at in (found["caller_id"], found["callee_id"], index))
        # Dollar quotes, so that the SQL can stand in a shell's single quotes.
        is_incoming = f"lower({direction}) IN ({', '.join(f'$${word}$$' for word in incoming)})"
        ends = {
            field: f"concat(if({is_incoming}, {one}, {another}))"
            for field, one, another in (("caller_id", other, own), ("callee_id", own, other))
        }
        options = " ".join(f"--map '{field}={sql}'" for field, sql in ends.items())
        raise job.error(
            f"where {table.name(index)} is {shown(incoming[0])}, the caller may be {other}, not {own}. If so, add "
            f"{options}. If not, add --map 'caller=concat({own})'.",
            fixes=[
                Fix("Turn the incoming calls round", map=ends),
                Fix(f"The caller is always {own}", map={"caller_id": f"concat({own})"}),
            ],
        )
    return table
