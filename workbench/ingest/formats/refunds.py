"""Sales that were not paid for, or were refunded in whole or in part."""

import re
from dataclasses import replace

from workbench.errors import DataError, Fix
from workbench.ingest.expressions import computed
from workbench.ingest.job import Job, shown, some
from workbench.ingest.kinds import plain_name
from workbench.ingest.matching import column_matching, field_named
from workbench.ingest.table import Table, cell
from workbench.ingest.values import meanings
from workbench.ingest.values.meanings import among
from workbench.ingest.values.numbers import is_number
from workbench.store.quoting import identifier, literal
from workbench.words import counted

_PAYMENT_STATUS = "(financial|payment|charge)(status|state)"
_STATUS = "(order|transaction|invoice)?status|orderstate"
_REFUND = "(order|total|item|line)?(amountrefunded|refund(s|ed)?(amount|total|value)?)"
_UNPAID = (
    *("failed", "declined", "denied", "blocked", "expired", "unpaid", "void", "voided", "cancelled", "canceled"),
    *("refunded", "fullyrefunded", "reversed", "chargeback", "disputelost"),
)
# In a plain status, these may or may not end in a sale.
_UNSETTLED = (
    "pending",
    "pendingpayment",
    "onhold",
    "draft",
    "checkoutdraft",
    "abandoned",
    "rejected",
    "returned",
    "trash",
)
# Columns that mark a row as no sale, with the values that do so. None stands for any date.
_MARKS = {
    "(is)?(refunded|cancell?ed|void(ed)?|deleted|test(order)?)": ("true", "yes", "y", "t", "1"),
    "(is)?(paid|captured|success(ful)?)": ("false", "no", "n", "f"),
    "(cancell?ed|voided|deleted)(at|on)": None,
}


def _statuses(table: Table) -> list[int]:
    places = (column_matching(table, pattern) for pattern in (_PAYMENT_STATUS, _STATUS))
    return [index for index in places if index is not None]


def _word(table: Table, index: int) -> str:
    return f"regexp_replace(lower({table.text(index)}), '^wc-|[^a-z]', '', 'g')"


def _marks(table: Table) -> list[str]:
    """For each column such as `is_test` or `cancelled_at`, SQL for what it says against a row."""
    marks = []
    for index, name in enumerate(table.columns):
        for pattern, words in _MARKS.items():
            if re.fullmatch(pattern, plain_name(name)) and index not in table.computed:
                text = f"lower({table.text(index)})"
                is_marked = among(text, words) if words else f"regexp_matches({text}, '[1-9]')"
                marks.append(f"CASE WHEN {is_marked} THEN {literal(f'marked by {name}')} END")
    return marks


def _gross_amount(job: Job, table: Table, found: dict[str, int]) -> int | None:
    """The file's own column of amounts, also where --map takes the refunds off it."""
    if found.get("amount") not in table.computed:
        return found.get("amount")
    names = field_named(job, "amount", "--map").names
    return next((index for index in sorted(table.used) if plain_name(table.name(index)) in names), None)


def paid(job: Job, table: Table, found: dict[str, int], order: int | None) -> tuple[Table, DataError | None]:
    """Leave out what failed, was voided or was refunded in full, or else say why that needs a decision.

    A payment's status is clear. A plain `status` is not: a subscription that is cancelled was once bought.
    """
    statuses = _statuses(table)
    payment, causes = column_matching(table, _PAYMENT_STATUS), []
    for index in statuses:
        words = _UNPAID if index == payment else _UNPAID + _UNSETTLED
        causes.append(f"CASE WHEN {among(_word(table, index), words)} THEN {table.text(index)} END")
    is_certain = f"{causes[0]} IS NOT NULL" if payment is not None else "false"
    refunded = column_matching(table, _REFUND)
    if refunded is not None and (gross := _gross_amount(job, table, found)) is not None:
        amount, refund = table.text(gross), f"ltrim({table.text(refunded)}, '-')"
        causes.append(f"CASE WHEN {amount} = {refund} AND regexp_matches({amount}, '[1-9]') THEN 'Refunded' END")
    causes += _marks(table)
    if not causes or job.request.unpaid == "keep":
        return table, None
    cause = f"coalesce({', '.join(causes)})"
    is_doubtful = f"{cause} IS NOT NULL AND NOT {is_certain}"
    if order is not None and payment is not None:
        is_doubtful += f" AND {table.text(payment)} IS NOT NULL"
    if order is not None and statuses:
        # Only an order's first line may carry its status.
        is_further_line = (
            f"coalesce({', '.join(map(table.text, statuses))}) IS NULL AND {table.text(order)} IS NOT NULL"
        )
        cause = (
            f"coalesce({cause}, CASE WHEN {is_further_line} THEN max({cause}) OVER (PARTITION BY {cell(order)}) END)"
        )
    marked = table.then(f"*, {cause} AS _unpaid")
    counts = job.session.rows(
        f"SELECT _unpaid, count(*) FROM ({marked.sql()}) WHERE _unpaid IS NOT NULL GROUP BY ALL ORDER BY ALL"
    )
    if not counts:
        return table, None
    rows = f"{counted(sum(count for _, count in counts), 'row')} ({some([f'{n:,} {word}' for word, n in counts])})"
    if job.request.unpaid is None and job.session.value(f"SELECT bool_or({is_doubtful}) FROM ({table.sql()})"):
        return table, DataError(
            f"it has {rows} that may be no sale. Add --unpaid drop to leave such rows out, or --unpaid keep to count "
            "them as adoptions.",
            fixes=[Fix("Leave them out", unpaid="drop"), Fix("Count them as adoptions", unpaid="keep")],
        )
    advice = (
        "" if job.request.on_overlap == "period" else " If an earlier export had them as paid, use --on-overlap period."
    )
    job.note(f"Left out {rows} as unpaid.{advice}")
    if job.request.on_overlap == "period" and "occurred_at" in found:
        table = table.stating(unpaid_times=_unpaid_times(job, marked, found["occurred_at"]))
    return replace(table, steps=marked.then("* EXCLUDE (_unpaid)", "_unpaid IS NULL").steps), None


def _unpaid_times(job: Job, marked: Table, index: int) -> str:
    """A query for the times of the rows that are left out. They too show what the export covers."""
    field = field_named(job, "occurred_at", "--map")
    time = meanings.converted(job, marked, index, field, "text", is_plain=False)
    text = meanings.given(marked, index, field, meanings.raw(marked, index, field))
    return f"SELECT {time} AS occurred_at FROM (SELECT {text} AS text FROM ({marked.sql()}) WHERE _unpaid IS NOT NULL)"


def net_of_refunds(
    job: Job, table: Table, found: dict[str, int], order: int | None, *, is_mapped: bool
) -> tuple[Table, DataError | None]:
    """Take partial refunds off the amounts where the layout says how, or else say why that needs a decision."""
    if "amount" not in found or job.request.unpaid == "keep":
        return table, None
    index = column_matching(table, _REFUND)
    refund = table.text(index) if index is not None else "NULL::VARCHAR"
    is_partial = [f"regexp_matches({_word(table, at)}, 'part.*refund|refund.*part')" for at in _statuses(table)]
    if index in table.used or (index is None and not is_partial):
        return table, None
    has_figure = f"CASE WHEN regexp_matches({refund}, '[1-9]') THEN {is_number(refund)} END"
    [(figures, count)] = job.session.rows(
        f"""SELECT count(*) FILTER ({has_figure}), count(*) FILTER ({" OR ".join([has_figure, *is_partial])})
        FROM ({table.sql()})"""
    )
    if not count:
        return table, None
    name, sales = table.name(found["amount"]), counted(count, "sale")
    if is_mapped:
        job.note(f"{sales} had a refund. The amounts are as --map gives them.")
        return table, None
    keep = Fix("Keep the amounts as they are", map={"amount": name})
    if index is None or not figures:
        return table, DataError(
            f"{sales} had a partial refund, and no column says how much. Give what was kept with --map amount=, or "
            f"accept the full amounts with --map 'amount={name}'.",
            fixes=[keep],
        )
    column, total = identifier(table.name(index)), column_matching(table, "total")
    net = f"{identifier(name)} - abs(coalesce({column}, 0))"
    if found["amount"] in table.computed and order is not None and total is not None:
        # Shopify gives a refund for the whole order, on its first line.
        share = f"max({column} / nullif({identifier(table.name(total))}, 0)) OVER (PARTITION BY {cell(order)})"
        net = f"{name} * greatest(1 - coalesce({share}, 0), 0)"
    elif (plain_name(name), plain_name(column)) != ("amount", "amountrefunded"):
        return table, DataError(
            f"{sales} had a refund in {shown(table.name(index))}, which {shown(name)} may or may not allow for. "
            f"Take it off with --map 'amount={net}', or keep the amounts with --map 'amount={name}'.",
            fixes=[Fix("Take the refunds off", map={"amount": net}), keep],
        )
    job.note(f"Took {table.name(index)} off the amounts of {sales}.")
    table = computed(job, table, net, "--map")
    table = replace(table, columns=(*table.columns[:-1], f"{name} less refunds"))
    return replace(table, fields={**table.fields, "amount": len(table.columns) - 1}), None
