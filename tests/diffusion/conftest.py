import numpy as np
import pytest

import workbench
from benchmarks import diffusion_worlds
from tests.conftest import copy_of


@pytest.fixture
def load(tmp_path, empty_file):
    """Makes a file of frames by kind."""

    def load(frames, name="world", *, is_directed=False):
        file = workbench.open(copy_of(empty_file, tmp_path / f"{name}.duckdb"))
        for kind, rows in frames.items():
            file.import_frame(kind, rows, **({"name": "ties", "directed": is_directed} if kind == "edges" else {}))
        return file

    return load


@pytest.fixture
def simulated(load):
    """Makes a file of a world of some kind, after a year of spreading."""

    def simulated(kind, contagion, size=2000):
        random = np.random.default_rng(1)
        world = getattr(diffusion_worlds, kind)(random, size)
        return load(world.frames(world.spread(random, contagion, 12)), kind, is_directed=world.is_directed)

    return simulated
