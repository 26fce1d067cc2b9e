import gzip
from importlib.util import find_spec
from pathlib import Path

import polars as pl
import pytest

from workbench.ingest.reduce import spark

LOGS = {
    "transactions": {
        "shop=a/1.csv": "Customer ID,SKU,Date,Total,Category\n007,x,2024-01-02T00:30:00+02:00,5,toys\n"
        "007,x,2024-01-03 10:00:00,5,toys\n007,x,2024-01-03 10:00:00,5,toys\n7,x,2024-01-01 09:00:00,-5,\n"
        ",x,2024-01-01 09:00:00,1,toys\n",
        "shop=b/1.csv.gz": "sku;customer;date;total\nx;7;25/01/2024 08:00;1,5\nx;7;26/01/2024 08:00;NA\n",
        "_SUCCESS": "done",
    },
    "calls": {
        "date=2024-01-01/1.csv": "caller,callee\nZ,é\nZ,é\nb,c\nb,b\n",
        "date=2024-01-02/1.csv": "caller,callee\né,Z\nb,c\n",
    },
    "searches": {
        "date=2024-03-30/1.csv": "time,query,url\n2024-03-30T23:30:00-02:00,a,\n"
        "2024-03-31 02:30:00,a,\n2024-03-31 02:30:00,a,\n2024-03-30 12:00:00,,u\n",
        "2.csv": "time,query,url\n",
    },
}
EXPECTED = {
    "transactions": [
        "007,x,2024-01-01 22:30,false,toys",
        "7,x,2024-01-01 09:00,true,",
        "7,x,2024-01-25 08:00,false,",
    ],
    "calls": ["Z,é,3,2024-01-02 00:00"],
    "searches": ["2024-03-30 12:00,,u,,1.0,event", "2024-03-31 02:30,a,,,3.0,event"],
}


def write_log(kind):
    for name, text in LOGS[kind].items():
        file = Path(kind, name)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
    return kind


@pytest.mark.parametrize(
    "engine",
    ["duckdb", pytest.param("spark", marks=pytest.mark.skipif(not find_spec("pyspark"), reason="no spark extra"))],
)
def test_each_engine_gives_the_expected_rows_on_nulls_zones_and_repeats(shell, monkeypatch, engine):
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-Duser.timezone=Europe/Paris -XX:TieredStopAtLevel=1")
    for kind, expected in EXPECTED.items():
        shell("reduce", kind, write_log(kind), "--engine", engine, "--output", f"out=put {kind}")
        [file] = Path(f"out=put {kind}").iterdir()
        rows = pl.read_parquet(file).write_csv(include_header=False, datetime_format="%F %R")
        assert rows.splitlines() == expected


def export(shell, name, sql):
    Path(name).mkdir()
    with shell.database.read() as session:
        rows = session.frame(sql).sample(fraction=1, shuffle=True, seed=0)
    rows[::2].write_csv(f"{name}/1.csv")
    rows[1::2].write_parquet(f"{name}/2.parquet")
    return [f"{name}/1.csv", f"{name}/2.parquet"]


def test_reduced_transactions_and_calls_give_the_same_results(sample):
    purchases = export(
        sample, "purchases", "FROM transactions JOIN (SELECT item_id, category FROM items) USING (item_id)"
    )
    calls = export(sample, "calls", "FROM calls")
    sample("import", "transactions", *purchases, "--on-overlap", "append", "--db", "raw.duckdb")
    sample("import", "calls", *calls, "--on-overlap", "append", "--db", "calls.duckdb")
    sample("reduce", "transactions", "purchases", "--output", "out")
    sample("reduce", "calls", "calls", "--output", "out")
    sample("import", "transactions", "out/first_transactions.parquet", "--db", "small.duckdb")
    for command in (
        ["query", "FROM adoptions ORDER BY ALL"],
        ["query", "FROM items ORDER BY ALL"],
        ["market", "--repeats", 10],
        ["discover", "--without", "high_spenders", "--show", "people"],
    ):
        raw, small = (sample(*command, "--db", file).out for file in ("raw.duckdb", "small.duckdb"))
        assert raw == small
        assert raw.count("\n") > 1
    sample("import", "edges", "--query", "mutual_calls", "--db", "calls.duckdb")
    sample("import", "edges", "out/mutual_calls.parquet", "--db", "small.duckdb")
    raw, small = (
        sample("query", "FROM contacts ORDER BY ALL", "--db", file).out for file in ("calls.duckdb", "small.duckdb")
    )
    assert raw == small
    assert raw.count("\n") > 100


def test_reduced_searches_give_the_same_forecast(shell):
    shell.load(
        "outcomes",
        "sales",
        "period,value\n"
        + "".join(
            f"{day},{day.day * 7 % 11}\n" for day in pl.date_range(pl.date(2024, 1, 1), pl.date(2024, 3, 1), eager=True)
        ),
    )
    files = export(
        shell,
        "log",
        """SELECT TIMESTAMP '2024-01-01' + to_seconds(hash(n) % 5200000) AS time,
            if(n % 50 = 0, 'rare', 'common') AS query
        FROM range(3000) AS numbers(n)""",
    )
    shell("reduce", "searches", "log", "--output", "out")
    found = []
    for searches in (files, ["out/daily_searches.parquet"]):
        shell("import", "searches", *searches, "--replace")
        found.append(shell("forecast", "series", "--query", "rare,common", "--show", "points").out)
    assert found[0] == found[1]
    assert found[0].count("\n") > 20


def test_volumes_keep_their_frequency_at_any_time_of_day(shell):
    days = pl.date_range(pl.date(2024, 1, 7), pl.date(2024, 4, 1), "1w", eager=True)
    shell.load("searches", "weeks", "time,query,volume\n" + "".join(f"{day} 06:00,flu,{day.day}\n" for day in days))
    raw = shell.query("FROM query_logs ORDER BY ALL")
    shell("reduce", "searches", "weeks.csv", "--output", "out")
    shell("import", "searches", "out/daily_searches.parquet", "--replace")
    assert shell.query("FROM query_logs ORDER BY ALL") == raw
    assert {row["frequency"] for row in raw} == {"week"}


def test_a_bad_row_stops_it_and_nothing_is_left_or_overwritten(shell):
    arguments = ("reduce", "searches", write_log("searches"), "--output", "out")
    Path("searches/3.csv").write_text("time,query\n2024-01-01,a\nsoon,b\n")
    assert "3.csv, line 3, column time: 'soon'" in shell.fails(*arguments)
    assert not list(Path("out").iterdir())
    shell(*arguments, "--skip-bad")
    assert pl.read_parquet("out/rejected_searches.parquet")["value"].to_list() == ["soon"]
    assert "never overwrites" in shell.fails(*arguments)
    assert "inside the log" in shell.fails(*arguments[:-1], "searches/out", code=2)


def test_a_missing_extra_or_java_gets_a_one_line_fix(shell, monkeypatch):
    arguments = ("reduce", "calls", write_log("calls"), "--output", "out", "--engine", "spark")
    monkeypatch.setattr(spark, "find_spec", lambda _: None)
    assert "pip install 'adoption-workbench[spark]'" in shell.fails(*arguments)
    monkeypatch.setattr(spark, "find_spec", lambda _: True)
    monkeypatch.setenv("JAVA_HOME", str(shell.folder))
    assert "needs Java 17" in shell.fails(*arguments)
