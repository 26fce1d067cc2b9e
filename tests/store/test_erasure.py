import json
from pathlib import Path
from zipfile import ZipFile

import pytest

from workbench.querying import history

IDS = ["Zq7ann", "Xw4bob", "Vj2cyd", "Kf9dee"]
ANN, BOB, CYD, DEE = IDS


def fill(shell):
    """A file where ids stand in every kind of place."""
    people = [
        f"{ANN},31,{BOB},Hm5@a.example",
        f"{BOB},32,{ANN},b@b.example",
        f"{CYD},33,{ANN},c@c.example",
        f"{DEE},34,,d@d.example",
    ]
    shell.load("people", "p", "\n".join(["person_id,age,referrer,email", *people]))
    shell.load("edges", "net", f"source,target\n{ANN},{BOB}\n{BOB},{CYD}\n{CYD},{ANN}\n{CYD},{DEE}\n")
    shell.load("calls", "c", f"caller,callee,time\n{BOB},{ANN},2024-01-01\n{BOB},{CYD},2024-01-02\n")
    rows = f"{ANN},x,2024-01-01\n{BOB},x,2024-01-02\n{ANN},y,n0tadate\n{BOB},y,n0tadate\n"
    shell.load(
        "transactions",
        "t",
        f"person,item,time\n{rows}",
        "--skip-bad",
        "--where",
        f"person <> '{ANN}2' OR person = '{ANN}'",
    )
    shell.load("thresholds", "th", f"person,product,threshold\n{ANN},x,0.1\n{BOB},x,0.2\n")
    shell.load("table", "vip", f"customer_id,level\n{ANN},1\n{DEE},2\n")
    shell("network")
    shell("query", "CREATE VIEW grown AS SELECT person_id FROM people WHERE age > 31", "--write")


@pytest.fixture
def town(shell, made_once):
    made_once(fill)
    return shell


def everything(shell, *options):
    """Every stored value as text, since compression can hide an id from a search of the bytes."""
    listing = shell(
        "query", "SELECT concat_ws(chr(46), schema_name, table_name) AS name FROM duckdb_tables()", *options
    ).out
    sql = " UNION ALL ".join(f"SELECT whole::VARCHAR FROM {name} AS whole" for name in listing.split()[1:])
    return shell("query", sql, *options).out


def test_forget_leaves_no_trace_and_keeps_everyone_else(town):
    history.remember(town.database, f"FROM people WHERE person_id = '{ANN}'")
    history.remember(town.database, "FROM edges")
    town.path.chmod(0o640)
    assert ANN.encode() in town.path.read_bytes() and b"Hm5@" in town.path.read_bytes()
    town("forget", ANN)
    assert sorted(path.name for path in Path().glob("workbench*")) == ["workbench.duckdb", "workbench.duckdb.history"]
    for path in Path().glob("workbench*"):
        assert ANN.encode() not in path.read_bytes() and b"Hm5@" not in path.read_bytes()
    stored = everything(town)
    assert ANN not in stored and BOB in stored
    assert town.path.stat().st_mode & 0o777 == 0o640
    assert history.recall(town.database) == ["FROM edges"]
    tables = (
        "people",
        "contacts",
        "calls",
        "adoptions",
        "thresholds",
        "vip",
        "rejected_rows",
        "latest.network_people",
        "grown",
    )
    counts = town("query", "SELECT " + ", ".join(f"(SELECT count(*) FROM {name})" for name in tables)).out
    assert counts.splitlines()[1] == "3,4,1,1,1,1,1,3,3"
    assert town.query("SELECT is_stale FROM runs") == [{"is_stale": True}]
    assert "The person's id" in town("describe", "people").out


def test_forget_says_what_it_could_not_find_or_judge(shell):
    shell.load("people", "p", "person_id,age\n7,8\n8,7\n")
    shell(
        "query",
        "CREATE TABLE orders AS SELECT 7 AS order_id, 8 AS person_id;"
        "CREATE VIEW v AS FROM people WHERE person_id = '7'",
        "--write",
    )
    message = shell.fails("forget", "7", "9")
    assert "No table held '9'" in message and "orders.order_id and the view v" in message
    assert shell.query("FROM people, (SELECT order_id FROM orders)") == [{"person_id": "8", "age": 7, "order_id": 7}]


def test_a_shared_copy_has_views_and_runs_but_nothing_local(town):
    before = town.path.read_bytes()
    town("share", "out.duckdb")
    assert town.path.read_bytes() == before
    for trace in (town.folder.parent.name, "n0tadate"):
        assert trace in everything(town) and trace not in everything(town, "--db", "out.duckdb")
        assert trace.encode() not in Path("out.duckdb").read_bytes()
    sql = "FROM grown JOIN latest.network_people USING (person_id) ORDER BY ALL"
    assert town("query", sql, "--db", "out.duckdb", "--fail-if-stale").out == town("query", sql).out
    assert "exists already" in town.fails("share", "out.duckdb")


def test_pseudonyms_hide_ids_and_keep_every_link(town):
    town("query", f"CREATE VIEW hers AS FROM people WHERE person_id = '{ANN}'", "--write")
    said = town("share", "out.duckdb", "--pseudonymise").err
    assert "people.email" in said and "the view hers" in said
    stored, content = everything(town, "--db", "out.duckdb"), Path("out.duckdb").read_bytes()
    for secret in (*IDS, "Hm5@"):
        assert secret not in stored and secret.encode() not in content
    links = """SELECT one.age, other.age, referring.age, degree, level, threshold,
            (SELECT count(*) FROM calls WHERE caller_id = one.person_id),
            (SELECT count(*) FROM adoptions WHERE person_id = one.person_id)
        FROM contacts JOIN people AS one USING (person_id) JOIN people AS other ON other.person_id = contact_id
        LEFT JOIN people AS referring ON referring.person_id = one.referrer
        JOIN latest.network_people AS result ON result.person_id = one.person_id
        LEFT JOIN thresholds ON thresholds.person_id = one.person_id
        LEFT JOIN vip ON customer_id = one.person_id ORDER BY ALL"""
    assert town("query", links, "--db", "out.duckdb").out == town("query", links).out


def test_ids_among_a_runs_options_are_replaced_and_erased(town):
    town("spread", "--seeds", f"{ANN},{BOB}", "--threshold", 0.5)
    seeds = "SELECT parameters->>'$.seeds[*]' AS seeds FROM runs WHERE command = 'spread'"
    town("share", "out.duckdb", "--pseudonymise")
    sql = f"SELECT list(age ORDER BY age) AS ages FROM people, ({seeds}) WHERE person_id IN seeds"
    assert json.loads(town("query", sql, "--db", "out.duckdb", "--format", "jsonl").out) == {"ages": [31, 32]}
    town("forget", ANN)
    assert town.query(seeds) == [{"seeds": [BOB]}] and ANN not in everything(town)


def with_quoted_traits(sample):
    """Runs that repeat traits: a plan's list, a model's terms, a profile's levels, and groups of items."""
    rows = (f"p{number:04},p000{1 + number % 3},mail{number}@x.example" for number in range(1, 2001))
    sample.load("people", "more", "\n".join(["person_id,referrer,email", *rows]))
    sample.load("items", "sellers", "item_id,seller\n" + "".join(f"i{n:04},p000{1 + n % 2}\n" for n in range(1, 1001)))
    sample("seed", "--model", "cascade", "--policy", "degree", "--count", 8, "--draws", 2)
    sample("target", "--traits", "referrer,age", "--without-network")
    sample("discover", "--repeats", 20)
    sample("discover", "--repeats", 20, "--by", "seller")


def results(shell, *options):
    tables = ("seed_plan", "target_coefficients", "discover_profiles", "discover_signals")
    sql = " UNION ALL ".join(f"SELECT whole::VARCHAR FROM results.{name} AS whole" for name in tables)
    return shell("query", f"{sql} UNION ALL SELECT whole::VARCHAR FROM store.runs AS whole", *options).out


def test_pseudonyms_reach_the_traits_that_results_repeat(shell, sample, made_once):
    made_once(with_quoted_traits)
    assert "p0002" in results(sample) and "@x.example" in results(sample)
    said = sample("share", "out.duckdb", "--pseudonymise").err
    assert "run 4, which is split by seller" in said and "seed_plan.traits" in said
    shared = results(sample, "--db", "out.duckdb")
    assert "p000" not in shared and "@x.example" not in shared
    assert "female" in shared and "age" in shared


def test_forget_reaches_the_traits_that_results_repeat(shell, sample, made_once):
    made_once(with_quoted_traits)
    assert "run 4" in sample.fails("forget", "p0002")
    sample("runs", "delete", 4)
    left = results(sample)
    assert "p0002" not in left and "p0003" in left and "@x.example" in left


def test_a_report_leaves_out_the_ids_that_results_repeat(shell, sample, made_once):
    made_once(with_quoted_traits)
    for asks in (False, True):
        sample("report", 1, 2, 3, 4, "--output", "r.xlsx", *["--include-people"] * asks)
        with ZipFile("r.xlsx") as book:
            text = b"".join(map(book.read, book.namelist()))
        assert (b"p0002" in text, b"split by seller" in text, b"explorers" in text) == (asks, not asks, True)
