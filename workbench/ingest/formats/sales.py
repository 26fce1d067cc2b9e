"""Exports of shops and payment services, in which not every row is a sale and not every figure is the row's own."""

import re
from dataclasses import replace

from workbench.errors import DataError, Fix
from workbench.ingest.expressions import computed, is_mentioned
from workbench.ingest.formats import refunds
from workbench.ingest.formats.qualifiers import refuse_mixed_rows
from workbench.ingest.job import Job, in_shell, shown
from workbench.ingest.kinds import plain_name
from workbench.ingest.matching import choice_of_columns, column_matching, field_named, find_fields
from workbench.ingest.table import Table, cell
from workbench.ingest.values import currencies
from workbench.store.quoting import identifier, literal
from workbench.words import listed

_ORDER = "(order|invoice|receipt)(id|no|number)?"
_CURRENCY = "(order|transaction)?currency(code)?|ccy"
# How many rows show whether they are in groups, and the fewest groups that make a pattern.
_ROWS_JUDGED, _FEWEST_GROUPS = 2000, 3


def arrange_sales(job: Job, table: Table, *, keeps_amounts: bool = True) -> Table:
    """The sales that were paid for, each with its own amount."""
    is_mapped = "amount" in {field_named(job, name, "--map").name for name in (*job.request.map, *job.request.set)}
    quantity, price = column_matching(table, "lineitemquantity"), column_matching(table, "lineitemprice")
    order = column_matching(table, _ORDER if price is None else f"name|{_ORDER}")
    if quantity is not None and price is not None and not is_mapped:
        # Shopify's Total is the order's, with shipping and tax.
        table = computed(job, table, f"{identifier(table.name(quantity))} * {identifier(table.name(price))}", "--map")
        table = replace(table, fields={**table.fields, "amount": len(table.columns) - 1})
    found = find_fields(job, table)
    table, unpaid = refunds.paid(job, table, found, order)
    if not unpaid:
        refuse_mixed_rows(job, table, found)
    doubts = [unpaid, _shared_guest_id(job, table, found), _repeated_lines(job, table, found)]
    doubts.append(_grouped_rows(job, table, found, order))
    if keeps_amounts and "amount" in found:
        table, mixed = _with_currency(job, table, found["amount"], is_mapped=is_mapped)
        doubts.insert(0, mixed)
        if order is not None and "amount" not in table.fields:
            doubts.append(_order_totals(job, table, found, order))
        if not is_mapped and {"amount", "amount_refunded", "created"} <= set(table.columns):
            doubts.append(_in_cents())
        if not any(doubts):
            table, partial = refunds.net_of_refunds(job, table, found, order, is_mapped=is_mapped)
            doubts.append(partial)
    if stops := [doubt for doubt in doubts if doubt]:
        raise job.error(" And ".join(map(str, stops)), fixes=stops[0].fixes)
    return table


def _with_currency(job: Job, table: Table, amount: int, *, is_mapped: bool) -> tuple[Table, DataError | None]:
    """The table with the currency of its amounts, where anything says, or else why there is no single one."""
    name, index, declared = (
        table.name(amount),
        column_matching(table, _CURRENCY),
        (job.request.currency or "").upper() or None,
    )
    is_usual = amount in table.computed or plain_name(name) in field_named(job, "amount", "--map").names
    stated = currencies.named_in(job.session, table, sorted(table.used) if amount in table.computed else [amount])
    is_converted = is_mapped and (not is_usual or re.search("(?i)currenc|ccy|convert|rate|^null", name))
    if index is not None and not is_converted:
        code = f"upper({table.text(index)})"
        codes = job.session.column(f"SELECT DISTINCT {code} FROM ({table.sql()}) WHERE {code} IS NOT NULL ORDER BY 1")
        if len(codes) > 1:
            return table, _mixed_currencies(table.name(index), codes[:12])
        stated = next((each for each in codes if re.fullmatch("[A-Z]{3}", each)), stated)
    may_be_converted = is_converted or (is_mapped and amount in table.computed)
    if stated and declared and not may_be_converted and not currencies.agree(stated, declared):
        return table, DataError(f"its amounts are in {stated}, not in {declared}. {_convert(declared)}")
    return table.stating(currency=declared or stated), None


def _convert(code: str) -> str:
    return f"Convert them, as in --map 'amount=amount*1.1' --currency {code}."


def refuse_other_currency(job: Job, currency: str) -> None:
    """Stop if the stored transactions are in another currency."""
    if clash := currencies.clash(job.session, currency):
        raise job.error(f"{clash}. Nothing was stored. {_convert('CODE')}")


def _mixed_currencies(column: str, codes: list[str]) -> DataError:
    return DataError(
        f"the column {column} mixes the currencies {listed(codes)}. Pick one, as in --where "
        f'"upper({in_shell(column)}) = {literal(codes[0])}", or convert them with --map amount= and --currency.',
        fixes=[
            Fix(f"Keep the sales in {code}", where=f"upper({identifier(column)}) = {literal(code)}") for code in codes
        ],
    )


def _in_cents() -> DataError:
    return DataError(
        "its columns are those of Stripe's API, whose amounts are in cents. Add --map "
        "'amount=(amount-amount_refunded)/100', without the division for a currency such as the yen.",
        fixes=[Fix("The amounts are in cents", map={"amount": "(amount-amount_refunded)/100"})],
    )


def _shared_guest_id(job: Job, table: Table, found: dict[str, int]) -> DataError | None:
    """Shops such as WooCommerce give every guest the id 0."""
    email, person = column_matching(table, "(billing|customer)?email"), found.get("person_id")
    if email is None or person is None or person in (email, *table.computed):
        return None
    emails = f"SELECT count(DISTINCT lower({table.text(email)})) FROM ({table.sql()}) WHERE {table.text(person)} = '0'"
    if (count := job.session.value(emails)) < 2:
        return None
    return DataError(
        f"the {table.name(person)} 0 has {count:,} email addresses, so it seems to stand for all guests. Use --map "
        f"'person={table.name(email)}', or leave them out with --where \"{in_shell(table.name(person))} <> '0'\".",
        fixes=[
            *choice_of_columns("person_id", [table.name(email)]),
            Fix("Leave the guests out", where=f"{identifier(table.name(person))} <> '0'"),
        ],
    )


def _grouped_rows(job: Job, table: Table, found: dict[str, int], order: int | None) -> DataError | None:
    """A report may name a customer on their first row alone, and their other rows would pass for anonymous.

    The signs are blanks in a named customer's order, blanks without a date, and many blanks where no name repeats.
    """
    person = found.get("person_id")
    if (
        person is None
        or "occurred_at" not in found
        or person in table.computed
        or is_mentioned(job, table.name(person))
    ):
        return None
    [(named, distinct, blank, in_named_order, undated, is_first_named)] = job.session.rows(
        f"""SELECT count(person), count(DISTINCT person), count(*) FILTER (person IS NULL),
            count(*) FILTER (person IS NULL AND is_order_named), count(*) FILTER (person IS NULL AND time IS NULL),
            arg_min_null(person, _row) IS NOT NULL
        FROM (
            SELECT *, count(person) OVER (PARTITION BY order_id) > 0 AND order_id IS NOT NULL AS is_order_named
            FROM (
                SELECT _row, {table.text(person)} AS person, {table.text(found["occurred_at"])} AS time,
                    {"NULL" if order is None else table.text(order)} AS order_id
                FROM ({table.sql(numbered=True)}) LIMIT {_ROWS_JUDGED}))"""
    )
    is_by_order = order is not None and in_named_order * 2 > blank
    is_by_customer = is_first_named and blank >= named == distinct >= _FEWEST_GROUPS
    if not (is_by_order or is_by_customer or undated >= max(_FEWEST_GROUPS, blank / 2)):
        return None
    name = table.name(person)
    fix, fixes = "fill the blanks down and save the file", []
    if order is not None and is_by_order and not undated:
        filled = f"max({identifier(name)}) OVER (PARTITION BY {identifier(table.name(order))})"
        fix, fixes = f"add --map 'person={filled}'", [Fix("An order has one customer", map={"person_id": filled})]
    return DataError(
        f"{shown(name)} seems to be written only on the first row of each group. If so, {fix}. If the blanks are "
        f'anonymous sales, add --where "{in_shell(name)} IS NOT NULL".',
        fixes=[*fixes, Fix("The blanks are anonymous", where=f"{identifier(name)} IS NOT NULL")],
    )


def _repeated_lines(job: Job, table: Table, found: dict[str, int]) -> DataError | None:
    """A join with tags or payments repeats an order's lines. Without a line's id, a repeat may be a second sale."""
    line = column_matching(table, "(order)?line(item)?id|orderitemid")
    if line is None or is_mentioned(job, table.name(line)):
        return None
    key = [line, *([order] if (order := column_matching(table, _ORDER)) is not None else [])]
    same = ", ".join(map(cell, {*key, *found.values()}))
    repeats = f"""SELECT {table.text(line)} FROM ({table.sql()}) WHERE {table.text(line)} IS NOT NULL
        GROUP BY {same} HAVING count(*) > 1 ORDER BY 1 LIMIT 1"""
    if (value := job.session.value(repeats)) is None:
        return None
    names = [table.name(index) for index in key]
    once = "row_number() OVER (PARTITION BY {}) = 1"
    return DataError(
        f"the sale with the {names[0]} {shown(value)} is there more than once. To count each once, add --where "
        f'"{once.format(", ".join(map(in_shell, names)))}", or for all --where "{in_shell(names[0])} IS NOT NULL".',
        fixes=[Fix("Count each once", where=once.format(", ".join(map(identifier, names))))],
    )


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
