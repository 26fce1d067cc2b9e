"""The network view and what-if, with keys sent in bursts."""

import os
import threading
import time
from functools import partial

import networkx as nx
import pytest

from workbench.browse import network_places
from workbench.browse.shared_connection import CancelledError
from workbench.browse.worker import Worker, WorkerTask
from workbench.tui.network import explorer

SMALL = (80, 24)


def pane(terminal):
    return terminal.app.panes["Network"]


def said(terminal):
    """The screen as one line, so that a sentence can be found wherever it wraps."""
    return " ".join(terminal.text.split())


def cascade(graph, seeds, share):
    """Each adopter's step under one threshold."""
    steps, step = dict.fromkeys(seeds, 0), 0
    while new := [n for n in graph if n not in steps and sum(m in steps for m in graph[n]) >= share * len(graph[n])]:
        step += 1
        steps |= dict.fromkeys(new, step)
    return steps


@pytest.fixture
def villages(shell):
    """Cliques of 9, 7 and 5 in a row. Each month, one more person in each buys."""
    cliques = [[f"{name}{n}" for n in range(size)] for name, size in (("a", 9), ("b", 7), ("[/c]", 5))]
    edges = [edge for clique in cliques for edge in nx.complete_graph(clique).edges] + [("a0", "b0"), ("b1", "[/c]0")]
    shell.load("edges", "valley", "\n".join(["source,target", *map(",".join, edges)]))
    people = [(person, n) for clique in cliques for n, person in enumerate(clique)]
    shell.load("people", "people", "\n".join(["person_id,years", *(f"{person},{20 + 3 * n}" for person, n in people)]))
    bought = [f"{person},stove,2024-{n + 1:02}-{n + 3:02}" for person, n in people if n < 4]
    shell.load("transactions", "sales", "\n".join(["person_id,item_id,occurred_at", *bought]))
    return shell


@pytest.mark.real_data
def test_making_a_plan_for_a_school_and_seeing_why_it_works(shell, shared, start):
    file = shared / "data" / "networks" / "schools" / "school_37.csv"
    shell("import", "edges", file)
    graph = nx.parse_edgelist(file.read_text().split()[1:], delimiter=",")
    shell.load(
        "thresholds", "survey", "\n".join(["person_id,product,threshold,error", *(f"{n},app,0.4,0" for n in graph)])
    )
    terminal = start(SMALL)
    terminal.burst("7", "w")
    terminal.see("There is no plan")
    to_assign, to_count = terminal.way_to("assign"), terminal.way_to("count")
    terminal.burst(*to_assign, *"id", *to_count[len(to_assign) :], "4", "ctrl+r")
    terminal.see("#1 seed")

    terminal.burst("5", "w")
    seeds = [row["person_id"] for row in shell.query("FROM latest.seed_plan WHERE role = 'seed' ORDER BY rank")]
    steps = cascade(graph, seeds, 0.4)
    terminal.see(f"4 seeds: {len(steps)} adopters", f"step {max(steps.values())}: {len(steps)} of {len(graph)}")
    lost = [len(steps) - len(cascade(graph, set(seeds) - {seed}, 0.4)) for seed in seeds]
    assert [(row[0], float(row[-1])) for row in pane(terminal).seed_list.rows] == list(zip(seeds, lost, strict=True))

    # Why it works: the first seed's contacts, with what each needs and when they adopt.
    terminal.burst("enter", "j")
    rows = pane(terminal).nodes.rows
    assert {row[0]: row[-1] for row in rows} == {n: str(steps.get(n, "–")) for n in (seeds[0], *graph[seeds[0]])}
    assert {row[1] for row in rows} == {"0.40"}
    follower = next(row[0] for row in rows if steps.get(row[0]))
    terminal.burst("/", *follower, "enter")
    earlier, contacts = sum(steps.get(n, 999) < steps[follower] for n in graph[follower]), len(graph[follower])
    assert f"{follower} adopts at step {steps[follower]}, after {earlier} of {contacts} contact" in said(terminal)

    # Seed them in place of the second seed, drop the first, and think better of dropping the third.
    terminal.burst("x", "down", "enter", "w", "g", "d", "j", "d", "u")
    kept = [follower, *seeds[2:]]
    terminal.see(f"3 seeds: {len(cascade(graph, kept, 0.4))} adopters", "against plan #1")
    terminal.burst("q")
    terminal.see("are not stored")
    terminal.burst("escape", "W", *"no plan", "enter")
    terminal.see("Drop them?")
    terminal.burst("n", "G", "P", "f", "s")
    terminal.see("Stored as run 2")
    assert not pane(terminal).unsaved
    saved = {row["person_id"] for row in shell.query("FROM latest.seed_plan WHERE role = 'seed'")}
    assert {follower, seeds[3]} <= saved and not saved & set(seeds[:2])
    [summary] = shell.query("FROM latest.seed_summary")
    assert summary["adopters"] == len(cascade(graph, saved, 0.4))
    terminal.see(f"4 seeds: {summary['adopters']:.0f} adopters")


def test_zooming_colouring_and_playing_real_adoption(villages, start, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    monkeypatch.setattr(explorer, "FRAME_SECONDS", 0.01)
    terminal = start(SMALL)
    terminal.burst("7")
    terminal.see("Community 1 has 9 people. Most ties out go to 2 (1).", "[1]")
    terminal.burst("c", *"years", "enter", "tab")
    assert pane(terminal).nodes.rows == [("1", "9", "32"), ("2", "7", "29"), ("3", "5", "26")]
    terminal.burst("c", *"stove", "enter", ",", ",", "G", "enter")
    terminal.see("valley › community 3 · stove", "2024-02: 2 of 5 (+1)", "● [/c]0", "◆ [/c]1", "○ [/c]2")
    terminal.burst("enter")
    assert "[/c]0 adopted in 2024-01, after 0 of 5 contacts" in said(terminal)
    terminal.burst("escape", "escape", "space")
    terminal.see("2024-04: 12 of 21 (+3)", "space Play")

    # Another program's import shows by itself, in the same colours.
    villages.load("edges", "more", "source,target\nnew1,new2", "--name", "valley")
    terminal.see("2024-04: 12 of 23")


def test_a_large_network_waits_for_its_communities_and_zooms_through_parts(villages, start, monkeypatch):
    monkeypatch.setattr(network_places, "MOST_PEOPLE_TO_GROUP", 20)
    monkeypatch.setattr(network_places, "MOST_PEOPLE", 6)
    terminal = start(SMALL)
    terminal.burst("7")
    terminal.see("valley has 21 people, whose communities are not known yet")
    villages("network")
    terminal.see("Community 1 has 9 people. Most ties out go to 2 (1).")
    terminal.burst("c", *"score: degree", "enter", "enter")
    terminal.see("degree: 9.")
    terminal.see("the 6 best connected of 9", "a0 is in community 1, with 9 contacts")
    terminal.burst("/", *"nobody", "enter")
    terminal.see("'nobody' is not in the network valley")


def test_the_seeding_pane_lists_a_plan_in_order_of_use(shell, start):
    sizes = {"a": 3, "b": 9, "c": 5, "d": 7}
    shell.load("edges", "stars", "\n".join(["source,target", *(f"{a},{a}{n}" for a in sizes for n in range(sizes[a]))]))
    # The table of every policy's seeds has them as they were found, which need not be the order of use.
    shell("seed", "--threshold", 1, "--count", 4, "--policy", "top_degree")
    with shell.database.write() as session:
        session.execute("CREATE OR REPLACE TABLE results.seed_people AS FROM results.seed_people ORDER BY person_id")
    terminal = start()
    terminal.burst("5", "enter")
    assert [row[0] for row in terminal.rows] == ["b", "d", "c", "a"]


def test_a_worker_keeps_its_child_until_a_call_is_cancelled():
    worker = Worker()
    first = WorkerTask(worker).call(os.getpid)
    assert WorkerTask(worker).call(os.getpid) == first != os.getpid()
    task = WorkerTask(worker)

    def cancel_once_it_runs():
        while worker._in_hand is not task:
            time.sleep(0.001)
        task.cancel()

    threading.Thread(target=cancel_once_it_runs).start()
    with pytest.raises(CancelledError):
        task.call(partial(time.sleep, 600))
    second = WorkerTask(worker).call(os.getpid)
    worker.stop()
    for child in (first, second):
        with pytest.raises(ProcessLookupError):
            os.kill(child, 0)
