"""Pages and column summaries against plain Python."""

import statistics
from bisect import bisect_right
from collections import Counter
from contextlib import closing
from itertools import count, takewhile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workbench.api.database import open_database
from workbench.browse import paging
from workbench.browse.arrangement import Arrangement
from workbench.browse.column_summary import summarise
from workbench.browse.paging import Rows, Source
from workbench.browse.shared_connection import SharedDatabase
from workbench.browse.suggestions import statement_at


def opened(path, sql, **options):
    return closing(Rows(SharedDatabase.of(open_database(path)), Source(sql, **options)))


def every_row(rows, arrangement):
    return [row for page in takewhile(bool, (rows.page(arrangement, number) for number in count())) for row in page]


@pytest.mark.parametrize(
    "arrangement", [Arrangement(), Arrangement(sort="b"), Arrangement(filter="a IN (FROM range(0, 130000, 2))")]
)
@pytest.mark.parametrize("sql", ["FROM big", "SELECT a, max(b) AS b FROM big GROUP BY a", "FROM big ORDER BY random()"])
def test_pages_hold_each_row_once(ring, monkeypatch, sql, arrangement):
    # Several row groups, so that threads could deliver them in any order.
    with ring.database.write() as session:
        session.execute("CREATE TABLE big AS SELECT range AS a, range % 3 AS b FROM range(130000)")
    monkeypatch.setattr(paging, "PAGE_ROWS", 45_000)
    with opened(ring.path, sql, is_stored=True) as rows:
        rows.page(arrangement, 0)
        rows.read_to_end()
        found = every_row(rows, arrangement)
    assert sorted(int(a) for a, _ in found) == list(range(0, 130_000, 2 if arrangement.filter else 1))
    assert not arrangement.sort or [b for _, b in found] == sorted(b for _, b in found)


def test_pages_of_a_built_in_join_follow_on_from_each_other(ring):
    with ring.database.write() as session:
        session.execute(
            """INSERT INTO store.transactions SELECT first.* REPLACE (range AS amount)
            FROM range(1000, 400000), (FROM store.transactions LIMIT 1) AS first ORDER BY range"""
        )
        amounts = session.column("SELECT amount::VARCHAR FROM store.transactions")
    with opened(ring.path, "FROM transactions", is_stored=True) as rows:
        for page in (0, 300, 301, 620, 999):
            assert [row[3] for row in rows.page(Arrangement(), page)] == amounts[page * 400 : page * 400 + 400]


def test_a_stored_table_or_built_in_view_is_not_copied(plain_file, monkeypatch):
    monkeypatch.setattr(paging, "HEAD_ROWS", 10)
    for name, size in (("transactions", 1000), ("edges", 60), ("store.people", 30)):
        with opened(plain_file, f"FROM {name}", is_stored=True) as rows:
            assert rows.count(Arrangement()) == paging.Count(size, is_whole=True)


@settings(max_examples=15)
@given(st.lists(st.text(st.sampled_from("aB'\"%_\\ é"), max_size=3), min_size=1, max_size=9), st.data())
def test_search_and_same_value_take_text_as_text(plain_file, texts, data):
    wanted = data.draw(st.sampled_from(texts))
    with opened(plain_file, 'SELECT unnest($texts) AS "a ""b"', bindings={"texts": texts}) as rows:
        found = rows.page(Arrangement(search=wanted), 0)
        assert found == [(text,) for text in texts if wanted.lower() in text.lower()]
        assert rows.count(Arrangement().narrowed(rows.fields[0].equals(wanted))).rows == texts.count(wanted)


@settings(max_examples=15)
@given(st.lists(st.integers(-3000, 3000), min_size=16, max_size=60, unique=True))
def test_summary_of_numbers(plain_file, hundredths):
    values = [each / 100 for each in hundredths]
    with opened(plain_file, "SELECT unnest($x)::DOUBLE AS x", bindings={"x": [*values, None, float("inf")]}) as rows:
        rows.page(Arrangement(), 0)
        summary = summarise(rows, Arrangement(), rows.fields[0])
    assert [summary.figures[name] for name in ("missing", "min", "mean", "sd", "median")] == pytest.approx(
        [1, min(values), statistics.mean(values), statistics.stdev(values), statistics.median(values)]
    )
    edges = [float(label) for label, _ in summary.bars]
    expected = Counter(bisect_right(edges, value) - 1 for value in values)
    assert [rows for _, rows in summary.bars] == [expected[index] for index in range(len(edges))]
    assert -1 not in expected


def test_far_values_share_a_bin_at_each_end(plain_file):
    with opened(plain_file, "SELECT range % 100 AS x FROM range(1000) UNION ALL VALUES (-1e6), (1e6), (2e6)") as rows:
        rows.page(Arrangement(), 0)
        bars = summarise(rows, Arrangement(), rows.fields[0]).bars
    assert bars == [("< 0", 1), *((str(edge), 100) for edge in range(0, 100, 10)), ("≥ 100", 2)]


def test_any_type_can_be_paged_sorted_matched_and_summarised(plain_file):
    values = "'infinity'::DATE, now(), [1, NULL], {'a': 1}, MAP {'k': 1}, 0.1::FLOAT, 'nan'::DOUBLE, -1e308, NULL"
    values += ", 170141183460469231731687303715884105727, '\\x00'::BLOB, INTERVAL 3 DAY, uuid(), '[1]'::JSON, true"
    with opened(plain_file, f"SELECT {values}") as rows:
        [row] = rows.page(Arrangement(), 0)
        for field, cell in zip(rows.fields, row, strict=True):
            assert rows.page(Arrangement(field.equals(cell), sort=field.name), 0) == [row], field
            assert summarise(rows, Arrangement(), field).figures["missing"] == (cell is None)


def test_the_statement_at_the_cursor():
    sql = "SELECT 'é漢;' ; -- a;b\nFROM t;\n"
    assert [statement_at(sql, offset) for offset in (0, 14, len(sql))] == ["SELECT 'é漢;'", "SELECT 'é漢;'", "FROM t"]
