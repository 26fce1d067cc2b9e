import fcntl
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from workbench.analyses.registry import all_analyses
from workbench.api.database import open_database
from workbench.api.sample import generate_sample
from workbench.cli.main import main
from workbench.store import verified_files

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_configure():
    # As the command does. BLAS's idle threads spin, and would take a core from the other test processes.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    # A shell's background job ignores Ctrl-C, and so would the commands that tests interrupt.
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_runtest_setup(item):
    if item.get_closest_marker("real_data") and not SHARED.is_dir():
        pytest.skip("the real data and reference values are not in ../shared")


def copy_of(source, target):
    """A copy of a file that the product wrote, marked as inspected, since that costs more than most tests."""
    shutil.copy(source, target)
    verified_files.remember(verified_files.stamp(Path(target).resolve()))
    return Path(target)


def made_once(tmp_path_factory, name, make):
    """The file that `make(path)` writes, shared among all the processes of one test run."""
    folder = tmp_path_factory.getbasetemp()
    path = (folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder) / f"{name}.duckdb"
    with path.with_suffix(".making").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            draft = tmp_path_factory.mktemp(name) / path.name
            make(draft)
            draft.rename(path)
    return path


@dataclass
class Outcome:
    code: int
    out: str
    err: str


class Shell:
    """The command line, on one file. Runs in this process for speed; `process` starts a real one."""

    def __init__(self, folder, capfd, empty_file):
        self.folder = folder
        self.path = folder / "workbench.duckdb"
        self.database = open_database(self.path)
        self._capfd = capfd
        self._empty_file = empty_file

    def run(self, *arguments):
        self._capfd.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        sys.stdout.flush()
        return Outcome(stopped.value.code or 0, *self._capfd.readouterr())

    def __call__(self, *arguments):
        outcome = self.run(*arguments)
        assert outcome.code == 0, outcome.err
        return outcome

    def fails(self, *arguments, code=1):
        """The message of a command that must fail."""
        outcome = self.run(*arguments)
        assert outcome.code == code, outcome
        return outcome.err

    def process(self, *arguments, **options):
        command = [sys.executable, "-m", "workbench", *map(str, arguments)]
        return subprocess.run(command, **{"capture_output": True, "text": True, "timeout": 300, **options})

    def query(self, sql):
        return json.loads(self("query", sql, "--format", "json").out)

    def load(self, kind, name, text, *options):
        """Import `text` as the file `name`.csv."""
        file = self.folder / f"{name}.csv"
        file.write_text(text, encoding="utf-8")
        if not self.path.exists():
            copy_of(self._empty_file, self.path)
        return self("import", kind, file, *options)


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", os.fspath(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def empty_file(tmp_path_factory):
    """Making a file costs more than most imports."""
    path = tmp_path_factory.mktemp("empty") / "empty.duckdb"
    with open_database(path).write(create=True):
        return path


@pytest.fixture
def shell(tmp_path, monkeypatch, capfd, empty_file):
    """A shell in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("WORKBENCH_DB", raising=False)
    monkeypatch.setenv("PYTHONPATH", os.fspath(ROOT))
    return Shell(tmp_path, capfd, empty_file)


@pytest.fixture(scope="session")
def sample_file(tmp_path_factory):
    """A freshly generated sample, with no runs. Copy it before changing it."""
    return made_once(tmp_path_factory, "sample", lambda path: generate_sample(open_database(path)))


@pytest.fixture(scope="session")
def demo_file(tmp_path_factory, sample_file):
    """The sample after every analysis's examples, each run by its shell command. Copy it before changing it."""

    def run_examples(path):
        copy_of(sample_file, path)
        for analysis in all_analyses():
            for values in (analysis.counterexample, analysis.example):
                if values is not None:
                    command = analysis.command_line(analysis.to_json(analysis.parse(values)))
                    with pytest.raises(SystemExit) as stopped:
                        main([*shlex.split(command)[1:], "--db", str(path)])
                    assert not stopped.value.code, command

    return made_once(tmp_path_factory, "demo", run_examples)


@pytest.fixture
def sample(shell, sample_file):
    """A shell on its own copy of the sample."""
    copy_of(sample_file, shell.path)
    return shell


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and reference values. Mark the test `real_data`."""
    return SHARED
