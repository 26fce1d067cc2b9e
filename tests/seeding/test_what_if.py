"""A changed plan's figures are those of the run that stores it, and the search never sees the runs that score it."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

from tests.seeding.test_plans import load, stars
from workbench.analyses.registry import find_analysis
from workbench.analyses.seed.trial import Trial
from workbench.api.analysis import run_analysis
from workbench.browse import what_if
from workbench.browse.network_captions import caption
from workbench.browse.network_colours import cascade_of
from workbench.browse.network_places import NetworkMap
from workbench.browse.network_scene import Scene
from workbench.browse.plans import plans_on
from workbench.errors import DataError

FEW = ("--policy", "top_degree,optimised", "--draws", 30)


def study_of(shell, network="net"):
    return what_if.Study(shell.database, plans_on(shell.database, network)[0], shell.path)


def figures(shell):
    [row] = shell.query("FROM latest.seed_summary")
    return row["adopters"], row["lower"], row["upper"]


@pytest.mark.parametrize(
    "options",
    [
        ("--assign", "id", "--seed-share", 0.1, "--network", "net", "--accept", 0.7),
        ("--assign", "id", "--budget", 8, "--cost", "degree", "--base-cost", 0.1, "--network", "net"),
        ("--model", "cascade", "--pool", "--count", 4, "--least", 2, "--most", 2),
    ],
)
def test_figures_equal_those_of_the_stored_runs(shell, options):
    edges = [*nx.connected_watts_strogatz_graph(60, 4, 0.2, seed=1).edges]
    load(shell, edges, thresholds=np.random.default_rng(1).uniform(0, 0.7, 45))
    load(shell, stars(5, 4), name="other")
    shell("seed", *options, *FEW)
    study = study_of(shell)
    assert what_if.score(study, study.plan.seeds).adopters.numbers == figures(shell)
    listed = shell.query("SELECT person_id, loss FROM latest.seed_plan WHERE role = 'seed'")
    assert what_if.worth(study, study.plan.seeds) == {row["person_id"]: row["loss"] for row in listed}

    added = [person for person in ("7", "21", "40", "55") if person not in study.plan.seeds]
    changed = what_if.score(study, (*study.plan.seeds[1:], *added))
    run_analysis(shell.database, find_analysis("seed"), changed.values)
    assert changed.adopters.numbers == figures(shell)
    assert sorted(study_of(shell).plan.seeds) == sorted(changed.seeds)
    assert bool(changed.excess) == ("--seed-share" not in options)


def test_the_search_keeps_pins_avoids_the_dropped_and_never_sees_the_scoring_runs(shell, monkeypatch):
    load(shell, stars(9, 8, 7, 6, 2))
    shell("seed", "--threshold", 1, "--count", 3, "--accept", 0.9, *FEW)
    study = study_of(shell)
    what_if.score(study, study.plan.seeds)
    monkeypatch.setattr(what_if._what_if(study), "runs", None)
    monkeypatch.delattr(Trial, "plan_run")
    draft = study.plan.draft.adding("hub4", in_place_of="hub0")
    assert what_if.best_addition(study, draft) == "hub3"
    assert set(what_if.filled(study, draft.without("hub1")).seeds) == {"hub4", "hub2", "hub3"}
    assert set(what_if.filled(study, replace(draft, pinned=frozenset())).seeds) == {"hub1", "hub2", "hub3"}


def test_an_earlier_adopter_is_pictured_as_one_and_cannot_be_a_seed(shell):
    load(shell, stars(3, 2))
    view = shell.folder / "done.sql"
    view.write_text("SELECT 'hub0' AS person_id")
    shell("views", "add", view)
    shell("seed", "--threshold", 1, "--count", 1, "--adopted", "done", *FEW[:2])
    network = NetworkMap(shell.database, "net")
    cascade = cascade_of(what_if.score(study_of(shell), ("hub1",)), network)
    scene = Scene(network, network.around(int(network.find(("0-0",))[0])), cascade, 1, cascade.seeds)
    assert what_if.score(study_of(shell), ("hub1",)).total == "adds 3 adopters"
    assert scene.table[1] == [("0-0", "1.00", "1/1", "1"), ("hub0", "1.00", "3/3", "before")]
    assert caption(scene, 0)[0] == "0-0 adopts at step 1, after 1 of 1 contact (hub0)."
    assert Scene(network, network.top, cascade, 1, cascade.seeds).progress == "step 1: 6 of 7 (+5)"
    with pytest.raises(DataError, match="'hub0' has adopted already"):
        what_if.score(study_of(shell), ("hub0",))
