"""Every screen at both sizes. After a change that is meant, run these with --snapshot-update and read the diff."""

from pathlib import Path

import pytest

FOLDER = Path(__file__).parent / "snapshots"
pytestmark = pytest.mark.parametrize("size", [(80, 24), (140, 40)], ids=["80x24", "140x40"])


@pytest.fixture
def matches(request, size):
    def matches(terminal, name):
        path = FOLDER / f"{name}_{size[0]}x{size[1]}.txt"
        if request.config.getoption("update_snapshots"):
            terminal.run(terminal.pilot.pause(0.5))
            path.write_text(terminal.text, encoding="utf-8")
        expected = path.read_text(encoding="utf-8")
        try:
            terminal.wait(lambda: terminal.text == expected)
        except AssertionError:
            assert terminal.text == expected

    return matches


def test_without_a_file(shell, start, size, matches):
    (folder := shell.folder / "survey").mkdir()
    (folder / "pupils.csv").write_text("person,age\nann,12\nbob,13\n")
    matches(start(size, file=folder), "import")


def test_overview_and_data(pinned, start, size, matches):
    terminal = start(size)
    matches(terminal, "overview")
    terminal.open("Data", "buyers")
    terminal.press("escape")
    matches(terminal, "data")
    terminal.press("enter", "l", "l", "l", "s", "s", "i")
    matches(terminal, "column")
    terminal.press("escape", "P")
    matches(terminal, "plot")
    terminal.burst("escape", "h", "h", "F")
    matches(terminal, "frequencies")
    terminal.burst("escape", "l", "l", "f")
    matches(terminal, "filter")
    terminal.press("escape", "enter")
    matches(terminal, "row")
    terminal.press("escape", "p")
    matches(terminal, "profile")
    terminal.press("escape", "?")
    matches(terminal, "help")
    terminal.press("escape")
    terminal.query("SELECT city, avg(spent) AS spent\nFROM buyers GROUP BY city ORDER BY city")
    matches(terminal, "sql")
    terminal.send("ctrl+p")
    terminal.see("Copy the cell")
    matches(terminal, "palette")


def test_analyses_and_results(pinned, start, size, matches):
    terminal = start(size)
    terminal.press("3", "enter", "down", "4")
    matches(terminal, "form")
    terminal.press("down", "enter")
    matches(terminal, "choice")
    terminal.press("escape", "escape", "4")
    matches(terminal, "results")
    terminal.press("enter", "c")
    matches(terminal, "chart")
    terminal.press("d")
    matches(terminal, "compare")
    terminal.press("c")
    matches(terminal, "compare_charts")
    terminal.press("escape", "5", "down")
    matches(terminal, "seeding")
    terminal.press("enter")
    matches(terminal, "seeds")
