"""How each policy chooses seeds: rules that scatter them, the paper's nine clusters, and two searches."""

from functools import cached_property

import numpy as np

from workbench.analyses.seed.declaration import COST_AWARE, PAPERS_NINE, Options
from workbench.analyses.seed.read import SeedNetwork
from workbench.analyses.seed.trial import Trial
from workbench.graph.measures import collective_influence
from workbench.graph.ties import Rows, Ties
from workbench.spreading import rules
from workbench.spreading.cascade import needed_contacts
from workbench.spreading.clusters import clusters
from workbench.spreading.goal import FREE, Goal, places_in_groups
from workbench.spreading.objectives import Objective
from workbench.spreading.search import QUICK, THOROUGH, Effort, Search
from workbench.spreading.seed_sets import complex_centrality
from workbench.stats.arrays import Flags, Floats, Integers, random_stream, round_for_ranking

_UNCALIBRATED_COUNTS = range(2, 7)
# People plus ties, times candidates, beyond which only a shortlist of candidates is examined.
_CANDIDATE_WORK = 2_000_000_000
_LEAST_CANDIDATES = 64

MOST_CANDIDATES = 20_000
# A plan is searched on several boards of 64 worlds, as long as people plus ties, times boards, stay within this.
_BOARD_WORK, _MOST_BOARDS = 400_000, 4
# The best clusters of a first screening are drawn again, and compared on the full objective.
_FINALISTS, _REDRAWS = 8, 3
_MOST_CLUSTER_MEMBERS = 5_000_000

# Seeds by cost, and then by policy.
Choices = dict[str, dict[str, Integers]]


def most_focals(ties: Ties) -> int:
    """How many people can each have whole cascades run from them."""
    return max(_CANDIDATE_WORK // (ties.size + len(ties.contacts.others)), _LEAST_CANDIDATES)


def shortlist(people: Flags, promise: Floats | Integers, most: int) -> Integers:
    """All of `people`, or the most promising of them."""
    numbers = np.flatnonzero(people)
    return np.sort(numbers[np.argsort(-promise[numbers], kind="stable")[:most]])


def structural_scores(network: SeedNetwork, policies: tuple[str, ...], options: Options) -> dict[str, Floats]:
    """The scores that depend on the network alone."""
    ties = network.ties
    scores = {"degree": network.costs["degree"], "random": np.zeros(ties.size)}
    scores |= {name: network.measure(name) for name in ("betweenness", "closeness") if name in policies}
    if "top_pagerank" in policies:
        scores["top_pagerank"] = network.measure("pagerank")
    if "collective_influence" in policies:
        scores["collective_influence"] = collective_influence(ties)
    if "uncalibrated_cc" in policies:
        focals = shortlist(network.eligible, scores["degree"], most_focals(ties))
        random = random_stream(options.random_seed, network.name, "uncalibrated_cc")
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
    focals = shortlist(is_surveyed & trial.network.eligible, susceptibility, most_focals(ties))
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
    eligible = trial.network.eligible & (goal.costs <= (np.inf if goal.budget is None else goal.budget))
    eligible[seeds], scores = False, round_for_ranking(scores)
    while eligible.any() and len(seeds) < goal.count and (trial.options.is_sized or not len(seeds)):
        focal = random.choice(np.flatnonzero(eligible & (scores == scores[eligible].max())), 1)
        cluster = clusters(trial.ties, focal, np.array([goal.count - len(seeds)]), random, eligible).others
        seeds, eligible[cluster] = np.concatenate([seeds, cluster]), False
    return goal.affordable(seeds)


def _only(people: Integers, scores: Floats, size: int) -> Floats:
    everyone = np.full(size, -np.inf)
    everyone[people] = scores
    return everyone


class Optimiser:
    """The two searching policies of one trial, which share one objective."""

    def __init__(self, trial: Trial, effort: Effort | None = None) -> None:
        self._trial, self._effort = trial, effort or (THOROUGH if trial.inputs.makes_plans else QUICK)

    def seeds(self, cost: str) -> Integers:
        """The best seeds found under a cost."""
        trial = self._trial
        goal = trial.goal(cost).with_pinned(trial.require_eligible(trial.network.pinned))
        return self.search.best(goal, trial.random("optimised", cost))

    def most_promising(self, people: Flags) -> Integers:
        """As many of these people as a search can try."""
        return shortlist(people, self._promise, MOST_CANDIDATES)

    def cluster(self, cost: str) -> Integers:
        """The best of the sets that the paper's rules could choose."""
        trial, goal = self._trial, self._trial.goal(cost)
        if goal.count == 0:
            return np.zeros(0, np.int32)
        random = trial.random("optimised_cluster", cost)
        most = min(most_focals(trial.ties), max(_MOST_CLUSTER_MEMBERS // goal.count, _FINALISTS))
        screened = self._clusters(shortlist(trial.network.eligible, self._promise, most), goal, random)
        worth = self._worth(self._objective.screen(screened), screened, goal)
        finalists = [screened.row(row) for row in np.argsort(-worth, kind="stable")[:_FINALISTS]]
        redrawn = self._clusters(np.repeat([seeds[0] for seeds in finalists], _REDRAWS), goal, random)
        finalists += [redrawn.row(row) for row in range(len(redrawn.lengths))]

        def full_worth(seeds: Integers) -> float:
            self._objective.restart()
            return float(goal.worth(self._objective.add(seeds)[0], float(goal.costs[seeds].sum())))

        return topped_up(trial, max(finalists, key=full_worth), self._promise, goal, random)

    @cached_property
    def search(self) -> Search:
        """The search, which tries harder where it makes a plan."""
        trial = self._trial
        candidates = self.most_promising(trial.network.eligible)
        if (goal := trial.goal(trial.inputs.costs[0])).quotas:
            people = np.flatnonzero(trial.network.eligible)
            needed = goal.quotas.needed(people, self._promise[people], goal.costs, goal.count)
            candidates = np.union1d(candidates, people[needed])
        return Search(trial.ties, self._objective, candidates, self._effort)

    @cached_property
    def _objective(self) -> Objective:
        trial = self._trial
        boards = np.clip(_BOARD_WORK // (trial.ties.size + len(trial.ties.contacts.others)), 1, _MOST_BOARDS)
        count = trial.goal(trial.inputs.costs[0]).count
        return trial.belief.objective(trial.random("objective"), count, int(boards) if trial.inputs.makes_plans else 1)

    @cached_property
    def _promise(self) -> Floats:
        """For large networks: the part of their audience's need that a person meets, over their first cost."""
        trial, assigned = self._trial, self._trial.belief.assigned
        needs = contacts = np.maximum(trial.ties.contacts.lengths, 1)
        if assigned:
            needs = needed_contacts(assigned.draw(trial.random("promise")).threshold, contacts)
        costs = trial.goal(trial.inputs.costs[0]).costs
        met = trial.ties.audiences.sums(np.where(needs > contacts, 0, 1 / needs))
        if trial.options.model == "cascade":
            met = trial.belief.direct_reach(trial.estimated_thresholds)
        if trial.network.acceptance is not None:
            met = met * trial.network.acceptance
        return np.asarray(met / (costs + costs.mean() / 10 + 1e-9))

    def _clusters(self, focals: Integers, goal: Goal, random: np.random.Generator) -> Rows:
        trial, eligible = self._trial, self._trial.network.eligible
        if goal.budget is not None:
            eligible = eligible & (goal.costs <= goal.budget)
            focals = focals[eligible[focals]] if eligible[focals].any() else np.flatnonzero(eligible)[: len(focals)]
        sets = clusters(trial.ties, focals, np.full(len(focals), goal.count), random, eligible)
        if goal.budget is None:
            return sets
        kept = [goal.affordable(sets.row(row)) for row in range(len(focals))]
        return Rows(np.cumsum([0, *map(len, kept)]), np.concatenate(kept))

    @staticmethod
    def _worth(adopters: Floats, sets: Rows, goal: Goal) -> Floats:
        worth = round_for_ranking(goal.worth(adopters, sets.sums(goal.costs)))
        # A cluster that ran out of people is cheap, but is not the plan that was asked for.
        return worth if goal.budget is not None else np.where(sets.lengths == sets.lengths.max(), worth, -np.inf)


def choose_seeds(trial: Trial, structure: dict[str, Floats], optimiser: Optimiser) -> Choices:
    """Every policy's seeds. One that ignores costs has the same array under each."""
    goals = {cost: trial.goal(cost) for cost in trial.inputs.costs}
    choices: Choices = {cost: {} for cost in goals}
    for policy in trial.inputs.policies:
        seeds = None
        for cost, goal in goals.items():
            if policy == "optimised":
                seeds = optimiser.seeds(cost)
            elif policy == "optimised_cluster":
                seeds = optimiser.cluster(cost)
            elif seeds is None and policy in PAPERS_NINE:
                scores = structure[policy] if policy in structure else threshold_scores(trial, policy)
                seeds = _clustered(trial, scores, goal, trial.random(policy))
            elif seeds is None or policy in COST_AWARE:
                seeds = _scattered(trial, policy, structure, goal)
            choices[cost][policy] = seeds
    return choices


def _clustered(trial: Trial, scores: Floats, goal: Goal, random: np.random.Generator) -> Integers:
    """One cluster or, where networks are pooled, one in each, in proportion to its people."""
    network = trial.network
    if len(network.parts) == 1 and not goal.quotas:
        return topped_up(trial, np.zeros(0, np.int32), scores, goal, random)
    turns, scores = np.full(trial.ties.size, -np.inf), round_for_ranking(scores)
    for group in range(len(network.parts)):
        if len(own := np.flatnonzero(network.eligible & (network.groups == group))):
            focal = random.choice(own[scores[own] == scores[own].max()], 1)
            # Those whom the cluster cannot reach come last.
            turns[own] = -1
            cluster = clusters(trial.ties, focal, np.array([len(own)]), random, network.eligible).others
            turns[cluster] = -np.arange(len(cluster)) / len(own)
    return rules.highest(turns, network.eligible, goal, random)


def _scattered(trial: Trial, policy: str, structure: dict[str, Floats], goal: Goal) -> Integers:
    ties, eligible, random = trial.ties, trial.network.eligible, trial.random(policy)
    if policy == "none":
        return np.zeros(0, np.int32)
    if policy == "nominated":
        return rules.nominated(ties, eligible, goal, random)
    if policy == "scattered":
        return rules.highest(structure["random"], eligible, goal, random)
    if policy not in COST_AWARE:
        scores, groups = structure["degree" if policy == "top_degree" else policy], trial.network.groups
        if len(trial.network.parts) > 1:
            # Each pooled network gets its own best, in proportion to its people. Ties are broken at random.
            order, places = random.permutation(ties.size), np.empty(ties.size)
            places[order] = places_in_groups(groups[order], np.where(eligible, -scores, np.inf)[order])
            scores = -(places + 0.5) / np.bincount(groups)[groups]
        return rules.highest(scores, eligible, goal, random)
    # As an analyst would, these divide by the cost, and multiply by the chance of a yes.
    value = (1 if trial.network.acceptance is None else trial.network.acceptance) / (goal.costs + FREE)
    if policy == "least_likely":
        assert trial.network.hazard is not None
        _, chances = next(trial.network.hazard.mean_field(ties, 1))
        return rules.highest((1 - chances) * value, eligible, goal, random)
    reach = trial.belief.direct_reach(trial.estimated_thresholds)
    if policy == "top_susceptibility":
        return rules.highest((1 + reach) * value, eligible, goal, random)
    chance = min(float(reach.sum()) / max(len(ties.contacts.others), 1), 1)
    return rules.degree_discount(ties, chance, value, eligible, goal, random)
