"""Marker values in random places must not come through, and no order may follow the real ids.

WORKBENCH_WORLDS sets how many worlds run every analysis.
"""

import os
import random
import re
import shutil
from itertools import pairwise
from pathlib import Path

import duckdb
import polars as pl
import pytest

import workbench
from tests.privacy.conftest import everything, tables_of
from workbench.analyses.registry import all_analyses
from workbench.api.analysis import run_analysis
from workbench.api.database import open_database

WORLDS = range(int(os.environ.get("WORKBENCH_WORLDS", "1")))
KINDS = ("id", "email", "phone", "name", "login")
ANY_ID = re.compile(r"\bp[01]\d{3}\b")
ANY_DETAIL = re.compile(r"[qQ]zx[b-m]{4}|(?<![\d.])9876\d{7}(?!\d)")


def markers_of(person, random_):
    word = "".join(random_.choices("bcdfghjklm", k=8))
    values = (
        person,
        f"qzx{word}@mail.example",
        98_760_000_000 + int(person[1:]) * 977,
        f"Ann Qzx{word}",
        f"qzx{word[::-1]}",
    )
    return dict(zip(KINDS, values, strict=True))


def plant_before_runs(file, people, stars, random_):
    """Traits, own tables and a survey's attribute. `stars` are the few whom others name, as they would a manager."""
    traits = {kind: [each[kind] for each in people] for kind in KINDS}
    traits["person_id"] = traits.pop("id")
    for kind in KINDS:
        traits[f"boss_{kind}"] = [random_.choice(stars)[kind] for _ in people]
    traits["remark"] = [f"spoke to {random_.choice(stars)[random_.choice(KINDS)]} today" for _ in people]
    traits[f"likes {random_.choice(stars)[random_.choice(KINDS)]}"] = [random_.random() < 0.5 for _ in people]
    traits["real_order"] = range(len(people))
    file.import_frame("people", pl.DataFrame(traits))
    items = file.query("SELECT item_id FROM items")["item_id"]
    kind = random_.choice(KINDS)
    file.import_frame("items", pl.DataFrame({"item_id": items, "seller": [random_.choice(stars)[kind] for _ in items]}))
    for name in ("orders", "letters", "tickets"):
        rows = people * random_.choice([1, 6])
        columns = {f"their_{kind}": [each[kind] for each in rows] for kind in random_.sample(KINDS, 2)}
        columns |= {"customer_id": [each["id"] for each in rows]} if name == "orders" else {}
        file.import_frame("table", pl.DataFrame(columns | {"is_open": True}), name=name)
    kind = random_.choice(KINDS)
    answers = file.query("SELECT respondent_id, task, alternative, is_chosen FROM choices WHERE task < 3")
    sellers = pl.Series("seller", [str(random_.choice(stars)[kind]) for _ in range(len(answers))])
    file.import_frame("choices", answers.with_columns(sellers), name="second")
    # Equal components, whose numbers could only follow the ids.
    pairs = pl.DataFrame({"source": traits["person_id"][::2], "target": traits["person_id"][1::2]})
    file.import_frame("edges", pairs, name=f"pairs of {stars[0][random_.choice(['id', 'login'])]}")
    file.import_frame("edges", pairs, name="pairs")


def run_every_analysis(database, stars, random_):
    for analysis in (each for each in all_analyses() if each.example is not None):
        values, options = dict(analysis.example), {each.name: each for each in analysis.parameters}
        if "network" in options and not options["network"].is_multiple:
            values.setdefault("network", "town")
        elif "network" in options:
            values["network"] = ["town", "pairs"] if analysis.command == "network" else ["town"]
        if "study" in options:
            values |= {"study": "app_survey", "draws": 200}
        if analysis.name == "discover":
            values["traits"] = ["seller"]
        elif "traits" in options and analysis.name != "forecast":
            values["traits"] = ["age", "boss_email", f"boss_{random_.choice(['id', 'name', 'login', 'phone'])}"]
        label = f"for {random_.choice(stars)[random_.choice(KINDS)]}" if random_.random() < 0.5 else None
        run_analysis(database, analysis, values, label)


@pytest.fixture(scope="module", params=WORLDS)
def world(request, tmp_path_factory, sample_file):
    random_, path = random.Random(request.param), tmp_path_factory.mktemp("world") / "world.duckdb"
    shutil.copy(sample_file, path)
    database, file = open_database(path), workbench.open(path)
    people = [markers_of(each, random_) for each in file.query("SELECT person_id FROM people ORDER BY 1")["person_id"]]
    stars = random_.sample(people, 3)
    plant_before_runs(file, people, stars, random_)
    run_every_analysis(database, stars, random_)
    with database.write() as session:
        for kind in KINDS:
            marker = random_.choice(stars)[kind]
            shapes = (
                f"SELECT '{marker}' AS x",
                f'SELECT 1 AS "{marker}"',
                f"SELECT age FROM people WHERE '{marker}' > ''",
            )
            session.execute(f"CREATE VIEW by_{kind} AS {random_.choice(shapes)}")
        session.execute(f"COMMENT ON TABLE orders IS 'ask {random_.choice(stars)['name']}'")
    return path, stars


def test_no_marker_is_in_a_copy_or_a_report(shell, world):
    shutil.copy(world[0], shell.path)
    views = "people,items,orders,letters,tickets,choices,networks,runs," + ",".join(f"by_{kind}" for kind in KINDS)
    shell("share", "out.duckdb", "--pseudonymise")
    shell("report", "--view", views, "--output", "r.xlsx", "--rows", 100)
    for name in ("r.html", "r.md"):
        shell("report", "--output", name)
    shell("report", 1, "--view", "people", "--include-people", "--rows", 3, "--output", "people.xlsx")
    assert "qzx" in everything("people.xlsx")
    for path in [Path("out.duckdb"), *Path().glob("r.*"), *Path("r-figures").iterdir()]:
        text = everything(path)
        assert not ANY_DETAIL.findall(text), path
        # Compressed bytes can spell one short id by chance.
        assert len(ANY_ID.findall(text)) <= (path.suffix == ".duckdb"), path
    assert not ANY_ID.findall(str(tables_of("out.duckdb")))
    kept = shell("query", "SELECT DISTINCT command FROM runs", "--db", "out.duckdb").out
    assert {"network", "seed", "target", "viral"} <= set(kept.splitlines())


def lost_rows(before, after):
    """The rows that `after` lacks or has changed, as text, apart from the tables of runs that were deleted."""
    with duckdb.connect() as both:
        both.execute(f"ATTACH '{before}' AS before (READ_ONLY); ATTACH '{after}' AS after (READ_ONLY)")
        names = "people items edges calls transactions choices thresholds assignments orders letters tickets"
        for schema, table, columns in both.execute(
            """SELECT schema_name, table_name, list(column_name) FROM duckdb_columns() WHERE database_name = 'after'
            AND (schema_name = 'results' OR (schema_name = 'main' AND list_contains(?, table_name))) GROUP BY ALL""",
            [names.split()],
        ).fetchall():
            rows = f"""SELECT {", ".join(f'"{name}"' for name in columns)} FROM {{}}.{schema}.{table}"""
            rows += " WHERE run_id IN (SELECT run_id FROM after.store.runs)" * (schema == "results")
            lost = f"{rows.format('before')} EXCEPT ALL {rows.format('after')}"
            yield from (row for (row,) in both.sql(f"SELECT lost::VARCHAR FROM ({lost}) AS lost").fetchall())


def test_forget_erases_every_marker_or_changes_nothing(shell, world):
    path, stars = world
    shutil.copy(path, shell.path)
    person = stars[0]
    asked = [
        line.strip().partition(": ")[0].strip("'")
        for line in shell.fails("forget", person["id"]).splitlines()
        if ". --erase " in line
    ]
    assert shell.path.read_bytes() == path.read_bytes()
    shell("forget", person["id"], *(f"--erase={place}" for place in asked))
    stored = everything(shell.path)
    assert [marker for marker in person.values() if str(marker) in stored] == []
    assert all(str(marker) in stored for marker in stars[1].values())
    lost = list(lost_rows(path, shell.path))
    assert lost and [row for row in lost if not any(str(marker) in row for marker in person.values())][:3] == []


def orders_that_follow_the_ids(path):
    """Each table's stored order, and its order by each whole number, in which neighbours' real ids tend to rise."""
    found = []

    def check(name, pairs):
        rises = [one < other for one, other in set(pairs) if one != other]
        # Six standard errors of a fair coin.
        if abs(sum(rises) - len(rises) / 2) > 3 * len(rises) ** 0.5:
            found.append(name)

    with duckdb.connect(path, read_only=True) as file:
        real = dict(file.sql("SELECT person_id, real_order FROM people").fetchall())
        real |= dict(file.sql("SELECT _key, real_order FROM store.people_traits").fetchall())
        for schema, table, columns in file.sql(
            """SELECT schema_name, table_name, list((column_name, data_type) ORDER BY column_index)
            FROM duckdb_columns() SEMI JOIN duckdb_tables() USING (table_oid) GROUP BY ALL"""
        ).fetchall():
            who = [
                name
                for name, _ in columns
                if re.fullmatch(r"(person|respondent|customer|source|caller)_(id|key)|_?key", name)
            ]
            if not who or table == "items_traits":
                continue
            rows = f"FROM {schema}.{table}" + " WHERE entity = 'people'" * (table == "trait_values")
            numbers = [name for name, type_ in columns if type_ in ("INTEGER", "BIGINT") and name != "real_order"]
            for order in ("rowid", *numbers):
                people = file.sql(f'SELECT {who[0]} {rows} ORDER BY "{order}", rowid').fetchall()
                check(f"{table}.{order}", pairwise(real[each] for (each,) in people if each in real))
        ends = file.sql(
            "SELECT source_key, target_key FROM store.edges NATURAL JOIN store.networks WHERE NOT is_directed"
        ).fetchall()
        check("the ends of edges", ((real[one], real[other]) for one, other in ends))
    return found


def test_no_order_in_a_copy_follows_the_real_ids(shell, world):
    shutil.copy(world[0], shell.path)
    shell("share", "out.duckdb", "--pseudonymise", "--keep", "people.real_order")
    leaks = {"conjoint_partworths.rowid", "network_people.component", "orders.rowid", "the ends of edges"}
    assert leaks <= set(orders_that_follow_the_ids(shell.path))
    assert orders_that_follow_the_ids("out.duckdb") == []
