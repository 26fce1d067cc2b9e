"""Files that come one after another."""

JANUARY = "person,item,date,amount\na,x,2024-01-01,1\nb,x,2024-01-31,2\n"
FEBRUARY = "person,item,date,amount\nb,x,2024-01-31,5\nb,x,2024-01-31,2\nc,y,2024-02-05,3\n"
AMOUNTS = "SELECT amount FROM transactions ORDER BY 1"


def test_the_same_content_adds_nothing(load):
    load("transactions", JANUARY)
    assert "the same content as import 1" in load("transactions", JANUARY.replace("\n", "\r\n"), name="copy.csv")
    assert load.column(AMOUNTS) == [1, 2]


def test_an_overlap_needs_a_decision(load, shell):
    load("transactions", JANUARY)
    assert "2 rows of 3 are in the file already" in load.fails("transactions", FEBRUARY)
    # The second purchase on 31 January is new.
    load("transactions", FEBRUARY, "--on-overlap", "skip")
    assert load.column(AMOUNTS) == [1, 2, 3, 5]
    shell("imports", "undo", 2)
    load("transactions", FEBRUARY, "--on-overlap", "append")
    assert load.column(AMOUNTS) == [1, 2, 2, 3, 5]
    shell("imports", "undo", 3)
    load("transactions", "person,item,date,amount\nb,x,2024-01-31,9\n", "--on-overlap", "replace")
    assert load.column(AMOUNTS) == [1, 9]
    assert [row["rows"] for row in shell.query("FROM imports ORDER BY 1")] == [1, 1]


def test_a_bad_file_or_a_dry_run_changes_nothing(load, shell):
    load("transactions", JANUARY)
    good, bad = load.file(FEBRUARY, "good.csv"), load.file("person,item,date\nz,x,soon\n", "bad.csv")
    assert "bad.csv, line 2, column date: 'soon'" in shell.fails("import", "transactions", good, bad, "--replace")
    summary = shell("import", "transactions", good, "--replace", "--dry-run").err
    assert "3 rows would go" in summary and "Removed 2 stored rows" in summary
    assert load.column(AMOUNTS) == [1, 2]


def test_replace_takes_only_the_named_network_and_only_once(load, shell):
    load("edges", "source,target\na,b\n", name="one.csv")
    load("edges", "source,target\nb,c\n", name="two.csv")
    parts = [load.file(f"source,target\n{edge}\n", f"{edge[0]}.csv") for edge in ("d,e", "e,f")]
    shell("import", "edges", *parts, "--name", "one", "--replace", "--directed")
    ties = load.rows("SELECT network, person_id || contact_id FROM contacts ORDER BY ALL")
    assert ties == [("one", "de"), ("one", "ef"), ("two", "bc"), ("two", "cb")]
    assert load.column("SELECT person_id FROM people ORDER BY 1") == list("bcdef")
    assert [line.split(",")[0] for line in shell("imports", "list").out.splitlines()[1:]] == ["2", "3", "4"]


def test_undo_drops_what_nothing_else_names(load, shell):
    load("people", "id,age\na,30\n")
    load("people", "id,age,city\na,31,Rome\n")
    load("edges", "source,target\na,z\n")
    load("transactions", JANUARY)
    for import_id in (3, 4, 2):
        shell("imports", "undo", import_id)
    assert load.rows("FROM people") == [("a", 30)]
    for table in ("items", "networks", "contacts", "adoptions"):
        assert load.rows(f"FROM {table}") == []
    assert "no import 4" in shell.fails("imports", "undo", 4)


def test_people_have_a_new_revision_only_when_they_change(load):
    def revision():
        return load.column("SELECT value FROM store.counters WHERE name = 'people'")

    load("edges", "source,target\na,b\n")
    before = revision()
    load("transactions", JANUARY)
    assert revision() == before
    load("edges", "source,target\na,new\n")
    assert revision() > before
