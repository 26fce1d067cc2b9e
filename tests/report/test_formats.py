import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import openpyxl
import pytest
from markdown_it import MarkdownIt

from workbench.report.writing import write_report

AWKWARD = ["<script>alert(1)</script>", "$x$", "a|b", "=1+1", "*b* [l](u) &amp; `c`", "www.example.com"]
NAME = "<script>$x$|=1+1"


@pytest.fixture
def awkward(shell):
    shell.load("edges", "ties", "source,target\nann,bo\nbo,cy\n", "--name", NAME)
    shell("network")
    values = ", ".join(f"('{text}')" for text in AWKWARD)
    with shell.database.write() as session:
        session.execute(f'CREATE VIEW notes AS FROM (VALUES {values}) AS given("<b>|text")')
    return shell


def cells(html):
    return ["".join(ElementTree.fromstring(cell).itertext()) for cell in re.findall(r"<td.*?</td>", html)]


def test_users_text_stays_text_in_every_format(awkward):
    for extension in ("html", "md", "xlsx"):
        awkward("report", "--view", "notes", "--output", f"out.{extension}")
    markdown = MarkdownIt("commonmark").enable("table").render((awkward.folder / "out.md").read_text())
    for page in ((awkward.folder / "out.html").read_text(), markdown):
        assert cells(page)[0] == NAME and cells(page)[-len(AWKWARD) :] == AWKWARD
        assert not re.search("<script|<b>\\|", page)
    figure = re.findall(r'<img src="(.*?)"', markdown)[-1]
    assert "contacts" in "".join(ElementTree.parse(awkward.folder / figure).getroot().itertext())
    book = openpyxl.load_workbook(awkward.folder / "out.xlsx")
    assert book.sheetnames == ["Summary", "2 notes", "Figures", "Notes"]
    assert [(cell.value, cell.data_type) for [cell] in book["2 notes"]][1:] == [(text, "s") for text in AWKWARD]
    assert [cell.value for cell in book["Figures"][4][:2]] == [NAME, 3]
    about, answer, advice = book["Summary"][4][1:4]
    assert (about.value, about.data_type) == (NAME, "s")
    assert f"{answer.value} {advice.value}".strip() == awkward.query("SELECT verdict FROM runs")[0]["verdict"]


def test_notes_follow_the_verdict_as_text_in_every_format(awkward):
    notes = [*AWKWARD, "1. First", "- Second"]
    with awkward.database.write() as session:
        session.execute("UPDATE store.runs SET verdict = 'It helps.', advice = NULL, notes = ?", [notes])
    for extension in ("html", "md", "xlsx"):
        awkward("report", "--output", f"out.{extension}")
    markdown = MarkdownIt("commonmark").render((awkward.folder / "out.md").read_text())
    for page in ((awkward.folder / "out.html").read_text(), markdown):
        listing = re.search("<ul.*?</ul>", page.partition("It helps.")[2].partition("Appendix")[2], re.DOTALL)[0]
        assert [item.text for item in ElementTree.fromstring(listing)] == notes
    rows = [row[1:] for row in openpyxl.load_workbook(awkward.folder / "out.xlsx")["Notes"].values]
    assert rows[1 : len(notes) + 1] == [("note", note) for note in notes]


def test_numbers_are_written_for_readers_and_keep_their_digits_in_a_workbook(awkward):
    with awkward.database.write() as session:
        session.execute("UPDATE results.network_summary SET transitivity = 0.01")
        session.execute(
            """CREATE VIEW tests AS FROM (VALUES
                (2024, 1234567, 3.65e-36, -1234.56::DOUBLE, 19.5::DECIMAL(9, 4), 'nan'::DOUBLE),
                (2025, 12, 0.0312::DOUBLE, 2500.0, 7, 1e-9), (2026, 3, 0.5, 1e3, NULL, 0.25), (2027, 0, 1, 0, 0, 0.5)
            ) AS given(year, sales, p_value, profit, price, drift)"""
        )
    for name in ("r.html", "r.xlsx"):
        awkward("report", "--view", "tests", "--output", name)
    shown = cells((awkward.folder / "r.html").read_text())
    assert "1.0%" in shown and shown[-24:-12] == [
        *("2024", "1,234,567", "< 0.001", "−1,235", "19.50", "nan"),
        *("2025", "12", "0.031", "2,500", "7.00", "< 0.0001"),
    ]
    row = openpyxl.load_workbook(awkward.folder / "r.xlsx")["2 tests"][2]
    assert [cell.value for cell in row[:5]] == [2024, 1234567, 3.65e-36, -1234.56, 19.5]
    formats = ["General", "#,##0", '[<0.001]"< 0.001";0.000', "#,##0", "#,##0.00"]
    assert [cell.number_format for cell in row[:5]] == formats


def test_a_view_without_an_order_gives_the_same_bytes_on_any_number_of_threads(awkward):
    with awkward.database.write() as session:
        session.execute("CREATE TABLE sales AS SELECT range AS sale, range % 5000 AS shop FROM range(600_000)")
        session.execute("CREATE VIEW takings AS SELECT shop, sum(1 / (sale + 1)) AS takings FROM sales GROUP BY shop")
        session.execute("CREATE VIEW joined AS FROM sales JOIN takings USING (shop)")
    pages = set()
    for threads in (1, 8):
        awkward("report", "--view", "takings,joined", "--threads", threads, "--output", "r.xlsx")
        pages.add((awkward.folder / "r.xlsx").read_bytes())
    assert len(pages) == 1


def test_the_same_runs_give_the_same_bytes_anywhere(awkward):
    names = ("r.html", "r.md", "r.xlsx")
    for name in names:
        awkward("report", "--output", name)
    elsewhere = awkward.folder / "elsewhere"
    elsewhere.mkdir()
    shutil.copy(awkward.path, elsewhere)
    # A workbook's dates count in seconds.
    time.sleep(1)
    code = f"import workbench; [workbench.open({awkward.path.name!r}).report(name) for name in {names}]"
    subprocess.run([sys.executable, "-c", code], cwd=elsewhere, env={**os.environ, "TZ": "Asia/Tokyo"}, check=True)
    for name in (*names, "r-figures/figure-1-1.svg"):
        assert (elsewhere / name).read_bytes() == (awkward.folder / name).read_bytes(), name


def test_a_million_result_rows_make_a_small_report(awkward):
    with awkward.database.write() as session:
        session.execute("INSERT INTO results.network_people (run_id, person_id) SELECT 1, 'x' FROM range(1_000_000)")
    for name in ("big.html", "big.xlsx"):
        awkward("report", "--include-people", "--output", name)
        assert (awkward.folder / name).stat().st_size < 100_000
    assert "(the table people: the first 30 rows)" in (awkward.folder / "big.html").read_text()


def test_the_newest_run_on_each_subject_is_the_default_and_a_stale_one_is_marked(awkward, monkeypatch):
    page = awkward.folder / "report.html"
    awkward.load("edges", "other", "source,target\nx,y\n")
    for options in (["other"], [NAME], ["other", "--label", "newest"]):
        awkward("network", "--network", *options)
    awkward("report")
    assert re.findall(r"Run (\d),", page.read_text()) == ["4", "3"] and "What changed" not in page.read_text()
    assert "Stale results" not in page.read_text() and "Synthetic data." not in page.read_text()
    monkeypatch.setattr("workbench.report.choosing.MOST_SUBJECTS", 1)
    assert "others: 1 of network" in " ".join(awkward("report").err.split())
    assert re.findall(r"Run (\d),", page.read_text()) == ["4"] and "others: 1 of network" in page.read_text()
    assert "1 row of edges (other.csv)" in page.read_text() and "ties.csv" not in page.read_text()
    assert "is stale" in awkward("report", 1, "newest").err
    assert re.findall(r"Run (\d),", page.read_text()) == ["1", "4"] and "Stale results" in page.read_text()


def test_two_runs_of_one_analysis_are_compared_first(shell):
    shell.load("edges", "ties", "source,target\nann,bo\nbo,cy\ncy,di\n")
    for threshold in (0.5, 0.9):
        shell("spread", "--seeds", "ann", "--threshold", threshold)
    first, *others = write_report(shell.database, "r.md", [1, 2]).sections
    assert (
        first.answer
        == "The figure “adopters” went from 4 to 1, and the advice is the same. The runs differ in --threshold."
    )
    assert (list(first.charts[0].series[0].y), first.evidence) == ([4, 1], "simulated")
    assert [each.subject for each in others] == ["run 1 · ties", "run 2 · ties"]


def test_a_run_of_the_first_release_has_its_verdict_and_chart_but_no_mark(shell):
    shutil.copy(Path(__file__).parent.parent / "formats" / "001.duckdb", shell.path)
    [section] = write_report(shell.database, "r.html", [1]).sections
    assert section.answer.startswith("The network friends has") and (section.advice, section.evidence) == ("", "")
    page = (shell.folder / "r.html").read_text()
    assert "Degree distribution" in page and "What to do" not in page


def test_a_refusal_names_the_fix_and_loses_nothing(awkward):
    mine = awkward.folder / "report.html"
    mine.write_text("my own page")
    assert "--output" in awkward.fails("report")
    assert "runs list" in awkward.fails("report", 9, "--output", mine)
    assert "'notes'" in awkward.fails("report", "--view", "note", "--output", mine)
    assert "query --list" in awkward.fails("report", "--query", "nothing", "--output", mine, code=2)
    assert ".xlsx" in awkward.fails("report", "--output", "r.pdf", code=2)
    assert "does not exist" in awkward.fails("report", "--output", "no/r.html")
    assert mine.read_text() == "my own page"
    assert not list(awkward.folder.glob(".*"))
