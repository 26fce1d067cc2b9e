"""What only saves time must change no result."""

from itertools import product

import duckdb
import pytest

from workbench.ingest import limits
from workbench.ingest.table import Table
from workbench.ingest.values.numbers import PLAIN, plain_number
from workbench.ingest.writers import keys


@pytest.mark.parametrize("type_", ["DOUBLE", "DECIMAL(18, 4)"])
def test_no_number_is_cast_that_the_pattern_would_refuse(type_):
    texts = "|".join(map("".join, product(["", *"01.eE+-_ x,f"], repeat=4)))
    quick = f"try_cast({plain_number('text', Table((), ''))} AS {type_})"
    slow = f"try_cast(CASE WHEN regexp_full_match(text, '{PLAIN}') THEN text END AS {type_})"
    rows = f"SELECT trim(unnest(split('{texts}', '|'))) AS text"
    assert duckdb.sql(f"SELECT text FROM ({rows}) WHERE {quick} IS DISTINCT FROM {slow}").fetchall() == []


def test_a_garbled_time_of_the_usual_length_is_a_bad_row(load):
    assert "line 2" in load.fails("transactions", "person,item,time\na,x,2024-01-02 03:0 :05\n")


def test_ids_whose_hashes_collide_stay_apart(load, monkeypatch):
    monkeypatch.setattr(keys, "_HASH", "length")
    load("transactions", "person,item,time\na,x,2024-01-01\nb,y,2024-01-02\n")
    assert load.column("SELECT person_id || item_id FROM transactions ORDER BY 1") == ["ax", "by"]


def test_a_file_that_is_read_in_place_is_left_alone_and_is_the_same_as_its_windows_copy(load):
    load("edges", "a b\nb c\n", "--name", "n", name="unix.txt")
    assert (load.shell.folder / "unix.txt").read_text() == "a b\nb c\n"
    assert "same content" in load("edges", "\ufeffa b\r\nb c\r\n", "--name", "n", name="windows.txt")


def test_half_a_character_at_the_end_of_a_block_is_refused(load, monkeypatch):
    monkeypatch.setattr(limits, "LINE_CHARACTERS", 20)
    assert "--encoding" in load.fails("people", b"person\nab\xc3\nabcdefgh\n\xa9\n")
