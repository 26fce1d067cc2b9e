import json
import shutil

import pytest
from playwright.sync_api import sync_playwright

from workbench.analyses.registry import all_analyses

BROWSER = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
CLIPPED_LABELS = """() => [...document.querySelectorAll('svg text')].filter(text => {
    const inner = text.getBoundingClientRect(), outer = text.ownerSVGElement.getBoundingClientRect();
    return inner.left < outer.left - 2 || inner.right > outer.right + 2
        || inner.top < outer.top - 2 || inner.bottom > outer.bottom + 2;
}).map(text => text.textContent)"""


@pytest.mark.skipif(BROWSER is None, reason="there is no Chromium on the PATH")
def test_the_demos_report_in_a_browser(shell):
    (shell.folder / "report.html").write_text("someone's own page")
    said = shell("demo").err
    assert (shell.folder / "report.html").read_text() == "someone's own page"
    assert "report-2.html" in said and "workbench tui" in said
    assert "not shown for rain_barrel" in " ".join(said.split())
    runs = shell.query(
        """SELECT verdict, notes, charts::VARCHAR AS charts FROM store.runs
        QUALIFY run_id = max(run_id) OVER (PARTITION BY command) ORDER BY run_id"""
    )
    assert len(runs) == sum(analysis.example is not None for analysis in all_analyses())

    address, requests, complaints = (shell.folder / "report-2.html").as_uri(), [], []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=BROWSER, args=QUIET).new_page()
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", complaints.append)
        page.goto(address)
        assert page.locator("nav dd").all_text_contents() == [run["verdict"] for run in runs]
        for section, run in zip(page.locator("section").all(), runs, strict=True):
            assert section.locator(".verdict").text_content() == run["verdict"]
            assert section.locator(".notes li").all_text_contents() == run["notes"]
            titles = [chart["title"] for chart in json.loads(run["charts"])]
            assert section.locator("figcaption").all_text_contents() == titles
            assert [svg.bounding_box()["width"] > 300 for svg in section.locator("svg").all()] == [True] * len(titles)
            assert section.locator("tbody tr").count()
            assert "synthetic data" in section.locator("h2").inner_text()
            assert section.locator("code").inner_text().startswith("workbench ")
        assert page.evaluate(CLIPPED_LABELS) == []
        text = page.content()
        page.set_viewport_size({"width": 360, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert (requests, complaints) == ([address], [])
    assert not [row for row in shell.query("SELECT person_id FROM people") if f">{row['person_id']}<" in text]
    assert str(shell.folder) not in text and "Nothing to draw" not in text
