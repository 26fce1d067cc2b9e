"""A small fixed file, and a way to drive the application a key at a time."""

import asyncio
import gc
import os
import sys
import time
from contextlib import ExitStack
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal
from unittest.mock import patch

import polars as pl
import pytest
from textual import events
from textual._compositor import Compositor
from textual.keys import _character_to_key, key_to_character

from tests.conftest import copy_of
from workbench.analyses import registry
from workbench.analyses.charts import Chart, Series
from workbench.analyses.declaration import Analysis, Column, Need, Table
from workbench.analyses.parameters import option
from workbench.api.database import open_database
from workbench.browse import profiles
from workbench.cli.main import main
from workbench.data.periods import When
from workbench.errors import UsageError
from workbench.querying import catalog, named_queries
from workbench.querying.views import add_view
from workbench.store.results import ensure_result_table, insert_rows
from workbench.store.runs import Run, insert_run
from workbench.store.session import RunInputs
from workbench.tui import data, typeahead
from workbench.tui.app import Workbench

PATIENCE_SECONDS = float(os.environ.get("TUI_TEST_PATIENCE", 60))
IDS = [f"p{number:02}" for number in range(1, 31)]
FILES = {
    "people": "person_id,age,city\n"
    + "".join(f"{id_},{20 + n * 7 % 41},{('Bern', 'Zug', 'Chur')[n % 3]}\n" for n, id_ in enumerate(IDS)),
    "edges": "source_id,target_id\n"
    + "".join(f"{id_},{IDS[(n + step) % 30]}\n" for n, id_ in enumerate(IDS) for step in (1, 3)),
    "transactions": "person_id,item_id,occurred_at,amount\n"
    + "".join(f"{IDS[n % 30]},i{n % 7},2024-{1 + n % 12:02}-{1 + n % 28:02},{n * n % 97}.5\n" for n in range(1000)),
    "thresholds": "person_id,product,threshold\n"
    + "".join(f"{id_},{name},{level}\n" for id_ in IDS for name, level in (("bike", 0.25), ("boat", 1.5))),
}


@dataclass(frozen=True, kw_only=True)
class ReachOptions:
    network: tuple[str, ...] = option("The networks. Default: all.", (), suggestions="SELECT network FROM networks")
    hops: int = option("How far word travels.", 2, minimum=1, maximum=9)
    rule: Literal["any", "most"] = option("How many contacts it takes.", "any")
    needed: float = option("The share that is most.", 0.6, applies={"rule": ("most",)})
    until: When | None = option("The day after the last that counts.", None)
    weighted: bool = option("Count strong ties for more.", False)
    decay: float = option("What is left after a hop.", 0.5, group="Fine-tuning")

    def __post_init__(self):
        if self.weighted and self.rule == "most":
            raise UsageError("--weighted needs --rule any.")


REACH = Analysis(
    command="reach",
    summary="Count whom each person can reach.",
    method="Word passes along ties, a hop at a time.",
    options=ReachOptions,
    needs=(Need("edges"),),
    tables=(
        Table("totals", "", (Column("group_", "VARCHAR", ""), Column("reached", "DOUBLE", "How many hear of it."))),
        Table("people", "", (Column("person_id", "VARCHAR", "", names="person"), Column("reached", "INTEGER", ""))),
    ),
    headline="totals",
    read="",
    compute="",
)
DEMAND = replace(REACH, command="demand", summary="Tell what will sell.", needs=(Need("outcomes"),), tables=())


def store_run(session, analysis, parameters, verdict, tables, charts=(), notes=()):
    run_id, name = session.bump("run_id"), analysis.name
    charts = [chart.to_json() for chart in charts]
    shown = verdict, list(notes), analysis.headline, charts
    run = Run(run_id, name, name, "ring", None, parameters, *shown, False, datetime(2025, 1, 1), 1.0, "1")
    insert_run(session, run, RunInputs())
    for table, rows in tables.items():
        ensure_result_table(session, analysis.table(table))
        insert_rows(session, analysis.table(table), run_id, pl.DataFrame(rows))


def store_reach(session, hops):
    days = ["2024-01-01", "2024-04-01", "2024-07-01", "2024-10-01"]
    lines = (Series("by ties", days, [1, 2 * hops, 3 * hops, 4 * hops]), Series("by chance", days, [1, 2, 3, 4]))
    bars = (Series("reach", ["hubs", "anyone"], [5 * hops, 4], [4 * hops, 3], [6 * hops, 5]),)
    store_run(
        session,
        REACH,
        REACH.to_json(REACH.parse({"hops": hops})),
        f"Hubs reach {5 * hops} people (95% interval {4 * hops} to {6 * hops}), against 4 for anyone picked by chance.",
        {
            "totals": {"group_": ["hubs", "anyone"], "reached": [5.0 * hops, 4.25]},
            "people": {"person_id": IDS, "reached": [hops + n % 4 for n in range(30)]},
        },
        [
            Chart("Reach over time", "line", "day", "people", lines),
            Chart("Reach", "bar", "", "people", bars, 4, "chance"),
        ],
        ["Ties that nobody reported are not counted, so everyone's true reach is at least as great as that shown."],
    )


def store_seed(session):
    policies = ["degree", "low_threshold", "random"]
    where = {"network": "ring", "product": "bike"}
    tables = {
        "policies": [
            {"cost": cost, "policy": policy, "mean_rank": rank + 1.0, "adopters": 30.0 - 9 * policies.index(policy)}
            | {"spend": 4.0 if cost == "unit" else 2.0 * 3**rank}
            for cost, order in (("unit", policies), ("degree", policies[::-1]))
            for rank, policy in enumerate(order)
        ],
        "people": [
            {**where, "policy": policy, "person_id": id_, "is_surveyed": True}
            for n, policy in enumerate(policies)
            for id_ in IDS[4 * n : 4 * n + 4]
        ],
        "curves": [
            {**where, "cost": cost, "policy": policy, "step": step, "adopters": 4 + (26 - 9 * n) * step / (5 - n)}
            for cost in ("unit", "degree")
            for n, policy in enumerate(policies)
            for step in range(6 - n)
        ],
    }
    parameters = {"product": ["bike"], "cost": ["unit", "degree"], "seed_share": 0.1, "network": []}
    store_run(session, registry.find_analysis("seed"), parameters, "Degree leads.", tables)


@pytest.fixture(scope="session")
def plain_file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ring")
    for kind, text in FILES.items():
        file = folder / ("ring.csv" if kind == "edges" else f"{kind}.csv")
        file.write_text(text)
        with pytest.raises(SystemExit) as stopped:
            main(["import", kind, str(file), "--db", str(folder / "workbench.duckdb")])
        assert not stopped.value.code
    database = open_database(folder / "workbench.duckdb")
    add_view(database, "buyers", "-- What each person spent.\n"
        "SELECT person_id, city, count(*) AS visits, sum(amount) AS spent, max(occurred_at)::DATE AS last_on\n"
        "FROM transactions JOIN people USING (person_id) GROUP BY ALL ORDER BY person_id")  # fmt: skip
    return database.path


@pytest.fixture
def ring(shell, plain_file):
    """A shell on thirty people in a ring, with the real analyses and no runs."""
    copy_of(plain_file, shell.path)
    return shell


@pytest.fixture
def pinned(ring, monkeypatch):
    """The ring with fixed runs of fixed analyses, so that screens do not change as the product grows."""
    with ring.database.write() as session:
        store_seed(session)
        store_reach(session, 2)
        store_reach(session, 3)
    # The file is still checked against the real tables.
    monkeypatch.setattr(registry, "result_tables", registry.result_tables().copy)
    monkeypatch.setattr(registry, "FOLDERS", ("reach", "demand"))
    monkeypatch.setattr(registry, "in_folder", {"reach": (REACH,), "demand": (DEMAND,)}.get)
    shown = {"edges", "people", "transactions", "latest.reach_people", "latest.reach_totals"}
    monkeypatch.setattr(
        data,
        "list_catalog",
        lambda database: [
            replace(each, comment="Built in.") if each.is_built_in else each
            for each in catalog.list_catalog(database)
            if each.name in shown or not each.is_built_in
        ],
    )
    query = ring.folder / "oldest.sql"
    query.write_text("-- The oldest.\n-- top: how many (default: 3)\nFROM people ORDER BY age DESC LIMIT $top::INT;")
    monkeypatch.setattr(named_queries, "query_files", lambda: {"oldest": query})
    profiles.id_columns.cache_clear()
    yield ring
    profiles.id_columns.cache_clear()


def _key(key):
    is_character = len(key) == 1
    return events.Key(_character_to_key(key) if is_character else key, key if is_character else key_to_character(key))


class Terminal:
    """The running application. Everything here waits on a condition."""

    def __init__(self, runner, pilot):
        self.run, self.pilot, self.app = runner.run, pilot, pilot.app

    @property
    def strips(self):
        with self.app._context():
            return self.app.screen._compositor.render_strips()

    @property
    def text(self):
        return "".join(strip.text.rstrip() + "\n" for strip in self.strips)

    @property
    def notices(self):
        return " ".join(each.message for each in self.app._notifications)

    @property
    def rows(self):
        """The first page of the grid with the focus."""
        return [row for row, _ in self.app.focused.pages[0]]

    def wait(self, condition):
        async def poll():
            deadline, pause = time.monotonic() + PATIENCE_SECONDS, 0.005
            while not condition():
                if self.app._exception:
                    raise self.app._exception
                assert time.monotonic() < deadline, self.text + self.notices
                await asyncio.sleep(pause)
                pause = min(pause * 1.5, 0.1)

        self.run(poll())

    def see(self, *texts):
        def is_shown():
            shown = self.text + self.notices
            return all(text in shown for text in texts)

        self.wait(is_shown)

    def send(self, *keys):
        """Without waiting for the work that the keys start."""
        for key in keys:
            self.app.post_message(_key(key))
            with patch.object(typeahead, "READING_SECONDS", 0):
                self._drain()

    def burst(self, *keys):
        """All at once, as over SSH. Spread text out, as in `*"north"`."""
        for key in keys:
            self.app.post_message(_key(key))
        self.settle()

    def press(self, *keys):
        for key in keys:
            self.send(key)
            self.settle()

    def way_to(self, name):
        """The keys from the first line of the open form to one of the fields that matter."""
        shown = [field.title for field in self.app.panes["Analyses"].form.fields if field.display]
        return ["down"] * shown.index(name)

    def write(self, text):
        self.app.post_message(events.Paste(text))
        self._drain()

    def answer(self, text):
        """Replace what the prompt holds."""
        self.send("ctrl+u")
        self.write(text)
        self.press("enter")

    def query(self, sql):
        """Run it in the editor, and go to the result."""
        self.run(self.app.open_entry("SQL", sql))
        self.press("ctrl+r", "escape")

    def open(self, pane, key):
        self.run(self.app.open_entry(pane, key))
        self.settle()

    def settle(self):
        while True:
            self._drain()
            if self.app._exit or all(worker.is_finished for worker in self.app.workers):
                return
            self.wait(lambda: all(worker.is_finished for worker in self.app.workers))

    def _drain(self):
        async def drain():
            quiet, deadline = 0, time.monotonic() + PATIENCE_SECONDS
            while quiet < 2 and not self.app._exit:
                assert time.monotonic() < deadline, self.text + self.notices
                await asyncio.sleep(0.003 if self.app.typeahead.pending else 0)
                if self.app.typeahead.pending:
                    continue
                await self.pilot._wait_for_screen()
                self.app.screen._on_timer_update()
                nodes = (self.app, *self.app.screen.walk_children(with_self=True))
                is_busy = self.app.typeahead.pending or any(node.message_queue_size for node in nodes)
                quiet = 0 if is_busy else quiet + 1
            if self.app._exception:
                raise self.app._exception

        self.run(drain())


@pytest.fixture
def start(shell, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    # No key may overtake the one before because the machine is slow.
    monkeypatch.setattr(typeahead, "READING_SECONDS", PATIENCE_SECONDS)
    monkeypatch.setattr(typeahead, "PATIENCE_SECONDS", PATIENCE_SECONDS)
    # Painting frames that nobody sees would take half of the time. `Terminal.text` paints the one that is looked at.
    monkeypatch.setattr(Compositor, "render_update", lambda self, *_, **__: self._dirty_regions.clear())
    with asyncio.Runner() as runner, ExitStack() as stack:
        # Textual makes so many small objects that collecting them takes much of these tests' time.
        stack.callback(gc.set_threshold, *gc.get_threshold())
        gc.set_threshold(100_000)

        def start(size=(120, 34), **options):
            running = Workbench(shell.database, **options).run_test(size=size)
            streams = sys.stdout, sys.stderr
            terminal = Terminal(runner, runner.run(running.__aenter__()))
            # Textual takes these over, and the shell in the same process needs them.
            sys.stdout, sys.stderr = streams
            ending = stack.enter_context(ExitStack())
            ending.callback(lambda: runner.run(running.__aexit__(None, None, None)))
            terminal.close = ending.close
            terminal.wait(lambda: not terminal.app.panes[terminal.app.pane_name].is_outdated)
            terminal.settle()
            return terminal

        yield start
