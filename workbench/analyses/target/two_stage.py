"""Replays the two-stage campaign on period 2, with one stage in each half."""

import numpy as np
import polars as pl

from workbench.analyses.target.declaration import Options
from workbench.analyses.target.population import Population
from workbench.analyses.target.read import Campaign
from workbench.stats.arrays import Floats
from workbench.stats.intervals import wilson


def replay(population: Population, campaign: Campaign, baseline: Floats, options: Options) -> pl.DataFrame | None:
    """`baseline` holds held-out scores that use no network. There is no replay if the first stage wins nobody."""
    if campaign.early_ties is None:
        return None
    places = np.empty(len(population))
    for fold in population.folds:
        order = np.argsort(-baseline[fold], kind="stable")
        places[fold.start + order] = (np.arange(len(order)) + 0.5) / len(order)
    early, late = population.among(campaign.early_adopters), population.among(campaign.late_adopters)
    is_first = places < options.share
    is_open = ~early if options.first_time else np.ones(len(population), dtype=bool)

    people, contacts = (population.index.rows(campaign.early_ties[end]) for end in ("person_key", "contact_key"))
    is_usable = (people >= 0) & (contacts >= 0) & is_open[people]
    people, contacts = people[is_usable], contacts[is_usable]
    told = people[is_first[contacts]]
    is_exposed, is_second = (np.bincount(rows, minlength=len(population)) > 0 for rows in (people, told))
    is_second &= ~is_first
    first_people, second_people = int(is_first.sum()), int(is_second.sum())
    first_adopters, second_adopters = int(early[is_first].sum()), int(late[is_second].sum())
    if not second_people:
        return None

    rest = np.flatnonzero(is_open & ~is_first)
    further_down = rest[np.argsort(places[rest], kind="stable")[:second_people]]
    reached = first_people + second_people
    lower, upper = wilson(first_adopters + second_adopters, reached)
    p, k, p_social = first_adopters / first_people, len(told) / first_adopters, float(late[is_exposed].mean())
    return pl.DataFrame(
        {
            "first_people": first_people,
            "first_adopters": first_adopters,
            "second_people": second_people,
            "second_adopters": second_adopters,
            "rate": (first_adopters + second_adopters) / reached,
            "lower": float(lower),
            "upper": float(upper),
            "predicted_rate": p * (1 + k * p_social) / (1 + k * p),
            "baseline_rate": (first_adopters + int(late[further_down].sum())) / reached,
            "p": p,
            "k": k,
            "p_social": p_social,
        }
    )
