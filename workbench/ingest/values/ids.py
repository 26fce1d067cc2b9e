"""Values in a column of ids that do not stand for one person or item. Each distinct id is judged once."""

import shlex
from collections.abc import Sequence

from workbench.errors import Fix
from workbench.ingest.job import Job, in_shell, shown
from workbench.store.quoting import identifier, literal

_NOBODY = (
    r"(?i)\(?(guest( customer| user)?|anonymous|unknown|undefined|not set|none|nan|nobody|walk-?in( customer)?)\)?"
)
# Each with what is wrong, and what to do.
_FAULTS = {
    r"\d(\.\d+)?E\+\d\d": "is a long id that a spreadsheet has rounded. Export it again, with the ids as text.",
    r'=".*"': "is wrapped as a spreadsheet's formula. Unwrap it, as in --map \"FIELD=trim(COLUMN, '=' || chr(34))\".",
    r"""\{ ?["'].*\}""": "is an object. Pick its id, as in --map \"FIELD=json_extract_string(COLUMN, 'id')\".",
    r"\[(|[^\[\]]*[,\"'][^\[\]]*)\]|.*\S@\S.*[,;].*\S@\S.*": "is a list. Give each of its ids a row of its own.",
}


def refuse_false_ids(job: Job, ids: str, columns: Sequence[tuple[str, str]], *, are_people: bool) -> None:
    """Stop at a value of the query `ids` that is no single id. `columns` are the fields and columns that gave them."""
    session = job.session
    faults = _FAULTS | ({_NOBODY: "may stand for many people. Leave its rows out with --where."} if are_people else {})
    is_faulty = f"regexp_full_match(id, {literal('|'.join(f'(?:{pattern})' for pattern in faults))})"
    cases = " ".join(f"WHEN regexp_full_match(id, {literal(form)}) THEN {literal(why)}" for form, why in faults.items())
    found = session.rows(f"SELECT id, CASE {cases} END FROM ({ids}) WHERE {is_faulty} ORDER BY id LIMIT 20")
    if not found and (basket := _list_of_others(job, ids)):
        found = [(basket, "is a list of ids that also stand alone. Give each a row of its own.")]
    if not found:
        return
    (value, fault), (field, column) = found[0], columns[0]
    fault = fault.replace("FIELD", field).replace("COLUMN", in_shell(column))
    as_given = {field: f"concat({identifier(column)})"}
    fixes = [Fix("Take the ids as they are", map=as_given)]
    if fault == faults.get(_NOBODY):
        nobody = ", ".join(literal(id_) for id_, why in found if why == fault)
        tests = (f"coalesce({identifier(name)}::VARCHAR NOT IN ({nobody}), true)" for _, name in columns)
        fixes.insert(0, Fix("Leave those rows out", where=" AND ".join(tests)))
    raise job.error(
        f"the id {shown(value)} {fault} To take the ids as they are, add "
        f"--map {shlex.quote(f'{field}={as_given[field]}')}.",
        fixes=fixes,
    )


def _list_of_others(job: Job, ids: str) -> str | None:
    """One such as `mug, pen` beside `mug` and `pen`, if a tenth of the ids are so. Fewer may be chance."""
    found: str | None = job.session.value(
        f"""SELECT min(id) FROM (
            SELECT id FROM (
                SELECT id, trim(unnest(regexp_split_to_array(id, '[,;|]'))) AS part FROM ({ids})
                WHERE contains(id, ',') OR contains(id, ';') OR contains(id, '|'))
            GROUP BY id HAVING bool_and(part IN ({ids})))
        HAVING count(*) * 10 >= (SELECT count(*) FROM ({ids}))"""
    )
    return found
