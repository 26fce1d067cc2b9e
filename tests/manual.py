"""Reads the manual's pages, and runs the commands that they show."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

from tests.conftest import ROOT, Outcome

MANUAL = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^```.*?^```$", re.MULTILINE | re.DOTALL)
# A command in which a shell would only remove the quotes.
_PLAIN = re.compile(r"""workbench(?: +(?:[\w@%+=:,./-]|'[^']*'|"[^"$`\\]*")+)*(?: +#.*)?\n""")


def blocks(page, kind="sh"):
    """The page's code blocks whose fence matches the pattern `kind`."""
    return re.findall(rf"^```{kind}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def plain_commands(block):
    """The arguments of each of the block's commands, or None if the block needs a shell."""
    block = block.replace("\\\n", "")
    commands = _PLAIN.findall(block)
    return [shlex.split(command, comments=True)[1:] for command in commands] if "".join(commands) == block else None


def in_bash(block):
    """Run a block that must succeed. Each command then pays for starting Python, so plain ones are run in-process."""
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", f'workbench() {{ python -m workbench "$@"; }}\n{block}'],
        env={**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, f"{block}\n{done.stderr}"
    return Outcome(done.returncode, done.stdout, done.stderr)
