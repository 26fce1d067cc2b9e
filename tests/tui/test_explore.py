"""Plots, frequency tables, the layout of columns, and looking after runs."""

import csv
import statistics
from collections import Counter, defaultdict
from datetime import date, timedelta

import pytest

from workbench.browse.arrangement import Arrangement
from workbench.browse.paging import Rows, Source
from workbench.browse.plots import PlotRequest, plot
from workbench.browse.shared_connection import SharedDatabase
from workbench.errors import DataError
from workbench.querying.runs import label_run
from workbench.store.runs import label_revision

BUYS = [(f"p{n % 30 + 1:02}", f"i{n % 7}", n * n % 97 + 0.5) for n in range(1000)]


def test_frequencies_drill_down_and_back_and_plots_follow_the_filter(ring, start):
    terminal = start((80, 24))
    terminal.open("Data", "transactions")
    terminal.burst("l", "F")
    items = Counter(item for _, item, _ in BUYS)
    assert [(row[0], int(row[1]), float(row[2])) for row in terminal.rows] == [
        (item, count, pytest.approx(count / 10)) for item, count in sorted(items.items())
    ]
    terminal.burst("j", "j", "enter", "h", "F")
    buyers = Counter(person for person, item, _ in BUYS if item == "i2")
    assert {row[0]: int(row[1]) for row in terminal.rows} == buyers
    terminal.burst("/", *"p03", "enter", "enter")
    assert [row[:2] for row in terminal.rows] == [("p03", "i2")] * buyers["p03"]

    terminal.burst("backspace", *"lllP", "b", "x", *"person", "enter", "s")
    terminal.see("sum of amount by person_id")
    spent = Counter()
    for person, item, amount in BUYS:
        spent[person] += amount * (item == "i2")
    [bars] = terminal.app.screen.charts.charts[0].series
    assert list(zip(bars.x, bars.y, strict=True)) == sorted(spent.items(), key=lambda each: (-each[1], each[0]))
    terminal.burst("l")
    terminal.see("person_id holds neither numbers nor times")
    terminal.burst("x", *"occ", "enter")
    terminal.see("→ occurred_at")

    # A query that gives other rows each time is counted as it is shown.
    terminal.query("SELECT floor(random() * 5)::INT AS rows FROM range(300)")
    shown = Counter(row[0] for row in terminal.rows)
    terminal.burst("F")
    assert {row[0]: int(row[1]) for row in terminal.rows} == shown


@pytest.fixture
def chart_of(plain_file, shell):
    def chart_of(sql, kind, **more):
        rows = Rows(SharedDatabase(plain_file, shell.database.result_tables), Source(sql))
        rows.page(Arrangement(), 0)
        x, y, split = [*rows.fields, None, None][:3]
        try:
            return plot(rows, Arrangement(), PlotRequest(kind, x, y, split, **more))
        finally:
            rows.close()

    return chart_of


def test_a_plot_covers_every_row_and_says_how(chart_of):
    days = "SELECT DATE '2020-01-01' + (range % 1000)::INT AS day, range % 13 AS n FROM range(120000)"
    chart, weeks = chart_of(days, "line", statistic="median"), defaultdict(list)
    for number in range(120_000):
        day = date(2020, 1, 1) + timedelta(number % 1000)
        weeks[f"{day - timedelta(day.weekday())}T00:00:00"].append(number % 13)
    assert (chart.x_label, chart.y_label) == ("day, by week", "median of n")
    assert dict(zip(chart.series[0].x, chart.series[0].y, strict=True)) == {
        week: statistics.median(values) for week, values in weeks.items()
    }

    chart = chart_of("SELECT range AS x, if(range < 3, 'nan'::DOUBLE, 1) AS y FROM range(5003)", "scatter")
    assert chart.title == "a sample of 1,000 of 5,000 rows; 3 rows without a value left out"
    assert 2300 < statistics.mean(chart.series[0].x) < 2700

    chart = chart_of("SELECT range // 20 AS x, range AS y, range % 20 AS g FROM range(2000)", "bar")
    assert chart.title == "the 25 longest of 100 bars; the 8 largest of 20 groups"
    assert chart.series[0].x == [str(x) for x in range(75, 100)]

    [counts] = chart_of("SELECT unnest(['a', NULL, NULL]) AS x", "bar").series
    assert (counts.x, counts.y) == (["∅", "a"], [2, 1])
    with pytest.raises(DataError, match="No row has a value"):
        chart_of("SELECT 'infinity'::DATE AS x, 1 AS y", "line")


def test_columns_can_be_hidden_frozen_and_widened(ring, start):
    terminal = start((80, 24))
    more = ", ".join(f"{n} AS column_{n}" for n in range(12))
    terminal.query(f"SELECT 'secret' AS pin, repeat('a', 50) || 'z' AS long, 'Ann' AS who, {more}")
    assert "az" not in terminal.text
    terminal.burst("-", "_")
    terminal.see("az", "1 column hidden")
    terminal.burst("l", "!", "$")
    terminal.see("column_11", "Ann")
    assert "aaa" not in terminal.text
    terminal.burst("e", "enter")
    assert next(csv.reader((ring.folder / "rows.csv").read_text().splitlines()))[:3] == ["long", "who", "column_0"]
    terminal.burst("+", "0", "Y")
    assert terminal.app.clipboard.split("\t")[:2] == ["Ann", "secret"]


def test_numbers_are_rounded_and_traits_are_readable(pinned, start):
    with pinned.database.write() as session:
        session.execute("UPDATE results.reach_totals SET reached = reached / 7")
    terminal = start((80, 24))
    terminal.burst("4", "enter", "l")
    terminal.see("reached  How many hear of it.")
    terminal.burst("d")
    terminal.wait(lambda: terminal.app.screen.query_one("#changes").parts)
    assert ("hubs", "reached", "1.4286", "2.1429") in [row[:4] for row in terminal.rows]
    terminal.see("before", "after", "2.1429")
    assert "1.42857" not in terminal.text
    terminal.query("""SELECT '{"age": 31, "role": "pupil", "club": null}'::JSON AS traits""")
    terminal.see(" age 31, role pupil ")


def test_runs_can_be_labelled_and_deleted(ring, start):
    ring("network", "--label", "old")
    ring("network")
    terminal = start()
    terminal.burst("4", "n", *"12", "enter")
    terminal.see("would be taken for a run's id")
    terminal.burst("n", *"new", "enter", "x", "n", "j", "x", "y")
    terminal.wait(lambda: list(terminal.app.panes["Results"].entries) == ["2"])
    terminal.see("#2 network · ring · new")
    assert ring.query("SELECT run_id, label FROM runs") == [{"run_id": 2, "label": "new"}]


@pytest.mark.parametrize(("run", "label", "is_stale"), [(1, "base", False), (2, None, True), (3, "base", True)])
def test_a_run_is_stale_once_the_label_that_it_read_means_another(pinned, run, label, is_stale):
    label_run(pinned.database, 2, "base")
    with pinned.database.write() as session:
        session.execute("INSERT INTO store.run_inputs (run_id, name, revision) VALUES (3, ?, 0)", [label_revision(2)])
    label_run(pinned.database, run, label)
    assert pinned.query("SELECT is_stale FROM runs WHERE run_id = 3") == [{"is_stale": is_stale}]
