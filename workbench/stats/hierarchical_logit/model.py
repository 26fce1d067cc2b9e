"""What the choice sampler is given: the answers, and a model with its prior."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from workbench.stats.arrays import Flags, Floats, Integers

# A constrained coefficient is (z + √(z² + SOFTNESS)) / 2 of a normal z: about z above zero, and just over 0 below.
SOFTNESS = 0.1
# Of the gamma prior on the scale's factors. Above 1, it keeps a variance that the answers barely show away from 0.
FACTOR_SHAPE = 2.5


@dataclass(frozen=True)
class Answers:
    """A row per alternative shown, in order of task, and tasks in order of respondent."""

    # Rows × parameters: an alternative's utility is its row times the partworths.
    design: Floats
    is_chosen: Flags
    # Each task's number of rows, and its respondent.
    sizes: Integers
    respondents: Integers
    respondent_count: int

    @cached_property
    def starts(self) -> Integers:
        """Each task's first row."""
        return np.cumsum(self.sizes) - self.sizes

    @cached_property
    def row_tasks(self) -> Integers:
        """Each row's task."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    def differences(self, coding: Floats) -> Floats:
        """Each row less the row chosen in its task, which is all that the likelihood depends on, as coefficients."""
        coded = self.design @ coding
        for column in coded.T:
            column -= np.repeat(column[self.is_chosen], self.sizes)
        return coded

    def only(self, tasks: Flags) -> "Answers":
        """The same respondents' answers to some of the tasks."""
        rows = tasks[self.row_tasks]
        return Answers(
            self.design[rows], self.is_chosen[rows], self.sizes[tasks], self.respondents[tasks], self.respondent_count
        )

    def utilities(self, partworths: Floats) -> Floats:
        """Each row's utility to its own respondent."""
        utilities: Floats = np.einsum("rp,rp->r", self.design, partworths[self.respondents[self.row_tasks]])
        return utilities

    def log_probabilities(self, utilities: Floats) -> Floats:
        """Each row's log probability within its task: u − log Σ exp(u)."""
        shifted = utilities - np.maximum.reduceat(utilities, self.starts)[self.row_tasks]
        logs: Floats = shifted - np.log(np.add.reduceat(np.exp(shifted), self.starts))[self.row_tasks]
        return logs


@dataclass(frozen=True)
class Model:
    """Coefficients are N(μ, Σ), with Σ ~ IW(degrees, scale) and μ ~ N(0, 100Σ). Partworths are `coding @` them.

    The coding holds the effects codes, the units of numbers, and the differences that constraints apply to.
    """

    coding: Floats
    degrees: float
    scale: Floats
    is_positive: Flags
    # Each coefficient's group. A group's block of `scale` is multiplied by a factor that is learned from the answers,
    # with a gamma prior of mean 1, after Huang and Wand (2013). The factor of group −1 is fixed at 1.
    groups: Integers

    def to_json(self) -> dict[str, Any]:
        """As plain lists, to store."""
        return {name: np.asarray(value).tolist() for name, value in vars(self).items()}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Model":
        """The reverse of `to_json`."""
        arrays = {name: np.array(stored[name]) for name in ("coding", "scale", "is_positive", "groups")}
        return cls(degrees=stored["degrees"], **arrays)


def pooled_logit(answers: Answers, model: Model) -> Floats:
    """The one set of partworths that best fits everyone, by Newton's method, with a slight ridge."""
    coded = answers.differences(model.coding)
    ridge = 0.01 * np.eye(coded.shape[1])
    coefficients, step, best = np.zeros(len(ridge)), np.zeros(len(ridge)), -np.inf
    for _ in range(60):
        trial = coefficients + step
        logs = answers.log_probabilities(coded @ trial)
        fit = logs[answers.is_chosen].sum() - trial @ ridge @ trial / 2
        if fit < best - 1e-6:
            step = step / 2
            continue
        coefficients, best = trial, fit
        weighted = coded * np.exp(logs)[:, None]
        expected = np.add.reduceat(weighted, answers.starts)
        gradient = -expected.sum(axis=0) - ridge @ trial
        step = np.linalg.solve(weighted.T @ coded - expected.T @ expected + ridge, gradient)
        if step @ gradient < 1e-2:
            break
    partworths: Floats = model.coding @ (coefficients + step)
    return partworths
