"""The SQL editor."""

import stat

ENDLESS = "SELECT count(*) FROM range(10000000000000) WHERE hash(range) = 1"


def test_completion_history_and_saving_a_view(ring, start):
    terminal = start()
    terminal.press("6")
    terminal.write("SELECT 1;\nFROM buy")
    terminal.press("tab")
    terminal.write(" SELECT max(vis")
    terminal.press("tab")
    terminal.write(") AS most")
    terminal.press("ctrl+r", "escape")
    assert terminal.rows == [("34",)]

    terminal.press("ctrl+t")
    terminal.answer("keenest")
    assert ring.query("FROM keenest") == [{"most": 34}]

    terminal.query("SELECT 2")
    terminal.press("ctrl+o", "enter")
    assert terminal.app.focused.text == "FROM buyers SELECT max(visits) AS most"
    assert stat.S_IMODE((ring.folder / "workbench.duckdb.history").stat().st_mode) == 0o600


def test_it_cannot_write_or_reach_other_files(ring, start):
    (ring.folder / "secret.csv").write_text("word\nswordfish\n")
    terminal = start()
    for sql, refusal in (
        ("FROM 'secret.csv'", "cannot reach other files"),
        ("DROP VIEW buyers", "reading only"),
        ("COPY (SELECT 1) TO 'made.csv'", "cannot reach other files"),
        ("SET enable_external_access = true", "Settings are fixed"),
    ):
        terminal.query(sql)
        terminal.see(refusal)
    terminal.query("FROM buyers")
    terminal.press("f")
    terminal.answer("true); COPY (SELECT 1) TO 'made.csv'; SELECT (1")
    terminal.see("cannot reach other files")
    assert not (ring.folder / "made.csv").exists()
    assert len(ring.query("FROM buyers")) == 30


def test_other_panes_work_during_a_query_that_can_then_be_cancelled(ring, start):
    (ring.folder / "pals.csv").write_text("source_id,target_id\na,b\n")
    terminal = start()
    terminal.open("SQL", ENDLESS)
    terminal.send("ctrl+r", "escape", "2")
    terminal.see("1 of 30 rows")
    terminal.send("6", "ctrl+c")
    terminal.see("Cancelled.")
    terminal.settle()
    assert ring.process("import", "edges", ring.folder / "pals.csv", "--wait", "0").returncode == 0


def test_the_list_offers_keywords_functions_and_macros_and_the_catalogue_inserts_names(ring, start):
    terminal = start((140, 40))
    terminal.burst("6", *"SEL", "tab", *" regexp_ex")
    terminal.see("regexp_extract ", "regexp_extract_all", "Catalogue")
    terminal.burst("down", "enter", *"city, 'peo", "tab", *"') fr", "tab", *" mutual_calls_b")
    terminal.see("table macro")
    # Enter takes a word only after a move in the list.
    terminal.burst("enter", "ctrl+g", "right", "down", "enter")
    editor = terminal.app.focused
    assert editor.text == "SELECT regexp_extract_all(city, 'peo') from mutual_calls_b\nperson_id"


def test_explain_shows_the_plan_and_changes_nothing(ring, start):
    terminal = start((80, 24))
    terminal.query("explain analyze SELECT count(*) FROM range(77)")
    terminal.see("Plan", "Total Time")
    terminal.query("EXPLAIN ANALYZE CREATE TEMP TABLE people AS SELECT 1")
    terminal.see("reading only")
    terminal.open("SQL", ENDLESS)
    terminal.press("ctrl+l")
    terminal.see("Aggregate")


def test_a_draft_comes_back_unless_it_names_someone_who_was_erased(ring, start):
    draft = ring.folder / "workbench.duckdb.draft"
    first = start()
    first.burst("6", *"FROM people WHERE person_id = 'p07", "ctrl+q")
    first.close()
    assert stat.S_IMODE(draft.stat().st_mode) == 0o600
    second = start()
    second.burst("6", "'", "ctrl+r", "escape")
    assert [row[0] for row in second.rows] == ["p07"]
    second.close()
    ring("forget", "p07")
    assert not [file for file in ring.folder.glob("*.duckdb.*") if b"p07" in file.read_bytes()]
