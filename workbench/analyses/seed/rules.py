"""The paper's nine policies. Each scores people, and seeds a cluster around the highest."""

import numpy as np

from workbench.analyses.seed.inputs import Site
from workbench.analyses.seed.options import Options
from workbench.analyses.seed.trial import Trial
from workbench.graph.cascade import needed_contacts
from workbench.graph.measures import collective_influence
from workbench.graph.rings import clusters
from workbench.graph.search import Goal
from workbench.graph.seed_sets import complex_centrality
from workbench.graph.ties import Ties
from workbench.stats.arrays import Flags, Floats, Integers, random_stream, settled

_UNCALIBRATED_COUNTS = range(2, 7)
# People plus ties, times candidates, beyond which only a shortlist of candidates is examined.
_CANDIDATE_WORK = 2_000_000_000
_LEAST_CANDIDATES = 64


def most_focals(ties: Ties) -> int:
    """How many people can each have whole cascades run from them."""
    return max(_CANDIDATE_WORK // (ties.size + len(ties.contacts.others)), _LEAST_CANDIDATES)


def shortlist(people: Flags, promise: Floats | Integers, most: int) -> Integers:
    """All of `people`, or the most promising of them."""
    numbers = np.flatnonzero(people)
    return np.sort(numbers[np.argsort(-promise[numbers], kind="stable")[:most]])


def structural_scores(site: Site, options: Options) -> dict[str, Floats]:
    """The scores that depend on the network alone."""
    ties = site.network.ties
    scores = {"degree": site.costs["degree"], "random": np.zeros(ties.size)}
    scores |= {name: site.centralities[name] for name in ("betweenness", "closeness") if name in options.policies}
    if "collective_influence" in options.policies:
        scores["collective_influence"] = collective_influence(ties)
    if "uncalibrated_cc" in options.policies:
        focals = shortlist(site.eligible, scores["degree"], most_focals(ties))
        random = random_stream(options.random_seed, site.network.name, "uncalibrated_cc")
        each_count = [
            complex_centrality(ties, np.full(ties.size, count, np.int32), focals, options.cc_draws, random)
            for count in _UNCALIBRATED_COUNTS
        ]
        scores["uncalibrated_cc"] = _only(focals, np.mean(each_count, axis=0), ties.size)
    return scores


def threshold_scores(trial: Trial, policy: str) -> Floats:
    """These policies see the surveyed only, and pick their focal person among them."""
    ties, thresholds, is_surveyed = trial.ties, trial.estimated_thresholds, trial.is_surveyed
    if policy == "low_threshold":
        return np.where(is_surveyed, -np.maximum(thresholds, 0), -np.inf)
    needs = needed_contacts(np.where(is_surveyed, thresholds, np.inf), ties.contacts.lengths)
    susceptibility = ties.audiences.sums((needs == 1).astype(float))
    if policy == "susceptibility":
        return np.where(is_surveyed, susceptibility, -np.inf)

    assert trial.estimates is not None
    random, draws = trial.random(policy, "scores"), trial.options.cc_draws
    focals = shortlist(is_surveyed & trial.site.eligible, susceptibility, most_focals(ties))
    # The unsurveyed are not non-adopters, so each draw fills them in from the respondents.
    worlds = 1 if trial.estimates.is_certain else draws
    each_world = [
        complex_centrality(
            ties,
            needed_contacts(trial.estimates.draw(random).threshold, ties.contacts.lengths),
            focals,
            draws // worlds,
            random,
        )
        for _ in range(worlds)
    ]
    return _only(focals, np.mean(each_world, axis=0), ties.size)


def topped_up(trial: Trial, seeds: Integers, scores: Floats, goal: Goal, random: np.random.Generator) -> Integers:
    """With no `seeds`, the highest scorer, ties broken at random, and the nearest people.

    Where a cluster runs out of people, a stated count or budget goes on with the next highest scorer.
    """
    eligible = trial.site.eligible & (goal.costs <= (np.inf if goal.budget is None else goal.budget))
    eligible[seeds], scores = False, settled(scores)
    while eligible.any() and len(seeds) < goal.count and (trial.options.is_sized or not len(seeds)):
        focal = random.choice(np.flatnonzero(eligible & (scores == scores[eligible].max())), 1)
        cluster = clusters(trial.ties, focal, np.array([goal.count - len(seeds)]), random, eligible).others
        seeds, eligible[cluster] = np.concatenate([seeds, cluster]), False
    return goal.affordable(seeds)


def _only(people: Integers, scores: Floats, size: int) -> Floats:
    everyone = np.full(size, -np.inf)
    everyone[people] = scores
    return everyone
