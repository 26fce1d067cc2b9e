import fcntl
import os
import pty
import struct
import sys
import termios
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from tests.conftest import copy_of
from workbench.analyses.registry import find_analysis
from workbench.cli.main import main
from workbench.querying.runs import list_runs
from workbench.render.table_layout import Column, fitted


def read_all(descriptor):
    shown = b""
    with suppress(OSError):
        while chunk := os.read(descriptor, 65536):
            shown += chunk
    os.close(descriptor)
    return shown.decode()


@pytest.fixture
def screen(shell, demo_file, monkeypatch):
    """Runs a command on the demo at a terminal of 80 by 24, and gives the lines that it wrote."""
    copy_of(demo_file, shell.path)
    monkeypatch.setenv("TERM", "dumb")

    def run(*arguments):
        ours, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
        with ThreadPoolExecutor(1) as pool:
            shown = pool.submit(read_all, ours)
            with os.fdopen(theirs, "w", encoding="utf-8") as terminal, monkeypatch.context() as patch:
                patch.setattr(sys, "stdout", terminal)
                patch.setattr(sys, "stderr", terminal)
                with pytest.raises(SystemExit, match="0"):
                    main([str(each) for each in arguments])
            return shown.result().splitlines()

    return run


def test_every_run_ends_on_one_screen_with_its_list_and_its_verdict(shell, screen):
    for run in list_runs(shell.database):
        last = screen("runs", "show", run.run_id)[-23:]
        assert max(map(len, last)) <= 80
        assert run.verdict in " ".join(last), run.command
        rule = max(at for at, line in enumerate(last) if line.startswith("──"))
        assert rule > 0 and "gives everything" not in last[rule + 1], run.command

        # A pipe gets the headline table, whole and unrounded.
        select = find_analysis(run.command).table(run.headline).select(run.run_id)
        piped = shell("runs", "show", run.run_id)
        assert piped.out == shell("query", select).out
        assert run.verdict in piped.err.splitlines()[1]


def test_a_terminal_shows_the_list_to_act_on_with_readable_numbers(shell, screen):
    runs = {run.command: run.run_id for run in list_runs(shell.database)}
    [best] = shell.query("FROM latest.conjoint_products LIMIT 1")
    lines = screen("runs", "show", runs["conjoint"])
    assert f"{best['innovators']:.1%}" in next(line for line in lines[-23:] if line.startswith(best["description"]))
    assert best["product"] not in "".join(lines[-23:])
    policies = "\n".join(screen("runs", "show", runs["seed"], "--show", "policies"))
    assert "< 0.001" in policies and "e-" not in policies.partition("───")[2].partition("Approaching")[0]


def test_a_folded_table_repeats_every_column_that_tells_its_rows_apart():
    keys = {"network": "tttt", "cost": "aabb", "policy": "xyxy"}
    columns = [Column(name, False, list(cells)) for name, cells in keys.items()]
    columns += [Column(f"measure{n}", True, ["1.5", "2.5", "3.5", "4.5"], is_measurement=True) for n in range(6)]
    lines = fitted(columns, 44, [], is_styled=False)
    headings = [lines[at - 1].split() for at, line in enumerate(lines) if line.startswith("─")]
    assert len(headings) > 1 and all(each[:2] == ["cost", "policy"] for each in headings[1:])
    assert [name for each in headings for name in each if "measure" in name] == [f"measure{n}" for n in range(6)]
