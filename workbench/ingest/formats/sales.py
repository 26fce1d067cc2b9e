"""Exports of shops and payment services, in which not every row is a sale and not every figure is the row's own."""

import re
from dataclasses import replace

from workbench.errors import DataError, Fix
from workbench.ingest.expressions import computed
from workbench.ingest.job import Job, shown, some
from workbench.ingest.kinds import plain_name
from workbench.ingest.matching import field_named, find_fields
from workbench.ingest.table import Table, cell
from workbench.ingest.values.meanings import among
from workbench.store.quoting import identifier, literal
from workbench.words import counted, listed

_ORDER = "(order|invoice|receipt)(id|no|number)?"
_PAYMENT_STATUS = "(financial|payment|charge)(status|state)"
_STATUS = "(order|transaction|invoice)?status|orderstate"
_CURRENCY = "(order|transaction)?currency(code)?|ccy"
_UNPAID = (
    *("failed", "declined", "denied", "blocked", "expired", "unpaid", "void", "voided", "cancelled", "canceled"),
    *("refunded", "fullyrefunded", "reversed", "chargeback", "disputelost"),
)


def arrange_sales(job: Job, table: Table) -> Table:
    """The sales that were paid for, each with its own amount."""
    mapped = {field_named(job, name, "--map").name for name in (*job.request.map, *job.request.set)}
    quantity, price = _place(table, "lineitemquantity"), _place(table, "lineitemprice")
    order = _place(table, _ORDER if price is None else f"name|{_ORDER}")
    if quantity is not None and price is not None and "amount" not in mapped:
        # Shopify's Total is the order's, with shipping and tax.
        table = computed(job, table, f"{identifier(table.name(quantity))} * {identifier(table.name(price))}", "--map")
        table = replace(table, fields={**table.fields, "amount": len(table.columns) - 1})
    found = find_fields(job, table)
    table, doubt = _paid(job, table, order)
    doubts = [_mixed_currencies(job, table, found, is_mapped="amount" in mapped), doubt]
    if order is not None and "amount" not in table.fields:
        doubts.append(_order_totals(job, table, found, order))
    if stops := [doubt for doubt in doubts if doubt]:
        raise job.error(" And ".join(map(str, stops)), fixes=stops[0].fixes)
    return table


def _place(table: Table, pattern: str) -> int | None:
    named = (index for index, name in enumerate(table.columns) if re.fullmatch(pattern, plain_name(name)))
    return next((index for index in named if index not in table.computed), None)


def _paid(job: Job, table: Table, order: int | None) -> tuple[Table, DataError | None]:
    """Leave out what failed, was voided or was refunded in full, or else say why that needs a decision.

    A payment's status is clear. A plain `status` is not: a subscription that is cancelled was once bought.
    """
    payment, plain = _place(table, _PAYMENT_STATUS), _place(table, _STATUS)
    causes = []
    for index in (payment, plain):
        if index is not None:
            word = f"regexp_replace(lower({table.text(index)}), '^wc-|[^a-z]', '', 'g')"
            causes.append(f"CASE WHEN {among(word, _UNPAID)} THEN {table.text(index)} END")
    amount, refunded = _place(table, "amount"), _place(table, "amountrefunded")
    if amount is not None and refunded is not None:
        is_whole = f"{table.text(amount)} = {table.text(refunded)} AND regexp_matches({table.text(amount)}, '[1-9]')"
        causes.append(f"CASE WHEN {is_whole} THEN 'Refunded' END")
    if not causes or job.request.unpaid == "keep":
        return table, None
    cause = f"coalesce({', '.join(causes)})"
    if order is not None:
        # Only an order's first line may carry its status.
        statuses = ", ".join([*(table.text(index) for index in (payment, plain) if index is not None), "NULL"])
        is_further_line = f"coalesce({statuses}) IS NULL AND {table.text(order)} IS NOT NULL"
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
    if payment is None and job.request.unpaid is None:
        return table, DataError(
            f"it has {rows} that may be no sale. Add --unpaid drop to leave such rows out, or --unpaid keep to count "
            "them as adoptions.",
            fixes=[Fix("Leave them out", unpaid="drop"), Fix("Count them as adoptions", unpaid="keep")],
        )
    job.note(f"Left out {rows} as unpaid. If an earlier export had them as paid, use --on-overlap period.")
    return replace(table, steps=marked.then("* EXCLUDE (_unpaid)", "_unpaid IS NULL").steps), None


def _mixed_currencies(job: Job, table: Table, found: dict[str, int], *, is_mapped: bool) -> DataError | None:
    index = _place(table, _CURRENCY)
    if index is None or "amount" not in found:
        return None
    amount = table.name(found["amount"])
    is_usual = found["amount"] in table.computed or plain_name(amount) in field_named(job, "amount", "--map").names
    if is_mapped and (not is_usual or re.search("(?i)currenc|ccy|convert|rate|^null", amount)):
        return None
    code = f"upper({table.text(index)})"
    codes = job.session.column(f"SELECT DISTINCT {code} FROM ({table.sql()}) WHERE {code} IS NOT NULL ORDER BY 1")
    if len(codes) < 2:
        return None
    column = identifier(table.name(index))
    return DataError(
        f"the column {table.name(index)} mixes the currencies {listed(codes[:12])}. Pick one, as in --where "
        f'"upper({_in_shell(table.name(index))}) = {literal(codes[0])}", or give converted amounts with --map amount=.',
        fixes=[Fix(f"Keep the sales in {code}", where=f"upper({column}) = {literal(code)}") for code in codes[:12]],
    )


def _in_shell(name: str) -> str:
    """A column's name in SQL that stands in a shell's double quotes."""
    return name if name.isidentifier() else identifier(name).replace('"', '\\"')


def _order_totals(job: Job, table: Table, found: dict[str, int], order: int) -> DataError | None:
    """An order's total stands on each of its lines, or only on the first."""
    if not {"amount", "item_id"} <= found.keys():
        return None
    name, amount = table.name(found["amount"]), table.text(found["amount"])
    [(orders, once, repeated, figures)] = job.session.rows(
        f"""SELECT count(*), count(*) FILTER (filled = 1), count(*) FILTER (filled > 1 AND low = high),
            count(DISTINCT low)
        FROM (SELECT count({amount}) AS filled, min({amount}) AS low, max({amount}) AS high FROM ({table.sql()})
            WHERE {table.text(order)} IS NOT NULL GROUP BY {cell(order)}
            HAVING min({cell(found["item_id"])}) <> max({cell(found["item_id"])}))"""
    )
    # Two lines may cost the same by chance, or because everything does.
    is_telling = once or figures > 2 or re.fullmatch("total.*", plain_name(name))
    if not orders or once + repeated < orders or not is_telling:
        return None
    return DataError(
        f"{shown(name)} has one figure for each {table.name(order)}, so it seems to be the order's total, not the "
        f"line's. Give the line's, as in --map 'amount=quantity*price', or confirm with --map 'amount={name}'.",
        fixes=[Fix("It is the line's amount", map={"amount": name})],
    )
