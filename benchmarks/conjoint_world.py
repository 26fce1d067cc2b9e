"""Simulated choice studies whose true partworths are known."""

from dataclasses import dataclass

import numpy as np
import polars as pl

LEVELS = {"brand": ["a", "b", "c", "d"], "plan": ["basic", "plus", "pro"], "colour": ["dark", "light"]}
MEANS = {"brand": [0.6, 0.2, -0.2, -0.6], "plan": [-0.7, 0.2, 0.5], "colour": [0.2, -0.2]}
# For each pair: the levels' mean partworths, how much people differ, and where the number counts from.
INTERACTIONS = {("colour", "signal"): ([0.8, -0.8], 0.7, 0), ("plan", "price"): ([-0.06, 0.0, 0.06], 0.04, 12.5)}


@dataclass(frozen=True)
class Simulated:
    rows: pl.DataFrame
    # respondent_id, parameter, truth.
    partworths: pl.DataFrame
    means: dict[str, float]


def simulate(
    respondents: int, seed: int, spread: float = 1, tasks: int = 14, *, is_dual: bool = False, interacts: bool = False
) -> Simulated:
    """Tasks of three products and none, or in dual response a second question. `spread` scales how much people differ.

    With `interacts`, dark products depend more on the signal, and dearer plans less on the price.
    """
    random = np.random.default_rng(seed)
    shape = (respondents, tasks, 4)
    people, task, alternative = np.indices(shape).reshape(3, -1)
    is_none = alternative == 3
    truth, means, columns, utility = {}, {}, {}, np.zeros(len(people))
    for name, levels in LEVELS.items():
        noise = random.normal(0, spread, (respondents, len(levels)))
        own = MEANS[name] + noise - noise.mean(axis=1, keepdims=True)
        codes = random.integers(len(levels), size=len(people))
        columns[name] = pl.Series(levels)[codes]
        utility += own[people, codes]
        truth |= {f"{name}={level}": own[:, at] for at, level in enumerate(levels)}
        means |= {f"{name}={level}": MEANS[name][at] for at, level in enumerate(levels)}
    numbers = {"price": ([5.0, 10, 15, 20], -0.12, 0.07), "signal": ([0.1, 0.5, 0.9], 4.0, 1.5)}
    for name, (values, mean, sd) in numbers.items():
        truth[name], means[name] = random.normal(mean, sd * spread, respondents), mean
        columns[name] = pl.Series(random.choice(values, len(people)))
        utility += truth[name][people] * columns[name].to_numpy()
    for (name, number), (planted, sd, origin) in INTERACTIONS.items() if interacts else ():
        noise = random.normal(0, sd * spread, (respondents, len(planted)))
        own = planted + noise - noise.mean(axis=1, keepdims=True)
        for at, level in enumerate(LEVELS[name]):
            truth[f"{name}={level}:{number}"], means[f"{name}={level}:{number}"] = own[:, at], planted[at]
            utility += own[people, at] * ((columns[name] == level) * (columns[number] - origin)).to_numpy()
    means["none"] = 1.0
    truth["none"] = 1 + 12.5 * (truth["price"] - means["price"]) + random.normal(0, 1.5 * spread, respondents)
    margin = utility - truth["none"][people]
    utility = np.where(is_none, -np.inf if is_dual else truth["none"][people], utility) + random.gumbel(
        size=len(people)
    )
    rows = pl.DataFrame(
        {
            "respondent": people + 1,
            "task": task + 1,
            "alternative": alternative + 1,
            **{name: column.set(pl.Series(is_none), None) for name, column in columns.items()},
            "none": is_none.astype(int),
            "chosen": (utility.reshape(shape).argmax(axis=2)[people, task] == alternative).astype(int),
        }
    )
    if is_dual:
        would_buy = pl.Series(margin > random.logistic(size=len(people))).cast(int)
        rows = rows.with_columns(would_buy=pl.when(chosen=1).then(would_buy)).filter(none=0)
    wide = pl.DataFrame({"respondent_id": (np.arange(respondents) + 1).astype(str), **truth})
    return Simulated(rows, wide.unpivot(index="respondent_id", variable_name="parameter", value_name="truth"), means)
