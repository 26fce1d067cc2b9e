"""Sentences on a group or a person of a scene, the weightiest first, so that a small screen can leave off the last."""

from collections.abc import Iterator

import numpy as np

from workbench import words
from workbench.browse.network_colours import BEFORE, NONE, Colouring
from workbench.browse.network_scene import Scene
from workbench.stats.arrays import Integers

_MOST_NAMED = 3


def caption(scene: Scene, node: int) -> list[str]:
    """What a group holds, or when and why a person adopts."""
    return list(_person(scene, node) if scene.graph.is_of_people else _group(scene, node))


def _group(scene: Scene, node: int) -> Iterator[str]:
    graph, group, name = scene.graph, scene.graph.nodes[node], scene.place.node_name(node)
    seeds = f" and {words.counted(group.seeds, 'seed')}" * bool(group.seeds)
    yield f"{name.capitalize()} has {words.people(group.people)}{seeds}."
    if timed := scene.timed:
        adopters = sum(group.parts[:2])
        yield f"By {timed.labels[scene.moment]}, {adopters:,} had adopted ({words.share(adopters / group.people)})."
        if timed.chance is not None:
            yield f"In the end {words.share(float(timed.chance[scene.place.members(node)].mean()))} do, on average."
    elif scene.colouring:
        link = " at " if graph.scale == "ordered" else " "
        parts = zip(graph.classes, group.parts, strict=True)
        shares = ", ".join(f"{words.share(part / group.people)}{link}{label}" for label, part in parts if part)
        yield f"{scene.colouring.name}: {shares or 'unknown'}."
    links = sorted((-ties, one + other - node) for one, other, ties in graph.links if node in (one, other))
    strongest = [f"{graph.nodes[other].label} ({-ties:,})" for ties, other in links[:_MOST_NAMED]]
    yield f"Most ties out go to {words.listed(strongest)}." if links else "No tie leads to another."


def _person(scene: Scene, node: int) -> Iterator[str]:
    assert scene.place.contacts is not None
    person, contacts = int(scene.place.people[node]), scene.place.contacts.row(node)
    name, colouring = scene.graph.nodes[node].label, scene.colouring
    where = f"is in community {scene.network.community[person]}"
    if colouring is None or not scene.timed:
        yield f"{name} {where}, with {words.counted(len(contacts), 'contact')}."
        if colouring and colouring.values is not None:
            yield f"{colouring.name}: {colouring.spell(colouring.values[person])}."
        return
    step, theirs = int(colouring.codes[person]), colouring.codes[contacts]
    earlier = contacts[(theirs != NONE) & ((theirs < step) | (step == NONE))]
    some = f"{len(earlier):,} of {words.counted(len(contacts), 'contact')}"
    some += f" ({', '.join(scene.network.ids[earlier])})" if 0 < len(earlier) <= _MOST_NAMED else ""
    if step == BEFORE:
        yield f"{name} had adopted before the plan, and spreads it too."
    elif colouring.is_simulated:
        yield from _simulated(colouring, person, name, contacts, some, is_seed=person in scene.seeds)
    elif step == NONE:
        yield f"{name} has not adopted, and {some} {'has' if len(earlier) == 1 else 'have'}."
    else:
        yield f"{name} adopted in {colouring.labels[step]}, after {some}."
    yield f"{name} {where}."


def _simulated(
    cascade: Colouring, person: int, name: str, contacts: Integers, earlier: str, *, is_seed: bool
) -> Iterator[str]:
    step, steps = int(cascade.codes[person]), cascade.codes[contacts]
    if is_seed and step == 0:
        later = f"{np.count_nonzero(steps > 0):,} of their {words.counted(len(contacts), 'contact')} adopt later"
        yield f"{name} is a seed. {later}, {np.count_nonzero(steps == 1):,} at the first step."
        return
    fate = f"does not adopt, with {earlier} adopting" if step == NONE else f"adopts at step {step}, after {earlier}"
    yield f"{name} {'refuses to be a seed, and ' * is_seed}{fate}."
    if cascade.needs is not None:
        need = int(cascade.needs[person])
        yield "Here no number would do." if need > len(contacts) else f"Here they need {need:,}."
    if cascade.chance is not None and 0 < (chance := float(cascade.chance[person])) < 1:
        yield f"They adopt in {words.share(chance)} of simulations."
