from datetime import datetime

RETAIL = """Invoice,StockCode,Quantity,InvoiceDate,Price,Customer ID,Country
1,x,2,2024-01-02,1.5,a,France
C2,y,-1,2024-01-03,4,a,France
3,x,1,2024-01-04,1.5,,France
4,x,1,2024-01-04,1.5,b,Spain
"""


def test_a_unit_price_is_not_the_amount(load):
    summary = load("transactions", RETAIL)
    for part in ("person_id from Customer ID", "left out: Invoice, Price, Country", "1 row: anonymous", "1 return"):
        assert part in summary
    assert load.column("SELECT count(amount) FROM transactions") == [0]
    assert load.rows("SELECT person_id, item_id FROM adoptions ORDER BY 1") == [("a", "x"), ("b", "x")]


def test_expressions_see_typed_columns(load):
    where = "Country = 'France' AND InvoiceDate < DATE '2024-02-01'"
    load("transactions", RETAIL, "--map", "amount=Quantity*Price", "--where", where)
    assert load.rows("SELECT amount, is_return FROM transactions ORDER BY 1") == [(-4, True), (3, False)]
    odd = RETAIL.replace("4,x,1,", "4,x,one,")
    assert "line 5, column Quantity*Price: 'one'" in load.fails("transactions", odd, "--map", "amount=Quantity*Price")
    assert "The columns are Invoice," in load.fails("transactions", RETAIL, "--map", "amount=Cost", code=2)


def test_an_id_made_of_parts_keeps_their_spelling(load):
    load("items", "name,version\napp,1.1\napp,1.10\n", "--map", "item=name || ' ' || version")
    assert load.column("SELECT item_id FROM items ORDER BY 1") == ["app 1.1", "app 1.10"]


def test_two_candidates_and_none(load):
    text = "user_id,customer,when\na,b,2024-01-02\n"
    assert "'user_id' or 'customer'" in load.fails("transactions", text)
    assert "no column for item_id and occurred_at" in load.fails("transactions", text, "--map", "person=customer")
    load("transactions", text, "--map", "person=customer,time=when", "--set", "item=it's; x")
    assert load.rows("FROM adoptions") == [("b", "it's; x", datetime(2024, 1, 2))]


def test_ids_can_be_mapped_and_prefixed(load):
    ids = load.file("old,new\n1,ann\n2,bob\n", "ids.csv")
    assert "line 3, column target: '3'" in load.fails("edges", "source,target\n1,2\n1,3", "--id-map", ids)
    load("edges", "source,target\n1,2", "--id-map", ids, "--id-prefix", "x:")
    assert "1 new, 1 known already" in load("people", "id\nx:ann\nx:cy")


def test_a_data_frames_ids_are_whole_numbers_again(load):
    assert "1 row: anonymous" in load("transactions", "user,item,date\n12.0,2.0,2024-01-02\nNA,x,2024-01-02\n")
    assert load.rows("SELECT person_id, item_id FROM adoptions") == [("12", "2.0")]


def test_later_traits_win_and_names_stay_text(load):
    load("people", 'id,Age,"it\'s ""x"";",drop\na,30,1,1\nb,40,2,1\n', "--columns", 'age,it\'s "x";')
    load("people", "id,age\na,31.5\nb,\n")
    assert load.rows("""SELECT * EXCLUDE ("it's ""x"";") FROM people ORDER BY 1""") == [("a", 31.5), ("b", 40)]
    assert "line 3: 'a' repeats an earlier person" in load.fails("people", "id,age\na,1\na,2\n")


def test_the_earliest_category_wins(load):
    text = "user,item,date,category\na,x,2024-02-01,late\nb,x,2024-01-01,early\n"
    assert "1 item with more than one category" in load("transactions", text)
    assert load.column("SELECT category FROM items") == ["early"]


def test_any_other_table(load, shell):
    load("table", "code,score\n007,1\n", "--name", "my scores")
    load("table", "code,score,note\n008,2.75,x\n", "--name", "my scores")
    assert load.rows('SELECT code, score, note FROM "my scores"') == [("007", 1, None), ("008", 2.75, "x")]
    shell("imports", "undo", 1)
    assert load.column('SELECT code FROM "my scores"') == ["008"]
    assert "called people already" in load.fails("table", "a\n1\n", name="people.csv")
