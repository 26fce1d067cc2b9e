"""From files to an answer, with keys sent in bursts."""

import random
import shlex
import shutil

import pytest

from workbench.api.import_proposals import fitting_kind
from workbench.tui.importing import form


def invent_villages(folder):
    """Files of the shape of Korea's: women who name others in their village, and take up a method year by year."""
    draw = random.Random(1)
    people = [1000 * village + number for village in range(1, 11) for number in range(40)]
    named = {each: draw.sample([other for other in people if other // 1000 == each // 1000], 4) for each in people}
    years = {}
    for year in range(1964, 1974):
        chances = {each: 0.03 + 0.1 * sum(other in years for other in named[each]) for each in people}
        years |= {each: year for each in people if each not in years and draw.random() < chances[each]}
    files = {
        "people": ["person,village,age", *(f"{each},{each // 1000},{draw.randint(20, 45)}" for each in people)],
        "edges": ["source,target", *(f"{each},{other}" for each in people for other in named[each] if other != each)],
        "adoptions": ["person,item,time", *(f"{each},family_planning,{year}-07-01" for each, year in years.items())],
    }
    for name, lines in files.items():
        (folder / f"{name}.csv").write_text("\n".join(lines) + "\n")


@pytest.mark.parametrize(
    ("source", "answer"), [("invented", "helps"), pytest.param("korea", "not_shown", marks=pytest.mark.real_data)]
)
def test_from_three_files_to_an_answer(shell, start, shared, source, answer):
    if source == "korea":
        for file in (shared / "data" / "korea").iterdir():
            shutil.copy(file, shell.folder)
    else:
        invent_villages(shell.folder)
    lines = {file.stem: len(file.read_text().splitlines()) - 1 for file in shell.folder.glob("*.csv")}
    terminal = start((80, 24))
    terminal.see("$ workbench import transactions adoptions.csv", f"{lines['adoptions']} rows passed every check")
    assert not shell.path.exists()

    terminal.burst("ctrl+r", "down", "enter", *["down"] * 4, "enter", "ctrl+r", "down", "ctrl+r")
    terminal.see("✓ adoptions.csv", "✓ edges.csv", "✓ people.csv")
    terminal.burst("ctrl+p", *"Run diffusion", "enter")
    terminal.burst("enter", "enter")
    terminal.burst(*terminal.way_to("traits"), *"age", "ctrl+y", "ctrl+r")
    terminal.see("#1 diffusion", "family_planning", "1 of 3 rows")
    assert terminal.app.clipboard == "workbench diffusion --item family_planning --traits age"
    assert shell.query(
        """SELECT (SELECT count(village) FROM people) AS people, (SELECT count(*) FROM adoptions) AS adoptions,
            (SELECT is_directed FROM networks) AS is_directed,
            (SELECT conclusion FROM findings WHERE is_headline) AS says"""
    ) == [{"people": lines["people"], "adoptions": lines["adoptions"], "is_directed": True, "says": answer}]


def test_stops_are_mended_by_a_key_and_the_shell_command_does_the_same(shell, start):
    file = shell.folder / "-[b]sales's.csv"
    file.write_bytes("who,sku,date\nZoé,x,01/02/2024\nbob,y,03/04/2024\n".encode("cp1252"))
    terminal = start((80, 24), file=file)
    terminal.see("[b]sales's.csv", "Not ready")
    terminal.burst("ctrl+f", *"West", "enter")
    terminal.see("Zoé", "Choose its kind")
    terminal.burst("ctrl+f", *"trans", "enter")
    terminal.see("ctrl+f Choose the column for person_id")
    terminal.burst("ctrl+f", *"who", "enter", "ctrl+f", *"day", "enter", "ctrl+y")
    terminal.see("2 rows passed every check", "who → person_id")
    assert not shell.path.exists()
    shell(*shlex.split(terminal.app.clipboard)[1:])
    stored = "SELECT person_id, occurred_at::DATE::VARCHAR AS day FROM transactions ORDER BY day"
    rows = [{"person_id": "Zoé", "day": "2024-02-01"}, {"person_id": "bob", "day": "2024-04-03"}]
    assert shell.query(stored) == rows

    # Only the import itself can see what is stored.
    file.write_bytes(file.read_bytes() + b"cy,y,25/04/2024\n")
    terminal.burst("ctrl+r")
    terminal.see("Not imported", "✗ ")
    terminal.burst("ctrl+f", *"Keep the stored", "enter", "ctrl+r")
    terminal.see("Imported")
    assert shell.query(stored) == [*rows, {"person_id": "cy", "day": "2024-04-25"}]


def test_a_large_file_in_another_folder_opens_only_when_asked(shell, start, monkeypatch):
    monkeypatch.setattr(form, "SMALL_BYTES", 10)
    (shell.folder / "data").mkdir()
    (shell.folder / "data" / "pals.net").write_text('*Vertices 2\n1 "ann"\n2 "bob"\n*Edges\n1 2\n')
    terminal = start((80, 24))
    terminal.see("workbench demo")
    terminal.burst("enter")
    terminal.see("This file is large")
    terminal.burst("enter")
    terminal.see("$ workbench import edges data/pals.net", "ann")
    terminal.burst("escape", "o", *"nowhere.csv", "enter")
    terminal.see("There is no file nowhere.csv.")
    assert "There is no file" in shell.fails("tui", "nowhere.csv", code=2)


@pytest.mark.parametrize(
    ("columns", "kind"),
    [
        ("Customer ID,StockCode,InvoiceDate", "transactions"),
        ("caller,callee,time", "calls"),
        ("person,arm", "assignments"),
        ("person,age", "people"),
        ("id,age", None),
        ("who,sku,date", None),
        ("a,b", None),
    ],
)
def test_a_kind_is_proposed_only_if_one_fits_best(columns, kind):
    assert fitting_kind(columns.split(",")) == kind
