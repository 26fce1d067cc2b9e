import shutil
import subprocess

import pytest

# Runs a command with its own mounts, and with no network.
ISOLATED = ("unshare", "--map-root-user", "--mount", "--net")
needs_namespaces = pytest.mark.skipif(
    not shutil.which("unshare") or subprocess.run([*ISOLATED, "true"], capture_output=True).returncode != 0,
    reason="this system gives users no private namespaces",
)
_FILES = {}


@pytest.fixture
def made_once(shell):
    """Fills the shell's file by calling `fill` the first time, and by copying after that."""

    def make(fill):
        if fill in _FILES:
            shell.path.write_bytes(_FILES[fill])
        else:
            fill(shell)
            _FILES[fill] = shell.path.read_bytes()

    return make
