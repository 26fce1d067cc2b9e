"""Small markets, and the model solved by dense algebra as a reference."""

import json
from dataclasses import dataclass

import numpy as np
import pytest


@dataclass
class Town:
    # trust[i, j] is the weight of i's trust in j.
    trust: np.ndarray
    self_reliance: np.ndarray
    intrinsic: np.ndarray

    @classmethod
    def random(cls, seed, size=9, density=0.3):
        random = np.random.default_rng(seed)
        trust = (random.random((size, size)) < density) * random.integers(1, 6, (size, size)) * (1 - np.eye(size))
        trust[0, 1] = 1
        return cls(trust, random.uniform(0.1, 1, size).round(3), random.uniform(0, 0.7, size).round(3))

    @property
    def ids(self):
        return [f"p{number:03}" for number in range(len(self.trust))]

    @property
    def betas(self):
        return np.where(self.trust.any(axis=1), self.self_reliance, 1)

    def chances(self, intrinsic):
        shares = self.trust / np.maximum(self.trust.sum(axis=1, keepdims=True), 1e-300)
        return np.linalg.solve(np.eye(len(shares)) - (1 - self.betas)[:, None] * shares, self.betas * intrinsic)

    def lift(self, plan, cost, marketed_revenue=1):
        boosted = np.where(plan, np.minimum(2 * self.intrinsic, 1), self.intrinsic)
        revenue = np.where(plan, marketed_revenue, 1) @ self.chances(boosted)
        return revenue - self.chances(self.intrinsic).sum() - cost * np.sum(plan)

    def load(self, shell, directed=True):
        ids = self.ids
        people = (f"{i},{b},{p}\n" for i, b, p in zip(ids, self.self_reliance, self.intrinsic, strict=True))
        edges = (f"{ids[i]},{ids[j]},{self.trust[i, j]}\n" for i, j in np.argwhere(self.trust)[::-1])
        shell.load("edges", "trust", "source,target,weight\n" + "".join(edges), *["--directed"] * directed)
        shell.load("people", "people", "person_id,beta,p0\n" + "".join(people))
        return self


@pytest.fixture
def town():
    return Town


@pytest.fixture
def viral(shell):
    """Runs the command on the columns of a loaded town, and returns the plans and each column of `people`, by id."""

    def run(*options):
        shown = shell("viral", "--intrinsic", "p0", "--self-reliance", "beta", "--format", "json", *options)
        rows = shell.query("FROM latest.viral_people ORDER BY person_id")
        people = {name: np.array([row[name] for row in rows]) for name in rows[0]}
        return {row["plan"]: row for row in json.loads(shown.out)}, people

    return run
