from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest


@dataclass
class Village:
    """A small random world, with a year of purchases of two items."""

    people: pl.DataFrame
    edges: pl.DataFrame
    log: pl.DataFrame

    @classmethod
    def drawn(cls, seed, size=500):
        random = np.random.default_rng(seed)
        ids = np.array([f"p{number}" for number in range(size)])
        people = pl.DataFrame(
            {"person_id": ids, "age": random.integers(18, 80, size), "kind": random.choice(["a", "it's"], size)}
        )
        pairs = np.unique(random.integers(size, size=(3 * size, 2)), axis=0)
        pairs = np.unique(np.vstack([pairs, pairs[::4, ::-1]]), axis=0)
        weights = random.integers(1, 5, len(pairs))
        edges = pl.DataFrame({"source": ids[pairs[:, 0]], "target": ids[pairs[:, 1]], "weight": weights})
        days = [0, 365, *random.integers(366, size=size - 2)]
        log = pl.DataFrame(
            {
                "person_id": random.choice(ids, size),
                "item_id": random.choice(["x", "y's"], size),
                "occurred_at": [date(2024, 1, 1) + timedelta(int(day)) for day in days],
                "amount": random.integers(1, 90, size),
            }
        )
        return cls(people, edges, log)

    def load(self, shell, *edge_options):
        shell.load("people", "people", self.people.write_csv())
        if self.edges is not None:
            shell.load("edges", "ties", self.edges.write_csv(), *edge_options)
        shell.load("transactions", "log", self.log.write_csv())


@pytest.fixture
def village():
    return Village.drawn(0)
