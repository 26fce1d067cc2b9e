"""Totals, units and two-row headers give the same rows as the clean table, or a message."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workbench.errors import DataError
from workbench.ingest.side_files import read_table

HEADER, BODY = "name,age,city,income\n", "ann,34,Rome,1200.5\nbob,41,Oslo,-20\ncy,29,Bern,900\n"
DRESSED = {
    "total": HEADER + BODY + "Total,104,,2080.50\n,,,\n",
    "total with an average": HEADER + BODY + 'Grand Total,34.7,,"$2,081"\n',
    "total and a note": HEADER + BODY + "Total,104,,2080.5\n,,,\nSource: our books,,,\n",
    "total on top": HEADER + "Total,104,,2080.5\n" + BODY,
    "total without a label": HEADER + BODY + ",,,2080.5\n",
    "units": HEADER + ",years,,EUR\n" + BODY,
    "units with a label": HEADER + "unit,(yr),,€\n" + BODY,
    "dashes for units": HEADER + ",-,,-\n" + BODY,
    "groups": "Who,,Where,\n" + HEADER + BODY,
    "repeated groups, and a total": "Who,Who,Where,Where\n" + HEADER + BODY + "Sum,,,2080.5\n",
}


@pytest.fixture
def read(tmp_path):
    def read(text):
        (file := tmp_path / "table.csv").write_text(text, encoding="utf-8")
        return read_table(file)

    return read


@pytest.mark.parametrize("form", DRESSED)
def test_the_same_rows_as_the_clean_table(read, form):
    assert read(DRESSED[form]).write_csv() == HEADER + BODY


def test_import_says_what_it_passed_over_and_with_reads_alike(load, shell):
    text = HEADER + ",years,,EUR\n" + BODY + "Total,104,,2080.5\n"
    summary = load("table", text)
    assert "row of units" in summary
    assert "Left out the last row" in summary
    for table, options in (("data", []), ("t", ["--with", "t=data.csv"])):
        assert shell("query", f"SELECT count(*) AS n, sum(age) AS age FROM {table}", *options).out == "n,age\n3,104\n"
    load.file("day,n\n01/02/2024,1\n02/02/2024,2\n03/02/2024,#REF!\n")
    notes = shell("query", "FROM t", "--with", "t=data.csv").err
    assert "Write dates as" in notes
    assert "n is text, not numbers" in notes
    load("transactions", "person;item;date;amount\na;x;2024-01-02;1.200,5\nb;x;2024-01-03;2,5\nSumme;;;1.203\n")
    assert load.column("SELECT sum(amount) FROM transactions") == [1203]


@pytest.mark.parametrize(
    ("header", "names"),
    [
        (",2023,,2024,\nshop,in,out,in,out\n", ["shop", "2023 in", "2023 out", "2024 in", "2024 out"]),
        ("shop,in,,out,\n,2023,2024,2023,2024\n", ["shop", "in 2023", "in 2024", "out 2023", "out 2024"]),
    ],
)
def test_a_group_tells_its_columns_apart(read, header, names):
    rows = read(header + "a,1,2,3,4\nb,5,6,7,8\n")
    assert (rows.columns, rows["shop"].to_list()) == (names, ["a", "b"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [("firm,sales\nBP,5\nShell,7\nTotal,4\n", "add up"), ("Who,Where,\nname,city,land\nann,Rome,IT\n", "titles")],
)
def test_doubt_gets_a_message(read, text, cause):
    with pytest.raises(DataError, match=cause):
        read(text)


@pytest.mark.parametrize(
    "text",
    [
        "firm,sales\nBP,5\nTotal,12\nShell,7\n",
        "plan,price,storage\nbasic,free,unlimited\npro,5,10\nmax,9,20\n",
        "name,age\nann,-\nbob,3\ncy,4\n",
        "a,b\nNA,NA\n1,2\n3,4\n",
        "a,b\n1,1\n2,2\n3,3\n",
        "code,sales\n,4\nb,3\nc,2\n,1\n",
        "name,size\nann,M\nbob,38\ncy,40\n",
    ],
)
def test_rows_that_only_look_alike_stay(read, text):
    assert read(text).write_csv() == text


@settings(max_examples=15)
@given(st.lists(st.integers(1, 10**7), min_size=2, max_size=6), st.sampled_from([",.", ";,"]))
def test_a_total_in_either_decimal_mark_is_left_out(tmp_path_factory, cents, marks):
    rows = [*((f"shop {place}", each) for place, each in enumerate(cents)), ("Total", sum(cents))]
    lines = [f"{name}{marks[0]}{each // 100}{marks[1]}{each % 100:02}" for name, each in rows]
    (file := tmp_path_factory.mktemp("total") / "table.csv").write_text("\n".join([f"shop{marks[0]}sales", *lines]))
    assert [round(float(text) * 100) for text in read_table(file, numeric=["sales"])["sales"]] == cents
