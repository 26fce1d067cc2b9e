"""The ladder of baselines that a population supports, and the models on each rung."""

from dataclasses import dataclass
from datetime import date
from itertools import combinations, product
from typing import NamedTuple

from workbench import words
from workbench.analyses.target.population import Population, feature
from workbench.analyses.target.read import Inputs
from workbench.analyses.target.terms import (
    INTERCEPT,
    Encoding,
    Term,
    above,
    earlier_cut_off,
    encode,
    logged,
    plain,
    ratio,
)
from workbench.errors import DataError

MOST_TERMS = 200
# Powers, and then interactions, are added while a model stays within both of these.
_ADOPTERS_PER_TERM = 20
_MOST_TERMS_WITH_EXTRAS = 48
# With fewer adopters over all cut-offs, the history is only recency and frequency.
_ADOPTERS_FOR_FULL_HISTORY = 100


@dataclass(frozen=True)
class Ladder:
    """The models to compare, and what was left out of them."""

    # The terms of each model on each baseline, from the weakest baseline up.
    rungs: dict[str, dict[str, list[Term]]]
    notes: list[str]
    # Whether there are adopters enough for more of the history than recency and frequency.
    is_full: bool

    @property
    def widest(self) -> int:
        """The most terms in any model."""
        return max(len(terms) for models in self.rungs.values() for terms in models.values())


class _Step(NamedTuple):
    """What a rung adds to the one below, and which of that may interact with the network's terms."""

    added: list[Term]
    interacting: list[Term]


def build_ladder(inputs: Inputs, population: Population, events: int, earlier: dict[date, int]) -> Ladder:
    """`events` is the number of adopters, or of the others if they are fewer. `earlier` has it by earlier cut-off."""
    named = inputs.traits | inputs.own_features
    encodings = {
        column: encode(name, population.frame[column]) for column, name in named.items() if population.varies(column)
    }
    notes = [each.note for each in encodings.values() if each.note]
    if unusable := [name for column, name in named.items() if column not in encodings]:
        notes.append(f"Left out for being the same, or missing, for everyone: {words.listed(unusable)}.")
    traits = [encodings[column] for column in inputs.traits if column in encodings]
    own = [encodings[column] for column in inputs.own_features if column in encodings]
    room = min(events / _ADOPTERS_PER_TERM, _MOST_TERMS_WITH_EXTRAS)
    # The baselines are settled first. Were they to make room for the network's terms, they would flatter it.
    for extras in (2, 1, 0):
        steps = _steps(population, traits, own, has_powers=extras > 0, has_interactions=extras > 1)
        if sum(len(step.added) for step in steps.values()) <= room:
            break
    steps["constant"].added.extend(earlier_cut_off(place, day) for place, day in enumerate(earlier, 1))
    is_full = events + sum(earlier.values()) >= _ADOPTERS_FOR_FULL_HISTORY
    has_last_year = (min([inputs.periods.split, *earlier]) - inputs.span.first_day).days >= 365
    steps["history"] = _history(population, is_full=is_full, has_last_year=has_last_year)
    steps["own_features"] = steps.pop("own_features")
    ladder = Ladder(_rungs(population, steps, room + len(earlier)), notes, is_full)
    if ladder.widest > MOST_TERMS:
        raise DataError(
            f"The traits and features make {ladder.widest:,} terms, and the limit is {MOST_TERMS}. "
            "Name fewer, or those with fewer values."
        )
    return ladder


def _steps(
    population: Population, traits: list[Encoding], own: list[Encoding], *, has_powers: bool, has_interactions: bool
) -> dict[str, _Step]:
    def flat(encodings: list[Encoding]) -> list[Term]:
        return [term for each in encodings for term in each.main + each.missing + each.powers * has_powers]

    def crossed(ones: list[Term], others: list[Term]) -> list[Term]:
        return _crossed(ones, others) if has_interactions else []

    frame = population.frame
    trait_terms = [term for each in traits for term in each.main]
    trait_pairs = [term for one, other in combinations(traits, 2) for term in crossed(one.main, other.main)]
    adopted = [above("adoptions")] if 0 < (frame[feature("adoptions")] > 0).sum() < len(population) else []
    volume = varying(population, "purchases", "spending")
    if not frame[feature("adoptions")].equals(frame[feature("purchases")]) and (frame[feature("adoptions")] > 1).any():
        volume += varying(population, "adoptions")
    elif adopted and not (frame[feature("purchases")] != (frame[feature("adoptions")] > 0)).any():
        # One transaction each says no more than past adoption does.
        volume = varying(population, "spending")
    return {
        "constant": _Step([INTERCEPT], []),
        "traits": _Step(flat(traits) + trait_pairs, trait_terms),
        "past_adoption": _Step(adopted + crossed(adopted, trait_terms), adopted),
        "past_spending": _Step(volume, []),
        "own_features": _Step(flat(own), []),
    }


def _history(population: Population, *, is_full: bool, has_last_year: bool) -> _Step:
    """Recency and frequency over the whole log, of any item and then of the chosen ones where those differ."""
    frame, terms, interacting = population.frame, list[Term](), list[Term]()

    def unless_same(name: str, other: str) -> list[Term]:
        return [] if frame[feature(name)].equals(frame[feature(other)]) else varying(population, name)

    for trips, days in (("trips", "days_since_trip"), ("adoption_trips", "days_since_adoption")):
        counts = frame[feature(trips)]
        if not counts.sum() or (trips != "trips" and counts.equals(frame[feature("trips")])):
            continue
        recency, frequency = varying(population, days), varying(population, trips)
        terms += [above(trips)] * bool((counts == 0).any()) + recency + frequency
        if not is_full:
            continue
        last_year = unless_same(f"{trips}_365", trips)
        terms += unless_same(f"{trips}_30", trips) + unless_same(f"{trips}_91", trips) + last_year
        terms += _crossed(recency, frequency) + varying(population, f"{trips}_in_season") * has_last_year
        if trips == "trips":
            tenure = varying(population, "days_since_first")
            terms += tenure + _crossed(recency, tenure) + [term**2 for term in recency + frequency + last_year]
            terms += unless_same("total_purchases", "purchases") + unless_same("total_spending", "spending")
            interacting = recency
    terms += varying(population, "other_items") + [plain("affinity")] * population.varies(feature("affinity"))
    return _Step(terms, interacting)


def _rungs(population: Population, steps: dict[str, _Step], room: float) -> dict[str, dict[str, list[Term]]]:
    count, contacts = varying(population, "adopting_contacts"), varying(population, "contacts")
    rungs, terms, partners = {}, list[Term](), list[Term]()
    for baseline, (added, interacting) in steps.items():
        if added:
            terms, partners = terms + added, partners + interacting
            models = rungs[baseline] = {"baseline": terms}
            if count:
                fitting = partners if len(terms) + 2 * (1 + len(partners)) <= room else []
                social, degree = count + _crossed(count, fitting), contacts + _crossed(contacts, fitting)
                models |= {"social": terms + social, "degree": terms + degree}
                models["social_and_degree"] = terms + social + degree
    if count:
        models["richer"] = models["social_and_degree"] + _richer_terms(population)
    return rungs


def _crossed(ones: list[Term], others: list[Term]) -> list[Term]:
    return [one * other for one, other in product(ones, others)]


def varying(population: Population, *names: str) -> list[Term]:
    """The logarithms of those of these features that differ between people."""
    return [logged(name) for name in names if population.varies(feature(name))]


def _richer_terms(population: Population) -> list[Term]:
    terms = [ratio("adopting_contacts", "contacts"), plain("recency"), logged("second_degree")]
    if (population.frame[feature("contact_weight")] != population.frame[feature("contacts")]).any():
        terms += [logged("adopting_weight"), ratio("adopting_weight", "contact_weight")]
    return terms
