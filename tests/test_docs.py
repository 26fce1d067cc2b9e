import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from docs.generate import PAGES
from tests.conftest import ROOT

MANUAL = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def runnable(page):
    return re.findall(r"^```sh\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", PAGES)
def test_the_reference_is_up_to_date(page):
    assert (ROOT / "docs" / page).read_text(encoding="utf-8") == PAGES[page](), "Run `make docs`."


def test_every_command_option_and_column_is_described():
    assert not re.findall(r"^\| `[^`]*` \|  \|.*", PAGES["commands.md"](), re.MULTILINE)
    assert not re.findall(r"^\| `.*\|  \|$", PAGES["tables.md"](), re.MULTILINE)


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    for page in MANUAL:
        for target in re.findall(r"\]\(([\w./-]+)(?:#[\w-]*)?\)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), (page.name, target)
    readme = MANUAL[0].read_text(encoding="utf-8")
    assert [page.name for page in MANUAL[1:] if f"docs/{page.name}" not in readme] == []


@pytest.mark.parametrize("page", [page for page in MANUAL if runnable(page)], ids=lambda page: page.name)
def test_the_commands_that_a_page_shows_run_on_the_demo(shell, demo_file, page):
    shutil.copy(demo_file, shell.path)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for block in runnable(page):
        script = f'workbench() {{ python -m workbench "$@"; }}\n{block}'
        done = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", script],
            env={**os.environ, "PATH": path},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, f"{block}\n{done.stderr}"
