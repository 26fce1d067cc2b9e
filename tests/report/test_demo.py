import re
import shutil

import openpyxl
import pytest
from playwright.sync_api import sync_playwright

from workbench.analyses.registry import find_analysis
from workbench.api.database import open_database
from workbench.report.writing import write_report
from workbench.store.runs import list_runs

BROWSER = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
CLIPPED_LABELS = """() => [...document.querySelectorAll('svg text')].filter(text => {
    const inner = text.getBoundingClientRect(), outer = text.ownerSVGElement.getBoundingClientRect();
    return inner.left < outer.left - 2 || inner.right > outer.right + 2
        || inner.top < outer.top - 2 || inner.bottom > outer.bottom + 2;
}).map(text => text.textContent)"""
OPEN_SECTIONS = "[...document.querySelectorAll('.folded')].filter(each => each.offsetHeight).length"
# One visit to the page, since each costs more than all that it reads.
SHOWN = """() => [...document.querySelectorAll('article')].map((answer, at) => {
    const section = document.querySelectorAll('section')[at];
    const texts = (part, selector) => [...part.querySelectorAll(selector)].map(each => each.textContent);
    return {
        heading: texts(answer, 'h2')[0], subject: texts(answer, '.about b')[0], marks: texts(answer, '.mark'),
        verdict: texts(answer, '.answer, .advice'), first: texts(answer, 'figcaption'),
        notes: texts(section, '.notes li'), others: texts(section, 'figcaption'), source: texts(section, '.source')[0],
        rows: texts(section, 'tbody tr').length,
        widths: [answer, section].flatMap(part => [...part.querySelectorAll('svg')]).map(svg => svg.clientWidth),
    };
})"""
# In pixels, within the margins.
A4_TEXT_WIDTH = 688


@pytest.fixture(scope="module")
def runs(demo_file):
    with open_database(demo_file).read() as session:
        return {run.run_id: run for run in list_runs(session)}


def write(demo_file, path):
    return write_report(open_database(demo_file), path)


def table(demo_file, name, run):
    with open_database(demo_file).read() as session:
        return session.frame(f"FROM results.{name} WHERE run_id = {run.run_id}")


def test_the_demo_writes_its_report_under_a_free_name(shell, monkeypatch):
    # The fixture `demo_file` runs all the examples.
    monkeypatch.setattr("workbench.api.sample.all_analyses", lambda: [find_analysis("network")])
    (shell.folder / "report.html").write_text("someone's own page")
    said = shell("demo").err
    assert (shell.folder / "report.html").read_text() == "someone's own page"
    assert "report-2.html" in said and "workbench tui" in said and "2,000 people" in " ".join(said.split())
    assert find_analysis("network").question in (shell.folder / "report-2.html").read_text()


@pytest.mark.skipif(BROWSER is None, reason="there is no Chromium on the PATH")
def test_the_demos_report_in_a_browser(demo_file, runs, tmp_path):
    path, requests, complaints = tmp_path / "report.html", [], []
    write(demo_file, path)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=BROWSER, args=QUIET).new_page()
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", complaints.append)
        page.goto(path.as_uri())
        assert page.evaluate(OPEN_SECTIONS) == 0
        page.locator("article .more a").last.click()
        assert page.evaluate(OPEN_SECTIONS) == 1
        page.emulate_media(media="print")
        page.set_viewport_size({"width": A4_TEXT_WIDTH, "height": 700})
        assert page.evaluate(OPEN_SECTIONS) == len(runs)
        assert page.evaluate("document.documentElement.scrollWidth") <= A4_TEXT_WIDTH
        page.emulate_media(media="screen")
        page.set_viewport_size({"width": 360, "height": 700})
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert page.evaluate(CLIPPED_LABELS) == []
        shown = page.evaluate(SHOWN)
    assert (requests, complaints) == ([path.as_uri()], [])

    with open_database(demo_file).read() as session:
        evidence = dict(session.rows("SELECT run_id, evidence FROM findings WHERE is_headline"))
        person_ids = session.column("SELECT person_id FROM people")
    assert len(shown) == len(runs)
    for each in shown:
        run = runs[int(re.search(r"Run (\d+), on", each["source"])[1])]
        assert find_analysis(run.command).question in each["heading"] and each["marks"] == [evidence[run.run_id]]
        assert " ".join(each["verdict"]).replace("What to do ", "") == run.verdict.replace("`", "")
        assert [note.replace("`", "") for note in each["notes"]] == [
            note.replace("`", "") for note in run.notes if note not in run.warnings
        ]
        titles = [chart["title"] for chart in run.charts]
        assert (each["first"], each["others"]) == (titles[:1], titles[1:])
        assert min(each["widths"]) > 300 and each["rows"] and "workbench " in each["source"]
    subjects = {each["subject"] for each in shown}
    assert {"board_game", "rain_barrel", "meal_kit · town", "bike_sales"} <= subjects
    text = path.read_text()
    assert len(text.encode()) < 2_000_000 and "Synthetic data." in text and "Nothing to draw" not in text
    assert not [person for person in person_ids if f">{person}<" in text] and str(demo_file.parent) not in text
    assert not re.search(r">[^<]*\de-\d", text)


def test_plans_on_one_network_for_two_products_are_both_shown_by_name(shell, demo_file, runs):
    shutil.copy(demo_file, shell.path)
    fits = [run for run in runs.values() if run.command == "diffusion"]
    for fit in fits:
        shell("spread", "--diffusion-run", fit.run_id, "--seeds", "p1301", "--new-product", "--runs", 2)
    spreads = [each for each in write(shell.path, shell.folder / "r.md").sections if each.title.startswith("Spread")]
    assert [each.subject for each in spreads] == ["rain_barrel · town", "board_game · town", "bike_share · town"]


def test_the_workbook_opens_on_a_summary_whose_links_lead_to_the_lists(demo_file, runs, tmp_path):
    report = write(demo_file, tmp_path / "r.xlsx")
    book = openpyxl.load_workbook(tmp_path / "r.xlsx")
    first, *lists, figures, notes = book.sheetnames
    assert (book.active.title, first, figures, notes) == ("Summary", "Summary", "Figures", "Notes") and len(lists) < 10
    rows = [row for row in book["Summary"] if row[7].hyperlink]
    assert {f"{row[2].value} {row[3].value or ''}".strip() for row in rows} == {run.verdict for run in runs.values()}
    assert [row[5].hyperlink.location for row in rows if row[5].hyperlink] == [f"'{name}'!A1" for name in lists]
    for row, section in zip(rows, report.sections, strict=True):
        assert ("names people" in (row[5].value or "")) == section.is_list_left_out
        for link in filter(None, (row[6].hyperlink, row[7].hyperlink)):
            sheet, cell = link.location.split("!")
            assert book[sheet.strip("'")][cell].value.startswith(row[0].value)
    header, top, *_ = book[next(name for name in lists if "conjoint" in name)]
    cell = top[[each.value for each in header].index("innovators")]
    survey = next(run for run in runs.values() if run.command == "conjoint")
    stored = table(demo_file, "conjoint_products", survey)["innovators"][0]
    assert (cell.value, cell.number_format) == (pytest.approx(stored), "#,##0.0%")


def test_the_charts_show_the_runs_own_figures_and_the_longest_bar_is_the_best(demo_file, runs):
    by_command = {run.command: run for run in runs.values()}
    sales, seed, trial = (by_command[name] for name in ("forecast series", "seed", "experiment measure"))
    coming = table(demo_file, "forecast_next", sales).filter("is_recommended").row(-1, named=True)
    forecast = sales.charts[0]["series"][1]
    assert [forecast[name][-1] for name in ("y", "lower", "upper")] == pytest.approx(
        [coming[name] for name in ("forecast", "lower", "upper")]
    )
    assert f"{coming['forecast']:,.0f}" in sales.charts[0]["title"]
    errors = dict(table(demo_file, "forecast_models", sales).select("model", "rmse").rows())
    assert sales.charts[1]["series"][0]["y"][0] == pytest.approx(1 - min(errors.values()) / errors["naive"])

    summary = table(demo_file, "seed_summary", seed).row(0, named=True)
    plan, policies = (chart["series"][0]["y"] for chart in seed.charts[:2])
    assert plan == pytest.approx([summary["adopters"], summary["rival_adopters"]])
    assert policies[0] == max(policies) == pytest.approx(table(demo_file, "seed_policies", seed)["ratio_to_best"][0])

    treated, control = trial.charts[0]["series"][0]["y"]
    assert treated - control == pytest.approx(table(demo_file, "experiment_effects", trial)["estimate"][0], abs=1e-6)
