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
    terminal.press("ctrl+o", "down", "enter")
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
