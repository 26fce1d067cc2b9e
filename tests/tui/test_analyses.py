"""Forms, runs, results and the seeding view."""

import json
import shlex

from workbench.analyses.charts import Chart, Series
from workbench.analyses.registry import all_analyses


def test_the_form_is_checked_as_it_is_typed(pinned, start):
    terminal = start()
    terminal.press("3", "enter", "enter", "enter", "down", "1", "2")
    terminal.see("--hops must be at most 9, not 12.")
    terminal.press("ctrl+r")
    assert not terminal.app.jobs and "Not run. --hops" in terminal.text
    terminal.press("backspace", "down", "enter", "m", "enter", "down", "down", "down", "enter")
    terminal.see("--weighted needs --rule any.")
    terminal.press("enter", "ctrl+y")
    assert terminal.app.clipboard == "workbench reach --network ring --hops 1 --rule most"


def test_a_rerun_spells_a_switch_as_the_form_does(pinned, start):
    with pinned.database.write() as session:
        session.execute("""UPDATE store.runs SET parameters = '{"weighted": true}' WHERE run_id = 3""")
    terminal = start()
    terminal.press("4", "r")
    assert terminal.app.panes["Analyses"].form.texts == {"weighted": "yes"}


def test_every_declared_analysis_has_a_form_with_choices_from_the_file(ring, start):
    terminal = start()
    for analysis in all_analyses():
        terminal.open("Analyses", analysis.command)
        form = terminal.app.panes["Analyses"].form
        assert {field.parameter for field in form.fields[:-1]} == set(analysis.parameters)
        assert all("ring" in field.offered for field in form.fields if field.parameter.name == "network")
    assert not terminal.notices


def test_run_rerun_compare_and_report(ring, start):
    terminal = start()
    terminal.open("Analyses", "network")
    terminal.press("up", *"first", "ctrl+y", "ctrl+r")
    terminal.see("#1 network", "30 people")
    ring(*shlex.split(terminal.app.clipboard)[1:])
    from_form, from_shell = ring.query("SELECT parameters, label, verdict FROM runs")
    assert from_form == from_shell and from_form["label"] == "first"
    terminal.wait(lambda: "2" in terminal.app.panes["Results"].entries)

    # On a heading, as anywhere in a form, a stray digit or q leaves neither the form nor the program.
    terminal.burst("r", "down", "5", "q", "enter", "down", "5", "ctrl+r")
    terminal.see("#3 network")
    terminal.press("d", "enter")
    terminal.see("run 2 against run 3", "--pivots (default) → 5")
    assert ("pivots", None, "5") in [row[1:4] for row in terminal.rows]
    terminal.press("R")
    terminal.answer("both.md")
    report = (ring.folder / "both.md").read_text()
    assert from_form["verdict"][:18] in report and "run 2 against run 3" in report and "pivots" in report


def test_a_cancelled_or_failed_run_stores_nothing(ring, start):
    terminal = start()
    terminal.open("Analyses", "network")
    terminal.press(*"nowhere")
    terminal.see("There is no suggested --network 'nowhere'")
    terminal.press("ctrl+r")
    terminal.see("There is no network 'nowhere'")
    terminal.press("ctrl+u")
    # The run cannot end by itself while the file is held.
    with ring.database.write():
        terminal.send("ctrl+r")
        terminal.see("Waiting for workbench.duckdb")
        terminal.press("ctrl+c")
    assert not terminal.app.jobs and not ring.query("FROM runs")


def test_seeding_recomputes_and_reuses_runs(ring, start):
    study = ("--thresholds", ring.query("SELECT study FROM thresholds")[0]["study"])
    ring("seed", *study, "--assign", "id", "--product", "bike", "--policy", "degree,random", "--cost", "unit")
    ring.load("thresholds", "another", "person_id,product,threshold\n1,kayak,0.5\n")
    terminal = start()
    terminal.press("5", "enter")
    terminal.see(ring.query("FROM runs")[0]["verdict"][:40])
    assert {round(each.adopters, 9) for each in terminal.app.panes["Seeding"].entries.values()} == {30}
    policy = terminal.app.panes["Seeding"].comparison.standings[0].policy
    stored = ring.query(f"SELECT person_id FROM latest.seed_people WHERE policy = '{policy}'")
    assert [row[0] for row in terminal.rows] == [row["person_id"] for row in stored]

    # Nobody adopts a boat unless seeded.
    terminal.send("o")
    terminal.see("--product", "boat")
    assert "kayak" not in terminal.text
    terminal.send(*"boat", "enter", "%", "ctrl+u", *"0.2")
    terminal.press("enter")
    terminal.see("product boat", "seed share 20%")
    assert {round(each.adopters, 9) for each in terminal.app.panes["Seeding"].entries.values()} == {6}
    terminal.press("c", *"degree", "enter")
    terminal.see("degree cost")

    count = len(ring.query("FROM runs"))
    terminal.press("c", *"unit", "enter")
    terminal.see("unit cost")
    assert len(ring.query("FROM runs")) == count


def test_awkward_charts_are_drawn(pinned, start):
    name = "[/b]\x1b[2J"
    charts = [
        Chart(name, kind, name, name, (Series(name, x, y),), baseline, name, log_x=is_log, log_y=is_log).to_json()
        for kind in ("line", "scatter", "bar")
        for x, y, baseline, is_log in (
            ([], [], 1, False),
            ([1], [1e12], None, False),
            ([0, 1, None], [None, -1, 2], 0, True),
            ([name, "b"], [-3, 0], None, False),
        )
    ]
    with pinned.database.write() as session:
        session.execute("UPDATE store.runs SET charts = ?, label = ?, verdict = ?", [json.dumps(charts), name, name])
    terminal = start()
    terminal.press("4")
    for number in range(1, len(charts) + 1):
        terminal.see(f"{number} of {len(charts)}", r"[/b]\x1b[2J")
        assert "\x1b" not in terminal.text
        terminal.press("c")


def test_what_runs_only_in_some_forms_is_not_called_ready(shell, start):
    shell.load("edges", "pals", "source_id,target_id\na,b\nb,c\nc,d\nd,e\n")
    assert "thresholds" in shell.fails("seed", "--assign", "id")
    assert "analysis,seed,partly ready" in shell("status").out
    assert "analysis,market,partly ready" in shell("status").out
    terminal = start()
    terminal.see("◐ seed", "◐ market")
    terminal.open("Analyses", "seed")
    terminal.see("--diffusion-run", "--model cascade", "Only ")
    shell.load("thresholds", "study", "person_id,product,threshold\na,bike,0.5\n")
    terminal.see("● seed")
    assert "analysis,seed,ready" in shell("status").out


def test_a_form_folds_the_rest_and_hides_what_does_not_count(pinned, start):
    terminal = start((80, 24))
    terminal.burst("3", "enter")
    terminal.see("▸ Fine-tuning", "decay")
    assert "needed" not in terminal.text and "0.5" not in terminal.text
    terminal.burst(*terminal.way_to("rule"), *"most", "down", *"0.75", "ctrl+y")
    assert terminal.app.clipboard == "workbench reach --rule most --needed 0.75"
    terminal.burst("up", "ctrl+u", *["down"] * 3, "enter", "down", "1", "up", "enter", "ctrl+y")
    assert terminal.app.clipboard == "workbench reach --decay 1"
    # A value that was set stays in sight when its group is folded.
    terminal.see("▸ Fine-tuning", "  decay              1")


def test_the_overview_shows_the_track_record(ring, start):
    ring.load(
        "outcomes",
        "sales",
        "period,value\n" + "".join(f"{2015 + n // 12}-{n % 12 + 1:02}-01,{50 + n + n % 5}\n" for n in range(72)),
    )
    ring("forecast", "series")
    ring.load("outcomes", "later", "period,value\n2021-01-01,130\n", "--name", "sales")
    terminal = start((80, 24))
    [record] = ring.query("SELECT abs(promised - delivered) AS missed FROM track_record")
    terminal.see("Track record", f"1 earlier forecast of sales missed by {record['missed']:.3g}")
    terminal.burst("shift+tab", "enter")
    terminal.see("track_record", "1 of 1 row")
