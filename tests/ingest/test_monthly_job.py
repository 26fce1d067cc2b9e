"""Exports that overlap and restate each other, month after month."""

import random
from datetime import date, timedelta

import polars as pl
import pytest

import workbench
from workbench.api.importing import undo_import

HEADER = "person,item,date,amount\n"
JANUARY = HEADER + "a,x,2024-01-10,1\nb,x,2024-01-25,200\nd,x,2024-01-26,50\ne,x,2024-01-27,5\n"
RESTATED = HEADER + "b,x,2024-01-25,2\ne,x,2024-01-27,5\nc,x,2024-02-10,3\n"
SALES = "SELECT person_id, amount FROM transactions ORDER BY ALL"


def daily(first, days, prefix="p"):
    return "".join(f"{prefix}{n},x,{first + timedelta(day)},1\n" for day in range(days) for n in range(3))


def test_skip_names_changed_amounts_and_replace_then_takes_them(load):
    load("transactions", JANUARY)
    assert "1 of them differs in amount" in load("transactions", RESTATED, "--on-overlap", "skip")
    assert "the same content" in load("transactions", RESTATED, "--on-overlap", "skip")
    load("transactions", RESTATED, "--on-overlap", "replace")
    assert load.rows(SALES) == [("a", 1), ("b", 2), ("c", 3), ("d", 50), ("e", 5)]


def test_a_voided_sale_leaves_with_its_period_and_returns_with_an_undo(load, shell):
    load("transactions", JANUARY)
    assert "no longer has 1" in load("transactions", RESTATED, "--on-overlap", "period")
    assert load.rows(SALES) == [("a", 1), ("b", 2), ("c", 3), ("e", 5)]
    assert load.column("SELECT person_id FROM people ORDER BY 1") == list("abce")
    load("people", "id\nnewcomer\n")
    assert "Brought back 3 rows of import 1" in shell("imports", "undo", 2).err
    assert load.rows(SALES) == [("a", 1), ("b", 200), ("d", 50), ("e", 5)]
    assert "the same content" in load("transactions", JANUARY)


def test_a_period_spares_what_the_file_does_not_restate(load, shell):
    load("transactions", HEADER + daily(date(2024, 1, 1), 60))
    february = daily(date(2024, 2, 1), 29)
    for wrong in (february + "z,x,2024-01-24,1\n", daily(date(2024, 2, 1), 29, "other shop")):
        assert "lacks" in load.fails("transactions", HEADER + wrong, "--on-overlap", "period")
    files = [load.file(HEADER + f"{name},x,2024-05-01,1\n", f"{name}.csv") for name in ("north", "south")]
    assert "one at a time" in shell.fails("import", "transactions", *files, "--on-overlap", "period")
    for time in ("04:59", "05:01"):
        load("transactions", f"{HEADER}q,x,2024-03-01 {time},1\n", "--on-overlap", "period", "--covers", "rows")
    assert load.column("SELECT count(*) FROM transactions") == [182]


@pytest.mark.parametrize("resaved", ["2024-01-01 10:15", "2024-01-01"])
def test_sales_that_lost_their_seconds_are_the_same_sales(load, resaved):
    load("transactions", HEADER + "a,x,2024-01-01 10:15:32,1\n")
    assert "in the file already" in load.fails("transactions", f"{HEADER}a,x,{resaved},1\n")
    load("transactions", HEADER + "a,x,2024-01-01 10:15:47,1\n")
    assert len(load.rows(SALES)) == 2


def test_a_grown_table_or_weighted_network_is_not_counted_twice(load):
    load("table", "order,total\na,10\nb,20\n")
    grown = "order,total,note\na,10,\nb,20,late\nc,5,\n"
    assert "2 rows of 3" in load.fails("table", grown)
    load("table", grown, "--on-overlap", "skip")
    assert load.rows("SELECT count(*), sum(total) FROM data") == [(3, 35)]
    load("edges", "source,target,weight\na,b,2\n")
    assert "--replace" in load.fails("edges", "source,target,weight\na,b,2\nc,d,1\n")
    load("edges", "source,target,weight\nb,a,1\n", "--on-overlap", "replace")
    assert load.column("SELECT weight FROM contacts") == [1, 1]


@pytest.mark.parametrize(
    ("kind", "text"),
    [("outcomes", "month,value\n2024-01,{}\n"), ("edges", "source,target\n0,{}\n"), ("table", "a\n{}\n")],
)
def test_two_files_with_one_stem_need_a_name(load, shell, kind, text):
    for folder in ("north", "south"):
        (shell.folder / folder).mkdir()
    north, south = load.file(text.format(1), "north/sales.csv"), load.file(text.format(2), "south/sales.csv")
    assert "--name" in shell.fails("import", kind, north, south)
    shell("import", kind, north)
    assert "--name" in shell.fails("import", kind, south)
    shell("import", kind, south, "--name", "sales")


def test_replace_with_a_name_takes_only_that_name(load):
    load("transactions", HEADER + "a,x,2024-01-01,1\n", "--name", "jan")
    load("transactions", HEADER + "b,x,2024-02-01,2\n", "--name", "feb")
    load("transactions", HEADER + "c,x,2024-02-02,3\n", "--name", "feb", "--replace")
    assert load.rows(SALES) == [("a", 1), ("c", 3)]


@pytest.mark.parametrize(
    ("kind", "old", "new", "options", "views"),
    [
        ("people", "id,age\na,30\n", "id,city\nb,Rome\n", [], ["people"]),
        ("edges", "source,target\na,b\n", "source,target\nc,a\n", ["--directed"], ["contacts", "networks", "people"]),
        ("transactions", "user,item,date,category\na,x,2024-01-01,toys\n", RESTATED, [], ["items", "adoptions"]),
        ("outcomes", "month,value\n2024-01,1\n", "month,value\n2024-02,2\n", [], ["outcomes"]),
        ("table", "code,n\nx,1\n", "n,other\nmany,2\n", [], ["data"]),
    ],
)
def test_undo_brings_back_all_that_replace_took(load, shell, kind, old, new, options, views):
    def everything():
        return [load.rows(f"FROM {view} ORDER BY ALL") for view in (*views, "imports")]

    load(kind, old)
    before = everything()
    load(kind, new, "--replace", *options)
    assert everything() != before
    shell("imports", "undo", 2)
    assert everything() == before
    assert load.rows("FROM duckdb_tables() WHERE table_name LIKE 'replaced%'") == []


def test_a_purge_is_final(load, shell):
    load("transactions", JANUARY)
    load("transactions", RESTATED, "--on-overlap", "period")
    assert "Dropped 3 rows" in shell("imports", "purge").err
    assert "did not come back" in shell("imports", "undo", 2).err
    assert load.rows(SALES) == [("a", 1)]


def test_like_reuses_the_options_and_holes_are_named(load, shell):
    header, options = "who,item,date,amount\n", ("--map", "person=who", "--id-prefix", "s:", "--replace")
    load("transactions", header + daily(date(2024, 1, 1), 31), *options)
    march = load.file(header + daily(date(2024, 3, 1), 31), "march.csv")
    hole = "no transactions from 2024-02-01 to 2024-02-29"
    assert hole in shell("import", "--like", 1, march).err
    assert hole in shell("status").out
    assert "no transactions" not in load("transactions", header + daily(date(2024, 2, 1), 29), "--like", 2)
    assert load.rows("SELECT count(*), count(DISTINCT person_id), min(person_id) FROM transactions") == [
        (273, 3, "s:p0")
    ]
    assert "of transactions" in load.fails("people", "id\na\n", "--like", 1, code=2)
    assert "as transactions" in load.fails("adoptions", JANUARY, code=2)


def replayed(imports):
    """The sales that these imports leave, by sale, or None where one of them would stop."""
    stored = {}
    for choice, export in imports:
        if choice is None and stored.keys() & export.keys():
            return None
        if choice == "period":
            stored = {
                sale: amount for sale, amount in stored.items() if not min(export)[0] <= sale[0] <= max(export)[0]
            }
        stored = export | stored if choice == "skip" else stored | export
    return stored


@pytest.mark.parametrize("seed", range(3))
def test_restated_exports_in_any_order_with_undos_give_the_right_rows_or_a_stop(load, shell, seed):
    draw, file = random.Random(seed), workbench.open(shell.path)
    log = {(date(2024, 1, draw.randint(1, 20)), f"p{draw.randrange(12)}"): 1 for _ in range(25)}
    standing = {}
    for step in range(2, 13):
        wanted, listed = dict(standing), load.column("SELECT import_id FROM imports ORDER BY ALL")
        try:
            if len(listed) > 1 and draw.random() < 0.4:
                del wanted[undone := draw.choice(listed)]
                undo_import(shell.database, undone)
            else:
                log = {sale: step if draw.random() < 0.3 else amount for sale, amount in log.items()}
                first = draw.randrange(len(log) - 8)
                export = {sale: log[sale] for sale in sorted(log)[first : first + 8] if draw.random() < 0.85}
                choice = draw.choice([None, "skip", "replace", "period", "period"])
                wanted[1 + sum(load.column("SELECT value FROM store.counters WHERE name = 'import_id'"))] = (
                    choice,
                    export,
                )
                rows = [(*sale, f"item of {sale[1]}", amount) for sale, amount in export.items()]
                frame = pl.DataFrame(rows, ["date", "person", "item", "amount"], orient="row")
                if "the same content" in file.import_frame("transactions", frame, on_overlap=choice):
                    wanted = standing
            standing = wanted
        except workbench.DataError:
            assert replayed(wanted.values()) is None
        right = replayed(standing.values())
        found = load.rows("SELECT occurred_at::DATE, person_id, amount FROM transactions ORDER BY ALL")
        assert found == sorted((*sale, amount) for sale, amount in right.items())
        assert set(load.column("SELECT person_id FROM people")) == {person for _, person in right}
        assert load.column("SELECT sum(rows) FROM imports") == [len(right)]


TIMED = HEADER + "v,x,2024-01-25 08:00,9\nb,x,2024-01-25 12:00,2\ne,x,2024-01-27 12:00,5\nw,x,2024-01-27 20:00,9\n"


@pytest.mark.parametrize(
    ("options", "left"),
    [
        (["--covers", "rows"], "abevw"),
        (["--covers", "days"], "abe"),
        (["--covers", "months"], "be"),
        # Its last day ends at 15:00 UTC.
        (["--covers", "days", "--timezone", "Asia/Tokyo"], "abew"),
    ],
)
def test_a_sale_voided_at_either_end_of_a_period(load, shell, options, left):
    load("transactions", TIMED + "a,x,2024-01-10 12:00,1\n")
    load("transactions", HEADER + "z,x,2024-01-26 12:00,1\nz,x,2023-12-01 12:00,1\n")
    restated = HEADER + "b,x,2024-01-25 12:00:00Z,2\ne,x,2024-01-27 12:00:00Z,5\n"
    assert "lacks 2 stored rows" in load.fails("transactions", restated, "--on-overlap", "period")
    load("transactions", restated, "--on-overlap", "period", *options)
    shell("imports", "undo", 2)
    assert "".join(load.column("SELECT person_id FROM transactions ORDER BY 1")) == left


def test_a_sale_that_the_file_calls_voided_is_part_of_its_period(load):
    load("transactions", JANUARY)
    text = "person,item,date,payment status\na,x,2024-01-10,voided\nb,x,2024-01-25,paid\n"
    load("transactions", text, "--on-overlap", "period")
    assert load.column("SELECT person_id FROM transactions ORDER BY 1") == list("bde")


@pytest.mark.parametrize(
    "euros",
    [
        "person,item,date,amount,currency\nb,x,2024-02-01,10,eur\n",
        "person,item,date,amount\nb,x,2024-02-01,10 €\n",
        "person,item,date,amount €\nb,x,2024-02-01,10\n",
    ],
)
def test_files_in_two_currencies_are_not_added_up(load, euros):
    load("transactions", HEADER + "a,x,2024-01-01,$1\n")
    load("transactions", HEADER + "c,x,2024-01-01,2\n", "--currency", "usd")
    assert "those of import 1 are in $" in load.fails("transactions", euros)
    assert "not in USD" in load.fails("transactions", euros, "--like", 2)
    column = euros.split("\n")[0].split(",")[3]
    load("transactions", euros, "--map", f'amount="{column}" * 1.5', "--currency", "USD")
    assert load.rows(SALES) == [("a", 1), ("b", 15), ("c", 2)]


def test_an_undo_does_not_mix_currencies(load, shell):
    load("transactions", HEADER + "a,x,2024-01-01,£1\n")
    load("transactions", HEADER + "b,x,2024-01-01,€1\n", "--replace")
    load("transactions", HEADER + "c,x,2024-01-01,€1\n")
    assert "would mix amounts" in shell.fails("imports", "undo", 2)


def test_partial_refunds_come_off_the_amounts(load):
    load("transactions", "customer,item,date,Amount,Amount Refunded\na,x,2024-01-01,20.10,5.05\nb,x,2024-01-01,7,0\n")
    shopify = (
        "Name,customer,Financial Status,Total,Refunded Amount,date,Lineitem quantity,Lineitem price,Lineitem sku\n"
        "#1,c,partially_refunded,44.00,11.00,2024-01-02,2,12,x\n#1,d,,,,2024-01-02,1,16,y\n#2,e,paid,8,0.00,2024-01-02,1,8,y\n"
    )
    load("transactions", shopify)
    unclear = "customer,item,date,revenue,refunds\nf,x,2024-01-03,10,-4\ng,x,2024-01-03,3,\n"
    advice = load.fails("transactions", unclear)
    load("transactions", unclear, "--map", advice.split("--map '")[1].split("'")[0])
    unknown = "customer,item,date,total,status\nh,x,2024-01-04,9,Partially refunded\n"
    assert "no column says how much" in load.fails("transactions", unknown)
    load("transactions", unknown, "--map", "amount=total")
    assert load.column("SELECT amount::DOUBLE FROM transactions ORDER BY person_id") == [15.05, 7, 18, 12, 8, 6, 3, 9]


@pytest.mark.parametrize(
    ("old", "new", "key"),
    [
        ("state,order_id,total\nopen,1,10\nopen,2,20\n", "state,order_id,total\npaid,2,25\nopen,3,5\n", "order_id"),
        ("land,year,total\nA,2020,10\nA,2021,20\n", "land,year,total\nA,2021,25\nB,2021,5\n", "land,year"),
    ],
)
def test_a_changed_row_of_a_table_is_not_a_new_one(load, shell, old, new, key):
    load("table", old)
    assert f"--key {key} --on-overlap replace" in load.fails("table", new)
    assert "--key" in load.fails("table", new, "--on-overlap", "replace")
    load("table", new, "--key", key, "--on-overlap", "replace")
    assert load.column("SELECT total FROM data ORDER BY 1") == [5, 10, 25]
    shell("imports", "undo", 2)
    load("table", new, "--key", "*")
    assert load.column("SELECT total FROM data ORDER BY 1") == [5, 10, 20, 25]
    assert "does not tell the rows apart" in load.fails("table", "a,b\n1,2\n1,3\n", "--name", "other", "--key", "a")


def test_like_finds_the_id_map_again_and_a_shared_copy_does_not_name_it(load, shell):
    ids = load.file("old,new\na,ann\nb,bob\n", "ids.csv")
    load("transactions", HEADER + "a,x,2024-01-01,1\n", "--id-map", ids)
    load("transactions", HEADER + "b,x,2024-01-02,2\n", "--like", 1)
    assert load.rows(SALES) == [("ann", 1), ("bob", 2)]
    shell("share", "copy.duckdb")
    assert str(shell.folder) not in shell("query", "FROM store.imports", "--db", "copy.duckdb").out
    ids.unlink()
    assert "--id-map" in load.fails("transactions", HEADER + "a,x,2024-01-03,1\n", "--like", 2, code=2)
