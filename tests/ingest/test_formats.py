import csv
import gzip
import io
import json
import random
from datetime import datetime

import openpyxl
import polars as pl
import pytest

NAMES = ["Customer ID", "SKU", "InvoiceDate", "Total"]
ROWS = [["007", "café, noir", datetime(2024, 1, 25, 10, 30), 1234.5], ["b", 'a "big" box', datetime(2024, 2, 3), -2.75]]
STORED = "SELECT person_id, item_id, occurred_at, amount::DOUBLE FROM transactions ORDER BY 1"


def delimited(rows=(NAMES, *ROWS), **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows(rows)
    return text.getvalue()


def workbook(sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def parquet():
    pl.DataFrame(ROWS, NAMES, orient="row").write_parquet(content := io.BytesIO())
    return content.getvalue()


FORMS = {
    "tsv": lambda: delimited(delimiter="\t"),
    "spaces": lambda: delimited(delimiter=" "),
    "saved": lambda: (
        "\ufeffSales, 2024\r\r\n"
        + delimited(delimiter=";").replace(".", ",").replace(" box", "\u00a0box")
        + ";;;\n  \n"
    ),
    "joined": lambda: delimited([NAMES, ROWS[0], NAMES, ROWS[1]]),
    "gzip": lambda: gzip.compress(delimited().encode()),
    "jsonl": lambda: "\n\n".join(json.dumps(dict(zip(NAMES, row, strict=True)), default=str) for row in ROWS),
    "json": lambda: json.dumps([dict(zip(NAMES, row, strict=True)) for row in ROWS], default=str, indent=2),
    "xlsx": lambda: workbook({"Notes": [["Read me"]], "Data": [["Sales"], [], NAMES, *ROWS]}),
    "parquet": parquet,
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_table(load, form):
    load.file("person,item,time\nwrong,x,2024-01-01", "data1.bin")
    load("transactions", FORMS[form](), name="data[1].bin")
    assert load.rows(STORED) == [tuple(row) for row in ROWS]


def test_standard_input_in_a_process_that_loads_nothing_heavy(shell, load, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    done = shell.process("import", "transactions", "-", input=delimited())
    assert load.rows(STORED) == [tuple(row) for row in ROWS]
    modules = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "duckdb" in modules
    assert not modules & {"polars", "numba", "rustworkx", "scipy"}


def test_another_encoding_is_named_not_guessed(load):
    for encoding in ("cp1252", "utf-16"):
        assert "--encoding" in load.fails("transactions", delimited().encode(encoding))
        load("transactions", delimited().encode(encoding), "--encoding", encoding, "--replace")
        assert load.rows(STORED) == [tuple(row) for row in ROWS]


def test_sheets_and_their_precision(load):
    content = workbook({name: [["id", "score"], [name, 0.1234567890123]] for name in ("One", "Two")})
    assert "--sheet" in load.fails("people", content)
    load("people", content, "--sheet", "Two")
    assert load.rows("FROM people") == [("Two", 0.1234567890123)]


def test_a_cell_with_an_error_is_not_empty(load):
    content = workbook({"Data": [[], NAMES, [*ROWS[0][:3], "#DIV/0!"]]})
    assert "row 3, column Total: '#DIV/0!'" in load.fails("transactions", content)


def test_json_keys_may_come_late_and_lines_may_be_bad(load):
    text = '{"id": 1}\n\n{"id": 2, "a/b\'": 2.5}\n{"id": 3,\n'
    assert "line 4" in load.fails("people", text)
    assert "cut short" in load.fails("people", '[{"id": 1},\n{"id": 2')
    assert "row 2: '7' is not a JSON object" in load.fails("people", '[{"id": 1}, 7]')
    load("people", text, "--skip-bad")
    assert load.rows("""SELECT person_id, "a/b'" FROM people ORDER BY 1""") == [("1", None), ("2", 2.5)]


def test_bad_rows_are_found_on_their_own_lines(load):
    draw, text, expected = random.Random(5), "Title\n\nperson,item,time\n", []
    for _ in range(300):
        good = ["a,x,2024-01-02", 'a,"two\nlines",2024-01-02', "", ",,", " "]
        row = draw.choice([*good, "a,x,never", "a,x", "a,x,2024-01-02,more", 'a,"two\nlines",'])
        if row not in good:
            expected.append(text.count("\n") + 1)
        text += row + "\n"
    assert f"line {expected[0]}" in load.fails("transactions", text)
    load("transactions", text, "--skip-bad")
    assert load.column("SELECT line FROM rejected_rows ORDER BY line") == expected


@pytest.mark.parametrize(
    ("kind", "content", "message"),
    [
        ("people", "", "is empty"),
        ("people", "id,age\n", "no rows"),
        ("people", "id\n" + "x" * 1_000_001, "line 2: the line is over the limit"),
        ("people", "id," + ",".join(f"c{n}" for n in range(2000)), "over the limit of 2,000"),
        ("people", 'id,city\na,"Rome\nb,Oslo\n', "line 2"),
        ("people", gzip.compress(b"id\na\n")[:-6], "damaged"),
        ("people", b"PAR1 and no more", "damaged"),
        ("people", b"PK\x03\x04 and no more", "no readable workbook"),
        ("edges", "0," * 10_000 + "0", "over the limit of 10,000"),
        ("edges", "*Vertices 99999999999", "limit"),
        ("edges", "<graphml><graph>", "not well-formed"),
    ],
    ids=range(11),
)
def test_unreadable_files_are_refused(load, kind, content, message):
    assert message in load.fails(kind, content)


def test_a_failed_first_import_leaves_no_file(load, shell):
    shell.path.unlink()
    assert "the last row is called 'Total'" in load.fails("people", "id,age\na,1\nTotal,1\n")
    assert not shell.path.exists()
