import re

import pytest
import typer

from docs.generate import PAGES
from tests.conftest import ROOT, copy_of
from tests.manual import FENCE, MANUAL, blocks, in_bash, plain_commands
from workbench.cli.main import app


def prose(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    """The anchors that GitHub gives to the page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_the_reference_is_up_to_date(page):
    assert (ROOT / "docs" / page).read_text(encoding="utf-8") == PAGES[page](), "Run `make docs`."


def test_every_command_option_and_column_is_described():
    assert not re.findall(r"^\| `[^`]*` \|  \|.*", PAGES["commands.md"](), re.MULTILINE)
    assert not re.findall(r"^\| `.*\|  \|$", PAGES["tables.md"](), re.MULTILINE)


def test_links_and_their_anchors_lead_somewhere():
    broken = []
    for page in [*MANUAL, ROOT / "CHANGELOG.md"]:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose(page)):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def test_the_readme_lists_every_page():
    readme = prose(MANUAL[0])
    assert [page.name for page in MANUAL[1:] if f"docs/{page.name}" not in readme] == []


def test_every_command_shown_names_real_options_even_if_it_cannot_be_run():
    unknown = []
    for page in MANUAL:
        for line in "".join(blocks(page, "sh(?: no-run)?")).splitlines(keepends=True):
            for words in plain_commands(line) or []:
                command = typer.main.get_command(app)
                while hasattr(command, "get_command") and words and not words[0].startswith("-"):
                    command = command.get_command(typer.Context(command), words.pop(0))
                    assert command, (page.name, line)
                known = {"--help", *(name for p in command.params for name in p.opts + p.secondary_opts)}
                unknown += [(page.name, word) for word in words if word.startswith("--") and word not in known]
    assert unknown == []


@pytest.mark.parametrize("page", [p for p in MANUAL if blocks(p)], ids=lambda page: page.name)
def test_the_commands_that_a_page_shows_run_on_the_demo(shell, demo_file, page):
    copy_of(demo_file, shell.path)
    for block in blocks(page):
        if commands := plain_commands(block):
            for arguments in commands:
                shell(*arguments)
        else:
            in_bash(block)
