"""The grid, through its keys."""

import csv
from collections import Counter

from rich.cells import cell_len

BUYS = [(f"p{n % 30 + 1:02}", f"i{n % 7}", n * n % 97 + 0.5) for n in range(1000)]


def test_sort_filter_search_and_export(ring, start):
    terminal = start()
    terminal.open("Data", "transactions")
    terminal.see("1 of 1,000 rows")
    terminal.press("l", "l", "l", "s", "s")
    assert [float(row[3]) for row in terminal.rows] == sorted((amount for *_, amount in BUYS), reverse=True)[:400]

    terminal.press("f")
    terminal.write("> oops")
    terminal.press("enter")
    terminal.see('"oops"')
    terminal.answer("amount > 50 -- dear")
    terminal.press("/")
    terminal.answer("I3")
    kept = [buy for buy in BUYS if buy[2] > 50 and buy[1] == "i3"]
    terminal.see(f"of {len(kept)} rows")
    terminal.press("0", "=")
    kept = [buy for buy in kept if buy[0] == terminal.rows[0][0]]
    assert Counter((row[0], row[1], float(row[3])) for row in terminal.rows) == Counter(kept)

    (ring.folder / "out.csv").write_text("mine")
    terminal.press("e")
    terminal.answer("out.csv")
    terminal.press("n")
    assert (ring.folder / "out.csv").read_text() == "mine"
    terminal.press("e")
    terminal.answer("out.csv")
    terminal.press("y")
    assert [tuple(row) for row in csv.reader((ring.folder / "out.csv").read_text().splitlines())][1:] == terminal.rows

    terminal.press("u", "J")
    terminal.answer("901")
    terminal.see("901 of 1,000 rows")
    terminal.press("Y")
    assert terminal.app.clipboard.split("\t")[:2] == list(BUYS[900][:2])


def test_a_long_result_opens_on_its_head_and_can_be_read_to_the_end(ring, start):
    terminal = start()
    terminal.query("SELECT range AS n FROM range(250000)")
    terminal.see("1 of 100,000+ rows")
    terminal.press("G")
    terminal.see("250,000 of 250,000 rows", "249999")


def test_named_query_takes_parameters(pinned, start):
    terminal = start()
    terminal.open("Data", "query oldest")
    ages = sorted((20 + n * 7 % 41 for n in range(30)), reverse=True)
    assert [int(row[1]) for row in terminal.rows] == ages[:3]
    terminal.press("a")
    terminal.answer("5")
    assert [int(row[1]) for row in terminal.rows] == ages[:5]


def test_profiles_lead_from_a_person_to_an_item(pinned, start):
    terminal = start()
    terminal.open("Data", "buyers")
    terminal.press("down", "p")
    terminal.see("Person p02", "age 27", "city Zug")
    assert [row[:4] for row in terminal.rows if row[1] == "reach_people"] == [
        ("3", "reach_people", "reached", "4"),
        ("2", "reach_people", "reached", "3"),
    ]
    terminal.press("t")
    assert [row[1] for row in terminal.rows] == ["p01", "p03", "p05", "p29"]
    terminal.press("t")
    item = terminal.rows[0][0]
    assert {row[0] for row in terminal.rows} == {item for person, item, _ in BUYS if person == "p02"}
    terminal.press("p")
    terminal.see(f"Item {item}")
    assert {row[0] for row in terminal.rows} == {person for person, bought, _ in BUYS if bought == item}


def test_awkward_text_shows_as_text(ring, start):
    terminal = start((80, 24))
    for value, shown in (
        ("'a[/b]c[@click=quit]'", "a[/b]c[@click=quit]"),
        ("chr(27) || '[2J' || chr(7) || chr(155) || chr(8238)", r"\x1b[2J\x07\x9b\u202e"),
        ("'漢字🙂' || chr(10) || 'two'", r"漢字🙂\ntwo"),
        ("repeat('long ', 200000)", "long long long"),
    ):
        terminal.query(f'SELECT {value} AS person_id, 7 AS "[/b]\x1b[31m", NULL AS nothing')
        for keys in ((), ("enter",), ("escape", "i"), ("escape", "p")):
            terminal.press(*keys)
            terminal.see(shown if keys != ("escape", "i") else shown[:12])
            assert "".join(strip.text for strip in terminal.strips).isprintable()
            assert {cell_len(strip.text) for strip in terminal.strips} == {80}
        terminal.press("escape", "=")
        assert len(terminal.rows) == 1 and terminal.app.focused.arrangement.filter
