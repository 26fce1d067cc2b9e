"""A choice survey about an app. Planted: open people resist less, and everyone likes what their friends have."""

import numpy as np
import polars as pl

from workbench.sample.world import Dataset, World
from workbench.stats.questionnaire import balanced_tasks, with_repeat

RESPONDENTS_AT_SCALE_ONE = 300
# With the repeated task, twelve tasks of two products and none.
_TASKS = 11
_SIGNALS = np.array([0.05, 0.25, 0.5, 0.75, 0.95])
_LEVELS = {"platform": ["mobile", "web"], "privacy": ["basic", "encrypted"], "price": ["0", "2", "4"]}


def datasets(world: World) -> list[Dataset]:
    """The answers to a choice survey."""
    random = world.random("survey")
    count = round(RESPONDENTS_AT_SCALE_ONE * world.scale)
    people = np.sort(random.choice(world.size, count, replace=False))
    counts = [*map(len, _LEVELS.values()), len(_SIGNALS)]
    design = with_repeat(balanced_tasks(counts, count, _TASKS, 2, random), random)

    def taste(mean: float, sd: float) -> np.ndarray:
        return random.normal(mean, sd, (count, 1, 1))

    platform, privacy, price, signal = np.moveaxis(design, 3, 0)
    products = taste(-1.0, 1.6) * platform + taste(1.4, 1.2) * privacy + taste(-0.9, 0.5) * price
    products += taste(6.0, 1.8) * _SIGNALS[signal]
    none = taste(1.4, 1.0) - 1.5 * world.openness[people, None, None]
    utilities = np.concatenate([products, none.repeat(_TASKS + 1, axis=1)], axis=2)
    choices = (utilities + random.gumbel(size=utilities.shape)).argmax(axis=2)

    respondent, task, alternative = np.indices(utilities.shape).reshape(3, -1)
    shown = np.pad(design, [(0, 0), (0, 0), (0, 1), (0, 0)], constant_values=-1).reshape(-1, len(counts))
    labels = {**_LEVELS, "signal": _SIGNALS.tolist()}
    rows = {
        "respondent_id": world.person_ids[people[respondent]],
        "task": task + 1,
        "alternative": alternative + 1,
        **{name: pl.Series([*each, None])[shown[:, at]] for at, (name, each) in enumerate(labels.items())},
        "is_none": alternative == 2,
        "is_chosen": choices[respondent, task] == alternative,
    }
    return [Dataset("choices", "app_survey", pl.DataFrame(rows))]
