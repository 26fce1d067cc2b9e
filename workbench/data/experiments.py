"""Trials: who was assigned to what, their outcomes, and the lists and results that they connect to."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from datetime import date
from typing import TYPE_CHECKING, Any

from workbench.data.traits import as_feature, finite, trait_types
from workbench.data.transactions import Outcome
from workbench.errors import DataError, UsageError
from workbench.store.quoting import identifier, literal
from workbench.store.runs import find_run
from workbench.store.session import Session

if TYPE_CHECKING:
    import polars as pl

# Of each analysis that lists people: SQL for one run's person_id, the best first.
_LISTS = {
    "target": "SELECT person_id FROM results.target_people WHERE run_id = $run ORDER BY rank",
    "viral": "SELECT person_id FROM results.viral_people WHERE run_id = $run ORDER BY total_value DESC, person_id",
    "seed": "SELECT person_id FROM results.seed_plan WHERE run_id = $run AND role = 'seed' ORDER BY rank, person_id",
}


def experiment_names(session: Session) -> list[str]:
    """All of them, in order."""
    return session.column("SELECT DISTINCT experiment FROM store.assignments ORDER BY 1")


def planned_dates(session: Session, name: str) -> tuple[date | None, date | None]:
    """The day on which a trial began, and the end that its design fixed. Either may be unknown."""
    [(start, end)] = session.rows(
        """SELECT min(starts_at)::DATE, max(try_cast(options ->> 'until' AS DATE))
        FROM (SELECT DISTINCT import_id, starts_at FROM store.assignments WHERE experiment = ?)
        JOIN store.imports USING (import_id)""",
        [name],
    )
    return start, end


def named_outcome(options: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a run's options that choose the outcome, without any that are unset."""
    named = {name: options[name] for name in ("item", "category", "outcome", "spending") if options.get(name)}
    return named | ({"item": tuple(sorted(named["item"]))} if "item" in named else {})


def outcome_to_measure(session: Session, name: str, options: Mapping[str, Any]) -> tuple[dict[str, Any], bool]:
    """The outcome's options, which default to the design's, and whether they differ from what that named."""
    stored = session.value(
        """SELECT options ->> 'outcome' FROM store.imports WHERE source = 'experiment design'
            AND import_id = (SELECT min(import_id) FROM store.assignments WHERE experiment = ?)""",
        [name],
    )
    design, asked = json.loads(stored or "{}"), named_outcome(options)
    designed = named_outcome(design)
    if not options.get("any_item") and asked.keys() <= {"spending"}:
        if design.get("rate"):
            raise UsageError(
                f"The design of {name!r} gave a rate, and did not say of what. "
                "Name the outcome with --item, --category or --outcome, or give --any-item."
            )
        if not (asked and "outcome" in designed):
            asked |= designed
    return asked, bool(designed) and asked != designed


def read_assignments(
    session: Session, name: str, traits: Sequence[str], extras: Mapping[str, str], random_seed: int
) -> pl.DataFrame:
    """person_id, person_key, arm, probability, block, cluster and lottery, in no order.

    Then come the traits, as `trait_0` and so on, and the `extras`: names for SQL that gives person_key and a value,
    which is 0 for anyone left out. A cluster's people share a lottery number.
    """
    session.depend_on("assignments", "people")
    types = trait_types(session, "people")
    columns = [f"{as_feature(f'own.{identifier(each)}', types[each])} AS trait_{at}" for at, each in enumerate(traits)]
    columns += [f"coalesce({extra}.value, 0)::DOUBLE AS {extra}" for extra in extras]
    joins = [f"LEFT JOIN ({sql}) AS {extra} ON {extra}.person_key = known.person_key" for extra, sql in extras.items()]
    rows = session.frame(
        f"""SELECT assigned.person_id, known.person_key, assigned.arm, assigned.probability, assigned.block,
            assigned.cluster, target_lottery(coalesce(assigned.cluster, assigned.person_id), {random_seed:d}) AS lottery
            {"".join(f", {column}" for column in columns)}
        FROM store.assignments AS assigned
        LEFT JOIN store.people AS known ON known.person_id = assigned.person_id
        LEFT JOIN store.people_traits AS own ON own._key = known.person_key
        {" ".join(joins)}
        WHERE assigned.experiment = ?""",
        [name],
    )
    return rows.with_columns(finite(column) for column in rows if column.name.startswith("trait_"))


def outcome_sql(outcome: Outcome, start: date, until: date, *, is_spending: bool, trial: str | None = None) -> str:
    """SQL for person_key and value: 1 for adopting in the period, or else spending net of returns.

    In a `trial` that people joined on different days, each counts from their own.
    """
    value = "sum(CASE WHEN is_return THEN -abs(amount) ELSE amount END)" if is_spending else "1"
    early = f"""ANTI JOIN (
        SELECT person_key AS joiner, starts_at FROM store.assignments JOIN store.people USING (person_id)
        WHERE experiment = {literal(trial or "")} AND starts_at > DATE '{start}'
    ) ON joiner = person_key AND occurred_at < starts_at"""
    return f"""SELECT person_key, {value} AS value FROM store.transactions
        SEMI JOIN store.chosen_items({outcome.arguments}) USING (item_key) {early if trial else ""}
        WHERE occurred_at >= DATE '{start}' AND occurred_at < DATE '{until}' AND ({is_spending} OR NOT is_return)
        GROUP BY person_key"""


def past_purchases_sql(before: date) -> str:
    """SQL for person_key and value: ln(1 + their transactions of any item in the year before a day)."""
    return f"""SELECT person_key, ln(1 + count(*)) AS value FROM store.transactions
        WHERE occurred_at >= DATE '{before}' - 365 AND occurred_at < DATE '{before}' AND NOT is_return
        GROUP BY person_key"""


def values_by_person(session: Session, sql: str) -> pl.DataFrame:
    """The person_id and value of the rows that `outcome_sql` gives."""
    return session.frame(f"SELECT person_id, value::DOUBLE AS value FROM ({sql}) JOIN store.people USING (person_key)")


def has_amounts(session: Session) -> bool:
    """Whether any transaction says what was spent."""
    return bool(session.rows("SELECT 1 FROM store.transactions WHERE amount IS NOT NULL LIMIT 1"))


def earlier_ends(session: Session, name: str) -> set[date]:
    """Where the outcomes ended in the stored runs that measured a trial on transactions."""
    return set(
        session.column(
            """SELECT (dates ->> 'until')::DATE FROM runs
            WHERE command = 'experiment measure' AND subject = ? AND (dates ->> 'until') IS NOT NULL""",
            [name],
        )
    )


def read_list(session: Session, reference: str) -> pl.Series:
    """The people whom a run lists, the best first."""
    run = find_run(session, reference)
    if run.analysis not in _LISTS:
        raise UsageError(f"Run {run.run_id} is of {run.command}, and --run takes a target, viral or seed run.")
    listed = session.frame(_LISTS[run.analysis], {"run": run.run_id}).to_series()
    if listed.is_empty() or listed.n_unique() < len(listed):
        raise DataError(f"Run {run.run_id} has no single list of people. Name a run for one item or product.")
    return listed


def read_seeds(session: Session, reference: str) -> pl.DataFrame:
    """The network and person_id of a `seed` run's plan, or with `RUN:POLICY` of that policy's seeds."""
    name, _, policy = reference.partition(":")
    run = find_run(session, name)
    if run.analysis != "seed":
        raise UsageError(f"Run {run.run_id} is of {run.command}, and --seeds takes seed runs.")
    table, which = ("seed_people", "policy = $policy") if policy else ("seed_plan", "role = 'seed' AND $policy = ''")
    seeds = session.frame(
        f"""SELECT DISTINCT members.network, person_id FROM results.{table} AS listed JOIN members USING (person_id)
        WHERE run_id = $run AND {which} AND ($is_pooled OR members.network = listed.network) ORDER BY ALL""",
        {"run": run.run_id, "policy": policy, "is_pooled": bool(run.parameters.get("pool"))},
    )
    if seeds.is_empty():
        raise DataError(f"Run {run.run_id} lists no seeds{f' for the policy {policy!r}' * bool(policy)}.")
    return seeds


def read_communities(session: Session, network: str) -> pl.DataFrame:
    """person_id and cluster, from the newest run of `network` on it."""
    rows = session.frame(
        """SELECT person_id, network || ' ' || community AS cluster FROM results.network_people
        WHERE network = $1 AND community IS NOT NULL
            AND run_id = (SELECT max(run_id) FROM results.network_people JOIN runs USING (run_id)
                WHERE network = $1 AND NOT is_stale)""",
        [network],
    )
    if rows.is_empty():
        raise DataError(f"The communities of {network!r} are not known yet. Run `workbench network` first.")
    return rows


def require_new_experiment(session: Session, name: str) -> None:
    """Refuse a name that is in use: people may have been reached already."""
    if import_id := session.value("SELECT min(import_id) FROM store.assignments WHERE experiment = ?", [name]):
        raise DataError(
            f"The experiment {name!r} is assigned already, and is never drawn again. Give another --name, or if "
            f"nobody has been reached yet, take it back with `workbench imports undo {import_id}`."
        )


def store_assignments(
    session: Session, name: str, rows: pl.DataFrame, start: date, until: date | None, design: Mapping[str, Any]
) -> None:
    """Store person_id, arm, probability, block and cluster as an import, which `imports undo` can take back."""
    from workbench.ingest.load import load
    from workbench.ingest.request import ImportRequest

    require_new_experiment(session, name)
    with session.lending("drawn_arms", rows):
        session.execute(f"CREATE TEMP TABLE drawn AS SELECT *, TIMESTAMP '{start}' AS starts_at FROM drawn_arms")
    load(session, ImportRequest("assignments", name=name, query="FROM temp.drawn"))
    session.execute(
        "UPDATE store.imports SET source = 'experiment design', options = ? WHERE import_id = ?",
        [
            json.dumps({"until": until and str(until), "outcome": named_outcome(design) | {"rate": design["rate"]}}),
            session.counter("import_id"),
        ],
    )
