import os
from pathlib import Path

import duckdb

from tests.privacy.conftest import ANN, BOB, CYD, everything
from workbench.analyses.declaration import Analysis
from workbench.analyses.registry import find_analysis
from workbench.querying import history


def column(shell, sql):
    return [value for row in shell.query(sql) for value in row.values()]


def test_forget_leaves_no_trace_and_keeps_everyone_else(town):
    for sql in (f"FROM people WHERE person_id = '{ANN}'", "FROM people WHERE email = 'hm5@a.example'", "FROM edges"):
        history.remember(town.database, sql)
    assert ANN.encode() in town.path.read_bytes() and b"Hm5@" in town.path.read_bytes()
    town("forget", ANN)
    assert sorted(path.name for path in Path().glob("*workbench*")) == ["workbench.duckdb", "workbench.duckdb.history"]
    stored = everything(town.path)
    assert ANN not in stored and "Hm5@" not in stored and BOB in stored
    assert history.recall(town.database) == ["FROM edges"]
    tables = "people contacts calls adoptions thresholds assignments vip rejected_rows latest.network_people grown"
    counts = "SELECT [" + ", ".join(f"(SELECT count(*) FROM {name})" for name in tables.split()) + "]"
    assert column(town, counts) == [[3, 4, 1, 1, 1, 2, 1, 1, 3, 3]]
    assert column(town, "SELECT DISTINCT is_stale FROM runs") == [True]
    assert column(town, "SELECT parameters->>'$.seeds[*]' FROM runs WHERE command = 'spread'") == [[BOB]]
    assert "nothing more" in town("forget", ANN).err


def test_a_dry_run_and_an_unknown_id_change_nothing(town):
    before = town.path.read_bytes()
    plan = town("forget", ANN, "--dry-run", "--not-people", "vip.level").err
    assert all(line in plan for line in ("edges: 2 rows", "vip: 1 row", "people.referrer: 2 values"))
    assert "No table held 'nobody'" in town.fails("forget", ANN, "nobody")
    assert "Nothing in vip needs" in town.fails("forget", ANN, "--erase", "vip", code=2)
    assert town.path.read_bytes() == before


def test_a_number_that_equals_the_id_is_asked_about_once_and_stays(shell):
    shell.load("people", "people", "customer_id,source_id\n" + "".join(f"{n},{n % 2 * 4 + 3}\n" for n in range(1, 13)))
    shell.load("table", "channels", "source_id,channel,spend\n3,radio,100\n7,search,900\n")
    before = shell.path.read_bytes()
    message = shell.fails("forget", 7)
    assert "people.source_id: 5 values" in message and "channels.source_id" in message and "--not-people" in message
    assert shell.path.read_bytes() == before
    shell("forget", 7, "--not-people", "people.source_id,channels")
    shell("forget", 3)
    assert column(shell, "SELECT [count(*), count(source_id)] FROM people") == [[10, 10]]
    assert column(shell, "SELECT source_id FROM channels") == [3, 7]


def test_each_place_is_named_then_erased_and_the_next_import_leaves_them_out(shell):
    people = "customer_id,email,referrer\n7,ann@example.com,8\n8,bob@example.com,7\n"
    letters = "email,opened\nAnn@Example.com,true\njo.ann@example.com,true\n"
    shell.load("people", "people", people)
    shell.load("table", "notes", "Customer ID,note\n7.0,diabetic\n8.0,vip\n,anon\n")
    shell.load("table", "newsletter", letters)
    shell.load("table", "tickets", "ticket,buyer\nt1,7\n")
    shell("query", "CREATE VIEW ann AS FROM people WHERE email = 'ann@example.com'", "--write")
    message = shell.fails("forget", 7)
    assert all(f"  {place}:" in message for place in ("people.referrer", "newsletter.email", "tickets.buyer", "ann"))
    decided = ["--mentions", "people.referrer", "--details", "newsletter.email", "--person-ids", "tickets.buyer"]
    assert "jo.ann@example.com" in shell.fails("forget", 7, *decided, "--erase", "ann")
    shell("forget", 7, *decided, "--erase", "ann", "--leave", "newsletter.email")
    stored = everything(shell.path).lower().replace("jo.ann@", "")
    assert "ann@example" not in stored and "diabetic" not in stored

    assert (
        "Left out 1 row of people who were erased" in shell.load("people", "people", people + "9,c@example.com,7\n").err
    )
    shell.load("table", "newsletter", letters, "--replace")
    shell.load("table", "tickets", "ticket,buyer\nt1,7.0\nt2,8\n")
    assert column(shell, "SELECT [person_id, referrer::TEXT] FROM people ORDER BY 1") == [["8", None], ["9", None]]
    assert column(shell, "SELECT email FROM newsletter UNION ALL SELECT ticket FROM tickets") == [
        "jo.ann@example.com",
        "t2",
    ]
    assert column(shell, "SELECT note FROM notes") == ["vip", "anon"]

    assert "no record" in shell.fails("forget", 8, "--lift")
    shell("forget", 7, "--lift")
    shell.load("people", "people", people, "--replace")
    assert column(shell, "SELECT email FROM people WHERE person_id = '7'") == ["ann@example.com"]


def test_every_kind_of_import_leaves_them_out(town):
    town("forget", ANN)
    Path("g.graphml").write_text(
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns"><graph edgedefault="undirected">'
        f'<node id="{ANN}"/><node id="{BOB}"/><node id="{CYD}"/><edge source="{BOB}" target="{CYD}"/></graph></graphml>'
    )
    town("import", "edges", "g.graphml")
    town.load("edges", "more", f"source,target\nnew,{ANN[2:]}\nnew,other\n", "--id-prefix", ANN[:2])
    town.load("calls", "c", f"caller,callee,time\n{BOB},{ANN},2024-02-01\n{BOB},{CYD},2024-02-02\n")
    rows = f"{ANN},x,2024-02-01\n{BOB},x,2024-02-02\n{ANN},y,n0tadate\n{ANN},y,1,2,3\n"
    town.load("transactions", "t", f"person,item,time\n{rows}", "--skip-bad")
    town.load("thresholds", "other", f"person,product,threshold\n{ANN},x,0.1\n{BOB},x,0.2\n")
    assert ANN not in everything(town.path)
    assert column(town, "SELECT count(*) FROM calls") == [2]


def test_no_undo_brings_them_back(town):
    town.load("edges", "net", f"source,target\n{BOB},{CYD}\n", "--replace")
    town.load("thresholds", "th", f"person,product,threshold\n{BOB},x,0.3\n", "--replace")
    town("forget", ANN)
    assert ANN not in everything(town.path)


def test_a_value_that_is_another_persons_own_stays(shell):
    shell.load(
        "people",
        "p",
        "person_id,email,boss\nann,a@x.example,b@x.example\nbob,b@x.example,\ncy,c@x.example,a@x.example\n",
    )
    shell("forget", "ann", "--details", "people.email", "--mentions", "people.boss")
    assert column(shell, "SELECT [email, boss] FROM people ORDER BY 1") == [
        ["b@x.example", None],
        ["c@x.example", None],
    ]


def test_an_id_that_a_spreadsheet_shortened_or_a_note_holds_is_asked_about(shell):
    shell.load("people", "p", "person_id\n007\n008\n")
    shell.load("table", "orders", "customer_id,note\n7,first\n8,sent by 007\n")
    message = shell.fails("forget", "007", "--mentions", "orders.note")
    assert "orders.customer_id" in message and "orders.note" in message
    shell("forget", "007", "--erase", "orders.customer_id,orders.note")
    assert shell.query("SELECT customer_id, note FROM orders") == [{"customer_id": 8, "note": None}]


def test_names_labels_and_definitions_are_asked_about(town):
    town.load("edges", f"ego_{ANN}", f"source,target\n{BOB},{CYD}\n")
    town.load("people", "more", f"person_id,likes_{ANN}\n{BOB},1\n")
    town("network", "--network", f"ego_{ANN}")
    town("network", "--network", "net", "--label", f"for {ANN}")
    town("query", f"CREATE TYPE who AS ENUM ('{ANN}'); CREATE TABLE for_{ANN} AS SELECT 1 AS n", "--write")
    lines = town.fails("forget", ANN).splitlines()
    places = [line.strip().partition(": ")[0] for line in lines if ". --erase " in line]
    assert {"store.networks.network", f"people.likes_{ANN}", "run:3", "run:4", "import:8", "who"} <= set(places)
    town("forget", ANN, "--erase", ",".join(places))
    assert ANN.lower() not in everything(town.path).lower()
    assert column(town, "SELECT run_id FROM runs ORDER BY 1") == [1, 2, 4]
    assert column(town, "SELECT count(*) FROM edges WHERE network <> 'net'") == [1]


def test_a_run_that_read_them_starts_again_without_them(town, monkeypatch):
    compute = find_analysis("network").load_compute()

    def compute_during_an_erasure(inputs, options):
        monkeypatch.setattr(Analysis, "load_compute", lambda _: compute)
        town("forget", ANN)
        return compute(inputs, options)

    monkeypatch.setattr(Analysis, "load_compute", lambda _: compute_during_an_erasure)
    town("network")
    assert ANN not in everything(town.path)
    assert column(town, "SELECT [people, is_stale::INT] FROM latest.network_summary, runs WHERE run_id = 3") == [[3, 0]]


def test_a_row_of_results_stays_with_the_person_whom_it_is_about(town):
    with duckdb.connect(town.path) as file:
        file.execute(
            f"""INSERT INTO results.viral_sources (run_id, person_id, follower_id)
            VALUES (1, '{BOB}', '{ANN}'), (1, '{ANN}', '{BOB}')"""
        )
    town("forget", ANN)
    assert column(town, "SELECT [person_id, follower_id] FROM results.viral_sources") == [[BOB, None]]


def test_foreign_keys_between_own_tables(town):
    town(
        "query",
        f"""CREATE TABLE acct (person_id TEXT PRIMARY KEY); INSERT INTO acct VALUES ('{ANN}'), ('{BOB}');
        CREATE TABLE pay (id INT PRIMARY KEY, person_id TEXT REFERENCES acct (person_id));
        INSERT INTO pay VALUES (1, '{ANN}'), (2, '{BOB}');
        CREATE TABLE line (pay_id INT REFERENCES pay (id)); INSERT INTO line VALUES (2)""",
        "--write",
    )
    town("forget", ANN)
    assert ANN not in everything(town.path)
    assert "Rows of line refer" in town.fails("forget", BOB)
    assert column(town, "SELECT person_id FROM acct JOIN pay USING (person_id) JOIN people USING (person_id)") == [BOB]
    town("share", "out.duckdb", "--pseudonymise")
    assert (
        town("query", "SELECT count(*) FROM acct JOIN pay USING (person_id)", "--db", "out.duckdb").out.split()[1]
        == "1"
    )


def test_a_hard_link_is_refused_before_anything_goes(town):
    os.link(town.path, "other.duckdb")
    assert "hard links" in town.fails("forget", ANN)
    assert column(town, "SELECT count(*) FROM people") == [4]


def test_an_unknown_analysis_blocks_nothing_and_an_unknown_table_is_never_passed_over(town):
    with duckdb.connect(town.path) as file:
        file.execute(
            f"""UPDATE store.runs SET analysis = 'later', command = 'later' WHERE run_id = 1;
            CREATE TABLE results.later_pairs AS SELECT 1 AS run_id, unnest(['{ANN}', '{BOB}']) AS friend;
            INSERT INTO store.roles VALUES ('results.later_pairs.friend', 'person-ids');
            CREATE TABLE store.later AS SELECT '{CYD}' AS who;
            ALTER TABLE store.edges ADD COLUMN remark TEXT; UPDATE store.edges SET remark = 'Pw8secret'"""
        )
    town("share", "plain.duckdb")
    said = town("share", "out.duckdb", "--pseudonymise").err
    assert all(place in said for place in ("run:1", "results.later_pairs", "store.later", "store.edges.remark"))
    assert not any(secret in everything("out.duckdb") for secret in (ANN, CYD, "Pw8secret"))
    town("forget", ANN)
    assert ANN not in everything(town.path) and "store.later.who" in town.fails("forget", CYD)


def test_declare_lists_and_checks_places(town):
    town("declare", "--details", "People.Email")
    listing = town("declare").out.splitlines()
    assert {"people.email,details", "people.referrer,person-ids", "vip.customer_id,person-ids"} <= set(listing)
    assert "'people.email'" in town.fails("declare", "--details", "people.mail", code=2)
    assert "both" in town.fails("declare", "--details", "vip.level", "--not-people", "vip.level", code=2)
