"""Answers about a draft of a plan. These run on a `Worker`, which keeps the plan's runs between calls."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from workbench import words
from workbench.analyses.findings import Estimate
from workbench.analyses.registry import find_analysis
from workbench.browse.plans import Draft, Plan
from workbench.data.networks import numbers_of
from workbench.parallel import thread_limit
from workbench.stats.arrays import Floats, Integers
from workbench.store.database import Database

if TYPE_CHECKING:
    from workbench.analyses.seed.what_if import WhatIf


@dataclass(frozen=True)
class Study:
    """A plan in a file. A new `stamp` has the file read again."""

    database: Database
    plan: Plan
    stamp: object


@dataclass(frozen=True)
class Outcome:
    """What a draft should bring. The arrays have an entry for each of `person_keys`."""

    seeds: tuple[str, ...]
    # In words: the adopters with their range, the change on the stored plan, and any limit that is passed.
    total: str
    change: str
    excess: str
    adopters: Estimate
    # The options with which `seed` stores these very seeds and figures.
    values: dict[str, Any]
    person_keys: Integers
    chance: Floats
    # As the policies know them. NaN for the unsurveyed.
    thresholds: Floats
    # Of the one run that is pictured.
    run_name: str
    steps: Integers
    needs: Integers | None
    # The places of those who had adopted before the plan. They spread the product, and are not counted.
    adopted: Integers


_loaded: list[tuple[Study, WhatIf]] = []


def score(study: Study, seeds: tuple[str, ...]) -> Outcome:
    """The figures that a stored run of these seeds would have."""
    from workbench.analyses.seed.verdict import map_caveat

    what_if = _what_if(study)
    trial, numbers = what_if.trial, what_if.trial.require_eligible(_numbers(what_if, seeds))
    with thread_limit(study.database.limits.threads):
        figures, chance = what_if.score(numbers)
    if map_caveat(trial.inputs, trial.options):
        total = "no total, since the map looks partial"
    elif trial.inputs.fitted or figures["added"].value < figures["adopters"].value:
        total = f"adds {figures['added'].spelled(words.whole, ' adopters', is_first=True)}"
    else:
        unit = " adopter" if round(figures["adopters"].value) == 1 else " adopters"
        total = figures["adopters"].spelled(words.whole, unit, is_first=True)
    if trial.inputs.costs[0] != "unit" or trial.options.base_cost:
        total += f" for {words.amount(what_if.spend(numbers))}"
    values, excess = _saved(study.plan, what_if, seeds, numbers)
    runs = len(what_if.runs)
    return Outcome(
        seeds,
        total,
        "" if set(seeds) == set(study.plan.seeds) else figures["change"].spelled(_signed),
        excess,
        figures["adopters"],
        values,
        trial.network.person_keys.to_numpy(),
        chance.astype(np.float32),
        trial.estimated_thresholds.astype(np.float32),
        f"simulation {what_if.shown + 1} of {runs:,}" if runs > 1 else "simulated",
        what_if.runs[what_if.shown].steps(numbers),
        what_if.needs,
        trial.network.adopted,
    )


def worth(study: Study, seeds: tuple[str, ...]) -> dict[str, float]:
    """The adopters lost if each seed alone is dropped, unless there are too many to try."""
    from workbench.analyses.seed.plan import MOST_SEEDS_TO_DROP

    if len(seeds) > MOST_SEEDS_TO_DROP:
        return {}
    what_if = _what_if(study)
    with thread_limit(study.database.limits.threads):
        return dict(zip(seeds, what_if.worth(_numbers(what_if, seeds)).tolist(), strict=True))


def filled(study: Study, draft: Draft) -> Draft:
    """The draft with all but its pinned seeds left to the search. Those who stay keep their order."""
    what_if = _what_if(study)
    seeds, pinned, barred = (_numbers(what_if, each) for each in (draft.seeds, draft.pinned, draft.barred))
    found = what_if.trial.network.person_ids[what_if.filled(seeds, pinned, barred)].to_list()
    kept = set(found) & set(draft.seeds)
    return replace(draft, seeds=(*filter(kept.__contains__, draft.seeds), *(one for one in found if one not in kept)))


def best_addition(study: Study, draft: Draft, among_keys: Integers | None = None) -> str:
    """Who would add most to the draft, of everyone or of these people."""
    what_if = _what_if(study)
    network = what_if.trial.network
    among = None if among_keys is None else np.flatnonzero(np.isin(network.person_keys.to_numpy(), among_keys))
    best = what_if.best_addition(_numbers(what_if, draft.seeds), _numbers(what_if, draft.barred), among)
    return str(network.person_ids[best])


def _what_if(study: Study) -> WhatIf:
    from workbench.analyses.seed.read import read
    from workbench.analyses.seed.what_if import WhatIf

    if not _loaded or (_loaded[0][0].plan, _loaded[0][0].stamp) != (study.plan, study.stamp):
        _loaded.clear()
        options = find_analysis("seed").parse(study.plan.values)
        with thread_limit(study.database.limits.threads):
            with study.database.read() as session:
                inputs = read(session, options)
            start = numbers_of(inputs.networks[0], study.plan.seeds) if study.plan.seeds else np.zeros(0, np.int32)
            _loaded.append((study, WhatIf(inputs, options, start)))
    return _loaded[0][1]


def _numbers(what_if: WhatIf, person_ids: tuple[str, ...] | frozenset[str]) -> Integers:
    """In the order given, or that of the ids for a set."""
    network, ids = what_if.trial.network, sorted(person_ids) if isinstance(person_ids, frozenset) else person_ids
    found = numbers_of(network, tuple(ids)) if ids else np.zeros(0, np.int32)
    places = dict(zip(network.person_ids[pl.Series(found)], found.tolist(), strict=True))
    return np.array([places[each] for each in ids], np.int32)


def _saved(plan: Plan, what_if: WhatIf, seeds: tuple[str, ...], numbers: Integers) -> tuple[dict[str, Any], str]:
    """Simple rules get as many seeds, within the plan's limits. A limit that the draft passes is moved or lifted."""
    goal, excess = what_if.goal, []
    values: dict[str, Any] = plan.values | {"pin": list(seeds), "count": len(seeds), "seed_share": None}
    if values.get("policy"):
        values["policy"] = list(dict.fromkeys(["optimised", *values["policy"]]))
    if len(goal.affordable(numbers)) < len(numbers):
        excess.append(f"over the budget of {words.amount(values['budget'])}")
        values["budget"] = float(goal.costs[numbers].sum())
    if not goal.meets_quotas(numbers):
        excess.append("outside the limits per network")
        values |= {"least": None, "most": None}
    return values, ", ".join(excess)


def _signed(value: float, extra: int = 0) -> str:
    """A change in adopters, with a decimal while it is small."""
    text = words.whole(value, extra + (abs(value) < 10 and value != round(value)))
    return f"+{text}" if value > 0 else text
