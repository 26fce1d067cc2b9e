import os
import re
import shutil
import time
from xml.etree import ElementTree

import openpyxl
import pytest
from markdown_it import MarkdownIt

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
    [figure] = re.findall(r'<img src="(.*?)"', markdown)
    assert "degree" in "".join(ElementTree.parse(awkward.folder / figure).getroot().itertext())
    book = openpyxl.load_workbook(awkward.folder / "out.xlsx")
    assert book.sheetnames == ["findings", "1 network_summary", "1 network_degrees", "2 notes"]
    assert [(cell.value, cell.data_type) for [cell] in book["2 notes"]][1:] == [(text, "s") for text in AWKWARD]
    assert book["1 network_summary"]["B2"].value == 3
    assert book["findings"]["C2"].value == awkward.query("SELECT verdict FROM runs")[0]["verdict"]


def test_notes_follow_the_verdict_as_text_in_every_format(awkward):
    notes = [*AWKWARD, "1. First", "- Second"]
    with awkward.database.write() as session:
        session.execute("UPDATE store.runs SET verdict = 'It helps.', notes = ?", [notes])
    for extension in ("html", "md", "xlsx"):
        awkward("report", "--output", f"out.{extension}")
    markdown = MarkdownIt("commonmark").render((awkward.folder / "out.md").read_text())
    for page in ((awkward.folder / "out.html").read_text(), markdown):
        listing = re.search("<ul.*?</ul>", page.rpartition("It helps.")[2], re.DOTALL)[0]
        assert [item.text for item in ElementTree.fromstring(listing)] == notes
    rows = [row[1:] for row in openpyxl.load_workbook(awkward.folder / "out.xlsx")["findings"].values]
    assert rows[1 : len(notes) + 2] == [("verdict", "It helps."), *(("note", note) for note in notes)]


def test_a_view_without_an_order_gives_the_same_bytes_on_any_number_of_threads(awkward):
    with awkward.database.write() as session:
        session.execute("CREATE TABLE sales AS SELECT range AS sale, range % 5000 AS shop FROM range(600_000)")
        session.execute("CREATE VIEW takings AS SELECT shop, sum(1 / (sale + 1)) AS takings FROM sales GROUP BY shop")
        session.execute("CREATE VIEW joined AS FROM sales JOIN takings USING (shop)")
    pages = set()
    for threads in (1, 4, 8):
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
    (elsewhere / "matplotlibrc").write_text("font.size: 30\ntext.usetex: True\n")
    time.sleep(1)
    for name in names:
        done = awkward.process("report", "--output", name, cwd=elsewhere, env={**os.environ, "TZ": "Asia/Tokyo"})
        assert done.returncode == 0, done.stderr
    for name in (*names, "r-figures/figure-1-1.svg"):
        assert (elsewhere / name).read_bytes() == (awkward.folder / name).read_bytes(), name


def test_ten_million_result_rows_make_a_small_report(awkward):
    with awkward.database.write() as session:
        session.execute("INSERT INTO results.network_people (run_id, person_id) SELECT 1, 'x' FROM range(10_000_000)")
    for name in ("big.html", "big.xlsx"):
        awkward("report", "--include-people", "--output", name)
        assert (awkward.folder / name).stat().st_size < 2_000_000
    assert "(the table people: the first 10 rows)" in (awkward.folder / "big.html").read_text()


def test_the_newest_run_is_the_default_and_a_stale_one_is_marked(awkward):
    page = awkward.folder / "report.html"
    awkward.load("edges", "other", "source,target\nx,y\n")
    awkward("network", "--network", "other", "--label", "second")
    awkward("report")
    assert "Run 2," in page.read_text() and "Run 1," not in page.read_text()
    assert "1 row of edges (other.csv)" in page.read_text() and "ties.csv" not in page.read_text()
    assert "Stale results" not in page.read_text() and "Synthetic data." not in page.read_text()
    assert "is stale" in awkward("report", "second", 1).err
    assert page.read_text().index("Run 2,") < page.read_text().index("Run 1,")
    assert "Stale results" in page.read_text()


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
