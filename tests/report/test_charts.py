import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

from workbench.analyses.charts import Chart, Series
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


@settings(max_examples=120)
@given(charts(), st.integers(39, 100), st.booleans())
def test_any_chart_fits_a_terminal_and_cannot_drive_it(chart, width, in_colour):
    for line in drawn(chart, width, in_colour):
        assert cell_len(line.rstrip()) <= width and line.isprintable()


@settings(max_examples=15)
@given(charts())
@pytest.mark.filterwarnings("error")
def test_any_chart_is_well_formed_svg(chart):
    assert ElementTree.fromstring(chart_svg(chart, "any")).tag.endswith("svg")


def test_labels_stay_text_in_svg():
    labels = ["<script>", "$x$", "a|b", "=1+1", "_hidden"]
    series = tuple(Series(label + "!", labels, range(5)) for label in labels)
    svg = ElementTree.fromstring(chart_svg(Chart("", "bar", "$a$", "$\\broken{$", series), "text"))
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
def test_the_chart_goes_to_stderr_at_a_terminal_only_and_loads_no_plotting_library(shell):
    shell.load("edges", "ties", "source,target\nann,bo\nbo,cy\n")
    piped = shell("network")
    assert "Degree distribution" not in piped.out + piped.err
    screen, terminal = os.openpty()
    code = "import atexit, sys; atexit.register(lambda: print('matplotlib' in sys.modules))"
    command = [sys.executable, "-c", code + "; from workbench.cli.main import main; main(['network'])"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal, text=True) as process:
        os.close(terminal)
        shown = b""
        while b"Stored as run" not in shown:
            shown += os.read(screen, 65536)
        assert process.stdout.read() == piped.out + "False\n"
    os.close(screen)
    assert "Degree distribution" in shown.decode() and "┤" in shown.decode()
