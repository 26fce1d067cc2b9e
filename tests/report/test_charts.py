import math
import os
import subprocess
import sys
from contextlib import suppress
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

from workbench.analyses.charts import Chart, Series
from workbench.render.chart_axes import Scale
from workbench.render.chart_svg import chart_svg
from workbench.render.chart_text import chart_lines

texts = st.text(st.sampled_from("ab $<>&_\\\x1b\n漢"), max_size=70)
numbers = st.one_of(st.none(), st.integers(-5, 5), st.floats(-1e9, 1e9).map(lambda value: round(value, 6)))


@st.composite
def charts(draw):
    kind = draw(st.sampled_from(["line", "bar", "scatter"]))
    places = (
        texts if kind == "bar" else draw(st.sampled_from([numbers, st.dates().filter(lambda d: 1900 < d.year < 2200)]))
    )
    series = []
    for x in draw(st.lists(st.lists(places, max_size=6), max_size=3)):
        y, lower, upper = (draw(st.lists(numbers, min_size=len(x), max_size=len(x))) for _ in range(3))
        series.append(Series(draw(texts), x, y, lower, upper, draw(st.sampled_from([None, "points", "baseline"]))))
    labels = [draw(texts) for _ in range(4)]
    chart = Chart(
        labels[0],
        kind,
        *labels[1:3],
        tuple(series),
        draw(numbers),
        labels[3],
        *draw(st.tuples(st.booleans(), st.booleans())),
    )
    return Chart.from_json(chart.to_json())


def drawn(chart, width=79, in_colour=False):
    return ["".join(text for text, _ in line) for line in chart_lines(chart, width, in_colour=in_colour)]


@settings(max_examples=60)
@given(charts(), st.integers(39, 100), st.booleans())
def test_any_chart_fits_a_terminal_and_cannot_drive_it(chart, width, in_colour):
    for line in drawn(chart, width, in_colour):
        assert cell_len(line.rstrip()) <= width and line.isprintable()


@settings(max_examples=60)
@given(charts())
@pytest.mark.filterwarnings("error")
def test_any_chart_is_well_formed_svg_with_every_shape_inside_it(chart):
    svg = ElementTree.fromstring(chart_svg(chart))
    _, _, width, height = map(float, svg.get("viewBox").split())
    for path in svg.iterfind("{*}path"):
        for x, y in (map(float, spot.split(",")) for spot in path.get("d").replace("M", " ").split()):
            assert 0 <= x <= width and 0 <= y <= height


def test_a_bar_and_its_interval_end_where_the_axis_says():
    series = Series("", ["ours", "theirs"], [0.2, 0.1], [0.15, None], [0.3, None])
    svg = ElementTree.fromstring(chart_svg(Chart("", "bar", "", "", (series,), y_unit="share", highlight="ours")))
    ticks = {text.text: float(text.get("x")) for text in svg.iterfind("{*}text[@text-anchor='middle']")}
    assert list(ticks) == ["0%", "10%", "20%", "30%"]
    _, ours, theirs = svg.iterfind("{*}rect")
    ends = [float(bar.get("x")) + float(bar.get("width")) for bar in (ours, theirs)]
    assert ends == pytest.approx([ticks["20%"], ticks["10%"]], abs=0.15) and ours.get("fill") != theirs.get("fill")
    whisker = [float(spot.split(",")[0]) for spot in svg.findall("{*}path")[-1].get("d").split("M")[1].split()]
    assert whisker == pytest.approx([sum(ends) / 2, ticks["30%"]], abs=0.15)


def test_a_curve_passes_through_its_ticks_and_breaks_at_a_gap():
    series = Series("", [1, 10, 100, 1000, 10_000], [0, 10, None, 30, 40])
    svg = ElementTree.fromstring(chart_svg(Chart("", "line", "", "", (series,), log_x=True)))
    xs = {text.text: text.get("x") for text in svg.iterfind("{*}text[@text-anchor='middle']")}
    ys = {text.text: f"{float(text.get('y')) - 3.5:.1f}" for text in svg.iterfind("{*}text[@text-anchor='end']")}
    spots = [f"{xs[x]},{ys[y]}" for x, y in (("1", "0"), ("10", "10"), ("1,000", "30"), ("10,000", "40"))]
    assert "M{} {}M{} {}".format(*spots) in [path.get("d") for path in svg.iterfind("{*}path")]


@settings(max_examples=200)
@given(st.floats(1e-3, 1e6), st.floats(1.01, 1e6), st.integers(2, 9), st.booleans())
def test_ticks_are_round_and_within_the_axis(low, ratio, most, is_log):
    ticks = Scale(low, low * ratio, is_log).ticks(most)
    assert 2 <= len(ticks) <= most and low <= ticks[0] < ticks[-1] <= low * ratio
    unit = 10 ** math.floor(math.log10(min(ticks[0], ticks[1] - ticks[0]) * 1.001)) / 2
    assert [tick / unit for tick in ticks] == pytest.approx([round(tick / unit) for tick in ticks], abs=1e-3)


@pytest.mark.parametrize(
    ("first", "last", "labels"),
    [
        ("2023-02-10", "2024-03-01", ["2023-04", "2023-07", "2023-10", "2024-01"]),
        ("1987-06-01", "2003-01-01", ["1990", "1995", "2000"]),
        ("2024-03-04", "2024-03-25", ["2024-03-04", "2024-03-11", "2024-03-18", "2024-03-25"]),
    ],
)
def test_dates_are_ticked_at_quarters_round_years_or_weeks(first, last, labels):
    assert drawn(Chart("", "line", "", "", (Series("", [first, last], [1, 2]),)), width=64)[-1].split() == labels


def test_labels_stay_text_in_svg():
    labels = ["<script>", "$x$", "a|b", "=1+1", "_hidden"]
    series = tuple(Series(label + "!", labels, range(5)) for label in labels)
    svg = ElementTree.fromstring(chart_svg(Chart("", "bar", "$a$", "$\\broken{$", series)))
    found = {element.text for element in svg.iter() if element.tag.endswith("text")}
    assert {*labels, *(label + "!" for label in labels), "$a$", "$\\broken{$"} <= found


def test_bars_are_in_proportion_and_a_line_runs_corner_to_corner():
    bars = drawn(Chart("", "bar", "", "", (Series("", ["a", "b", "c"], [4, 2, -2]),)))[1:]
    long, short, negative = (line.count("█") for line in bars)
    assert abs(long - 2 * short) <= 1 and abs(negative - short) <= 1
    assert bars[2].rindex("█") < bars[0].index("█")
    line = drawn(Chart("", "line", "", "", (Series("", ["2024-01-01", "2024-03-01"], [10, 30]),)))
    assert line[1].startswith("30 ┤ ") and line[1][-1] != " "
    assert line[-3].startswith("10 ┤") and line[-3][4] != " " and line[-3][-1] == " "
    assert line[-1].split() == ["2024-01", "2024-02", "2024-03"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_the_chart_goes_to_stderr_at_a_terminal_only(shell):
    shell.load("edges", "ties", "source,target\nann,bo\nbo,cy\n")
    piped = shell("spread", "--seeds", "ann", "--threshold", 0.5)
    assert "Adoption ends at 3" not in piped.out + piped.err
    screen, terminal = os.openpty()
    command = [sys.executable, "-m", "workbench", "runs", "show", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal, text=True) as process:
        os.close(terminal)
        shown = b""
        # Reading fails once the command has closed the terminal.
        with suppress(OSError):
            while more := os.read(screen, 65536):
                shown += more
        assert process.stdout.read() == piped.out
    os.close(screen)
    assert "Adoption ends at 3" in shown.decode() and "3 ┤" in shown.decode()


def test_a_bars_value_is_rounded_once_and_has_no_more_decimals_than_its_neighbours():
    shares = Chart("", "bar", "", "", (Series("", ["a", "b", "c"], [2.07496, 0.0083, 0.00001]),), y_unit="share")
    assert [line.split()[-1] for line in drawn(shares)[1:]] == ["207%", "0.8%", "0%"]
