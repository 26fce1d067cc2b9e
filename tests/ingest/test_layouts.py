"""Tables that could be read in two ways, beside those in cases/."""

from datetime import date, timedelta

import pytest

PAIRS = "SELECT source_id || target_id FROM edges ORDER BY 1"


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("edges", "User1,User2\nUser3,User4\n", "--header or --no-header"),
        ("edges", "3 2\n1 2\n2 3\n", "the numbers of people and of edges"),
        ("edges", "a b 0,5\nb c 1,5\n", "--delimiter"),
        ("edges", "1 2 3 4 5\n2 1 3 4 5\n3 1 2 4 5\n4 1 2 3 5\n5 1 2 3 4\n", "--wide column2.."),
        ("edges", "ego_id,from,to\nx,1,2\ny,1,2\n", "more than one ego_id"),
        ("edges", "Source,Target,Type\na,b,Directed\nb,c,Undirected\n", "both directed and undirected"),
        ("people", "id,Q1,Q2\nRespondent,Your age,Your score\na,1,2\nb,3,4\n", "second header"),
        ("outcomes", "period,value\n202401,1\n202402,2\n", "a month or a week"),
        ("outcomes", "year,week,value\n2024,1,1\n2024,2,2\n", "--weeks iso"),
        ("searches", "item,date,clicks\na,2024-01-01,7\n", "--map 'volume=clicks'"),
        ("searches", "page,date,views\na,2024-01-01,7\nb,2024-01-01,8\n", "--map query=COLUMN"),
        ("transactions", "order,user,item,date,total\n1,a,x,2024-01-01,9\n1,a,y,2024-01-01,9\n", "order's total"),
        ("transactions", "order,user,item,date,amount\n1,a,x,2024-01-01,9\n1,a,y,2024-01-01,\n", "order's total"),
        ("transactions", "user,item,date,status\na,x,2024-01-01,Cancelled\n", "--unpaid keep"),
        ("transactions", "user,item,year,month,paid_at\na,x,2024,1,2024-01-09\n", "'paid_at' or 'month'"),
    ],
    ids=range(15),
)
def test_a_table_with_two_readings_stops(load, kind, text, message):
    assert message in load.fails(kind, text, *["--map", "source=from"] * ("ego" in text))


def test_a_first_edge_that_looks_like_a_header_is_kept(load):
    load("edges", "User3,User4\nUser1,User2\nUser2,User3\n")
    assert load.column(PAIRS) == ["User1User2", "User2User3", "User3User4"]


def test_gephis_direction_is_honoured(load):
    load("edges", "Source,Target,Type\na,b,Directed\n")
    assert load.rows("SELECT person_id, contact_id FROM contacts") == [("a", "b")]


def test_adjacency_lists_and_nominations_keep_those_who_name_nobody(load):
    load("edges", "# made by a script\na b\nb a c d\ne\n", "--wide", "column2..")
    assert load.column(PAIRS) == ["ab", "ba", "bc", "bd"]
    assert len(load.rows("FROM members")) == 5
    text = "id,pal_1,age,pal_2\n1,2,30,99\n2,NA,31,1\n"
    load("edges", text, "--wide", "pal_*", "--where", "target_id <> 99", "--replace")
    assert load.column(PAIRS) == ["12", "21"]


def test_every_line_of_a_refunded_order_is_left_out(load):
    lines = "1,a,x,2024-01-01,refunded\n1,a,y,2024-01-01,\n2,b,x,2024-01-02,paid\n2,b,y,2024-01-02,\n"
    load("transactions", "Order,user,item,date,Payment status\n" + lines)
    assert load.column("SELECT person_id FROM adoptions") == ["b", "b"]


@pytest.mark.parametrize(
    ("text", "options", "first"),
    [
        ("Year,Month,value\n2023,Dec,1\n2024,1,2\n", [], date(2023, 12, 1)),
        ("year,quarter,value\n2023,4,1\n2024,Q1,2\n", [], date(2023, 10, 1)),
        (
            "an,mois,value\n2023,11,1\n2023,12,2\n",
            ["--map", "period=an,mois", "--set", "frequency=month"],
            date(2023, 11, 1),
        ),
        ("period,value\n202312,1\n202401,2\n", [], date(2023, 12, 1)),
        ("epiweek,value\n202401,1\n202402,2\n", ["--map", "period=epiweek", "--weeks", "mmwr"], date(2023, 12, 31)),
        ("week_ending,value\n2024-01-07,1\n2024-01-14,2\n", [], date(2024, 1, 1)),
        ("week_start,value\n2024-01-03,1\n2024-01-10,2\n", [], date(2024, 1, 3)),
    ],
    ids=range(7),
)
def test_periods_in_parts_and_by_name(load, text, options, first):
    load("outcomes", text, *options)
    assert load.rows("SELECT min(period), count(*) FROM outcomes") == [(first, 2)]


def test_numbered_weeks_agree_with_pythons_calendar(load):
    mondays = [date(2014, 12, 29) + timedelta(weeks=week) for week in range(640)]
    for header, form in (("iso_year,iso_week", "%G,%V"), ("week", "%G-W%V")):
        load("outcomes", "\n".join([f"{header},value", *(f"{day:{form}},1" for day in mondays)]), "--replace")
        assert load.column("SELECT period FROM outcomes ORDER BY 1") == mondays
