import csv
import io
import json
import shlex
import subprocess
import sys
from datetime import datetime
from decimal import Decimal
from pathlib import Path

import openpyxl
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from workbench.render.formats import Format, write_rows
from workbench.render.table_layout import Column, fitted
from workbench.store.connection import detached

GOLDEN = Path(__file__).parent / "golden"
AWKWARD = GOLDEN / "awkward.sql"
WORKBENCH = f"{shlex.quote(sys.executable)} -m workbench"


def strict_json(text):
    return json.loads(text, parse_float=Decimal, parse_constant=pytest.fail)


@pytest.mark.parametrize("name", ["csv", "tsv", "json", "jsonl", "md", "txt"])
def test_text_formats_match_their_golden_files(sample, name):
    expected = (GOLDEN / f"awkward.{name}").read_bytes()
    sample("query", "--file", AWKWARD, "--output", f"out.{name}")
    assert Path(f"out.{name}").read_bytes() == expected
    format = {"md": "markdown", "txt": "table"}.get(name, name)
    assert sample("query", "--file", AWKWARD, "--format", format).out.encode() == expected


def test_json_is_valid_and_exact(sample):
    rows = strict_json(sample("query", "--file", AWKWARD, "--format", "json").out)
    assert (rows[1]["float"], rows[1]["list"], rows[1]["huge"]) == (None, [None, None], 2**127 - 1)
    assert rows[1]["decimal"] == Decimal("12345678901234567890.123456789")
    assert "*NaN*" in rows[5]['a, "name"']
    assert sample.query("FROM people LIMIT 0") == []
    many = sample("query", "SELECT 'nan'::DOUBLE AS x, 'inf\"' AS y FROM range(150000)", "--format", "json").out
    assert strict_json(many) == [{"x": None, "y": 'inf"'}] * 150000


def test_xlsx_keeps_text_and_long_numbers_as_text(sample):
    sample("query", "--file", AWKWARD, "--output", "out.xlsx")
    sheet = openpyxl.load_workbook("out.xlsx").active
    rows = list(sheet.values)
    assert rows[1] == (1, "plain", 1.5, 1.1, 1, datetime(2024, 2, 29), datetime(2024, 1, 1, 10, 30), "[1.5]", True)
    assert rows[2][2:6] == ("nan", "12345678901234567890.123456789", str(2**127 - 1), "infinity")
    assert rows[3][1:6] == ("=1+1", "-inf", -0.5, "-9007199254740993", "0044-03-15")
    assert sheet["B4"].data_type == "s"
    assert "1,048,575 rows" in sample.fails("query", "FROM range(10000000000)", "--output", "big.xlsx")
    assert not Path("big.xlsx").exists()


def test_parquet_keeps_types(sample):
    assert "DECIMAL(38,0)" in sample.fails("query", "--file", AWKWARD, "--output", "out.parquet")
    sample("query", AWKWARD.read_text().replace(str(2**127 - 1), "2"), "--output", "out.parquet")
    rows = pl.read_parquet("out.parquet", columns=["decimal", "list", "huge"])
    assert rows["decimal"][1] == Decimal("12345678901234567890.123456789")
    assert int(rows["huge"][2]) == -9007199254740993
    assert rows["list"][1].to_list() == [float("inf"), None]


def test_any_text_comes_back_from_csv_and_json():
    texts = st.text(st.characters(codec="utf-8", exclude_characters="\0"))
    with detached() as session:

        def written(values, format):
            stream = io.BytesIO()
            write_rows(session, "SELECT unnest(?) AS text, 1 AS one", format, [values], to=stream)
            return stream.getvalue().decode()

        @given(st.lists(texts | st.sampled_from(["NaN", '\\"-inf', "\r\n", "#"]), min_size=1))
        def check(values):
            assert [row["text"] for row in csv.DictReader(io.StringIO(written(values, Format.CSV), ""))] == values
            assert [row["text"] for row in strict_json(written(values, Format.JSON))] == values

        check()


@given(
    st.lists(st.tuples(st.text("ab_ 日", max_size=30), st.text("x 日\n", max_size=120)), min_size=1, max_size=12),
    st.integers(20, 120),
)
def test_a_table_never_overflows_the_terminal(columns, width):
    lines = fitted([Column(name, False, [text, None]) for name, text in columns], width, [], is_styled=False)
    assert max(map(cell_len, lines)) <= width


def test_a_terminal_says_what_is_cut_and_a_pipe_cuts_nothing(sample, terminal):
    sql = f"SELECT range / 7 AS share, {', '.join(f'range * 1000000 AS c{n}' for n in range(30))} FROM range(500)"
    shown = " ".join(terminal("query", sql)[1].split())
    assert "The first 40 of 500 rows. No room for " in shown
    assert " 0.143 " in shown
    piped = sample("query", sql, "--format", "table").out.splitlines()
    assert (len(piped), len(piped[-1].split())) == (502, 31)


@pytest.mark.parametrize("format", ["table", "csv", "json", "markdown"])
def test_escapes_never_reach_a_terminal(terminal, format):
    code, shown = terminal("query", "SELECT chr(27) || '[2J' || chr(155) AS \"a\x1bb\"", "--format", format)
    assert code == 0 and "2J" in shown
    assert not {"\x1b", "\x9b"} & set(shown)
    if format == "json":
        assert strict_json(shown) == [{"a\x1bb": "\x1b[2J\x9b"}]


@pytest.mark.parametrize("format", ["csv", "table"])
def test_head_ends_an_endless_query_quietly(sample, format):
    line = f"set -o pipefail; {WORKBENCH} query 'FROM range(1000000000000)' --format {format} | head -3"
    done = subprocess.run(["bash", "-c", line], capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr, len(done.stdout.splitlines())) == (0, "", 3)


def test_output_appends_where_the_shell_does(sample):
    subprocess.run(["bash", "-c", f"echo kept > log; {WORKBENCH} query 'SELECT 1 AS a' >> log"], check=True)
    assert Path("log").read_text() == "kept\na\n1\n"
    subprocess.run(["bash", "-c", f"({WORKBENCH} query 'SELECT 1 AS a'; echo after) > log"], check=True)
    assert Path("log").read_text() == "a\n1\nafter\n"


def test_a_pipe_gets_rows_in_order(sample):
    piped = sample.process("query", "SELECT range AS n FROM range(300000) ORDER BY n DESC").stdout
    assert piped.split() == ["n", *map(str, reversed(range(300000)))]


def test_a_failed_query_leaves_the_old_output(sample):
    Path("out.csv").write_text("old")
    sql = "SELECT CASE WHEN range < 500000 THEN range ELSE error('late') END FROM range(600000)"
    assert "late" in sample.fails("query", sql, "--output", "out.csv")
    assert Path("out.csv").read_text() == "old"
    assert sorted(path.name for path in Path().iterdir()) == ["out.csv", "workbench.duckdb"]
    assert "is the workbench file" in sample.fails("query", "SELECT 1", "-o", sample.path, "--format", "csv", code=2)
