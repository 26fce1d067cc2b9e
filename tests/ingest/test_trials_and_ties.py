"""Ties with dates, thresholds with errors, and the arms of trials."""

from datetime import date, datetime

import pytest

import workbench

TIES = (
    "source,target,weight,formed_at\na,b,1,2024-01-05\na,b,4,2024-06-01\nb,c,1,\nc,b,1,2024-07-01\nc,d,2,2024-06-01\n"
)


def test_a_tie_is_as_old_as_its_oldest_edge(load):
    load("edges", TIES)
    ties = load.rows("SELECT contact_id, weight, formed_at FROM contacts WHERE person_id = 'b' ORDER BY ALL")
    assert ties == [("a", 5, datetime(2024, 1, 5)), ("c", 1, None)]


def test_later_ties_their_weights_and_their_people_are_hidden_as_of_a_day(load, shell):
    load("edges", TIES)
    load("edges", "source,target\nx,y\n", "--name", "other")
    file, day = workbench.open(shell.path), date(2024, 6, 1)
    ties = file.query("SELECT person_id || contact_id, weight FROM contacts ORDER BY ALL", as_of=day).rows()
    assert ties == [("ab", 1), ("ba", 1), ("bc", 1), ("cb", 1), ("xy", 1), ("yx", 1)]
    for view in ("people", "members"):
        assert "".join(file.query(f"SELECT person_id FROM {view} ORDER BY ALL", as_of=day)["person_id"]) == "abcxy"


def test_a_thresholds_error_comes_as_such_or_as_an_interval(load):
    load("thresholds", "person,threshold,error,lower,upper\na,0.5,0.2,,\nb,0.5,,0.304,0.696\nc,0.5,,,\n")
    assert load.column("SELECT error FROM thresholds ORDER BY person_id") == [0.2, pytest.approx(0.1, abs=1e-5), None]
    assert "both" in load.fails("thresholds", "person,threshold,lower\nd,0.5,0.1\n")
    assert "negative" in load.fails("thresholds", "person,threshold,error\nd,0.5,-1\n")


def test_assignments_are_named_by_their_file_and_can_be_undone(load, shell):
    load("assignments", "person,arm,block,start\na,control,v1,2024-03-01\nb,mail,v1,2024-03-01\n", name="spring.csv")
    assert load.rows("FROM assignments ORDER BY ALL") == [
        ("spring", person, arm, None, "v1", None, datetime(2024, 3, 1))
        for person, arm in (("a", "control"), ("b", "mail"))
    ]
    assert "already" in load.fails("assignments", "person,arm\na,mail\n", "--name", "spring")
    shell("imports", "undo", 1)
    assert load.rows("FROM assignments") == []


def test_a_person_in_two_arms_is_in_neither(load):
    twice = "person,arm\na,control\nb,mail\na,mail\n"
    assert "'a' is in two arms" in load.fails("assignments", twice)
    load("assignments", twice, "--skip-bad")
    assert load.column("SELECT person_id FROM assignments") == ["b"]
