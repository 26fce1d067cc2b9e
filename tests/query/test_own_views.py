from pathlib import Path

import duckdb
import pytest

from workbench.data.runs import own_source


def write(folder, **files):
    Path(folder).mkdir(exist_ok=True)
    for name, sql in files.items():
        Path(folder, f"{name}.sql").write_text(sql)
    return folder


FILES = {
    "a_top": "-- The best connected.\n-- twice: Their degree, doubled.\n"
    "SELECT person_id, times(degree) AS twice FROM b_degrees WHERE degree > 2;",
    "b_degrees": "WITH a_top AS (FROM contacts) SELECT person_id, count(*) AS degree FROM a_top GROUP BY ALL -- FROM x",
    "z": "CREATE OR REPLACE MACRO times(x, k := 2) AS x * k;\n-- All; of them.\n"
    'CREATE VIEW "../Every one" AS FROM people',
}


def test_views_go_in_by_dependency_and_survive_imports_upgrades_and_export(small):
    small("views", "add", write("views", **FILES))
    small.load("people", "p", "person_id,age\nc,30\n")
    with duckdb.connect(small.path) as other:
        assert other.sql("FROM a_top").fetchall() == [("c", 6)]
        other.execute("UPDATE store.meta SET built_ins = 'older'; CREATE MACRO theirs(a, b := 'x, y') AS a || b")
    assert small.query('SELECT max(age) AS age FROM "../Every one"') == [{"age": 30}]
    assert 'twice,BIGINT,"Their degree, doubled."' in small("describe", "a_top").out
    assert small("views", "show", "a_top").out == FILES["a_top"] + "\n"
    small("views", "export", "out")
    assert len(list(Path("out").iterdir())) == 5
    small("views", "drop", "a_top", "b_degrees", "times", "theirs", "../Every one")
    small("views", "add", "out")
    assert small.query("SELECT twice, theirs('a') AS text FROM a_top") == [{"twice": 6, "text": "ax, y"}]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"bad": "SELECT nothing FROM people"}, "bad.sql"),
        ({"bad": "SELEC 1"}, "bad.sql"),
        ({"people": "SELECT 1"}, "built in"),
        ({"m": "CREATE MACRO sum(x) AS 1"}, "DuckDB's own"),
        ({"a": "FROM b", "b": "FROM a"}, "circle"),
        ({"x": "DELETE FROM store.people"}, "no stored view"),
        ({"x": "CREATE TEMP VIEW x AS SELECT 1"}, "no stored view"),
        ({"x": "FROM read_text('views/fine.sql')"}, "other files"),
        ({"x": "CREATE VIEW fine AS SELECT 2"}, "twice"),
        ({"x": "-- nothing"}, "no SQL"),
    ],
)
def test_one_bad_file_adds_nothing(sample, files, message):
    assert message in sample.fails("views", "add", write("views", fine="SELECT 1", **files))
    assert sample("views", "list").out == "name,kind,description,problem\n"


def test_nothing_breaks_a_view_unnoticed(small):
    small("query", "CREATE TABLE t AS SELECT 1 AS a", "--write")
    small(
        "views",
        "add",
        write("views", base="FROM t", top="SELECT a FROM base", m="CREATE MACRO m(x) AS TABLE FROM t WHERE a = x"),
    )
    assert "used by top" in small.fails("views", "drop", "base")
    assert "top would no longer work" in small.fails("views", "add", write("new", base="SELECT 1 AS b"))
    small("views", "check")
    small("query", "DROP TABLE t", "--write")
    assert "3 of 3" in small.fails("views", "check")


def test_a_new_built_in_does_not_destroy_a_view_of_its_name(small):
    with duckdb.connect(small.path) as older:
        older.execute("""DELETE FROM store.definitions WHERE name = 'calls'; UPDATE store.meta SET built_ins = 'older';
            CREATE OR REPLACE VIEW calls AS SELECT 42 AS mine""")
    assert "now my_calls" in small("query", "SELECT caller_id FROM calls").err
    assert small.query("FROM my_calls") == [{"mine": 42}]


def test_only_what_a_view_reads_can_make_a_run_stale(small):
    small("query", "CREATE TABLE picked AS SELECT 'a' AS person_id", "--write")
    small(
        "views",
        "add",
        write("v", inner_="FROM contacts SEMI JOIN picked USING (person_id)", outer_="FROM inner_", other="SELECT 1"),
    )

    def moves(*command):
        with small.database.read() as session:
            own_source(session, "--population", "outer_")
        command[0](*command[1:])
        with small.database.read() as later:
            return any(later.counter(name) != revision for name, revision in session.inputs.revisions.items())

    assert not moves(small, "views", "add", write("v", other="SELECT 2"))
    assert not moves(small.load, "transactions", "t", "person,item,time\nnew,x,2024-01-01\n")
    assert moves(small, "views", "add", write("v", inner_="FROM contacts ANTI JOIN picked USING (person_id)"))
    assert moves(small, "query", "INSERT INTO picked VALUES ('b')", "--write")
    assert moves(small.load, "edges", "more", "source,target\nx,y\n")


def test_every_built_in_has_comments(small):
    bare = small.query(
        """SELECT schema_name, table_name, column_name FROM duckdb_columns()
        WHERE NOT internal AND schema_name <> 'store' AND coalesce(comment, '') = ''"""
    )
    assert bare == []
    assert all(line.split(",", 3)[3] not in ("", '""') for line in small("describe").out.splitlines())
