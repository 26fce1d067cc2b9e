import pytest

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
