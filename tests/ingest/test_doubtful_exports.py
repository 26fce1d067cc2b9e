"""Exports whose rows or ids are not what they seem. Each must stop, and come in rightly once that is decided."""

import shlex

import pytest

from workbench.api.importing import import_files, preview_import
from workbench.ingest.request import ImportRequest

SALES = "SELECT concat_ws(' ', person_id, item_id, amount::DOUBLE) FROM transactions"
TIMES = "SELECT occurred_at::VARCHAR FROM transactions"
TIES = "SELECT source_id || '-' || target_id FROM edges"
FIGURES = "SELECT period || ' ' || value FROM outcomes"
VOLUMES = "SELECT volume::VARCHAR FROM query_logs"
AGES = "SELECT concat_ws(' ', person_id, age) FROM people"
HEADER = "user,sku,date,amount"
BY_CUSTOMER = "|".join(f"{name},x,2024-01-01,1|,y,2024-01-02,2" for name in "abc")
OPENINGS = "film,date,revenue|Heat,2024-01-05,10|Up,2024-01-20,30"

# The kind, the file with | between its lines, the fix to take, and what is then stored.
DECIDED = [
    (
        "transactions",
        f"{HEADER},line_id,tag|a,x,2024-01-01,1,7,red|a,x,2024-01-01,1,7,new|a,x,2024-01-01,1,8,red",
        "Count each once",
        SALES,
        "a x 1.0, a x 1.0",
    ),
    ("transactions", f"{HEADER},event_type|a,x,2024-01-01,1,view|b,x,2024-01-01,2,buy", "Keep buy", SALES, "b x 2.0"),
    (
        "transactions",
        f"{HEADER},type|a,x,2024-01-01,1,Order|a,x,2024-01-02,1,Refund",
        "Leave out Refund",
        SALES,
        "a x 1.0",
    ),
    (
        "transactions",
        f"{HEADER},is_test|a,x,2024-01-01,1,true|b,x,2024-01-01,2,false",
        "Leave them out",
        SALES,
        "b x 2.0",
    ),
    (
        "transactions",
        f"{HEADER},cancelled_at|a,x,2024-01-01,1,2024-01-02|b,x,2024-01-01,2,",
        "Leave them out",
        SALES,
        "b x 2.0",
    ),
    (
        "transactions",
        f"{HEADER},status,payment status|a,x,2024-01-01,1,pending,paid",
        "Count them as adoptions",
        SALES,
        "a x 1.0",
    ),
    (
        "transactions",
        f"{HEADER}|Guest,x,2024-01-01,1|(not set),x,2024-01-01,1|b,x,2024-01-01,2",
        "Leave those rows out",
        SALES,
        "b x 2.0",
    ),
    (
        "transactions",
        f"{HEADER},email|0,x,2024-01-01,1,a@x.test|0,x,2024-01-01,2,b@x.test",
        "Take person_id from email",
        SALES,
        "a@x.test x 1.0, b@x.test x 2.0",
    ),
    ("transactions", f"{HEADER}|1.23457E+11,x,2024-01-01,1", "Take the ids as they are", SALES, "1.23457E+11 x 1.0"),
    (
        "transactions",
        f"{HEADER},amount_refunded,created|a,x,2024-01-01,1999,500,1",
        "The amounts are in cents",
        SALES,
        "a x 14.99",
    ),
    (
        "transactions",
        f"{HEADER},Time Zone|a,x,2024-01-01 23:00,1,Pacific Time (US & Canada)",
        "The times are those of America/Los_Angeles",
        TIMES,
        "2024-01-02 07:00:00",
    ),
    ("edges", "ego,alter,tie|a,b,1|a,c,0", "Leave out 0", TIES, "a-b"),
    ("edges", "user_id,friend_id,status|a,b,accepted|a,c,declined", "Keep accepted", TIES, "a-b"),
    ("edges", "20 1 2|20 2 3|40 1 3|60 3 4", "The ends are column2 and column3", TIES, "1-2, 1-3, 2-3, 3-4"),
    ("edges", "A pp B|A pp C|B pd D|C pp D", "The ends are column1 and column3", TIES, "A-B, A-C, B-D, C-D"),
    (
        "outcomes",
        "month,value|2024-01,5|2024-02,-99.9|2024-03,-2|2024-04,1",
        "It means no figure",
        FIGURES,
        "2024-01-01 5.0, 2024-03-01 -2.0, 2024-04-01 1.0",
    ),
    ("people", "person,age|a,30|b,-99|c,41", "It means no value", AGES, "a 30, b, c 41"),
    ("people", "person,age|a,30|b,-99|c,41", "It is a value", AGES, "a 30, b -99, c 41"),
    ("people", "person,kids,age|a,-99,30|b,2,-999|c,1,41", "It means no value", AGES, "a 30, b, c 41"),
    ("searches", "Date,Clicks,CTR,Position|2024-01-01,3,3%,4.5", "Take volume from Clicks", VOLUMES, "3.0"),
    ("people", "id,client_id,age|a,k1,30|b,k2,40", "Take person_id from id", AGES, "a 30, b 40"),
    (
        "transactions",
        f"order_id,{HEADER}|1,a,x,2024-01-01,1|1,,y,2024-01-01,2|1,,z,2024-01-01,3|2,,x,2024-01-02,4",
        "An order has one customer",
        SALES,
        "a x 1.0, a y 2.0, a z 3.0",
    ),
    ("transactions", f"{HEADER}|{BY_CUSTOMER}", "The blanks are anonymous", SALES, "a x 1.0, b x 1.0, c x 1.0"),
    ("outcomes", OPENINGS, "Take item_id from film", "SELECT item_id FROM outcomes", "Heat, Up"),
    ("outcomes", OPENINGS, "They are one series", "SELECT coalesce(item_id, '-') FROM outcomes", "-, -"),
    ("searches", "time,query,hits|2024-01-01 10:03:11,kite,250", "Each row is one search", VOLUMES, "1.0"),
]


@pytest.mark.parametrize(
    ("kind", "text", "meaning", "sql", "expected"), DECIDED, ids=[case[1][:48] for case in DECIDED]
)
def test_a_stop_and_its_fix(load, kind, text, meaning, sql, expected):
    file = load.file(text.replace("|", "\n"))
    [fix] = [fix for fix in preview_import(kind, file).stop.fixes if fix.meaning == meaning]
    import_files(load.shell.database, ImportRequest.of(kind, [file], fix.options))
    assert ", ".join(sorted(load.column(sql))) == expected


@pytest.mark.parametrize(
    ("kind", "text", "cause"),
    [
        ("edges", 'from,to|a@x.test,"b@x.test; c@x.test"', "is a list"),
        ("edges", 'user,friend|1,"[2, 3]"|2,[]', "is a list"),
        ("items", 'item|Mug|Pen|"Mug, Pen"', "also stand alone"),
        ("transactions", f"{HEADER}|a,x,2024-01-01,1|,y,,2|,z,,2|a,x,2024-01-02,1|,y,,2", "first row of each group"),
        ("people", '{"customer": {"id": 7, "tier": 1}}', "is an object"),
        ("outcomes", "time,value|2024-01-01 00:00,1|2024-01-01 12:00,1", "several times for one day"),
        ("outcomes", "period,value|2009-10,1|2010-11,2", "a year that runs into the next"),
    ],
)
def test_a_stop(tmp_path, kind, text, cause):
    (file := tmp_path / "data").write_text(text.replace("|", "\n"))
    assert cause in str(preview_import(kind, file).stop)


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("transactions", f"{HEADER},type|a,x,2024-01-01,1,Film|a,y,2024-01-01,1,Series"),
        ("transactions", f"{HEADER},event type|a,x,2024-01-01,1,Payment|a,x,2024-01-02,-1,Refund"),
        ("transactions", f"{HEADER},timezone|a,x,2024-01-01 10:00:00+01:00,1,CET|a,y,2024-01-01 10:00:00Z,1,CET"),
        ("transactions", f"{HEADER}|a,x,2024-01-01,1|{BY_CUSTOMER}|,x,2024-01-03,1"),
        ("people", "id,person_id,client_id|1,a,k|2,b,k"),
        ("outcomes", "date,country,value,note|2024-01-01,CH,1,a|2024-01-02,CH,2,b"),
        ("items", 'item|"Paris, Texas"|[REC]'),
        ("calls", "from,to,date,direction|a,b,2024-01-01,inbound|b,a,2024-01-01,outbound"),
        ("edges", "1 2 2|1 3 1|4 5 9|1 5 7"),
    ],
)
def test_what_is_clear_does_not_stop(tmp_path, kind, text):
    (file := tmp_path / "data").write_text(text.replace("|", "\n"))
    assert preview_import(kind, file).row_count >= 2


@pytest.mark.parametrize(
    ("kind", "text", "sql", "expected"),
    [
        (
            "calls",
            "user,contact,date,direction\nme,a,2024-01-01,In\nme,b,2024-01-01,out\n",
            "SELECT caller_id || callee_id FROM calls",
            ["ame", "meb"],
        ),
        ("people", 'the id,person\nx,"=""007"""\n', "SELECT person_id FROM people", ["007"]),
    ],
)
def test_the_suggested_options_work_in_a_shell(load, kind, text, sql, expected):
    options = load.fails(kind, text).partition("--map")[2].partition(". ")[0]
    load(kind, text, "--map", *shlex.split(options))
    assert sorted(load.column(sql)) == expected


def test_a_full_refund_is_no_adoption_when_refunds_are_taken_off(load):
    text = f"{HEADER},refund\na,x,2024-01-01,5,5\nb,x,2024-01-01,5,1\n"
    load("transactions", text, "--unpaid", "drop", "--map", "amount=amount-refund")
    assert load.column(SALES) == ["b x 4.0"]


def test_a_month_that_begins_at_another_zones_midnight(load):
    text = "date,value\n2023-12-31T23:00:00Z,1\n2024-01-31T23:00:00Z,2\n"
    assert "--timezone" in load.fails("outcomes", text)
    load("outcomes", text, "--timezone", "Europe/Paris")
    assert sorted(load.column(FIGURES)) == ["2024-01-01 1.0", "2024-02-01 2.0"]


def test_followers_are_directed_and_a_second_header_names_each_tick_box(load):
    follows = "follower_id,followee_id,since\n1,2,2024-01-01\n"
    assert "formed_at=since" in load.fails("edges", follows)
    load("edges", follows, "--map", "formed_at=NULL")
    assert load.column("SELECT formed_at FROM edges") == [None]
    assert load.column("SELECT is_directed FROM networks") == [True]
    load("people", "Person ID,Member,Age,Uses,\n,,Years,Bus,Car\n1,yes,34,Bus,\n2,no,40,,Car\n")
    assert load.rows('SELECT "Age Years", "Uses Car" FROM people ORDER BY 1') == [(34, None), (40, "Car")]


def test_declaring_one_missing_code_does_not_let_another_in(load):
    people = "person,age,score,job\na,-99,-999,-99\nb,30,5,cook\nc,40,7,nurse\n"
    assert "--missing -99,-999. If not, --missing -99,none" in load.fails("people", people, "--missing", "-99")
    load("people", people, "--missing", "-99,none")
    assert load.rows("SELECT age, score, job FROM people WHERE person_id = 'a'") == [(None, -999, None)]
