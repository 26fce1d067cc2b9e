"""The pages that show their output. After a change of wording, WORKBENCH_REWRITE_DOCS=1 writes the new output in."""

import os
import re
import shutil
from textwrap import fill

import pytest

from tests.conftest import ROOT
from tests.manual import in_bash, plain_commands
from workbench.analyses.registry import FOLDERS


def wrapped(text):
    lines = (fill(line, 100, break_on_hyphens=False, break_long_words=False) for line in text.splitlines())
    return "".join(f"{line}\n" for line in lines)


def output_of(shell, arguments):
    """What a page shows of a command: an analysis's verdict, a query's table, or else the messages."""
    if arguments[0] == "query" and not {"--output", "--write"} & set(arguments):
        return shell(*arguments, "--format", "table").out
    messages = shell(*arguments).err
    if arguments[0] in FOLDERS:
        return wrapped(next(line for line in messages.splitlines() if not line.startswith("Compiling")))
    return wrapped(messages)


def follow(shell, page, tag):
    """Run the page's blocks marked `sh TAG` in order. A `text` block right after one must hold its output."""

    def with_output(step):
        commands = plain_commands(step["commands"])
        output = "".join(output_of(shell, c) for c in commands) if commands else in_bash(step["commands"]).out
        output = re.sub(r" +\n", "\n", output)
        return f"{step['block']}\n```text\n{output}```\n" if step["shown"] else step["block"]

    steps = rf"(?P<block>^```sh {tag}\n(?P<commands>.*?)^```\n)(?P<shown>\n```text\n.*?^```\n)?"
    text = page.read_text(encoding="utf-8")
    fresh, count = re.subn(steps, with_output, text, flags=re.MULTILINE | re.DOTALL)
    assert count
    if os.environ.get("WORKBENCH_REWRITE_DOCS"):
        page.write_text(fresh, encoding="utf-8")
    else:
        assert text == fresh, "Run `WORKBENCH_REWRITE_DOCS=1 pytest tests/test_tutorial.py`, and read the page again."


def headline(shell, label):
    return shell.query(
        f"SELECT findings.* FROM findings JOIN runs USING (run_id) WHERE is_headline AND label = '{label}'"
    )[0]


def test_the_tutorial_shows_what_its_commands_print(shell):
    shutil.copy(ROOT / "docs" / "tutorial_data.py", shell.folder)
    page = ROOT / "docs" / "tutorial.md"
    follow(shell, page, "tutorial")

    # The prose says these, and no rewrite of the output mends it.
    assert [headline(shell, run)["conclusion"] for run in ("past", "plan", "result")] == ["helps", "not_shown", "helps"]
    truth = int(re.search(r"the visits added (\d+) owners", page.read_text(encoding="utf-8"))[1])
    promise, result = headline(shell, "promise"), headline(shell, "result")
    assert promise["lower"] <= truth <= promise["upper"]
    assert result["lower"] <= truth <= result["upper"]


@pytest.mark.real_data
@pytest.mark.parametrize("page", ["README.md", "docs/korea.md"])
def test_the_answers_on_korea_are_what_the_commands_print(shell, shared, page):
    for file in (shared / "data" / "korea").glob("*.csv"):
        shutil.copy(file, shell.folder)
    follow(shell, ROOT / page, "korea")
    assert headline(shell, "past")["conclusion"] == "not_shown"
