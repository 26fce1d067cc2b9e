"""Reads which alternative each task's respondent chose, and checks that it is exactly one."""

from workbench.ingest import rejects
from workbench.ingest.job import STAGED, Job
from workbench.ingest.steps import Staged
from workbench.ingest.values.meanings import NO_VALUE, flag, unless
from workbench.store.quoting import literal
from workbench.words import counted

TASK = "study, respondent_id, task"
_OVER_TASK = f"OVER (PARTITION BY {TASK})"
_NAME = "format('task {} of respondent {}', task, respondent_id)"
_ANSWER = unless("is_chosen", NO_VALUE)


def _whole(text: str) -> str:
    return f"CASE WHEN regexp_full_match({text}, '\\d{{1,9}}(\\.0)?') THEN {text}::INTEGER END"


def settle_answers(job: Job, staged: Staged) -> None:
    """Add `place`, `number` and `picked` to the staged rows, drop unanswered tasks, and reject impossible ones."""
    session, attributes = job.session, staged.others
    [(is_numbered, has_nones)] = session.rows(
        f"SELECT count({_whole('alternative')}) = count(*), count(is_none) > 0 FROM {STAGED}"
    )
    blank = " AND ".join(
        f"coalesce({name}{''' = '0' ''' if staged.facts.has_level_codes else ' IS NULL'}, true)" for name in attributes
    )
    is_none = "coalesce(is_none, false)" if has_nones or not attributes else f"({blank})"
    turn = f"row_number() OVER (PARTITION BY {TASK} ORDER BY _row, rowid)"
    place = _whole("alternative") if is_numbered else turn
    session.execute(
        f"""CREATE OR REPLACE TEMP TABLE {STAGED} AS
        SELECT * REPLACE ({_ANSWER} AS is_chosen, {is_none} AS is_none), {flag(_ANSWER)} AS picked,
            {place} AS place, {_whole(_ANSWER)} AS number
        FROM {STAGED}"""
    )
    _drop_unanswered(job)
    _reject_tasks(
        job,
        f"count(DISTINCT coalesce(alternative, place::VARCHAR)) {_OVER_TASK} < count(*) {_OVER_TASK}",
        "'lists an alternative twice'",
    )
    if staged.facts.has_numbered_choices or _has_numbers(job):
        _read_numbers(job)
    odd = f"max(is_chosen) FILTER (picked IS NULL) {_OVER_TASK}"
    _reject_tasks(job, f"{odd} IS NOT NULL", f"'has the answer ' || {odd} || ', where 1 or x marks the choice'")
    picks = f"count(*) FILTER (picked) {_OVER_TASK}"
    _reject_tasks(job, f"{picks} <> 1", f"if({picks} = 0, 'has no choice', 'has ' || {picks} || ' choices')")
    is_lone = f"count(*) {_OVER_TASK} = 1 AND would_buy IS NULL"
    _reject_tasks(job, is_lone, "'has only one alternative'")
    if "would_buy" in staged.fields:
        _settle_purchases(job)
    if "respondent_weight" in staged.fields:
        _settle_weights(job)
    if "is_holdout" in staged.fields:
        _spread(job, "is_holdout", f"bool_or(is_holdout) {_OVER_TASK}")


def _spread(job: Job, column: str, value: str) -> None:
    job.session.execute(
        f"CREATE OR REPLACE TEMP TABLE {STAGED} AS SELECT * REPLACE ({value} AS {column}) FROM {STAGED}"
    )


def _settle_purchases(job: Job) -> None:
    """Dual response: keep the second answer on the chosen row, wherever in the task it was written."""
    own, anywhere = f"bool_or(would_buy) FILTER (picked) {_OVER_TASK}", f"bool_or(would_buy) {_OVER_TASK}"
    _reject_tasks(job, f"{own} <> {anywhere}", "'says both yes and no under would_buy'")
    _spread(job, "would_buy", f"CASE WHEN picked AND NOT is_none THEN {anywhere} END")
    [(yes, answered, asked)] = job.session.rows(
        f"SELECT count(*) FILTER (would_buy), count(would_buy), count(*) FROM {STAGED} WHERE picked AND NOT is_none"
    )
    if 0 < yes == answered < asked:
        raise job.error("would_buy is never no, so a blank could mean no, or no answer. Write 0 or no for no.")
    if answered:
        job.note(f"Dual response: {yes:,} of {counted(answered, 'choice')} would really be bought.")


def _settle_weights(job: Job) -> None:
    least, most = (f"{each}(respondent_weight) OVER (PARTITION BY study, respondent_id)" for each in ("min", "max"))
    reason = "format('respondent {} needs one weight, of 0 or more', respondent_id)"
    rejects.reject(job, f"({least} = {most} AND {least} >= 0) IS NOT TRUE", reason)
    _spread(job, "respondent_weight", most)


def _reject_tasks(job: Job, condition: str, problem: str) -> None:
    rejects.reject(job, condition, f"{_NAME} || ' ' || {problem}")


def _drop_unanswered(job: Job) -> None:
    blank = f"SELECT {TASK} FROM {STAGED} GROUP BY ALL HAVING count(is_chosen) = 0"
    [(tasks, total, silent)] = job.session.rows(
        f"""SELECT sum(blank), sum(tasks), count(*) FILTER (blank = tasks) FROM (
            SELECT count(*) AS tasks, count(*) FILTER (answers = 0) AS blank
            FROM (SELECT {TASK}, count(is_chosen) AS answers FROM {STAGED} GROUP BY ALL)
            GROUP BY study, respondent_id)"""
    )
    if tasks and tasks == total:
        raise job.error("no task is answered. Mark the chosen row of each with 1 or x.")
    if tasks:
        job.session.execute(f"DELETE FROM {STAGED} WHERE ({TASK}) IN ({blank})")
        job.note(f"Left out {counted(tasks, 'unanswered task')}; {counted(silent, 'respondent')} answered none.")


def _has_numbers(job: Job) -> bool:
    """Whether more tasks give the chosen alternative's number than mark a row. A stray 2 must not decide that."""
    return bool(
        job.session.value(
            f"""SELECT count(*) FILTER (most > 1) > count(*) FILTER (coalesce(most, 0) <= 1 AND is_later_marked) FROM (
                SELECT max(number) AS most,
                    bool_or(picked) AND arg_min_null(picked, place) IS NOT TRUE AS is_later_marked
                FROM {STAGED} GROUP BY {TASK})"""
        )
    )


def _read_numbers(job: Job) -> None:
    """The number stands on the task's first row, or on all. One past the last alternative means none."""
    session, answer = job.session, f"max(number) {_OVER_TASK}"
    odd = f"max(is_chosen) FILTER (number IS NULL) {_OVER_TASK}"
    _reject_tasks(job, f"{odd} IS NOT NULL", f"'has the answer ' || {odd} || ', which is no alternative''s number'")
    first = f"arg_min_null(number, place) {_OVER_TASK}"
    _reject_tasks(
        job,
        f"{answer} > 0 AND ({first} IS DISTINCT FROM {answer} OR min(nullif(number, 0)) {_OVER_TASK} < {answer})",
        literal("does not give one alternative's number on its first row"),
    )
    past = f"max(place) {_OVER_TASK} + if(bool_or(is_none) {_OVER_TASK}, 0, 1)"
    _reject_tasks(job, f"{answer} > {past}", f"'has no alternative ' || {answer}")
    session.execute(
        f"""CREATE OR REPLACE TEMP TABLE {STAGED} AS
        SELECT * REPLACE ({answer} AS number, place = {answer} AS picked) FROM {STAGED}"""
    )
    if session.value(f"SELECT 1 FROM {STAGED} GROUP BY {TASK} HAVING max(number) = max(place) + 1 LIMIT 1"):
        session.execute(
            f"""INSERT INTO {STAGED} BY NAME SELECT {TASK}, max(_row) AS _row, max(place) + 1 AS place, true AS is_none,
                max(number) = max(place) + 1 AS picked
            FROM {STAGED} GROUP BY {TASK} HAVING NOT bool_or(is_none)"""
        )
        job.note("Some answers are one past the last alternative, so each task has a none option.")
