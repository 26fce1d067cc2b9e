"""Survey answers."""

from itertools import combinations

from workbench.ingest import rejects
from workbench.ingest.formats.long_choices import DESIGN_ID
from workbench.ingest.job import STAGED, Job, shown, some
from workbench.ingest.kinds import plain_name
from workbench.ingest.levels import NOT_SHOWN
from workbench.ingest.matching import distinct_names
from workbench.ingest.steps import Changes, Staged
from workbench.ingest.table import Facts
from workbench.ingest.writers.answers import TASK, settle_answers
from workbench.store.quoting import literal
from workbench.words import counted

# Fewer different whole numbers than this may well be an attribute's levels.
_FEWEST_IDS = 30


def check_choices(job: Job, staged: Staged) -> None:
    """Reject the tasks with an impossible signal or answer."""
    _settle_signal(job)
    settle_answers(job, staged)


def _settle_signal(job: Job) -> None:
    [(above, within, most)] = job.session.rows(
        f"SELECT count(*) FILTER (signal > 1), count(*) FILTER (signal > 0 AND signal <= 1), max(signal) FROM {STAGED}"
    )
    if above > within:
        if most <= 10:
            raise job.error(
                f"the signal goes up to {most:g}, so it may be a count or a percentage. "
                "Make it a share from 0 to 1, as in --map signal=friends/10."
            )
        job.session.execute(f"UPDATE {STAGED} SET signal = signal / 100")
        job.note("The signal is in percent.")
    if most is not None:
        odd = f"max(signal) FILTER (signal NOT BETWEEN 0 AND 1) OVER (PARTITION BY {TASK})"
        reason = f"format('task {{}} of respondent {{}} has a signal of {{:g}}%', task, respondent_id, {odd} * 100)"
        rejects.reject(job, f"{odd} IS NOT NULL", reason)


def write_choices(job: Job, staged: Staged) -> Changes:
    """Store the tasks, with the attributes whose effect the answers can show."""
    session, columns = job.session, staged.columns
    [(has_task_numbers, has_labels)] = session.rows(
        rf"""SELECT bool_and(regexp_full_match(task, '\d{{1,18}}(\.0)?')),
            bool_or(NOT regexp_full_match(alternative, '\d{{1,9}}(\.0)?')) FROM {STAGED}"""
    )
    if not has_task_numbers:
        session.execute(
            f"""UPDATE {STAGED} SET task = turn FROM (
                SELECT task AS label, row_number() OVER (ORDER BY min(_row), task) AS turn FROM {STAGED} GROUP BY task)
            WHERE task = label"""
        )
        job.note("Tasks have names, and were numbered in their order.")
    names = distinct_names([*(["alternative"] if has_labels else []), *(name for _, name, _ in columns)])
    values = [_level(staged.facts, sql, type_) for sql, _, type_ in columns]
    attributes = _informative(job, dict(zip(names, [*(["alternative"] if has_labels else []), *values], strict=True)))
    levels = ", ".join(f"CASE WHEN NOT is_none THEN {sql} END" for sql in attributes.values())
    rows = f"""SELECT study, respondent_id, task::BIGINT AS task, place, coalesce(picked, false), is_none,
        signal, map([{", ".join(map(literal, attributes))}]::VARCHAR[], [{levels}]::VARCHAR[]),
        is_holdout, would_buy, respondent_weight FROM {STAGED}"""
    order = "min(_row) OVER (PARTITION BY study, respondent_id), task::BIGINT, place"
    session.execute(f"INSERT INTO store.choices SELECT {job.import_id}, * FROM ({rows} ORDER BY {order})")
    [(people, tasks)] = session.rows(f"SELECT count(DISTINCT respondent_id), count(DISTINCT ({TASK})) FROM {STAGED}")
    job.note(
        f"{counted(people, 'respondent')}, {counted(tasks, 'task')}. Attributes: {some(list(attributes)) or 'none'}."
    )
    return Changes()


def _level(facts: Facts, text: str, type_: str) -> str:
    """One spelling for each number, so that 7.5 and 7.50 are one level."""
    if type_ == "DOUBLE":
        return rf"regexp_replace({text}::DOUBLE::VARCHAR, '\.0$', '')"
    if facts.has_level_codes and type_ == "BIGINT":
        return f"if({text} = '0', {literal(NOT_SHOWN)}, 'level ' || {text})"
    return text


def _informative(job: Job, attributes: dict[str, str]) -> dict[str, str]:
    """The attributes to store: those of the study so far, or else those whose effect the answers can show."""
    stored = job.session.value(
        f"SELECT map_keys(attributes) FROM store.choices WHERE study IN (SELECT study FROM {STAGED}) LIMIT 1"
    )
    faults = _faults(job, attributes) if attributes and not job.request.columns else {}
    kept = [name for name in attributes if name not in faults] if stored is None else stored
    if odd := [name for name in {*kept, *attributes} if name not in attributes or name not in {*kept, *faults}]:
        raise job.error(
            f"the study's attributes are {some(kept)}, and this file differs in {some(sorted(odd))}. "
            "Pick them with --columns, or give another --name, or --replace."
        )
    for name, fault in faults.items():
        if name not in kept:
            job.note(f"Left out the attribute {shown(name)}: it {fault}. --columns keeps those that it names.")
            if plain_name(name) in ("weight", "weights", "wt"):
                job.note(f"If it weighs respondents, import with --map 'respondent_weight={name}'.")
    return {name: attributes[name] for name in kept}


def _identifiers(job: Job, attributes: dict[str, str]) -> list[str]:
    """Columns that are named as a design's ids are, or that count up through the rows."""
    numbers = [f"try_cast(replace({sql}, 'level ', '') AS DOUBLE)" for sql in attributes.values()]
    # A design's rows come again with each respondent who saw that version, so each number must mean one place.
    counts_up = ", ".join(
        f"""CASE WHEN bool_and({number} % 1 = 0) AND count(DISTINCT {number}) >= {_FEWEST_IDS}
            THEN count(DISTINCT {number}) = count(DISTINCT ({number}, task, place))
                AND max({number}) - min({number}) < 2 * count(DISTINCT {number}) END"""
        for number in numbers
    )
    [are_counts] = job.session.rows(
        f"SELECT {counts_up} FROM (FROM {STAGED} WHERE NOT is_none ORDER BY _row LIMIT 5000)"
    )
    pairs = zip(attributes, are_counts, strict=True)
    return [name for name, is_count in pairs if is_count or DESIGN_ID.fullmatch(plain_name(name))]


def _faults(job: Job, attributes: dict[str, str]) -> dict[str, str]:
    session, real = job.session, f"{STAGED} WHERE NOT is_none"
    # Against a none option, a level that changes only from task to task still shows its effect.
    unit = (
        "study, respondent_id"
        if session.value(f"SELECT bool_or(is_none OR would_buy IS NOT NULL) FROM {STAGED}")
        else TASK
    )
    levels = {name: f"coalesce({sql}, '')" for name, sql in attributes.items()}
    varies = ", ".join(f"min({sql}) <> max({sql})" for sql in levels.values())
    [varying] = session.rows(f"SELECT bool_or(COLUMNS(*)) FROM (SELECT {varies} FROM {real} GROUP BY {unit})")
    fault = f"never varies within {'a task' if unit == TASK else 'a respondent'}"
    faults = {name: fault for name, does in zip(levels, varying, strict=True) if not does}
    faults |= dict.fromkeys(_identifiers(job, attributes), "numbers the design's rows or tasks")
    # Duplicates split the rows into the same groups, whatever their levels are called.
    names = [name for name in levels if name not in faults]
    if len(names) < 2:
        return faults
    groupings = session.rows(
        f"""SELECT name, count(*), bit_xor(hash(rows, total)), sum(rows) FROM (
            SELECT name, count(*) AS rows, sum(hash(id)) AS total FROM (
                SELECT rowid AS id, unnest([{", ".join(map(literal, names))}]) AS name,
                    unnest([{", ".join(levels[name] for name in names)}]) AS level FROM {real})
            GROUP BY name, level)
        GROUP BY name"""
    )
    # In a handful of rows any two columns may agree.
    grouping = {name: (count, mark) for name, count, mark, rows in groupings if rows >= 4 * count}
    for one, other in combinations([name for name in names if name in grouping], 2):
        if grouping[one] == grouping[other]:
            faults.setdefault(other, f"duplicates {shown(one)}")
    return faults
