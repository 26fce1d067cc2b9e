"""How much of a person's own push comes back to them: the diagonal of (I − A)⁻¹."""

import numpy as np

from workbench.graph.influence import Influence
from workbench.parallel import map_tasks
from workbench.stats.arrays import Floats, Integers
from workbench.stats.kernel import kernel


def resolvent_diagonal(influence: Influence, people: Integers, precision: float) -> Floats:
    """A lower bound for each of `people`, short by at most `precision` times their row sum of (I − A)⁻¹.

    Influence is passed on only where more than `precision` of it waits (Andersen and others, "Local Computation
    of PageRank Contributions"), so the work stays near each person.
    """
    reach = influence.reach

    def work(chosen: Integers) -> Floats:
        return _push(reach.indptr, reach.indices, reach.data, influence.scale, chosen, precision)

    return np.concatenate(map_tasks(work, np.array_split(people, min(len(people) // 50 + 1, 256))))


@kernel
def _push(starts: Integers, others: Integers, shares: Floats, scale: float, people: Integers, least: float) -> Floats:
    size = len(starts) - 1
    found, waiting = np.zeros(len(people)), np.zeros(size)
    queue, touched, is_touched = np.empty(size + 1, np.int32), np.empty(size, np.int32), np.zeros(size, np.bool_)
    for place, person in enumerate(people):
        queue[0], touched[0], waiting[person], is_touched[person] = person, person, 1.0, True
        head, tail, touches = 0, 1, 1
        while head != tail:
            sender = queue[head]
            head = 0 if head == size else head + 1
            amount, waiting[sender] = waiting[sender], 0.0
            if sender == person:
                found[place] += amount
            for entry in range(starts[sender], starts[sender + 1]):
                other = others[entry]
                if not is_touched[other]:
                    is_touched[other], touched[touches] = True, other
                    touches += 1
                before = waiting[other]
                waiting[other] = before + amount * scale * shares[entry]
                if before <= least < waiting[other]:
                    queue[tail] = other
                    tail = 0 if tail == size else tail + 1
        found[place] += waiting[person]
        for other in touched[:touches]:
            waiting[other], is_touched[other] = 0.0, False
    return found
