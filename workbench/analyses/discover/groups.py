"""People's records in a training period, and the paper's eight groups."""

from fractions import Fraction
from math import ceil

import numpy as np
import polars as pl

from workbench.analyses.discover.declaration import GROUPS
from workbench.analyses.discover.read import Training, Trial
from workbench.stats.arrays import Floats, Integers
from workbench.stats.surprisal import Urn


def top_count(size: int, percent: float) -> int:
    """⌈size·percent/100⌉, without a float's rounding."""
    return ceil(size * Fraction(str(percent)) / 100)


def top_places(scores: Floats | Integers, percent: float) -> Integers:
    """The places of the top scores, the best first and the earlier of a tie first. None is 0 or unknown."""
    places = np.flatnonzero(scores > 0)
    count = top_count(len(scores), percent)
    if len(places) > count:
        places = places[scores[places] >= np.partition(scores[places], -count)[-count]]
    return places[np.argsort(-scores[places], kind="stable")[:count]]


class Records:
    """Everyone's visits and discoveries among one segment's items."""

    def __init__(self, training: Training, segment: int, size: int, group_percent: float) -> None:
        rows = training.records.filter(pl.col("segment") == segment)
        # One place more than there are people, so that the buyer −1 has an empty record.
        self.visited, self.discoveries = np.zeros((2, size + 1), np.int32)
        people = rows["person"].to_numpy()
        self.visited[people], self.discoveries[people] = rows["visited"].to_numpy(), rows["discoveries"].to_numpy()
        self.population = np.flatnonzero(self.visited)
        self.urn = Urn(int(self.visited.sum()), int(self.discoveries.sum()))
        self.surprisal = self.urn.surprisal(self.visited[self.population], self.discoveries[self.population])
        # The least surprisal of a discoverer.
        self.cutoff = self.surprisal[top_places(self.surprisal, group_percent)].min(initial=np.inf)


class Groups:
    """The groups that there is data for, in one trial on one segment."""

    def __init__(self, trial: Trial, segment: int, size: int) -> None:
        self.trial, self.segment = trial, segment
        records = self.records = Records(trial.training, segment, size, trial.settings.group_percent)
        self.population = records.population
        self.scores: dict[str, Floats] = {
            "surprisal": records.surprisal,
            "visited": records.visited[self.population].astype(float),
            **{name: values[self.population] for name, values in trial.measures.items()},
        }
        # Each group's members, as places in the population.
        self.places = {
            group: top_places(self.scores[measure], trial.settings.group_percent)
            for group, measure in GROUPS.items()
            if measure in self.scores
        }
        self.members = {group: self.population[places] for group, places in self.places.items()}
