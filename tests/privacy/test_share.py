import json
import shutil
from pathlib import Path

from tests.privacy.conftest import ANN, IDS, everything
from workbench.analyses.registry import result_tables
from workbench.privacy import pseudonyms
from workbench.privacy.built_in_tables import STORE, built_in_tables, is_text


def in_copy(shell, sql):
    return json.loads(shell("query", sql, "--db", "out.duckdb", "--format", "json").out)


def test_every_built_in_column_is_classified(town):
    """A new table or column in `store` needs a line in privacy/built_in_tables.py."""
    with town.database.read() as session:
        tables = built_in_tables(session)
    assert [f"{table.place}.{name}" for table in tables for name in table.unknown] == []
    assert {table.name for table in tables if table.schema == "store"} == set(STORE)
    ids = [(result.name, each) for result in result_tables() for each in result.table.columns if is_text(each.type)]
    assert [(table, each.name) for table, each in ids if each.name.endswith("_id") and not each.names] == []


def test_a_shared_copy_has_views_and_runs_but_nothing_local(town):
    before = town.path.read_bytes()
    town("share", "out.duckdb")
    assert town.path.read_bytes() == before
    for trace in (town.folder.parent.name, "n0tadate"):
        assert trace in everything(town.path) and trace not in everything("out.duckdb")
    sql = "FROM grown JOIN latest.network_people USING (person_id) ORDER BY ALL"
    assert town("query", sql, "--db", "out.duckdb", "--fail-if-stale").out == town("query", sql).out
    assert "exists already" in town.fails("share", "out.duckdb")
    assert "needs --pseudonymise" in town.fails("share", "other.duckdb", "--keep", "vip", code=2)


def test_no_copy_can_tell_who_was_erased(town):
    town("forget", ANN)
    [record] = town.query("SELECT salt, id_hash FROM store.erasures")
    for copy, options in {"out.duckdb": (), "other.duckdb": ("--pseudonymise",)}.items():
        town("share", copy, *options)
        assert not any(text in everything(copy) for text in record.values())
        assert "no record" in town.fails("forget", ANN, "--lift", "--db", copy)
    assert all(text in everything(town.path) for text in record.values())


def test_pseudonyms_hide_ids_and_keep_every_link(town):
    town("query", f"CREATE VIEW hers AS FROM people WHERE person_id = '{ANN}'", "--write")
    assert "'people.age'" in town.fails("share", "out.duckdb", "--pseudonymise", "--keep", "people.ages", code=2)
    said = town("share", "out.duckdb", "--pseudonymise", "--keep", "people.age,vip").err
    assert "people.email" in said and "  hers" in said
    assert not any(secret in everything("out.duckdb") for secret in (*IDS, "Hm5@"))
    links = """SELECT one.age, other.age AS other, referring.age AS referrer, degree, level, threshold, arm,
            (SELECT count(*) FROM calls WHERE caller_id = one.person_id) AS calls,
            (SELECT list(item_id) FROM adoptions WHERE person_id = one.person_id) AS items,
            one.person_id IN (FROM grown) AS is_grown,
            one.person_id IN (SELECT unnest(parameters->>'$.seeds[*]') FROM runs) AS is_seed
        FROM contacts JOIN people AS one USING (person_id) JOIN people AS other ON other.person_id = contact_id
        LEFT JOIN people AS referring ON referring.person_id = one.referrer
        JOIN latest.network_people AS result ON result.person_id = one.person_id
        LEFT JOIN thresholds ON thresholds.person_id = one.person_id
        LEFT JOIN assignments ON assignments.person_id = one.person_id
        LEFT JOIN vip ON customer_id = one.person_id ORDER BY ALL"""
    assert in_copy(town, links) == town.query(links)
    assert in_copy(town, "SELECT is_stale FROM runs") == [{"is_stale": False}] * 2


def test_only_common_plain_values_are_kept(shell):
    rows = (
        f"{n},user{n}@example.com,{12025550100 + n},{n % 3 + 1},{['north', 'south'][n % 2] if n > 1 else 'Lundy'},"
        f"Boss {'AB'[n % 2]},boss{n % 2}@example.com,{500 + n % 4},{n % 2 == 0}"
        for n in range(1, 41)
    )
    shell.load("people", "p", "\n".join(["customer_id,email,phone,referrer,region,boss,boss_email,size,is_vip", *rows]))
    orders = "".join(f"{n},login{'abcdefghijkl'[n - 1]},{k % 2 + 1}00\n" for k in range(6) for n in range(1, 13))
    shell.load("table", "orders", f"customer_id,login,total\n{orders}")
    shell.load("table", "newsletter", "login\n" + "logina\n" * 9)
    shell.load("table", "channels", "channel,spend\nradio,100\n")
    shell("declare", "--not-people", "channels")
    said = shell("share", "out.duckdb", "--pseudonymise").err
    assert all(place in said for place in ("people.phone", "orders.login", "  newsletter", "1 value of people.region"))
    assert list(in_copy(shell, "FROM people")[0]) == ["person_id", "region", "size", "is_vip"]
    assert list(in_copy(shell, "FROM orders")[0]) == ["customer_id", "total", "_import_id"]
    assert in_copy(shell, "SELECT count(region) AS n, any_value(channel) AS c FROM people, channels") == [
        {"n": 39, "c": "radio"}
    ]
    assert not any(secret in everything("out.duckdb") for secret in ("example.com", "120255501", "Lundy", "Boss A"))


def test_nothing_lies_in_the_outputs_folder_until_the_copy_is_finished(town, monkeypatch):
    Path("outbox").mkdir()
    seen = []

    def interrupt(session):
        seen.append(list(Path("outbox").iterdir()))
        raise KeyboardInterrupt

    monkeypatch.setattr(pseudonyms, "renew_checksums", interrupt)
    town.fails("share", "outbox/s.duckdb", "--pseudonymise", code=130)
    assert seen == [[]] and not list(Path("outbox").iterdir())


def test_a_copy_of_the_demo_has_its_runs_and_their_lists_best_first(shell, demo_file):
    shutil.copy(demo_file, shell.path)
    shell("share", "out.duckdb", "--pseudonymise")
    runs = "SELECT run_id, verdict, notes, is_stale FROM runs ORDER BY 1"
    assert in_copy(shell, runs) == shell.query(runs)
    for scores in (
        "SELECT score::FLOAT AS score, rank FROM latest.target_people",
        "SELECT total_value::FLOAT AS value FROM latest.viral_people",
    ):
        assert in_copy(shell, scores) == shell.query(scores)
