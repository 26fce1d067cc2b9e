"""What DuckDB's reader gets wrong without a word, when it is left to guess."""

from datetime import datetime


def test_a_fraction_a_leading_zero_and_a_time_of_day_late_in_the_file(load):
    early = "".join(f"{n},{n},{n},2024-01-02\n" for n in range(1, 100_001))
    load("transactions", f"person,item,amount,time\n{early}007,1,2.75,2024-01-02 10:30:00\n")
    late = "SELECT person_id, amount::DOUBLE, occurred_at FROM transactions WHERE person_id IN ('007', '7') ORDER BY 1"
    assert load.rows(late) == [("007", 2.75, datetime(2024, 1, 2, 10, 30)), ("7", 7, datetime(2024, 1, 2))]


def test_traits_take_their_type_from_every_row(load):
    early = "".join(f"{n},{n},{n}\n" for n in range(1, 25_001))
    load("people", f"id,score,code\n{early}last,2.75,007\n")
    assert load.rows("SELECT score, code FROM people WHERE person_id = 'last'") == [(2.75, "007")]


def test_a_two_digit_year_comes_last(load):
    assert "the day comes first" in load("transactions", "person,item,date\na,x,25/02/24\n")
    assert load.column("SELECT occurred_at FROM transactions") == [datetime(2024, 2, 25)]


def test_day_and_month_are_never_guessed(load):
    text = "person,item,date\na,x,01/02/2024\nb,x,01/02/2024 15:30\n"
    assert "--date-format '%d/%m/%Y' or '%m/%d/%Y'" in load.fails("transactions", text)
    load("transactions", text, "--date-format", "%m/%d/%Y")
    times = load.column("SELECT occurred_at FROM transactions ORDER BY 1")
    assert times == [datetime(2024, 1, 2), datetime(2024, 1, 2, 15, 30)]


def test_a_hash_is_text(load):
    load("edges", "source,target\n1,a\n#2,b\n3,c #x\n")
    assert load.rows("SELECT source_id, target_id FROM edges ORDER BY 2") == [("1", "a"), ("#2", "b"), ("3", "c #x")]


def test_a_short_row_and_a_footer_are_bad_rows(load):
    text = "person,age\na,1\nb\nc,3\nExported on Monday\n"
    assert "line 3: 'b' has fewer cells" in load.fails("people", text)
    load("people", text, "--skip-bad")
    assert load.rows("FROM people ORDER BY 1") == [("a", 1), ("c", 3)]
    assert load.column("SELECT line FROM rejected_rows ORDER BY 1") == [3, 5]


def test_wider_rows_do_not_push_out_the_earlier_ones(load):
    for header in ("source,target\n", ""):
        text = header + "1,2\n2,3\n" + "3,4,5\n" * 20
        assert "has more cells" in load.fails("edges", text)
        load("edges", text, "--skip-bad", "--replace")
        assert load.rows("SELECT source_id, target_id FROM edges ORDER BY 1") == [("1", "2"), ("2", "3")]


def test_a_title_is_not_the_header(load):
    load("people", "Title,,\n,,\nperson,age,city\na,1,Rome\n")
    assert load.rows("SELECT person_id, age, city FROM people") == [("a", 1, "Rome")]


def test_a_text_edge_list_keeps_its_first_edge(load):
    load("edges", "ann,bob\nbob,cy\n")
    assert load.rows("SELECT source_id, target_id FROM edges ORDER BY 1") == [("ann", "bob"), ("bob", "cy")]
    assert "--header or --no-header" in load.fails("edges", "ann,bob\ncy,di\n")


def test_a_point_parts_thousands_among_decimal_commas(load):
    load("transactions", "person;item;date;amount\na;x;2024-01-02;1.234\nb;x;2024-01-02;2,5\n")
    assert load.column("SELECT amount FROM transactions ORDER BY person_id") == [1234, 2.5]
    alone = "person;item;date;amount\nc;x;2024-01-02;1.234\n"
    assert "--decimal" in load.fails("transactions", alone)
    load("transactions", alone, "--decimal", "comma")
    assert load.column("SELECT amount FROM transactions WHERE person_id = 'c'") == [1234]
