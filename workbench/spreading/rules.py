"""Simple rules that scatter their seeds, as teams in the field do."""

from collections.abc import Callable

import numpy as np

from workbench.graph.ties import Ties
from workbench.spreading.goal import Goal
from workbench.stats.arrays import Flags, Floats, Integers, round_for_ranking


def highest(scores: Floats, eligible: Flags, goal: Goal, random: np.random.Generator) -> Integers:
    """The highest scorers that the goal allows, with ties broken at random."""
    people = random.permutation(np.flatnonzero(eligible))
    return _in_turn(people, round_for_ranking(scores[people]), goal)


def degree_discount(
    ties: Ties, chance: float, value: Floats, eligible: Flags, goal: Goal, random: np.random.Generator
) -> Integers:
    """The best connected in turn, where someone of degree d with t seeds for contacts scores d − 2t − (d − t)·t·p.

    From Chen, Wang and Yang, "Efficient influence maximization in social networks"; p is `chance`. The score, plus
    one for the seed, is multiplied by `value`, which lets costs and refusals count.
    """
    people = random.permutation(np.flatnonzero(eligible))
    places = np.full(ties.size, -1)
    places[people] = np.arange(len(people))
    degrees, seeded = ties.audiences.lengths, np.zeros(ties.size)
    scores = ((1 + degrees) * value)[people]

    def discount(seed: int) -> None:
        near = ties.audiences.row(seed)
        near = near[(places[near] >= 0) & (scores[places[near]] > -np.inf)]
        seeded[near] += 1
        d, t = degrees[near], seeded[near]
        scores[places[near]] = (1 + d - 2 * t - (d - t) * t * chance) * value[near]

    return _in_turn(people, scores, goal, discount)


def nominated(ties: Ties, eligible: Flags, goal: Goal, random: np.random.Generator) -> Integers:
    """A random contact of each of a run of random people. Should those run out, anyone."""
    starts, others = ties.contacts
    asked = random.permutation(np.flatnonzero(ties.contacts.lengths))
    named = others[starts[asked] + random.integers(ties.contacts.lengths[asked])]
    scores = np.zeros(ties.size)
    np.maximum.at(scores, named, np.arange(len(named), 0, -1.0))
    return highest(scores, eligible, goal, random)


def _in_turn(people: Integers, scores: Floats, goal: Goal, after: Callable[[int], None] | None = None) -> Integers:
    """Take the highest scorer who fits, again and again. `after` each, it may change the others' scores."""
    seeds, count, costs = np.empty(goal.count, np.int32), 0, goal.costs[people]
    while count < goal.count and scores[best := int(scores.argmax())] > -np.inf:
        if not goal.allows(seeds[:count], people[[best]], np.ones(1), costs[[best]])[0]:
            # Whoever does not fit now never will.
            scores[~goal.allows(seeds[:count], people, np.ones(len(people)), costs)] = -np.inf
            continue
        seeds[count], scores[best] = people[best], -np.inf
        count += 1
        if after:
            after(int(people[best]))
    return seeds[:count]
